"""Judges whether a log is in its tool's exact layout, from its own lines alone.

One that is exact is believed whole. Any other has been through something, and `endings.py` asks more of its values.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import count, pairwise, takewhile

from clparse.parse import lines
from clparse.parse.entry import Entry
from clparse.parse.paste.page import Page
from clparse.parse.tails import Tails
from clparse.parse.vocabulary import vocabulary

_NEARBY_LINES = 3
# An indented label and a value. Two spaces set a value apart only after a label that fills its column.
_IN_COLUMNS = r"\s++(?=[A-Za-z(\[]|\d\d?:)(?:.+?(?:\t|   )|.{40,}?  )\s*\S"


class Condition:
    """The state of one log's lines. `valued` has the entries that give a property its value."""

    def __init__(self, entries: list[Entry], page: Page) -> None:
        self.entries, self.page = entries, page
        self.valued = [entry for entry in entries if entry.parts and entry.label.properties]
        self.rows = range(entries[0].row, entries[-1].last_row + 1)
        section = page.section_at(self.rows.start)
        # Damage can break a log into several, so its traces may lie just outside each.
        self.nearby_rows = range(
            max(self.rows.start - _NEARBY_LINES, section.start),
            max(min(self.rows.stop + _NEARBY_LINES + 1, section.stop), self.rows.stop),
        )
        self.vocabulary = vocabulary(entries[0].label.dialect)
        self.width = max([len(page.originals[entry.row]) for entry in entries])
        apart = [(one, two) for one, two in pairwise(entries) if two.row > one.last_row + 1]
        self.unread_rows = [row for one, two in apart for row in range(one.last_row + 1, two.row)]
        self.stray_rows = set(self._stray_rows())
        self.tails = Tails(self.valued, self.rows, page)
        self.is_in_columns = sum([entry.wide for entry in self.valued]) >= 0.75 * len(self.valued)
        text = page.text[page.starts[self.rows.start] : page.starts[self.nearby_rows.stop]]
        self.has_lost_underscores = "clkhr" in text
        self.is_exact = self._keeps_its_lines() and not self.tails.are_seen

    def _keeps_its_lines(self) -> bool:
        return (
            self.is_in_columns
            and not (self.stray_rows or self.page.wrap_widths[self.rows.start])
            and 2 * len(self.rows) > len(self.entries)
            and all(entry.clean and entry.anchored for entry in self.entries)
            and self.page.is_as_saved(self.rows)
        )

    def _stray_rows(self) -> Iterator[int]:
        """Yield the rows among the entries that are neither an unknown label with its value, nor of a known kind."""
        page, is_labelled = self.page, self.vocabulary.starts_with_label
        rows = list(self.unread_rows)
        below = page.lines[self.rows.stop : self.nearby_rows.stop]
        # A stray line can end a log, which then goes on as another.
        is_attached = below and not page.blanks_after[self.rows[-1]]
        if is_attached and not is_labelled(below[0]) and any(map(is_labelled, below[1:])):
            rows.append(self.rows.stop)
        for row in rows:
            line = page.lines[row]
            is_a_new_label = re.match(_IN_COLUMNS, page.originals[row]) and not is_labelled(line)
            if not is_a_new_label and lines.kind_of(line) is lines.LineKind.OTHER:
                yield row

    def strays_below(self, entry: Entry) -> list[str]:
        """Return the stray lines right below an entry that ends its own line: they may hold the value's rest."""
        page, is_labelled = self.page, self.vocabulary.starts_with_label
        if entry.end != page.end_of(entry.last_row):
            return []
        rows = takewhile(self.stray_rows.__contains__, count(entry.last_row + 1))
        return list(takewhile(lambda line: not is_labelled(line), (page.lines[row] for row in rows)))

    @cached_property
    def has_lost_values(self) -> bool:
        """Whether labels stand bare that always have a value. Then a blank is no sign of an empty list."""
        read = {row for entry in self.entries for row in range(entry.row, entry.last_row + 1)}
        others = [self.page.lines[row].lower().rstrip(": ") for row in self.nearby_rows if row not in read]
        return sum(bool(label := self.vocabulary.leading(line)) and line.endswith(label) for line in others) > 1
