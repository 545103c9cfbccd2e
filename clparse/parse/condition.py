"""Judges what a log has been through, from its own lines alone.

A log in its tool's exact layout is believed whole. In any other, the values that show their own end, such as numbers,
tell whether something still trails the lines, which a name or a version would take in.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, starmap
from operator import gt, le, lt

from clparse.model.properties.extensions import is_part_of_a_name
from clparse.parse import forms, lines
from clparse.parse.entry import Entry
from clparse.parse.paste.page import Page
from clparse.parse.vocabulary import vocabulary

WIDEST_WINDOW = 300
_NAMES = ("CL_PLATFORM_NAME", "CL_DEVICE_NAME")
_PLATFORM_NUMBER = re.compile(r"Platform #(\d{1,4}):")
_NEARBY_LINES = 15
# So many values with nothing after them show that the tails of lines outside the log are another log's.
_ENOUGH_WITNESSES = 10
# Where spaces were collapsed after a crop, values that ended at one column differ in length as their labels do.
_LONGEST_LABEL = 32
# No window is so narrow that it cuts a value shorter than this.
_SHORTEST_CUT = 8


class Condition:
    """The state of one log's lines."""

    def __init__(self, entries: list[Entry], page: Page) -> None:
        self._entries, self._page = entries, page
        self._rows = range(entries[0].row, entries[-1].last_row + 1)
        self._valued = [entry for entry in entries if entry.parts and entry.label.properties]
        self.width = max([len(page.originals[entry.row]) for entry in entries])
        self._texts = [entry for entry in self._valued if entry.label.shape.tail == "text"]
        self._starts_with_label = vocabulary(entries[0].label.dialect).starts_with_label
        self.stray_rows = set(self._stray_rows())
        self._tailed_rows = self._rows_with_tails() if page.rows_with_tails else []
        self.is_in_columns = sum([entry.wide for entry in self._valued]) >= 0.75 * len(self._valued)
        self.is_exact = (
            self.is_in_columns
            and not (self.stray_rows or self._tailed_rows)
            and all(entry.clean and entry.anchored for entry in entries)
            and not any(forms.is_rewritten(str(entry.parts)) for entry in self._texts if not _is_a_name(entry))
            and (bool(self._plain_rows) or not self.names_have_tails)
            and page.is_as_saved(self._rows)
        )

    def _stray_rows(self) -> Iterator[int]:
        """Yield the rows among the entries that are neither an unknown label with its value, nor of a known kind."""
        page = self._page
        pairs = pairwise(self._entries)
        rows = [row for one, two in pairs if two.row > one.last_row + 1 for row in range(one.last_row + 1, two.row)]
        # A stray line can end a log, which then goes on as another.
        below = range(self._rows.stop, min(self._rows.stop + 4, page.section_at(self._rows.start).stop))
        if (
            below
            and not page.blanks_after[below.start - 1]
            and any(self._starts_with_label(page.lines[row]) for row in below[1:])
        ):
            rows += [row for row in below[:1] if not self._starts_with_label(page.lines[row])]
        for row in rows:
            line = page.lines[row]
            is_a_new_label = page.originals[row][0].isspace() and "\t" in line and not self._starts_with_label(line)
            if not is_a_new_label and lines.kind_of(line) is lines.LineKind.OTHER:
                yield row

    @property
    def is_disordered(self) -> bool:
        """Whether the lines were reversed or sorted, so that a value no longer stands below its own device's name."""
        page, entries = self._page, self._entries
        if len(entries) <= _ENOUGH_WITNESSES and not any(entry.recurs for entry in entries):
            return False  # one device's lines, picked out by hand
        numbered = [_PLATFORM_NUMBER.match(page.text, each.start) for each in entries if each.type == "PLATFORM_NAME"]
        numbers = [int(found[1]) for found in numbered if found]
        places = [entry.label.order for entry in entries if entry.label.order]
        backwards, forwards = sum(map(gt, places, places[1:])), sum(map(lt, places, places[1:]))
        if backwards > forwards + 1 or numbers != sorted(numbers):
            return True
        # Lines that raced each other go back far more often than a block starts over.
        if backwards * 3 > len(places) > _ENOUGH_WITNESSES * max(Counter(places).values(), default=0):
            return True
        keys = (
            (page.originals[each.row] + each.label.text for each in entries),
            (each.label.text.lower() for each in entries),
        )
        return backwards > 0 and len(set(places)) > 2 and any(all(starmap(le, pairwise(each))) for each in keys)

    def rest_below(self, entry: Entry) -> str:
        """Return the stray line right below an entry that ends its own line, or "": it may be the value's rest."""
        page, row = self._page, entry.last_row + 1
        is_below = row in self.stray_rows and entry.end == page.end_of(entry.last_row)
        return page.lines[row] if is_below and not self._starts_with_label(page.lines[row]) else ""

    @cached_property
    def has_lost_values(self) -> bool:
        """Whether labels stand bare that always have a value. Then a blank is no sign of an empty list."""
        page, leading = self._page, vocabulary(self._entries[0].label.dialect).leading
        read = {row for entry in self._entries for row in range(entry.row, entry.last_row + 1)}
        near = range(max(self._rows.start - 3, 0), min(self._rows.stop + 3, len(page.lines)))
        others = [page.lines[row].lower().rstrip(": ") for row in near if row not in read]
        return sum(bool(label := leading(line)) and line.endswith(label) for line in others) > 1

    # What trails the lines

    def _rows_with_tails(self) -> list[int]:
        """Return the rows on which something follows a value that shows its own end.

        Such lines may be no entries, so they can lie outside a log that they have broken up.
        """
        section = self._page.section_at(self._rows.start)
        near = range(max(self._rows.start - _NEARBY_LINES, section.start), self._rows.stop + _NEARBY_LINES)
        rows = [row for row in near if row in self._page.rows_with_tails and (row in self._rows or row in section)]
        tailed = sorted({*rows} - {*self._plain_rows})
        own = [row for row in tailed if row in self._rows]
        return tailed if own or len(self._plain_rows) < _ENOUGH_WITNESSES else []

    @cached_property
    def _plain_rows(self) -> list[int]:
        return [entry.last_row for entry in self._valued if entry.label.shape.is_closed and entry.clean]

    @cached_property
    def _witnesses(self) -> list[tuple[int, bool]]:
        return sorted([*((row, True) for row in self._tailed_rows), *((row, False) for row in self._plain_rows)])

    @property
    def has_tails(self) -> bool:
        """Whether text trails several of the log's lines."""
        return len(self._tailed_rows) > 1 or (bool(self._tailed_rows) and not self._plain_rows)

    @property
    def is_garbled(self) -> bool:
        """Whether tails have made lines unreadable, among which may be the one that starts another device."""
        return self.has_tails and len(self.stray_rows) > 2

    def may_have_a_tail(self, entry: Entry) -> bool:
        """Return True if the lines around an entry have a tail, which its value may have taken in."""
        if len(self._tailed_rows) > 2 and len(self._tailed_rows) * 4 > len(self._witnesses):
            return entry.clean or not entry.label.shape.is_closed
        index = bisect_left(self._witnesses, (entry.row, False))
        above = [is_tailed for _, is_tailed in self._witnesses[max(index - 2, 0) : index]]
        below = [is_tailed for row, is_tailed in self._witnesses[index : index + 3] if row != entry.row][:2]
        if entry.label.shape.is_closed:
            return entry.clean and all(above) and all(below)
        return sum([*above, *below]) >= min(2, len(above) + len(below))

    @cached_property
    def names_have_tails(self) -> bool:
        """Whether a well-known platform's name goes on, or all names end in one odd form of word."""
        names = [(entry.label.properties[0], str(entry.parts[0])) for entry in self._texts if _is_a_name(entry)]
        platforms = [name for prop, name in names if prop == "CL_PLATFORM_NAME"]
        if any(map(forms.is_platform_with_a_tail, platforms)) and not self._plain_rows:
            return True
        ends = {re.sub(r"\d", "0", name.rpartition(" ")[2]) for _, name in names}
        are_alike = all(end.count("0") > 3 for end in ends) or (len(ends) == 1 and not min(ends).isalpha())
        return are_alike and 0 < len(platforms) < len(names)

    # Where a crop may have been

    @cached_property
    def _on_one_line(self) -> list[tuple[int, Entry]]:
        """The entries that a crop could have shortened unseen, each with the length of its value."""
        return [
            (entry.end - entry.value_start, entry)
            for entry in self._valued
            if entry.end - entry.value_start >= _SHORTEST_CUT
            and not entry.label.is_spread
            and (not entry.label.shape.is_closed or self._page.text[entry.end - 1].isdigit())
        ]

    def longest(self) -> list[Entry]:
        """Return the entries whose lines no other line outruns, so that nothing rules out a crop there."""
        if not self.is_exact:
            most = max([length for length, _ in self._on_one_line], default=0)
            return [entry for length, entry in self._on_one_line if length >= most - _LONGEST_LABEL]
        if self.width > WIDEST_WINDOW:
            return []
        widths = [(len(self._page.originals[entry.row].expandtabs()), entry) for _, entry in self._on_one_line]
        most = max([width for width, _ in widths], default=0)
        widest = [entry for width, entry in widths if width >= most - 1 or self._fills_the_width(entry)]
        # Alone at its width, only a list of extensions is long enough to make a crop likely.
        return widest if len(widest) > 1 else [entry for entry in widest if entry.label.shape.tail == "extensions"]

    def _fills_the_width(self, entry: Entry) -> bool:
        return len(self._page.originals[entry.row]) >= self.width - 1

    def cropped(self) -> list[Entry]:
        """Return the entries that a crop has surely cut, in a log whose columns no longer show the width."""
        if self.is_in_columns or not self._on_one_line:
            return []
        most = max(length for length, _ in self._on_one_line)
        full = [entry for length, entry in self._on_one_line if length >= most - 2]
        ends = {self._page.text[entry.end - _SHORTEST_CUT : entry.end] for entry in full}
        lists = [entry for entry in full if entry.label.shape.tail == "extensions"]
        ends_in_a_name = any(is_part_of_a_name(self._page.text[each.start : each.end].split()[-1]) for each in lists)
        return full if most < WIDEST_WINDOW and (ends_in_a_name or (lists and len(ends) > 2)) else []


def _is_a_name(entry: Entry) -> bool:
    return entry.label.properties[0] in _NAMES
