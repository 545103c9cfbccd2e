"""The labels of some dialects, found by longest match."""

import re
from functools import cache, cached_property

from clparse.dialects import Dialect, Label, text_dialects
from clparse.parse.sieve import Sieve
from clparse.paste.page import fold

WORD = re.compile(r"[a-z]+|\d+|[(\[#+`-]")


class Vocabulary:
    def __init__(self, dialects: list[Dialect]) -> None:
        self._dialects = dialects
        self._by_text: dict[str, list[Label]] = {}
        self._by_first_word: dict[str, list[Label]] = {}
        for dialect in dialects:
            for label in dialect.labels:
                if label.text.startswith("~"):
                    self._by_first_word.setdefault(label.text[1:], []).append(label)
                else:
                    self._by_text.setdefault(label.text.lower(), []).append(label)
        self._lengths: dict[str, list[int]] = {}
        for text in sorted(self._by_text, key=len, reverse=True):
            lengths = self._lengths.setdefault(_first_word(text), [])
            if len(text) not in lengths:
                lengths.append(len(text))
        self._tag = re.compile("|".join(rf"(?:{each.tag})\s" for each in text_dialects() if each.tag))
        self.first_words = self._lengths.keys() | self._by_first_word.keys()

    def fixed(self, folded: str, start: int, word: str, gap: int = -1) -> tuple[int, list[Label]]:
        """The longest label at `start`: where it ends, and its row in each dialect that has it.

        In a clean log the label ends at the next wide `gap`, which spares the search.
        """
        if gap > 0 and (labels := self._by_text.get(folded[start:gap])):
            return gap, labels
        for length in self._lengths.get(word, ()):
            end = start + length
            if (labels := self._by_text.get(folded[start:end])) and folded[end : end + 1] in " :":
                return start + len(labels[0].text), labels
        return start, []

    def patterned(self, word: str) -> list[Label]:
        return self._by_first_word.get("0" if word.isdigit() else word, [])

    def leading(self, text: str) -> list[Label]:
        """The rows of the label that a line starts with."""
        text = " ".join(text.lstrip()[:150].split())
        folded = fold(text[tag.end() :] if (tag := self._tag.match(text)) else text)
        return self.fixed(folded, 0, _first_word(folded))[1]

    def starts_with_label(self, text: str) -> bool:
        return bool(self.leading(text))

    def may_be_in(self, text: str) -> bool:
        return self._sieve.may_hold_a_log(text)

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve(self._dialects)


def _first_word(text: str) -> str:
    return found[0] if (found := WORD.match(text)) else ""


@cache
def _vocabulary(signed: Dialect | None) -> Vocabulary:
    return Vocabulary([signed] if signed else text_dialects())


def vocabulary(dialect: Dialect | None = None) -> Vocabulary:
    """A dialect with signs has one to itself, so that its labels change nothing in how other logs are read."""
    return _vocabulary(dialect if dialect and dialect.signs else None)
