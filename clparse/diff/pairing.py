"""Decides which device of one report is which device of another."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from clparse.base.errors import ClparseError
from clparse.hardware import identity
from clparse.model import Device, Platform, Report
from clparse.properties.values import counted

BY_TRAITS = "hardware traits"
# Candidates tried under one key, which keeps the cost linear where hundreds of different cards share a name.
_LOOK_AHEAD = 32


class Slot:
    """A device in its report, with the traits that pairing goes by."""

    def __init__(self, number: int, platform: Platform, position: int, device: Device) -> None:
        self.number, self.platform, self.position, self.device = number, platform, position, device
        self.runtime = identity.runtime(platform)
        self.name = identity.stable_name(device.text("CL_DEVICE_NAME"))
        self.board = identity.stable_name(device.text("CL_DEVICE_BOARD_NAME_AMD"))
        self.type = identity.device_type(device)
        self.vendor = identity.vendor(device)
        self.chip = identity.amd_chip(device)
        self.addresses = identity.addresses(device)
        self.units = device.without(device.assumed).number("CL_DEVICE_MAX_COMPUTE_UNITS")
        self.pci_id = device.number("CL_DEVICE_PCIE_ID_AMD") or device.number("CL_DEVICE_ID_INTEL")

    @cached_property
    def values(self) -> str:
        return repr(self.device.properties)


class Pair(NamedTuple):
    old: Slot
    new: Slot
    by: str


class Matching(NamedTuple):
    pairs: list[Pair]
    only_old: list[Slot]
    only_new: list[Slot]


def slots(report: Report) -> list[Slot]:
    placed = [(platform, *seat) for platform in report.platforms for seat in enumerate(platform.devices)]
    return [Slot(number, *place) for number, place in enumerate(placed, 1)]


def _differ(first: object, second: object) -> bool:
    return bool(first and second and first != second)


def counts_units_differently(first: Device, second: Device) -> bool:
    """On RDNA, AMD's runtime counts pairs of compute units where Mesa counts each."""
    fewer, more = sorted(device.number("CL_DEVICE_MAX_COMPUTE_UNITS") or 0 for device in (first, second))
    return more == 2 * fewer and "RDNA" in (
        identity.amd_chip(first).architecture,
        identity.amd_chip(second).architecture,
    )


def _same_units(old: Slot, new: Slot) -> bool:
    return not _differ(old.units, new.units) or counts_units_differently(old.device, new.device)


def _could_be_one_card(old: Slot, new: Slot) -> bool:
    if _differ(old.type, new.type) or _differ(old.pci_id, new.pci_id) or _differ(old.chip.codename, new.chip.codename):
        return False
    if old.name and old.name == new.name:
        # Many boards share a name such as gfx803.
        return _same_units(old, new) or not _differ(old.board, new.board)
    if "CPU" in (old.type, new.type):
        models = [re.sub(r"^basic ", "", slot.name) for slot in (old, new)]
        return not all(re.search(r"\d", model) for model in models) or models[0] in models[1] or models[1] in models[0]
    if _differ(old.vendor, new.vendor):
        return False
    if not (old.name and new.name):
        return _same_units(old, new) or not _differ(old.board, new.board)
    sold_as = [
        re.findall(r"\b[a-z]{0,2}\d{3,4}[a-z]{0,2}\b", re.sub(r"\[.*|^nv\w+", "", slot.name)) for slot in (old, new)
    ]
    both_nvidia_models = old.vendor == "NVIDIA" and not any(re.fullmatch(r"nv\w+", slot.name) for slot in (old, new))
    return _same_units(old, new) and not _differ(*sold_as) and not both_nvidia_models


def _agree(old: Slot, new: Slot) -> bool:
    """What a fragment shows picks its own out of several devices with its name."""
    known = new.device.properties
    return all(known.get(name, value) == value for name, value in old.device.properties.items())


def _look_alike(old: Slot, new: Slot) -> bool:
    if not (old.name and new.name and _could_be_one_card(old, new)) or _differ(old.chip.target, new.chip.target):
        return False
    # The real partner may be one that the new report counts and does not show.
    if (new.platform.device_count or 0) > len(new.platform.devices):
        return False
    if old.type == "CPU":
        return old.runtime == new.runtime
    return bool(old.units and new.units)


class _Step(NamedTuple):
    by: str
    key: Callable[[Slot], Hashable]  # a false key takes no part
    accepts: Callable[[Slot, Slot], bool] = _could_be_one_card


def _address_step(by: str, kind: str, accepts: Callable[[Slot, Slot], bool] = _could_be_one_card) -> _Step:
    return _Step(by, lambda slot: slot.addresses.get(kind), accepts)


def _is_equal_card(old: Slot, new: Slot) -> bool:
    return _could_be_one_card(old, new) and _same_units(old, new)


_PCI_QUERIES = ("CL_DEVICE_PCI_BUS_INFO_KHR", "CL_DEVICE_TOPOLOGY_AMD", "CL_DEVICE", "CUDA")


