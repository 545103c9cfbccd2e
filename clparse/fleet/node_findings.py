"""Findings about a whole node: it is lost, its log is cut, or it could not be compared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clparse.check.needs import requirement_findings
from clparse.check.rules import diagnosis
from clparse.diff.aborted import aborted_run
from clparse.diff.rules import finding
from clparse.fleet.nodes import Node
from clparse.fleet.pairs import NodePair
from clparse.model.facts import Extent, ReportFacts
from clparse.model.findings import Finding, Kind, Location
from clparse.parse.choice import every_run
from clparse.policy import Policy

_MESSAGES = {
    "node-lost": "no log from {}",
    "node-cut": "the log of {} is incomplete",
    "node-absent": "the new output does not name {}",
    "node-added": "no old log of {} to compare with",
    "nothing-compared": "one side has several logs of {} that differ",
}


def is_about_a_node(found: Finding) -> bool:
    """Return True for a finding that this module made."""
    return found.rule in _MESSAGES and found.host is not None and found.item == found.host


def about(hosts: str, found: Finding, reason: str | None = None) -> Finding:
    """Return a finding as one about a node, or about a folded list of nodes, with the message of its rule."""
    message = _MESSAGES[found.rule].format(hosts)
    return replace(found, host=hosts, item=hosts, reason=reason, message=f"{message}: {reason}" if reason else message)


def node_faults(node: Node, reports: Sequence[ReportFacts]) -> list[Finding]:
    """Return the finding, if there is one, that a node is lost or that its `reports` are cut."""
    if node.lost:
        return [about(node.name, diagnosis("node-lost", "", location=node.location), node.lost)]
    if cut := next(filter(_stops_unexplained, reports), None):
        reason = node.complaint or "it stops early"
    elif reports and all(map(_shows_nothing, reports)):
        cut, reason = reports[0], node.complaint or "it shows no device"
    else:
        return []
    location = Location(file=node.file, line=node.line(cut.source.last_line) or node.named_at)
    return [about(node.name, diagnosis("node-cut", "", kind="unknown", location=location), reason)]


def _shows_nothing(report: ReportFacts) -> bool:
    shows_something = report.devices or report.ignored or report.agents or report.aborted or report.found_nothing
    return report.extent is not Extent.WHOLE and not shows_something


def _stops_unexplained(report: ReportFacts) -> bool:
    """Return True if a log stops early, and neither a filter nor an error that is a finding already explains it."""
    is_explained = (report.gaps and not report.breaks_off) or report.aborted or report.stopped_at_its_kernel()
    return report.extent is Extent.STARTED and not is_explained


def why_not_compared(pair: NodePair, policy: Policy) -> Iterator[Finding]:
    """Yield why a node was not compared. One that does not answer may be switched off, so that is no regression."""
    name, old, new = pair

    def of_the_node(rule: str, kind: Kind, reason: str | None = None) -> Finding:
        places = {"location": new and new.location, "old_location": old and old.location}
        return about(name, finding(rule, kind, "", **places), reason)

    if new is None:
        yield of_the_node("node-absent", "unknown")
    elif new.lost:
        yield of_the_node("node-lost", "unknown", new.lost)
    elif old and old.output.reports:
        yield of_the_node("nothing-compared", "unknown")
    else:
        yield of_the_node("node-added", "change")
        reports = [policy.view(report) for report in every_run(new.output.reports)]
        # With nothing to compare, a failed run would pass unseen.
        yield from (new.finding(found) for report in reports for found in aborted_run(report))
        if policy.gate == "needs" and policy.profiles:
            # Where nothing else can fail, a profile must be met now, whatever was so before.
            yield from map(new.finding, requirement_findings(reports, policy.profiles))
