"""Judges each node of a fleet, and joins the results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.fleet.nodes import Node
from clparse.model import Source
from clparse.model.findings import Finding, Result, Verdict
from clparse.model.host_names import fold
from clparse.model.properties.values import counted
from clparse.policy.verdicts import sort_key

_WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")


class FleetResult(NamedTuple):
    """Each finding, cause and pair of `result` has its `host`. `context` says what was judged, in sentences."""

    result: Result
    verdicts: dict[str, Verdict]
    sources: list[Source]
    context: list[str]
    unexplained: str = ""  # the nodes that `result.next` is for


def placed(result: Result, node: Node, old: Node | None = None) -> Result:
    """A result that was reached on outputs, which nodes share, with one node's name and lines."""
    return replace(
        result,
        findings=[each if each.kind == "policy" else node.finding(each, old) for each in result.findings],
        pairs=[replace(pair, host=node.name) for pair in result.pairs],
        causes=[
            replace(each, host=node.name, evidence=list(map(node.remark, each.evidence))) for each in result.causes
        ],
    )


def joined(results: Sequence[Result]) -> Result:
    findings = [found for result in results for found in result.findings if found.kind != "policy"]
    verdicts = {result.verdict for result in results}
    return Result(
        verdict=next(verdict for verdict in _WORST_FIRST if verdict in verdicts),
        findings=sorted([*findings, *_stale_waivers(results)], key=sort_key),
        pairs=[pair for result in results for pair in result.pairs],
        causes=[cause for result in results for cause in result.causes],
        next=list(dict.fromkeys(command for result in results for command in result.next)),
    )


def _stale_waivers(results: Sequence[Result]) -> Iterator[Finding]:
    """A waiver is unused only if no node uses it."""
    said = [{found.message: found for found in result.findings if found.kind == "policy"} for result in results]
    counts = Counter(message for each in said for message in each)
    for message, found in {message: found for each in said for message, found in each.items()}.items():
        if found.rule != "waiver-unused" or counts[message] == len(results):
            yield found


def roll_call(verdicts: dict[str, Verdict]) -> str:
    names = {verdict: [name for name, each in verdicts.items() if each == verdict] for verdict in _WORST_FIRST}
    parts = [f"{len(each)} {verdict} ({fold(each)})" for verdict, each in names.items() if each]
    return f"{counted(len(verdicts), 'node')}: {', '.join(parts)}"
