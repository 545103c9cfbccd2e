"""Lays a comparison out as one table for people, with a column for each device."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from clparse.matrix.cells import FAILED, HEADLINES, PRESENT, Key, Span, does_not_apply, property_of, value_at
from clparse.matrix.columns import Column, Comparison, Side, fingerprint
from clparse.matrix.marks import has_marks, marks_in, row_keys
from clparse.matrix.phrases import times
from clparse.model.facts import Known
from clparse.model.hardware.placeholders import placeholders
from clparse.model.hardware.releases import driver_release
from clparse.model.properties import Property
from clparse.model.properties.values import format_value
from clparse.render.table_sections import row_order, section_of

UNKNOWN, NOT_APPLICABLE = "?", "n/a"


class Cell(NamedTuple):
    """One value as it is shown. `value` is None where it is unknown, and `note` then says why."""

    value: Hashable
    text: str
    note: str = ""
    mark: str = ""  # the `kind` of its `Mark`


class Row(NamedTuple):
    """One property, or one flag or member of it, across the columns."""

    key: Key
    cells: list[Cell]

    @property
    def differs(self) -> bool:
        """Whether any cell is marked."""
        return any(cell.mark for cell in self.cells)

    @property
    def section(self) -> str:
        """The heading that it stands under."""
        return section_of(self.key[0])

    @property
    def title(self) -> str:
        """Its name for a person."""
        return f"{property_of(self.key[0]).title} {self.key[1]}".strip()


class Heading(NamedTuple):
    """A column, and what stands above it."""

    column: Column
    side: Side
    device: str
    driver: str = ""
    twins: int = 1  # the number of devices that share the column


class ComparisonTable(NamedTuple):
    """The columns that there is room for, and their rows."""

    headings: list[Heading]
    rows: list[Row]
    legend: str  # what a marked cell differs from
    is_sequence: bool
    hidden_columns: int


def lay_out(comparison: Comparison, everything: bool, most_columns: int) -> ComparisonTable:
    """Return the table. Unless `everything`, it has only the rows and the positions in which something differs."""
    headings = headings_of(comparison, everything)
    shown = _choose_columns(headings, comparison, most_columns)
    columns = [heading.column for heading in shown]
    rows = [row for row in rows_of(columns, comparison, everything) if row.differs or row.key[0] != PRESENT]
    legend = "the column before" if comparison.is_sequence else "the first column"
    if len({column.position for column in columns}) > 1:
        legend += " for that device"
    return ComparisonTable(shown, rows, legend, comparison.is_sequence, len(headings) - len(shown))


def headings_of(comparison: Comparison, everything: bool) -> list[Heading]:
    """Return the columns in order, with twins as one. In a collection, all are at one position."""
    if comparison.is_collection:
        devices = sorted((each for each in comparison.columns if each.device), key=lambda each: each.side)
        blocks = [[replace(column, position=0)] for column in devices]
    else:
        blocks = [each for each in by_position(comparison.columns) if everything or has_marks(each, comparison)]
    twins: dict[Hashable, list[list[Column]]] = {}
    for block in blocks:
        twins.setdefault(tuple((each.side, fingerprint(each.cells)) for each in block), []).append(block)
    return [_heading(column, len(same), comparison.sides[column.side]) for same in twins.values() for column in same[0]]


def by_position(columns: Sequence[Column]) -> list[list[Column]]:
    """Group columns by position, each group in the order of the sides."""
    positions: dict[int, list[Column]] = {}
    for column in sorted(columns, key=lambda column: (column.position, column.side)):
        positions.setdefault(column.position, []).append(column)
    return list(positions.values())


def _heading(column: Column, count: int, side: Side) -> Heading:
    device = column.device
    if device is None:
        return Heading(column, side, "no such device" if column.cells else "not shown")
    driver = ", ".join(filter(None, (driver_release(device), device.platform.name)))
    return Heading(column, side, times(count, device.name), driver, count)


def _choose_columns(headings: list[Heading], comparison: Comparison, most: int) -> list[Heading]:
    """Choose the columns that differ, each with the one that it differs from, and then any others that fit."""
    chosen: dict[int, None] = {}
    for index in chain(_differing_pairs([each.column for each in headings], comparison), range(len(headings))):
        if len(chosen) == min(most, len(headings)):
            break
        chosen[index] = None
    return [headings[index] for index in sorted(chosen)]


def _differing_pairs(columns: list[Column], comparison: Comparison) -> Iterator[int]:
    baselines: dict[int, int] = {}
    for index, column in enumerate(columns):
        baseline = baselines.setdefault(column.position, index)
        # A device that a fleet's node lacks is told in words already.
        if (column.device or comparison.is_sequence) and has_marks([columns[baseline], column], comparison):
            yield from (baseline, index)
        if comparison.is_sequence and column.cells:
            baselines[column.position] = index


def rows_of(columns: Sequence[Column], comparison: Comparison, everything: bool) -> Iterator[Row]:
    """Yield the rows that differ among these columns or, with `everything`, all."""
    for key in sorted(row_keys(columns), key=row_order):
        marks = marks_in(key, columns, comparison)
        # Equal versions of extensions say little.
        if marks or (everything and property_of(key[0]).better != "revisions"):
            cells = cells_of(key, columns, comparison.sides)
            for index, mark in marks.items():
                cells[index] = cells[index]._replace(mark=mark.kind)
            yield Row(key, cells)


def cells_of(key: Key, columns: Sequence[Column], sides: Sequence[Side]) -> list[Cell]:
    """Return one row's cells, without marks."""
    values = [value_at(column.cells, key) for column in columns]
    texts = _texts(property_of(key[0]), values)
    cells = []
    for column, value in zip(columns, values, strict=True):
        if value is None or value is FAILED:
            cells.append(_unknown(key[0], column, has_failed=value is FAILED))
        elif count := column.shown_by.get(key) or column.shown_by.get((key[0], "")):
            text = f"{texts[value]} ({count} of {len(sides[column.side].members)})"
            cells.append(Cell(value, text, "the other logs do not say"))
        else:
            cells.append(Cell(value, texts[value], _why_not_compared(key, column)))
    return cells


def _texts(prop: Property, values: list[Hashable]) -> dict[Hashable, str]:
    """Format each value, in exact figures where rounding would make two look alike."""
    distinct: set[Any] = set(values) - {None, FAILED}
    spans = {each for each in distinct if isinstance(each, Span)}
    single = (distinct - spans).union(*spans)
    texts = {each: format_value(prop, list(each) if isinstance(each, tuple) else each) for each in single}
    uses = Counter(texts.values())
    texts = {each: f"{each} {prop.of}" if uses[text] > 1 else text for each, text in texts.items()}
    return texts | {span: f"{texts[span.least]} to {texts[span.most]}" for span in spans}


def _why_not_compared(key: Key, column: Column) -> str:
    if key[1] or key in column.compared or not column.device:
        return ""
    return "not compared: " + placeholders(column.device).get(key[0], "text is missing, so it may be another device's")


def _unknown(name: str, column: Column, has_failed: bool) -> Cell:
    device = column.device
    if device is None:
        return Cell(None, NOT_APPLICABLE, "no such device") if column.cells else Cell(None, UNKNOWN, "not shown")
    if name not in HEADLINES and does_not_apply(device, property_of(name)):
        return Cell(None, NOT_APPLICABLE, "this query needs a version or a feature that the device lacks")
    fact = device.fact(name)
    reason = "not shown in this log" if isinstance(fact, Known) else fact.reason
    return Cell(None, "failed" if has_failed else UNKNOWN, reason)
