"""A node is one machine of an input, with its reports or the reason why it has none."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from clparse.fleet.renumbering import renumbered
from clparse.model import LostNode, Remark, Report, Source
from clparse.model.facts import ReportFacts
from clparse.model.findings import Finding, Location
from clparse.parse.files import LogFile, NoLogError, why_no_log

N = TypeVar("N")
T = TypeVar("T")


class Output:
    """A text and its reports. Nodes under one heading share one, so work on it is done once."""

    def __init__(self, text: str, reports: list[Report]) -> None:
        self.text, self.reports = text, reports


@dataclass(frozen=True, kw_only=True)
class Node:
    """One machine. `host` is None where only its file names it.

    `numbers` has the file's number for each line of the output, or is None where the output is numbered as the file is.
    """

    name: str
    host: str | None = None
    file: str
    output: Output
    numbers: Sequence[int] | None = None
    named_at: int | None = None
    lost: str | None = None  # why it gave no log; one that it has is from an earlier run
    complaint: str = ""  # what its launcher says went wrong
    log: int | None = None  # the one of its reports that the user chose, from 1

    @classmethod
    def of_lost(cls, lost: LostNode) -> "Node":
        """Return the node that a snapshot records as lost."""
        output = Output(f"{lost.reason}\n", [])
        return cls(
            name=lost.host,
            host=lost.host,
            file=lost.file,
            output=output,
            numbers=(),
            named_at=lost.line,
            lost=lost.reason,
        )

    @property
    def reports(self) -> list[Report]:
        """Its reports, with its name and the file's line numbers. They are made anew each time."""
        return [self.report(report) for report in self.output.reports]

    @property
    def log_file(self) -> LogFile:
        """Its output, with the lines numbered as the node printed them."""
        return LogFile(self.file, self.output.text, self.output.reports, self.log)

    @property
    def as_lost(self) -> LostNode | None:
        """Its record for a snapshot, if it is a lost host."""
        if not (self.host and self.lost):
            return None
        return LostNode(host=self.host, reason=self.lost, file=self.file, line=self.named_at)

    @property
    def location(self) -> Location:
        """The line that first names it or, if a later run lost it, the line that says so."""
        return Location(file=self.file, line=self.named_at)

    def line(self, own: int | None) -> int | None:
        """Return the file's number for a line of the output."""
        if own is None or self.numbers is None:
            return own
        return self.numbers[own - 1] if 0 < own <= len(self.numbers) else self.named_at

    def report(self, report: Report) -> Report:
        """Return one of the output's reports with this node's name and the file's line numbers."""
        own = report if self.numbers is None else renumbered(report, lambda line: self.line(line) or line)
        return replace(own, source=self.source(report.source)) if self.host else own

    def source(self, own: Source) -> Source:
        """Return a report's source with this node's name and the file's line numbers."""
        if self.numbers is None:
            return replace(own, host=self.host or own.host)
        first, last = self.line(own.first_line), self.line(own.last_line)
        return replace(own, name=self.file, host=self.host, first_line=first, last_line=last)

    def place(self, own: Location) -> Location:
        """Return the place in the file of a place in the output."""
        return own if self.numbers is None else Location(file=self.file, line=self.line(own.line or 0))

    def finding(self, own: Finding, old: "Node | None" = None) -> Finding:
        """Return a finding with this node's name and the file's lines. `old` is the node that it was compared with."""
        return replace(
            own,
            host=self.name,
            location=own.location and self.place(own.location),
            old_location=old.place(own.old_location) if old and own.old_location else own.old_location,
            details=[self.finding(detail, old) for detail in own.details],
        )

    def remark(self, remark: Remark) -> Remark:
        """Return a remark with the file's line number."""
        return replace(remark, line=self.line(remark.line))


class Fleet(NamedTuple):
    """The nodes of some files, each with its own name, and a message for each file that is bad input."""

    nodes: list[Node]
    unreadable: list[str]


def is_fleet(nodes: Sequence[Node]) -> bool:
    """Return True if the nodes are named hosts, and not one machine's file."""
    return any(node.host for node in nodes)


def in_text_order(nodes: Sequence[Node]) -> list[tuple[Node, int]]:
    """Return each report as its node and its index there. Listings come last, so that they renumber no log."""
    logs = [(node, index) for node in nodes for index in range(len(node.output.reports))]

    def place(log: tuple[Node, int]) -> tuple[bool, int]:
        node, report = log[0], log[0].output.reports[log[1]]
        return ReportFacts(report).is_listing, node.line(report.source.first_line) or 0

    are_of_one_text = len({node.file for node in nodes}) == 1 and any(node.numbers for node in nodes)
    return sorted(logs, key=place) if are_of_one_text else logs


def each_report(nodes: Sequence[Node]) -> Iterator[Report]:
    """Yield every node's reports in the order of the text."""
    return (node.report(node.output.reports[index]) for node, index in in_text_order(nodes))


def reports_of(nodes: Sequence[Node]) -> list[Report]:
    """Return every node's reports in the order of the text, or raise if there is none."""
    if not (reports := list(each_report(nodes))):
        raise no_log_error(nodes)
    return reports


def no_log_error(nodes: Sequence[Node]) -> NoLogError:
    """Return the error for nodes of which none has a log."""
    first = nodes[0]
    why = f"no node gave a log; {first.name}: {first.lost}" if first.host else why_no_log(first.output.text)
    return NoLogError(f"{first.file}: {why}")


def all_lost(nodes: Sequence[Node]) -> list[str]:
    """Return a message if no node gave a log. That is bad input, except to `check`."""
    return [str(no_log_error(nodes))] if nodes and not any(node.output.reports for node in nodes) else []


def map_nodes(nodes: Iterable[N], work: Callable[[N], T], key: Callable[[N], Hashable]) -> Iterator[tuple[N, T]]:
    """Yield each node, or pair of nodes, with the result of some work. Those with equal keys share one result.

    The result has the lines of the node's own output, which `Node.finding` and its like turn into the file's.
    """
    done: dict[Hashable, T] = {}
    for node in nodes:
        if (own := key(node)) not in done:
            done[own] = work(node)
        yield node, done[own]
