"""Lays a comparison out for JSON and CSV: a column for each group or log, and further rows for each device."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from clparse.matrix import Matrix
from clparse.matrix.cells import Span
from clparse.matrix.columns import Column, Side
from clparse.render.table import UNKNOWN, Cell, by_position, rows_of

_NOT_SHOWN = Cell(None, UNKNOWN)


@dataclass(frozen=True, kw_only=True)
class DataRow:
    """One property of one device. `values` has None if unknown, and the least where a group's nodes vary."""

    device: str
    property: str
    item: str | None = None
    title: str
    values: list[Any]
    most: list[Any] | None = None  # the greatest values, where a group's nodes vary
    cells: list[str]
    differs: bool


@dataclass(frozen=True, kw_only=True)
class DataTable:
    """The `table` of a matrix's JSON."""

    columns: list[str]
    rows: list[DataRow]


def tabulate(matrix: Matrix) -> DataTable:
    """Return a matrix's table, with the rows that are about whole logs first."""
    comparison, everything = matrix.comparison, matrix.everything
    rows = [row for row in _of_the_logs(comparison.sides) if everything or row.differs]
    positions = by_position(comparison.columns)
    names = [_name(columns) for columns in positions]
    for number, (name, columns) in enumerate(zip(names, positions, strict=True), 1):
        for line in rows_of(columns, comparison, everything):
            cells = [_NOT_SHOWN] * len(comparison.sides)
            for column, cell in zip(columns, line.cells, strict=True):
                cells[column.side] = cell
            varies = any(isinstance(cell.value, Span) for cell in cells)
            row = DataRow(
                device=f"{name} #{number}" if names.count(name) > 1 else name,
                property=line.key[0],
                item=line.key[1] or None,
                title=line.title,
                values=[_plain(cell.value, 0) for cell in cells],
                most=[_plain(cell.value, 1) for cell in cells] if varies else None,
                cells=[cell.text for cell in cells],
                differs=line.differs,
            )
            rows.append(row)
    return DataTable(columns=[side.label for side in comparison.sides], rows=rows)


def _name(columns: list[Column]) -> str:
    """Name a position after its device, unless different models share it."""
    if len({column.model for column in columns} - {""}) > 1:
        return "device"
    return next(column.device.name for column in columns if column.device)


def _plain(value: Hashable, end: int) -> Any:
    return value[end] if isinstance(value, Span) else list(value) if isinstance(value, tuple) else value


def _of_the_logs(sides: list[Side]) -> Iterator[DataRow]:
    if any(side.lost for side in sides):
        reasons = [side.lost for side in sides]
        cells = [reason or "" for reason in reasons]
        yield DataRow(device="", property="lost", title="gave no log", values=reasons, cells=cells, differs=True)
    whole = [None if side.lost else side.is_whole for side in sides]
    cells = [UNKNOWN if each is None else "yes" if each else "no" for each in whole]
    yield DataRow(device="", property="complete", title="whole log", values=whole, cells=cells, differs=False in whole)
