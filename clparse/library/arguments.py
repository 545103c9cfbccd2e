"""The forms in which a caller may give logs and lists. No string is guessed to be a path or to be text."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from clparse.base.errors import ClparseError
from clparse.inputs import NoLogError, read_nodes
from clparse.inputs.nodes import Fleet, Node, Output
from clparse.model import Report

Path = str | os.PathLike[str]
Logs = Report | Path | Sequence[Report] | Sequence[Path]
_TAKE_A_PATH = "`load`, `load_all` and `diagnose` take a path"


def listed(given: object) -> list[Any]:
    """A lone string or path is a list of one, and no list of letters."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given] if given else []
    return list(given)


def path_of(given: Path) -> str:
    path = os.fspath(given)
    if isinstance(path, str) and "\n" in path and not os.path.exists(path):
        raise ClparseError("a string here is a file's path, and this one is text; `loads` and `triage` take text")
    return path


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
    """Paths are read as a command reads them. Reports are one page's logs, unless there are several, of named hosts."""
    paths, reports = paths_or_reports(given)
    if paths:
        return readable(read_nodes(paths, is_telling))
    by_host: dict[str | None, list[Report]] = {}
    for report in reports:
        by_host.setdefault(report.source.host if reports[1:] else None, []).append(report)
    return [_node(own, host or own[0].source.name, host) for host, own in by_host.items()]


def machines_of(given: Logs) -> list[Node]:
    """For a matrix, in which each file and each report is a machine."""
    from clparse.inputs.fleets import files_in, read_fleet, short_names, told_apart

    paths, reports = paths_or_reports(given)
    if paths:
        return readable(read_fleet(files_in(paths)))
    stems = short_names([report.source.name for report in reports])
    hosts = [report.source.host or (report.environment.host if report.environment else "") for report in reports]
    names = [host or stem for host, stem in zip(hosts, stems, strict=True)]
    return told_apart([_node([report], name, None) for report, name in zip(reports, names, strict=True)])


def paths_or_reports(given: Logs) -> tuple[list[str], list[Report]]:
    items = listed(given)
    if items and all(isinstance(each, Report) for each in items):
        return [], items
    if items and all(isinstance(each, str | os.PathLike) for each in items):
        return list(map(path_of, items)), []
    raise ClparseError(f"expected paths or reports, not {given!r:.100}")


def readable(fleet: Fleet) -> list[Node]:
    """A command would go on and exit 2. A result that left a file out could be taken for the whole."""
    if fleet.unreadable:
        raise ClparseError("\n".join(fleet.unreadable))
    return fleet.nodes


def _node(reports: list[Report], name: str, host: str | None) -> Node:
    return Node(name=name, host=host, file=reports[0].source.name, output=Output("", reports))
