"""The result of `diff`, `check` or `doctor` as its formats are given it, and the wording that they share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from clparse.model import Link, Remark
from clparse.model.facts import Extent, ReportFacts
from clparse.model.findings import Cause, Finding, Result, Verdict, steps_as_advice
from clparse.model.hardware.releases import driver_releases
from clparse.model.properties.values import counted
from clparse.policy.verdicts import rule_of

if TYPE_CHECKING:
    from clparse.causes.describe import Description
    from clparse.fleet.results import FleetResult
    from clparse.policy import Policy

# The sections of a report, in order. Those that decide the verdict come first.
_HEADINGS = {
    "regression": "Regressions",
    "diagnosis": "Findings",
    "unknown": "Cannot tell",
    "specification": "Departures from the specification",
    "tolerated": "Regressions that do not fail",
    "uncompared": "Not compared",
    "notable": "Worth knowing",
    "waived": "Waived",
    "policy": "Policy",
    "ungated": "Outside the gate",
    "improvement": "Improvements",
    "change": "Changes",
}
# What is said of one node, and of several.
_VERBS = {
    "fail": ("fails", "fail"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
    "pass": ("passes", "pass"),
}


class Section(NamedTuple):
    """Findings that stand under one heading."""

    heading: str
    findings: list[Finding]
    minor: bool  # it is shown in short, unless the report is verbose
    count_only: str = ""  # a sentence to show in place of the heading and the findings


class Outcome(NamedTuple):
    """A result with what it is about. For `diff`, `reports` are the old and the new."""

    command: str
    result: Result
    reports: Sequence[ReportFacts]
    policy_file: str = ""
    verbose: bool = False
    gate: str = "all"
    fleet: "FleetResult | None" = None  # node by node, where `result` says once what is equal on many
    machine: "Description | None" = None  # what `check` or `doctor` read of one machine

    @classmethod
    def of_fleet(cls, command: str, fleet: "FleetResult", policy: "Policy") -> "Outcome":
        """Return a fleet's outcome, in which a finding that many nodes share is listed once."""
        from clparse.fleet.grouping import grouped

        gate = policy.gate if command == "diff" else "all"
        return cls(command, grouped(fleet.result), [], policy.file, gate=gate, fleet=fleet)

    @property
    def tally(self) -> str:
        """The headline after the verdict, such as "2 regressions, 5 changes"."""
        findings = [
            found for found in self.result.findings if found.kind != "policy" and found.rule != "requirement-met"
        ]
        counts = Counter(map(_counted_as, findings))
        nouns = ("regression", "error", "warning", "note")
        parts = [counted(counts[noun], noun) for noun in nouns if counts[noun]]
        if self.command == "diff" and not counts["regression"] and self.result.verdict == "pass":
            parts.insert(0, "no regression in what you need" if self.gate == "needs" else "no regression")
        if counts["ungated"]:
            parts.append(f"{counts['ungated']} outside the gate")
        parts += [counted(counts[noun], noun) for noun in ("improvement", "change") if counts[noun]]
        unknown = [f"{counts['unknown']} unknown"] if counts["unknown"] else []
        parts = [*unknown, *parts] if self.result.verdict == "inconclusive" else [*parts, *unknown]
        if counts["waived"]:
            parts.append(f"{counts['waived']} waived")
        is_whole = all(report.extent is Extent.WHOLE for report in self.reports)
        return ", ".join(parts) or ("no problem found" if is_whole else "no problem in what this incomplete log shows")

    @property
    def is_about_one_device(self) -> bool:
        """Whether no report has a second device, so that a finding need not say whose it is."""
        count = max if self.command == "diff" else sum
        return not self.fleet and count([0, *(len(report.devices) for report in self.reports)]) <= 1

    @property
    def request(self) -> str:
        """The sentence that introduces the commands to run next."""
        where = f" on {self.fleet.unexplained}" if self.fleet and self.fleet.unexplained else ""
        return f"The cause{where} is unknown. The output of these commands may show it:"

    @property
    def chain(self) -> list[Link]:
        """What `doctor` found, down to each device's test kernel."""
        from clparse.live.host.chain import chain_of  # only `doctor` needs it

        return [link for report in self.reports for link in chain_of(report)]

    @property
    def context(self) -> list[str]:
        """What was compared, starting with the change of driver."""
        if self.fleet:
            lines = [*self.fleet.context, *_nodes_by_verdict(self.fleet.verdicts)]
        elif self.command == "doctor":
            lines = []
        elif self.command != "diff":
            lines = [_described(report) for report in self.reports[:10]]
        else:
            lines = _what_was_compared(self.reports[0], self.reports[1], self.result)
        return [*lines, f"policy: {self.policy_file}"] if self.policy_file else lines

    @property
    def sections_after_the_answer(self) -> list[Section]:
        """The sections, without the advice that the causes or the next steps have given already."""
        said = {steps_as_advice(self.result.next), *(cause.fix for cause in self.result.causes)}

        def brief(found: Finding) -> Finding:
            return replace(found, why=None, advice=None, source=None) if found.advice in said else found

        sections = self.sections
        if self.command == "doctor" and self.result.causes:
            # The chain shows the fault and the cause explains it, so its symptoms would only repeat them.
            rest = [found for found in self.result.findings if found.advice not in said]
            sections = self._replace(result=replace(self.result, findings=rest)).sections
        return [section._replace(findings=list(map(brief, section.findings))) for section in sections]

    def evidence(self, cause: Cause) -> list[Remark]:
        """Return the lines to quote beneath a cause: none for `doctor`, whose chain has them."""
        return [] if self.command == "doctor" else cause.evidence

    @property
    def sections(self) -> list[Section]:
        """The findings under their headings, those that decide the verdict first."""
        grouped: dict[str, list[Finding]] = {}
        for found in self.result.findings:
            grouped.setdefault(_section_of(found), []).append(found)
        is_long = len(grouped.get("specification", ())) > 2 and not self.verbose
        return [
            Section(
                heading,
                grouped[key],
                key in ("ungated", "improvement", "change") or (key == "specification" and is_long),
                _count_of_ungated(grouped[key]) if key == "ungated" and not self.verbose else "",
            )
            for key, heading in _HEADINGS.items()
            if key in grouped
        ]


