"""Judges a comparison or a diagnosis by a policy: adds the findings on its needs, and gives the verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clparse.check.needs import requirement_findings
from clparse.check.rules import RULES as CHECK_RULES
from clparse.diff import Comparison
from clparse.diff.own_kernels import not_run
from clparse.diff.rules import RULES as DIFF_RULES
from clparse.model.errors import ClparseError
from clparse.model.facts import Extent, ReportFacts
from clparse.model.findings import Finding, Result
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
        result = decide(findings, policy, policy.fail_on, DIFF_RULES, needs.bears_on)
    else:
        for profile in policy.profiles:
            findings += Upgrade(comparison, [profile]).findings(is_the_gate=False)
        result = decide(findings, policy, policy.fail_on, DIFF_RULES)
    return replace(result, pairs=comparison.pairings())


def judge_diagnosis(findings: Sequence[Finding], reports: Sequence[ReportFacts], policy: Policy) -> Result:
    """Return the verdict on some reports' faults, and on whether their devices meet the requirements."""
    groups = _judged_together(reports) if policy.profiles else ()
    unmet = [found for group in groups for found in requirement_findings(group, policy.profiles)]
    return decide([*findings, *unmet], policy, policy.check_fail_on, CHECK_RULES)


def _judged_together(reports: Sequence[ReportFacts]) -> Iterator[list[ReportFacts]]:
    """Yield each run alone, since each must meet the requirements, and then all fragments, which may be one run's."""
    yield from ([report] for report in reports if report.extent is not Extent.FRAGMENT)
    fragments = [report for report in reports if report.extent is Extent.FRAGMENT]
    if fragments or not reports:
        yield fragments


def _kernel_checks(policy: Policy) -> list[str]:
    """Return the id of the check for each of the policy's kernel files."""
    from clparse.live.user_kernels import by_check  # it loads msgspec, which a diff of two logs does not need

    return list(by_check(policy.kernels))
