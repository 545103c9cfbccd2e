"""Groups the nodes that are alike, and compares each group with the reference."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import Literal, NamedTuple

from clparse.diff.tolerances import Tolerances
from clparse.matrix.cells import FAILED, Cells, Key, device_cells, property_of
from clparse.matrix.columns import comparable_cells, fingerprint
from clparse.matrix.group_diff import VITAL, GroupDiff, contradictions, doubts_of
from clparse.matrix.node_group import NodeGroup
from clparse.model.facts import ReportFacts
from clparse.model.properties import PROPERTIES

Status = Literal["alike", "differs", "unknown", "lost"]

# Logs of one configuration in different dialects are looked for among this many of the largest groups.
_MERGE_CANDIDATES = 20


class GroupResult(NamedTuple):
    """How a group stands against the reference, which has no `diff`. `reasons` are the differences, then the doubts."""

    group: NodeGroup
    diff: GroupDiff | None
    status: Status
    reasons: list[str]


class _Log(NamedTuple):
    """One report, with each device's cells and the nodes that printed it."""

    report: ReportFacts
    cells: list[Cells]
    nodes: list[int]


def compare_groups(reports: Mapping[int, ReportFacts], tolerances: Tolerances) -> list[GroupResult]:
    """Group reports, which are keyed by their node's index. The reference comes first, and then the worst."""
    if not reports:
        return []
    groups = sorted(_merged(_equal_groups(_logs(reports), tolerances)), key=_reference_order)
    usual = _cut_majority(groups) or groups[0]
    doubts = doubts_of(usual)
    reference = GroupResult(usual, None, "unknown" if doubts else "alike", doubts)
    others = [_against(usual, group) for group in groups if group is not usual]
    others.sort(key=lambda each: (-len(each.group.nodes), min(each.group.nodes)))
    # Among unrelated machines, none is worse than another.
    if not is_collection([reference, *others]):
        others.sort(key=lambda each: each.diff.harm if each.diff else ())
    return [reference, *sorted(others, key=lambda each: each.status == "unknown")]


def is_collection(results: list[GroupResult]) -> bool:
    """Return whether the logs are of unrelated machines: at least half have only devices that the reference lacks."""
    unrelated = [each.group for each in results if each.diff and each.diff.extra and not each.diff.partners]
    total = sum(len(each.group.nodes) for each in results)
    return bool(unrelated) and 2 * sum(len(group.nodes) for group in unrelated) >= total


def _against(usual: NodeGroup, group: NodeGroup) -> GroupResult:
    diff = GroupDiff(group, usual)
    reasons = [*diff.differences, *(diff.doubts or doubts_of(group))]
    return GroupResult(group, diff, "differs" if diff.differences else "unknown" if reasons else "alike", reasons)


def _cut_majority(groups: list[NodeGroup]) -> NodeGroup | None:
    """Return the fullest of the cut logs, if they agree, differ from the first group and outnumber it."""
    first, cut = groups[0], [group for group in groups[1:] if not group.is_whole]
    if not first.is_whole or sum(len(group.nodes) for group in cut) <= len(first.nodes):
        return None
    if not (odd := [group for group in cut if GroupDiff(group, first).differences]):
        return None
    fullest = max(odd, key=lambda group: sum(map(len, group.compared.values())))
    agreeing = [group for group in odd if group is fullest or not GroupDiff(group, fullest).differences]
    return fullest if sum(len(group.nodes) for group in agreeing) > len(first.nodes) else None


def _reference_order(group: NodeGroup) -> tuple[object, ...]:
    """Sort the best reference first. As the reference, a cut or thin log would hide whatever it does not show."""
    devices = group.compared.values()
    gaps = sum((name, "") not in cells for cells in devices for name in VITAL)
    failures = sum(list(cells.values()).count(FAILED) for cells in devices)
    return not group.is_whole, -len(group.nodes), not group.candidates, gaps, failures, min(group.nodes)


def _logs(reports: Mapping[int, ReportFacts]) -> list[_Log]:
    nodes: dict[ReportFacts, list[int]] = {}
    for index, report in reports.items():
        nodes.setdefault(report, []).append(index)
    return [_Log(report, list(map(device_cells, report.devices)), own) for report, own in nodes.items()]


def _equal_groups(logs: list[_Log], tolerances: Tolerances) -> list[NodeGroup]:
    """Group the logs that show the same things in the same order, with values that are within the tolerance."""
    usual_values = _usual_values(logs, tolerances)
    groups: dict[Hashable, NodeGroup] = {}
    for report, cells, nodes in logs:
        compared = [comparable_cells(report, device, own) for device, own in zip(report.devices, cells, strict=True)]
        for own in compared:
            own |= {key: usual[own[key]] for key, usual in usual_values.items() if own.get(key) in usual}
        identity = _how_much_is_shown(report), *map(fingerprint, compared)
        if not (group := groups.get(identity)):
            group = groups[identity] = NodeGroup(report, compared)
        group.add(nodes, report, cells)
    return list(groups.values())


def _how_much_is_shown(report: ReportFacts) -> Hashable:
    listing = report.source.dialect if report.is_listing else None
    agents = tuple(each.name for each in report.agents)
    return report.extent, listing, type(report.device_list()).__name__, report.scope, agents


def _usual_values(logs: list[_Log], tolerances: Tolerances) -> dict[Key, dict[Hashable, int]]:
    """Map each size and clock to the more common value within whose tolerance it lies."""
    shares = {(name, ""): percent / 100 for name in PROPERTIES if (percent := tolerances.of(property_of(name)))}
    counts: dict[Key, Counter[int]] = defaultdict(Counter)
    for log in logs:
        for cells in log.cells:
            for key in shares:
                if isinstance(value := cells.get(key), int):
                    counts[key][value] += len(log.nodes)
    usual_values: dict[Key, dict[Hashable, int]] = defaultdict(dict)
    for key, seen in counts.items():
        usual: list[int] = []
        for value, _ in seen.most_common():
            index = bisect_left(usual, value)
            near = [other for other in usual[max(index - 1, 0) : index + 1] if abs(value - other) < other * shares[key]]
            if near:
                usual_values[key][value] = max(near, key=seen.__getitem__)
            else:
                insort(usual, value)
    return usual_values


def _merged(groups: list[NodeGroup]) -> list[NodeGroup]:
    """Merge groups of whole logs that only list their devices in another order, or in another dialect."""
    merged: list[NodeGroup] = []
    for group in sorted(groups, key=_reference_order):
        if not (group.is_whole and _join(group, merged[:_MERGE_CANDIDATES])):
            merged.append(group)
    return merged


def _join(group: NodeGroup, candidates: list[NodeGroup]) -> bool:
    """Add a group to the first candidate that it is like. Return whether there was one."""
    for other in candidates:
        if _may_be_alike(group, other) and (diff := GroupDiff(group, other)).is_alike:
            other.absorb(group, diff.partners)
            return True
    return False


def _may_be_alike(group: NodeGroup, other: NodeGroup) -> bool:
    """Return whether each device has one in the other group that it does not contradict. It is cheaper than pairing."""
    return len(group.candidates) == len(other.candidates) and all(
        any(not any(contradictions(own, theirs)) for theirs in other.compared.values())
        for own in group.compared.values()
    )
