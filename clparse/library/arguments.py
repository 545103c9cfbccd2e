"""The forms in which a caller may give logs and lists. No string is guessed to be a path or to be text."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from clparse.base.errors import ClparseError
from clparse.inputs import NoLogError, read_nodes
from clparse.inputs.nodes import Fleet, Node, Output
from clparse.model import Report

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]
Logs = Report | Path | Iterable[Report | Path]
T = TypeVar("T")
_TAKE_A_PATH = "`load`, `load_all` and `diagnose` take a path"


def expect(given: T, what: str, *types: type) -> T:
    if not isinstance(given, types):
        raise ClparseError(f"expected {what}, not {given!r:.100}")
    return given


def listed(given: object) -> list[Any]:
    """A lone string or path is a list of one, and no list of letters. Nor is a mapping a list of its keys."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        return [given] if given else []
    return list(given)


def path_of(given: Path) -> str:
    """No shell has seen it, so `~` is still to be expanded."""
    path = os.fsdecode(expect(given, "a path", str, bytes, os.PathLike))
    if os.path.exists(path):
        return path
    if "\n" in path:
        raise ClparseError("a string here is a file's path, and this one is text; `loads` and `triage` take text")
    return os.path.expanduser(path)


def paths_of(given: Paths) -> list[str]:
    return list(map(path_of, listed(given)))


@contextmanager
def as_text(given: object) -> Iterator[None]:
    """Only a string that has failed as text is seen to be the name of a file."""
    if not isinstance(given, str):
        raise ClparseError(f"expected text, not {type(given).__name__}; {_TAKE_A_PATH}")
    try:
        yield
    except NoLogError as error:
        if os.path.isfile(given):
            raise ClparseError(f"expected text, not the name {given}; {_TAKE_A_PATH}") from error
        raise


def nodes_of(given: Logs, is_telling: Callable[[Node], object] = lambda _: False) -> list[Node]:
    """Paths are read as a command reads them. Reports of one text are a page's logs, and those of several a fleet."""
    paths, reports = paths_or_reports(given)
    if paths:
        return readable(read_nodes(paths, is_telling, is_a_gate=True))
    by_origin: dict[object, list[Report]] = {}
    for report in reports:
        # Every live report has the same name.
        origin = id(report) if report.environment else (report.source.name, report.source.host)
        by_origin.setdefault(origin, []).append(report)
    if len(by_origin) == 1:
        return [_node(reports, reports[0].source.name, None)]
    return [replace(node, host=node.host or node.name) for node in _named(list(by_origin.values()))]


def machines_of(given: Logs) -> list[Node]:
    """For a matrix, in which each file and each report is a machine."""
    from clparse.inputs.fleets import read_fleet

    paths, reports = paths_or_reports(given)
    return readable(read_fleet(paths, is_a_gate=True)) if paths else _named([[report] for report in reports])


def paths_or_reports(given: Logs) -> tuple[list[str], list[Report]]:
    items = listed(given)
    if items and all(isinstance(each, Report) for each in items):
        return [], items
    if items and all(isinstance(each, str | os.PathLike) for each in items):
        return paths_of(items), []
    raise ClparseError(f"expected paths or reports, all of one kind, not {given!r:.100}")


def readable(fleet: Fleet) -> list[Node]:
    """A command would go on and exit 2. A result that left a file out could be taken for the whole."""
    if fleet.unreadable:
        raise ClparseError("\n".join(fleet.unreadable))
    return fleet.nodes


def _named(machines: list[list[Report]]) -> list[Node]:
    """Each after its host, or else its file."""
    from clparse.inputs.fleets import short_names, told_apart

    nodes = []
    for own, stem in zip(machines, short_names([own[0].source.name for own in machines]), strict=True):
        host, environment = own[0].source.host, own[0].environment
        nodes.append(_node(own, host or (environment and environment.host) or stem, host))
    return told_apart(nodes)


def _node(reports: list[Report], name: str, host: str | None) -> Node:
    return Node(name=name, host=host, file=reports[0].source.name, output=Output("", reports))
