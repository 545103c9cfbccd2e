"""Cells side by side."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from clparse.matrix.cells import COMPLETE, NO_SEAT, PRESENT, Cells, Key, device_cells, row_of
from clparse.model.findings import Result
from clparse.properties import PROPERTIES
from clparse.properties.values import format_value
from clparse.trust.facts import Machine

_BY_TOPIC = sorted(PROPERTIES, key=lambda name: PROPERTIES[name].topic or "~")
_ORDER = {name: index for index, name in enumerate((COMPLETE, PRESENT, *_BY_TOPIC))}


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


def tabulate(columns: list[str], by_log: Sequence[Cells], seat_names: Sequence[str], everything: bool = True) -> Table:
    keys = sorted(
        {key for each in by_log for key in each}, key=lambda key: (key[0], _ORDER.get(key[1], len(_ORDER)), key[1:])
    )
    rows: list[Row] = []
    for key in keys:
        values = [each.get(key) for each in by_log]
        if _differ(values) or (everything and row_of(key[1]).better != "revisions"):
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


def before_and_after(old: Machine, new: Machine, result: Result) -> Table:
    """A device without a partner is absent from the other side only where a finding says so."""
    seats: list[tuple[int | None, int | None]] = [(pair.old_number, pair.new_number) for pair in result.pairs]
    paired_old, paired_new = {first for first, _ in seats}, {second for _, second in seats}
    seats += [(device.ordinal, None) for device in old.devices if device.ordinal not in paired_old]
    seats += [(None, device.ordinal) for device in new.devices if device.ordinal not in paired_new]
    moves = {
        (found.kind, found.device) for found in result.findings if found.rule in ("device-removed", "device-added")
    }
    cells: list[Cells] = [{}, {}]
    names = [""] * len(seats)
    for side, (machine, kind) in enumerate(((old, "regression"), (new, "improvement"))):
        by_number = {device.ordinal: device for device in machine.devices}
        for seat, numbers in enumerate(seats):
            if device := by_number.get(numbers[side] or 0):
                cells[side] |= device_cells(seat, device)
                names[seat] = f"{device.ordinal}. {device.name}"
                if moves & {(kind, device.name), (kind, f"{device.name} #{device.ordinal}")} and not numbers[1 - side]:
                    cells[1 - side][seat, PRESENT, ""] = False
    return tabulate([old.source.name, new.source.name], cells, names)


def devices_side_by_side(machines: Sequence[Machine]) -> Table:
    devices = [device for machine in machines for device in machine.devices]
    return tabulate([device.name for device in devices], [device_cells(0, device) for device in devices], [""])
