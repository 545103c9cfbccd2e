"""Brings a report that an earlier release stored up to date, once, as it loads.

All releases write format 1, so each step recognises an old report by its content, and leaves a current one as it is.
The messages that are matched here are those of the released versions, and never change.
"""

import re
from dataclasses import replace

from clparse.model import Device, Failure, Link, Report, map_devices
from clparse.model.links import recognised
from clparse.model.old_validation import with_graded_checks

_FAILURES_OF_0_2: dict[Failure, str] = {
    "timeout": r"(?:gave|there was) no answer in time$",
    "crash": r"^with all drivers together, the process ends with | ends the process with ",
    "no-memory": r": does not load: .*: (?:failed to map|cannot map|cannot allocate(?! memory in static TLS))",
}
# In GFLOPS or GB/s. Release 0.1 trusted a device's timer, and some gave rates far above this.
_IMPOSSIBLE_RATE = 1e7


def migrate(report: Report) -> Report:
    """Return the report as this release would have stored it."""
    report = with_graded_checks(report)
    if not (environment := report.environment):
        return report
    links = [_loader_of_0_1(report)] if environment.links is None else list(map(_with_failure, environment.links))
    links = list(map(recognised, links))
    return _without_impossible_rates(replace(report, environment=replace(environment, links=links)))


def _loader_of_0_1(report: Report) -> Link:
    """Make the loader's link for a snapshot of release 0.1, which stored no links.

    That release ran under pyopencl's loader, and counted platforms only if all drivers loaded.
    """
    link = Link(step="loader", subject="pyopencl", status="ok", text="pyopencl's own loader was used")
    if report.platform_count is not None or not report.aborted:
        return link
    first = report.messages[0] if report.messages else report.aborted
    return replace(link, status="fault", failure="timeout" if "no answer in" in first.text else "crash")


def _with_failure(link: Link) -> Link:
    """Fill in a link's `failure`. Release 0.2 said only in words that a library crashed or hung."""
    if link.failure or link.step not in ("loader", "driver"):
        return link
    line = link.text.partition("\n")[0]
    return replace(link, failure=next((kind for kind, old in _FAILURES_OF_0_2.items() if re.search(old, line)), None))


def _without_impossible_rates(report: Report) -> Report:
    """Move rates that came from a wrong timer into the notes, where nothing is compared with them."""
    notes = list(report.notes)

    def mended(device: Device) -> Device:
        if max((device.benchmark or {}).values(), default=0) <= _IMPOSSIBLE_RATE:
            return device
        notes.append(f"{device.name}: its timer was wrong, so these rates are not compared: {device.benchmark}")
        return replace(device, benchmark=None)

    return replace(map_devices(report, mended), notes=notes)
