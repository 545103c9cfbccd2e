"""What a command can be given to read, and how that becomes nodes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.api.caller import Caller
from clparse.fleet.files import read_nodes, short_names, with_unique_names
from clparse.fleet.nodes import Node, Output, all_lost, is_fleet
from clparse.fleet.reading import nodes_in
from clparse.model import Report
from clparse.model.errors import ClparseError
from clparse.parse.choice import passed_over


class Files(NamedTuple):
    """Paths of files and folders. A `-` is stdin."""

    paths: Sequence[str]


class Text(NamedTuple):
    """A text, with the name that messages give it."""

    text: str
    name: str


class Reports(NamedTuple):
    """Reports that are already read."""

    reports: Sequence[Report]


Input = Files | Text | Reports


def read(
    given: Input, caller: Caller, *, is_a_gate: bool = False, shows_a_fault: Callable[[Node], object] | None = None
) -> list[Node]:
    """Read an input into at least one node. A single machine is one node without a `host`.

    A gate gives a verdict on a node that left no log, where other commands call its file bad input.
    `shows_a_fault` is for `check`, which can also use a text without a log.
    """
    if isinstance(given, Reports):
        return _nodes_by_origin(given.reports)
    if isinstance(given, Text):
        return with_unique_names(nodes_in(given.text, given.name))
    with caller.progress() as show:
        nodes, problems = read_nodes(given.paths, show, shows_a_fault or (lambda _: False), is_a_gate)
    if is_fleet(nodes) and not shows_a_fault:
        problems = problems or all_lost(nodes)
    report_bad_input(problems, caller, can_go_on=bool(nodes))
    return split_by_file(nodes)


def split_by_file(nodes: list[Node]) -> list[Node]:
    """Return the nodes, with a snapshot of several files as a node for each, as if those files had been given."""
    parts = [
        _nodes_by_origin(node.output.reports) if len({each.source.name for each in node.output.reports}) > 1 else [node]
        for node in nodes
    ]
    return with_unique_names([node for part in parts for node in part]) if any(part[1:] for part in parts) else nodes


def report_bad_input(problems: Sequence[str], caller: Caller, *, can_go_on: bool) -> None:
    """Tell the caller of each unreadable file, and raise if nothing is left to work on."""
    for problem in problems if can_go_on else problems[:-1]:
        caller.bad_input(problem)
    if not can_go_on:
        raise ClparseError(problems[-1])


def mention_passed_over(node: Node, chosen: list[Report], option: str, caller: Caller) -> None:
    """Warn of an incomplete run that was not chosen, since it may be the one that the user meant."""
    if node.log is None and (others := passed_over(node.output.reports, chosen)):
        lines = ", ".join(f"{report.source.first_line}-{report.source.last_line}" for report in others[:5])
        caller.warn(f"{others[0].source.name}: ignored an incomplete log at lines {lines}; choose one with {option}")


def _nodes_by_origin(reports: Sequence[Report]) -> list[Node]:
    """Group reports into nodes: those of one text are one page's logs, and those of several texts a fleet."""
    by_origin: dict[object, list[Report]] = {}
    for report in reports:
        # Every live report has the same name.
        origin = id(report) if report.environment else (report.source.name, report.source.host)
        by_origin.setdefault(origin, []).append(report)
    if len(by_origin) == 1:
        return [_node(list(reports), reports[0].source.name, None)]
    return [replace(node, host=node.host or node.name) for node in named_nodes(list(by_origin.values()))]


def named_nodes(machines: list[list[Report]]) -> list[Node]:
    """Make a node of each machine's reports, named after its host or else its file."""
    nodes = []
    for own, stem in zip(machines, short_names([own[0].source.name for own in machines]), strict=True):
        host, environment = own[0].source.host, own[0].environment
        nodes.append(_node(own, host or (environment and environment.host) or stem, host))
    return with_unique_names(nodes)


def _node(reports: list[Report], name: str, host: str | None) -> Node:
    return Node(name=name, host=host, file=reports[0].source.name, output=Output("", reports))
