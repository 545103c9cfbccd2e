"""Compares many reports: a fleet of machines, or one machine's history. `clparse.render` lays the result out.

A fleet: `logs` -> `grouping` (which uses `group_diff`) -> `group_columns`.
A history: `logs` -> `history` (which uses `diff`) -> `steps`.
Both end in a `Comparison`, whose `columns` hold `cells`; `marks` says which of those differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from clparse.fleet.nodes import Node
from clparse.matrix.columns import Comparison, Side
from clparse.matrix.group_columns import group_columns
from clparse.matrix.grouping import Status, compare_groups, is_collection
from clparse.matrix.history import Event, history_of
from clparse.matrix.logs import NodeLogs, logs_of
from clparse.matrix.steps import step_columns
from clparse.model.facts import Extent
from clparse.model.findings import Verdict
from clparse.model.host_names import fold
from clparse.model.properties.values import counted
from clparse.policy import Policy
from clparse.policy.verdicts import verdict_of

NO_DEVICE = "there is no device to compare"
MOST_PHRASES = 4
_LONGEST_LABEL = 40


@dataclass(frozen=True, kw_only=True)
class NodeStatus:
    """How one node stands against the reference, and why."""

    name: str
    status: Status
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Group:
    """Nodes that are alike. `differences` are from the reference, which is the first group."""

    members: list[str]
    status: Status
    differences: list[str]

    @property
    def reason(self) -> str:
        """The differences that matter most, and how many more there are."""
        first, rest = self.differences[:MOST_PHRASES], self.differences[MOST_PHRASES:]
        return "; ".join([*first, f"and {len(rest)} more"] if rest else first)


@dataclass(frozen=True, kw_only=True)
class Matrix:
    """The result of `matrix`. A fleet has `nodes` and `groups`, a history `events`. `summary` says either in sentences.

    The verdict is `fail` where a node differs or is lost, or a step of a history fails. As in `diff`, logs that have
    no device between them do not pass.
    """

    verdict: Verdict
    summary: list[str]
    nodes: list[NodeStatus] | None = None
    groups: list[Group] | None = None
    events: list[Event] | None = None
    unreadable: list[str]
    comparison: Comparison
    everything: bool

    def __repr__(self) -> str:
        size = counted(len(self.events), "event") if self.events is not None else counted(len(self.nodes or ()), "node")
        return f"<Matrix {self.verdict}: {size}>"


def build_matrix(
    nodes: Sequence[Node],
    policy: Policy | None = None,
    *,
    history: bool = False,
    everything: bool = False,
    unreadable: Sequence[str] = (),
) -> Matrix:
    """Compare nodes. With `history` they are one machine, oldest first. With `everything`, equal rows are kept too."""
    policy = policy or Policy()
    build = _history if history else _fleet
    return build(logs_of(nodes, policy), policy, everything, list(unreadable))


def _fleet(logs: NodeLogs, policy: Policy, everything: bool, unreadable: list[str]) -> Matrix:
    results = compare_groups(logs.reports, policy.tolerances)
    groups, sides = [], []
    for result in results:
        members = [logs.names[index] for index in sorted(result.group.nodes)]
        groups.append(Group(members=members, status=result.status, differences=result.reasons))
        sides.append(Side(_label(members), members, result.status, result.group.is_whole))
    for reason, members in logs.lost_by_reason().items():
        groups.append(Group(members=members, status="lost", differences=[f"gave no log: {reason}"]))
        sides.append(Side(_label(members), members, "lost", lost=reason))
    statuses = {group.status for group in groups}
    columns = list(group_columns(results))
    # Lost nodes come straight after the reference.
    in_order = sorted(zip(groups, sides, strict=True), key=lambda pair: (pair[0] is not groups[0], not pair[1].lost))
    summary = [_sentence(group, side.label) for group, side in in_order]
    if statuses == {"alike"} and not columns:
        summary.append(NO_DEVICE)
    is_proven = statuses == {"alike"} and bool(columns)
    return Matrix(
        verdict="fail" if statuses & {"differs", "lost"} else "pass" if is_proven else "inconclusive",
        summary=summary,
        nodes=_node_statuses(logs, groups),
        groups=groups,
        unreadable=unreadable,
        comparison=Comparison(sides, columns, policy.tolerances, is_collection=is_collection(results)),
        everything=everything,
    )


def _node_statuses(logs: NodeLogs, groups: list[Group]) -> list[NodeStatus]:
    group_of = {name: group for group in groups for name in group.members}
    return [
        NodeStatus(
            name=name, status=group_of[name].status, reason=logs.lost.get(index) or group_of[name].reason or None
        )
        for index, name in enumerate(logs.names)
    ]


def _label(members: list[str]) -> str:
    folded = fold(members)
    is_too_long = len(folded) > _LONGEST_LABEL and len(members) > 1
    return f"{members[0]} and {len(members) - 1} more" if is_too_long else folded


def _sentence(group: Group, label: str) -> str:
    is_several = len(group.members) > 1
    if group.status == "alike":
        return f"{len(group.members)} nodes alike" if is_several else f"{label} is the reference"
    return f"each of {label} {group.reason}" if is_several else f"{label} {group.reason}"


def _history(logs: NodeLogs, policy: Policy, everything: bool, unreadable: list[str]) -> Matrix:
    steps, events = history_of(logs, policy)
    whole = {index for index, report in logs.reports.items() if report.extent is Extent.WHOLE}
    sides = [Side(name, [name], "", index in whole, logs.lost.get(index)) for index, name in enumerate(logs.names)]
    findings = [found for step in steps for found in step.findings]
    return Matrix(
        verdict="fail" if logs.lost else verdict_of(findings),
        summary=[f"{event.place()}: {event.message}" for event in events] or ["nothing was lost or gained"],
        events=events,
        unreadable=unreadable,
        comparison=step_columns(sides, steps),
        everything=everything,
    )
