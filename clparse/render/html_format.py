"""Writes one self-contained page. Its table travels as data, which a script draws a few columns at a time."""

import re
from collections.abc import Iterable
from urllib.parse import urlencode

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from clparse.matrix import Matrix
from clparse.matrix.columns import Comparison, devices_side_by_side
from clparse.matrix.history import Event
from clparse.matrix.steps import before_and_after, row_about
from clparse.model.findings import Finding
from clparse.model.host_names import expand
from clparse.render.escaping import CI_COMMAND, inert_markup, printable
from clparse.render.matrix_view import MatrixView
from clparse.render.page_data import page_data, row_id
from clparse.render.templating import fill
from clparse.render.views import Outcome

_KINDS = {"regression": "loss", "improvement": "gain", "change": "differs"}


def outcome(view: Outcome) -> str:
    """Return the page for `diff`, `check` or `doctor`."""
    is_diff = view.command == "diff"
    if is_diff and not view.fleet:
        comparison = before_and_after(view.reports[0], view.reports[1], view.result)
    else:
        comparison = devices_side_by_side(view.reports)
    return _page("outcome.html", comparison, view, differences_only=is_diff, has_kinds=is_diff)


def matrix(view: Matrix) -> str:
    """Return the page for `matrix`."""
    comparison = view.comparison
    return _page(
        "matrix.html",
        comparison,
        MatrixView(view),
        differences_only=not view.everything,
        has_kinds=comparison.is_sequence,
    )


def _page(template: str, comparison: Comparison, view: object, *, differences_only: bool, has_kinds: bool) -> str:
    data = page_data(comparison)
    data["differencesOnly"] = differences_only
    script = CI_COMMAND.sub(r"#\\u0023\1[", htmlsafe_json_dumps(data, separators=(",", ":")))
    page = fill(
        template,
        lambda value: value if isinstance(value, Markup) else printable(value),
        view=view,
        data=Markup(script),
        column_count=len(data["columns"]),
        has_kinds=has_kinds,
        links=_Links(comparison, (row["id"] for row in data["rows"])),
        expand=expand,
        kind_of=_kind_of,
        split_address=_split_address,
    )
    return inert_markup(page)


def _kind_of(found: Finding) -> str:
    """Return the mark that a finding goes with in the page's filter. A change that the policy fails is a loss."""
    return "loss" if found.fails else _KINDS.get(found.kind, "")


def _split_address(source: str) -> tuple[str, str]:
    """Split a source into the address that it starts with, if any, and the rest."""
    found = re.match(r"https?://\S*[^\s,]", source)
    return (found[0], source[found.end() :]) if found else ("", source)


class _Links:
    """Points findings and events at the rows of the table."""

    def __init__(self, comparison: Comparison, row_ids: Iterable[str]) -> None:
        self._row_ids = set(row_ids)
        self.sides = {side.label: index for index, side in enumerate(comparison.sides)}

    def row_of(self, about: Finding | Event) -> str:
        """Return the id of the row that a finding or an event is about, or an empty string."""
        key = row_about(about) if isinstance(about, Finding) else (about.property or "", about.item or "")
        # A requirement's `item` is its text, and no member of the property.
        candidates = [row_id(key), row_id((key[0], ""))] if key else []
        return next((each for each in candidates if each in self._row_ids), "")

    def to(self, about: Finding | Event) -> str:
        """Return a link to the row, or an empty string. An event that skips logs shows its two logs alone."""
        if not (row := self.row_of(about)):
            return ""
        view = {"row": row}
        if isinstance(about, Event):
            view["log"] = printable(about.log)
            if self.sides[about.log] - self.sides[about.since] > 1:
                view["q"] = printable(f"{about.since}, {about.log}")
        return f"#{urlencode(view)}"
