"""Writes CSV, for spreadsheets and pandas."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from clparse.model import Report
from clparse.model.facts import Extent, Facts, Known, ReportFacts
from clparse.model.properties import Value
from clparse.render.escaping import inert, printable
from clparse.render.value_format import bare
from clparse.render.views import Outcome

if TYPE_CHECKING:
    from clparse.matrix import Matrix
    from clparse.render.table_data import DataRow


_FIRST_COLUMNS = ("CL_DEVICE_NAME", "CL_DEVICE_TYPE", "CL_PLATFORM_NAME", "CL_DRIVER_VERSION")
# Where a spreadsheet would start a formula. In many locales it also splits a line at each semicolon.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-=+@])""")


def _cell(value: object) -> str:
    """Return a value as text. An apostrophe keeps a spreadsheet from running it."""
    return "" if value is None else inert(_FORMULA.sub("'", printable(value)))


def _table(rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows([_cell(value) for value in row] for row in rows)
    return output.getvalue()


def devices(reports: Iterable[Report]) -> str:
    """Return a row for each device, and a column for each property that any of them shows. An empty cell is unknown."""
    rows: list[tuple[list[object], dict[str, Value]]] = []
    for report in map(ReportFacts, reports):
        source, is_complete = report.source, bare(report.extent is Extent.WHOLE)
        for device in report.devices:
            origin = [source.name, device.locate().line, source.host, source.dialect, is_complete, device.ordinal]
            rows.append((list(origin), _whole_values(device.platform) | _whole_values(device)))
    shown = {name for _, values in rows for name in values}
    names = [*_FIRST_COLUMNS, *sorted(shown.difference(_FIRST_COLUMNS))]
    header = ["source", "line", "host", "dialect", "complete", "device", *names]
    return _table([header, *([*origin, *(bare(values.get(name)) for name in names)] for origin, values in rows)])


def _whole_values(facts: Facts) -> dict[str, Value]:
    return {name: fact.value for name in facts.known if isinstance(fact := facts.whole_value(name), Known)}


def outcome(view: Outcome) -> str:
    """Return a row for each finding."""
    columns = ["rule", "kind", "severity", "device", "property", "item", "message", "location", "waived", "fails"]
    columns += ["host"] if view.fleet else []
    columns += ["inconclusive", "gated"]
    return _table([columns, *([getattr(found, column) for column in columns] for found in view.result.findings)])


def matrix(view: "Matrix") -> str:
    """Return the comparison's table. Numbers are exact and without units, and an empty cell is unknown."""
    from clparse.render.table_data import tabulate  # a diff has no use for the matrix

    columns = [" ".join(side.members) for side in view.comparison.sides]
    rows = [[row.device, row.property, row.item, *_figures(row)] for row in tabulate(view).rows]
    return _table([["device", "property", "item", *columns], *rows])


def _figures(row: "DataRow") -> Iterator[object]:
    for value, most, cell in zip(row.values, row.most or row.values, row.cells, strict=True):
        yield cell if isinstance(value, list | bool) else value if value == most else f"{value} to {most}"
