"""Facts side by side."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from clparse.matrix.facts import COMPLETE, NO_SEAT, PRESENT, Facts, Key, device_facts, row_of
from clparse.model import Report
from clparse.model.findings import Result
from clparse.properties import PROPERTIES
from clparse.properties.values import format_value

_ORDER = {name: index for index, name in enumerate((COMPLETE, PRESENT, *PROPERTIES))}


@dataclass(frozen=True, kw_only=True)
class Row:
    """`values` has None, and `cells` a question mark, where a log does not say."""

    device: str
    property: str
    item: str | None
    title: str
    values: list[Any]
    cells: list[str]
    differs: bool


@dataclass(frozen=True, kw_only=True)
class Table:
    columns: list[str]
    rows: list[Row]


def tabulate(columns: list[str], facts: Sequence[Facts], seat_names: Sequence[str], everything: bool = True) -> Table:
    keys = sorted(
        {key for each in facts for key in each}, key=lambda key: (key[0], _ORDER.get(key[1], len(_ORDER)), key[1:])
    )
    rows: list[Row] = []
    for key in keys:
        values = [each.get(key) for each in facts]
        if everything or _differ(values):
            device = "" if key[0] == NO_SEAT else seat_names[key[0]]
            rows += [row for row in _rows(key, values, device) if everything or row.differs]
    return Table(columns=columns, rows=rows)


def _differ(values: Sequence[Hashable]) -> bool:
    return len(set(values) - {None}) > 1


def _rows(key: Key, values: list[Hashable], device: str) -> Iterator[Row]:
    """One row, or for a set one for each member."""
    prop = row_of(key[1])
    by_item: dict[str, list[Any]] = {key[2]: values}
    if prop.is_set:
        sets = cast(list[frozenset[str] | None], values)
        every = sorted(frozenset().union(*filter(None, sets)))
        by_item = {member: [None if held is None else member in held for held in sets] for member in every}
    for item, row in by_item.items():
        plain = [list(value) if isinstance(value, tuple) else value for value in row]
        cells = ["?" if value is None else format_value(prop, value) for value in plain]
        if len(set(cells)) < len(set(row)):
            cells = ["?" if value is None else f"{value} {prop.of}" for value in plain]
        title = f"{prop.title} {item}".strip()
        yield Row(
            device=device,
            property=prop.name,
            item=item or None,
            title=title,
            values=plain,
            cells=cells,
            differs=_differ(row),
        )


def before_and_after(old: Report, new: Report, result: Result) -> Table:
    seats: list[tuple[int | None, int | None]] = [(pair.old_number - 1, pair.new_number - 1) for pair in result.pairs]
    paired_old, paired_new = {first for first, _ in seats}, {second for _, second in seats}
    seats += [(index, None) for index in range(len(old.devices)) if index not in paired_old]
    seats += [(None, index) for index in range(len(new.devices)) if index not in paired_new]
    facts: list[Facts] = [{}, {}]
    names = [""] * len(seats)
    for side, report in enumerate((old, new)):
        devices = report.devices
        for seat, indexes in enumerate(seats):
            if (index := indexes[side]) is not None:
                facts[side] |= device_facts(seat, devices[index])
                names[seat] = f"{seat + 1}. {devices[index].name}"
            elif report.complete:
                facts[side][seat, PRESENT, ""] = False
    return tabulate([old.source.name, new.source.name], facts, names)


def devices_side_by_side(reports: Sequence[Report]) -> Table:
    devices = [device for report in reports for device in report.devices]
    return tabulate([device.name for device in devices], [device_facts(0, device) for device in devices], [""])
