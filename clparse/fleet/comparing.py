"""Compares two reports from start to end, for `diff` and for each step of a history."""

from collections.abc import Mapping

from clparse.diff.comparison import Comparison
from clparse.model.facts import ReportFacts
from clparse.model.findings import Result
from clparse.parse.files import LogFile
from clparse.policy import Policy
from clparse.policy.gate import judge_comparison
from clparse.policy.verdicts import rule_of


def compare_reports(
    old: ReportFacts,
    new: ReportFacts,
    policy: Policy,
    by_hand: Mapping[int, int] | None = None,
    around: LogFile | None = None,
) -> Result:
    """Compare two reports, judge the differences, and explain the losses.

    `around` is the file that holds the new log, whose other lines may say why something was lost.
    """
    comparison = Comparison(old, new, by_hand)
    result = judge_comparison(comparison, policy)
    if not any(rule_of(found).symptom for found in result.findings):
        return result
    from clparse.causes.losses import explain_losses  # slow to load, and most diffs have no use for it

    return explain_losses(comparison, result, around)
