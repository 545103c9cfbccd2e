"""Compares what the validation checks found on a device, before and after."""

import re
from collections.abc import Iterator
from typing import Any

from clparse.diff.rules import finding
from clparse.model import Validation
from clparse.model.findings import Finding

_MOST_NAMED = 3


def check_findings(name: str, before: Validation | None, after: Validation) -> Iterator[Finding]:
    if before is None:
        if after.broken:
            message = f"validation {name}: {after.status} ({after.detail}); the old report does not have this check"
            yield finding("value-changed", "change", message, item=name, new=after.status)
        return
    fields: dict[str, Any] = {"item": name, "old": before.status, "new": after.status}
    passes_in_part = after.status == "pass" and after.untested
    if passes_in_part or ((before.failures or before.untested) and after.failures and after.advertised):
        yield from _cases(name, before, after, fields)
    elif after.status == before.status:
        yield from _language_standards(name, before, after)
    else:
        message = f"validation {name}: {before.status} -> {after.status}" + f" ({after.detail})" * bool(after.detail)
        if not (before.advertised or after.advertised):
            yield finding("value-changed", "change", f"{message}; the feature is not advertised", **fields)
        elif before.status == "pass":
            yield finding("validation-regressed", "regression", message, **fields)
        elif after.status == "pass":
            yield finding("validation-fixed", "improvement", message, **fields)
        else:
            yield finding("value-changed", "change", message, **fields)


def _cases(name: str, before: Validation, after: Validation, fields: dict[str, Any]) -> Iterator[Finding]:
    """A check that already failed must not hide another failure."""
    had, has = ({*(each.failures or ()), *(each.untested or ())} for each in (before, after))
    if broken := [detail for case, detail in (after.failures or {}).items() if case not in had]:
        yield finding(
            "validation-regressed", "regression", f"validation {name}: newly failing: {_some(broken)}", **fields
        )
    if fixed := [case for case in before.failures or () if case not in has]:
        yield finding("validation-fixed", "improvement", f"validation {name}: now passing: {_some(fixed)}", **fields)
    if not broken and (skipped := [case for case in after.untested or () if case not in had]):
        message = f"validation {name}: passed before, and now not reached: {_some(skipped)}"
        yield finding("value-unknown", "unknown", message, **fields)


def _some(texts: list[str]) -> str:
    return "; ".join(texts[:_MOST_NAMED]) + f"; and {len(texts) - _MOST_NAMED} more" * (len(texts) > _MOST_NAMED)


def _language_standards(name: str, before: Validation, after: Validation) -> Iterator[Finding]:
    """A compiler may take a -cl-std that no query promises. Where one does, its loss is a regression of that query."""
    had, has = (re.findall(r"CL\d\.\d", outcome.detail) for outcome in (before, after))
    if name == "cl-std" and before.status == "pass" and had != has:
        message = f"the compiler's -cl-std values: {', '.join(had)} -> {', '.join(has)}"
        yield finding("value-changed", "change", message, item=name, old=had, new=has)
