"""Removes whatever stands before each line of a log: quoting, timestamps, host names, line numbers.

There is no list of logging formats here. A prefix is any text that recurs, digits apart, in front of labels.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, islice

from clparse.parse.lines import TIMESTAMP
from clparse.parse.paste.page import Line, fold, memoized

# Labels that nearly every log or fragment holds.
_ANCHORS = (
    *("number of platforms", "number of devices", "platform name", "platform version", "platform #", "device name"),
    *("device type", "driver version", "max compute units", "max work group size", "global memory size"),
    *("local memory size", "total amount of", "cl_device_name", "cl_device_max_", "cl_platform_name", "#platforms"),
    *("`-- device #", "+-- device #", "backend device id #", "driver.version.", "marketing name"),
    *("global mem:", "max alloc :"),
)
_LONGEST_PREFIX = 160
_MOST_SHAPES = 500
_MOST_BLANKS = 100
_FEWEST_NUMBERS = 4
_LONGEST_COUNT = 9  # digits; a longer number is a time
_QUOTES = r"^[ \t]*+(?:>[ \t]{0,4}(?=>)|>[ \t]?)++"
# The raw dialects number their lines themselves.
_RAW_TAG = r"(?i)(?:\[\w*/(?:\*|-?\d+)\]|(?<!\S)\d{1,2}:\d{0,2}(?=\s+cl_))\s*(?:cl_)?$"
_HOST = r"\[?(?!\d+\b[^.])([\w.@/-]+)(?: *[:|]|\]:?)(?:\d+:)?"


def strip_prefixes(lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[list[Line]]:
    """Return the lines without prefixes: one list, or one for each host where the prefixes name several."""
    lines = unquote(lines)
    prefix = _learn_prefix([text for _, text in lines], starts_with_label)
    if prefix is None:
        return [lines]
    stripped: list[Line] = []
    by_host: dict[str, list[Line]] = {}
    for (number, text), found in zip(lines, _prefixes_in(lines, prefix, starts_with_label), strict=True):
        stripped.append((number, text[found.end() :] if found else text))
        host = found and re.fullmatch(_HOST, re.sub(TIMESTAMP, "", found[0]).strip())
        by_host.setdefault(host[1] if host else "", []).append(stripped[-1])
    if len(by_host.keys() - {""}) < 2:
        return [unquote(stripped)]
    return [unquote([*own, (own[-1][0], "")]) for own in by_host.values()]


def _prefixes_in(
    lines: list[Line], prefix: re.Pattern[str], starts_with_label: Callable[[str], bool]
) -> Iterator[re.Match[str] | None]:
    """Yield each line's prefix. A bare number that is neither in turn nor in line is the rest of a wrapped value."""
    due = column = None
    for _, text in lines:
        found = prefix.match(text)
        if found and len(digits := found[0].strip()) <= _LONGEST_COUNT and digits.isdecimal():
            end = len(found[0].rstrip())
            if due in (None, int(digits)) or end == column or starts_with_label(text[found.end() :]):
                due, column = int(digits) + 1, end
            else:
                found = None
        yield found


def unquote(lines: list[Line]) -> list[Line]:
    """Return the lines without the `>` of quoting."""
    return [(line[0], re.sub(_QUOTES, "", line[1])) if ">" in line[1] else line for line in lines]


def _learn_prefix(lines: list[str], starts_with_label: Callable[[str], bool]) -> re.Pattern[str] | None:
    shapes: Counter[str] = Counter()
    first_row: dict[str, int] = {}
    has_a_gap = True
    for row, line in enumerate(lines):
        if starts_with_label(line) or not (prefix := _before_an_anchor(line)):
            continue
        # The anchor may be the end of a longer label, as in "CUDA Driver Version".
        leads, anchored = (prefix, prefix.split()[-1].lstrip("*`")), line[_first_anchor(line) :]
        if not any(starts_with_label(f"{lead} {anchored[:60]}") for lead in leads):
            shape = re.sub(r"\d+", r"\\d++", r"\s*+".join(map(re.escape, prefix.split())))
            shapes[shape] += 2 if re.search(TIMESTAMP, prefix) else 1
            first_row.setdefault(shape, row)
            has_a_gap = has_a_gap and not line.lstrip().startswith(prefix + anchored[:1])
    recurring = sorted((shape for shape, count in shapes.most_common(_MOST_SHAPES) if count > 1), key=len, reverse=True)
    if not recurring:
        return None
    # A prefix stands before line after line. In reflowed text the end of a value may recur too, but never so.
    any_of = _any_of(recurring)
    runs_on = [shape for shape in recurring if any(map(any_of.match, _neighbours(lines, first_row[shape])))]
    return _any_of(runs_on, has_a_gap) if runs_on else None


def _any_of(shapes: list[str], has_a_gap: bool = True) -> re.Pattern[str]:
    """Return the pattern of a prefix. Unless it ends in a gap, a space after it is the log's own."""
    return re.compile(rf"\s*+(?:{'|'.join(shapes)})" + ("[ \t]?" if has_a_gap else ""))


def _neighbours(lines: list[str], row: int) -> list[str]:
    """Return the nearest lines that are not blank, or the line itself if it stands alone."""
    sides = reversed(lines[max(row - _MOST_BLANKS, 0) : row]), lines[row + 1 : row + _MOST_BLANKS]
    return [line for side in sides for line in islice(filter(str.strip, side), 1)] or [lines[row]]


def _first_anchor(line: str) -> int:
    folded = fold(line[: 2 * _LONGEST_PREFIX])
    first = min(map(folded.find, filter(folded.__contains__, _ANCHORS)), default=0)
    return first if first < _LONGEST_PREFIX else 0


@memoized
def _before_an_anchor(line: str) -> str:
    """Return what stands before a common label, if a program may have put it there."""
    end = _first_anchor(line)
    prefix = line[:end].rstrip().removesuffix("**").removesuffix("`").strip()
    if tag := prefix and re.search(_RAW_TAG, line[: end + 3]):
        prefix = line[: tag.start()].strip()
    return prefix if prefix and _is_mechanical(prefix) else ""


def _is_mechanical(prefix: str) -> bool:
    """Return True unless it is prose or the start of a longer label, or opens a string or a call."""
    if prefix[-1].isalpha():
        return prefix.isupper() or bool(re.search(r"\d", prefix))
    return prefix == "*" or prefix[-1] not in "\"'(,=`*"


def drop_line_numbers(lines: list[Line]) -> list[Line]:
    """Drop the lines that only count the others, as a table with a column of line numbers leaves them."""
    counted = [(row, int(text)) for row, (_, text) in enumerate(lines) if len(text) < 12 and text.strip().isdecimal()]
    dropped: set[int] = set()
    for _, group in groupby(enumerate(counted), lambda each: each[1][1] - each[0]):
        rows = [row for _, (row, _) in group]
        if len(rows) >= _FEWEST_NUMBERS:
            dropped.update(rows)
    return [line for row, line in enumerate(lines) if row not in dropped] if dropped else lines
