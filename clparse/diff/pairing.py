"""Decides which device of one report is which device of another."""

from collections import deque
from collections.abc import Callable, Hashable, Mapping
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from clparse.diff.slots import Slot, agree, could_be_one_card, differ, same_units
from clparse.model.errors import ClparseError
from clparse.model.facts import AtLeast, Known, ReportFacts
from clparse.model.hardware.identity import runtime
from clparse.model.properties.values import counted

# Candidates tried under one key, which keeps the cost linear where hundreds of different cards share a name.
_LOOK_AHEAD = 32


class Basis(StrEnum):
    """What two devices were paired by, as reports word it."""

    HAND = "hand"
    UUID = "UUID"
    PCI_ADDRESS = "PCI address"
    NAME = "name"
    CHIP = "chip"
    VALUES = "equal values"
    POSITION = "position"
    TRAITS = "hardware traits"
    ELIMINATION = "being the only candidate"


class Pair(NamedTuple):
    """An old device and the new one that it is compared with."""

    old: Slot
    new: Slot
    by: Basis


class Matching(NamedTuple):
    """The pairs, and the devices of each side that have no partner."""

    pairs: list[Pair]
    only_old: list[Slot]
    only_new: list[Slot]


class _Step(NamedTuple):
    by: Basis
    key: Callable[[Slot], Hashable]  # a false key takes no part
    accepts: Callable[[Slot, Slot], bool] = could_be_one_card


def _address_step(by: Basis, kind: str, accepts: Callable[[Slot, Slot], bool] = could_be_one_card) -> _Step:
    return _Step(by, lambda slot: slot.addresses.get(kind), accepts)


def _is_equal_card(old: Slot, new: Slot) -> bool:
    return could_be_one_card(old, new) and same_units(old, new)


def _are_renamed(old: Slot, new: Slot) -> bool:
    """Return True if only the name differs, as where someone has hidden it."""
    return bool(old.units) and (old.type, old.vendor, old.units, old.pci_id) == (
        new.type,
        new.vendor,
        new.units,
        new.pci_id,
    )


def _look_alike(old: Slot, new: Slot) -> bool:
    if not (old.name and new.name and could_be_one_card(old, new)) or differ(old.chip.target, new.chip.target):
        return False
    return old.runtime == new.runtime if old.type == "CPU" else bool(old.units and new.units)


def _one_is_nameless(old: Slot, new: Slot) -> bool:
    return not (old.name and new.name) and could_be_one_card(old, new)


_PCI_QUERIES = ("CL_DEVICE_PCI_BUS_INFO_KHR", "CL_DEVICE_TOPOLOGY_AMD", "CL_DEVICE", "CUDA")
_SURE_STEPS = (
    _Step(Basis.UUID, lambda slot: slot.addresses.get("UUID") and (slot.addresses["UUID"], slot.name), lambda *_: True),
    _address_step(Basis.UUID, "UUID", lambda old, new: could_be_one_card(old, new) or _are_renamed(old, new)),
    # Buses get renumbered, so an address pairs cards of different sizes only after equal ones have paired by name.
    *(_address_step(Basis.PCI_ADDRESS, kind, _is_equal_card) for kind in _PCI_QUERIES),
    _Step(Basis.NAME, lambda slot: slot.name and slot.values),
    # What a fragment shows picks its own out of several devices with its name.
    _Step(Basis.NAME, lambda slot: slot.name, agree),
    _Step(
        Basis.NAME, lambda slot: slot.name and (slot.name, slot.units, slot.device.number("CL_DEVICE_GLOBAL_MEM_SIZE"))
    ),
    _Step(Basis.NAME, lambda slot: slot.name and (slot.name, slot.units)),
    *(_address_step(Basis.PCI_ADDRESS, kind) for kind in _PCI_QUERIES),
    _Step(Basis.NAME, lambda slot: slot.name),
    _Step(Basis.CHIP, lambda slot: slot.chip.target or slot.chip.codename),
)
_NAMELESS_STEPS = (
    _Step(Basis.VALUES, lambda slot: slot.values),
    _Step(Basis.POSITION, lambda slot: slot.runtime and slot.device.position + 1, _one_is_nameless),
)
_TRAITS_STEPS = (
    # PoCL can offer one CPU twice: as a threaded device and as a basic one.
    _Step(Basis.TRAITS, lambda slot: slot.type == "CPU" and (slot.type, slot.name.startswith("basic ")), _look_alike),
    _Step(Basis.TRAITS, lambda slot: slot.type and (slot.type, slot.type != "CPU" and slot.vendor), _look_alike),
)


