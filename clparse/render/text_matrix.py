"""Prints a fleet or a history in a terminal."""

from itertools import groupby

from clparse.matrix import Matrix
from clparse.render.matrix_view import Entry, MatrixView
from clparse.render.terminal import Screen
from clparse.render.text_table import add_table

_FEW_GROUPS = 20
_SIGNS = {"loss": ("- ", "red"), "gain": ("+ ", "green"), "unknown": ("? ", "yellow"), "lost": ("! ", "red")}
_COLOURS = {"lost": "red", "differs": "yellow", "unknown": "cyan"}
_MARGIN = 11


def matrix_text(matrix: Matrix) -> Screen:
    """Lay out the headline, the events or the groups, and the table."""
    screen, view = Screen(), MatrixView(matrix)
    screen.add(view.tally, bold=True)
    for heading, events in view.steps:
        screen.add()
        screen.add(heading, bold=True)
        for event in events:
            screen.add(event.message, 2, *_SIGNS[view.label(event)])
    for status, entries in groupby(view.entries, lambda entry: entry.status):
        _groups(screen, view, status, list(entries))
    for problem in matrix.unreadable:
        screen.add(problem, label="unreadable: ", colour="yellow")
    add_table(screen, matrix.comparison, matrix.everything)
    return screen


def _groups(screen: Screen, view: MatrixView, status: str, entries: list[Entry]) -> None:
    """Add the groups of one status. Those beyond the first few are only named."""
    lines = []
    for entry in entries[:_FEW_GROUPS]:
        is_a_sentence = status in ("differs", "unknown") and entry.size == 1
        lines.append(f"{entry.names} {entry.reason}" if is_a_sentence else f"{entry.names}: {entry.reason}")
    if rest := entries[_FEW_GROUPS:]:
        lines.append(f"also {view.names_in(rest)}")
    for line in lines:
        screen.add(line, 2, status.ljust(_MARGIN), _COLOURS.get(status, "green"))
