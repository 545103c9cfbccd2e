"""Finds the log in which each capability went or came. Every event is a finding of `diff`."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from clparse.fleet.comparing import compare_reports
from clparse.matrix.logs import NodeLogs
from clparse.matrix.steps import MOVES, Step, is_about, row_about
from clparse.model.facts import DeviceFacts, ReportFacts
from clparse.model.findings import Finding
from clparse.model.hardware.identity import driver_version
from clparse.policy import Policy

# In a short history each log is compared with all before it. In a longer one, with the first and the nearest few.
_SHORT_HISTORY, _LOOK_BACK = 20, 8
# The index of a log, and the number of a device in it.
_DeviceInLog = tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class Event:
    """One loss or gain in `log`, against the log `since`. `property` and `item` are those of its row in the table."""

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
        """Name the log, its driver and the device."""
        log = f"{self.log} (driver {self.driver})" if self.driver else self.log
        return f"{log}: {self.device}" if self.device else log


def history_of(logs: NodeLogs, policy: Policy) -> tuple[list[Step], list[Event]]:
    """Return a step for each log, and every event in order."""
    steps, events = [], {}
    for step, own in _steps(logs.names, logs.reports, policy):
        steps.append(step)
        events[step.side] = own
    for index, reason in logs.lost.items():
        name, message = logs.names[index], f"gave no log: {reason}"
        events[index] = [
            Event(log=name, since="", driver="", device="", kind="lost", rule="node-lost", message=message)
        ]
    return steps, [event for index in sorted(events) for event in events[index]]


def _steps(names: Sequence[str], logs: Mapping[int, ReportFacts], policy: Policy) -> Iterator[tuple[Step, list[Event]]]:
    """Compare each log with earlier ones, nearest first, and report each difference only once.

    Looking further back than one log finds a loss that a cut log hid, or that adds up from steps within the tolerance.
    """
    look_back = len(logs) if len(logs) <= _SHORT_HISTORY else _LOOK_BACK
    reported_at: dict[Hashable, int] = {}
    origins: dict[_DeviceInLog, _DeviceInLog] = {}
    before: list[int] = []
    for index, report in logs.items():
        looked_at = sorted({*before[:1], *before[-look_back:]}, reverse=True)
        results = {earlier: compare_reports(logs[earlier], report, policy) for earlier in looked_at}
        findings, events = [], []
        for earlier, result in results.items():
            is_previous = earlier == before[-1]
            # Each device goes by where it was first seen, so that one GPU's loss does not pass for its twin's.
            devices = {}
            for pair in result.pairs:
                seen = earlier, pair.old_number
                devices[pair.new_number] = origins.setdefault((index, pair.new_number), origins.get(seen, seen))
            reported = []
            for found in result.findings:
                device = next((each for each in report.devices if is_about(found, each)), None)
                origin = devices.get(device.ordinal) if device and found.rule not in MOVES else None
                subjects = [(origin, each.property, each.item) for each in (found, *found.details)]
                if _is_an_event(found, is_previous) and all(reported_at.get(each, 0) <= earlier for each in subjects):
                    findings.append(found)
                    events.append(_event(found, device, names[index], names[earlier], is_previous))
                    if found.kind != "unknown":
                        reported += subjects
            reported_at |= dict.fromkeys(reported, index)
        yield Step(index, report, results, findings), events
        before.append(index)


def _is_an_event(found: Finding, is_previous: bool) -> bool:
    return found.kind in ("regression", "improvement") or (is_previous and (found.fails or found.inconclusive))


def _event(found: Finding, device: DeviceFacts | None, log: str, since: str, is_previous: bool) -> Event:
    name, item = row_about(found) or (None, None)
    message = found.message if is_previous else f"{found.message} (since {since})"
    return Event(
        log=log,
        since=since,
        driver=driver_version(device) if device else "",
        device=found.device or "",
        kind=found.kind,
        rule=found.rule,
        message=f"{message} (waived)" if found.waived else message,
        property=name,
        item=item or None,
    )
