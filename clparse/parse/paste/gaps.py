"""Finds where a page shows that text is missing. Nothing else looks for the signs."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from clparse.model.properties.extensions import is_part_of_a_name
from clparse.parse.paste.page import Gap, GapKind, Page, fold, remembered
from clparse.parse.paste.voices import FENCE, is_command

_LEFT_OUT = r"snip|trunc|omit|skip|remov|elid|cut\b|more\b|others\b|rest\b|etc\b"
_MARKER = (
    rf"(?i)[\[(<]\s?(?:\.{{2,}}|\u2026|[\w .,'-]{{0,40}}?\b(?:{_LEFT_OUT})[\w .,'-]{{0,40}})\s?[\])>]"
    r"|(?<!NULL, )(?<!\.)\.{2,}+(?![/:])|\u2026|\. \. \.|^(?:--|\.|\u22ee)$"
    r"|\b(?:snip(?:ped)?|truncated|omitted|skipped|cut|etc|and so on|and (?:\d+ |many )?(?:more|others))\W{0,40}$"
)
_PLACEHOLDER = r"(?i)[\[(<](?:hidden|censored|masked|private)[\])>]|\bredacted\b|\*{3,}|\bx{3,}\b|\u2588"
# One of these is in every line that the patterns above match, and finding them is far cheaper.
_HINTS = (
    *("..", "\u2026", ". . .", " -- ", " . ", "\u22ee", "snip", "trunc", "omit", "skip", "remov", "elid", "cut"),
    *("more", "others", "rest", "etc", "so on", "hidden", "censored", "masked", "private", "redacted", "***", "xxx"),
    "\u2588",
)
# With context lines, grep keeps whole stretches and marks what lies between them.
_SHORTENER = r"\|\s?(?:(?:head|tail|less|more)\b|e?grep\b[^|]*\s-\w*[ABC]\s?\d)"
_SELECTOR = r"clinfo\S*\s[^|>]*?(?<!\S)(?:-d\b|--device|\d+:\d*(?!\S))"
_FILTER = r"(?i)\|\s?(?:[ef]?grep|rg|ag|ack|findstr|select-string|sls|awk|sort|uniq|cut|sed(?!\s(?:-\w\s)*\W?s\W))\b"
_CROP_WIDTHS = range(55, 301)
_USUAL_WIDTHS = (80, 100, 120, 132, 160, 200)


def find_gaps(page: Page, starts_with_label: Callable[[str], bool]) -> list[Gap]:
    marked = zip(page.starts, map(_gaps_in, page.lines), strict=False)
    gaps = [Gap(start + at, kind) for start, found in marked if found for at, kind in found]
    gaps += [Gap(page.end_of(row), GapKind.CLIPPED) for row in _clipped_rows(page, starts_with_label)]
    if page.lines and page.blanks_after[-1] < 0:
        gaps.append(Gap(len(page.text), GapKind.UNTERMINATED))
    return sorted(gaps)


@remembered
def _gaps_in(line: str) -> tuple[Gap, ...]:
    folded = f" {fold(line)} "
    marks = _marks(line) if any(map(folded.__contains__, _HINTS)) else ()
    kind = _kind_of_command(line[:400]) if "|" in line or "clinfo" in folded else None
    return (*marks, Gap(len(line), kind)) if kind else (*marks,)


def _marks(line: str) -> Iterator[Gap]:
    """A marker that starts its line stands for whole lines; any other for a part of its own."""
    for marker in re.finditer(_MARKER, line):
        starts_line = not any(map(str.isalnum, line[: marker.start()][:20]))
        yield Gap(marker.start(), GapKind.ELIDED if starts_line else GapKind.CLIPPED)
    yield from (Gap(found.start(), GapKind.HIDDEN) for found in re.finditer(_PLACEHOLDER, line))


def _kind_of_command(line: str) -> GapKind | None:
    if re.search(_FILTER, re.sub(_SHORTENER, "", line)) and is_command(line):
        return GapKind.FILTERED
    return GapKind.SHORTENED if re.search(f"{_SHORTENER}|{_SELECTOR}", line) and is_command(line) else None


def _clipped_rows(page: Page, starts_with_label: Callable[[str], bool]) -> set[int]:
    """Lines that stop in the middle of an extension's name, or at the width of a terminal or of `cut`."""
    lines, originals = page.lines, page.originals
    rows = {row for row, line in enumerate(lines) if "cl_" in line and _ends_in_part_of_a_name(line)}
    widths = {len(originals[row]) for row in rows if page.blanks_after[row] >= 0}
    for _, stretch in () if page.wrap_width else groupby(originals, lambda line: line == FENCE):
        widths.add(crop_width(sorted(stretch, key=len, reverse=True), starts_with_label))
    if not (widths := {width for width in widths if width in _CROP_WIDTHS}):
        return rows
    # One short is a line that lost the space at its end as well.
    return rows | {row for row, line in enumerate(originals) if widths & {len(line), len(line) + 1}}


@remembered
def _ends_in_part_of_a_name(line: str) -> bool:
    return is_part_of_a_name(line[-80:].split()[-1])


def crop_width(longest_first: list[str], starts_with_label: Callable[[str], bool]) -> int:
    """The greatest width of a log's lines, if unlike lines stop at it, or a list does and it is a usual one."""
    width = next((len(line) for line in longest_first[:200] if starts_with_label(line)), 0)
    # Rows of versions, and lines padded with spaces, line up by themselves.
    full = {line for line in longest_first if len(line) == width and not line.endswith((")", "  "))}
    heads, tails = {line[:45] for line in full}, {line[-20:] for line in full}
    is_a_round_list = width in _USUAL_WIDTHS and any(line.count(" cl_") > 1 for line in full)
    return width if is_a_round_list or (len(full) > 2 and len(heads) > 1 and len(tails) > 1) else 0
