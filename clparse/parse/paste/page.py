"""Clean text that the scanner can walk without caring where lines end."""

import re
import string
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

# The number in the user's file, and the text.
Line = tuple[int, str]

# For what follows from a line or a value alone. Logs share most of those, even those of different drivers.
memoized = lru_cache(maxsize=4096)

_LINES_AT_ONCE = 2000
_WIDE_GAP = re.compile("  +")
# One character for one, so that offsets in `text` and `folded` agree.
_FOLD = str.maketrans(string.ascii_uppercase + "\t\n", string.ascii_lowercase + "  ")


class GapKind(IntEnum):
    """What shows that text is missing."""

    ELIDED = auto()  # a marker such as "..." stands for lines
    UNMARKED = auto()  # lines must be missing, by what stands on either side
    FILTERED = auto()  # the command passes the output through `grep` or the like
    SHORTENED = auto()  # the command asks for one device, or passes the output through `head` or the like
    CLIPPED = auto()  # a line lacks its end, or a part
    HIDDEN = auto()  # a placeholder stands for a word
    UNTERMINATED = auto()  # the text stops without a newline


class Gap(NamedTuple):
    """Text is missing at this offset."""

    at: int
    kind: GapKind


class Section(NamedTuple):
    """Lines that were pasted together, and the width at which their words were wrapped, or 0."""

    lines: list[Line]
    wrap_width: int = 0


def fold(text: str) -> str:
    """Return a text in lower case with plain spaces, at the same offsets."""
    return text.lower().replace("\t", " ").replace("\n", " ") if text.isascii() else text.translate(_FOLD)


def texts_of(lines: list[Line]) -> list[str]:
    """Return the lines without their numbers."""
    return [text for _, text in lines]


def rows_with(hints: Sequence[str], texts: list[str]) -> list[int]:
    """Return the indexes of the texts that hold a hint. Most hints are in none, which one search of them all shows."""
    rows: set[int] = set()
    for start in range(0, len(texts), _LINES_AT_ONCE):
        part = texts[start : start + _LINES_AT_ONCE]
        whole = "\n".join(part)
        # One character is far quicker to find than a word.
        for hint in [hint for hint in hints if hint[0] in whole and hint in whole]:
            rows.update([row for row, text in enumerate(part, start) if hint in text])
    return sorted(rows)


@memoized
def squeezed(line: str) -> str:
    """Return a line without its margins, and with a tab for each wide gap."""
    return _WIDE_GAP.sub("\t", line.strip().replace("\t", "  "))


class Page:
    """The lines that are not blank. Each gap is one character: a space, a tab where it was wide, or a newline."""

    def __init__(self, sections: list[Section], as_saved: Sequence[Line] = ()) -> None:
        lines = [line for section in sections for line in section.lines]
        kept = [index for index, (_, text) in enumerate(lines) if text and not text.isspace()]
        self.numbers = [lines[index][0] for index in kept]
        self.originals = [lines[index][1] for index in kept]
        self.lines = list(map(squeezed, self.originals))
        self.text = "\n".join(self.lines)
        # The empty "line" after a final newline is not a blank line.
        self.blanks_after = [after - index - 1 for index, after in zip(kept, [*kept[1:], len(lines) - 1], strict=False)]
        self.starts = [0, *accumulate([len(line) + 1 for line in self.lines])]
        self.folded = fold(self.text)
        ends = accumulate(len(section.lines) for section in sections)
        self._section_starts = [0, *(bisect_left(kept, end) for end in ends)]
        self.sections = [range(start, end) for start, end in pairwise(self._section_starts)]
        self.wrap_widths = [each.wrap_width for each, rows in zip(sections, self.sections, strict=True) for _ in rows]
        self._as_saved = as_saved
        self.gaps: list[Gap] = []
        self.tails: dict[int, str] = {}  # by row, the text that the scanner found after a value that shows its end
        self.unread_lengths: dict[int, int] = {}  # by row, the length of what follows a label and cannot be read

    def is_as_saved(self, rows: range) -> bool:
        """Return True if nothing had to be undone in these rows."""
        numbers, originals = self.numbers[rows.start : rows.stop], self.originals[rows.start : rows.stop]
        start, stop = (
            bisect_left(self._as_saved, number, key=itemgetter(0)) for number in (min(numbers), max(numbers) + 1)
        )
        return set(self._as_saved[start:stop]).issuperset(zip(numbers, originals, strict=True))

    def is_only_pasted(self, row: int) -> bool:
        """Return True if a row differs from its saved line in spaces and quoting alone."""
        index = bisect_left(self._as_saved, (self.numbers[row], ""))
        saved = self._as_saved[index][1] if index < len(self._as_saved) else ""
        return saved.lstrip("> \t").split() == self.lines[row].split()

    def section_at(self, row: int) -> range:
        """Return the rows of the section that holds a row."""
        return self.sections[bisect_right(self._section_starts, row) - 1]

    def gaps_in(self, start: int, end: int) -> list[Gap]:
        """Return the gaps between two offsets, both included."""
        return self.gaps[bisect_left(self.gaps, (start,)) : bisect_left(self.gaps, (end + 1,))] if self.gaps else []

    def has_gap(self, row: int, kind: GapKind) -> bool:
        """Return True if a row has a gap of this kind."""
        return any(gap.kind is kind for gap in self.gaps_in(self.starts[row], self.end_of(row)))

    def row_at(self, offset: int) -> int:
        """Return the row that holds an offset."""
        return bisect_right(self.starts, offset) - 1

    def end_of(self, row: int) -> int:
        """Return the offset of a row's newline."""
        return self.starts[row + 1] - 1

    def wraps(self, row: int) -> bool:
        """Return True if the next line's first word would not have fitted on this one."""
        width = self.wrap_widths[row]
        if not width or row + 1 >= len(self.lines):
            return False
        line, word = self.originals[row], self.lines[row + 1].split(maxsplit=1)[0]
        # `fold -s` keeps the spaces at a line's end, and needs room for one more after the word.
        return len(line.rstrip()) <= width + 30 and len(line) + 1 + len(word) > width
