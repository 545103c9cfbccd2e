"""Compares one device with its later self."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.diff.behaviour import behaviour_findings
from clparse.diff.cuts import is_left_by_a_cut, lost_before_a_cut
from clparse.diff.differences import differences
from clparse.diff.grouping import group_by_capability
from clparse.diff.judge import judge
from clparse.diff.rules import finding
from clparse.diff.tolerances import Tolerances
from clparse.model.facts import AtLeast, Because, DeviceFacts, Facts, Unknown
from clparse.model.findings import Finding
from clparse.model.hardware.capabilities import CAPABILITIES, build_error, builds_kernels
from clparse.model.properties import KERNEL_MULTIPLE, describe
from clparse.model.properties.values import members


def compare_devices(old: DeviceFacts, new: DeviceFacts, tolerances: Tolerances) -> list[Finding]:
    """Return the findings for one pair of devices, each with its lines in both logs."""
    found = [*group_by_capability(changed_values(old, new, tolerances), old, new), *_kernel_build(old, new)]
    found += behaviour_findings(old, new, tolerances)
    found += _unconfirmed(old, new)
    return [each if each.location else _placed(each, old, new) for each in found]


def changed_values(old: Facts, new: Facts, tolerances: Tolerances) -> list[Finding]:
    """Return a finding for each known value that differs."""
    found, cut = [], {}
    for difference in (*differences(old, new), *lost_before_a_cut(old, new)):
        if is_left_by_a_cut(difference, new, old):
            cut[difference.prop.name] = difference.prop
        elif not is_left_by_a_cut(difference, old, new):
            found.append(judge(difference, old, new, tolerances))
    for name, prop in cut.items():
        message = f"{prop.title}: the new log's line differs just as a cut or a paste would leave it"
        found.append(_placed(finding("log-incomplete", "unknown", message, property=name), old, new))
    return found


def _placed(found: Finding, old: Facts, new: Facts) -> Finding:
    return replace(found, location=new.locate(found.property), old_location=old.locate(found.property))


def _kernel_build(old: DeviceFacts, new: DeviceFacts) -> Iterator[Finding]:
    before, after = builds_kernels(old), builds_kernels(new)
    if before and after is False:
        message = f"a test kernel no longer builds: {build_error(new)}"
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


def _unconfirmed(old: DeviceFacts, new: DeviceFacts) -> Iterator[Finding]:
    """Yield what the old log states and the new one cannot confirm. What a tool never asks is left out."""
    unknown = [
        name for name in (*old.known, *old.partial) if name not in new.known and describe(name).better != "ignore"
    ]
    if lacking := [name for name in unknown if new.is_damaged(name)]:
        yield missing_from_the_log(lacking)
    absent = [capability.topic for capability in CAPABILITIES if unknown and capability.supported(new) is False]
    for name in unknown:
        fact, prop = new.fact(name), describe(name)
        is_told_elsewhere = name == KERNEL_MULTIPLE or prop.topic in absent
        if isinstance(fact, Unknown) and fact.because is Because.UNANSWERED and not is_told_elsewhere:
            message = f"{prop.title} cannot be confirmed: {fact.reason}"
            yield finding("value-unknown", "unknown", message, property=name, old=old.known.get(name))
        elif isinstance(fact, AtLeast) and name not in lacking and _shows_fewer(old, new, name):
            message = f"{prop.title} cannot be confirmed: {fact.reason}"
            yield finding("log-incomplete", "unknown", message, property=name)


def _shows_fewer(old: DeviceFacts, new: DeviceFacts, name: str) -> bool:
    """Return True if the part that the new log shows of a list lacks a member that the old one shows."""
    prop, had = describe(name), old.known.get(name, old.partial.get(name, []))
    return prop.better != "mirror" and not {*members(prop, had)} <= {*members(prop, new.partial[name])}


def missing_from_the_log(names: list[str]) -> Finding:
    """Return the finding for properties that a cut log does not show."""
    titles = [describe(name).title for name in sorted(names, key=lambda name: describe(name).severity != "error")]
    more = f" and {len(titles) - 3} more" if len(titles) > 3 else ""
    return finding("log-incomplete", "unknown", f"the new log does not show {', '.join(titles[:3])}{more}", old=names)
