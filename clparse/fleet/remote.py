"""A remote shell's output to nodes. What many nodes print is parsed once."""

import re
from dataclasses import replace

from clparse.causes.doctor_output import find_doctor_runs
from clparse.fleet.copies import CARD_UUID, with_uuids
from clparse.fleet.nodes import Node, Output, Outputs
from clparse.fleet.split import Printout, split
from clparse.model import Report, Source
from clparse.model.errors import ClparseError
from clparse.model.facts import Extent, ReportFacts
from clparse.parse import find_reports
from clparse.parse.files import logs_in

# Of a node whose lines a filter or a cut may have taken: it is not lost, and nothing is known of it.
_UNSEEN = Output("", [Report(source=Source(name="", dialect="unknown", first_line=1), complete=False, platforms=[])])
# All zeros is no card's.
_UUID_LINE = re.compile(
    r"((?:Device UUID|CL_DEVICE_UUID_KHR) +)(?![0-]+\n)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\n)"
)


def remote_nodes(text: str, name: str, outputs: Outputs) -> list[Node]:
    """Empty, where the text is not a fleet's."""
    if not (transcript := split(text, name)):
        return []
    for own in (each.text for each in transcript.printouts):
        outputs[own] = outputs.get(own) or _output(own, outputs)
    most_logs = max((len(outputs[each.text].reports) for each in transcript.printouts), default=0)
    nodes = [_node(each, name, outputs[each.text], most_logs) for each in transcript.printouts]
    has_logs = most_logs > 0
    if others := find_reports(transcript.rest, name):
        # A post may quote a pdsh that failed, beside one machine's log.
        return [*nodes, Node(name=name, file=name, output=Output(transcript.rest, others))] if has_logs else []
    if len(nodes) == 1 and has_logs and transcript.rest.strip():
        # All that a post says is about its only machine.
        return [replace(nodes[0], output=Output(text, nodes[0].reports), numbers=None)]
    return nodes


def _node(printout: Printout, file: str, output: Output, most_logs: int) -> Node:
    host, _, numbers, named_at, reason, complaint, setbacks = printout
    node = Node(name=host, host=host, file=file, output=output, numbers=numbers, named_at=named_at, complaint=complaint)
    if not output.reports:
        return replace(node, lost=reason) if reason else replace(node, output=_UNSEEN)
    # An error after a log may be that run's own, unless other nodes went on to give more logs.
    last_start = node.line(output.reports[-1].source.first_line) or 0
    is_short = len(output.reports) < most_logs
    later = next((each for each in setbacks if each.line > last_start and (each.is_own_run or is_short)), None)
    return replace(node, lost=f"in a later run, {later.reason}"[:200], named_at=later.line) if later else node


def _output(text: str, outputs: Outputs) -> Output:
    """The nodes of a real fleet print the same but for their cards' UUIDs, so one's reports serve for the next."""
    places: dict[str, int] = {}
    form = _UUID_LINE.sub(lambda found: f"{found[1]}\0{places.setdefault(found[2], len(places))}", text)
    if places and (twin := outputs.get(form)):
        own = dict(zip(twin.uuids, places, strict=True))
        return Output(text, [with_uuids(report, own) for report in twin.reports], tuple(places), twin)
    reports = _reports(text)
    if places.keys() != {device.text(CARD_UUID) for report in reports for device in report.devices} - {""}:
        return Output(text, reports)
    return outputs.setdefault(form, Output(text, reports, tuple(places)))


def _reports(text: str) -> list[Report]:
    try:
        reports = logs_in(text, "") or [run.report for run in find_doctor_runs(text, "")]
    except ClparseError:
        return []
    if not reports or (report := ReportFacts(reports[-1])).extent is not Extent.STARTED or report.gaps:
        return reports
    # Remote shells end the line in which a node's output stopped, which hides that it may be cut.
    blocks = (*report.platforms, *report.devices)
    ends = [(block.locate(name).line or 0, block.is_damaged(name)) for block in blocks for name in block.mentioned]
    last, is_in_doubt = max(ends, default=(0, False))
    if is_in_doubt:
        # A mark would only hide the width at which the log may be cropped.
        return reports
    return logs_in("\n".join(line + "\u2026" * (at == last) for at, line in enumerate(text.split("\n"), 1)), "")
