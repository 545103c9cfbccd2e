"""Every log that is to be compared and every node that gave none, in order."""

from collections.abc import Sequence
from typing import NamedTuple

from clparse.inputs.choice import every_run
from clparse.inputs.nodes import Node, Output
from clparse.policy import Policy
from clparse.trust.facts import Machine


class Roll(NamedTuple):
    """`logs` and `lost` are by their places among the `names`. Nodes that printed the same share one machine."""

    names: list[str]
    logs: dict[int, Machine]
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


def roll_of(nodes: Sequence[Node], policy: Policy) -> Roll:
    """A node whose text has several runs counts once for each, under the line that it starts at."""
    roll = Roll([], {}, {})
    runs: dict[Output, list[Machine]] = {}
    for node in nodes:
        if node.lost or not node.output.reports:
            roll.lost[len(roll.names)] = node.lost or "its text holds no log"
            roll.names.append(node.name)
            continue
        if node.output not in runs:
            runs[node.output] = [policy.view(report) for report in every_run(node.output.reports)]
        for number, machine in enumerate(runs[node.output], 1):
            roll.logs[len(roll.names)] = machine
            line = node.line(machine.source.first_line) or number
            roll.names.append(f"{node.name}:{line}" if runs[node.output][1:] else node.name)
    return roll
