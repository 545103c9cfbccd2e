"""Holds lines as text. A list of short lines takes many times the memory."""

from array import array
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain
from operator import itemgetter

from clparse.causes.long_texts import chunks_of
from clparse.parse.paste.page import Line

_JOINED_AT_ONCE = 32


def lines_of(text: str) -> Iterator[str]:
    """Yield a text's lines, only some of which are in memory at a time."""
    return chain.from_iterable(chunk.split("\n") for chunk in chunks_of(text.removesuffix("\n")))


def in_order(*sorted_lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the lines of several sources in the order of their numbers."""
    return iter(merge(*sorted_lines, key=itemgetter(0)))


class Lines:
    """Some lines of a file, each with its number there."""

    __slots__ = ("_latest", "_parts", "numbers")

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self.numbers = array("I")
        self._parts: list[str] = []  # of the text
        self._latest: list[str] = []  # the lines that are in no part yet
        for number, line in lines:
            self.add(number, line)

    def add(self, number: int, line: str) -> None:
        """Append a line."""
        self.numbers.append(number)
        self._latest.append(line)
        if len(self._latest) == _JOINED_AT_ONCE:
            self._join_the_latest()

    def _join_the_latest(self) -> None:
        self._parts.append("\n".join(self._latest) + "\n")
        self._latest = []

    @property
    def text(self) -> str:
        """The lines, each with its newline."""
        if self._latest:
            self._join_the_latest()
        self._parts = ["".join(self._parts)]
        return self._parts[0]

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[str]:
        return lines_of(self.text) if self.numbers else iter(())

    def numbered(self) -> Iterator[Line]:
        """Yield each line after its number."""
        return zip(self.numbers, self, strict=True)

    def last(self, count: int) -> list[str]:
        """Return the last few lines."""
        return self.text.rsplit("\n", count + 1)[-count - 1 : -1]
