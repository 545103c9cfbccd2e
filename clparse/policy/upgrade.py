"""Whether what met a profile before an upgrade still does."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.check.needs import Assessment, Outcome, Profile, is_met
from clparse.check.rules import diagnosis
from clparse.diff import Comparison
from clparse.diff.rules import finding
from clparse.model.findings import Finding
from clparse.trust.facts import DeviceFacts, Known


def broken_requirements(comparison: Comparison, profile: Profile) -> Iterator[Finding]:
    old, new = comparison.old, comparison.new
    before, after = ({device: Assessment(device, [profile]) for device in each.devices} for each in (old, new))
    met_now = is_met([new], list(after.values()))
    refusals = [
        _refusal(comparison.pair_label(pair), pair.new.device, outcome)
        for pair in comparison.matching.pairs
        if before[pair.old.device].met
        for outcome in after[pair.new.device].outcomes
        if outcome.answer.holds is False and not outcome.need.optional
    ]
    yield from (replace(each, severity="warning" if met_now else "error") for each in refusals)
    if met_now or refusals:
        return
    if met_now is None or not isinstance(new.device_list(), Known):
        message = f"cannot tell from the new log whether a device meets {profile.title}"
        yield diagnosis("requirement-unknown", message, location=new.locate(), advice=None)
    elif any(each.met for each in before.values()):
        message = f"no device meets {profile.title} any more"
        yield finding("requirement-broken", "regression", message, location=new.locate())
    else:
        message = f"no device meets {profile.title}, and none was shown to before; `clparse check` says why"
        yield Finding(rule="requirement-unmet", kind="change", severity="note", message=message, location=new.locate())


def _refusal(label: str, device: DeviceFacts, outcome: Outcome) -> Finding:
    profile, need, answer = outcome
    location = device.locate(answer.name)
    consequence = f"{profile.name} will refuse it" if profile.name else f"it no longer meets {profile.title}"
    return finding(
        "requirement-broken",
        "regression",
        f"{label}: {answer.observed} ({location}); {consequence}",
        device=label,
        property=answer.name,
        item=need.requirement.text,
        location=location,
        why=need.reason or None,
    )
