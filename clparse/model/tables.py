"""Reads and checks the `.table` data files: columns split by `|`, comments after `#` and a space."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import filterfalse, pairwise, repeat
from operator import itemgetter
from pathlib import Path

Row = dict[str, str]
# Whether a cell may hold this text.
Check = Callable[[str], object]


class TableError(ValueError):
    """A fault in clparse's own data."""


def anything(_: str) -> bool:
    return True


def one_of(*values: str) -> Check:
    return frozenset(values).__contains__


def words_of(values: Collection[str]) -> Check:
    return lambda cell: all(map(values.__contains__, cell.split()))


def like(pattern: str) -> Check:
    return re.compile(pattern).fullmatch


def read_table(path: Path, columns: Mapping[str, Check], key: Sequence[str]) -> list[Row]:
    """The rows in the order of their `key`, so that their order in the file can mean nothing.

    Cells left off the end of a row are empty.
    """
    header, *body = (line.split("|") for line in _lines(path))
    if header != list(columns):
        raise TableError(f"{path}: the columns must be {'|'.join(columns)}")
    for cells in body:
        if len(cells) > len(header):
            raise TableError(f"{path}: too many cells in {'|'.join(cells)}")
        cells += [""] * (len(header) - len(cells))
    for (column, is_valid), values in zip(columns.items(), zip(*body, strict=True), strict=False):
        for value in filterfalse(is_valid, dict.fromkeys(values)):
            raise TableError(f"{path}: {column} cannot be {value!r}")
    identity = itemgetter(*map(header.index, key))
    body.sort(key=identity)
    for first, second in pairwise(map(identity, body)):
        if first == second:
            raise TableError(f"{path}: a row repeats the {' and '.join(key)} of another: {first}")
    return list(map(dict, map(zip, repeat(header), body)))


def read_column(path: Path, column: str) -> list[str]:
    """Unchecked, for an index of a table that may never be needed."""
    header, *body = _lines(path)
    index = header.split("|").index(column)
    return [line.split("|", index + 1)[index] for line in body]


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_bytes().decode().splitlines() if line[:2] not in ("", "# ", "#")]
