"""Keeps the parts of a long text that may matter, so that the rest of a CI log is never split into lines."""

import re
from collections.abc import Callable

from clparse.parse.lines import ELISION
from clparse.parse.paste.page import Line

# More than the longest aside that a log may hold, so what is left out never stood inside one.
_LINES = 500
_BLOCK = rf"(?:[^\n]*+\n){{{_LINES}}}|(?s:.+)"
# Below this many blocks, reading everything is as cheap as choosing.
_FEW = 8


def excerpt(text: str, matters: Callable[[str], bool]) -> list[Line]:
    """Return the numbered lines of each block that matters, of its neighbours and of the text's two ends."""
    if text.count("\n") < _FEW * _LINES:
        return list(enumerate(text.split("\n"), 1))
    blocks = re.findall(_BLOCK, text + "\n")
    kept = {0, len(blocks) - 2, len(blocks) - 1}
    for index, block in enumerate(blocks):
        # A part of the next block, for what a wrap has split.
        if matters(block + "".join(blocks[index + 1 : index + 2])[:200]):
            kept |= {index - 1, index, index + 1}
    lines: list[Line] = []
    for index, block in enumerate(blocks):
        if index in kept:
            lines += enumerate(block[:-1].split("\n"), index * _LINES + 1)
        elif index - 1 in kept:
            lines.append((index * _LINES + 1, ELISION))
    return lines
