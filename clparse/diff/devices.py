"""Compares one device with its later self."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from clparse.diff.differences import differences
from clparse.diff.grouping import group_by_capability
from clparse.diff.judge import Tolerances, judge
from clparse.diff.rules import RULES
from clparse.hardware.capabilities import builds_kernels
from clparse.model import Device, Queries, Report
from clparse.model.findings import Finding, Kind, locate
from clparse.properties import EXTENSIONS, KERNEL_MULTIPLE, describe


def finding(rule_id: str, kind: Kind, message: str, **fields: Any) -> Finding:
    rule = RULES[rule_id]
    is_bad = kind in ("regression", "unknown")
    defaults: dict[str, Any] = {"severity": rule.severity if is_bad else "note", "why": rule.why if is_bad else None}
    return Finding(rule=rule_id, kind=kind, message=message, **(defaults | fields))


class Comparer:
    """Compares blocks of two reports, and points each finding at its lines in them."""

    def __init__(self, old: Report, new: Report, tolerances: Tolerances) -> None:
        self._old, self._new, self._tolerances = old, new, tolerances

    def values(self, old: Queries, new: Queries) -> list[Finding]:
        judged = (judge(difference, old, new, self._tolerances) for difference in differences(old, new))
        return [self._placed(found, old, new) for found in judged]

    def devices(self, old: Device, new: Device) -> list[Finding]:
        unsure = [*new.assumed, *([EXTENSIONS] if _ends_in_mid_name(new, self._new, old) else [])]
        old = old.without([*old.assumed, *([EXTENSIONS] if _ends_in_mid_name(old, self._old, new) else [])])
        new = replace(new.without(unsure), complete=new.complete and not unsure)
        behaviour = [
            *_kernel_build(old, new),
            *_validation(old, new),
            *self._benchmarks(old, new),
            *_unconfirmed(old, new),
        ]
        found = [*group_by_capability(self.values(old, new), old, new), *behaviour]
        return [each if each.location else self._placed(each, old, new) for each in found]

    def _placed(self, found: Finding, old: Queries, new: Queries) -> Finding:
        name = found.property
        return replace(found, location=locate(self._new, new, name), old_location=locate(self._old, old, name))

    def _benchmarks(self, old: Device, new: Device) -> Iterator[Finding]:
        for name, before in (old.benchmark or {}).items():
            after = (new.benchmark or {}).get(name)
            if after is not None and abs(after - before) * 100 > before * self._tolerances.benchmark:
                slower = after < before
                yield finding(
                    "benchmark-slower" if slower else "benchmark-faster",
                    "regression" if slower else "improvement",
                    f"measured {name}: {before:g} -> {after:g}",
                    item=name,
                    old=before,
                    new=after,
                )


def _ends_in_mid_name(device: Device, report: Report, other: Device) -> bool:
    """The log's last line ends in "cl_khr_by", where the other log has "cl_khr_byte_addressable_store"."""
    own, others = device.properties.get(EXTENSIONS), other.properties.get(EXTENSIONS)
    if (
        not (isinstance(own, list) and isinstance(others, list))
        or device.lines.get(EXTENSIONS, 0) != report.source.last_line
    ):
        return False
    odd = set(own) - set(others)
    return len(odd) == 1 and any(name.startswith(tuple(odd)) for name in set(others) - set(own))


def _kernel_build(old: Device, new: Device) -> Iterator[Finding]:
    before, after = builds_kernels(old), builds_kernels(new)
    if before and after is False:
        error = new.failed.get(KERNEL_MULTIPLE) or (new.validation["compiler"].detail if new.validation else "")
        message = f"a test kernel no longer builds: {error}"
        yield finding("kernel-build-failed", "regression", message, property=KERNEL_MULTIPLE, old=True, new=False)
    elif after and before is False:
        yield finding(
            "kernel-build-fixed",
            "improvement",
            "a test kernel builds again",
            property=KERNEL_MULTIPLE,
            old=False,
            new=True,
        )


def _validation(old: Device, new: Device) -> Iterator[Finding]:
    for name, before in (old.validation or {}).items():
        after = (new.validation or {}).get(name)
        if after is None or after.status == before.status:
            continue
        message = f"validation {name}: {before.status} -> {after.status}" + (
            f" ({after.detail})" if after.detail else ""
        )
        fields = {"item": name, "old": before.status, "new": after.status}
        if before.status == "pass":
            yield finding("validation-regressed", "regression", message, **fields)
        elif after.status == "pass":
            yield finding("validation-fixed", "improvement", message, **fields)
        else:
            yield finding("value-changed", "change", message, **fields)


def _unconfirmed(old: Device, new: Device) -> Iterator[Finding]:
    """What OLD states and NEW cannot confirm. In a whole block, silence only means that the tool does not ask."""
    lacking = [name for name in old.properties if name not in new.properties and describe(name).better != "ignore"]
    if new.complete:
        for name in lacking:
            reason = new.failed.get(name) or new.ambiguous.get(name)
            explained = name == KERNEL_MULTIPLE or (describe(name).topic == "images" and name in new.ambiguous)
            if reason and not explained:
                message = f"{describe(name).title} cannot be confirmed: {reason}"
                yield finding("value-unknown", "unknown", message, property=name, old=old.properties[name])
    elif lacking:
        yield lacks(lacking)


def lacks(names: list[str]) -> Finding:
    titles = [describe(name).title for name in sorted(names, key=lambda name: describe(name).severity != "error")]
    more = f" and {len(titles) - 3} more" if len(titles) > 3 else ""
    return finding("log-incomplete", "unknown", f"the new log does not show {', '.join(titles[:3])}{more}", old=names)
