"""Prints devices side by side in a terminal's width. No value is cropped, since it would read as another.

rich's tables are not used: they cannot let a long title or a long value run across the other columns.
"""

import re
import textwrap
from collections.abc import Sequence
from itertools import groupby, zip_longest
from string import ascii_uppercase

from rich.cells import cell_len, set_cell_size

from clparse.matrix.cells import property_of
from clparse.matrix.columns import Comparison
from clparse.model.properties import EXTENSIONS, Property
from clparse.model.properties.values import counted
from clparse.render.escaping import inert, printable
from clparse.render.table import Cell, Heading, Row, lay_out
from clparse.render.terminal import Screen, Styled, terminal_width

_NARROWEST_TITLES, _WIDEST_TITLES = 20, 40
_NARROWEST_CELL, _USUAL_CELL = 10, 16
_SIGNS = {"": " ", "differs": "*", "loss": "\u25bc", "gain": "\u25b2"}
_COLOURS = {"differs": "yellow", "loss": "red", "gain": "green"}


def add_table(screen: Screen, comparison: Comparison, everything: bool) -> None:
    """Add the table of as many columns as fit, if it has any rows."""
    width = terminal_width()
    table = lay_out(comparison, everything, (width - _NARROWEST_TITLES) // _NARROWEST_CELL)
    if not table.rows:
        return
    count = len(table.headings)
    widest, fair = ((width - titles) // count for titles in (_NARROWEST_TITLES, _WIDEST_TITLES))
    cell_width = min(widest, max(fair, _USUAL_CELL))
    grid = _Grid(screen, min(width - cell_width * count, _WIDEST_TITLES), cell_width)
    screen.add()
    grid.head(table.headings)
    for section, own in groupby(table.rows, lambda row: row.section):
        screen.add(section, bold=True)
        for name, rows in groupby(own, lambda row: row.key[0]):
            grid.rows(property_of(name), list(rows))
    screen.add()
    if any(row.differs for row in table.rows):
        marks = "{loss} loss, {gain} gain, * change since".format(**_SIGNS) if table.is_sequence else "* differs from"
        screen.add(f"{marks} {table.legend}; ? the log does not say; n/a does not apply", dim=True)
    if table.hidden_columns:
        screen.add(f"No room for {counted(table.hidden_columns, 'more column')}; --format html and csv have them all.")


class _Grid:
    """Adds lines of a title and equally wide cells to a screen."""

    def __init__(self, screen: Screen, title_width: int, cell_width: int) -> None:
        self._screen, self._title_width, self._cell_width = screen, title_width, cell_width
        self._room = cell_width - 2  # a space and a sign come first

    def head(self, headings: Sequence[Heading]) -> None:
        """Add a key that gives each column a letter and its names in full, and then the short headings."""
        lettered = list(zip(ascii_uppercase, headings, strict=False))
        for letter, heading in lettered:
            names = "; ".join(filter(None, (heading.device, heading.driver)))
            self._screen.add(f"{heading.side.label}: {names}", 2, f"{letter}  ")
        self._screen.add()
        self._stack(
            "", [Cell(None, "")] * len(headings), [[letter, *self._label(each.side.label)] for letter, each in lettered]
        )
        self._screen.verbatim("\u2500" * (self._title_width + self._cell_width * len(headings)))

    def rows(self, prop: Property, rows: list[Row]) -> None:
        """Add one property's rows. The members of a set stand beneath its title, unless the section has said it."""
        if rows[0].key[1] and prop.name != EXTENSIONS:
            self._screen.add(prop.title, 1)
        for row in rows:
            self._row(f"  {row.key[1]}" if row.key[1] else f" {prop.title}", row.cells)

    def _row(self, title: str, cells: list[Cell]) -> None:
        title, wrapped = printable(title), [self._wrapped(cell.text) for cell in cells]
        is_wide = any(len(each) > 3 or max(map(cell_len, each)) > self._room for each in wrapped)
        if is_wide or cell_len(title) > self._title_width:
            self._screen.verbatim(inert(title))
            title = ""
        if is_wide:
            self._beneath(cells)
        else:
            self._stack(title, cells, wrapped)

    def _label(self, label: str) -> list[str]:
        """Fit a label on two lines, broken after a hyphen or the like, or else shorten it."""
        label = printable(label)
        if cell_len(label) <= self._room:
            return [label]
        for place in reversed([found.end() for found in re.finditer(r"[-_/ ]|(?=\[)", label)]):
            if max(cell_len(label[:place]), cell_len(label[place:])) <= self._room:
                return [label[:place], label[place:]]
        return [set_cell_size(label, self._room - 1) + "\u2026"]

    def _wrapped(self, text: str) -> list[str]:
        """Wrap a value at spaces, or between the sizes of 1024x1024x64."""
        text = printable(text)
        if len(text) > self._room and text.replace("x", "").isdigit() and not text.startswith("0x"):
            return text.replace("x", "x ").split()
        return textwrap.wrap(text, self._room, break_long_words=False, break_on_hyphens=False) or [""]

    def _beneath(self, cells: list[Cell]) -> None:
        """Add values that are too long for their columns: each once, after the letters of the columns that have it."""
        letters: dict[tuple[str, str], str] = {}
        for letter, cell in zip(ascii_uppercase, cells, strict=False):
            letters[cell.text, cell.mark] = letters.get((cell.text, cell.mark), "") + letter
        widest = max(map(len, letters.values()))
        for (text, mark), own in letters.items():
            self._screen.add(text, 4, f"{own:<{widest}} {_SIGNS[mark]}", _COLOURS.get(mark))

    def _stack(self, title: str, cells: list[Cell], wrapped: list[list[str]]) -> None:
        for depth, parts in enumerate(zip_longest(*wrapped, fillvalue="")):
            line = [Styled(" " * self._title_width if depth else inert(title))]
            gap = self._title_width - cell_len(line[0].text)
            for cell, part in zip(cells, parts, strict=True):
                text = f" {' ' if depth else _SIGNS[cell.mark]}{inert(part)}" if part else ""
                if text:
                    line += [Styled(" " * gap), Styled(text, _COLOURS.get(cell.mark))]
                    gap = 0
                gap += self._cell_width - cell_len(text)
            self._screen.verbatim(*line)
