"""A team's own bar: what fails, what is tolerated and what is waived."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from fnmatch import fnmatchcase
from functools import cache
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from clparse.diff.judge import Tolerances
from clparse.model import Report
from clparse.model.errors import ClparseError
from clparse.model.facts import ReportFacts
from clparse.model.findings import SEVERITIES, Finding, Kind, Location, Rule, Severity
from clparse.model.properties import describe
from clparse.model.properties.values import format_value, numbers_in

if TYPE_CHECKING:
    from clparse.check.needs import Profile
    from clparse.live.user_kernels import KernelFile

Bar = Literal["error", "warning", "note", "never"]
Gate = Literal["all", "needs"]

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
        "What it covered is fixed, or the waiver is misspelt. Left in place, it would hide a relapse.",
        "Remove it.",
    ),
]
RULES = {rule.id: rule for rule in _RULES}


def matches_name(pattern: str, name: str) -> bool:
    """A shell-style pattern, in any letter case. Names hold brackets often enough that these match themselves."""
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
        """As gpu[06-07], which is how a report names them."""
        return finding.host is not None and finding.item == finding.host and finding.host in _nodes_in(self.item)

    def __str__(self) -> str:
        return " ".join(filter(None, (self.rule, self.property, self.item, self.device and f"on {self.device}")))


@dataclass(frozen=True, kw_only=True)
class Policy:
    """The defaults hold where there is no policy file."""

    file: str = ""
    fail_on: Bar = "note"
    check_fail_on: Bar = "error"
    gate: Gate = "all"
    severities: Mapping[str, Severity | Literal["ignore"]] = field(default_factory=dict)
    tolerances: Tolerances = field(default_factory=Tolerances)
    ignored_devices: Sequence[str] = ()
    profiles: Sequence["Profile"] = ()
    waivers: Sequence[Waiver] = ()
    kernels: Sequence["KernelFile"] = ()

    def overridden(
        self,
        *,
        gate: Gate | None = None,
        fail_on: Bar | None = None,
        check_fail_on: Bar | None = None,
        tolerance: float | None = None,
        bench_tolerance: float | None = None,
    ) -> "Policy":
        """Return the policy with a command's options, where they are given, in place of the file's settings."""
        for percent in (tolerance, bench_tolerance):
            if percent is not None and not (isinstance(percent, int | float) and 0 <= percent <= 100):
                raise ClparseError(f"expected a tolerance from 0 to 100 per cent, not {percent!r:.100}")
        tolerances = self.tolerances.with_default(tolerance)
        return replace(
            self,
            gate=gate or self.gate,
            fail_on=fail_on or self.fail_on,
            check_fail_on=check_fail_on or self.check_fail_on,
            tolerances=tolerances if bench_tolerance is None else replace(tolerances, benchmark=bench_tolerance),
        )

    def view(self, report: Report) -> ReportFacts:
        """The report's facts, without the devices that are ignored."""
        return ReportFacts(report, lambda name: any(matches_name(glob, name) for glob in self.ignored_devices))

    def apply(self, findings: Sequence[Finding], bar: Bar, own_rules: Mapping[str, Rule]) -> list[Finding]:
        """Grades and waives the findings, marks those that fail, and adds one for each stale waiver."""
        today = date.today()
        valid = [waiver for waiver in self.waivers if not waiver.expires or waiver.expires >= today]
        graded = [found for found in map(self._graded, findings) if found]
        judged = []
        for found in graded:
            if waiver := _waiver_for(found, valid):
                until = f" (until {waiver.expires})" if waiver.expires else ""
                judged.append(replace(found, waived=waiver.reason + until))
            else:
                bounds = next((waiver.bounds() for waiver in valid if waiver.is_about(found)), "")
                message = f"{found.message}; its waiver holds only for {bounds}" if bounds else found.message
                judged.append(replace(found, message=message, fails=_fails(found, bar)))
        return [*judged, *self._stale_waivers(graded, valid, own_rules)]

    def _graded(self, found: Finding) -> Finding | None:
        # Grading a property's drift must not switch off a floor that is set for it.
        keys = (found.item or "", "" if found.rule.startswith("requirement-") else found.property or "", found.rule)
        severity = next((self.severities[key] for key in keys if key in self.severities), None)
        if severity is None or found.kind == "improvement" or found.rule == "requirement-met":
            return found
        return None if severity == "ignore" else replace(found, severity=severity)

    def _stale_waivers(
        self, findings: list[Finding], valid: list[Waiver], own_rules: Mapping[str, Rule]
    ) -> Iterator[Finding]:
        for waiver in self.waivers:
            is_used = any(waiver.is_about(part) for found in findings for part in (found, *_members(found)))
            # One file serves both commands, and a waiver without a rule is taken to be for `diff`.
            if not (is_used or (waiver.rule or "device-removed") in own_rules):
                continue
            if waiver not in valid:
                yield self._about_waiver("waiver-expired", f"the waiver for {waiver} expired on {waiver.expires}")
            elif not is_used:
                yield self._about_waiver("waiver-unused", f"the waiver for {waiver} matches nothing")

    def _about_waiver(self, rule_id: str, message: str) -> Finding:
        rule = RULES[rule_id]
        return Finding(
            rule=rule_id,
            kind="policy",
            severity=rule.severity,
            message=message,
            why=rule.why,
            location=Location(file=self.file),
        )


def build_policy(
    file: str | os.PathLike[str] | None,
    require: Sequence[str],
    profiles: Sequence[str | os.PathLike[str]],
) -> Policy:
    """Requirements and profiles given here take the place of the file's."""
    # Requirements and the TOML readers are slow to load, and most runs have no use for them.
    policy, wanted = Policy(), []
    if require:
        from clparse.check.needs import bare_requirements

        wanted = bare_requirements(require)
    if file is not None:
        from clparse.policy.file import load_policy

        policy = load_policy(Path(file))
    if profiles:
        from clparse.check.profiles import load_profile

        wanted += map(load_profile, profiles)
    return replace(policy, profiles=wanted or policy.profiles)


def _members(found: Finding) -> list[Finding]:
    """One finding can stand for many numbers, each of which a waiver may name."""
    is_of_numbers = found.property and describe(found.property).is_numbers and isinstance(found.new, bool)
    return [replace(found, item=str(number)) for number in numbers_in(found.item or "")] if is_of_numbers else []


def _waiver_for(found: Finding, waivers: Sequence[Waiver]) -> Waiver | None:
    for parts in ([found], _members(found)) if waivers else ():
        covering = [next((waiver for waiver in waivers if waiver.covers(part)), None) for part in parts]
        if covering and all(covering):
            return covering[0]
    return None


def _fails(found: Finding, bar: Bar) -> bool:
    """A change counts only where the policy raised it above a note."""
    bad: tuple[Kind, ...] = ("regression", "diagnosis")
    counts = (found.kind in bad and found.rule != "requirement-met") or (
        found.kind == "change" and found.severity != "note"
    )
    return counts and bar != "never" and SEVERITIES.index(found.severity) <= SEVERITIES.index(bar)
