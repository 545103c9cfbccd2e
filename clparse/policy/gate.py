"""Runs a comparison or a diagnosis under a policy, and gives the verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from clparse.base.errors import ClparseError
from clparse.diff import Comparison
from clparse.diff.rules import RULES as DIFF_RULES
from clparse.inputs import Input
from clparse.model.findings import Cause, Pairing, Result
from clparse.model.programs import OWN_KERNEL
from clparse.policy import Policy
from clparse.policy.verdicts import decide, rule_of
from clparse.trust.facts import Extent, Machine

if TYPE_CHECKING:
    from clparse.causes.evidence import Evidence


def run_diff(
    old: Machine, new: Machine, policy: Policy, by_hand: Mapping[int, int] | None = None, around: Input | None = None
) -> Result:
    """`around` is the file that holds the new log, whose other lines may say why something was lost."""
    only_needs = policy.gate == "needs"
    named_kernels = policy.kernels if new.is_live else ()
    if only_needs and not (policy.profiles or named_kernels or _own_kernels(old) or _own_kernels(new)):
        raise ClparseError("the gate is on needs, and none is named; give --require, --profile or --kernel")
    comparison = Comparison(old, new, by_hand)
    upgrades = []
    if only_needs or policy.profiles:
        from clparse.policy.upgrade import Upgrade

        upgrades = [Upgrade(comparison, each) for each in ([policy.profiles] if only_needs else zip(policy.profiles))]
    findings = comparison.findings(policy.tolerances)
    if new.is_live:
        from clparse.diff.setups import setup_changes

        findings += setup_changes(old, new)
    if named_kernels and new.devices:
        from clparse.diff.own_kernels import not_run
        from clparse.user_kernels import by_check

        findings += [not_run(name) for name in by_check(named_kernels) if name not in _own_kernels(old, new)]
    findings += [found for upgrade in upgrades for found in upgrade.findings(is_the_gate=only_needs)]
    causes: list[Cause] = []
    if any(rule_of(found).symptom for found in findings):
        from clparse.policy.losses import explain_losses  # most diffs have no use for the catalogue

        findings, causes = explain_losses(comparison, findings, around)
    result = decide(
        findings, policy, policy.fail_on, DIFF_RULES, lambda found: not only_needs or upgrades[0].bears_on(found)
    )
    devices = [(first.device, second.device, by) for first, second, by in comparison.matching.pairs]
    pairs = [
        Pairing(old=first.name, new=second.name, old_number=first.ordinal, new_number=second.ordinal, by=by.value)
        for first, second, by in devices
    ]
    return replace(result, pairs=pairs, causes=causes)


def _own_kernels(*machines: Machine) -> set[str]:
    """Return the ids of the user's kernels that were run on any device."""
    checks = (name for machine in machines for device in machine.devices for name in device.validation)
    return {name for name in checks if name.startswith(OWN_KERNEL)}


def run_check(machines: Sequence[Machine], policy: Policy, evidence: "Evidence | None" = None) -> Result:
    """Several machines are the logs of one page. Without `evidence`, they are all that there is to go by."""
    # A diff has no use for these.
    from clparse.causes.evidence import Evidence
    from clparse.check.diagnosis import diagnose_machine, disagreement
    from clparse.check.needs import requirement_findings
    from clparse.check.rules import RULES as CHECK_RULES
    from clparse.check.triage import Triage

    triage = Triage(evidence or Evidence.of_logs(machines))
    findings = []
    if any(machine.devices for machine in machines):
        findings = [disagreement(machine) for machine in machines if not machine.platforms and not machine.aborted]
        machines = [machine for machine in machines if machine.platforms or machine.aborted]
    findings = triage.with_the_post(
        [*findings, *(found for machine in machines for found in diagnose_machine(machine))]
    )
    for group in _judged_together(machines) if policy.profiles else ():
        findings += requirement_findings(group, policy.profiles)
    result = decide(findings, policy, policy.check_fail_on, CHECK_RULES)
    return replace(result, causes=triage.causes, next=triage.next_steps(findings))


def _judged_together(machines: Sequence[Machine]) -> Iterator[list[Machine]]:
    """Each run must meet the requirements. Fragments may be parts of one."""
    yield from ([machine] for machine in machines if machine.extent is not Extent.FRAGMENT)
    if (fragments := [machine for machine in machines if machine.extent is Extent.FRAGMENT]) or not machines:
        yield fragments
