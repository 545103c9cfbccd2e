"""Reads and checks the `.table` data files: columns split by `|`, comments after `#` and a space."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise, zip_longest
from operator import itemgetter
from pathlib import Path

Row = dict[str, str]
# Whether a cell may hold this text.
Check = Callable[[str], object]


class TableError(ValueError):
    """A fault in clparse's own data."""


def anything(_: str) -> bool:
    """Accept any cell."""
    return True


def one_of(*values: str) -> Check:
    """Return a check that a cell is one of these values."""
    return frozenset(values).__contains__


def words_of(values: Collection[str]) -> Check:
    """Return a check that each word of a cell is one of these values."""
    return lambda cell: all(map(values.__contains__, cell.split()))


def like(pattern: str) -> Check:
    """Return a check that a cell matches a pattern."""
    return re.compile(pattern).fullmatch


def read_table(path: Path, columns: Mapping[str, Check], key: Sequence[str]) -> list[Row]:
    """Read and check a table. Cells left off the end of a row are empty.

    The rows are sorted by their `key`, so that their order in the file can mean nothing.
    """
    header, *body = _cells(path)
    if header != list(columns):
        raise TableError(f"{path}: the columns must be {'|'.join(columns)}")
    identity = itemgetter(*key)
    rows = [dict(zip_longest(header, cells, fillvalue="")) for cells in body]
    if too_long := [row for row in rows if len(row) > len(columns)]:
        raise TableError(f"{path}: too many cells in the row of {identity(too_long[0])}")
    rows.sort(key=identity)
    for column, is_valid in columns.items():
        for value in {row[column] for row in rows}:
            if not is_valid(value):
                raise TableError(f"{path}: {column} cannot be {value!r}")
    for first, second in pairwise(map(identity, rows)):
        if first == second:
            raise TableError(f"{path}: a row repeats the {' and '.join(key)} of another: {first}")
    return rows


def read_column(path: Path, column: str) -> list[str]:
    """Read one column, unchecked, as an index of a table that may never be needed."""
    header, *body = _cells(path)
    return list(map(itemgetter(header.index(column)), body))


def _cells(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split("|") for line in lines if line[:2] not in ("", "# ", "#")]
