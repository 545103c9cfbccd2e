"""Makes nodes of a text that many machines printed: parses each one's lines, and decides how its last run ended."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from clparse.causes.doctor_output import find_doctor_runs
from clparse.fleet.nodes import Node, Output
from clparse.fleet.progress import Show, with_progress
from clparse.fleet.split.decoding import decoded_lines
from clparse.fleet.split.failures import LAST_LINES, LONGEST_REASON, is_failed_run, never_started
from clparse.fleet.split.lines import Lines, lines_of
from clparse.fleet.split.node_texts import NodeText, SplitText, from_ansibles_tree, split
from clparse.fleet.split.silent import NO_ANSWER
from clparse.model import Remark, Report, Source
from clparse.model.errors import ClparseError
from clparse.model.facts import Extent, ReportFacts
from clparse.parse import find_reports
from clparse.parse.files import logs_in
from clparse.parse.lines import FENCE, is_crash, is_driver_message, is_first_person, is_prompt
from clparse.parse.paste.excerpts import joined

# For a node that is not surely lost, and of which nothing is known.
_UNSEEN = Output("", [Report(source=Source(name="", dialect="unknown", first_line=1), complete=False, platforms=[])])
_ENOUGH_NODES = 20


class _FailedRun(NamedTuple):
    """A line that tells of a failed run. If the program never started, no log can belong to that run."""

    line: int
    reason: str
    never_started: bool


def nodes_of_a_fleet(text: str, name: str, show: Show) -> list[Node]:
    """Return the nodes of a text whose characters are clean, or none if it is not a fleet's."""
    if parts := from_ansibles_tree(text, name):
        return _nodes(parts, text, name, show)
    decoded, numbers = joined(decoded_lines(text))
    # The empty "line" after a final newline adds none.
    plain = decoded[:-1].removesuffix("\n") + "\n" if numbers else text
    nodes = _nodes(parts, plain, name, show) if (parts := split(plain, name)) else []
    return [_renumbered(node, numbers) for node in nodes] if numbers else nodes


def _renumbered(node: Node, numbers: Sequence[int]) -> Node:
    """Return a node of a decoded text with the file's line numbers."""
    own = numbers if node.numbers is None else array("I", (numbers[number - 1] for number in node.numbers))
    return replace(node, numbers=own, named_at=node.named_at and numbers[node.named_at - 1])


def _nodes(parts: SplitText, text: str, name: str, show: Show) -> list[Node]:
    # The nodes under one heading, such as gpu[01-24], have one text.
    texts = with_progress({each.text for each in parts.nodes}, "reading node", show)
    outputs = {own: Output(own, _reports(own)) for own in texts}
    most_logs = max((len(output.reports) for output in outputs.values()), default=0)
    nodes = [_node(each, name, outputs[each.text], most_logs, parts.is_filtered) for each in parts.nodes]
    if parts.rest and (untagged := find_reports(parts.rest, name)):
        # A post may quote a launcher that failed, beside one machine's log.
        if not (most_logs or _are_of_one_run(parts, untagged)):
            return []
        return [*nodes, Node(name=name, file=name, output=Output(parts.rest, untagged))]
    if len(nodes) == 1 and most_logs and parts.rest.strip():
        # All that a post says is about its only machine.
        return [replace(nodes[0], output=Output(text, nodes[0].reports), numbers=None)]
    is_a_post = parts.rest.strip() and not any(each.text or each.asked_at for each in parts.nodes)
    return [] if is_a_post and not most_logs else nodes


def _are_of_one_run(parts: SplitText, untagged: list[Report]) -> bool:
    """Return True if no command or prose stands between some node's failure and the nearest untagged log."""
    edges = [line or 0 for each in untagged for line in (each.source.first_line, each.source.last_line)]
    for node in parts.nodes[:_ENOUGH_NODES]:
        start, end = sorted((node.named_at, min(edges, key=lambda edge: abs(edge - node.named_at))))
        between = filter(None, islice(lines_of(parts.rest), start, max(end - 1, 0)))
        if not any(is_prompt(line) or is_first_person(line) or line.startswith(FENCE) for line in between):
            return True
    return False


