"""The verdict of `check`: a policy applied to some reports' faults."""

from collections.abc import Iterator, Sequence

from clparse.check.needs import requirement_findings
from clparse.check.rules import RULES
from clparse.model.facts import Extent, ReportFacts
from clparse.model.findings import Finding, Result
from clparse.policy import Policy
from clparse.policy.verdicts import decide


def judge_diagnosis(findings: Sequence[Finding], reports: Sequence[ReportFacts], policy: Policy) -> Result:
    """Return the verdict on some reports' faults, and on whether their devices meet the requirements."""
    groups = _judged_together(reports) if policy.profiles else ()
    unmet = [found for group in groups for found in requirement_findings(group, policy.profiles)]
    return decide([*findings, *unmet], policy, policy.check_fail_on, RULES)


def _judged_together(reports: Sequence[ReportFacts]) -> Iterator[list[ReportFacts]]:
    """Yield each run alone, since each must meet the requirements, and then all fragments, which may be one run's."""
    yield from ([report] for report in reports if report.extent is not Extent.FRAGMENT)
    fragments = [report for report in reports if report.extent is Extent.FRAGMENT]
    if fragments or not reports:
        yield fragments
