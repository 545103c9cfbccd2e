"""Copies the commands and elisions that stand between the nodes' lines into each node's own text.

The parser then sees that a node's log was filtered, or that a part of it may be missing.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

_MOST_MARKS = 20  # of those before one line, only the last few can hold


class Mark(NamedTuple):
    """A line between the nodes' own that bears on them all: a command, an elision, or a prompt that ends a command."""

    line: int
    text: str  # what stands for it in each node's text; nothing, for a prompt
    is_elision: bool = False


def with_marks(lines: list[str], numbers: "array[int]", marks: list[Mark]) -> tuple[list[str], Sequence[int]]:
    """Insert each command that some of the lines answer, and each elision between two of them."""
    if not marks:
        return lines, numbers
    marked: list[str] = []
    marked_numbers = array("I")
    row = 0
    while row < len(lines):
        start = bisect_right(marks, numbers[row - 1], key=lambda mark: mark.line) if row else 0
        end = bisect_left(marks, numbers[row], key=lambda mark: mark.line)
        for mark in _marks_that_hold(marks[max(start, end - _MOST_MARKS) : end], is_at_the_start=not row):
            marked.append(mark.text)
            marked_numbers.append(mark.line)
        stop = max(bisect_left(numbers, marks[end].line), row + 1) if end < len(marks) else len(lines)
        marked += lines[row:stop]
        marked_numbers += numbers[row:stop]
        row = stop
    return marked, marked_numbers


def _marks_that_hold(marks: list[Mark], is_at_the_start: bool) -> list[Mark]:
    """Return the marks in force at a line: the last command, unless a prompt ended it, and any elision after it."""
    last = next((mark for mark in reversed(marks) if not mark.is_elision), None)
    commands = [last] if last and last.text else []
    if marks and marks[-1].is_elision and (commands or not is_at_the_start):
        return [*commands, marks[-1]]
    return commands
