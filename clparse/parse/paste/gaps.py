"""Finds where a page shows that text is missing. Nothing else looks for the signs."""

from collections.abc import Callable

from clparse.model.properties.extensions import is_known, is_part_of_a_name
from clparse.parse.lines import (
    MARKER_HINTS,
    TOOL_NAMES,
    Filter,
    LineKind,
    Omitted,
    filters_in,
    kind_of,
    markers_in,
    runs_a_log_tool,
)
from clparse.parse.paste.page import Gap, GapKind, Page, memoized, rows_with

_GAP_KINDS = {Omitted.LINES: GapKind.ELIDED, Omitted.PART_OF_ITS_LINE: GapKind.CLIPPED, Omitted.A_WORD: GapKind.HIDDEN}
_NARROWEST_CROP = 55
_USUAL_WIDTHS = (80, 100, 120, 132, 160, 200)


def find_gaps(page: Page, starts_with_label: Callable[[str], bool]) -> list[Gap]:
    """Return every gap in a page, in order."""
    marked = rows_with((*MARKER_HINTS, *TOOL_NAMES), [f" {line.lower()} " for line in page.lines])
    gaps = [Gap(page.starts[row] + at, kind) for row in marked for at, kind in _gaps_in(page.lines[row])]
    for section in page.sections:
        gaps += [Gap(page.end_of(row), GapKind.CLIPPED) for row in _clipped_rows(page, section, starts_with_label)]
    if page.lines and page.blanks_after[-1] < 0:
        gaps.append(Gap(len(page.text), GapKind.UNTERMINATED))
    return sorted(gaps)


@memoized
def _gaps_in(line: str) -> tuple[Gap, ...]:
    gaps = [Gap(at, _GAP_KINDS[omitted]) for at, omitted in markers_in(line)]
    if runs_a_log_tool(line) and (filters := filters_in(line)):
        drops_single_lines = filters & {Filter.SELECTS_LINES, Filter.REARRANGES_LINES}
        gaps.append(Gap(len(line), GapKind.FILTERED if drops_single_lines else GapKind.SHORTENED))
    return tuple(gaps)


def _clipped_rows(page: Page, section: range, starts_with_label: Callable[[str], bool]) -> set[int]:
    """Return the rows that stop in the middle of an extension's name, or at the width of a terminal or of `cut`."""
    lines, originals = page.lines, page.originals
    rows = {row for row in section if "cl_" in lines[row] and _ends_in_part_of_a_name(lines[row])}
    widths = {len(originals[row]) for row in rows if page.blanks_after[row] >= 0}
    if section and not page.wrap_widths[section.start]:
        longest_first = sorted(originals[section.start : section.stop], key=len, reverse=True)
        widths.add(crop_width(longest_first, starts_with_label))
    if not (widths := {width for width in widths if width >= _NARROWEST_CROP}):
        return rows
    # A crop leaves no longer line in the log.
    labelled = [row for row in section if starts_with_label(originals[row])] or [section.start]
    own = (row for row in range(labelled[0], labelled[-1] + 1) if kind_of(lines[row]) is LineKind.OTHER)
    widest = max((len(originals[row].rstrip()) for row in own), default=0)
    widths = {width for width in widths if width >= widest}
    # One short is a line that lost the space at its end as well.
    return rows | {
        row
        for row in section
        if widths & {len(originals[row]), len(originals[row]) + 1} and not originals[row].endswith("  ")
    }


@memoized
def _ends_in_part_of_a_name(line: str) -> bool:
    last = line[-80:].split()[-1]
    # The last cell of a cropped line may hold a mark, or the line's last character.
    return is_part_of_a_name(last) or (last[:-1].count("_") > 1 and not is_known(last) and is_part_of_a_name(last[:-1]))


def crop_width(longest_first: list[str], starts_with_label: Callable[[str], bool]) -> int:
    """Return the greatest width of a log's lines, if unlike lines stop at it, or a list does and it is a usual one."""
    width = next((len(line) for line in longest_first[:200] if starts_with_label(line)), 0)
    # Rows of versions, and lines padded with spaces, line up by themselves.
    full = {line for line in longest_first if len(line) == width and not line.endswith((")", "  "))}
    heads, tails = {line[:45] for line in full}, {line[-20:] for line in full}
    is_a_round_list = width in _USUAL_WIDTHS and any(line.count(" cl_") > 1 for line in full)
    return width if is_a_round_list or (len(full) > 2 and len(heads) > 1 and len(tails) > 1) else 0
