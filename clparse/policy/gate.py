"""The verdict of `diff`: a policy applied to a comparison."""

from dataclasses import replace

from clparse.diff.comparison import Comparison
from clparse.diff.own_kernels import not_run
from clparse.diff.rules import RULES
from clparse.model.errors import ClparseError
from clparse.model.findings import Result
from clparse.policy import Policy
from clparse.policy.needs import Upgrade
from clparse.policy.verdicts import decide


def judge_comparison(comparison: Comparison, policy: Policy) -> Result:
    """Return a comparison's findings and verdict."""
    old, new = comparison.old, comparison.new
    findings = comparison.findings(policy.tolerances)
    # A log of clinfo's cannot have run the policy's kernels, and is not expected to.
    named_kernels = _kernel_checks(policy) if new.is_live else []
    recorded_kernels = old.own_kernels | new.own_kernels
    if new.devices:
        findings += [not_run(name) for name in named_kernels if name not in recorded_kernels]
    if policy.gate == "needs":
        if not (policy.profiles or named_kernels or recorded_kernels):
            raise ClparseError("--gate needs has nothing to test; give --require, --profile or --kernel")
        needs = Upgrade(comparison, policy.profiles)
        findings += needs.findings(is_the_gate=True)
        result = decide(findings, policy, policy.fail_on, RULES, needs.bears_on)
    else:
        for profile in policy.profiles:
            findings += Upgrade(comparison, [profile]).findings(is_the_gate=False)
        result = decide(findings, policy, policy.fail_on, RULES)
    return replace(result, pairs=comparison.pairings())


def _kernel_checks(policy: Policy) -> list[str]:
    """Return the id of the check for each of the policy's kernel files."""
    from clparse.live.user_kernels import by_check  # it loads msgspec, which a diff of two logs does not need

    return list(by_check(policy.kernels))
