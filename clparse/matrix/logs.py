"""Every log that is to be compared and every node that gave none, in order."""

from collections.abc import Sequence
from typing import NamedTuple

from clparse.fleet.nodes import Node, map_nodes
from clparse.model.facts import ReportFacts
from clparse.parse.choice import every_run
from clparse.policy import Policy


class NodeLogs(NamedTuple):
    """`logs` and `lost` are by their places among the `names`. Nodes that printed the same share one machine."""

    names: list[str]
    logs: dict[int, ReportFacts]
    lost: dict[int, str]

    def lost_by_reason(self) -> dict[str, list[str]]:
        """Reasons that differ only in the node's own name are one."""
        places: dict[str, list[int]] = {}
        for place, reason in self.lost.items():
            places.setdefault(reason.replace(f" {self.names[place]}", " HOST"), []).append(place)
        return {
            reason if len({self.lost[place] for place in own}) > 1 else self.lost[own[0]]: [
                self.names[place] for place in own
            ]
            for reason, own in places.items()
        }


def logs_of(nodes: Sequence[Node], policy: Policy) -> NodeLogs:
    """A node whose text has several runs counts once for each, under the line that it starts at."""
    roll = NodeLogs([], {}, {})

    def runs_of(node: Node) -> list[ReportFacts]:
        return [policy.view(report) for report in every_run(node.output.reports)] if node.output.reports else []

    for node, runs in map_nodes(nodes, runs_of, lambda node: node.output):
        if node.lost or not runs:
            roll.lost[len(roll.names)] = node.lost or "its text holds no log"
            roll.names.append(node.name)
            continue
        for number, facts in enumerate(runs, 1):
            roll.logs[len(roll.names)] = facts
            line = node.line(facts.source.first_line) or number
            roll.names.append(f"{node.name}:{line}" if len(runs) > 1 else node.name)
    return roll
