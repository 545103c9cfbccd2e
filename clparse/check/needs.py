"""Tests a report against profiles and requirements. They hold when one device meets them all."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clparse.check.requirements import Answer, Requirement, parse_requirement
from clparse.check.rules import diagnosis
from clparse.model import Device, Platform, Report
from clparse.model.findings import Finding, locate


class Need(NamedTuple):
    requirement: Requirement
    when: Requirement | None = None
    reason: str = ""
    optional: bool = False  # the application runs without it, but warns or must be forced

    def test(self, device: Device, platform: Platform) -> Answer:
        applies = self.when.test(device, platform).holds if self.when else True
        answer = self.requirement.test(device, platform)
        if applies is False:
            return answer._replace(holds=True)
        return answer._replace(holds=None) if applies is None and not answer.holds else answer


class Profile(NamedTuple):
    """Bare requirements make a profile without a name."""

    name: str
    needs: list[Need]
    release: str = ""
    source: str = ""


def bare_requirements(texts: Sequence[str]) -> list[Profile]:
    return [Profile("", [Need(parse_requirement(text)) for text in texts])] if texts else []


class Shortfall(NamedTuple):
    profile: Profile
    need: Need
    answer: Answer


class Assessment(NamedTuple):
    """How one device stands against all the profiles."""

    report: Report
    platform: Platform
    device: Device
    shortfalls: list[Shortfall]

    @property
    def met(self) -> bool | None:
        answers = {each.answer.holds for each in self.shortfalls if not each.need.optional}
        return False if False in answers else None if answers else True


def assess(report: Report, platform: Platform, device: Device, profiles: Sequence[Profile]) -> Assessment:
    sure = device.without(device.assumed)
    tested = (Shortfall(profile, need, need.test(sure, platform)) for profile in profiles for need in profile.needs)
    return Assessment(report, platform, device, [each for each in tested if not each.answer.holds])


def assess_all(reports: Sequence[Report], profiles: Sequence[Profile]) -> list[Assessment]:
    return [
        assess(report, platform, device, profiles)
        for report in reports
        for platform in report.platforms
        for device in platform.devices
    ]


def requirement_findings(reports: Sequence[Report], profiles: Sequence[Profile]) -> Iterator[Finding]:
    assessments = assess_all(reports, profiles)
    wanted = ", ".join(
        profile.name or ", ".join(need.requirement.text for need in profile.needs) for profile in profiles
    )
    if not assessments:
        known = all(report.complete for report in reports)
        rule, answer = ("requirement-unmet", "not met") if known else ("requirement-unknown", "cannot tell")
        yield diagnosis(rule, f"{wanted}: {answer}, as the log shows no device", location=locate(reports[0]))
    # Where a device will do, or may, the others' faults are beside the point.
    best = next((answer for answer in (True, None) if any(each.met is answer for each in assessments)), False)
    for assessment in assessments:
        if assessment.met is not best:
            continue
        if best:
            location = locate(assessment.report, assessment.device, "CL_DEVICE_NAME")
            yield diagnosis("requirement-met", f"{wanted}: met", device=assessment.device.name, location=location)
        for shortfall in assessment.shortfalls:
            if shortfall.answer.holds is (None if best is None else False):
                yield _shortfall_finding(assessment, shortfall)


def _shortfall_finding(assessment: Assessment, shortfall: Shortfall) -> Finding:
    profile, need, answer = shortfall
    rule = (
        "requirement-caveat"
        if need.optional
        else "requirement-unmet"
        if answer.holds is False
        else "requirement-unknown"
    )
    outcome = "cannot tell" if answer.holds is None else "not met"
    asked = f"{profile.name} {'prefers' if need.optional else 'needs'} " if profile.name else ""
    return diagnosis(
        rule,
        f"{asked}{need.requirement.text}: {outcome}; {answer.observed}",
        device=assessment.device.name,
        property=answer.name,
        item=need.requirement.text,
        location=locate(assessment.report, assessment.device, answer.name),
        why=need.reason or None,
        source=", ".join(filter(None, (profile.source, profile.release))) or None,
    )
