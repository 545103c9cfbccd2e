"""A team's own bar: what fails, what is tolerated and what is waived."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from clparse.check.needs import Profile, bare_requirements
from clparse.diff.tolerances import Tolerances
from clparse.model import Report
from clparse.model.errors import ClparseError
from clparse.model.facts import ReportFacts
from clparse.model.findings import SEVERITIES, Finding, Kind, Rule, Severity
from clparse.policy.waivers import Waiver, matches_name, stale_waivers, waiver_for

if TYPE_CHECKING:
    from clparse.live.user_kernels import KernelFile  # it loads msgspec, which a diff of two logs does not need

Bar = Literal["error", "warning", "note", "never"]
Gate = Literal["all", "needs"]


@dataclass(frozen=True, kw_only=True)
class Policy:
    """A team's settings. The defaults hold where there is no policy file."""

    file: str = ""
    fail_on: Bar = "note"
    check_fail_on: Bar = "error"
    gate: Gate = "all"
    severities: Mapping[str, Severity | Literal["ignore"]] = field(default_factory=dict)
    tolerances: Tolerances = field(default_factory=Tolerances)
    ignored_devices: Sequence[str] = ()
    profiles: Sequence[Profile] = ()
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
            tolerances=tolerances if bench_tolerance is None else tolerances._replace(benchmark=bench_tolerance),
        )

    def view(self, report: Report) -> ReportFacts:
        """Return a report's facts, without the devices that the policy ignores."""
        return ReportFacts(report, lambda name: any(matches_name(glob, name) for glob in self.ignored_devices))

    def apply(self, findings: Sequence[Finding], bar: Bar, own_rules: Mapping[str, Rule]) -> list[Finding]:
        """Grade and waive the findings, mark those that fail, and add one for each stale waiver."""
        valid = [waiver for waiver in self.waivers if not waiver.has_expired()]
        graded = [found for found in map(self._graded, findings) if found]
        judged = []
        for found in graded:
            if waiver := waiver_for(found, valid):
                until = f" (until {waiver.expires})" if waiver.expires else ""
                judged.append(replace(found, waived=waiver.reason + until))
            else:
                bounds = next((waiver.bounds() for waiver in valid if waiver.is_about(found)), "")
                message = f"{found.message}; its waiver holds only for {bounds}" if bounds else found.message
                judged.append(replace(found, message=message, fails=_fails(found, bar)))
        return [*judged, *stale_waivers(self.waivers, graded, own_rules, self.file)]

    def _graded(self, found: Finding) -> Finding | None:
        # Grading a property's drift must not switch off a floor that is set for it.
        keys = (found.item or "", "" if found.rule.startswith("requirement-") else found.property or "", found.rule)
        severity = next((self.severities[key] for key in keys if key in self.severities), None)
        if severity is None or found.kind == "improvement" or found.rule == "requirement-met":
            return found
        return None if severity == "ignore" else replace(found, severity=severity)


def build_policy(
    file: str | os.PathLike[str] | None,
    require: Sequence[str],
    profiles: Sequence[str | os.PathLike[str]],
) -> Policy:
    """Read a policy file, if any. Requirements and profiles given here take the place of the file's."""
    # The TOML readers are slow to load, and most runs have no use for them.
    policy, wanted = Policy(), bare_requirements(require, "--require")
    if file is not None:
        from clparse.policy.file import load_policy

        policy = load_policy(Path(file))
    if profiles:
        from clparse.check.profiles import load_profile

        wanted += map(load_profile, profiles)
    return replace(policy, profiles=wanted or policy.profiles)


def _fails(found: Finding, bar: Bar) -> bool:
    """Return True if a finding reaches the bar. A change counts only where the policy raised it above a note."""
    bad: tuple[Kind, ...] = ("regression", "diagnosis")
    counts = (found.kind in bad and found.rule != "requirement-met") or (
        found.kind == "change" and found.severity != "note"
    )
    return counts and bar != "never" and SEVERITIES.index(found.severity) <= SEVERITIES.index(bar)
