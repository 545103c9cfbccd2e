"""Walks a page, and finds its entries: known labels, each with a value of its own kind."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clparse.parse.dialects import Dialect, Label, text_dialects
from clparse.parse.dialects.shapes import Parts
from clparse.parse.entry import Entry
from clparse.parse.paste.page import Page, memoized
from clparse.parse.reader import Reader
from clparse.parse.vocabulary import WORD, Vocabulary

_TAGS = [(dialect, rf"(?i)({dialect.tag})\s") for dialect in text_dialects() if dialect.tag]
_TOKEN = re.compile(r"(?<![a-z0-9_])(?:[a-z]+|\d+)|[(\[#+`-]")


class Columns(NamedTuple):
    """A line's label and where its value begins, with its parts if they are plain and all there."""

    label: Label
    value_start: int
    parts: Parts | None


class Scanner:
    """Finds the entries of one page. It serves as Lark's lexer."""

    def __init__(self, page: Page, vocabulary: Vocabulary) -> None:
        self._page = page
        self._text = page.text
        self._folded = page.folded
        self._lines_below = [*page.lines[1:], ""]
        self._vocabulary = vocabulary
        self._reader = Reader(page, vocabulary)

    def entries(self) -> Iterator[Entry]:
        """Yield the page's entries, in order."""
        page, starts, position, row, anchored = self._page, self._page.starts, 0, 0, True
        length = len(self._text)
        while position < length:
            if position + 1 == starts[row + 1] and (entry := self._entry_in_columns(row + 1)):
                row, anchored = row + 1, True
            elif found := _TOKEN.search(self._folded, position):
                start, position = found.span()
                if start >= starts[row + 1]:
                    row, anchored = page.row_at(start), True
                entry = self._entry_at(start, found[0])
                if not (entry and (anchored or self._stands_in_mid_line(entry))):
                    anchored = anchored and not found[0].isalnum()
                    continue
            else:
                return
            entry.anchored, entry.row = anchored, row
            entry.last_row = row = row if entry.end < starts[row + 1] else page.row_at(entry.end)
            if entry.label.evidence != "weak":
                self._reader.dialect = entry.label.dialect
            self._reader.in_columns = entry.wide
            if entry.type in ("PLATFORM_NAME", "DEVICE_NAME") and self._is_echo(entry):
                entry.type = "ECHO"
            position, anchored = entry.end if entry.end > position else position, entry.clean
            yield entry

    def _entry_in_columns(self, row: int) -> Entry | None:
        """Read a line that is laid out like those before, as most are. It needs no search."""
        line, start = self._page.lines[row], self._page.starts[row]
        if not (self._reader.dialect and (found := read_in_columns(line, self._reader.dialect))):
            return None
        label, width, parts = found
        entry = Entry(label, start, start + width, True)
        # A line below that is not in columns may be a unit that was wrapped.
        if parts is None or "\t" not in self._lines_below[row]:
            return self._reader.read(entry, "\t")
        entry.parts, entry.end = parts, start + len(line)
        return entry

    def _is_echo(self, entry: Entry) -> bool:
        """Return True for a name that the tool repeats further in, which the width of its column gives away."""
        width, line = entry.label.dialect.echo_width, self._page.originals[entry.row][:300].lstrip()
        if not (width and line[:width] == entry.label.text.ljust(width) and line[width : width + 1].strip()):
            return False
        # Ragged columns can have that width by chance, but no count and no field ever follows an echo.
        below = entry.label.dialect.by_head.get(self._lines_below[entry.row].partition("\t")[0])
        return not (below and below.token in ("DEVICE_COUNT", "FIELD", "PLATFORM_FIELD"))

    def _stands_in_mid_line(self, entry: Entry) -> bool:
        """Return True if an entry after other words cannot be part of their sentence."""
        if entry.label.evidence in ("weak", "prompted") or not entry.clean:
            return False
        before = self._folded[max(entry.start - 30, self._page.starts[self._page.row_at(entry.start)]) : entry.start]
        if self._vocabulary.ends_a_label(f"{before.lstrip()}{entry.label.text.lower()}"):
            return False  # "form Name" is what is left of "Platform Name"
        is_text = entry.label.shape.tail == "text"
        return not is_text or entry.wide or self._text[entry.end : entry.end + 1] in (" ", "\t")

    def _entry_at(self, start: int, word: str) -> Entry | None:
        if word == "[" or (word.isdigit() and self._vocabulary.numbered.match(self._text, start)):
            for dialect, pattern in _TAGS:
                tag = re.compile(pattern).match(self._text, start)
                if tag and (inner := WORD.match(self._folded, tag.end())):
                    self._reader.dialect, previous = dialect, self._reader.dialect
                    if inner[0] in ("cl", "#") and (entry := self._entry_at(tag.end(), inner[0])):
                        entry.tag = tag[1]
                        return entry
                    self._reader.dialect = previous
        elif word not in self._vocabulary.first_words:
            return None
        for label, at, gap in self._reader.labels_at(start, word):
            if entry := self._reader.read(Entry(label, start, at, wide=gap == "\t"), gap):
                return entry
        return None


@memoized
def read_in_columns(line: str, dialect: Dialect) -> Columns | None:
    """Read a line that has one of a dialect's labels, as the tool prints it, before a wide gap."""
    head, _, value = line.partition("\t")
    if not (label := dialect.by_head.get(head)) or value[:1] in ":|":
        return None
    found = label.shape.is_closed and label.shape.regex.match(value)
    parts = label.shape.read(found) if found and found.end() == len(value) else None
    has_a_collection = any(isinstance(part, list | dict) for part in parts or ())
    return Columns(label, len(head) + 1, None if has_a_collection else parts)
