"""Many reports side by side: a fleet of machines, or one machine's history."""

from collections.abc import Sequence
from dataclasses import dataclass

from clparse.fleet.nodes import Node
from clparse.matrix.columns import Comparison, Side
from clparse.matrix.groups import Status, fleet_columns, standings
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
_MOST_PHRASES = 4
_LONGEST_LABEL = 40


@dataclass(frozen=True, kw_only=True)
class NodeStatus:
    name: str
    status: Status
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Group:
    """`differences` are from the first group, which is the largest of whole logs."""

    members: list[str]
    status: Status
    differences: list[str]

    @property
    def reason(self) -> str:
        more = len(self.differences[_MOST_PHRASES:])
        return "; ".join(self.differences[:_MOST_PHRASES]) + f"; and {more} more" * bool(more)


@dataclass(frozen=True, kw_only=True)
class Matrix:
    """A fleet has `nodes` and `groups`, a history `events`. `summary` says either in sentences.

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
    """With `history`, the nodes are one machine, oldest first. With `everything`, tables list equal rows too."""
    policy = policy or Policy()
    return (_history if history else _fleet)(logs_of(nodes, policy), policy, everything, list(unreadable))


def _fleet(roll: NodeLogs, policy: Policy, everything: bool, unreadable: list[str]) -> Matrix:
    found = standings(roll.logs, policy.tolerances)
    groups, sides = [], []
    for kind, _, status, reasons in found:
        members = [roll.names[place] for place in sorted(kind.nodes)]
        groups.append(Group(members=members, status=status, differences=reasons))
        sides.append(Side(_label(members), members, status, kind.is_whole))
    for reason, members in roll.lost_by_reason().items():
        groups.append(Group(members=members, status="lost", differences=[f"gave no log: {reason}"]))
        sides.append(Side(_label(members), members, "lost", lost=reason))
    group_of = {name: group for group in groups for name in group.members}
    nodes = [
        NodeStatus(
            name=name, status=group_of[name].status, reason=roll.lost.get(place) or group_of[name].reason or None
        )
        for place, name in enumerate(roll.names)
    ]
    statuses = {group.status for group in groups}
    is_proven = statuses == {"alike"} and any(kind.slots for kind, *_ in found)
    in_order = [*groups[:1], *sorted(groups[1:], key=lambda group: group.status != "lost")]
    return Matrix(
        verdict="fail" if statuses & {"differs", "lost"} else "pass" if is_proven else "inconclusive",
        summary=[*map(_sentence, in_order), *[NO_DEVICE] * (statuses == {"alike"} and not is_proven)],
        nodes=nodes,
        groups=groups,
        unreadable=unreadable,
        comparison=Comparison(sides, list(fleet_columns(found)) if found else []),
        everything=everything,
    )


def _label(members: list[str]) -> str:
    folded = fold(members)
    return folded if len(folded) <= _LONGEST_LABEL or not members[1:] else f"{members[0]} and {len(members) - 1} more"


def _sentence(group: Group) -> str:
    members = group.members
    if group.status == "alike":
        return f"{len(members)} nodes alike" if members[1:] else f"{members[0]} is the reference"
    return f"{'each of ' * (len(members) > 1)}{_label(members)} {group.reason}"


def _history(roll: NodeLogs, policy: Policy, everything: bool, unreadable: list[str]) -> Matrix:
    steps, events = history_of(roll, policy)
    whole = {place for place, report in roll.logs.items() if report.extent is Extent.WHOLE}
    sides = [Side(name, [name], "", place in whole, roll.lost.get(place)) for place, name in enumerate(roll.names)]
    findings = [found for step in steps for found in step.findings]
    return Matrix(
        verdict="fail" if roll.lost else verdict_of(findings),
        summary=[f"{event.place()}: {event.message}" for event in events] or ["nothing was lost or gained"],
        events=events,
        unreadable=unreadable,
        comparison=step_columns(sides, steps),
        everything=everything,
    )
