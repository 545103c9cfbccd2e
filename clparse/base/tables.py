"""Reads and checks the `.table` data files: columns split by `|`, comments after `#` and a space."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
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
    return lambda cell: all(word in values for word in cell.split())


def like(pattern: str) -> Check:
    return re.compile(pattern).fullmatch


def read_table(path: Path, columns: Mapping[str, Check], key: Sequence[str]) -> list[Row]:
    """The rows in the order of their `key`, so that their order in the file can mean nothing.

    Cells left off the end of a row are empty.
    """
    numbered = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    (_, header), *body = ((number, line) for number, line in numbered if line and line[:2] not in ("# ", "#"))
    if header.split("|") != list(columns):
        raise TableError(f"{path}: the columns must be {'|'.join(columns)}")
    rows: dict[tuple[str, ...], Row] = {}
    for number, line in body:
        cells = line.split("|")
        if len(cells) > len(columns):
            raise TableError(f"{path}:{number}: too many cells")
        row = dict(zip(columns, cells + [""] * len(columns), strict=False))
        for column, is_valid in columns.items():
            if not is_valid(row[column]):
                raise TableError(f"{path}:{number}: {column} cannot be {row[column]!r}")
        if rows.setdefault(tuple([row[column] for column in key]), row) is not row:
            raise TableError(f"{path}:{number}: repeats the {' and '.join(key)} of another row")
    return [rows[identity] for identity in sorted(rows)]