def _node(own: NodeText, file: str, output: Output, most_logs: int, is_filtered: bool) -> Node:
    complaint = "; ".join(text for _, text in own.complaints)[:LONGEST_REASON]
    node = Node(name=own.name, host=own.name, file=file, output=output, numbers=own.numbers, named_at=own.named_at)
    if not output.reports:
        return (
            replace(node, output=_UNSEEN, complaint=complaint) if own.may_have_a_log else replace(node, lost=own.reason)
        )
    # An error after a log may be that run's own, unless other nodes went on to give more logs.
    start = node.line(output.reports[-1].source.first_line) or 0
    has_fewer_logs = len(output.reports) < most_logs
    for failed in _failed_runs(own):
        if failed.line > start and (failed.never_started or has_fewer_logs):
            return replace(node, lost=f"in a later run, {failed.reason}"[:LONGEST_REASON], named_at=failed.line)
    if not own.complaints:
        return node
    node, ending = replace(node, complaint=complaint), _bad_ending(own, output.reports[-1], start, is_filtered)
    return _aborted(node, own, ending) if ending else node


def _failed_runs(own: NodeText) -> Iterator[_FailedRun]:
    """Yield the failures among a node's last lines, its launcher's complaints, and the last command that asked it."""
    last_lines = own.text.removesuffix("\n").rsplit("\n", LAST_LINES)[-LAST_LINES:] if own.text else []
    for number, line in zip(own.numbers[-LAST_LINES:], last_lines, strict=False):
        # A log's own lines are nearly all indented.
        if line[:1].strip() and is_failed_run(line):
            yield _FailedRun(number, line, never_started(line))
    for number, reason in own.complaints:
        yield _FailedRun(number, reason, never_started(reason))
    if own.asked_at:
        yield _FailedRun(own.asked_at, NO_ANSWER, never_started=True)


def _bad_ending(own: NodeText, report: Report, start: int, is_filtered: bool) -> Remark | None:
    """Return a launcher's complaint about the run that printed a report, where the report itself shows no fault."""
    facts = ReportFacts(report)
    if facts.aborted or facts.found_nothing or facts.extent is Extent.STARTED or facts.is_live:
        return None
    after = Lines(islice(enumerate(lines_of(own.text)), report.source.last_line, None))
    ran_something_else = any(line.strip() and not _may_end_a_run(line) for line in after)
    for number, reason in own.complaints:
        has_crashed = is_crash(reason) and (number >= start or own.is_gathered) and not any(map(is_prompt, after))
        # grep fails where it finds nothing, and head makes the program fail.
        if has_crashed or (number >= start and not (is_filtered or ran_something_else)):
            return Remark(line=number, text=reason)
    return None


def _may_end_a_run(line: str) -> bool:
    return (is_driver_message(line) and "not found" not in line) or line.startswith("Result = ")


def _aborted(node: Node, own: NodeText, ending: Remark) -> Node:
    """Return the node with the launcher's complaint as the last line of its output, and the end of its last run."""
    *earlier, last = node.output.reports
    aborted = replace(last, complete=False, aborted=replace(ending, line=len(own.numbers) + 1))
    text = own.text.removesuffix("\n")
    output = Output(f"{text}\n{ending.text}\n", [*earlier, aborted])
    return replace(node, output=output, numbers=array("I", chain(own.numbers, [ending.line or 0])))


def _reports(text: str) -> list[Report]:
    """Return the reports in a node's text. If the last one just stops, its last value is unknown."""
    try:
        reports = logs_in(text, "") or [run.report for run in find_doctor_runs(text, "")]
    except ClparseError:
        return []
    if not reports or reports[-1].environment:
        return reports
    report = ReportFacts(reports[-1])
    if report.extent is not Extent.STARTED or report.gaps or _stops_after_its_devices(report):
        return reports
    # Launchers end the line in which a node's output stopped, which hides that it may be cut.
    blocks = (*report.platforms, *report.devices)
    ends = [(block.locate(name).line or 0, block.is_damaged(name)) for block in blocks for name in block.mentioned]
    last, is_in_doubt = max(ends, default=(0, False))
    if is_in_doubt or not last:
        # A mark would only hide the width at which the log may be cropped.
        return reports
    lines = text.split("\n", last)
    lines[last - 1] += "\u2026"
    marked = logs_in("\n".join(lines), "")
    # The mark can make its line unreadable, which would then part the log from a crash below it.
    return [*marked[:-1], *(replace(each, aborted=report.aborted) for each in marked[-1:])]


def _stops_after_its_devices(report: ReportFacts) -> bool:
    """Return True for a run that failed at a later line than the last value of its last device."""
    lines = [device.locate(name).line or 0 for device in report.devices for name in device.mentioned]
    return bool(report.aborted and lines and max(lines) < (report.source.last_line or 0))
