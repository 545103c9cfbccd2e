"""Compares one device with its later self."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.diff.differences import differences
from clparse.diff.grouping import group_by_capability
from clparse.diff.image_formats import image_format_findings
from clparse.diff.judge import Tolerances, judge
from clparse.diff.own_kernels import own_kernel_findings
from clparse.diff.rules import finding
from clparse.diff.validation import check_findings
from clparse.hardware.capabilities import CAPABILITIES, build_error, builds_kernels
from clparse.model.findings import Finding
from clparse.properties import KERNEL_MULTIPLE, describe
from clparse.trust.facts import Because, DeviceFacts, Facts, Unknown

# In GFLOPS or GB/s. Snapshots from before clparse checked a device's timer hold rates far above it.
_IMPOSSIBLE_RATE = 1e7


def compare_devices(old: DeviceFacts, new: DeviceFacts, tolerances: Tolerances) -> list[Finding]:
    behaviour = (
        *_kernel_build(old, new),
        *image_format_findings(old, new),
        *_validation(old, new),
        *own_kernel_findings(old, new, tolerances),
        *_benchmarks(old, new, tolerances),
    )
    found = (*group_by_capability(changed_values(old, new, tolerances), old, new), *behaviour, *_unconfirmed(old, new))
    return [each if each.location else _placed(each, old, new) for each in found]


def changed_values(old: Facts, new: Facts, tolerances: Tolerances) -> list[Finding]:
    return [_placed(judge(difference, old, new, tolerances), old, new) for difference in differences(old, new)]


def _placed(found: Finding, old: Facts, new: Facts) -> Finding:
    return replace(found, location=new.locate(found.property), old_location=old.locate(found.property))


def _benchmarks(old: DeviceFacts, new: DeviceFacts, tolerances: Tolerances) -> Iterator[Finding]:
    for side, device in {"old": old, "new": new}.items():
        if old.benchmark and new.benchmark and (rate := max(device.benchmark.values())) > _IMPOSSIBLE_RATE:
            message = f"the rates are not compared: the {side} report's reach {rate:g}, so its timer was wrong"
            yield finding("value-changed", "change", message)
            return
    for name, before in old.benchmark.items():
        after = new.benchmark.get(name)
        if after is not None and abs(after - before) * 100 > before * tolerances.benchmark:
            slower = after < before
            yield finding(
                "benchmark-slower" if slower else "benchmark-faster",
                "regression" if slower else "improvement",
                f"measured {name}: {before:g} -> {after:g}",
                item=name,
                old=before,
                new=after,
            )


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


def _validation(old: DeviceFacts, new: DeviceFacts) -> Iterator[Finding]:
    for name, after in new.validation.items() if old.validation else ():
        # Without a compiler every check fails, which is no news of those that the baseline lacks.
        if not after.program and (name in old.validation or builds_kernels(new) is not False):
            yield from check_findings(name, old.validation.get(name), after)


def _unconfirmed(old: DeviceFacts, new: DeviceFacts) -> Iterator[Finding]:
    """What OLD states and NEW cannot confirm. That a tool does not ask is no such thing."""
    unknown = [
        name for name in (*old.known, *old.partial) if name not in new.known and describe(name).better != "ignore"
    ]
    if lacking := [name for name in unknown if new.is_damaged(name)]:
        yield lacks(lacking)
    absent = [capability.topic for capability in CAPABILITIES if unknown and capability.supported(new) is False]
    for name in unknown:
        fact, prop = new.fact(name), describe(name)
        is_told_elsewhere = name == KERNEL_MULTIPLE or prop.topic in absent
        if isinstance(fact, Unknown) and fact.because is Because.UNANSWERED and not is_told_elsewhere:
            message = f"{prop.title} cannot be confirmed: {fact.reason}"
            yield finding("value-unknown", "unknown", message, property=name, old=old.known.get(name))


def lacks(names: list[str]) -> Finding:
    titles = [describe(name).title for name in sorted(names, key=lambda name: describe(name).severity != "error")]
    more = f" and {len(titles) - 3} more" if len(titles) > 3 else ""
    return finding("log-incomplete", "unknown", f"the new log does not show {', '.join(titles[:3])}{more}", old=names)
