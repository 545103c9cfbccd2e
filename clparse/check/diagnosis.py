"""Diagnoses one report."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.check.plausibility import implausible_values
from clparse.check.setup import device_faults, setup_faults
from clparse.check.specification import departures
from clparse.model import Device, Platform, Report
from clparse.model.findings import Finding, locate


def diagnose_device(report: Report, platform: Platform, device: Device) -> Iterator[Finding]:
    for found in (*device_faults(report, platform, device), *implausible_values(device), *departures(device)):
        yield replace(found, device=device.name, location=locate(report, device, found.property))


def diagnose_report(report: Report) -> Iterator[Finding]:
    yield from setup_faults(report)
    for platform in report.platforms:
        for device in platform.devices:
            yield from diagnose_device(report, platform, device)
