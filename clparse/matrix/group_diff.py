"""Finds how one group of nodes differs from another, and what keeps the two from being compared."""

from collections import Counter
from collections.abc import Hashable, Iterator
from enum import IntEnum, auto
from functools import cached_property
from math import prod

from clparse.diff.pairing import match_candidates
from clparse.diff.presence import Presence
from clparse.diff.traits import Candidate
from clparse.matrix import phrases
from clparse.matrix.cells import FAILED, OPENCL, Cells, Key, property_of, value_at
from clparse.matrix.columns import replacements
from clparse.matrix.node_group import NodeGroup
from clparse.model.properties import EXTENSIONS

# Two devices are not called alike while only one of them shows one of these.
VITAL = (
    *("CL_DEVICE_NAME", "CL_DRIVER_VERSION", "CL_DEVICE_VERSION", EXTENSIONS),
    *("CL_DEVICE_MAX_COMPUTE_UNITS", "CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_WORK_GROUP_SIZE"),
)


class Harm(IntEnum):
    """What is wrong with a node, from the worst."""

    NO_DEVICE = auto()
    FEWER_DEVICES = auto()
    CAPABILITY_LOST = auto()
    OTHER_DEVICE = auto()
    MAIN_LIMIT_LOWER = auto()
    SOMETHING_LESS = auto()
    NOTHING_LESS = auto()


def contradictions(own: Cells, usual: Cells) -> Iterator[Key]:
    """Yield the cells that both know, and that differ."""
    for key in dict(own.items() ^ usual.items()):
        values = value_at(own, key), value_at(usual, key)
        if values[0] != values[1] and None not in values and FAILED not in values:
            yield key


def doubts_of(group: NodeGroup) -> list[str]:
    """Return the reasons why a group's own nodes cannot be called alike."""
    if group.report.is_listing:
        return [f"has only a listing from {group.report.source.dialect}"]
    if not group.is_whole:
        return ["has an incomplete log"]
    failed = [name for name in VITAL if any(cells.get((name, "")) is FAILED for cells in group.compared.values())]
    return [phrases.not_comparable(failed, "its query failed")] if failed else []


