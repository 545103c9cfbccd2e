"""Removes whatever stands after each line of a log, such as `^M`, a closing bracket or a timestamp.

There is no list of forms here. Some labels have a bare number as their value, so what follows that number is not the
tool's. If the lines around end in the same, digits apart, it is a suffix.
"""

import re
from collections.abc import Callable

from clparse.parse.paste.page import Line, memoized, rows_with, texts_of

_AFTER_A_NUMBER = (
    r"(?i)(?:number of (?:platforms|devices)|#platforms|#devices|compute.units|max.work.group.size|warp size)"
    r"\s?:?\s+\d++(\s*+\S.{0,120})$"
)
_NUMBER_HINTS = ("umber of", "#PLATFORMS", "#DEVICES", "units", "UNITS", "roup size", "GROUP_SIZE", "arp size")
# Tables and emphasis are for `markup` to undo.
_MARKUP = "|`* \t"
_FEWEST_LINES = 4
# The rest of a number that a spreadsheet has written in groups of digits.
THOUSANDS = r"(?:[,.' ]\d{3})+(?!\d)"


def strip_suffixes(lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Line]:
    """Return the lines without a suffix, in each stretch of lines that share one."""
    stripped, done = list(lines), 0
    for row in rows_with(_NUMBER_HINTS, texts_of(lines)):
        if row < done or not (suffix := _after_a_number(lines[row][1])):
            continue
        pattern = re.compile(_shape_of(suffix))
        stretch = range(
            _end_of_stretch(lines, row, -1, done - 1, pattern) + 1, _end_of_stretch(lines, row, 1, len(lines), pattern)
        )
        bare = [(number, _without(pattern, text)) for number, text in lines[stretch.start : stretch.stop]]
        if sum(starts_with_label(text) for _, text in bare) >= _FEWEST_LINES:
            stripped[stretch.start : stretch.stop] = bare
        done = stretch.stop
    return stripped


@memoized
def _after_a_number(line: str) -> str:
    found = re.search(_AFTER_A_NUMBER, line[:500].rstrip())
    is_a_suffix = found and found[1].strip(_MARKUP) and not re.fullmatch(THOUSANDS, found[1])
    return found[1] if found and is_a_suffix else ""


def _shape_of(suffix: str) -> str:
    """Return a pattern for a suffix with other digits. A line that had nothing else may have lost its spaces."""
    words = r"\s+".join(map(re.escape, suffix.split()))
    start = r"(?:^|\s)" if suffix[0].isspace() else ""
    return start + re.sub(r"\d+", lambda digits: rf"\d{{{max(len(digits[0]) - 2, 1)},}}", words) + "$"


def _without(pattern: re.Pattern[str], line: str) -> str:
    line = line.rstrip()
    found = pattern.search(line, max(len(line) - 200, 0))
    return line[: found.start()].rstrip() if found else line


def _end_of_stretch(lines: list[Line], row: int, step: int, limit: int, pattern: re.Pattern[str]) -> int:
    """Return the first row, in one direction, that is neither blank nor ends in the suffix."""
    others = (
        at for at in range(row, limit, step) if (text := lines[at][1].rstrip()) and _without(pattern, text) == text
    )
    return next(others, limit)