def _count_of_ungated(findings: Sequence[Finding]) -> str:
    return f"The gate ignores {counted(len(findings), 'other finding')}, which --verbose lists."


def _nodes_by_verdict(verdicts: Mapping[str, Verdict]) -> Iterator[str]:
    """Yield a line such as "2 of 6 nodes fail: gpu[04-05]" for each verdict, the worst first."""
    from clparse.model.host_names import fold  # only a fleet needs it

    for verdict, (one, several) in _VERBS.items():
        if names := [name for name, each in verdicts.items() if each == verdict]:
            verb = one if len(names) == 1 else several
            yield f"{len(names)} of {counted(len(verdicts), 'node')} {verb}: {fold(names)}"


def _counted_as(found: Finding) -> str:
    """Return the word under which the headline counts a finding."""
    if found.waived:
        return "waived"
    if found.kind == "diagnosis":
        return found.severity
    if not found.gated and found.kind in ("regression", "unknown"):
        return "ungated"
    # A policy can make a change fail.
    return "regression" if found.fails else found.kind


def _section_of(found: Finding) -> str:
    """Return a finding's key in `_HEADINGS`, which shows whether it decides the verdict."""
    if found.kind == "diagnosis" and not found.waived:
        return "specification" if found.rule.startswith("spec-") and not found.fails else "diagnosis"
    word = _counted_as(found)
    if word == "regression" and not found.fails:
        return "tolerated"
    if word == "unknown" and not found.inconclusive:
        return "uncompared"
    return "notable" if word == "change" and rule_of(found).notable else word


def _what_was_compared(old: ReportFacts, new: ReportFacts, result: Result) -> list[str]:
    lines = [_change_of_driver(old, new), f"old: {_described(old)}", f"new: {_described(new)}"]
    pairs = Counter((pair.old, pair.new, pair.by) for pair in result.pairs)
    for (before, after, by), count in pairs.items():
        names = before if before == after else f"{before} -> {after}"
        lines.append(f"paired by {by}: {count} x {names}" if count > 1 else f"paired by {by}: {names}")
    return [*lines, *_what_was_run(new)]


def _change_of_driver(old: ReportFacts, new: ReportFacts) -> str:
    before, after = driver_releases(old.devices), driver_releases(new.devices)
    was, now = _platforms(old), _platforms(new)
    if before != after:
        return f"driver {before or 'unknown'} -> {after or 'unknown'}"
    if was and now and was != now:
        return f"driver {was} {before or 'unknown'} -> {now} {after or 'unknown'}"
    return f"driver {after} (unchanged)" if after else "driver unknown"


def _what_was_run(report: ReportFacts) -> list[str]:
    """Return a line on the checks and one on the user's kernels, counted over all devices, if any were run."""
    outcomes = [outcome for device in report.devices for outcome in device.validation.values()]
    lines = []
    for title, outcome, is_own in (("checks", "pass", False), ("your kernels", "build and run", True)):
        if tried := [each for each in outcomes if bool(each.program) == is_own and (is_own or each.advertised)]:
            over = f", over {len(report.devices)} devices" if len(report.devices) > 1 else ""
            lines.append(f"{title}: {sum(each.status == 'pass' for each in tried)} of {len(tried)} {outcome}{over}")
    return lines


def _platforms(report: ReportFacts) -> str:
    return ", ".join(sorted({device.platform.name for device in report.devices} - {""}))


def device_count(report: ReportFacts) -> str:
    """Count a report's devices, or its HSA agents, in words."""
    return counted(len(report.agents), "agent") if report.agents else counted(len(report.devices), "device")


def _described(report: ReportFacts) -> str:
    source = report.source
    place = source.name if (source.first_line or 1) <= 2 else f"{source.name}:{source.first_line}-{source.last_line}"
    state = device_count(report) + ("" if report.extent is Extent.WHOLE else ", incomplete")
    ending = f"; it ends in: {report.aborted.text[:100]}" if report.aborted else ""
    if report.is_live and source.first_line is None:  # it is in no file
        return f"a live run ({state}){ending}"
    return f"{place} ({source.dialect}, {state}){ending}"


def headline(found: Finding) -> str:
    """Return the message with its device, for formats that do not group by device."""
    return f"{found.device}: {found.message}" if found.device else found.message


def cause_title(cause: Cause) -> str:
    """Return the label that says how sure a cause is."""
    return "Cause" if cause.certainty == "shown" else "Likely cause"


def guidance(found: Finding) -> list[str]:
    """Return a line each for why a finding matters, what to try, and its source."""
    lines = (found.why, found.advice and f"Try: {found.advice}", found.source and f"Source: {found.source}")
    return list(filter(None, lines))


def explanation(found: Finding) -> list[str]:
    """Return the lines beneath a finding: what follows from it, and then its `guidance`."""
    return [*(detail.message for detail in found.details), *guidance(found)]