class GroupDiff:
    """The differences between one group of nodes and the `usual` one."""

    def __init__(self, own: NodeGroup, usual: NodeGroup) -> None:
        self._own, self._usual = own, usual
        matching = match_candidates(usual.candidates, own.candidates, usual.report, own.report)
        self.partners = {pair.new: pair.old for pair in matching.pairs}
        moves = Presence(usual.report, own.report, matching, out_of_sight={}).findings()
        # A device is added as a mere change where the other log is too short to show whether it has it.
        sure = [
            candidate
            for candidate, found in moves
            if found.kind != "unknown" and (found.rule, found.kind) != ("device-added", "change")
        ]
        self.gone = [candidate for candidate in matching.only_old if candidate in sure]
        self.extra = [candidate for candidate in matching.only_new if candidate in sure]
        self.replacements = replacements(self.extra, self.gone)
        self._unsure = [candidate for candidate in (*matching.only_old, *matching.only_new) if candidate not in sure]
        self._counts_fewer = None in sure

    @property
    def is_alike(self) -> bool:
        """Whether nothing differs, and nothing is in doubt."""
        return not (self.gone or self.extra or self._counts_fewer or self._differing_rows or self.doubts)

    @cached_property
    def differences(self) -> list[str]:
        """A phrase for each difference, the most important first."""
        slots_by_phrase: dict[str, list[Candidate]] = {}
        for (candidate, partner), rows in self._differing_rows.items():
            own, usual = self._own.cells[candidate], self._usual.cells[partner]
            keys = sorted(rows, key=lambda key: phrases.sort_key(key, value_at(own, key)))
            if candidate in self.replacements:
                # "has X in place of Y" gives the name. Of another device, what it can do says most.
                keys = [key for key in keys if key[0] != "CL_DEVICE_NAME"]
                keys.sort(key=lambda key: not phrases.is_capability(key))
            for key in keys:
                # An extension's name says more than the capability's.
                if rows.isdisjoint(phrases.EXTENSION_ROWS.get(key[0], ())):
                    phrase = phrases.difference(key, value_at(own, key), value_at(usual, key))
                    slots_by_phrase.setdefault(phrase, []).append(candidate)
        return [*self._other_devices(), *self._with_devices(slots_by_phrase)]

    @cached_property
    def doubts(self) -> list[str]:
        """A phrase for each thing that cannot be compared."""
        if not self._own.is_whole:
            return doubts_of(self._own)
        slots_by_phrase: dict[str, list[Candidate]] = {}
        for candidate, partner in self.partners.items():
            for phrase in _unanswered(self._own.compared[candidate], self._usual.compared[partner]):
                slots_by_phrase.setdefault(phrase, []).append(candidate)
        unsure = [f"may or may not have {candidate.device.name}" for candidate in self._unsure]
        return [*unsure, *self._with_devices(slots_by_phrase)]

    @property
    def harm(self) -> tuple[Harm, float]:
        """The worst that is wrong with the group, and how much it has left of the value concerned, from 0 to 1."""
        if self.gone and not self._own.candidates:
            return Harm.NO_DEVICE, 0
        if len(self.gone) > len(self.extra) or self._counts_fewer:
            return Harm.FEWER_DEVICES, len(self._own.candidates) / len(self._usual.candidates)
        harms = [
            _harm_of(key, value_at(self._own.compared[candidate], key), value_at(self._usual.compared[partner], key))
            for (candidate, partner), rows in self._differing_rows.items()
            for key in rows
        ]
        return min([*harms, (Harm.OTHER_DEVICE if self.replacements else Harm.NOTHING_LESS, 1)])

    @cached_property
    def _differing_rows(self) -> dict[tuple[Candidate, Candidate], set[Key]]:
        """The rows that differ, for each pair of devices that has any."""
        pairs = (self.partners | self.replacements).items()
        rows = {pair: set(_rows(self._own.compared[pair[0]], self._usual.compared[pair[1]])) for pair in pairs}
        return {pair: keys for pair, keys in rows.items() if keys}

    def _with_devices(self, slots_by_phrase: dict[str, list[Candidate]]) -> Iterator[str]:
        """Add to each phrase the devices that it is true of, unless that is all of them."""
        names = Counter(candidate.device.name for candidate in self._own.candidates)
        for phrase, candidates in slots_by_phrase.items():
            devices = dict.fromkeys(candidate.device for candidate in candidates)
            labels = [f"{each.name} #{each.ordinal}" if names[each.name] > 1 else each.name for each in devices]
            yield phrase if len(labels) == names.total() else f"{phrase} on {', '.join(labels)}"

    def _other_devices(self) -> Iterator[str]:
        """Say which devices the group lacks, or has besides."""
        odd = self.gone or self.extra
        if self.gone and self.extra:
            yield f"has {phrases.device_names(self.extra)} in place of {phrases.device_names(self.gone)}"
        elif self.gone and not self._own.candidates and not self._unsure:
            yield "has no device" if self._own.has_platform else "has no OpenCL platform"
        elif self.extra and not self._usual.candidates:
            yield f"has {phrases.device_names(self.extra)}"
        elif odd and (self._unsure or len({candidate.type for candidate in odd}) > 1):
            yield f"{'lacks' if self.gone else 'also has'} {phrases.device_names(odd)}"
        elif odd:
            yield f"has {phrases.count_in_words(odd)} {'fewer' if self.gone else 'more'}"
        if self._counts_fewer:
            yield "counts fewer devices"


def _rows(own: Cells, usual: Cells) -> Iterator[Key]:
    """Yield the rows that differ. Two whole sets differ in a row for each member that only one has."""
    for key in contradictions(own, usual):
        ours, theirs = value_at(own, key), value_at(usual, key)
        if isinstance(ours, frozenset) and isinstance(theirs, frozenset):
            yield from ((key[0], member) for member in ours ^ theirs)
        else:
            yield key


def _harm_of(key: Key, value: Hashable, usual: Hashable) -> tuple[Harm, float]:
    prop = property_of(key[0])
    if phrases.is_capability(key):
        is_lost = str(value) < str(usual) if key[0] == OPENCL else value is False
        return (Harm.CAPABILITY_LOST, 0) if is_lost else (Harm.NOTHING_LESS, 1)
    if prop.kind == "dimensions" and isinstance(value, tuple) and isinstance(usual, tuple):
        value, usual = prod(value), prod(usual)
    if prop.better == "higher" and isinstance(value, int) and isinstance(usual, int) and value < usual:
        return Harm.MAIN_LIMIT_LOWER if prop.severity == "error" else Harm.SOMETHING_LESS, value / usual
    return Harm.NOTHING_LESS, 1


def _unanswered(own: Cells, usual: Cells) -> Iterator[str]:
    """Say which queries failed on one side only, and which vital ones only one side shows."""
    for one, other, whose in ((own, usual, "its"), (usual, own, "the reference's")):
        answered = {key[0] for key, value in other.items() if value is not FAILED}
        if failed := [key[0] for key, value in one.items() if value is FAILED and key[0] in answered]:
            yield phrases.not_comparable(failed, f"{whose} query failed")
        if unshown := [name for name in VITAL if name in answered and (name, "") not in one]:
            yield phrases.not_comparable(unshown, f"{whose} log does not say")
