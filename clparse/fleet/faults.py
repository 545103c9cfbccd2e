"""What is wrong with a node's output as a whole."""

from collections.abc import Sequence

from clparse.check.rules import diagnosis
from clparse.fleet.nodes import Node
from clparse.model.facts import Extent, ReportFacts
from clparse.model.findings import Finding, Location


def node_faults(node: Node, reports: Sequence[ReportFacts]) -> list[Finding]:
    """`machines` are of the node's output, and the findings have the file's lines."""
    if node.lost:
        message = f"no log from {node.name}: {node.lost}"
        return [diagnosis("node-lost", message, item=node.name, host=node.name, location=node.location)]
    if cut := next(filter(_just_stops, reports), None):
        message = f"the log of {node.name} stops early" + f": {node.complaint}" * bool(node.complaint)
    elif reports and all(map(_shows_nothing, reports)):
        cut, message = reports[0], f"what is left of the log of {node.name} shows no device"
    else:
        return []
    location = Location(file=node.file, line=node.line(cut.source.last_line))
    return [diagnosis("node-cut", message, kind="unknown", item=node.name, host=node.name, location=location)]


def _shows_nothing(report: ReportFacts) -> bool:
    is_telling = report.devices or report.ignored or report.agents or report.aborted or report.found_nothing
    return report.extent is not Extent.WHOLE and not is_telling


def _just_stops(report: ReportFacts) -> bool:
    """No filter explains it, and no error that is a finding already."""
    is_explained = report.gaps or report.aborted or report.stopped_at_its_kernel()
    return report.extent is Extent.STARTED and not is_explained
