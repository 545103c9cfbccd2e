"""Diagnoses one report, and each of its devices."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.check.plausibility import implausible_values
from clparse.check.rules import diagnosis
from clparse.check.setup import device_faults, setup_faults
from clparse.check.specification import departures
from clparse.model.facts import DeviceFacts, ReportFacts
from clparse.model.findings import Finding


def diagnose_device(report: ReportFacts, device: DeviceFacts) -> Iterator[Finding]:
    """Yield a device's faults, implausible values and departures from the specification."""
    for found in (*device_faults(report, device), *implausible_values(device), *departures(device)):
        yield replace(found, device=device.name, location=found.location or device.locate(found.property))


def diagnose_report(report: ReportFacts) -> Iterator[Finding]:
    """Yield the faults of a report's set-up, and then those of each device."""
    yield from setup_faults(report)
    for device in report.devices:
        yield from diagnose_device(report, device)


def disagreement(report: ReportFacts) -> Finding:
    """Return the finding for a line that reports no platform, where another log shows a device."""
    message = "this line reports no platform, and another log here shows a device"
    return diagnosis("logs-disagree", message, kind="unknown", location=report.locate())
