"""Keeps the parts of a long text that may matter, so that the rest of a CI log is never split into lines."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from io import StringIO

from clparse.parse.lines import ELISION
from clparse.parse.paste.page import Line

# More than the longest aside that a log may hold, so what is left out never stood inside one.
_LINES = 500
_BLOCK = rf"(?:[^\n]*+\n){{{_LINES}}}|(?s:.+)"
# Below this many blocks, reading everything is as cheap as choosing.
_FEW = 8
# A report in JSON can run for pages with no label. A line that opens its own object is some other record.
_INDENTED_KEY = r'(?m)^[^{\n]*": |\\": '


def excerpt(text: str, matters: Callable[[str], bool]) -> list[Line]:
    """Return the numbered lines of each block that matters, of its neighbours and of the text's two ends."""
    if text.count("\n") < _FEW * _LINES:
        return list(enumerate(text.split("\n"), 1))
    text += "\n"
    blocks = [found.span() for found in re.finditer(_BLOCK, text)]
    kept = {0, len(blocks) - 2, len(blocks) - 1}
    has_a_json_report = '"CL_' in text
    for index, (start, end) in enumerate(blocks):
        # A part of the next block, for what a wrap has split.
        block = text[start : end + 200]
        if matters(block) or (has_a_json_report and '": ' in block and re.search(_INDENTED_KEY, block)):
            kept |= {index - 1, index, index + 1}
    lines: list[Line] = []
    distinct: dict[str, str] = {}  # many logs mostly have the same lines, which are then stored once
    for index, (start, end) in enumerate(blocks):
        if index in kept:
            own = text[start : end - 1].split("\n")
            lines += enumerate(map(distinct.setdefault, own, own), index * _LINES + 1)
        elif index - 1 in kept:
            lines.append((index * _LINES + 1, ELISION))
    return lines


def joined(lines: Iterable[Line]) -> tuple[str, Sequence[int]]:
    """Return lines as one text that ends in a newline, with their numbers. A list takes many times the memory."""
    text, numbers = StringIO(), array("I")
    for number, line in lines:
        text.write(f"{line}\n")
        numbers.append(number)
    return text.getvalue(), numbers
