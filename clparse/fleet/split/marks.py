"""Copies the commands and elisions that stand between the nodes' lines into each node's own text.

The parser then sees that a node's log was filtered, or that a part of it may be missing.
"""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from clparse.fleet.split.lines import Lines

_MOST_MARKS = 20  # of those before one line, only the last few can hold


class Mark(NamedTuple):
    """A line between the nodes' own that bears on them all: a command, an elision, or a prompt that ends a command."""

    line: int
    text: str  # what stands for it in each node's text; nothing, for a prompt
    is_elision: bool = False


def with_marks(lines: Lines, marks: list[Mark]) -> Lines:
    """Insert each command that some of the lines answer, and each elision between two of them."""
    if not marks:
        return lines
    marked, start = Lines(), 0
    for number, line in lines.numbered():
        if start < len(marks) and marks[start].line <= number:
            end = bisect_left(marks, number, key=lambda mark: mark.line)
            for mark in _marks_that_hold(marks[max(start, end - _MOST_MARKS) : end], is_at_the_start=not marked):
                marked.add(mark.line, mark.text)
            start = bisect_right(marks, number, key=lambda mark: mark.line)
        marked.add(number, line)
    return marked


def _marks_that_hold(marks: list[Mark], is_at_the_start: bool) -> list[Mark]:
    """Return the marks in force at a line: the last command, unless a prompt ended it, and any elision after it."""
    last = next((mark for mark in reversed(marks) if not mark.is_elision), None)
    commands = [last] if last and last.text else []
    if marks and marks[-1].is_elision and (commands or not is_at_the_start):
        return [*commands, marks[-1]]
    return commands