class _Matcher:
    def __init__(self, old: list[Slot], new: list[Slot]) -> None:
        self._sides = old, new
        # Those not yet paired, in order.
        self.old, self.new = dict.fromkeys(old), dict.fromkeys(new)
        self.pairs: list[Pair] = []

    def take(self, old: Slot, new: Slot, by: Basis) -> None:
        del self.old[old], self.new[new]
        self.pairs.append(Pair(old, new, by))

    def _run(self, step: _Step, same_runtime: bool) -> None:
        """Pair the devices that share a step's key, in order, which is all that tells twins apart."""
        if not (self.old and self.new):
            return
        waiting: dict[Hashable, deque[Slot]] = {}
        for slot in self.new:
            if key := step.key(slot):
                waiting.setdefault((key, same_runtime and slot.runtime), deque()).append(slot)
        for slot in list(self.old):
            queue = waiting.get((step.key(slot), same_runtime and slot.runtime), deque())
            if partner := next((other for other in islice(queue, _LOOK_AHEAD) if step.accepts(slot, other)), None):
                queue.remove(partner)
                self.take(slot, partner, step.by)

    def finish(self, *reports: ReportFacts) -> Matching:
        lists = [report.device_list() for report in reports]
        # A look-alike's real partner may be one that a log counts and does not show.
        has_unshown = any(isinstance(each, AtLeast) for each in lists)
        last_resort = () if has_unshown else _TRAITS_STEPS
        # A card that two runtimes expose must pair within each before it may pair across them.
        for step in (*_SURE_STEPS, *_NAMELESS_STEPS, *last_resort):
            self._run(step, same_runtime=True)
        for step in (*_SURE_STEPS, *last_resort):
            self._run(step, same_runtime=False)
        if not has_unshown:
            self._pair_the_only_candidates()
        pairs = sorted(self.pairs, key=lambda pair: pair.old.device.ordinal)
        if not all(isinstance(each, Known) for each in lists):
            unlisted = {
                runtime(each)
                for side in reports
                for each in side.platforms
                if side.unshown_on(each) != Known(0) and not side.devices_on(each)
            }
            pairs = [pair for pair in pairs if not self._is_a_guess(pair, has_unshown, unlisted)]
        paired = {slot for pair in pairs for slot in pair[:2]}
        return Matching(pairs, *([slot for slot in side if slot not in paired] for side in self._sides))

    def _is_a_guess(self, pair: Pair, has_unshown: bool, unlisted: set[str]) -> bool:
        """Return True if a pair from logs with gaps may simply be two different devices.

        `unlisted` are the runtimes that a log names without showing their devices.
        """
        (first, second, by), (old, new) = pair, self._sides
        if by is Basis.HAND or agree(first, second):
            return False
        # One card can be under two runtimes at once.
        if differ(first.runtime, second.runtime) and (has_unshown or unlisted & {first.runtime, second.runtime}):
            return True
        if by in (Basis.UUID, Basis.PCI_ADDRESS):
            return False
        if len(old) == len(new) and old.index(first) == new.index(second) and not has_unshown:
            return False
        return any(
            other is not partner and _is_rival(slot, other) and (other in free or agree(slot, other))
            for slot, partner, others, free in ((first, second, new, self.new), (second, first, old, self.old))
            for other in others
        )

    def _pair_the_only_candidates(self) -> None:
        """Pair a nameless fragment with the one device that it could be, or two greps in order."""
        old, new = list(self.old), list(self.new)
        if len(old) == len(new) and not self.pairs and not any(slot.name for slot in (*old, *new)):
            for first, second in zip(old, new, strict=True):
                if could_be_one_card(first, second):
                    self.take(first, second, Basis.POSITION)
        elif min(len(old), len(new)) == 1:
            possible = [(first, second) for first in old for second in new if _one_is_nameless(first, second)]
            if len(possible) == 1 and not differ(possible[0][0].runtime, possible[0][1].runtime):
                self.take(*possible[0], Basis.ELIMINATION)


def match(old: ReportFacts, new: ReportFacts, by_hand: Mapping[int, int]) -> Matching:
    """Pair the devices of two reports. `by_hand` has the user's own pairs, by number."""
    matcher = _Matcher(*([Slot(device) for device in report.devices] for report in (old, new)))
    for first, second in by_hand.items():
        option = f"--pair {first}={second}"
        chosen = (
            _numbered(first, old, matcher.old, f"{option}: the old"),
            _numbered(second, new, matcher.new, f"{option}: the new"),
        )
        matcher.take(*chosen, Basis.HAND)
    return matcher.finish(old, new)


def match_agents(old: ReportFacts, new: ReportFacts) -> Matching:
    """Pair rocminfo's agents. None is paired with a device, since each runtime has limits of its own."""
    return _Matcher(*([Slot(agent) for agent in report.agents] for report in (old, new))).finish(old, new)


def match_slots(old: list[Slot], new: list[Slot], *reports: ReportFacts) -> Matching:
    """Pair devices whose traits the caller has worked out."""
    return _Matcher(old, new).finish(*reports)


def _numbered(number: int, report: ReportFacts, free: dict[Slot, None], whose: str) -> Slot:
    if slot := next((slot for slot in free if slot.device.ordinal == number), None):
        return slot
    total = len(report.devices) + len(report.ignored)
    problem = "is paired twice" if 1 <= number <= total else f"is not among its {counted(total, 'device')}"
    raise ClparseError(
        f"{whose} log's device {number} {'is ignored by the policy' if number in report.ignored else problem}"
    )


def _is_rival(slot: Slot, other: Slot) -> bool:
    return not (differ(slot.name, other.name) or differ(slot.runtime, other.runtime)) and could_be_one_card(slot, other)
