"""For logs in driver order, the log in which each capability went or came. Every event is a finding of `diff`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from clparse.hardware.identity import driver_version
from clparse.matrix.roll import Roll
from clparse.matrix.steps import Step, labels_of, row_about
from clparse.model.findings import Finding
from clparse.policy import Policy
from clparse.policy.gate import leaves_doubt, run_diff
from clparse.trust.facts import Machine

# How many logs back, besides the first, a loss is looked for that the logs between did not show.
_LOOK_BACK = 8


@dataclass(frozen=True, kw_only=True)
class Event:
    """`since` names the log that it is a difference from. `property` and `item` are those of its row in the table."""

    log: str
    since: str
    driver: str
    device: str
    kind: str
    rule: str
    message: str
    property: str | None = None
    item: str | None = None

    def place(self) -> str:
        return f"{self.log}{self.driver and f' (driver {self.driver})'}{self.device and f': {self.device}'}"


def history_of(roll: Roll, policy: Policy) -> tuple[list[Step], list[Event]]:
    steps, events = [], {}
    for step, own in _steps(roll.names, roll.logs, policy):
        steps.append(step)
        events[step.side] = own
    for place, reason in roll.lost.items():
        name, message = roll.names[place], f"gave no log: {reason}"
        events[place] = [
            Event(log=name, since="", driver="", device="", kind="lost", rule="node-lost", message=message)
        ]
    return steps, [event for place in sorted(events) for event in events[place]]


def _steps(names: Sequence[str], logs: Mapping[int, Machine], policy: Policy) -> Iterator[tuple[Step, list[Event]]]:
    """A log that does not print a property must not hide its loss, and steps within the tolerance must add up."""
    reported_at: dict[tuple[str | None, str | None], int] = {}
    places = list(logs)
    for index, place in enumerate(places):
        step, events = Step(place, logs[place]), []
        for earlier in sorted({0, *range(max(index - _LOOK_BACK, 0), index)} - {index}, reverse=True):
            is_previous = earlier == index - 1
            result = run_diff(logs[places[earlier]], step.machine, policy)
            findings = [
                found
                for found in result.findings
                if (
                    found.kind in ("regression", "improvement")
                    or (is_previous and (found.fails or leaves_doubt(found)))
                )
                and (is_previous or all(reported_at.get(subject, 0) <= earlier for subject in _subjects(found)))
            ]
            step = step._replace(
                pairs=result.pairs if is_previous else step.pairs, findings=[*step.findings, *findings]
            )
            for found in findings:
                reported_at |= dict.fromkeys(_subjects(found) if found.kind != "unknown" else (), index)
                events.append(_event(found, step.machine, names[place], names[places[earlier]], is_previous))
        yield step, events


def _subjects(found: Finding) -> list[tuple[str | None, str | None]]:
    return [(each.property, each.item) for each in (found, *found.details)]


def _event(found: Finding, machine: Machine, log: str, since: str, is_previous: bool) -> Event:
    name, item = row_about(found) or (None, None)
    return Event(
        log=log,
        since=since,
        driver=next((driver_version(each) for each in machine.devices if found.device in labels_of(each)), ""),
        device=found.device or "",
        kind=found.kind,
        rule=found.rule,
        message=found.message + f" (since {since})" * (not is_previous) + " (waived)" * bool(found.waived),
        property=name,
        item=item or None,
    )
