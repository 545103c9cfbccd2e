"""Says which cells of some columns differ from each other and, in a sequence, whether as a loss or a gain.

A page does the same for whichever columns are on screen, in `render/templates/marks.js`.
"""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from clparse.diff.tolerances import Tolerances
from clparse.matrix.cells import FAILED, FORMATS, HEADLINES, Key, Span, property_of, value_at
from clparse.matrix.columns import Column, Comparison


class Mark(NamedTuple):
    """How a cell differs. `note` is the message of the finding that says so, if there is one."""

    kind: Literal["differs", "loss", "gain"]
    note: str = ""


def row_keys(columns: Sequence[Column]) -> set[Key]:
    """Return the rows in which any of the columns has something. A set has a row for each member."""
    keys = set[Key]().union(*(column.cells for column in columns))
    sets = [key for key in keys if not key[1] and property_of(key[0]).is_set]
    for key in sets:
        values = {column.cells.get(key) for column in columns}
        keys |= {(key[0], member) for value in values if isinstance(value, frozenset) for member in value}
        if FAILED not in values:
            keys.remove(key)
    with_items = {name for name, item in keys if item}
    return {key for key in keys if key[1] or key[0] not in with_items}


def marks_in(key: Key, columns: Sequence[Column], comparison: Comparison) -> dict[int, Mark]:
    """Return one row's marks by column index. A failed query is marked where another column has an answer."""
    if len({value_at(column.cells, key) for column in columns} - {None}) < 2:
        return {}
    marks, failed = {}, []
    baselines: dict[int, Column] = {}
    for index, column in enumerate(columns):
        value = value_at(column.compared, key)
        if value is FAILED:
            failed.append(index)
        elif value is not None:
            baseline = baselines.setdefault(column.position, column)
            if differ(key, baseline, column, comparison.tolerances):
                marks[index] = direction(key, baseline, column) if comparison.is_sequence else Mark("differs")
            if comparison.is_sequence:
                baselines[column.position] = column
    return marks | {index: Mark("differs") for index in failed if columns[index].position in baselines}


def has_marks(columns: Sequence[Column], comparison: Comparison) -> bool:
    """Return whether anything differs among the columns."""
    return any(marks_in(key, columns, comparison) for key in row_keys(columns))


def differ(key: Key, first: Column, second: Column, tolerances: Tolerances) -> bool:
    """Return whether two known values differ. The tolerance is for one model's wobble, and not for two models."""
    if value_at(first.compared, key) != value_at(second.compared, key):
        return True
    values = value_at(first.cells, key), value_at(second.cells, key)
    if values[0] == values[1]:
        return False
    tolerance = tolerances.of(property_of(key[0]))
    if not tolerance or (first.model and second.model and first.model != second.model):
        return True
    # Both are near the fleet's usual value, and may still be far from each other.
    lower, higher = sorted(map(range_of, values))
    return (higher.least - lower.most) * 100 >= higher.least * tolerance


def range_of(value: Hashable) -> Span:
    """Return a number, or a group's range of numbers, as a range."""
    assert isinstance(value, int | Span)
    return value if isinstance(value, Span) else Span(value, value)


def direction(key: Key, old: Column, new: Column) -> Mark:
    """Return the mark for a value that differs from an earlier log's, as `diff` of the two logs judged it."""
    if found := new.findings.get(old.side, {}).get(key):
        if found.kind == "improvement":
            return Mark("gain", found.message)
        return Mark("loss" if found.kind == "regression" or found.fails else "differs", found.message)
    # No finding is about a single image format, or about a capability that comes with the OpenCL version.
    value = value_at(new.cells, key)
    if key[0] in (*HEADLINES, FORMATS) and isinstance(value, bool):
        return Mark("gain" if value else "loss")
    return Mark("differs")