_SURE_STEPS = (
    _Step("UUID", lambda slot: slot.addresses.get("UUID") and (slot.addresses["UUID"], slot.name), lambda *_: True),
    _address_step("UUID", "UUID"),
    # Buses get renumbered, so an address pairs cards of different sizes only after equal ones have paired by name.
    *(_address_step("PCI address", kind, _is_equal_card) for kind in _PCI_QUERIES),
    _Step("name", lambda slot: slot.name and slot.values),
    _Step("name", lambda slot: slot.name, _agree),
    _Step("name", lambda slot: slot.name and (slot.name, slot.units, slot.device.number("CL_DEVICE_GLOBAL_MEM_SIZE"))),
    _Step("name", lambda slot: slot.name and (slot.name, slot.units)),
    *(_address_step("PCI address", kind) for kind in _PCI_QUERIES),
    _Step("name", lambda slot: slot.name),
    _Step("chip", lambda slot: slot.chip.target or slot.chip.codename),
)
_TRAITS_STEP = _Step(BY_TRAITS, lambda slot: slot.type and (slot.type, slot.type != "CPU" and slot.vendor), _look_alike)


def _one_is_nameless(old: Slot, new: Slot) -> bool:
    return not (old.name and new.name) and _could_be_one_card(old, new)


class _Matcher:
    def __init__(self, old: list[Slot], new: list[Slot]) -> None:
        self.old, self.new = {slot.number: slot for slot in old}, {slot.number: slot for slot in new}
        self.pairs: list[Pair] = []

    def take(self, old: Slot, new: Slot, by: str) -> None:
        self.pairs.append(Pair(self.old.pop(old.number), self.new.pop(new.number), by))

    def run(self, step: _Step, same_runtime: bool) -> None:
        """Devices under one key pair off in order, which is all that tells identical twins apart."""
        if not (self.old and self.new):
            return
        waiting: dict[Hashable, deque[Slot]] = {}
        for slot in self.new.values():
            if key := step.key(slot):
                waiting.setdefault((key, same_runtime and slot.runtime), deque()).append(slot)
        for slot in list(self.old.values()):
            queue = waiting.get((step.key(slot), same_runtime and slot.runtime), deque())
            if partner := next((other for other in islice(queue, _LOOK_AHEAD) if step.accepts(slot, other)), None):
                queue.remove(partner)
                self.take(slot, partner, step.by)


def match(old: list[Slot], new: list[Slot], by_hand: Mapping[int, int] | None = None) -> Matching:
    matcher = _Matcher(old, new)
    for old_number, new_number in (by_hand or {}).items():
        for number, free, every, side in ((old_number, matcher.old, old, "old"), (new_number, matcher.new, new, "new")):
            if number not in free:
                problem = (
                    "is paired twice"
                    if 1 <= number <= len(every)
                    else f"is not among its {counted(len(every), 'device')}"
                )
                raise ClparseError(f"--pair {old_number}={new_number}: the {side} log's device {number} {problem}")
        matcher.take(matcher.old[old_number], matcher.new[new_number], "hand")
    # A card that two runtimes expose must pair within each before it may pair across them.
    for step in _SURE_STEPS:
        matcher.run(step, same_runtime=True)
    matcher.run(_Step("equal values", lambda slot: slot.values), same_runtime=True)
    if _keep_their_order(old, new):
        matcher.run(
            _Step("position", lambda slot: slot.runtime and slot.position + 1, _one_is_nameless), same_runtime=True
        )
    matcher.run(_TRAITS_STEP, same_runtime=True)
    for step in (*_SURE_STEPS, _TRAITS_STEP):
        matcher.run(step, same_runtime=False)
    _pair_the_only_candidates(matcher, len(old) == len(new))
    pairs = sorted(matcher.pairs, key=lambda pair: pair.old.number)
    return Matching(pairs, list(matcher.old.values()), list(matcher.new.values()))


def _keep_their_order(*sides: Iterable[Slot]) -> bool:
    """Positions mean something only below a platform's own count of its devices."""
    return all(slot.platform.device_count is not None for side in sides for slot in side if not slot.name)


def _pair_the_only_candidates(matcher: _Matcher, equally_many: bool) -> None:
    """A nameless fragment goes with the one device that it could be; two like greps go line by line."""
    old, new = list(matcher.old.values()), list(matcher.new.values())
    if equally_many and not matcher.pairs and not any(slot.name for slot in (*old, *new)):
        for first, second in zip(old, new, strict=True):
            if _could_be_one_card(first, second):
                matcher.take(first, second, "position")
    elif min(len(old), len(new)) == 1:
        possible = [(first, second) for first in old for second in new if _one_is_nameless(first, second)]
        if len(possible) == 1 and not _differ(possible[0][0].runtime, possible[0][1].runtime):
            matcher.take(*possible[0], "being the only candidate")
