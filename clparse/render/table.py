"""Devices side by side, for a person: one table, with a column for each device."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from clparse.matrix.cells import FAILED, FORMATS, HEADLINES, PRESENT, Key, Span, at, does_not_apply, row_of
from clparse.matrix.columns import Column, Comparison, Side, fingerprint
from clparse.model.facts import Known
from clparse.model.hardware.releases import driver_release
from clparse.model.properties import Property
from clparse.model.properties.values import format_value
from clparse.render.table_sections import place_of, section_of

Mark = Literal["", "differs", "loss", "gain"]

UNKNOWN, NOT_APPLICABLE = "?", "n/a"
_MARKS: dict[str, Mark] = {"regression": "loss", "improvement": "gain"}


class Cell(NamedTuple):
    """`value` is None where it is unknown, and `note` then says why."""

    value: Hashable
    text: str
    mark: Mark = ""
    note: str = ""


class Line(NamedTuple):
    """`levels` are what is compared: values within the tolerance have the same one."""

    key: Key
    cells: list[Cell]
    levels: list[Hashable]
    differs: bool

    @property
    def section(self) -> str:
        return section_of(self.key[0])

    @property
    def title(self) -> str:
        return f"{row_of(self.key[0]).title} {self.key[1]}".strip()


class Heading(NamedTuple):
    """`place` is the side's among all the sides."""

    side: Side
    place: int
    position: int
    device: str
    driver: str = ""
    has_device: bool = False


class ComparisonTable(NamedTuple):
    headings: list[Heading]
    lines: list[Line]
    in_steps: bool


def lay_out(comparison: Comparison, everything: bool) -> ComparisonTable:
    """Twins share a column. Without `everything`, it has only the rows and positions in which something differs."""
    twins: dict[Hashable, list[list[Column]]] = {}
    for columns in by_position(comparison.columns):
        if everything or any(_marks(key, columns, comparison) for key in _keys(columns)):
            identity = tuple((each.side, fingerprint(each.cells), tuple(each.findings)) for each in columns)
            twins.setdefault(identity, []).append(columns)
    shown = [(column, len(positions)) for positions in twins.values() for column in positions[0]]
    headings = [_heading(column, count, comparison.sides[column.side]) for column, count in shown]
    found = lines([column for column, _ in shown], comparison, everything)
    return ComparisonTable(
        headings, [line for line in found if line.differs or line.key[0] != PRESENT], comparison.in_steps
    )


def by_position(columns: Sequence[Column]) -> list[list[Column]]:
    positions: dict[int, list[Column]] = {}
    for column in sorted(columns, key=lambda column: (column.position, column.side)):
        positions.setdefault(column.position, []).append(column)
    return list(positions.values())


def _heading(column: Column, count: int, side: Side) -> Heading:
    device = column.device
    if device is None:
        return Heading(side, column.side, column.position, "no such device" if column.cells else "not shown")
    driver = ", ".join(filter(None, (driver_release(device), device.platform.name)))
    return Heading(side, column.side, column.position, f"{count} x " * (count > 1) + device.name, driver, True)


def lines(columns: Sequence[Column], comparison: Comparison, everything: bool) -> Iterator[Line]:
    """`columns` are in the order of their positions."""
    for key in sorted(_keys(columns), key=place_of):
        marks = _marks(key, columns, comparison)
        # Equal versions of extensions say little.
        if marks or (everything and row_of(key[0]).better != "revisions"):
            values = [at(column.cells, key) for column in columns]
            texts = _texts(row_of(key[0]), values)
            cells = [
                _cell(key, column, value, texts, marks.get(index, ""), comparison.sides[column.side])
                for index, (column, value) in enumerate(zip(columns, values, strict=True))
            ]
            yield Line(key, cells, [at(column.levels, key) for column in columns], bool(marks))


def _keys(columns: Sequence[Column]) -> set[Key]:
    """A set has a row for each member."""
    keys = set[Key]().union(*(column.cells for column in columns))
    for key in [key for key in keys if not key[1] and row_of(key[0]).is_set]:
        sets = {held for column in columns if isinstance(held := column.cells.get(key), frozenset)}
        keys |= {(key[0], member) for held in sets for member in held}
    itemised = {name for name, item in keys if item}
    return {key for key in keys if key[1] or not (key[0] in itemised or _is_empty_set(key, columns))}


def _is_empty_set(key: Key, columns: Sequence[Column]) -> bool:
    return row_of(key[0]).is_set and not any(column.cells.get(key) is FAILED for column in columns)


def _marks(key: Key, columns: Sequence[Column], comparison: Comparison) -> dict[int, Mark]:
    """The cells that differ from the one that they are compared with, and failed queries that others answer."""
    levels = [at(column.levels, key) for column in columns]
    if len(set(levels) - {None}) < 2:
        return {}
    marks: dict[int, Mark] = {}
    baselines: dict[int, Hashable] = {}
    known = [(index, columns[index], level) for index, level in enumerate(levels) if level not in (None, FAILED)]
    for index, column, level in known:
        if baselines.setdefault(column.position, level) != level:
            marks[index] = _direction(key, column, level) if comparison.in_steps else "differs"
            if comparison.in_steps:
                baselines[column.position] = level
    failed = [index for index, level in enumerate(levels) if level is FAILED and columns[index].position in baselines]
    return marks | dict.fromkeys(failed, "differs")


def _direction(key: Key, column: Column, level: Hashable) -> Mark:
    """As the finding says. There is none for one image format, or a capability that goes with the version."""
    if found := column.findings.get(key):
        return _MARKS.get(found.kind, "differs")
    return ("gain" if level else "loss") if key[0] in (*HEADLINES, FORMATS) and isinstance(level, bool) else "differs"


def _texts(prop: Property, values: list[Hashable]) -> dict[Hashable, str]:
    """In exact figures where rounding would make two look alike."""
    distinct: set[Any] = set(values) - {None, FAILED}
    spans = {each for each in distinct if isinstance(each, Span)}
    single = (distinct - spans).union(*spans)
    texts = {each: format_value(prop, list(each) if isinstance(each, tuple) else each) for each in single}
    uses = Counter(texts.values())
    texts = {each: f"{each} {prop.of}" if uses[text] > 1 else text for each, text in texts.items()}
    return texts | {span: f"{texts[span.least]} to {texts[span.most]}" for span in spans}


def _cell(key: Key, column: Column, value: Hashable, texts: dict[Hashable, str], mark: Mark, side: Side) -> Cell:
    if value is None or value is FAILED:
        return _unknown(key, column, value is FAILED)._replace(mark=mark)
    if count := column.shown_by.get(key) or column.shown_by.get((key[0], "")):
        return Cell(value, f"{texts[value]} ({count} of {len(side.members)})", mark, "the other logs do not say")
    found = column.findings.get(key) if mark else None
    return Cell(value, texts[value], mark, found.message if found else "")


def _unknown(key: Key, column: Column, has_failed: bool) -> Cell:
    device, name = column.device, key[0]
    if device is None:
        is_gone = column.cells.get((PRESENT, "")) is False
        return Cell(None, NOT_APPLICABLE, note="no such device") if is_gone else Cell(None, UNKNOWN, note="not shown")
    if name not in HEADLINES and does_not_apply(device, row_of(name)):
        return Cell(None, NOT_APPLICABLE, note="the device lacks the version or the feature that has this")
    fact = device.fact(name)
    return Cell(
        None,
        "failed" if has_failed else UNKNOWN,
        note="not shown in this log" if isinstance(fact, Known) else fact.reason,
    )
