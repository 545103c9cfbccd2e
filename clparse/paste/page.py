"""Clean text that the scanner can walk without caring where lines end."""

import re
import string
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

# The number in the user's file, and the text.
Line = tuple[int, str]

_WIDE_GAP = re.compile("  +")
# One character for one, so that offsets in `text` and `folded` agree.
_FOLD = str.maketrans(string.ascii_uppercase + "\t\n", string.ascii_lowercase + "  ")


def fold(text: str) -> str:
    return text.translate(_FOLD)


class Page:
    """The lines that are not blank. Each gap is one character: a space, a tab where it was wide, or a newline."""

    def __init__(self, lines: list[Line], wrap_width: int) -> None:
        kept = [index for index, (_, text) in enumerate(lines) if text and not text.isspace()]
        self.numbers = [lines[index][0] for index in kept]
        self.originals = [lines[index][1] for index in kept]
        self.text = _WIDE_GAP.sub("\t", "\n".join(map(str.strip, self.originals)).replace("\t", "  "))
        self.lines = self.text.split("\n") if kept else []
        # The empty "line" after a final newline is not a blank line.
        self.blanks_after = [after - index - 1 for index, after in zip(kept, [*kept[1:], len(lines) - 1], strict=False)]
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.folded = fold(self.text)
        self.wrap_width = wrap_width

    @property
    def unterminated(self) -> bool:
        """The text stops without a newline, so its last value may have been cut."""
        return self.blanks_after[-1] < 0

    @cached_property
    def cropped_rows(self) -> set[int]:
        """Where unlike lines all stop at the greatest width, the terminal or `cut` has taken their ends."""
        width = max(map(len, self.originals), default=0)
        if self.wrap_width or not 60 <= width <= 300:
            return set()
        # Rows of versions line up by themselves.
        full = {
            row: line
            for row, line in enumerate(self.originals)
            if len(line) == width and not line.endswith((")", "  "))
        }
        heads, tails = {line[:60] for line in full.values()}, {line[-20:] for line in full.values()}
        return set(full) if len(heads) > 2 and len(tails) > 1 else set()

    def row_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def end_of(self, row: int) -> int:
        return self.starts[row + 1] - 1

    def wraps(self, row: int) -> bool:
        """The next line's first word would not have fitted on this one."""
        if not self.wrap_width or row + 1 >= len(self.lines):
            return False
        length = len(self.originals[row].rstrip())
        word = self.lines[row + 1].split(maxsplit=1)[0]
        return length <= self.wrap_width + 30 and length + 1 + len(word) > self.wrap_width
