"""Compares what the validation checks found on a device, before and after."""

import re
from collections.abc import Iterator
from typing import Any

from clparse.diff.rules import finding
from clparse.model import ONLY_AT_EDGES, Validation
from clparse.model.findings import Finding, Kind

_MOST_NAMED = 3


def check_findings(name: str, before: Validation | None, after: Validation) -> Iterator[Finding]:
    if after.limit:
        yield stopped_by_a_limit(name, after)
        return
    if before is None or before.limit:
        if after.broken:
            message = f"validation {name}: {after.status} ({after.detail}); the old report has no result of it"
            yield finding("value-changed", "change", message, item=name, new=after.status)
        return
    fields: dict[str, Any] = {"item": name, "old": before.status, "new": after.status}
    if _is_told_by_case(before, after) and (found := list(_cases(name, before, after, fields))):
        yield from found
    elif after.status == before.status:
        yield from _language_standards(name, before, after)
    else:
        message = f"validation {name}: {before.status} -> {after.status}" + f" ({after.detail})" * bool(after.detail)
        if not (before.advertised or after.advertised):
            yield finding("value-changed", "change", f"{message}; the feature is not advertised", **fields)
        elif _is_told_by_case(before, after):
            yield finding("value-changed", "change", message, **fields)
        elif after.broken and not after.failures and _may_be_old(before, after):
            yield finding("value-unknown", "unknown", f"{message}; no case that passed is known to fail", **fields)
        elif before.status == "pass" or (before.failures and after.broken):
            yield finding("validation-regressed", "regression", message, **fields)
        elif after.status == "pass":
            yield finding("validation-fixed", "improvement", message, **fields)
        else:
            yield finding("value-changed", "change", message, **fields)


def stopped_by_a_limit(name: str, outcome: Validation) -> Finding:
    """Return the finding for a check that the user's own limit may have stopped."""
    message = f"{name} was not tested under {outcome.limit}: {outcome.detail}"
    return finding("check-unconfirmed", "unknown", message, item=name, new=outcome.status)


def _is_told_by_case(before: Validation, after: Validation) -> bool:
    """Whether both sides say which cases passed, and the statuses alone would mislead."""
    if after.failures:
        return bool(before.failures or before.untested)
    return after.status == "pass" and bool(after.untested) and (before.status == "pass" or bool(before.failures))


def _may_be_old(before: Validation, after: Validation) -> bool:
    """Of a fault that was traced to no case: whether time ran out, or it may lie in cases that had not passed."""
    return bool(before.untested or (after.untested and (before.failures or after.status == "timeout")))


def _cases(name: str, before: Validation, after: Validation, fields: dict[str, Any]) -> Iterator[Finding]:
    """A check that already failed must not hide another failure, nor a wrong sign of zero a wrong function."""

    def tell(rule: str, kind: Kind, what: str, texts: list[str]) -> Iterator[Finding]:
        if texts:
            yield finding(rule, kind, f"validation {name}: {what}: {_some(texts)}", **fields)

    was, now = before.failures or {}, after.failures or {}
    unreached, skipped = before.untested or [], after.untested or []
    had, has = {*was, *unreached}, {*now, *skipped}
    broken = [text for case, text in now.items() if case not in had]
    were_slight = {case for case, text in was.items() if text.endswith(ONLY_AT_EDGES)}
    worse = [text for case, text in now.items() if case in were_slight and not text.endswith(ONLY_AT_EDGES)]
    yield from tell("validation-regressed", "regression", "newly failing", broken)
    yield from tell("validation-regressed", "regression", "no longer wrong only at edges", worse)
    yield from tell("validation-fixed", "improvement", "now passing", [case for case in was if case not in has])
    yield from tell(
        "value-changed", "change", "failing, and not reached before", [now[case] for case in unreached if case in now]
    )
    if not broken:
        lost = [case for case in skipped if case not in had]
        yield from tell("value-unknown", "unknown", "passed before, and now not reached", lost)


def _some(texts: list[str]) -> str:
    return "; ".join(texts[:_MOST_NAMED]) + f"; and {len(texts) - _MOST_NAMED} more" * (len(texts) > _MOST_NAMED)


def _language_standards(name: str, before: Validation, after: Validation) -> Iterator[Finding]:
    """A compiler may take a -cl-std that no query promises. Where one does, its loss is a regression of that query."""
    had, has = (re.findall(r"CL\d\.\d", outcome.detail) for outcome in (before, after))
    if name == "cl-std" and before.status == "pass" and had != has:
        if lost := [standard for standard in had if standard not in has]:
            message = f"the compiler no longer takes {' or '.join(f'-cl-std={each}' for each in lost)}"
            yield finding("cl-std-lost", "change", message, item=name, old=had, new=has)
        else:
            message = f"the compiler's -cl-std values: {', '.join(had)} -> {', '.join(has)}"
            yield finding("value-changed", "change", message, item=name, old=had, new=has)
