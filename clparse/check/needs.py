"""Tests devices against profiles and requirements, which hold when one device meets them all."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.check.relations import Clause
from clparse.check.requirements import Answer, Requirement, parse_requirement
from clparse.check.rules import diagnosis
from clparse.model.facts import AtLeast, DeviceFacts, Known, ReportFacts
from clparse.model.findings import Finding
from clparse.model.hardware.capabilities import builds_kernels
from clparse.model.properties import KERNEL_MULTIPLE


class Need(NamedTuple):
    """One requirement of a profile, for the devices that meet `when`."""

    requirement: Requirement
    when: Requirement | None = None
    reason: str = ""
    optional: bool = False  # the application can run without it
    override: str = ""  # of an optional need: what the user must do before the application uses such a device

    def test(self, device: DeviceFacts) -> Answer:
        """Test a device. One that the need does not apply to meets it."""
        condition = self.when.test(device) if self.when else Answer(True)
        answer = self.requirement.test(device)
        if condition.holds is False:
            return condition._replace(holds=True)
        return condition if condition.holds is None and not answer.holds else answer


class Profile(NamedTuple):
    """What an application needs of a device. Bare requirements make a profile without a name."""

    name: str
    needs: list[Need]
    release: str = ""
    source: str = ""

    @property
    def title(self) -> str:
        if self.name:
            return f"the needs of {self.name}"
        return "the requirements" if len(self.needs) > 1 else "the requirement"


def bare_requirements(texts: Sequence[str], origin: str) -> list[Profile]:
    """Make a nameless profile of the requirements that `origin`, an option or a policy file, asks for."""
    needs = [Need(parse_requirement(text), reason=f"{origin} asks for `{text}`.") for text in texts]
    return [Profile("", needs)] if needs else []


def _no_build_failed(device: DeviceFacts) -> Answer:
    """Test that no kernel failed to build. A tool may build none, but a cut log may hide a failure."""
    builds = builds_kernels(device)
    if builds is None and device.is_damaged(KERNEL_MULTIPLE):
        return Answer(None, [Clause("the log does not show whether a kernel builds")], KERNEL_MULTIPLE)
    return Answer(builds is not False, [Clause("no kernel builds")], KERNEL_MULTIPLE)


# Every application needs this, whatever its profile lists.
_WORKING_COMPILER = Need(Requirement("kernel-builds", lambda device: _no_build_failed(device).holds, _no_build_failed))


class Outcome(NamedTuple):
    """How a device stands against one need of a profile."""

    profile: Profile
    need: Need
    answer: Answer


class Assessment:
    """How one device stands against some profiles."""

    def __init__(self, device: DeviceFacts, profiles: Sequence[Profile]) -> None:
        self.device = device
        self.outcomes: list[Outcome] = []
        for profile in profiles:
            needs = [*profile.needs, _WORKING_COMPILER] if profile.name else profile.needs
            self.outcomes += [Outcome(profile, need, need.test(device)) for need in needs]
        answers = {each.answer.holds for each in self.outcomes if not each.need.optional}
        self.met: bool | None = True
        if False in answers:
            self.met = False
        elif None in answers:
            self.met = None
        # The needs for which the application leaves the device unused until it is told otherwise, or may do so.
        self.needing_override = [each for each in self.outcomes if each.need.override and not each.answer.holds]

    @property
    def is_ready(self) -> bool:
        """Whether the applications will use the device as they come."""
        return bool(self.met) and not self.needing_override


def is_met(reports: Sequence[ReportFacts], assessments: Sequence[Assessment]) -> bool | None:
    """Return whether any device meets all needs, or None if the logs cannot tell.

    A fragment is judged by the devices that it shows, unless it counts more than it shows.
    """
    answers, lists = {each.met for each in assessments}, [report.device_list() for report in reports]
    if True in answers:
        return True
    shows_all = bool(lists) and all(isinstance(each, Known) for each in lists)
    may_hide_one = any(isinstance(each, AtLeast) for each in lists) or not (answers or shows_all)
    return None if None in answers or may_hide_one else False


def requirement_findings(reports: Sequence[ReportFacts], profiles: Sequence[Profile]) -> Iterator[Finding]:
    """Yield which device meets the profiles, or what each one lacks."""
    assessments = [Assessment(device, profiles) for report in reports for device in report.devices]
    met, wanted = is_met(reports, assessments), " and ".join(profile.title for profile in profiles)
    # Where a device will do, or may, the others' faults are beside the point.
    deciding = [each for each in assessments if each.is_ready] or [each for each in assessments if each.met is met]
    for assessment in deciding:
        if assessment.is_ready:
            shown = "; ".join(each.answer.observed for each in assessment.outcomes if not each.profile.name)
            place = {"device": assessment.device.name, "location": assessment.device.locate("CL_DEVICE_NAME")}
            yield diagnosis("requirement-met", f"meets {wanted}: {shown}" if shown else f"meets {wanted}", **place)
        for outcome in assessment.outcomes:
            is_open = met is None and outcome.answer.holds is None and not outcome.need.optional
            if met and outcome in assessment.needing_override:
                yield _override_finding(assessment.device, outcome)
            elif is_open or (met is not None and outcome.answer.holds is False):
                yield _shortfall(assessment.device, outcome)
    if not deciding:
        shown = "none of those shown does" if assessments else "it shows no device"
        location = reports[0].locate() if reports else None
        if met is None:
            message = f"cannot tell whether a device meets {wanted}: the log may not show all, and {shown}"
            yield diagnosis("requirement-unknown", message, location=location)
        else:
            yield diagnosis("requirement-unmet", f"there is no device to meet {wanted}", location=location)


def new_overrides(before: Iterable[Assessment], after: Collection[Assessment]) -> list[Finding]:
    """Return a finding for each override that the user must now set and did not have to before.

    An override is a setting that makes an application use a device that it would skip. There are no findings if some
    device needs no new one.
    """
    if any(each.is_ready for each in after):
        return []
    usable = [each for each in before if each.met]
    # An override that every usable device needed before is one that the user has set already.
    steps = [{outcome.need.override for outcome in each.needing_override} for each in usable]
    done = set.intersection(*steps) if steps else set()
    usable_now = [each for each in after if each.met]
    left = [[outcome for outcome in each.needing_override if outcome.need.override not in done] for each in usable_now]
    if not all(left):
        return []
    return [
        _override_finding(each.device, outcome) for each, own in zip(usable_now, left, strict=True) for outcome in own
    ]


def _override_finding(device: DeviceFacts, outcome: Outcome) -> Finding:
    """Return the finding for a device that the application uses only with an override. It is inconclusive."""
    found = _shortfall(device, outcome)
    if outcome.answer.holds is None:
        return found
    message = f"{outcome.profile.name} will not use it as it is: {outcome.answer.observed}"
    return replace(
        found, kind="unknown", message=message, severity="warning", advice=outcome.need.override, inconclusive=True
    )


def _shortfall(device: DeviceFacts, outcome: Outcome) -> Finding:
    profile, need, answer = outcome
    if need.optional and answer.holds is False:
        rule, lead = "requirement-caveat", f"{profile.name} can use it, with a caveat"
    elif answer.holds is None:
        rule, lead = "requirement-unknown", f"cannot tell whether it meets {profile.title}"
    else:
        rule, lead = "requirement-unmet", f"does not meet {profile.title}"
    return diagnosis(
        rule,
        f"{lead}: {answer.observed}",
        device=device.name,
        property=answer.name,
        item=need.requirement.text,
        location=device.locate(answer.name),
        why=need.reason or None,
        source=", ".join(filter(None, (profile.source, profile.release))) or None,
    )
