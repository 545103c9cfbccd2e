"""Tests whether the devices that met a profile before an upgrade still do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from clparse.check.needs import Assessment, Outcome, Profile, is_met, new_overrides
from clparse.check.rules import diagnosis
from clparse.diff.comparison import Comparison
from clparse.diff.rules import finding
from clparse.model.facts import DeviceFacts, Known
from clparse.model.findings import Finding
from clparse.model.programs import OWN_KERNEL
from clparse.policy.verdicts import rule_of

_SAYS_IT_IS_USABLE = ("CL_DEVICE_AVAILABLE", "CL_DEVICE_COMPILER_AVAILABLE", "CUDA_COMPUTE_MODE")


class Upgrade:
    """Tests the devices of a comparison against profiles that one device must meet together."""

    def __init__(self, comparison: Comparison, profiles: Sequence[Profile]) -> None:
        self._comparison, self._profiles = comparison, profiles
        old, new = comparison.old, comparison.new
        self._before, self._after = ({each: Assessment(each, profiles) for each in side.devices} for side in (old, new))
        self._met_now = is_met([new], list(self._after.values()))
        self._used = [pair for pair in comparison.matching.pairs if self._before[pair.old.device].met]

    def findings(self, is_the_gate: bool) -> Iterator[Finding]:
        """Yield each need that was met and no longer is.

        With `is_the_gate`, nothing else can fail, so the profiles must be met now, whatever was so before.
        """
        if not self._profiles:
            return
        new, title = self._comparison.new, " and ".join(each.title for each in self._profiles)
        refusals = [
            _refusal(self._comparison.pair_label(pair), pair.new.device, outcome)
            for pair in self._used
            for outcome in self._after[pair.new.device].outcomes
            if outcome.answer.holds is False and not outcome.need.optional
        ]
        yield from (replace(each, severity="warning" if self._met_now else "error") for each in refusals)
        if is_the_gate or self._used:
            yield from new_overrides(self._before.values(), self._after.values())
        is_unsure = is_the_gate and any(self._after[pair.new.device].met is None for pair in self._used)
        if not is_unsure and (self._met_now or refusals):
            return
        unseen = self._comparison.out_of_sight
        is_unsure |= any(each.met and device.platform in unseen for device, each in self._before.items())
        if is_unsure or self._met_now is None or not isinstance(new.device_list(), Known):
            message = f"cannot tell from the new log whether a device meets {title}"
            yield diagnosis("requirement-unknown", message, location=new.locate(), advice=None)
        elif any(each.met for each in self._before.values()):
            yield finding(
                "requirement-broken", "regression", f"no device meets {title} any more", location=new.locate()
            )
        else:
            message = f"no device meets {title}, and the old log shows none that did; `clparse check` says why"
            unmet = Finding(
                rule="requirement-unmet", kind="change", severity="note", message=message, location=new.locate()
            )
            yield replace(unmet, severity="error") if is_the_gate else unmet

    def bears_on(self, found: Finding) -> bool:
        """Return True if a finding is on a need, a user's kernel, or whether a device in use still works."""
        item = found.item or ""
        if rule_of(found).always_gated or item.startswith(OWN_KERNEL):
            return True
        if found.rule == "log-incomplete":
            return self._comparison.new.aborted is not None
        required = " ".join(need.requirement.text for each in self._profiles for need in each.needs).lower()
        breaks_a_need = (
            found.rule in ("validation-regressed", "check-unconfirmed") and item.partition("-")[0] in required
        )
        is_unusable = rule_of(found).stops_use or found.property in _SAYS_IT_IS_USABLE
        return (breaks_a_need or is_unusable) and found.device in self._labels_in_use

    @cached_property
    def _labels_in_use(self) -> set[str]:
        """The names, as findings give them, of the devices that met the profiles before."""
        comparison = self._comparison
        unpaired = (candidate for candidate in comparison.matching.only_old if self._before[candidate.device].met)
        return {*map(comparison.pair_label, self._used), *map(comparison.label, unpaired)}


def _refusal(label: str, device: DeviceFacts, outcome: Outcome) -> Finding:
    profile, need, answer = outcome
    location = device.locate(answer.name)
    consequence = f"{profile.name} will refuse it" if profile.name else f"it no longer meets {profile.title}"
    return finding(
        "requirement-broken",
        "regression",
        f"{answer.observed}; {consequence}",
        device=label,
        property=answer.name,
        item=need.requirement.text,
        location=location,
        why=need.reason or None,
    )
