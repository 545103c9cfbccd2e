"""Judges whether a value really ends where it seems to, or was wrapped, interrupted or cut."""

import re
from collections.abc import Callable

from clparse.parse import chatter
from clparse.parse.dialects import Dialect
from clparse.parse.entry import Entry
from clparse.parse.shapes import SHAPES, shape_of
from clparse.paste.markup import FENCE
from clparse.paste.page import Page

EXTENSION_NAMES = re.compile(
    r"(?:,?[ \t]?(?!CL_(?:DEVICE|PLATFORM|DRIVER|ICDL|KERNEL)_)_{0,2}[a-z][a-z0-9]*+_\w++(?![^\s,]))++,?", re.I
)


class Endings:
    def __init__(self, page: Page, entry_starts: Callable[[int, Dialect], bool]) -> None:
        self._page, self._entry_starts = page, entry_starts

    def may_be_wrapped(self, entry: Entry) -> bool:
        """The longest line around is followed by a stray one, and no list shows whether the text was wrapped."""
        page, dialect = self._page, entry.label.dialect
        row = page.row_at(entry.end)
        if page.wrap_width or len(page.originals[row]) < 60 or row + 2 >= len(page.lines) or page.blanks_after[row]:
            return False
        stray = page.originals[row + 1]
        if entry.end < page.end_of(row) or stray[0].isspace() or self._entry_starts(entry.end + 1, dialect):
            return False
        longest = max(map(len, page.originals[max(row - 30, 0) : row + 30]))
        too_long = len(page.originals[row]) + len(stray.split()[0]) >= longest
        is_reflowed = entry.start > page.starts[row]
        return too_long and not interrupts(stray) and (is_reflowed or self._entry_starts(page.starts[row + 2], dialect))

    def resumes_below(self, below: list[str], dialect: Dialect, row: int) -> bool:
        for offset, line in enumerate(below, 1):
            if self._entry_starts(self._page.starts[row + offset], dialect) or line == FENCE:
                return False
            if line.startswith("cl_") and (EXTENSION_NAMES.fullmatch(line) or line.endswith("...")):
                return True
        return False

    def _has_more_members(self, entry: Entry, row: int) -> bool:
        """Members of the list stand below the line that interrupts it."""
        shape, pattern = shape_of(entry.label)
        return not shape.tail and any(pattern.fullmatch(line) for line in self._page.lines[row + 2 : row + 4])

    def doubt_if_cut(self, entry: Entry) -> None:
        """A list that runs over several lines and stops with the text, or at an elision, may have gone on."""
        page = self._page
        first_row, row = page.row_at(entry.start), page.row_at(entry.end)
        if page.end_of(row) - entry.end < 50 and page.lines[row].endswith(("...", "\u2026")) and row == first_row:
            is_followed = entry.clean and entry.end < page.end_of(row)
            if not is_followed:
                entry.doubt = "the list is shortened"
        if entry.end < page.end_of(row):
            return
        is_last = row + 1 == len(page.lines)
        if not is_last and self._entry_starts(entry.end + 1, entry.label.dialect):
            return
        if not (is_last or chatter.matches(chatter.ELISION, page.lines[row + 1]) or self._has_more_members(entry, row)):
            return
        shape = shape_of(entry.label)[0]
        one_a_line = (
            entry.label.dialect.tall_lists and shape.empty is not None and page.starts[first_row] == entry.start
        )
        wrapped = page.wrap_width and len(page.originals[row]) > page.wrap_width - 45
        blank_follows = page.blanks_after[row] > page.blanks_after[row - 1]
        versioned = shape is SHAPES["versioned"]
        if (row > first_row or one_a_line or wrapped or versioned) and not (is_last and blank_follows):
            entry.doubt = "the list may be cut"


def interrupts(line: str) -> bool:
    return line == FENCE or any(
        chatter.matches(kind, line) for kind in (chatter.DRIVER_MESSAGE, chatter.ELISION, chatter.PROMPT)
    )
