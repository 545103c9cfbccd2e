"""Pairs the nodes of an old fleet with those of a new one."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.fleet.nodes import Node
from clparse.model import Report
from clparse.model.host_names import short
from clparse.model.properties.values import counted
from clparse.parse.choice import choose_one, every_run, main_reports


class NodePair(NamedTuple):
    """A node before and after. A side is None where it does not name the node."""

    name: str
    old: Node | None
    new: Node | None

    @property
    def is_one_machine(self) -> bool:
        """Whether both sides are the same host, and not a node and the baseline for all."""
        return bool(self.old and self.new and self.old.host and short(self.old.name) == short(self.new.name))

    def reports(self) -> tuple[Report, Report] | None:
        """Return the old and the new report, or None if a side has no log or several that differ."""
        old, new = self.old, self.new
        if not (old and new and old.output.reports) or new.lost:
            return None
        if any(node.log is None and len(main_reports(node.output.reports)) > 1 for node in (old, new)):
            return None
        before, after = (choose_one(node.output.reports, node.file, node.log, "") for node in (old, new))
        return before, after

    def key(self) -> Hashable:
        """Return a key that is equal for pairs that compare alike."""
        old, new = self.old, self.new
        if not (old and new) or new.lost:
            return None
        return old.output, old.log, new.output, new.log, self.is_one_machine


def paired_by_name(old: Sequence[Node], new: Sequence[Node]) -> list[NodePair]:
    """Pair nodes of the same name. gpu01 is gpu01.example.org, where no other node could be."""
    unpaired = {node.name: node for node in new}
    partners = {node.name: unpaired.pop(node.name) for node in old if node.name in unpaired}
    old_counts, new_counts = (Counter(short(node.name) for node in side) for side in (old, new))
    by_short_name = {short(name): name for name in unpaired}
    for name in (node.name for node in old if node.name not in partners):
        other = by_short_name.get(short(name))
        if other and short(name) in (name, other) and old_counts[short(name)] == new_counts[short(name)] == 1:
            partners[name] = unpaired.pop(other)
    pairs = [NodePair(partners.get(node.name, node).name, node, partners.get(node.name)) for node in old]
    return pairs + [NodePair(name, None, node) for name, node in unpaired.items()]


def paired_with(baseline: Node, nodes: Sequence[Node]) -> list[NodePair]:
    """Pair each node with one baseline."""
    return [NodePair(node.name, baseline, node) for node in nodes]


def paired_by_run(nodes: Sequence[Node]) -> list[NodePair]:
    """Pair each node's first log with its second. Return nothing, unless the text shows two runs of the fleet."""
    runs = {output: every_run(output.reports) for output in {node.output for node in nodes} if output.reports}
    second_starts = [
        node.line(own[1].source.first_line) or 0 for node in nodes if len(own := runs.get(node.output, [])) == 2
    ]
    if not (second_starts or any(node.lost and node.output.reports for node in nodes)):
        return []
    second_run = min(second_starts, default=0)
    pairs: list[NodePair] = []
    for node in nodes:
        own = runs.get(node.output, [])
        numbers = [at for at, report in enumerate(node.output.reports, 1) if any(report is run for run in own)]
        if len(numbers) == 2:
            pairs.append(NodePair(node.name, replace(node, log=numbers[0]), replace(node, log=numbers[1])))
        elif len(own) == 1 and not node.lost and 0 < second_run < (node.line(own[0].source.first_line) or 0):
            pairs.append(NodePair(node.name, None, node))
        else:
            reason = node.lost or f"it gave {counted(len(numbers), 'log')}, where others gave two"
            pairs.append(NodePair(node.name, node, replace(node, lost=reason)))
    return pairs
