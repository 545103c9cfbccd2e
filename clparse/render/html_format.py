"""One self-contained page. Its table travels as data, which a script draws a few columns at a time."""

import re
from collections.abc import Callable
from itertools import chain, groupby
from urllib.parse import urlencode

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from clparse.matrix import Matrix
from clparse.matrix.cells import FAILED, Key, row_of
from clparse.matrix.columns import Comparison, devices_side_by_side
from clparse.matrix.steps import before_and_after, row_about
from clparse.render.escaping import CI_COMMAND, inert_markup, printable
from clparse.render.matrix_view import MatrixView
from clparse.render.table import Cell, ComparisonTable, Line, lay_out
from clparse.render.table_sections import words_for
from clparse.render.templating import fill
from clparse.render.views import Outcome


def outcome(view: Outcome) -> str:
    is_pair = view.command == "diff" and not view.fleet
    comparison = (
        before_and_after(view.reports[0], view.reports[1], view.result)
        if is_pair
        else devices_side_by_side(view.reports)
    )
    return _page("outcome.html", comparison, is_pair, view=view, row_about=row_about)


def matrix(view: Matrix) -> str:
    return _page("matrix.html", view.comparison, not view.everything, view=MatrixView(view))


def _page(template: str, comparison: Comparison, differences_only: bool, **values: object) -> str:
    table = lay_out(comparison, everything=True)
    data = {
        "sides": [
            [printable(side.label), side.role, list(map(printable, side.members)), printable(side.lost or "")]
            for side in comparison.sides
        ],
        "columns": [
            [each.place, each.position, printable(each.device), printable(each.driver), each.has_device]
            for each in table.headings
        ],
        "rows": list(map(_row, table.lines)),
        "inSteps": table.in_steps,
        "differencesOnly": differences_only and any(line.differs for line in table.lines),
    }
    script = Markup(CI_COMMAND.sub(r"#\\u0023\1[", htmlsafe_json_dumps(data)))
    page = fill(template, _text, table=table, data=script, row_link=_linker(table), is_address=_is_address, **values)
    return inert_markup(page)


def _text(value: object) -> str:
    return value if isinstance(value, Markup) else printable(value)


def _is_address(source: str) -> bool:
    return bool(re.fullmatch(r"https?://\S+", source))


def _linker(table: ComparisonTable) -> Callable[[Key | None, str], str]:
    keys = {line.key for line in table.lines}

    def link(key: Key | None, log: str = "") -> str:
        """To a row of the table, if it has that row."""
        if key is None or key not in keys:
            return ""
        return "#" + urlencode({"row": printable(" ".join(key).strip())} | ({"log": printable(log)} if log else {}))

    return link


def _row(line: Line) -> list[object]:
    """Each distinct cell once, and then runs of them: a cell's number, and how many columns have it."""
    levels = {level: number for number, level in enumerate(dict.fromkeys([FAILED, None, *line.levels]), -1)}
    pairs = list(zip(line.cells, line.levels, strict=True))
    distinct = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
    runs = [(distinct[pair], len(list(run))) for pair, run in groupby(pairs)]
    name, item = map(printable, line.key)
    title = printable(row_of(line.key[0]).title)
    cells = [
        [printable(cell.text), _style(cell), printable(cell.note), cell.mark, levels[level]] for cell, level in distinct
    ]
    return [line.section, title, name, item, words_for(line.key), cells, list(chain(*runs))]


def _style(cell: Cell) -> str:
    return "blank" if cell.value is None else "yes" if cell.value is True else "no" if cell.value is False else ""
