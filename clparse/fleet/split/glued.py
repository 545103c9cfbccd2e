"""Separates the lines of two sources that share one line of the text.

A launcher passes on what a source has printed so far, even a part of a line. The next tag then follows at once.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from clparse.fleet.split.detection import begins_a_log, leading_label
from clparse.fleet.split.failures import is_failure
from clparse.fleet.split.streams import Stream
from clparse.parse.paste.page import Line
from clparse.parse.vocabulary import vocabulary

_CUT = "\u2026"
_MOST_FORMS = 50
_COLUMN_OF_VALUES = 48
_LAUNCHERS = r"pdsh@[\w.-]+: |parallel: Warning: |srun: error: "


def tags_within_lines(streams: Iterable[Stream], lines: Sequence[str]) -> re.Pattern[str] | None:
    """Return a pattern for the tags of the streams with logs and for tags like them, to find inside a line."""
    forms: dict[str, None] = {}
    for stream in streams:
        tag = stream.layout and stream.first_label and stream.layout.pattern.match(lines[stream.first_line - 1])
        if tag and len(forms) < _MOST_FORMS:
            forms[_like(tag)] = None
    return re.compile(rf"{_LAUNCHERS}|({'|'.join(forms)})") if forms else None


def _like(tag: re.Match[str]) -> str:
    """Return a pattern for a tag with other numbers, or for another of its streams."""
    text = tag[0].lstrip()
    # A number at the tag's start runs on from the number that was cut, so only its length shows where it starts.
    start = re.match(r"\d*", text)
    digits = len(start[0]) if start else 0
    rest = re.sub(r"\d+", r"\\d+", re.escape(text[digits:].rstrip())).replace("stdout", "std(?:out|err)")
    blank = "(?:[ \t]|$)" if text[-1:].isspace() else ""
    return rf"\d{{{digits}}}{rest}{blank}" if digits else rest + blank


def unglued(lines: Sequence[str], streams: Sequence[Stream], tags: re.Pattern[str]) -> tuple[list[Line], set[int]]:
    """Return the numbered lines with each glued one in pieces, and the numbers of those. Return none if none is."""
    glued = {text for text in {text for stream in streams for text in stream.lines} if _next_tag(text, tags)}
    if not glued:
        return [], set()
    pieces = {
        number: _pieces(lines[number - 1], text, tags)
        for stream in streams
        for number, text in zip(stream.numbers, stream.lines, strict=True)
        if text in glued and lines[number - 1].endswith(text)
    }
    numbered = [(number, piece) for number, line in enumerate(lines, 1) for piece in pieces.get(number, [line])]
    return numbered, set(pieces)


def _next_tag(text: str, tags: re.Pattern[str]) -> re.Match[str] | None:
    """Find a tag inside a line's text. A message may quote a name too, as in "ssh: root@gpu2: denied"."""
    for found in tags.finditer(text, 0, 5000):
        tag, before = found[0].strip(), text[: found.start()]
        is_unmistakable = not found[1] or len(re.findall(r"[^\w\s.-]", tag)) > 2
        is_in_a_log = not before or before[0].isspace() or bool(leading_label(before))
        follows = leading_label(text[found.end() :])
        if is_unmistakable or begins_a_log(follows):
            return found
        if len(re.findall("[A-Za-z]", tag)) > 1 and (is_in_a_log or follows) and (before or follows):
            return found
    return None


def _pieces(line: str, text: str, tags: re.Pattern[str]) -> list[str]:
    """Split a line at each later tag. Every piece but the last gets a mark, since it lacks its end."""
    pieces, tag = [], line[: len(line) - len(text)]
    while found := _next_tag(text, tags):
        pieces.append(f"{tag}{text[: found.start()]}{_CUT}")
        tag, text = found[0], text[found.end() :]
    return [*pieces, tag + text]


def rejoin(stream: Stream, glued: set[int]) -> None:
    """Join each of a stream's unfinished lines with its next one, where that can only be the rest."""
    for number in sorted(glued.intersection(stream.numbers), reverse=True):
        start = bisect_left(stream.numbers, number)
        for row in reversed(range(start, bisect_left(stream.numbers, number + 1))):
            head, tail = stream.lines[row].removesuffix(_CUT), stream.lines[row + 1 : row + 2]
            if head != stream.lines[row] and tail and _continues(head, tail[0]):
                stream.lines[row : row + 2] = [head + tail[0]]
                del stream.numbers[row + 1]


def _continues(head: str, tail: str) -> bool:
    """Return True if `tail` is the rest of `head`, and no line of its own."""
    if not head.strip():
        return True
    if begins_a_log(leading_label(tail)) or is_failure(tail):
        return False
    indent = len(tail) - len(tail.lstrip())
    has_a_value = "  " in head.strip() or "\t" in head.strip()
    if vocabulary().starts_with_label(tail):
        return not has_a_value and indent < 2
    # The further members of a list are indented to the column of values.
    is_a_member = indent >= _COLUMN_OF_VALUES and has_a_value and not tail.lstrip().startswith("0x")
    return not is_a_member or head[-1].isspace()
