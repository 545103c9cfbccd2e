"""Decides which device of one report is which device of another."""

from collections import deque
from collections.abc import Callable, Hashable, Mapping
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from clparse.diff.traits import Candidate, agree, could_be_one_device, differ, same_units
from clparse.model.errors import ClparseError
from clparse.model.facts import AtLeast, Known, ReportFacts
from clparse.model.hardware.identity import runtime
from clparse.model.properties.values import counted

# Candidates tried under one key, which keeps the cost linear where hundreds of different GPUs share a name.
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

    old: Candidate
    new: Candidate
    by: Basis


class Matching(NamedTuple):
    """The pairs, and the devices of each side that have no partner."""

    pairs: list[Pair]
    only_old: list[Candidate]
    only_new: list[Candidate]


class _Step(NamedTuple):
    by: Basis
    key: Callable[[Candidate], Hashable]  # a false key takes no part
    accepts: Callable[[Candidate, Candidate], bool] = could_be_one_device


def _address_step(by: Basis, kind: str, accepts: Callable[[Candidate, Candidate], bool] = could_be_one_device) -> _Step:
    return _Step(by, lambda candidate: candidate.addresses.get(kind), accepts)


def _is_equal_device(old: Candidate, new: Candidate) -> bool:
    return could_be_one_device(old, new) and same_units(old, new)


def _are_renamed(old: Candidate, new: Candidate) -> bool:
    """Return True if only the name differs, as where someone has hidden it."""
    return bool(old.units) and (old.type, old.vendor, old.units, old.pci_id) == (
        new.type,
        new.vendor,
        new.units,
        new.pci_id,
    )


def _look_alike(old: Candidate, new: Candidate) -> bool:
    if not (old.name and new.name and could_be_one_device(old, new)) or differ(old.chip.target, new.chip.target):
        return False
    return old.runtime == new.runtime if old.type == "CPU" else bool(old.units and new.units)


def _one_is_nameless(old: Candidate, new: Candidate) -> bool:
    return not (old.name and new.name) and could_be_one_device(old, new)


_PCI_QUERIES = ("CL_DEVICE_PCI_BUS_INFO_KHR", "CL_DEVICE_TOPOLOGY_AMD", "CL_DEVICE", "CUDA")
_SURE_STEPS = (
    _Step(
        Basis.UUID,
        lambda candidate: candidate.addresses.get("UUID") and (candidate.addresses["UUID"], candidate.name),
        lambda *_: True,
    ),
    _address_step(Basis.UUID, "UUID", lambda old, new: could_be_one_device(old, new) or _are_renamed(old, new)),
    # Buses get renumbered, so an address pairs GPUs of different sizes only after equal ones have paired by name.
    *(_address_step(Basis.PCI_ADDRESS, kind, _is_equal_device) for kind in _PCI_QUERIES),
    _Step(Basis.NAME, lambda candidate: candidate.name and candidate.values),
    # What a fragment shows picks its own out of several devices with its name.
    _Step(Basis.NAME, lambda candidate: candidate.name, agree),
    _Step(
        Basis.NAME,
        lambda candidate: (
            candidate.name and (candidate.name, candidate.units, candidate.device.number("CL_DEVICE_GLOBAL_MEM_SIZE"))
        ),
    ),
    _Step(Basis.NAME, lambda candidate: candidate.name and (candidate.name, candidate.units)),
    *(_address_step(Basis.PCI_ADDRESS, kind) for kind in _PCI_QUERIES),
    _Step(Basis.NAME, lambda candidate: candidate.name),
    _Step(Basis.CHIP, lambda candidate: candidate.chip.target or candidate.chip.codename),
)
_NAMELESS_STEPS = (
    _Step(Basis.VALUES, lambda candidate: candidate.values),
    _Step(Basis.POSITION, lambda candidate: candidate.runtime and candidate.device.position + 1, _one_is_nameless),
)
_TRAITS_STEPS = (
    # PoCL can offer one CPU twice: as a threaded device and as a basic one.
    _Step(
        Basis.TRAITS,
        lambda candidate: candidate.type == "CPU" and (candidate.type, candidate.name.startswith("basic ")),
        _look_alike,
    ),
    _Step(
        Basis.TRAITS,
        lambda candidate: candidate.type and (candidate.type, candidate.type != "CPU" and candidate.vendor),
        _look_alike,
    ),
)


