"""A comparison for programs: a column for each group or log, and rows for each position."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from clparse.matrix import Matrix
from clparse.matrix.cells import Span
from clparse.matrix.columns import Column, Side
from clparse.model.hardware.identity import stable_name
from clparse.render.table import UNKNOWN, Cell, by_position, lines

_NOT_SHOWN = Cell(None, UNKNOWN)


@dataclass(frozen=True, kw_only=True)
class Row:
    """`values` has None where a log does not say. Where a group's nodes vary, it has the least and `most` the most."""

    device: str
    property: str
    item: str | None = None
    title: str
    values: list[Any]
    most: list[Any] | None = None
    cells: list[str]
    differs: bool


@dataclass(frozen=True, kw_only=True)
class Table:
    columns: list[str]
    rows: list[Row]


def tabulate(matrix: Matrix) -> Table:
    comparison, everything = matrix.comparison, matrix.everything
    rows = [row for row in _of_the_logs(comparison.sides) if everything or row.differs]
    positions = by_position(comparison.columns)
    names = [_name(columns) for columns in positions]
    for number, (name, columns) in enumerate(zip(names, positions, strict=True), 1):
        for line in lines(columns, comparison, everything):
            cells = [_NOT_SHOWN] * len(comparison.sides)
            for column, cell in zip(columns, line.cells, strict=True):
                cells[column.side] = cell
            varies = any(isinstance(cell.value, Span) for cell in cells)
            row = Row(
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
    return Table(columns=[side.label for side in comparison.sides], rows=rows)


def _name(columns: list[Column]) -> str:
    """The position's device, unless devices of several names share the position."""
    devices = [column.device for column in columns if column.device]
    names = {stable_name(device.text("CL_DEVICE_NAME")) for device in devices} - {""}
    return "device" if len(names) > 1 else devices[0].name


def _plain(value: Hashable, end: int) -> Any:
    return value[end] if isinstance(value, Span) else list(value) if isinstance(value, tuple) else value


def _of_the_logs(sides: list[Side]) -> Iterator[Row]:
    if any(side.lost for side in sides):
        reasons = [side.lost for side in sides]
        cells = [reason or "" for reason in reasons]
        yield Row(device="", property="lost", title="gave no log", values=reasons, cells=cells, differs=True)
    whole = [None if side.lost else side.is_whole for side in sides]
    cells = [UNKNOWN if each is None else "yes" if each else "no" for each in whole]
    yield Row(device="", property="complete", title="whole log", values=whole, cells=cells, differs=False in whole)
