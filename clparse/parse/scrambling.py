"""Finds damage that bears on a whole log, after which no value can be tied to its own label and device."""

import re
from collections import Counter
from operator import gt, lt

from clparse.parse.condition import Condition
from clparse.parse.dialects import Dialect
from clparse.parse.draft import DISORDERED, GARBLED, SIDE_BY_SIDE, Doubt
from clparse.parse.forms import is_one_off
from clparse.parse.paste.page import memoized

_PLATFORM_NUMBER = re.compile(r"Platform #(\d{1,4}):")
_SHORT_FRAGMENT = 10
_MOST_LINES = 50
_SORTED_RISES = 12  # for each fall; in a tool's own order there are about as many of both


def doubt_about_all(condition: Condition) -> Doubt | None:
    """Return the reason why no value of a log is sure, if there is one."""
    if _is_disordered(condition):
        return DISORDERED
    if _has_two_columns(condition):
        return SIDE_BY_SIDE
    # Tails can make lines unreadable, among them the one that starts another device.
    has_lost_lines = condition.tails.are_common and len(condition.stray_rows) > 2
    return GARBLED if has_lost_lines or _has_lost_characters(condition) else None


def _is_disordered(condition: Condition) -> bool:
    """Return True if the lines were reversed, sorted or shuffled."""
    page, entries = condition.page, condition.entries
    if len(entries) <= _SHORT_FRAGMENT and not any(entry.recurs for entry in entries):
        return False  # one device's lines, picked out by hand
    numbered = [_PLATFORM_NUMBER.match(page.text, each.start) for each in entries if each.type == "PLATFORM_NAME"]
    numbers = [int(found[1]) for found in numbered if found]
    places = [entry.label.order for entry in entries if entry.label.order]
    backwards, forwards = sum(map(gt, places, places[1:])), sum(map(lt, places, places[1:]))
    if backwards > forwards + 1 or numbers != sorted(numbers):
        return True
    # Shuffled lines go back far more often than a block starts over.
    if 3 * backwards > len(places) > _SHORT_FRAGMENT * max(Counter(places).values(), default=0):
        return True
    if not backwards or len(set(places)) <= 2:
        return False
    by_line = [page.originals[each.row] + each.label.text for each in entries]
    by_label = [each.label.text.lower() for each in entries]
    return _is_sorted(by_line) or _is_sorted(by_label)


def _is_sorted(keys: list[str]) -> bool:
    """Return True if the keys rise. In a long log a few may fall, since each locale sorts in its own way."""
    return _SORTED_RISES * sum(map(gt, keys, keys[1:])) < sum(map(lt, keys, keys[1:]))


def _has_two_columns(condition: Condition) -> bool:
    """Return True if many lines hold two labels in columns, as two panes or a page in two columns do."""
    page, rows = condition.page, condition.nearby_rows
    if condition.is_exact and len(condition.rows) >= len(condition.entries) > _SHORT_FRAGMENT:
        return False
    cells = [line.split("\t") for line in page.lines[rows.start : rows.stop] if 2 < line.count("\t") < 8]
    pairs = sum(sum(map(condition.vocabulary.starts_with_label, each)) == 2 for each in cells)
    return pairs > max(1, len(rows) // 8) and not page.wrap_widths[condition.rows.start]


def _has_lost_characters(condition: Condition) -> bool:
    """Return True if several labels are one character off, as on a serial line. A number would not show it."""
    unread = [condition.page.lines[row] for row in condition.unread_rows[:_MOST_LINES]]
    heads = [line.partition("\t")[0].lower().rstrip(":") for line in unread if "\t" in line]
    dialect = condition.entries[0].label.dialect
    return len(heads) > 1 and sum(_is_nearly_a_label(head, dialect) for head in heads) > 1


@memoized
def _is_nearly_a_label(head: str, dialect: Dialect) -> bool:
    return any(is_one_off(head, label) for label in dialect.by_text)
