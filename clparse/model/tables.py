"""Reads and checks the `.table` data files: columns split by `|`, comments after `#` and a space."""

import csv
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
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
    reader = _reader(path)
    if reader.fieldnames != list(columns):
        raise TableError(f"{path}: the columns must be {'|'.join(columns)}")
    identity = itemgetter(*key)
    rows = sorted(reader, key=identity)
    for row in rows:
        if len(row) > len(columns):
            raise TableError(f"{path}: too many cells in the row of {identity(row)}")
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
    return [row[column] for row in _reader(path)]


def _reader(path: Path) -> "csv.DictReader[str]":
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line[:2] not in ("", "# ", "#")]
    return csv.DictReader(lines, delimiter="|", quoting=csv.QUOTE_NONE, restval="")
