"""Tells a waiting user how far long work has got."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
# Takes a short text that says what is being done.
Show = Callable[[str], None]

# Less than this is done before a status line could be read.
MANY_NODES = 50
LONG_TEXT = 1 << 20


def show_nothing(_: str) -> None:
    """Stand in for a `Show` where nobody is watching."""


def with_progress(items: Collection[T], doing: str, show: Show) -> Iterator[T]:
    """Yield the items. If they are many, show each one's turn, as in "reading file 7 of 900"."""
    for number, item in enumerate(items, 1):
        if len(items) >= MANY_NODES:
            show(f"{doing} {number:,} of {len(items):,}")
        yield item
