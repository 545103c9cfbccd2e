"""Finds whether something still trails a log's lines, which a name or a version would take in.

The witnesses are the values that show their own end, such as numbers: what follows one is not the tool's.
"""

import re
from bisect import bisect_left
from functools import cached_property

from clparse.parse import forms
from clparse.parse.entry import Entry
from clparse.parse.paste.page import Page

_NEARBY_LINES = 15
# So many values with nothing after them show that the tails of lines outside the log are another log's.
_ENOUGH_WITNESSES = 10


class Tails:
    """What trails the lines of one log. `valued` has its entries with values."""

    def __init__(self, valued: list[Entry], rows: range, page: Page) -> None:
        self._valued, self._page = valued, page
        self._plain_rows = [entry.last_row for entry in valued if entry.label.shape.is_closed and entry.clean]
        self._tailed_rows = self._rows_with_tails(rows) if page.tails else []

    def _rows_with_tails(self, rows: range) -> list[int]:
        """Return the witnesses' rows that have a tail. They may lie outside a log that they broke up."""
        section = self._page.section_at(rows.start)
        near = range(max(rows.start - _NEARBY_LINES, section.start), rows.stop + _NEARBY_LINES)
        found = {row for row in near if row in self._page.tails and (row in rows or row in section)}
        tailed = sorted(found - {*self._plain_rows})
        is_own = any(row in rows for row in tailed) or len(self._plain_rows) < _ENOUGH_WITNESSES
        return tailed if is_own else []

    @property
    def are_seen(self) -> bool:
        """Whether any line has a tail. With no witness, only the names can tell."""
        return bool(self._tailed_rows) or (not self._plain_rows and self._names_have_tails)

    @property
    def are_common(self) -> bool:
        """Whether several lines have a tail, or the only witness does."""
        return len(self._tailed_rows) > 1 or (bool(self._tailed_rows) and not self._plain_rows)

    def may_be_in(self, entry: Entry) -> bool:
        """Return True if an entry's value may have taken in a tail."""
        if self.are_common and self._is_among_tails(entry):
            return True
        if entry.label.shape.tail != "text":
            return False
        printed = _without_digits(self._page.text[entry.value_start : entry.end])
        return printed.endswith(self._forms) or self._names_have_tails

    def _is_among_tails(self, entry: Entry) -> bool:
        is_closed = entry.label.shape.is_closed
        if len(self._tailed_rows) > 2 and 4 * len(self._tailed_rows) > len(self._witnesses):
            return entry.clean or not is_closed
        index = bisect_left(self._witnesses, (entry.row, False))
        above = [is_tailed for _, is_tailed in self._witnesses[max(index - 2, 0) : index]]
        below = [is_tailed for row, is_tailed in self._witnesses[index : index + 3] if row != entry.row][:2]
        if is_closed:
            return entry.clean and all(above) and all(below)
        return sum([*above, *below]) >= min(2, len(above) + len(below))

    @cached_property
    def _witnesses(self) -> list[tuple[int, bool]]:
        return sorted([*((row, True) for row in self._tailed_rows), *((row, False) for row in self._plain_rows)])

    @cached_property
    def _forms(self) -> tuple[str, ...]:
        return tuple({_without_digits(self._page.tails[row]) for row in self._tailed_rows} - {""})

    @cached_property
    def _names_have_tails(self) -> bool:
        """Whether a well-known platform's name goes on, a name closes a bracket too many, or all end in an odd word."""
        names = [(entry.label.properties[0], str(entry.parts[0])) for entry in self._valued if entry.is_a_name]
        platforms = [name for prop, name in names if prop == "CL_PLATFORM_NAME"]
        if not self._plain_rows and any(map(forms.is_platform_with_a_tail, platforms)):
            return True
        if not self._plain_rows and any(name.count("]") > name.count("[") for _, name in names):
            return True
        ends = {_without_digits(name.rpartition(" ")[2]) for _, name in names}
        are_alike = all(end.count("0") > 3 for end in ends) or (len(ends) == 1 and not min(ends).isalpha())
        return are_alike and 0 < len(platforms) < len(names)


def _without_digits(text: str) -> str:
    return re.sub(r"\d", "0", text)
