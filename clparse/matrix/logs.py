"""Lists the logs that are to be compared, and the nodes that gave none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clparse.fleet.nodes import Node, map_nodes
from clparse.model.facts import ReportFacts
from clparse.parse.choice import every_run
from clparse.policy import Policy

_HOST_NAME = re.compile(r"\w[\w.-]*\w|\w")


class NodeLogs(NamedTuple):
    """Each node's name, in the order read, with its report or the reason why it is lost under the name's index."""

    names: list[str]
    reports: dict[int, ReportFacts]
    lost: dict[int, str]

    def lost_by_reason(self) -> dict[str, list[str]]:
        """Group the lost nodes. A remote shell's errors count as one if each differs only in its own node's name."""
        groups: dict[str, list[int]] = {}
        for index, reason in self.lost.items():
            groups.setdefault(_without_host(reason, self.names[index]), []).append(index)
        by_reason = {}
        for general, indexes in groups.items():
            reasons = {self.lost[index] for index in indexes}
            by_reason[reasons.pop() if len(reasons) == 1 else general] = [self.names[index] for index in indexes]
        return by_reason


def _without_host(text: str, host: str) -> str:
    return _HOST_NAME.sub(lambda word: "HOST" if word[0] == host else word[0], text)


def logs_of(nodes: Sequence[Node], policy: Policy) -> NodeLogs:
    """Collect each node's log. A node whose text has several runs counts once for each, as NAME:LINE."""
    logs = NodeLogs([], {}, {})

    def runs_of(node: Node) -> list[ReportFacts]:
        return [policy.view(report) for report in every_run(node.output.reports)] if node.output.reports else []

    for node, runs in map_nodes(nodes, runs_of, lambda node: node.output):
        if node.lost or not runs:
            logs.lost[len(logs.names)] = node.lost or "its text holds no log"
            logs.names.append(node.name)
            continue
        for number, facts in enumerate(runs, 1):
            logs.reports[len(logs.names)] = facts
            line = node.line(facts.source.first_line) or number
            logs.names.append(f"{node.name}:{line}" if len(runs) > 1 else node.name)
    return logs
