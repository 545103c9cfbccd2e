"""Waivers: findings that a team accepts, for a reason and perhaps for a while."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from fnmatch import fnmatchcase
from functools import cache
from math import inf
from typing import Any, NamedTuple

from clparse.model.findings import Finding, Location, Rule
from clparse.model.properties import describe
from clparse.model.properties.values import format_value, numbers_in

_RULES = [
    Rule(
        "waiver-expired",
        "warning",
        "A waiver is past its date, and no longer hides anything.",
        "What it covered counts again.",
        "Fix the finding, or move the date.",
    ),
    Rule(
        "waiver-unused",
        "note",
        "A waiver matches no finding.",
        "What it covered is fixed, or the waiver is misspelt. If it stays, it will hide the fault when that returns.",
        "Remove it.",
    ),
]


RULES = {rule.id: rule for rule in _RULES}


def matches_name(pattern: str, name: str) -> bool:
    """Match a name against a shell-style pattern, in any letter case. Brackets match themselves."""
    return fnmatchcase(name.lower(), pattern.lower().replace("[", "[[]"))


@cache
def _nodes_in(names: str) -> frozenset[str]:
    from clparse.model.host_names import expand  # only a fleet needs it

    return frozenset(expand(names))


class Waiver(NamedTuple):
    """Accepts the findings that match all that it gives. The bounds are on a finding's new value."""

    reason: str
    rule: str = ""
    property: str = ""
    item: str = ""
    device: str = ""
    expires: date | None = None
    floor: float | None = None
    ceiling: float | None = None

    def has_expired(self) -> bool:
        """Return True after the day of `expires`."""
        return self.expires is not None and self.expires < date.today()

    def covers(self, finding: Finding) -> bool:
        """Return whether it waives the finding."""
        return self.is_about(finding) and self._allows(finding.new)

    def _allows(self, value: object) -> bool:
        if self.floor is None and self.ceiling is None:
            return True
        least, most = -inf if self.floor is None else self.floor, inf if self.ceiling is None else self.ceiling
        # A value that is unknown, or is no number, is within no bound.
        numbers: list[Any] = value if isinstance(value, list) else [value]
        return all(type(each) in (int, float) and least <= each <= most for each in numbers)

    def bounds(self) -> str:
        """Return the bounds in words, as "at least 19 GiB"."""
        given = (("at least", self.floor), ("at most", self.ceiling))
        prop = describe(self.property)
        return " and ".join(f"{words} {format_value(prop, bound)}" for words, bound in given if bound is not None)

    def is_about(self, finding: Finding) -> bool:
        """Return whether it names the finding, whatever the new value."""
        device = finding.device or ""
        return (finding.kind in ("regression", "unknown", "diagnosis") or finding.severity != "note") and (
            self.rule in ("", finding.rule)
            and self.property in ("", finding.property)
            and (not self.item or matches_name(self.item, finding.item or "") or self._lists_the_node(finding))
            and (not self.device or matches_name(self.device, device) or matches_name(f"{self.device} #*", device))
        )

    def _lists_the_node(self, finding: Finding) -> bool:
        """Return True if `item` is a list of hosts, such as gpu[06-07], that has the finding's node."""
        return finding.host is not None and finding.item == finding.host and finding.host in _nodes_in(self.item)

    def __str__(self) -> str:
        return " ".join(filter(None, (self.rule, self.property, self.item, self.device and f"on {self.device}")))


def _members(found: Finding) -> list[Finding]:
    """Split a finding on a set of numbers into one for each number, which a waiver may name."""
    is_of_numbers = found.property and describe(found.property).is_numbers and isinstance(found.new, bool)
    return [replace(found, item=str(number)) for number in numbers_in(found.item or "")] if is_of_numbers else []


def waiver_for(found: Finding, waivers: Sequence[Waiver]) -> Waiver | None:
    """Return the waiver that covers a finding. One on several numbers is also waived if each number is."""
    for waiver in waivers:
        if waiver.covers(found):
            return waiver
    if not waivers:
        return None
    covering = [next((waiver for waiver in waivers if waiver.covers(part)), None) for part in _members(found)]
    return covering[0] if covering and all(covering) else None


def stale_waivers(
    waivers: Sequence[Waiver], findings: Sequence[Finding], rules: Mapping[str, Rule], file: str
) -> Iterator[Finding]:
    """Yield a finding for each waiver that has expired or matches nothing. `rules` are the running command's."""
    for waiver in waivers:
        is_used = any(waiver.is_about(part) for found in findings for part in (found, *_members(found)))
        # One file serves both commands, and a waiver without a rule is taken to be for `diff`.
        if not (is_used or (waiver.rule or "device-removed") in rules):
            continue
        if waiver.has_expired():
            rule, message = RULES["waiver-expired"], f"the waiver for {waiver} expired on {waiver.expires}"
        elif not is_used:
            rule, message = RULES["waiver-unused"], f"the waiver for {waiver} matches nothing"
        else:
            continue
        place = Location(file=file)
        yield Finding(
            rule=rule.id, kind="policy", severity=rule.severity, message=message, why=rule.why, location=place
        )
