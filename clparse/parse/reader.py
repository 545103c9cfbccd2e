"""Reads the label at a place in a page, and a value of its kind."""

import re
from collections.abc import Iterator
from copy import copy

from clparse.parse import lines
from clparse.parse.dialects import Dialect, Label
from clparse.parse.dialects.shapes import SHAPES, Shape, extension_list
from clparse.parse.entry import Entry
from clparse.parse.paste.page import GapKind, Page
from clparse.parse.vocabulary import WORD, Vocabulary

EXTENSION_NAMES = re.compile(
    r"(?:,?[ \t]?(?!CL_(?:DEVICE|PLATFORM|DRIVER|ICDL|KERNEL)_)_{0,2}[a-z][a-z0-9]*+_\w++(?![^\s,]))++,?", re.I
)
_SEPARATOR = re.compile(r"([ \t]?:)?(?:\s\|(?=\s))?(\s|$)?")
# The comparison also sees what a web page leaves of "<printDeviceInfo:186: get ... : error -30>".
_FAILURE = r"(?i)<(?=[^<>]{0,200}?(?:error|failed|mismatch))[^<>]{1,300}>(?:\s?[a-z]{2,6}(?=\n))?"
_NOT_APPLICABLE = re.compile(r"\(n/a\)(?!\S)", re.IGNORECASE)
_NEXT_WORD = re.compile(r"\s(?=\S)")
ANNOTATION = re.compile(r"\s(?:<+[-=]|<<|\u2190|//\s|#\s|\[?[\w.-]{1,40}@[^$#\n]{1,80}[$#](?!\S))")
# After a number, these make it another number: "8 GB", "4 294 967 296", "2 x 4".
_QUALIFIER = r"(?i)\s(?:[KMGT]i?(?:B|Bytes?|Hz)?\b|\d|[x*/]\s?\d)"
# The figure on a line of its own, below what interrupted the tool.
_LATE_FIGURE = r"(?:\n[^\t\n]{1,300}){0,5}?\n\d{1,5}\n"
_LONGEST_TEXT = 1000
_LONGEST_TAG = 16  # such as "[POCL/0] " in clinfo --raw. A label that stands further in is only mentioned.


