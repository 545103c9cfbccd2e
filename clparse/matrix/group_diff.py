"""How one kind of node differs from another, and what keeps them from being compared."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

from clparse.diff.pairing import match_slots
from clparse.diff.presence import Presence
from clparse.diff.slots import Slot
from clparse.matrix.cells import BUILDS, FAILED, HEADLINES, OPENCL, Cells, Key, Span, at, row_of
from clparse.matrix.columns import stand_ins
from clparse.model.facts import Extent, ReportFacts
from clparse.model.hardware.capabilities import CAPABILITIES
from clparse.model.properties import EXTENSIONS
from clparse.model.properties.values import format_pair, format_value

# Two devices are not called alike while only one of them shows one of these.
VITAL = (
    *("CL_DEVICE_NAME", "CL_DRIVER_VERSION", "CL_DEVICE_VERSION", EXTENSIONS),
    *("CL_DEVICE_MAX_COMPUTE_UNITS", "CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_WORK_GROUP_SIZE"),
)
_FIRST = (BUILDS, "CL_PLATFORM_NAME", "CL_DRIVER_VERSION", OPENCL)
_LEADS = {each.topic: [(EXTENSIONS, lead) for lead in each.leads] for each in CAPABILITIES}
_NUMBER_WORDS = {1: "one", 2: "two", 3: "three"}


class NodeGroup:
    """Nodes that show the same, by their places in the fleet. `machine` is one of them."""

    def __init__(self, report: ReportFacts, levels: list[Cells]) -> None:
        self.report, self.is_whole = report, report.extent is Extent.WHOLE
        self.nodes: list[int] = []
        self.slots = [Slot(device) for device in report.devices]
        for slot in self.slots:
            # Addresses tell one machine's cards apart, and mean nothing between machines.
            slot.addresses = {}
        self.levels = dict(zip(self.slots, levels, strict=True))
        # The nodes' own values, each with the number of nodes that have them.
        self.readings: dict[Slot, list[tuple[Cells, int]]] = {slot: [] for slot in self.slots}

    def absorb(self, other: "NodeGroup", partners: dict[Slot, Slot]) -> None:
        self.nodes += other.nodes
        for theirs, ours in partners.items():
            self.levels[ours] = other.levels[theirs] | self.levels[ours]
            self.readings[ours] += other.readings[theirs]

    @property
    def doubts(self) -> list[str]:
        """What keeps even these nodes from being called alike."""
        if self.report.is_listing:
            return [f"has only a listing from {self.report.source.dialect}"]
        if not self.is_whole:
            return ["has an incomplete log"]
        failed = [name for name in VITAL if any(cells.get((name, "")) is FAILED for cells in self.levels.values())]
        return [_incomparable(failed, "its query failed")] if failed else []

    @cached_property
    def cells(self) -> dict[Slot, Cells]:
        return {slot: _spanned([cells for cells, _ in readings]) for slot, readings in self.readings.items()}

    def shown_by(self, slot: Slot) -> dict[Key, int]:
        layouts: Counter[tuple[Key, ...]] = Counter()
        for cells, count in self.readings[slot]:
            layouts[tuple(cells)] += count
        counts: Counter[Key] = Counter()
        for keys, count in layouts.items() if len(layouts) > 1 else ():
            counts.update(dict.fromkeys(keys, count))
        return {key: count for key, count in counts.items() if count < len(self.nodes)}


def _spanned(readings: list[Cells]) -> Cells:
    if len(readings) == 1:
        return readings[0]
    values: dict[Key, list[Any]] = {}
    for key, value in set().union(*(cells.items() for cells in readings)):
        values.setdefault(key, []).append(value)
    return {key: Span(min(each), max(each)) if each[1:] else each[0] for key, each in values.items()}


def contradictions(own: Cells, usual: Cells) -> Iterator[Key]:
    """The cells that both know, and that differ."""
    for key, value in own.items():
        if (other := at(usual, key)) != value and other not in (None, FAILED) and value is not FAILED:
            yield key
    yield from (key for key, value in usual.items() if key not in own and value is True and at(own, key) is False)


class GroupDiff:
    """`partners` are the same device on both sides. `replacements` are others in their place."""

    def __init__(self, own: NodeGroup, usual: NodeGroup) -> None:
        self._own, self._usual = own, usual
        matching = match_slots(usual.slots, own.slots, usual.report, own.report)
        self.partners = {pair.new: pair.old for pair in matching.pairs}
        moves = list(Presence(usual.report, own.report, matching, out_of_sight={}).findings())
        sure = [slot for slot, found in moves if found.kind != "unknown" and found.rule != "device-added"]
        sure += [slot for slot, found in moves if found.kind == "improvement"]
        self.gone = [slot for slot in matching.only_old if slot in sure]
        self.extra = [slot for slot in matching.only_new if slot in sure]
        self.replacements = stand_ins(self.extra, self.gone)
        self._unsure = [slot for slot in (*matching.only_old, *matching.only_new) if slot not in sure]
        self._is_short = None in sure

    @property
    def is_alike(self) -> bool:
        is_odd = any(any(contradictions(self._own.levels[a], self._usual.levels[b])) for a, b in self.partners.items())
        return not (self.gone or self.extra or self._is_short or is_odd or self.doubts)

    @cached_property
    def differences(self) -> list[str]:
        said: dict[str, list[Slot]] = {}
        for slot, partner in (self.partners | self.replacements).items():
            # Of another device, only its capabilities are worth a sentence.
            odd = contradictions(self._own.levels[slot], self._usual.levels[partner])
            odd = (key for key in odd if slot in self.partners or key[0] in HEADLINES)
            rows = {row for key in odd for row in self._rows(key, slot, partner)}
            for *_, key in sorted(_weight(key, at(self._own.levels[slot], key)) for key in rows):
                # An extension's name says more than the capability's.
                if not rows.intersection(_LEADS.get(key[0], ())):
                    phrase = _phrase(key, at(self._own.cells[slot], key), at(self._usual.cells[partner], key))
                    said.setdefault(phrase, []).append(slot)
        return [*self._head_count(), *self._placed(said)]

    @cached_property
    def doubts(self) -> list[str]:
        if not self._own.is_whole:
            return self._own.doubts
        said: dict[str, list[Slot]] = {}
        for slot, partner in self.partners.items():
            for phrase in _doubts(self._own.levels[slot], self._usual.levels[partner]):
                said.setdefault(phrase, []).append(slot)
        return [*(f"may or may not share {slot.device.name}" for slot in self._unsure), *self._placed(said)]

    def _rows(self, key: Key, slot: Slot, partner: Slot) -> list[Key]:
        own, usual = at(self._own.levels[slot], key), at(self._usual.levels[partner], key)
        if isinstance(own, frozenset) and isinstance(usual, frozenset):
            return [(key[0], member) for member in own ^ usual]
        return [key]

    def _placed(self, said: dict[str, list[Slot]]) -> Iterator[str]:
        names = Counter(slot.device.name for slot in self._own.slots)
        for phrase, slots in said.items():
            devices = dict.fromkeys(slot.device for slot in slots)
            where = [each.name + f" #{each.ordinal}" * (names[each.name] > 1) for each in devices]
            yield phrase if len(where) == names.total() else f"{phrase} on {', '.join(where)}"

    def _head_count(self) -> Iterator[str]:
        if self.gone and self.extra:
            yield f"has {_listed(self.extra)} in place of {_listed(self.gone)}"
        elif odd := self.gone or self.extra:
            types = {slot.type or "device" for slot in odd}
            if self._unsure or len(types) > 1 or not self._usual.slots:
                yield f"{'lacks' if self.gone else 'also has'} {_listed(odd)}"
            else:
                number = _NUMBER_WORDS.get(len(odd), len(odd))
                yield f"has {number} {types.pop()}{'s' * (len(odd) > 1)} {'fewer' if self.gone else 'more'}"
        if self._is_short:
            yield "counts fewer devices"


def _listed(slots: list[Slot]) -> str:
    counts = Counter(slot.device.name for slot in slots)
    return ", ".join(f"{count} x " * (count > 1) + name for name, count in counts.items())


def _weight(key: Key, value: Hashable) -> tuple[Any, ...]:
    """What matters most is said first, and what is lacking before what is extra."""
    prop = row_of(key[0])
    is_capability = key[0] in HEADLINES or any(key in leads for leads in _LEADS.values())
    place = _FIRST.index(key[0]) if key[0] in _FIRST else len(_FIRST)
    is_grave = prop.severity == "error" and prop.kind != "text"
    return place, not is_capability, not is_grave, prop.severity == "note", not prop.is_set, value is True, key


def _phrase(key: Key, value: Hashable, usual: Hashable) -> str:
    prop = row_of(key[0])
    title = key[1] if prop.kind == "extensions" else f"{prop.title} {key[1]}".strip()
    if isinstance(value, bool):
        return f"{'also has' if value else 'lacks'} {title}"
    ends: list[Any] = [list(each) if isinstance(each, tuple) else each for each in (value, usual)]
    if isinstance(value, Span) or isinstance(usual, Span):
        shown = [
            " to ".join(dict.fromkeys(format_value(prop, end) for end in (each if isinstance(each, list) else [each])))
            for each in ends
        ]
        return "has {} {}, not {}".format(title, *shown)
    return "has {} {}, not {}".format(title, *format_pair(prop, *ends))


def _doubts(own: Cells, usual: Cells) -> Iterator[str]:
    for one, other, whose in ((own, usual, "its"), (usual, own, "the reference's")):
        answered = {key[0] for key, value in other.items() if value is not FAILED}
        failed = [key[0] for key, value in one.items() if value is FAILED and key[0] in answered]
        unshown = [name for name in VITAL if name in answered and (name, "") not in one]
        for names, how in ((failed, f"{whose} query failed"), (unshown, f"{whose} log does not say")):
            if names:
                yield _incomparable(names, how)


def _incomparable(names: list[str], why: str) -> str:
    more = f" and {len(names) - 3} more" if names[3:] else ""
    return f"cannot be compared in {', '.join(row_of(name).title for name in names[:3])}{more}: {why}"
