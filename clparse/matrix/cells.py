"""Lines many reports' devices up in seats, and flattens each report to cells that can be compared."""

from collections.abc import Hashable, Sequence

from clparse.diff.pairing import match_slots
from clparse.diff.presence import sees
from clparse.diff.slots import Slot
from clparse.hardware.capabilities import builds_kernels
from clparse.hardware.placeholders import placeholders
from clparse.properties import PROPERTIES, Property, describe
from clparse.properties.values import format_value, members, versions_of
from clparse.trust.facts import DeviceFacts, Extent, Known, Machine

# A seat, a property and, for a flag or a validation check, its name.
Key = tuple[int, str, str]
Cells = dict[Key, Hashable]

NO_SEAT = -1
COMPLETE, PRESENT, BUILDS, VALIDATION = "complete", "present", "kernel-builds", "validation"
_OWN = {
    COMPLETE: Property(COMPLETE, kind="boolean", severity="error", title="whole log"),
    PRESENT: Property(PRESENT, kind="boolean", severity="error", title="device present"),
    BUILDS: Property(BUILDS, kind="boolean", severity="error", title="a working compiler"),
    VALIDATION: Property(VALIDATION, severity="error", title="validation"),
}
_LEFT_OUT = {name for name, prop in PROPERTIES.items() if prop.better in ("identity", "ignore", "mirror")}


def row_of(name: str) -> Property:
    prop = _OWN.get(name) or describe(name)
    return prop._replace(kind="text") if prop.better == "revisions" or prop.is_numbers else prop


class Seating:
    """A seat is one device across all the reports, whatever each driver calls it."""

    def __init__(self, machines: Sequence[Machine]) -> None:
        self.seats: list[Slot] = []
        by_roster: dict[Hashable, list[int]] = {}
        self._taken: dict[Machine, list[int]] = {}
        # Whole logs take their seats first, so that no fragment stands for a device.
        for machine in sorted(machines, key=lambda machine: machine.extent is not Extent.WHOLE):
            roster = tuple(
                (device.platform.name, device.name, device.number("CL_DEVICE_MAX_COMPUTE_UNITS"))
                for device in machine.devices
            )
            if roster not in by_roster or machine.extent is not Extent.WHOLE:
                by_roster[roster] = self._seat(machine)
            self._taken[machine] = by_roster[roster]

    def _seat(self, machine: Machine) -> list[int]:
        arrivals = [Slot(device) for device in machine.devices]
        for slot in arrivals:
            # Addresses tell one machine's cards apart, and mean nothing between machines.
            slot.addresses = {}
        matching = match_slots(self.seats, arrivals, machine)
        self.seats += matching.only_new
        numbers = {slot: number for number, slot in enumerate(self.seats)}
        numbers |= {pair.new: numbers[pair.old] for pair in matching.pairs}
        return [numbers[slot] for slot in arrivals]

    def names(self) -> list[str]:
        names = [slot.device.name for slot in self.seats]
        return [f"{name} #{number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]

    def cells(self, machine: Machine) -> Cells:
        found: Cells = {(NO_SEAT, COMPLETE, ""): machine.extent is Extent.WHOLE}
        taken = self._taken[machine]
        # A seat that a vague device opened, or that one may belong in, is not surely empty.
        if isinstance(machine.device_list(), Known) and not any(self.seats[seat].is_vague for seat in taken):
            seen = (seat for seat, slot in enumerate(self.seats) if sees(machine, slot) and not slot.is_vague)
            found |= {(seat, PRESENT, ""): False for seat in seen}
        for seat, device in zip(taken, machine.devices, strict=True):
            found |= device_cells(seat, device)
            if self.seats[seat].is_vague:
                del found[seat, PRESENT, ""]
        return found


def device_cells(seat: int, device: DeviceFacts) -> Cells:
    found: Cells = {(seat, PRESENT, ""): True}
    meaningless = placeholders(device)
    for name, value in device.known.items():
        prop = describe(name)
        if name in _LEFT_OUT or name in meaningless:
            continue
        if prop.better == "revisions":
            found |= {(seat, name, member): version for member, version in versions_of(value).items()}
        elif prop.is_numbers:
            found[seat, name, ""] = format_value(prop, value)
        elif prop.is_set:
            found[seat, name, ""] = frozenset(members(prop, value))
        elif isinstance(value, dict):
            for flag, on in value.items():
                found[seat, name, flag] = on
        else:
            found[seat, name, ""] = tuple(map(_hashable, value)) if isinstance(value, list) else value
    if (builds := builds_kernels(device)) is not None:
        found[seat, BUILDS, ""] = builds
    for check, outcome in device.validation.items():
        found[seat, VALIDATION, check] = outcome.status
    return found


def _hashable(member: object) -> Hashable:
    return member if isinstance(member, int | str) else repr(member)
