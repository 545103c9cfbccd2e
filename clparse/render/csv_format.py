"""For spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from clparse.render.escaping import inert, printable
from clparse.render.views import Outcome

if TYPE_CHECKING:
    from clparse.matrix import Matrix
    from clparse.render.table_data import Row


# Where a spreadsheet would start a formula. In many locales it also splits a line at each semicolon.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-=+@])""")


def _cell(value: object) -> str:
    """Return a value as text. An apostrophe keeps a spreadsheet from running it."""
    return "" if value is None else inert(_FORMULA.sub("'", printable(value)))


def _table(rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows([_cell(value) for value in row] for row in rows)
    return output.getvalue()


def outcome(view: Outcome) -> str:
    columns = ["rule", "kind", "severity", "device", "property", "item", "message", "location", "waived", "fails"]
    columns += ["host"] if view.fleet else []
    columns += ["inconclusive", "gated"]
    return _table([columns, *([getattr(found, column) for column in columns] for found in view.result.findings)])


def matrix(view: "Matrix") -> str:
    """Numbers are exact and without units, so that they sort. An empty cell is unknown."""
    from clparse.render.table_data import tabulate  # a diff has no use for the matrix

    columns = [" ".join(side.members) for side in view.comparison.sides]
    rows = [[row.device, row.property, row.item, *_figures(row)] for row in tabulate(view).rows]
    return _table([["device", "property", "item", *columns], *rows])


def _figures(row: "Row") -> Iterator[object]:
    for value, most, cell in zip(row.values, row.most or row.values, row.cells, strict=True):
        yield cell if isinstance(value, list | bool) else value if value == most else f"{value} to {most}"
