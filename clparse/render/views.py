"""What the formats are given, and the wording that they share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from clparse.model import Link, Remark
from clparse.model.facts import Extent, ReportFacts
from clparse.model.findings import Cause, Finding, Result, steps_as_advice
from clparse.model.hardware.releases import driver_releases
from clparse.model.properties.values import counted, format_ranges
from clparse.policy.verdicts import rule_of

if TYPE_CHECKING:
    from clparse.fleet.results import FleetResult
    from clparse.policy import Policy
    from clparse.render.summary import DeviceSummary

# The sections of a report, in order. Those that decide the verdict come first.
_HEADINGS = {
    "regression": "Regressions",
    "diagnosis": "Findings",
    "unknown": "Cannot tell",
    "tolerated": "Regressions below the bar",
    "uncompared": "Not compared",
    "notable": "Worth knowing",
    "waived": "Waived",
    "policy": "Policy",
    "ungated": "Outside the gate",
    "improvement": "Improvements",
    "change": "Changes",
}


class Section(NamedTuple):
    heading: str
    findings: list[Finding]
    minor: bool  # it is shown in short, unless the report is verbose
    is_only_counted: bool = False


class Outcome(NamedTuple):
    """A result of `diff`, whose machines are the old and the new, or of `check` or `doctor`."""

    command: str
    result: Result
    reports: Sequence[ReportFacts]
    policy_file: str = ""
    verbose: bool = False
    gate: str = "all"
    fleet: "FleetResult | None" = None  # node by node, where `result` says once what is equal on many

    @classmethod
    def of_fleet(cls, command: str, fleet: "FleetResult", policy: "Policy") -> "Outcome":
        from clparse.fleet.grouping import grouped

        gate = policy.gate if command == "diff" else "all"
        return cls(command, grouped(fleet.result), [], policy.file, gate=gate, fleet=fleet)

    @property
    def tally(self) -> str:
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
        """Introduces the result's `next`."""
        where = f"On {self.fleet.unexplained}, this" if self.fleet and self.fleet.unexplained else "This"
        return f"{where} shows a symptom, and not its cause. The output of these would settle it:"

    @property
    def chain(self) -> list[Link]:
        """What `doctor` found, down to each device's test kernel."""
        from clparse.live.host.chain import chain_of  # only `doctor` needs it

        return [link for report in self.reports for link in chain_of(report)]

    @property
    def context(self) -> list[str]:
        """What was compared, starting with the change of driver."""
        if self.fleet:
            lines = self.fleet.context
        elif self.command == "doctor":
            lines = []
        elif self.command != "diff":
            lines = [_described(report) for report in self.reports[:10]]
        else:
            old, new = self.reports
            before, after = _drivers(old), _drivers(new)
            if (was := _platforms(old)) and (now := _platforms(new)) and was != now and before == after:
                before, after = f"{was} {before}", f"{now} {after}"
            lines = [
                f"driver {before} -> {after}"
                if before != after
                else f"driver {after}{' (unchanged)' * (after != 'unknown')}"
            ]
            lines += [f"old: {_described(old)}", f"new: {_described(new)}"]
            pairs = Counter(
                (pair.old if pair.old == pair.new else f"{pair.old} -> {pair.new}", pair.by)
                for pair in self.result.pairs
            )
            lines += [f"paired by {by}: {f'{count} x ' * (count > 1)}{names}" for (names, by), count in pairs.items()]
            lines += _what_was_run(new)
        return lines + [f"policy: {self.policy_file}"] * bool(self.policy_file)

    @property
    def sections_after_the_answer(self) -> list[Section]:
        """For formats that lead with the causes or the next steps, which the findings then need not repeat."""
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
        grouped: dict[str, list[Finding]] = {}
        for found in self.result.findings:
            grouped.setdefault(_section_of(found), []).append(found)
        return [
            Section(
                heading,
                grouped[key],
                key in ("ungated", "improvement", "change"),
                key == "ungated" and not self.verbose,
            )
            for key, heading in _HEADINGS.items()
            if key in grouped
        ]


