"""Checks the arguments of the public functions. No string is guessed to be a path or to be text."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import Any, TypeVar, get_args

from clparse.api.inputs import Files, Reports
from clparse.model import Report
from clparse.model.errors import ClparseError, not_among
from clparse.parse.files import NoLogError

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]
T = TypeVar("T")
_TAKE_A_PATH = "`load`, `load_all` and `diagnose` take a path"


def expect(given: T, what: str, *types: type) -> T:
    """Return the argument if it has one of the types, and raise otherwise."""
    if not isinstance(given, types):
        raise ClparseError(f"expected {what}, not {given!r:.100}")
    return given


def one_of(given: T, what: str, choices: Any) -> T:
    """Return the argument if it is None or among a `Literal`'s values, and raise otherwise."""
    if given is not None and given not in get_args(choices):
        raise ClparseError(not_among(what, given, get_args(choices)))
    return given


def listed(given: object) -> list[Any]:
    """Return the argument as a list. A lone string, path or mapping is a list of one."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        return [given] if given else []
    return list(given)


def path_of(given: Path) -> str:
    """Return a path as a string, with `~` expanded, since no shell has seen it."""
    path = os.fsdecode(expect(given, "a path", str, bytes, os.PathLike))
    if os.path.exists(path):
        return path
    if "\n" in path:
        raise ClparseError("expected a path, not text; `loads` and `triage` take text")
    return os.path.expanduser(path)


def paths_of(given: Paths) -> list[str]:
    """Return one path or several as a list of strings."""
    return list(map(path_of, listed(given)))


def log_of(given: int | str | None) -> str | None:
    """Return a log's number or a node's name as the command line would give it."""
    return None if given is None else str(expect(given, "a log's number or a node's name", Integral, str))


def input_of(given: object) -> Files | Reports:
    """Return paths or reports as a command's input."""
    items = listed(given)
    if items and all(isinstance(each, Report) for each in items):
        return Reports(items)
    if items and all(isinstance(each, str | os.PathLike) for each in items):
        return Files(paths_of(items))
    raise ClparseError(f"expected paths or reports, all of one kind, not {given!r:.100}")


@contextmanager
def as_text(given: object) -> Iterator[None]:
    """Refuse what is no text. A string that holds no log and names a file gets a hint."""
    if not isinstance(given, str):
        raise ClparseError(f"expected text, not {type(given).__name__}; {_TAKE_A_PATH}")
    try:
        yield
    except NoLogError as error:
        if os.path.isfile(given):
            raise ClparseError(f"expected text, not the name {given}; {_TAKE_A_PATH}") from error
        raise
