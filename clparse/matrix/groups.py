"""Groups machines that are alike, and lines the groups' devices up against the largest."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Literal, NamedTuple

from clparse.diff.judge import Tolerances
from clparse.diff.slots import Slot
from clparse.matrix.cells import FAILED, PRESENT, Cells, Key, device_cells, row_of
from clparse.matrix.columns import ABSENT, Column, fingerprint, levels_of
from clparse.matrix.group_diff import VITAL, GroupDiff, NodeGroup, contradictions
from clparse.model.facts import ReportFacts
from clparse.model.properties import PROPERTIES

Status = Literal["alike", "differs", "unknown", "lost"]

# Logs of one configuration in different dialects are looked for among this many of the largest groups.
_MERGE_CANDIDATES = 20


class Standing(NamedTuple):
    """A kind of node against the reference, which is the first. `reasons` are its differences, then the doubts."""

    kind: NodeGroup
    diff: GroupDiff | None
    status: Status
    reasons: list[str]


class _Reading(NamedTuple):
    """Nodes whose devices have exactly the same values."""

    report: ReportFacts
    cells: list[Cells]
    nodes: list[int]


def standings(reports: Mapping[int, ReportFacts], tolerances: Tolerances) -> list[Standing]:
    """`machines` are by their places in the fleet."""
    if not reports:
        return []
    kinds = sorted(_merged(_kinds(_readings(reports), tolerances)), key=_claim_to_be_the_reference)
    usual = _cut_majority(kinds) or kinds[0]
    found = []
    for kind in (each for each in kinds if each is not usual):
        diff = GroupDiff(kind, usual)
        reasons = [*diff.differences, *(diff.doubts or kind.doubts)]
        status: Status = "differs" if diff.differences else "unknown" if reasons else "alike"
        found.append(Standing(kind, diff, status, reasons))
    found.sort(key=lambda each: (each.status == "unknown", -len(each.kind.nodes), min(each.kind.nodes)))
    return [Standing(usual, None, "unknown" if usual.doubts else "alike", usual.doubts), *found]


def _cut_majority(kinds: list[NodeGroup]) -> NodeGroup | None:
    """The fullest of the cut logs that agree, differ from the first kind and outnumber it. Whole, they would lead."""
    cut = [kind for kind in kinds[1:] if not kind.is_whole]
    if not kinds[0].is_whole or sum(len(kind.nodes) for kind in cut) <= len(kinds[0].nodes):
        return None
    if not (odd := [kind for kind in cut if GroupDiff(kind, kinds[0]).differences]):
        return None
    fullest = max(odd, key=lambda kind: sum(map(len, kind.levels.values())))
    agreeing = sum(len(kind.nodes) for kind in odd if kind is fullest or not GroupDiff(kind, fullest).differences)
    return fullest if agreeing > len(kinds[0].nodes) else None


def _claim_to_be_the_reference(kind: NodeGroup) -> tuple[object, ...]:
    """A cut log would hide, as the reference, whatever it does not show. So would, among equals, a thinner one."""
    levels = kind.levels.values()
    gaps = sum((name, "") not in cells for cells in levels for name in VITAL)
    failures = sum(value is FAILED for cells in levels for value in cells.values())
    return not kind.is_whole, -len(kind.nodes), not kind.slots, gaps, failures, min(kind.nodes)


def _outline(report: ReportFacts) -> Hashable:
    return (
        report.extent,
        report.is_listing and report.source.dialect,
        type(report.device_list()).__name__,
        report.scope,
        tuple(each.name for each in report.agents),
    )


def _readings(reports: Mapping[int, ReportFacts]) -> list[_Reading]:
    readings: dict[Hashable, _Reading] = {}
    seen: dict[ReportFacts, _Reading] = {}
    for place, report in reports.items():
        if report not in seen:
            cells = [device_cells(device) for device in report.devices]
            identity = _outline(report), *map(fingerprint, cells)
            seen[report] = readings.setdefault(identity, _Reading(report, cells, []))
        seen[report].nodes.append(place)
    return list(readings.values())


def _kinds(readings: list[_Reading], tolerances: Tolerances) -> list[NodeGroup]:
    evened = _evened(readings, tolerances)
    kinds: dict[Hashable, NodeGroup] = {}
    for report, cells, nodes in readings:
        levels = [levels_of(report, device, own) for device, own in zip(report.devices, cells, strict=True)]
        for own in levels:
            own |= {key: usual[own[key]] for key, usual in evened.items() if own.get(key) in usual}
        identity = _outline(report), *map(fingerprint, levels)
        kind = kinds.get(identity) or kinds.setdefault(identity, NodeGroup(report, levels))
        kind.nodes += nodes
        for slot, own in zip(kind.slots, cells, strict=True):
            kind.readings[slot].append((own, len(nodes)))
    return list(kinds.values())


def _evened(readings: list[_Reading], tolerances: Tolerances) -> dict[Key, dict[Hashable, int]]:
    """For each size and clock, the more common value within whose tolerance it lies."""
    shares = {(name, ""): share / 100 for name in PROPERTIES if (share := tolerances.of(row_of(name)))}
    counts: dict[Key, Counter[int]] = defaultdict(Counter)
    for reading in readings:
        for cells in reading.cells:
            for key in shares:
                if isinstance(value := cells.get(key), int):
                    counts[key][value] += len(reading.nodes)
    evened: dict[Key, dict[Hashable, int]] = defaultdict(dict)
    for key, seen in counts.items():
        usual: list[int] = []
        for value, _ in seen.most_common():
            place = bisect_left(usual, value)
            near = [other for other in usual[max(place - 1, 0) : place + 1] if abs(value - other) < other * shares[key]]
            if near:
                evened[key][value] = max(near, key=seen.__getitem__)
            else:
                insort(usual, value)
    return evened


def _merged(kinds: list[NodeGroup]) -> list[NodeGroup]:
    """Whole logs that list their devices in another order, or in another dialect, are of one kind."""
    merged: list[NodeGroup] = []
    for kind in sorted(kinds, key=_claim_to_be_the_reference):
        for known in merged[:_MERGE_CANDIDATES] if kind.is_whole else ():
            if _may_be_alike(kind, known):
                diff = GroupDiff(kind, known)
                if diff.is_alike:
                    known.absorb(kind, diff.partners)
                    break
        else:
            merged.append(kind)
    return merged


def _may_be_alike(kind: NodeGroup, known: NodeGroup) -> bool:
    """Far cheaper than pairing their devices."""
    return len(kind.slots) == len(known.slots) and all(
        any(not any(contradictions(own, usual)) for usual in known.levels.values()) for own in kind.levels.values()
    )


def fleet_columns(found: list[Standing]) -> Iterator[Column]:
    """The reference's devices give the positions. Devices that it lacks share further ones, so positions stay few."""
    usual = found[0].kind
    positions = {slot: position for position, slot in enumerate(usual.slots)}
    yield from (_column(usual, slot, 0, position) for slot, position in positions.items())
    beyond: set[int] = set()
    for side, (kind, diff, *_) in enumerate(found):
        if diff is None:
            continue
        placed = diff.partners | diff.replacements
        yield from (_column(kind, slot, side, positions[theirs]) for slot, theirs in placed.items())
        for slot in positions.keys() - placed.values():
            cells = ABSENT if slot in diff.gone else {}
            yield Column(side=side, position=positions[slot], cells=cells, levels=cells)
        for position, slot in enumerate((slot for slot in kind.slots if slot not in placed), len(positions)):
            yield _column(kind, slot, side, position, may_be_anothers=slot not in diff.extra)
            beyond |= {position} if slot in diff.extra else set()
    yield from (Column(side=0, position=position, cells=ABSENT, levels=ABSENT) for position in beyond)


def _column(kind: NodeGroup, slot: Slot, side: int, position: int, may_be_anothers: bool = False) -> Column:
    levels = kind.levels[slot] | {(PRESENT, ""): None} if may_be_anothers else kind.levels[slot]
    cells, shown_by = kind.cells[slot], kind.shown_by(slot)
    return Column(side=side, position=position, device=slot.device, cells=cells, levels=levels, shown_by=shown_by)
