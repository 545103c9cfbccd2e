"""Sorts lines into streams by their tags, and sets aside the commands and messages of launchers."""

import re
from collections.abc import Iterable, Sequence

from clparse.fleet.split.commands import command_in
from clparse.fleet.split.detection import leading_label
from clparse.fleet.split.failures import complaint_in, is_of_a_launcher, sounds_like_a_failure
from clparse.fleet.split.streams import Mark, SortedLines, Stream
from clparse.fleet.split.tags import Layout, without_quotes_and_time
from clparse.parse.lines import ELISION, FENCE, is_elision, prompt_of
from clparse.parse.paste.page import Line

_NARROWEST_WINDOW = 60
_LONGEST_WORD = 45


class TagSorter:
    """Gives each line to the stream that its tag names."""

    def __init__(self, layouts: Sequence[Layout], into: SortedLines) -> None:
        self._layouts, self._sorted = layouts, into
        self._stretch = 0
        self._maybe_wrapped: list[tuple[Stream, int, int]] = []  # a stream, one of its rows, and that line's width

    def sort(self, lines: Iterable[Line]) -> None:
        """Sort all the lines. Nearly every one has the commonest tag and a known source, so that case comes first."""
        streams, match = self._sorted.streams, self._layouts[0].pattern.match
        texts: dict[str, str] = {}  # nodes mostly print the same lines, which are then stored once
        above: Stream | None = None
        width = widest = 0
        for number, line in lines:
            if (tag := match(line)) and (stream := streams.get(tag.groups())):
                text = line[tag.end() :]
                stream.lines.append(texts.setdefault(text, text))
                stream.numbers.append(number)
            elif not (stream := self._sort_other(number, line, above, width)):
                above = None
                continue
            above, width = stream, len(line)
            widest = max(widest, width)
        for stream, row, width in self._maybe_wrapped:
            if width + _LONGEST_WORD >= widest:
                stream.lines[row] = stream.lines[row].removesuffix("\u2026") + "\u2026"

    def _sort_other(self, number: int, line: str, above: Stream | None, width: int) -> Stream | None:
        """Sort a line that starts a stream, has a rarer tag, or has none. Return its stream."""
        tags = ((layout, layout.pattern.match(line)) for layout in self._layouts)
        layout, tag = next(((layout, tag) for layout, tag in tags if tag), (None, None))
        stream = self._sorted.streams.get(tag.groups()) if tag else None
        bare = without_quotes_and_time(line).strip()
        if not stream and bare and self._take_as_the_launchers(number, bare):
            return None
        if tag and tag.groups():
            stream = stream or self._new_stream(tag, layout, number)
            stream.add(number, line[tag.end() :])
            return stream
        if above and _may_be_the_rest_of_a_line(bare, width):
            self._maybe_wrapped.append((above, len(above.lines) - 1, width))
        self._stretch += bool(bare)
        self._sorted.untagged.append((number, line))
        return None

    def _new_stream(self, tag: re.Match[str], layout: Layout | None, number: int) -> Stream:
        stream = self._sorted.streams[tag.groups()] = Stream(tag.groups(), number, layout, self._stretch)
        return stream

    def _take_as_the_launchers(self, number: int, line: str) -> bool:
        """Note a complaint, a command, a prompt or an elision. Return False for any other line."""
        lines = self._sorted
        if complaint := complaint_in(line):
            lines.complaints.append((number, complaint))
        elif command := command_in(line):
            lines.commands.append((number, command))
            lines.marks.append(Mark(number, f"$ {command.remote}"))
        elif prompt_of(line):
            lines.marks.append(Mark(number, ""))
            lines.untagged.append((number, line))
        elif is_elision(line):
            lines.marks.append(Mark(number, ELISION, is_elision=True))
            lines.untagged.append((number, line))
        else:
            return is_of_a_launcher(line)
        return True


def _may_be_the_rest_of_a_line(line: str, width_above: int) -> bool:
    """Return True if a window may have broken the line above, and left this part without a tag."""
    fits = width_above >= _NARROWEST_WINDOW and 0 < len(line) <= width_above + _LONGEST_WORD
    return fits and not (leading_label(line) or line.startswith(FENCE) or sounds_like_a_failure(line))
