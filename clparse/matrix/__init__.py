"""Many reports side by side: a fleet of machines, or one machine's history."""

from collections.abc import Sequence
from dataclasses import dataclass

from clparse.matrix.cells import Seating
from clparse.matrix.fleet import Group, group_alike
from clparse.matrix.history import Event, events
from clparse.matrix.table import Table, tabulate
from clparse.policy import Policy
from clparse.trust.facts import Machine

_MOST_PHRASES = 4


@dataclass(frozen=True, kw_only=True)
class Matrix:
    """A fleet has `groups`, a history `events`. `summary` says either in sentences."""

    summary: list[str]
    groups: list[Group] | None = None
    events: list[Event] | None = None
    table: Table
    unreadable: list[str]


def build_matrix(
    names: list[str],
    machines: Sequence[Machine],
    unreadable: list[str],
    policy: Policy,
    history: bool,
    everything: bool,
) -> Matrix:
    seating = Seating(machines)
    cells = [seating.cells(machine) for machine in machines]
    if history:
        happened = list(events(names, machines, policy))
        summary = [f"{event.place()}: {event.message}" for event in happened]
        table = tabulate(names, cells, seating.names(), everything)
        return Matrix(
            summary=summary or ["nothing was lost or gained"], events=happened, table=table, unreadable=unreadable
        )
    groups, shared = group_alike(names, cells, seating, policy.tolerances)
    columns = [
        group.members[0] + (f" and {len(group.members) - 1} more" if group.members[1:] else "") for group in groups
    ]
    summary = [_sentence(group, is_usual=group is groups[0]) for group in groups]
    return Matrix(
        summary=summary,
        groups=groups,
        table=tabulate(columns, shared, seating.names(), everything),
        unreadable=unreadable,
    )


def _sentence(group: Group, is_usual: bool) -> str:
    members, differences = group.members, group.differences
    if is_usual:
        return f"{len(members)} nodes alike" if members[1:] else f"{members[0]} is the reference"
    who = (
        members[0]
        if len(members) == 1
        else f"each of {', '.join(members[:5])}" + (f" and {len(members) - 5} more" * (len(members) > 5))
    )
    more = f"; and {len(differences) - _MOST_PHRASES} more differences" * (len(differences) > _MOST_PHRASES)
    return f"{who} {'; '.join(differences[:_MOST_PHRASES]) or 'differs in what the reference does not show'}{more}"
