"""Packs a comparison as the JSON that a page's script draws its table from. `templates/data.js` unpacks it."""

from collections.abc import Hashable, Sequence
from itertools import chain, groupby
from typing import Any

from clparse.matrix.cells import FAILED, PRESENT, Key, Span, property_of, value_at
from clparse.matrix.columns import Column, Comparison, Side
from clparse.matrix.marks import Mark, direction, range_of, row_keys
from clparse.model.properties import EXTENSIONS
from clparse.render.escaping import printable
from clparse.render.table import Cell, Heading, cells_of, headings_of
from clparse.render.table_sections import row_order, section_of, words_for


def page_data(comparison: Comparison) -> dict[str, Any]:
    """Return the sides, the columns and the rows. They have no marks, since those depend on the columns on screen."""
    headings = headings_of(comparison, everything=True)
    columns = [heading.column for heading in headings]
    keys = [key for key in sorted(row_keys(columns), key=row_order) if _is_worth_a_row(key, columns)]
    pairs = _diffed_pairs(columns)
    return {
        "isSequence": comparison.is_sequence,
        "isCollection": comparison.is_collection,
        "sides": list(map(_side, comparison.sides)),
        "columns": list(map(_column, headings)),
        "rows": [_row(key, columns, comparison) | _directions(key, columns, pairs) for key in keys],
    }


def row_id(key: Key) -> str:
    """Return the name by which a link or a finding points at a row."""
    return printable(" ".join(key).strip())


def _is_worth_a_row(key: Key, columns: Sequence[Column]) -> bool:
    if key[0] != PRESENT and property_of(key[0]).better != "revisions":
        return True
    return len({value_at(column.cells, key) for column in columns} - {None}) > 1


def _side(side: Side) -> dict[str, Any]:
    members, lost = list(map(printable, side.members)), printable(side.lost or "")
    return {"label": printable(side.label), "role": side.role, "members": members, "lost": lost}


def _column(heading: Heading) -> dict[str, Any]:
    column, device = heading.column, heading.column.device
    texts = {
        "title": heading.device,
        "name": device.name if device else "",
        "board": device.text("CL_DEVICE_BOARD_NAME_AMD") if device else "",
        "model": column.model,
        "driver": heading.driver,
    }
    numbers = {"side": column.side, "position": column.position, "count": heading.twins}
    numbers["number"] = device.ordinal if device else 0
    return numbers | {key: printable(text) for key, text in texts.items()}


def _row(key: Key, columns: Sequence[Column], comparison: Comparison) -> dict[str, Any]:
    """Return a row with each distinct cell once, and then runs of them: a cell's index and its number of columns."""
    prop = property_of(key[0])
    tolerance = comparison.tolerances.of(prop)
    compared = [value_at(column.compared, key) for column in columns]
    cells = list(zip(cells_of(key, columns, comparison.sides), compared, strict=True))
    indexes = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
    ids = _value_ids(key, columns)
    return {
        "id": row_id(key),
        "section": section_of(key[0]),
        "title": "" if key[0] == EXTENSIONS and key[1] else printable(prop.title),
        "name": printable(key[0]),
        "item": printable(key[1]),
        "words": words_for(key),
        "tolerance": tolerance,
        "cells": [_cell(cell, ids[cell.value], ids[value], bool(tolerance)) for cell, value in indexes],
        "runs": list(chain.from_iterable((indexes[cell], len(list(run))) for cell, run in groupby(cells))),
    }


def _value_ids(key: Key, columns: Sequence[Column]) -> dict[Hashable, int]:
    """Number a row's values, as shown and as compared: -1 for a failed query, 0 for unknown, and the rest from 1."""
    values = (value_at(cells, key) for column in columns for cells in (column.cells, column.compared))
    return {value: number for number, value in enumerate(dict.fromkeys([FAILED, None, *values]), -1)}


def _cell(cell: Cell, value_id: int, compared_id: int, has_tolerance: bool) -> list[object]:
    value = cell.value
    style = "" if compared_id > 0 else "faint"
    if isinstance(value, bool):
        style = "yes" if value else "no"
    bounds = range_of(value) if has_tolerance and _is_number(value) else ()
    return [printable(cell.text), style, printable(cell.note), value_id, compared_id, *bounds]


def _is_number(value: Hashable) -> bool:
    return isinstance(value, int) or (isinstance(value, Span) and isinstance(value.least, int))


def _diffed_pairs(columns: Sequence[Column]) -> list[tuple[int, int]]:
    """Return the indexes of each earlier and later column that `diff` compared, nearest first."""
    indexes = {(column.position, column.side): index for index, column in enumerate(columns)}
    pairs = [
        (indexes[column.position, side], index)
        for index, column in enumerate(columns)
        for side in column.findings
        if (column.position, side) in indexes
    ]
    return sorted(pairs, key=lambda pair: pair[1] - pair[0])


def _directions(key: Key, columns: Sequence[Column], pairs: list[tuple[int, int]]) -> dict[str, Any]:
    """Return whether each change in a row is a loss or a gain.

    That mostly follows from the two values, so it is stored by their ids, which also serves logs too far apart to have
    been compared. Only where two columns depart from that is it stored by their indexes.
    """
    if not pairs:
        return {}
    ids = _value_ids(key, columns)
    values = [ids[value_at(column.compared, key)] for column in columns]
    by_values: dict[str, Mark] = {}
    by_columns: dict[str, Mark] = {}
    for old, new in pairs:
        if values[old] != values[new] and min(values[old], values[new]) > 0:
            mark = direction(key, columns[old], columns[new])
            mark = mark._replace(note=printable(mark.note))
            if by_values.setdefault(f"{values[old]} {values[new]}", mark) != mark:
                by_columns[f"{old} {new}"] = mark
    return {"marksByValues": by_values, "marksByColumns": by_columns} if by_values else {}
