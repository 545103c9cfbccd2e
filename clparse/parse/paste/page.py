"""Clean text that the scanner can walk without caring where lines end."""

import re
import string
from bisect import bisect_left, bisect_right
from enum import IntEnum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

# The number in the user's file, and the text.
Line = tuple[int, str]

# For what follows from a line or a value alone. Logs share most of those, even those of different drivers.
remembered = lru_cache(maxsize=4096)

_WIDE_GAP = re.compile("  +")
# One character for one, so that offsets in `text` and `folded` agree.
_FOLD = str.maketrans(string.ascii_uppercase + "\t\n", string.ascii_lowercase + "  ")


class GapKind(IntEnum):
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


def fold(text: str) -> str:
    return text.translate(_FOLD)


@remembered
def _squeezed(line: str) -> str:
    return _WIDE_GAP.sub("\t", line.strip().replace("\t", "  "))


class Page:
    """The lines that are not blank. Each gap is one character: a space, a tab where it was wide, or a newline."""

    def __init__(self, lines: list[Line], wrap_width: int) -> None:
        kept = [index for index, (_, text) in enumerate(lines) if text and not text.isspace()]
        self.numbers = [lines[index][0] for index in kept]
        self.originals = [lines[index][1] for index in kept]
        self.lines = list(map(_squeezed, self.originals))
        self.text = "\n".join(self.lines)
        # The empty "line" after a final newline is not a blank line.
        self.blanks_after = [after - index - 1 for index, after in zip(kept, [*kept[1:], len(lines) - 1], strict=False)]
        self.starts = [0, *accumulate([len(line) + 1 for line in self.lines])]
        self.folded = fold(self.text)
        self.wrap_width = wrap_width
        self.gaps: list[Gap] = []

    def gaps_in(self, start: int, end: int) -> list[Gap]:
        return self.gaps[bisect_left(self.gaps, (start,)) : bisect_left(self.gaps, (end + 1,))] if self.gaps else []

    def has_gap(self, row: int, kind: GapKind) -> bool:
        return any(gap.kind is kind for gap in self.gaps_in(self.starts[row], self.end_of(row)))

    def row_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def end_of(self, row: int) -> int:
        return self.starts[row + 1] - 1

    def wraps(self, row: int) -> bool:
        """The next line's first word would not have fitted on this one."""
        if not self.wrap_width or row + 1 >= len(self.lines):
            return False
        line, word = self.originals[row], self.lines[row + 1].split(maxsplit=1)[0]
        # `fold -s` keeps the spaces at a line's end, and needs room for one more after the word.
        return len(line.rstrip()) <= self.wrap_width + 30 and len(line) + 1 + len(word) > self.wrap_width
