"""The labels of some dialects, found by longest match. Only their texts are read until a dialect is met."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

from clparse.parse.dialects import Dialect, text_dialects
from clparse.parse.paste.page import fold, memoized
from clparse.parse.word_filter import WordFilter

WORD = re.compile(r"[a-z]+|\d+|[(\[#+`-]")


class Vocabulary:
    """The labels of some dialects, by their first word."""

    def __init__(self, dialects: list[Dialect]) -> None:
        self._dialects = dialects
        self._by_text: dict[str, list[Dialect]] = {}
        self.first_words_of: dict[Dialect, set[str]] = {dialect: set() for dialect in dialects}
        lengths: dict[str, set[int]] = {}
        for dialect in dialects:
            for text in dialect.label_texts:
                self._by_text.setdefault(text, []).append(dialect)
                word = _first_word(text.removeprefix("~"))
                self.first_words_of[dialect].add(word)
                lengths.setdefault(word, set()).add(len(text))
        self._lengths = {word: sorted(each, reverse=True) for word, each in lengths.items()}
        self._tag = re.compile("|".join(rf"(?:{each.tag})\s" for each in text_dialects() if each.tag))
        self.first_words = self._lengths.keys()
        # Several steps of `paste` ask this of the same line.
        self.starts_with_label = memoized(self._starts_with_label)

    def fixed(self, folded: str, start: int, word: str, gap: int = -1) -> tuple[str, Sequence[Dialect]]:
        """Return the longest label at `start`, and the dialects that have it.

        In a clean log the label ends at the next wide `gap`, which spares the search.
        """
        if gap > 0 and (dialects := self._by_text.get(text := folded[start:gap])):
            return text, dialects
        for length in self._lengths.get(word, ()):
            end = start + length
            if (dialects := self._by_text.get(text := folded[start:end])) and folded[end : end + 1] in " :":
                return text, dialects
        return "", ()

    def patterned(self, word: str) -> tuple[str, Sequence[Dialect]]:
        """Return the key of the labels that are patterns and start with a word, and the dialects that have them."""
        text = "~0" if word.isdigit() else f"~{word}"
        return text, self._by_text.get(text, ())

    def may_start_within(self, folded: str, dialect: Dialect) -> bool:
        """Return False if none of a dialect's entries starts after a space in this part of a line."""
        return bool(dialect.tag) or not _later_words(folded).isdisjoint(self.first_words_of[dialect])

    @cached_property
    def numbered(self) -> re.Pattern[str]:
        """Every tag and pattern that starts with a number, at once: other programs' lines are full of numbers."""
        shapes = [label.shape.pattern for each in self._by_text.get("~0", ()) for label in each.by_text["~0"]]
        return re.compile("|".join([self._tag.pattern, *shapes]), re.IGNORECASE | re.ASCII)

    def leading(self, text: str) -> str:
        """Return the label that a line starts with, or ""."""
        text = " ".join(text.lstrip()[:150].split())
        folded = fold(text[tag.end() :] if (tag := self._tag.match(text)) else text)
        return self.fixed(folded, 0, _first_word(folded))[0]

    def _starts_with_label(self, text: str) -> bool:
        """Return True if a line starts with a label. Most have just that before a colon or a wide gap."""
        head = text.lstrip().partition("  ")[0].partition(":")[0]
        return head.lower() in self._by_text or bool(head and self.leading(text))

    def ends_a_label(self, folded: str) -> bool:
        """Return True if some label ends in this text."""
        return f"{folded}\n" in self._all_labels

    @cached_property
    def _all_labels(self) -> str:
        return "".join(f"{text}\n" for text in self._by_text)

    def may_be_in(self, text: str) -> bool:
        """Return False only if the text holds no part of a log of these dialects."""
        return self._word_filter.may_hold_a_log(text)

    @cached_property
    def _word_filter(self) -> WordFilter:
        return WordFilter(self._dialects)


@memoized
def _later_words(folded: str) -> frozenset[str]:
    words = map(_first_word, folded.split()[1:])
    return frozenset("0" if word.isdigit() else word for word in words)


def _first_word(text: str) -> str:
    return found[0] if (found := WORD.match(text)) else ""


@cache
def _vocabulary(signed: Dialect | None) -> Vocabulary:
    return Vocabulary([signed] if signed else text_dialects())


def vocabulary(dialect: Dialect | None = None) -> Vocabulary:
    """Return the labels to read a dialect with. One with signs has its own, so that it changes no other log."""
    return _vocabulary(dialect if dialect and dialect.signs else None)