class Twins(NamedTuple):
    """Devices of which `show` has the same to say, so that it says it once."""

    device: "DeviceSummary"
    numbers: str  # as "1, 2. ", or empty for the only device
    about: str  # their type, and where each is
    findings: list[Finding]


class Overview(NamedTuple):
    """The result of `show`. `findings` are about the machine and not one device."""

    devices: list["DeviceSummary"]
    findings: list[Finding]
    reports: Sequence[ReportFacts]
    by_node: tuple[list["DeviceSummary"], list[Finding]] | None = None  # of a fleet, before equal ones were grouped
    names: Sequence[str] = ()  # of the properties that were asked for

    @property
    def every_device(self) -> list["DeviceSummary"]:
        """The devices, with those of each node of a fleet apart."""
        return self.by_node[0] if self.by_node else self.devices

    @property
    def twins(self) -> list[Twins]:
        """The devices, with those that read the same together."""
        groups: dict[object, list[DeviceSummary]] = {}
        for device in self.devices:
            faults = [found.message for found in device.findings]
            groups.setdefault((device.name, device.type, *device.rows.items(), *faults), []).append(device)
        return [self._together(group) for group in groups.values()]

    def _together(self, group: list["DeviceSummary"]) -> Twins:
        first = group[0]
        numbers = f"{format_ranges([each.number for each in group])}. " if len(self.devices) > 1 else ""
        lines = [str(each.location.line) for each in group[1:] if each.location.line]
        about = ", ".join(filter(None, (first.type, str(first.location), *lines)))
        # The row for doubles has said this.
        return Twins(first, numbers, about, [found for found in first.findings if found.rule != "fp64-vendor-only"])

    @property
    def caveat(self) -> str:
        """A warning that the logs are not whole, or an empty string."""
        partial = [report for report in self.reports if report.extent is not Extent.WHOLE]
        if not partial:
            return ""
        what = "run left out a driver or a device" if all(each.is_live for each in partial) else "log is incomplete"
        return f"The {what}: what it does not show is unknown."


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
        return "diagnosis"
    word = _counted_as(found)
    if word == "regression" and not found.fails:
        return "tolerated"
    if word == "unknown" and not found.inconclusive:
        return "uncompared"
    return "notable" if word == "change" and rule_of(found).notable else word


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


def _drivers(report: ReportFacts) -> str:
    return driver_releases(report.devices) or "unknown"


def head_count(report: ReportFacts) -> str:
    return counted(len(report.agents), "agent") if report.agents else counted(len(report.devices), "device")


def _described(report: ReportFacts) -> str:
    source = report.source
    place = source.name if (source.first_line or 1) <= 2 else f"{source.name}:{source.first_line}-{source.last_line}"
    state = head_count(report) + ("" if report.extent is Extent.WHOLE else ", incomplete")
    ending = f"; it ends in: {report.aborted.text[:100]}" if report.aborted else ""
    return f"{place} ({source.dialect}, {state}){ending}"


def headline(found: Finding) -> str:
    """The message with its device, for formats that have no grouping."""
    return (
        found.message
        if not found.device or found.message.startswith(found.device)
        else f"{found.device}: {found.message}"
    )


def cause_title(cause: Cause) -> str:
    return "Cause" if cause.certainty == "shown" else "Likely cause"


def guidance(found: Finding) -> list[str]:
    """Return a line each for why a finding matters, what to try, and its source."""
    lines = (found.why, found.advice and f"Try: {found.advice}", found.source and f"Source: {found.source}")
    return list(filter(None, lines))


def explanation(found: Finding) -> list[str]:
    """Return the lines beneath a finding: what follows from it, and then its `guidance`."""
    return [*(detail.message for detail in found.details), *guidance(found)]
