"""Turns findings into a verdict under a policy, and sorts them worst first."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from clparse.check.rules import RULES as CHECK_RULES
from clparse.diff.rules import RULES as DIFF_RULES
from clparse.model.findings import SEVERITIES, Finding, Result, Rule, Verdict, one_for_each_defect
from clparse.policy import Bar, Policy
from clparse.policy.waivers import RULES as POLICY_RULES

_KINDS_WORST_FIRST = ("regression", "diagnosis", "unknown", "policy", "improvement", "change")
_ALL_RULES = {**POLICY_RULES, **CHECK_RULES, **DIFF_RULES}
# For a finding that a program made by itself, and gave to be rendered.
_NO_RULE = Rule("", "note", "", "")


def rule_of(found: Finding) -> Rule:
    """Return a finding's rule. `diff` and `check` share a few ids, which the finding's kind tells apart."""
    rules = CHECK_RULES if found.kind == "diagnosis" else _ALL_RULES
    return rules.get(found.rule, _NO_RULE)


def decide(
    findings: Sequence[Finding],
    policy: Policy,
    bar: Bar,
    rules: Mapping[str, Rule],
    is_gated: Callable[[Finding], bool] = lambda _: True,
) -> Result:
    """Apply the policy to the findings, mark those that decide, and give the verdict.

    `rules` are those of the command that is running. Findings for which `is_gated` is False decide nothing.
    """
    marked = [
        replace(found, inconclusive=_is_inconclusive(found))
        if found.kind == "policy" or is_gated(found)
        else replace(found, fails=False, gated=False)
        for found in policy.apply(findings, bar, rules)
    ]
    return Result(verdict=verdict_of(marked), findings=sorted(one_for_each_defect(marked), key=sort_key))


def verdict_of(findings: Sequence[Finding]) -> Verdict:
    """Return the verdict that marked findings amount to."""
    if any(found.fails for found in findings):
        return "fail"
    return "inconclusive" if any(found.inconclusive for found in findings) else "pass"


def _is_inconclusive(found: Finding) -> bool:
    if found.waived:
        return False
    # A policy can make any unknown count, by grading it as an error.
    return found.inconclusive or rule_of(found).inconclusive or (found.kind == "unknown" and found.severity == "error")


def sort_key(found: Finding) -> tuple[int, ...]:
    """Return a key that puts the worst finding first."""
    return (
        _KINDS_WORST_FIRST.index(found.kind),
        not (found.fails or found.inconclusive),
        bool(found.waived),
        SEVERITIES.index(found.severity),
        -rule_of(found).priority,
    )
