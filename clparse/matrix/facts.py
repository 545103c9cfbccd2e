"""Lines many reports' devices up in seats, and flattens each report to comparable facts."""

from collections.abc import Hashable, Sequence

from clparse.diff.pairing import Slot, match, slots
from clparse.hardware.capabilities import builds_kernels
from clparse.model import Device, Report
from clparse.properties import PROPERTIES, Property, describe
from clparse.properties.values import members

# A seat, a property and, for a flag or a validation check, its name.
Key = tuple[int, str, str]
Facts = dict[Key, Hashable]

NO_SEAT = -1
COMPLETE, PRESENT, BUILDS, VALIDATION = "complete", "present", "kernel-builds", "validation"
_OWN = {
    COMPLETE: Property(COMPLETE, kind="boolean", severity="error", title="whole log"),
    PRESENT: Property(PRESENT, kind="boolean", severity="error", title="device present"),
    BUILDS: Property(BUILDS, kind="boolean", severity="error", title="a working compiler"),
    VALIDATION: Property(VALIDATION, severity="error", title="validation"),
}
_LEFT_OUT = {name for name, prop in PROPERTIES.items() if prop.better in ("identity", "ignore", "mirror")}
_SETS = {name for name, prop in PROPERTIES.items() if prop.is_set}


def row_of(name: str) -> Property:
    return _OWN.get(name) or describe(name)


class Seating:
    """A seat is one device across all the reports, whatever each driver calls it."""

    def __init__(self, reports: Sequence[Report]) -> None:
        self.seats: list[Slot] = []
        by_roster: dict[Hashable, list[int]] = {}
        self.of_report: list[list[int]] = []
        for report in reports:
            roster = tuple(
                (platform.name, device.name, device.number("CL_DEVICE_MAX_COMPUTE_UNITS"))
                for platform in report.platforms
                for device in platform.devices
            )
            if roster not in by_roster:
                by_roster[roster] = self._seat(report)
            self.of_report.append(by_roster[roster])

    def _seat(self, report: Report) -> list[int]:
        arrivals = slots(report)
        for slot in arrivals:
            # Addresses tell one machine's cards apart, and mean nothing between machines.
            slot.addresses = {}
        matching = match(self.seats, arrivals)
        taken = {pair.new.number: pair.old.number - 1 for pair in matching.pairs}
        for slot in matching.only_new:
            taken[slot.number] = len(self.seats)
            self.seats.append(Slot(len(self.seats) + 1, slot.platform, slot.position, slot.device))
        return [taken[slot.number] for slot in arrivals]

    def names(self) -> list[str]:
        names = [slot.device.name for slot in self.seats]
        return [f"{name} #{number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]

    def facts(self, index: int, report: Report) -> Facts:
        found: Facts = {(NO_SEAT, COMPLETE, ""): report.complete}
        if report.complete:
            found |= {(seat, PRESENT, ""): False for seat in range(len(self.seats))}
        for seat, device in zip(self.of_report[index], report.devices, strict=True):
            found |= device_facts(seat, device)
        return found


def device_facts(seat: int, device: Device) -> Facts:
    found: Facts = {(seat, PRESENT, ""): True}
    for name, value in device.properties.items():
        if name in _LEFT_OUT:
            continue
        if name in _SETS:
            found[seat, name, ""] = frozenset(members(PROPERTIES[name], value))
        elif isinstance(value, dict):
            for flag, on in value.items():
                found[seat, name, flag] = on
        else:
            found[seat, name, ""] = tuple(map(_hashable, value)) if isinstance(value, list) else value
    if (builds := builds_kernels(device)) is not None:
        found[seat, BUILDS, ""] = builds
    for check, outcome in (device.validation or {}).items():
        found[seat, VALIDATION, check] = outcome.status
    return found


def _hashable(member: object) -> Hashable:
    return member if isinstance(member, int | str) else repr(member)