class Reader:
    """Reads entries from a page. `dialect` and `in_columns` are those of the entries before, and settle doubts."""

    def __init__(self, page: Page, vocabulary: Vocabulary) -> None:
        self._page, self._text, self._folded = page, page.text, page.folded
        self._vocabulary = vocabulary
        self.dialect: Dialect | None = None
        self.in_columns = False

    def labels_at(self, start: int, word: str, only: Dialect | None = None) -> Iterator[tuple[Label, int, str]]:
        """Yield each label that may stand at `start`, with where its value begins and the gap before that."""
        text, dialects = self._vocabulary.fixed(self._folded, start, word, self._text.find("\t", start, start + 60))
        if dialects and (separator := _SEPARATOR.match(self._text, start + len(text))):
            colon, gap = separator[1] is not None, "\t" if "|" in separator[0] else separator[2] or ""
            if len(dialects) > 1 and dialects[0] is not self.dialect:
                dialects = sorted(dialects, key=lambda dialect: not self._is_likely(dialect, start))
            for dialect in dialects:
                if ("colons" in dialect.style) == colon and only in (None, dialect):
                    for label in dialect.by_text[text]:
                        yield label, separator.end(), gap
        text, dialects = self._vocabulary.patterned(word)
        for dialect in dialects:
            if only in (None, dialect):
                for label in dialect.by_text[text]:
                    if label.shape.regex.match(self._text, start):
                        yield label, start, ""

    def _is_likely(self, dialect: Dialect, start: int) -> bool:
        """Return True for the dialect of the lines before or, with none, for one whose column fits this line."""
        if self.dialect or not dialect.value_column:
            return dialect is self.dialect
        line = self._page.originals[self._page.row_at(start)]
        return bool(re.match(rf"(?=.{{{dialect.value_column}}}(?<= )\S) *[^:]++: +", line))

    def _entry_starts(self, start: int, dialect: Dialect) -> bool:
        """Return True if one of a dialect's entries starts here, judged by its label and the head of its value."""
        word = WORD.match(self._folded, start)
        if not word:
            return False
        if dialect.tag and re.compile(dialect.tag).match(self._text, start):
            return True
        if ("0" if word[0].isdigit() else word[0]) not in self._vocabulary.first_words_of[dialect]:
            return False
        for label, at, _ in self.labels_at(start, word[0], dialect):
            if len(label.text) > 12 or label.shape.empty is not None or label.shape.regex.match(self._text, at):
                return True
        return False

    def _ends_cleanly(self, end: int, dialect: Dialect) -> bool:
        following = self._text[end : end + 1]
        return following in "\n" or (following in " \t" and self._entry_starts(end + 1, dialect))

    def read(self, entry: Entry, gap: str) -> Entry | None:
        """Complete an entry whose `end` is where its value begins. Return None if no value of its kind is there."""
        text, label, at = self._text, entry.label, entry.end
        shape = label.shape
        has_label = at > entry.start
        if has_label and text[at : at + 1] == "<" and (failure := re.compile(_FAILURE).match(text, at)):
            entry.failure, entry.end = " ".join(failure[0].partition(">")[0].split()) + ">", failure.end()
            return entry
        if has_label and shape.empty is not None:
            if absent := _NOT_APPLICABLE.match(text, at):
                entry.parts, entry.end = (copy(shape.empty),), absent.end()
                return entry
            if self._entry_starts(at, label.dialect):
                entry.parts, entry.end = (copy(shape.empty),), at - len(gap)
                return entry
        found = shape.regex.match(text, at)
        if not found:
            row = self._page.row_at(at)
            if has_label and label.properties and 0 <= entry.start - self._page.starts[row] <= _LONGEST_TAG:
                self._page.unread_lengths[row] = self._page.end_of(row) - at
            return self._read_missing(entry, gap)
        if shape.tail:
            return self._read_tail(entry, shape, found, gap)
        entry.end = found.end() if found[0] else at - len(gap)
        entry.clean = self._ends_cleanly(entry.end, label.dialect)
        if not entry.clean:
            if shape.is_closed and label.properties and gap != "\n" and not ANNOTATION.match(text, entry.end):
                row = self._page.row_at(entry.end)
                self._page.tails[row] = text[entry.end : min(self._page.end_of(row), entry.end + _LONGEST_TEXT)]
            if not self._tolerates_rest(entry, shape, gap):
                return None
        entry.parts = shape.read(found)
        return entry

    def _tolerates_rest(self, entry: Entry, shape: Shape, gap: str) -> bool:
        """Return True if what follows a value on its line is a remark, and does not change the value's meaning."""
        rest = self._text[entry.end : entry.end + 200].partition("\n")[0]
        if shape.open_ended and re.fullmatch(r",?\s?\d*\.\.\.", rest):
            entry.end, entry.clean = entry.end + len(rest), True
            return True
        if ANNOTATION.match(rest):
            return True
        if re.match(r" (?:error|warning)s? ", rest):
            return False  # the number is the compiler's: "1 warning generated."
        if shape is SHAPES["heading"] and rest[1:2] == "(":
            return False
        is_whole_word = rest[0] in " \t" and not re.match(_QUALIFIER, rest)
        return (
            is_whole_word
            and gap != "\n"
            and bool(entry.label.properties)
            and not (shape.open_ended and re.search(r"[,|]", rest))
        )

    def _read_missing(self, entry: Entry, gap: str) -> Entry | None:
        """Read the compiler's log that old clinfo prints where the test kernel's figure belongs."""
        if (
            entry.label.shape is not SHAPES["kernel-multiple"]
            or gap in ("", "\n")
            or lines.continues_a_sentence(self._text[entry.end : entry.end + 40])
        ):
            return None
        at, entry.end = entry.end, self._end_of_text(entry.end, entry.label.dialect)
        entry.failure = " ".join(self._text[at : entry.end].split())
        # With a figure at its end, it is the rest of a longer label that was mangled.
        is_a_message = re.search(r"[a-z]{3}", entry.failure) and not re.fullmatch(r"\S+ \d+", entry.failure)
        is_a_failure = is_a_message and not re.compile(_LATE_FIGURE).match(self._text, entry.end)
        return entry if is_a_failure and not self._entry_starts(at, entry.label.dialect) else None

    def _read_tail(self, entry: Entry, shape: Shape, found: re.Match[str], gap: str) -> Entry | None:
        at, dialect = found.end(), entry.label.dialect
        if shape.tail == "extensions":
            return self._read_extensions(entry, at)
        if shape.tail == "any":
            entry.parts = shape.read(found)
            is_blank = self._text[at : at + 1] in "\n" or self._entry_starts(at, dialect)
            is_blank = is_blank or (gap == "\n" and not self._entry_starts(self._end_of_text(at, dialect) + 1, dialect))
            entry.end = at - len(gap) if is_blank else self._end_of_text(at, dialect)
            return entry
        entry.end = self._end_of_text(at, dialect)
        value = self._text[at : entry.end]
        if not value or len(value) > _LONGEST_TEXT or self._is_not_a_value(value, entry, gap):
            return None
        if annotation := ANNOTATION.search(value):
            value = value[: annotation.start()]
        entry.parts = shape.read_text(" ".join(value.split()))
        return entry

    def _is_not_a_value(self, value: str, entry: Entry, gap: str) -> bool:
        if entry.wide:
            # People type two spaces too.
            line = self._page.originals[self._page.row_at(entry.start)].strip()
            is_in_columns = "   " in line or "\t" in line or "|" in line
            return value[0].isalpha() and not is_in_columns and lines.continues_a_sentence(value)
        if gap == "\n":
            return lines.is_driver_message(value) or not self._entry_starts(entry.end + 1, entry.label.dialect)
        is_sentence = lines.continues_a_sentence(value) or lines.is_prose(value)
        # In columns, "Device Name Extra   x" is an unknown label that starts like a known one.
        return is_sentence or (self.in_columns and gap == " " and "\t" in value)

    def _end_of_text(self, at: int, dialect: Dialect) -> int:
        """Return where a text ends: at the next entry or the end of its line, or below if that line was wrapped."""
        page = self._page
        if at >= len(self._text):
            return at
        row = page.row_at(at)
        limit = at + _LONGEST_TEXT + 1
        end = page.end_of(row)
        if end < limit and not (
            page.wrap_widths[row] or self._vocabulary.may_start_within(self._folded[at:end], dialect)
        ):
            return end
        for gap in _NEXT_WORD.finditer(self._text, at, limit):
            if gap[0] == "\n":
                if not page.wraps(row) or interrupts(page, row + 1):
                    return gap.start()
                row += 1
            if self._entry_starts(gap.end(), dialect):
                return gap.start()
        return min(page.end_of(row), limit)

    def _read_extensions(self, entry: Entry, at: int) -> Entry | None:
        """Read a list of extensions, which goes on below for as long as lines hold nothing but names."""
        page, text, dialect = self._page, self._text, entry.label.dialect
        found = EXTENSION_NAMES.match(text, at)
        if not found:
            return None
        end, first_row = found.end(), page.row_at(at)
        row, spacing = first_row, max(page.blanks_after[max(page.row_at(entry.start) - 1, 0) : first_row], default=0)
        while text[end : end + 1] == "\n" and page.blanks_after[row] <= spacing:
            more = EXTENSION_NAMES.match(text, end + 1)
            if not more or not re.search(r"cl(?:es)?_", more[0], re.I) or not self._ends_cleanly(more.end(), dialect):
                break
            end, row = more.end(), row + 1
        entry.end, entry.parts = end, (extension_list(text[at:end].replace(",", " ").split()),)
        entry.clean = self._ends_cleanly(end, dialect)
        return entry


def interrupts(page: Page, row: int) -> bool:
    """Return True if a row cannot be the rest of the one above."""
    line = page.lines[row]
    is_anothers = line == lines.FENCE or lines.is_driver_message(line) or lines.is_prompt(line)
    return is_anothers or page.has_gap(row, GapKind.ELIDED)
