"""Joins the results of a fleet's nodes into one."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.fleet.grouping import finding_key
from clparse.fleet.nodes import Node
from clparse.model import Source
from clparse.model.findings import Finding, Result, Verdict
from clparse.policy.verdicts import sort_key

_WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")


class FleetResult(NamedTuple):
    """A fleet's result, in which each finding, cause and pair has its `host`. `context` says what was judged."""

    result: Result
    verdicts: dict[str, Verdict]
    sources: list[Source]
    context: list[str]
    unexplained: str = ""  # the nodes that `result.next` is for


def result_for(result: Result, node: Node, old: Node | None = None) -> Result:
    """Return a result with a node's name and the file's lines. `old` is the node that it was compared with."""
    return replace(
        result,
        findings=[each if each.kind == "policy" else node.finding(each, old) for each in result.findings],
        pairs=[replace(pair, host=node.name) for pair in result.pairs],
        causes=[
            replace(each, host=node.name, evidence=list(map(node.remark, each.evidence))) for each in result.causes
        ],
    )


def join_results(results: Sequence[Result]) -> Result:
    """Return one result with the findings of all, and the worst verdict."""
    findings = [found for result in results for found in result.findings if found.kind != "policy"]
    verdicts = {result.verdict for result in results}
    return Result(
        verdict=next(verdict for verdict in _WORST_FIRST if verdict in verdicts),
        findings=sorted([*findings, *_policy_findings(results)], key=sort_key),
        pairs=[pair for result in results for pair in result.pairs],
        causes=[cause for result in results for cause in result.causes],
        next=list(dict.fromkeys(command for result in results for command in result.next)),
    )


def _policy_findings(results: Sequence[Result]) -> list[Finding]:
    """Return the findings about the policy, once each. A waiver is unused only if no node uses it."""
    counts: Counter[Hashable] = Counter()
    different: dict[Hashable, Finding] = {}
    for result in results:
        own = {finding_key(found): found for found in result.findings if found.kind == "policy"}
        counts.update(own.keys())
        different |= own
    return [found for key, found in different.items() if found.rule != "waiver-unused" or counts[key] == len(results)]
