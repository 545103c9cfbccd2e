"""For logs in driver order, the log in which each capability went or came. Every event is a finding of `diff`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clparse.hardware.identity import driver_version
from clparse.model.findings import Finding
from clparse.policy import Policy
from clparse.policy.gate import leaves_doubt, run_diff
from clparse.trust.facts import Machine

# How many logs back, besides the first, a loss is looked for that the logs between did not show.
_LOOK_BACK = 8


@dataclass(frozen=True, kw_only=True)
class Event:
    """`since` names the log that it is a difference from."""

    log: str
    since: str
    driver: str
    device: str
    kind: str
    rule: str
    message: str

    def place(self) -> str:
        return f"{self.log}{self.driver and f' (driver {self.driver})'}{self.device and f': {self.device}'}"


def events(names: Sequence[str], machines: Sequence[Machine], policy: Policy) -> Iterator[Event]:
    """A log that does not print a property must not hide its loss, and steps within the tolerance must add up."""
    reported_at: dict[tuple[str | None, str | None], int] = {}
    for index, machine in enumerate(machines):
        for earlier in sorted({0, *range(max(index - _LOOK_BACK, 0), index)} - {index}, reverse=True):
            is_previous = earlier == index - 1
            findings = [
                found
                for found in run_diff(machines[earlier], machine, policy).findings
                if (
                    found.kind in ("regression", "improvement")
                    or (is_previous and (found.fails or leaves_doubt(found)))
                )
                and (is_previous or all(reported_at.get(subject, 0) <= earlier for subject in _subjects(found)))
            ]
            for found in findings:
                reported_at |= dict.fromkeys(_subjects(found) if found.kind != "unknown" else (), index)
                since = "" if is_previous else f" (since {names[earlier]})"
                yield Event(
                    log=names[index],
                    since=names[earlier],
                    driver=_driver(machine, found.device or ""),
                    device=found.device or "",
                    kind=found.kind,
                    rule=found.rule,
                    message=found.message + since + " (waived)" * bool(found.waived),
                )


def _subjects(found: Finding) -> list[tuple[str | None, str | None]]:
    return [(each.property, each.item) for each in (found, *found.details)]


def _driver(machine: Machine, label: str) -> str:
    named = (each for each in machine.devices if label in (each.name, f"{each.name} #{each.ordinal}"))
    return next(map(driver_version, named), "")
