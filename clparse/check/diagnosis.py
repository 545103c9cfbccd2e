"""Diagnoses one machine."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.check.plausibility import implausible_values
from clparse.check.rules import diagnosis
from clparse.check.setup import device_faults, setup_faults
from clparse.check.specification import departures
from clparse.model.facts import DeviceFacts, ReportFacts
from clparse.model.findings import Finding


def diagnose_device(report: ReportFacts, device: DeviceFacts) -> Iterator[Finding]:
    for found in (*device_faults(report, device), *implausible_values(device), *departures(device)):
        yield replace(found, device=device.name, location=found.location or device.locate(found.property))


def diagnose_report(report: ReportFacts) -> Iterator[Finding]:
    yield from setup_faults(report)
    for device in report.devices:
        yield from diagnose_device(report, device)


def disagreement(report: ReportFacts) -> Finding:
    """For a report of no platform, on a page where another log shows a device."""
    message = "this line reports no platform, and another log here shows a device"
    return diagnosis("logs-disagree", message, kind="unknown", location=report.locate())
