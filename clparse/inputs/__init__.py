"""Files to nodes and reports."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.base.errors import ClparseError
from clparse.base.text_files import display_name, read_text
from clparse.fleet import may_be_a_fleet
from clparse.inputs.nodes import Fleet, Node, Output, Outputs
from clparse.model import Report
from clparse.parse import find_reports
from clparse.paste.markup import unfenced
from clparse.trust.facts import Machine

_SNAPSHOT = r'\s*+(?:```\w*+\s*+)?\{\s*+"(?:schema_version|reports)"\s*+:'
_SIDE_BY_SIDE = r"\n {1,4}(Max compute units|Max work group size):?\s{1,60}+\d{1,9}[ |]{0,80}+\t[\t |]{1,80}+\1"
# Programs whose output was not read, by a sign of each.
_UNREAD = {
    r"(?:ok|skipped)[ |]{2,9}system |\"step\": \"system\"": "`clparse doctor`'s output, which only `check` reads",
    r"HSA Agents|HSA System Attributes|ROCk module|Marketing Name:|Max Waves Per CU:|hsa api call failure": (
        "rocminfo's output, with no GPU agent that can be read"
    ),
    r"\[(?:opencl|(?:ext_oneapi_)?(?:level_zero|cuda|hip)|native_cpu):(?:gpu|cpu|acc|fpga)(?::\d+)?\]": (
        "sycl-ls's output, which clparse does not read"
    ),
    r"hashcat \(v\d[^)\n]{0,60}\) starting|Backend Device ID #|No devices found/left": (
        "hashcat's output, with no OpenCL device as `hashcat -I` lists it"
    ),
    r"\[(?:opencl_init|dt_opencl_device_init|dt_dlopencl_init)\]": (
        "darktable's output, with no device block of darktable 4 or later"
    ),
    r"\((?:GBPS|GFLOPS)\)\s{1,40}float|Kernel launch latency :": "clpeak's output, with no OpenCL device",
    r'"enumvalue"\s?:': "an OpenCL Caps Viewer report that is too damaged to read",
}


class Input(NamedTuple):
    name: str
    text: str
    reports: list[Report]


class NoLogError(ClparseError):
    """The input is text, and holds no log."""


def is_snapshot(text: str) -> bool:
    """Return True for JSON that clparse wrote, except `doctor`'s, which is read as a post."""
    is_ours = '"schema_version"' in text and bool(re.match(_SNAPSHOT, text.removeprefix("\ufeff")))
    return is_ours and not ('"links":' in text and '"reports"' not in text)


def nodes_in(text: str, name: str, outputs: Outputs | None = None) -> list[Node]:
    """The hosts that a text names, then one node for whatever is no host's. Never none.

    `outputs` keeps what was read, for other texts that hold the same.
    """
    text, outputs = text.removeprefix("\ufeff"), {} if outputs is None else outputs
    if is_snapshot(text):
        return _stored_nodes(text, name)
    if may_be_a_fleet(text):
        from clparse.inputs.remote import remote_nodes

        if nodes := remote_nodes(text, name, outputs):
            return nodes
    return [Node(name=name, file=name, output=Output(text, logs_in(text, name)))]


def logs_in(text: str, name: str) -> list[Report]:
    """Of one machine's text. There may be none."""
    if is_snapshot(text):
        from clparse.model.document import read_document

        return read_document(unfenced(text), name).reports
    if text.startswith("{\\rtf"):
        raise ClparseError(f"{name}: is a rich text (RTF) file; save it as plain text")
    if "\t" in text and re.search(_SIDE_BY_SIDE, text):
        raise ClparseError(f"{name}: is a side-by-side diff, which crops lines; give the two logs, or `diff -u`")
    return find_reports(text, name)


