"""Runs a comparison or a diagnosis under a policy, and gives the verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from clparse.base.errors import ClparseError
from clparse.check.needs import Profile, Shortfall, assess, assess_all, requirement_findings
from clparse.check.rules import RULES as CHECK_RULES
from clparse.diff import Comparison
from clparse.diff.devices import finding
from clparse.diff.rules import RULES as DIFF_RULES
from clparse.model import Report
from clparse.model.findings import SEVERITIES, Finding, Location, Pairing, Result, Verdict, locate
from clparse.policy import Policy

_INCONCLUSIVE = ("log-incomplete", "device-unconfirmed", "nothing-compared", "requirement-unknown")
_KINDS = ("regression", "diagnosis", "unknown", "policy", "improvement", "change")
# Within one severity, what takes most with it comes first.
_GRAVEST = (
    "platform-removed",
    "device-removed",
    "kernel-build-failed",
    "requirement-broken",
    "fp64-lost",
    "images-lost",
)


def run_diff(old: Report, new: Report, policy: Policy, by_hand: Mapping[int, int] | None = None) -> Result:
    by_hand = {
        _renumbered(old, first, policy): _renumbered(new, second, policy) for first, second in (by_hand or {}).items()
    }
    comparison = Comparison(policy.without_ignored(old), policy.without_ignored(new), by_hand)
    findings = comparison.findings(policy.tolerances)
    for profile in policy.profiles:
        findings += _broken_requirements(comparison, profile)
    pairs = [
        Pairing(old=first.device.name, new=second.device.name, old_number=first.number, new_number=second.number, by=by)
        for first, second, by in comparison.matching.pairs
    ]
    return replace(_result(policy.apply(findings, policy.fail_on, DIFF_RULES)), pairs=pairs)


def _renumbered(report: Report, number: int, policy: Policy) -> int:
    """Users count every device, and the comparison only those that are not ignored."""
    ignored = [own for own, device in enumerate(report.devices, 1) if policy.ignores(device.name)]
    if number in ignored:
        raise ClparseError(f"--pair: the policy ignores device {number} of {report.source.name}")
    return number - sum(own < number for own in ignored)


def run_check(reports: Sequence[Report], policy: Policy) -> Result:
    """Several reports are the fragments of one page."""
    from clparse.check.diagnosis import diagnose_report  # a diff has no use for its rules

    # A platform whose devices are all ignored is not an empty one.
    findings = [found for report in reports for found in diagnose_report(report) if not policy.ignores(found.device)]
    if policy.profiles:
        findings += requirement_findings([policy.without_ignored(report) for report in reports], policy.profiles)
    return _result(policy.apply(findings, policy.check_fail_on, CHECK_RULES))


def _result(findings: list[Finding]) -> Result:
    verdict: Verdict = "pass"
    if any(found.fails for found in findings):
        verdict = "fail"
    elif any(_leaves_doubt(found) and not found.waived for found in findings):
        verdict = "inconclusive"
    return Result(verdict=verdict, findings=sorted(findings, key=_gravity))


def _leaves_doubt(found: Finding) -> bool:
    """A policy can make any unknown count, by grading it as an error."""
    return found.rule in _INCONCLUSIVE or (found.kind == "unknown" and found.severity == "error")


def _gravity(found: Finding) -> tuple[int, ...]:
    place = _GRAVEST.index(found.rule) if found.rule in _GRAVEST else len(_GRAVEST)
    return _KINDS.index(found.kind), bool(found.waived), SEVERITIES.index(found.severity), place


def _broken_requirements(comparison: Comparison, profile: Profile) -> Iterator[Finding]:
    old, new = comparison.old, comparison.new
    wanted = profile.name or ", ".join(need.requirement.text for need in profile.needs)
    met_before = any(each.met for each in assess_all([old], [profile]))
    now = {each.met for each in assess_all([new], [profile])}
    explained = False
    for pair in comparison.matching.pairs:
        if not assess(old, pair.old.platform, pair.old.device, [profile]).met:
            continue
        for shortfall in assess(new, pair.new.platform, pair.new.device, [profile]).shortfalls:
            if shortfall.answer.holds is False and not shortfall.need.optional:
                explained = True
                label, location = comparison.pair_label(pair), locate(new, pair.new.device, shortfall.answer.name)
                yield replace(_refusal(label, location, shortfall), severity="warning" if True in now else "error")
    if True in now or explained:
        return
    if None in now or not new.complete:
        message = f"cannot tell from the new log whether a device meets {wanted}"
        yield Finding(
            rule="requirement-unknown",
            kind="unknown",
            severity="warning",
            message=message,
            why=CHECK_RULES["requirement-unknown"].why,
            location=locate(new),
        )
    elif met_before:
        yield finding("requirement-broken", "regression", f"no device meets {wanted} any more", location=locate(new))
    else:
        message = f"no device meets {wanted}, and none was shown to before; `clparse check` says why"
        yield Finding(rule="requirement-unmet", kind="change", severity="note", message=message, location=locate(new))


def _refusal(device: str, location: Location, shortfall: Shortfall) -> Finding:
    profile, need, answer = shortfall
    text = need.requirement.text
    event = (
        answer.observed.replace("lacks ", "lost ", 1)
        if answer.observed.startswith("lacks ")
        else f"fails {text}: {answer.observed}"
    )
    consequence = f"{profile.name} will refuse it" if profile.name else "it is required"
    return finding(
        "requirement-broken",
        "regression",
        f"{device} {event} ({location}); {consequence}",
        device=device,
        property=answer.name,
        item=text,
        location=location,
        why=need.reason or None,
    )