class _Matcher:
    def __init__(self, old: list[Candidate], new: list[Candidate]) -> None:
        self._sides = old, new
        # Those not yet paired, in order.
        self.old, self.new = dict.fromkeys(old), dict.fromkeys(new)
        self.pairs: list[Pair] = []

    def take(self, old: Candidate, new: Candidate, by: Basis) -> None:
        del self.old[old], self.new[new]
        self.pairs.append(Pair(old, new, by))

    def _run(self, step: _Step, same_runtime: bool) -> None:
        """Pair the devices that share a step's key, in order, which is all that tells twins apart."""
        waiting: dict[Hashable, deque[Candidate]] = {}
        for candidate in self.new:
            if key := step.key(candidate):
                waiting.setdefault((key, same_runtime and candidate.runtime), deque()).append(candidate)
        for candidate in list(self.old):
            queue = waiting.get((step.key(candidate), same_runtime and candidate.runtime), deque())
            if partner := next((other for other in islice(queue, _LOOK_AHEAD) if step.accepts(candidate, other)), None):
                queue.remove(partner)
                self.take(candidate, partner, step.by)

    def finish(self, *reports: ReportFacts) -> Matching:
        lists = [report.device_list() for report in reports]
        # A look-alike's real partner may be one that a log counts and does not show.
        has_unshown = any(isinstance(each, AtLeast) for each in lists)
        last_resort = () if has_unshown else _TRAITS_STEPS
        # A GPU that two runtimes expose must pair within each before it may pair across them.
        rounds = (True, (*_SURE_STEPS, *_NAMELESS_STEPS, *last_resort)), (False, (*_SURE_STEPS, *last_resort))
        for step, same_runtime in ((step, same_runtime) for same_runtime, steps in rounds for step in steps):
            if not (self.old and self.new):
                break
            self._run(step, same_runtime)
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
        paired = {candidate for pair in pairs for candidate in pair[:2]}
        return Matching(pairs, *([candidate for candidate in side if candidate not in paired] for side in self._sides))

    def _is_a_guess(self, pair: Pair, has_unshown: bool, unlisted: set[str]) -> bool:
        """Return True if a pair from logs with gaps may simply be two different devices.

        `unlisted` are the runtimes that a log names without showing their devices.
        """
        (first, second, by), (old, new) = pair, self._sides
        if by is Basis.HAND or agree(first, second):
            return False
        # One GPU can be under two runtimes at once.
        if differ(first.runtime, second.runtime) and (has_unshown or unlisted & {first.runtime, second.runtime}):
            return True
        if by in (Basis.UUID, Basis.PCI_ADDRESS):
            return False
        if len(old) == len(new) and old.index(first) == new.index(second) and not has_unshown:
            return False
        return any(
            other is not partner and _is_rival(candidate, other) and (other in free or agree(candidate, other))
            for candidate, partner, others, free in ((first, second, new, self.new), (second, first, old, self.old))
            for other in others
        )

    def _pair_the_only_candidates(self) -> None:
        """Pair a nameless fragment with the one device that it could be, or two greps in order."""
        old, new = list(self.old), list(self.new)
        if len(old) == len(new) and not self.pairs and not any(candidate.name for candidate in (*old, *new)):
            for first, second in zip(old, new, strict=True):
                if could_be_one_device(first, second):
                    self.take(first, second, Basis.POSITION)
        elif min(len(old), len(new)) == 1:
            possible = [(first, second) for first in old for second in new if _one_is_nameless(first, second)]
            if len(possible) == 1 and not differ(possible[0][0].runtime, possible[0][1].runtime):
                self.take(*possible[0], Basis.ELIMINATION)


def match(old: ReportFacts, new: ReportFacts, by_hand: Mapping[int, int]) -> Matching:
    """Pair the devices of two reports. `by_hand` has the user's own pairs, by number."""
    matcher = _Matcher(*([Candidate(device) for device in report.devices] for report in (old, new)))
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
    if not (old.agents or new.agents):
        return Matching([], [], [])
    return _Matcher(*([Candidate(agent) for agent in report.agents] for report in (old, new))).finish(old, new)


def match_candidates(old: list[Candidate], new: list[Candidate], *reports: ReportFacts) -> Matching:
    """Pair devices whose traits the caller has worked out."""
    return _Matcher(old, new).finish(*reports)


def _numbered(number: int, report: ReportFacts, free: dict[Candidate, None], whose: str) -> Candidate:
    if candidate := next((candidate for candidate in free if candidate.device.ordinal == number), None):
        return candidate
    total = len(report.devices) + len(report.ignored)
    problem = "is paired twice" if 1 <= number <= total else f"does not exist; the log has {counted(total, 'device')}"
    raise ClparseError(
        f"{whose} log's device {number} {'is ignored by the policy' if number in report.ignored else problem}"
    )


def _is_rival(candidate: Candidate, other: Candidate) -> bool:
    return not (differ(candidate.name, other.name) or differ(candidate.runtime, other.runtime)) and could_be_one_device(
        candidate, other
    )
