"""Finds the values that a crop may have shortened: a crop cuts the longest lines, and leaves none longer."""

import re
from collections import Counter

from clparse.model.properties.extensions import LONGEST_IN_A_WINDOW, is_part_of_a_name
from clparse.parse.condition import Condition
from clparse.parse.entry import Entry
from clparse.parse.paste.page import GapKind, Page

_WIDEST_WINDOW = 300
# Where spaces were collapsed after a crop, values that ended at one column differ in length as their labels do.
_LONGEST_LABEL = 32
# No window is so narrow that it cuts a value shorter than this.
_SHORTEST_CUT = 8
_ENOUGH_WITNESSES, _BEYOND_CHANCE = 2, 5
_NEARBY_LINES = 100
_MARKS_OF_A_CROP = tuple(">$~\\\u00bb\u2192")


def longest_entries(condition: Condition) -> list[Entry]:
    """Return the entries whose lines no other line outruns, so that nothing rules out a crop there."""
    if not condition.is_exact:
        longest = _longest_values(condition, _LONGEST_LABEL)
        return [] if any(_outruns_any_crop(entry, condition) for entry in longest) else longest
    if condition.width > _WIDEST_WINDOW:
        return []
    lines = {entry: condition.page.originals[entry.row] for entry in _open_to_a_cut(condition)}
    # A terminal counts a tab's columns, and `cut` one character.
    columns = max((len(line.expandtabs()) for line in lines.values()), default=0)
    widest = [
        entry
        for entry, line in lines.items()
        if len(line.expandtabs()) >= columns - 1 or len(line) >= condition.width - 1
    ]
    # Alone at its width, a line is likely to be cropped only if it lists extensions, or ends in a pager's mark.
    return [
        entry
        for entry in widest
        if len(widest) > 1 or entry.label.shape.tail == "extensions" or lines[entry].endswith(_MARKS_OF_A_CROP)
    ]


def _outruns_any_crop(entry: Entry, condition: Condition) -> bool:
    """Return True for a value that no window holds, on a line that no collector has had, with its limit in bytes."""
    is_alone = entry.anchored and entry.clean and condition.page.is_only_pasted(entry.row)
    return is_alone and entry.end - entry.value_start > LONGEST_IN_A_WINDOW


def cropped_entries(condition: Condition) -> list[Entry]:
    """Return the entries that a crop has surely cut."""
    return _as_long_as_a_cut_value(condition) + _longest_without_columns(condition)


def _as_long_as_a_cut_value(condition: Condition) -> list[Entry]:
    """Return the entries that are as long as values that are seen to be cut.

    A tool starts its values in one column, so a crop leaves them one length, whatever befell the spaces afterwards.
    """
    if condition.entries[0].label.dialect.lists:
        return []  # a listing has values of its own under common labels
    if not (cut := _lengths_of_cut_values(condition)):
        return []
    return [
        entry
        for entry in condition.valued
        if entry.end - entry.value_start in cut
        and entry.end == condition.page.end_of(entry.last_row)
        and (not entry.label.shape.is_closed or _may_lack_digits(entry, condition))
    ]


def _lengths_of_cut_values(condition: Condition) -> set[int]:
    """Return the lengths at which several values are unreadable, or a list of extensions is clipped."""
    page, lengths = condition.page, Counter[int]()
    for length, rows in _unread_rows_by_length(condition).items():
        may_be_chance = condition.is_in_columns and len(rows) < _BEYOND_CHANCE
        if not (may_be_chance and _has_a_longer_line_among(rows, page)):
            lengths[length] = len(rows)
    for entry in condition.valued:
        if entry.label.shape.tail == "extensions" and page.has_gap(entry.row, GapKind.CLIPPED):
            lengths[page.end_of(entry.row) - entry.value_start] += _ENOUGH_WITNESSES
    # One short is a value that lost the space at its end as well.
    cut = {each for length, count in lengths.items() if count >= _ENOUGH_WITNESSES for each in (length, length - 1)}
    return cut - {0}


def _unread_rows_by_length(condition: Condition) -> dict[int, list[int]]:
    """Return the rows in and around a log whose value could not be read, by that value's length."""
    page, rows = condition.page, condition.rows
    if not condition.is_exact:
        # Lines that a crop has made unreadable can break a log into several.
        section = page.section_at(rows.start)
        rows = range(max(rows.start - _NEARBY_LINES, section.start), min(rows.stop + _NEARBY_LINES, section.stop))
    by_length: dict[int, list[int]] = {}
    for row in page.unread_lengths.keys() & rows:
        # A label may have several shapes, of which one was read.
        if row in condition.unread_rows or row not in condition.rows:
            by_length.setdefault(page.unread_lengths[row], []).append(row)
    return by_length


def _has_a_longer_line_among(rows: list[int], page: Page) -> bool:
    """Return True if a line between some rows outruns them all, which rules out that one crop cut them."""
    widths = {row: len(page.originals[row].expandtabs()) for row in range(min(rows), max(rows) + 1)}
    return max(widths.values()) > max(widths[row] for row in rows) + 1


def _longest_without_columns(condition: Condition) -> list[Entry]:
    """Return the longest entries if several stop at one length, in a log whose columns no longer show a width."""
    if condition.is_in_columns:
        return []
    printed = {entry: condition.page.text[entry.value_start : entry.end] for entry in _longest_values(condition, 2)}
    lists = [text for entry, text in printed.items() if entry.label.shape.tail == "extensions"]
    if not lists or len(lists[0]) >= _WIDEST_WINDOW:
        return []
    ends_in_a_name = any(is_part_of_a_name(text.split()[-1]) for text in lists)
    return list(printed) if ends_in_a_name or len({text[-_SHORTEST_CUT:] for text in printed.values()}) > 2 else []


def _longest_values(condition: Condition, slack: int) -> list[Entry]:
    lengths = {entry: entry.end - entry.value_start for entry in _open_to_a_cut(condition)}
    most = max(lengths.values(), default=0)
    return [entry for entry, length in lengths.items() if length >= most - slack]


def _open_to_a_cut(condition: Condition) -> list[Entry]:
    """Return the entries whose values are on one line, and could lose their end unseen."""
    return [
        entry
        for entry in condition.valued
        if entry.end - entry.value_start >= _SHORTEST_CUT
        and not entry.label.is_spread
        and (not entry.label.shape.is_closed or _may_lack_digits(entry, condition))
    ]


def _may_lack_digits(entry: Entry, condition: Condition) -> bool:
    return bool(re.fullmatch(r"\d+(?:[x ]\d+)*|0x[0-9a-f]+", condition.page.text[entry.value_start : entry.end]))
