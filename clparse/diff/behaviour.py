"""Compares what live mode found by trying a device, which no log shows."""

from collections.abc import Iterator

from clparse.diff.host_sizes import SAME_DRIVER, is_same_driver, runs_on_the_host
from clparse.diff.image_formats import image_format_findings
from clparse.diff.own_kernels import own_kernel_findings
from clparse.diff.rules import finding
from clparse.diff.tolerances import Tolerances
from clparse.diff.validation import validation_findings
from clparse.model.facts import DeviceFacts
from clparse.model.findings import Finding


def behaviour_findings(old: DeviceFacts, new: DeviceFacts, tolerances: Tolerances) -> Iterator[Finding]:
    """Compare a device's image formats, checks, user's kernels and measured rates."""
    yield from image_format_findings(old, new)
    yield from validation_findings(old, new)
    yield from own_kernel_findings(old, new, tolerances)
    if old.benchmark:
        yield from _benchmarks(old, new, tolerances)


def _benchmarks(old: DeviceFacts, new: DeviceFacts, tolerances: Tolerances) -> Iterator[Finding]:
    follows_the_host = runs_on_the_host(old, new) and is_same_driver(old, new)
    for name, before in old.benchmark.items():
        after = new.benchmark.get(name)
        if after is None or abs(after - before) * 100 <= before * tolerances.benchmark:
            continue
        message, values = f"measured {name}: {before:g} -> {after:g}", {"item": name, "old": before, "new": after}
        if follows_the_host:
            yield finding("value-changed", "change", f"{message} ({SAME_DRIVER})", **values)
        elif after < before:
            yield finding("benchmark-slower", "regression", message, **values)
        else:
            yield finding("benchmark-faster", "improvement", message, **values)
