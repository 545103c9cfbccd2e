"""Devices side by side, in a terminal's width. No value is cropped, since it would read as another.

rich's tables are not used: they cannot let a long title or a long value run across the other columns.
"""

import re
import textwrap
from collections.abc import Sequence
from itertools import groupby, zip_longest
from string import ascii_uppercase

from rich.cells import cell_len, set_cell_size

from clparse.matrix.cells import row_of
from clparse.model.properties.values import counted
from clparse.render.escaping import inert, printable
from clparse.render.table import Cell, ComparisonTable, Heading, Line
from clparse.render.terminal import Screen, Styled, terminal_width

_NARROWEST_TITLES, _WIDEST_TITLES = 20, 40
_NARROWEST_CELL, _USUAL_CELL = 10, 16
_SIGNS = {"": " ", "differs": "*", "loss": "\u25bc", "gain": "\u25b2"}
_COLOURS = {"differs": "yellow", "loss": "red", "gain": "green"}


def add_table(screen: Screen, table: ComparisonTable) -> None:
    width = terminal_width()
    kept = sorted(_by_interest(table)[: (width - _NARROWEST_TITLES) // _NARROWEST_CELL])
    headings = [table.headings[place] for place in kept]
    most, fair = ((width - titles) // len(headings) for titles in (_NARROWEST_TITLES, _WIDEST_TITLES))
    cell_width = min(most, max(fair, _USUAL_CELL))
    grid = _Grid(screen, min(width - cell_width * len(headings), _WIDEST_TITLES), cell_width)
    lines = [line._replace(cells=[line.cells[place] for place in kept]) for line in table.lines]
    # Where columns are left out, so are the rows in which only they differ.
    lines = [line for line in lines if not line.differs or any(cell.mark for cell in line.cells)]
    screen.add()
    grid.head(headings)
    for section, own in groupby(lines, lambda line: line.section):
        screen.add(section, bold=True)
        for name, rows in groupby(own, lambda line: line.key[0]):
            grid.rows(row_of(name).title, list(rows))
    screen.add()
    if any(line.differs for line in lines):
        steps = "{loss} loss, {gain} gain, * change since the log before".format(**_SIGNS)
        marks = steps if table.in_steps else "* differs from the first"
        screen.add(f"{marks}; ? the log does not say; n/a does not apply", dim=True)
    if hidden := len(table.headings) - len(headings):
        screen.add(f"No room for {counted(hidden, 'more column')}; --format html and csv have them all.")


def _by_interest(table: ComparisonTable) -> list[int]:
    """The columns with marks, each after its position's first, and then the rest. A fleet's gaps are told in words."""
    firsts: dict[int, int] = {}
    places = []
    for place, heading in enumerate(table.headings):
        first = firsts.setdefault(heading.position, place)
        if (heading.has_device or table.in_steps) and any(line.cells[place].mark for line in table.lines):
            places += [first, place]
    return list(dict.fromkeys([*places, *range(len(table.headings))]))


class _Grid:
    def __init__(self, screen: Screen, title_width: int, cell_width: int) -> None:
        self._screen, self._title_width, self._cell_width = screen, title_width, cell_width
        self._room = cell_width - 2  # a space and a sign come first

    def head(self, headings: Sequence[Heading]) -> None:
        """Each column has a letter, under which the key above gives its names in full."""
        lettered = list(zip(ascii_uppercase, headings, strict=False))
        for letter, heading in lettered:
            names = "; ".join(filter(None, (heading.device, heading.driver)))
            self._screen.add(f"{heading.side.label}: {names}", 2, f"{letter}  ")
        self._screen.add()
        self._stack(
            "", [Cell(None, "")] * len(headings), [[letter, *self._label(each.side.label)] for letter, each in lettered]
        )
        self._screen.verbatim("\u2500" * (self._title_width + self._cell_width * len(headings)))

    def rows(self, title: str, lines: list[Line]) -> None:
        """One property's rows. The members of a set stand beneath its title."""
        if lines[0].key[1] and title != "extension":
            self._screen.add(title, 1)
        for line in lines:
            self._row(f"  {line.key[1]}" if line.key[1] else f" {title}", line.cells)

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
        """On two lines, broken only after a hyphen or the like, or else shortened."""
        label = printable(label)
        if cell_len(label) <= self._room:
            return [label]
        for place in reversed([found.end() for found in re.finditer(r"[-_/ ]|(?=\[)", label)]):
            if max(cell_len(label[:place]), cell_len(label[place:])) <= self._room:
                return [label[:place], label[place:]]
        return [set_cell_size(label, self._room - 1) + "\u2026"]

    def _wrapped(self, text: str) -> list[str]:
        """At spaces, and between the sizes of 1024x1024x64."""
        text = printable(text)
        if len(text) > self._room and text.replace("x", "").isdigit() and not text.startswith("0x"):
            return text.replace("x", "x ").split()
        return textwrap.wrap(text, self._room, break_long_words=False, break_on_hyphens=False) or [""]

    def _beneath(self, cells: list[Cell]) -> None:
        """Values too long for their columns, each once, after the letters of the columns that have it."""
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