def _stored_nodes(text: str, name: str) -> list[Node]:
    from clparse.model.document import read_document  # msgspec is not needed to compare two logs

    document = read_document(unfenced(text), name)
    by_host: dict[tuple[str, str | None], list[Report]] = {}
    for report in document.reports:
        host = report.source.host
        by_host.setdefault((report.source.name if host else name, host), []).append(report)
    nodes = [
        Node(name=host or name, host=host, file=file, output=Output(text, reports))
        for (file, host), reports in by_host.items()
    ]
    lost = {(each.file, each.host): Node.of_lost(each) for each in document.lost or ()}
    # A node that a later run lost has logs too.
    nodes = [
        replace(node, lost=later.lost, named_at=later.named_at)
        if node.host and (later := lost.pop((node.file, node.host), None))
        else node
        for node in nodes
    ]
    nodes += lost.values()
    return nodes or [Node(name=name, file=name, output=Output(text, []))]


def is_fleet(nodes: Sequence[Node]) -> bool:
    return any(node.host for node in nodes)


def in_text_order(nodes: Sequence[Node]) -> list[tuple[Node, int]]:
    """Each report, as its node and its index there. Listings come last, so that they renumber no log."""
    logs = [(node, index) for node in nodes for index in range(len(node.output.reports))]

    def place(log: tuple[Node, int]) -> tuple[bool, int]:
        node, report = log[0], log[0].output.reports[log[1]]
        return Machine(report).is_listing, node.line(report.source.first_line) or 0

    is_one_transcript = len({node.file for node in nodes}) == 1 and any(node.numbers for node in nodes)
    return sorted(logs, key=place) if is_one_transcript else logs


def each_report(nodes: Sequence[Node]) -> Iterator[Report]:
    return (node.placed(node.output.reports[index]) for node, index in in_text_order(nodes))


def reports_of(nodes: Sequence[Node]) -> list[Report]:
    """Never none."""
    if not (reports := list(each_report(nodes))):
        raise no_log_error(nodes)
    return reports


def no_log_error(nodes: Sequence[Node]) -> NoLogError:
    first = nodes[0]
    why = f"no node gave a log; {first.name}: {first.lost}" if first.host else _why_no_log(first.output.text)
    return NoLogError(f"{first.file}: {why}")


def all_lost(nodes: Sequence[Node]) -> list[str]:
    """A message, if no node gave a log. That is bad input, except to `check`."""
    return [str(no_log_error(nodes))] if nodes and not any(node.output.reports for node in nodes) else []


def reports_in(text: str, name: str) -> list[Report]:
    """The reports in a log, a page, a fleet's output or a snapshot. Never none."""
    return reports_of(nodes_in(text, name))


def read_reports(path: str | os.PathLike[str]) -> list[Report]:
    return reports_in(read_text(path), display_name(path))


def read_nodes(
    paths: Sequence[str], is_telling: Callable[[Node], object] = lambda _: False, is_a_gate: bool = False
) -> Fleet:
    """One file is a fleet if it names hosts. Several files, or a folder, are one always."""
    if len(paths) == 1 and not os.path.isdir(paths[0]):
        nodes = nodes_in(read_text(paths[0]), display_name(paths[0]))
        if not is_fleet(nodes):
            return Fleet(nodes, [])
        from clparse.inputs.fleets import told_apart

        return Fleet(told_apart(nodes), [])
    from clparse.inputs.fleets import read_fleet

    nodes, unreadable = read_fleet(paths, is_telling=is_telling, is_a_gate=is_a_gate)
    return Fleet([replace(node, host=node.host or node.name) for node in nodes], unreadable)


def _why_no_log(text: str) -> str:
    if not text or text.isspace():
        return "is empty"
    if "\0" in text[:4096]:
        return "is a binary file, not a log"
    if unread := next((what for sign, what in _UNREAD.items() if re.search(sign, text)), None):
        return f"holds {unread}; run clinfo and use its output"
    if text.lstrip()[0] in "{[" and text.rstrip()[-1] in "}][":
        return (
            "is JSON, but not from clinfo --json or OpenCL Caps Viewer, and not a clparse snapshot that holds a report"
        )
    if '"schema_version"' in text and '"reports"' in text:
        return "holds a snapshot among other text; give it a file of its own, as `clparse live -o FILE` does"
    return "holds no clinfo or deviceQuery log"
