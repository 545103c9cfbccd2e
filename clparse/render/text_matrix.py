"""A fleet or a history, for the terminal."""

from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from clparse.matrix import Matrix
from clparse.matrix.history import Event
from clparse.matrix.table import Table
from clparse.render.terminal import Screen, inert, terminal_width
from clparse.render.views import printable

_FEW_GROUPS = 30
_SIGNS = {"improvement": ("+ ", "green"), "unknown": ("? ", "yellow")}


def matrix_text(view: Matrix) -> str:
    screen = Screen()
    if view.events:
        _history(screen, view.events)
    else:
        screen.add(view.summary[0], bold=True)
        for sentence in view.summary[1:_FEW_GROUPS]:
            screen.add(sentence, label="- ")
        if hidden := len(view.summary[_FEW_GROUPS:]):
            screen.add(f"and {hidden} more groups", dim=True)
    for problem in view.unreadable:
        screen.add(problem, label="unreadable: ", colour="yellow")
    return str(screen) + (_tables(view.table) if view.table.rows else "")


def _history(screen: Screen, events: list[Event]) -> None:
    for heading, own in groupby(events, lambda event: event.place()):
        screen.add(heading, bold=True)
        for event in own:
            label, colour = _SIGNS.get(event.kind, ("- ", "red"))
            screen.add(event.message, 2, label, colour)


def _tables(table: Table) -> str:
    """One for each device. Cells fold, since a cropped number would read as another."""
    fitting = (terminal_width() - 26) // 13
    console = Console(width=terminal_width(), color_system=None)
    with console.capture() as captured:
        for device, rows in groupby(table.rows, lambda row: row.device):
            grid = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
            for heading in (device, *table.columns[:fitting]):
                grid.add_column(Text(printable(heading)), overflow="fold")
            for row in rows:
                grid.add_row(*(Text(printable(cell)) for cell in (row.title, *row.cells[:fitting])))
            console.print("", grid)
    lines = [inert(line.rstrip()) for line in captured.get().splitlines()]
    if hidden := len(table.columns[fitting:]):
        lines.append(f"\n{hidden} more columns do not fit; --format html and csv have them all.")
    return "\n".join(lines) + "\n"
