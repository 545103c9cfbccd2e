"""A fleet or a history, for the terminal."""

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
    if view.table.lines:
        add_table(screen, view.table)
    return screen


def _groups(screen: Screen, view: MatrixView, status: str, entries: list[Entry]) -> None:
    """Groups beyond the first few are named, and no more."""
    lines = [
        f"{entry.names}{':' * (status not in ('differs', 'unknown') or entry.size > 1)} {entry.reason}"
        for entry in entries[:_FEW_GROUPS]
    ]
    if rest := entries[_FEW_GROUPS:]:
        lines.append(f"also {view.names_in(rest)}")
    for line in lines:
        screen.add(line, 2, status.ljust(_MARGIN), _COLOURS.get(status, "green"))
