"""For logs in driver order, the log in which each capability went or came. Every event is a finding of `diff`."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from clparse.causes.losses import explain_losses
from clparse.diff import Comparison
from clparse.matrix.logs import NodeLogs
from clparse.matrix.steps import MOVES, Step, labels_of, row_about
from clparse.model.facts import DeviceFacts, ReportFacts
from clparse.model.findings import Finding, Result
from clparse.model.hardware.identity import driver_version
from clparse.policy import Policy
from clparse.policy.gate import judge_comparison
from clparse.policy.verdicts import rule_of

# How many logs back, besides the first, a loss is looked for that the logs between did not show.
_LOOK_BACK = 8
# The place of a log, and the number of a device in it.
_DeviceInLog = tuple[int, int]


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


def history_of(roll: NodeLogs, policy: Policy) -> tuple[list[Step], list[Event]]:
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


def _steps(names: Sequence[str], logs: Mapping[int, ReportFacts], policy: Policy) -> Iterator[tuple[Step, list[Event]]]:
    """A log that does not print a property must not hide its loss, and steps within the tolerance must add up."""
    reported_at: dict[Hashable, int] = {}
    origins: dict[_DeviceInLog, _DeviceInLog] = {}
    before: list[int] = []
    for place, report in logs.items():
        looked_at = sorted({*before[:1], *before[-_LOOK_BACK:]}, reverse=True)
        results = {earlier: _compare(logs[earlier], report, policy) for earlier in looked_at}
        findings, events = [], []
        for earlier, result in results.items():
            is_previous = earlier == before[-1]
            # Each device goes by where it was first seen, so that one card's loss does not pass for its twin's.
            devices = {}
            for pair in result.pairs:
                seen = earlier, pair.old_number
                devices[pair.new_number] = origins.setdefault((place, pair.new_number), origins.get(seen, seen))
            reported = []
            for found in result.findings:
                device = _device_of(found, report)
                origin = devices.get(device.ordinal) if device and found.rule not in MOVES else None
                subjects = [(origin, each.property, each.item) for each in (found, *found.details)]
                if _is_an_event(found, is_previous) and all(reported_at.get(each, 0) <= earlier for each in subjects):
                    findings.append(found)
                    events.append(_event(found, device, names[place], names[earlier], is_previous))
                    reported += subjects if found.kind != "unknown" else []
            reported_at |= dict.fromkeys(reported, place)
        yield Step(place, report, results[before[-1]].pairs if before else (), findings), events
        before.append(place)


def _is_an_event(found: Finding, is_previous: bool) -> bool:
    return found.kind in ("regression", "improvement") or (is_previous and (found.fails or found.inconclusive))


def _device_of(found: Finding, report: ReportFacts) -> DeviceFacts | None:
    return next((each for each in report.devices if found.device in labels_of(each)), None)


def _event(found: Finding, device: DeviceFacts | None, log: str, since: str, is_previous: bool) -> Event:
    name, item = row_about(found) or (None, None)
    return Event(
        log=log,
        since=since,
        driver=driver_version(device) if device else "",
        device=found.device or "",
        kind=found.kind,
        rule=found.rule,
        message=found.message + f" (since {since})" * (not is_previous) + " (waived)" * bool(found.waived),
        property=name,
        item=item or None,
    )


def _compare(old: ReportFacts, new: ReportFacts, policy: Policy) -> Result:
    comparison = Comparison(old, new)
    result = judge_comparison(comparison, policy)
    has_symptom = any(rule_of(found).symptom for found in result.findings)
    return explain_losses(comparison, result, None) if has_symptom else result
