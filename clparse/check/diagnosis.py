"""Diagnoses one machine."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.check.plausibility import implausible_values
from clparse.check.rules import diagnosis
from clparse.check.setup import device_faults, setup_faults
from clparse.check.specification import departures
from clparse.model.findings import Finding
from clparse.trust.facts import DeviceFacts, Machine


def diagnose_device(machine: Machine, device: DeviceFacts) -> Iterator[Finding]:
    for found in (*device_faults(machine, device), *implausible_values(device), *departures(device)):
        yield replace(found, device=device.name, location=found.location or device.locate(found.property))


def diagnose_machine(machine: Machine) -> Iterator[Finding]:
    yield from setup_faults(machine)
    for device in machine.devices:
        yield from diagnose_device(machine, device)


def disagreement(machine: Machine) -> Finding:
    """For a report of no platform, on a page where another log shows a device."""
    message = "this line reports no platform, and another log here shows a device"
    return diagnosis("logs-disagree", message, kind="unknown", location=machine.locate())
