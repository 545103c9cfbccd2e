"""Sorts lines into streams by their tags, and sets aside the commands and messages of launchers."""

import re
from collections.abc import Iterable, Sequence

from clparse.fleet.split.commands import command_in
from clparse.fleet.split.detection import leading_label
from clparse.fleet.split.failures import complaint_in, is_of_a_launcher, sounds_like_a_failure
from clparse.fleet.split.lines import Lines
from clparse.fleet.split.marks import Mark
from clparse.fleet.split.streams import SortedLines, Stream
from clparse.fleet.split.tags import Layout, without_quotes_and_time
from clparse.model.errors import ClparseError
from clparse.model.host_names import MOST_NODES
from clparse.parse.lines import ELISION, FENCE, is_elision, prompt_of
from clparse.parse.paste.page import Line

_NEARBY_LINES = 200
_NAMES_A_LAUNCHER = re.compile(r"pdsh|clush|parallel|ansible|srun|mpirun|mpiexec|ssh:")
_NARROWEST_WINDOW = 60
_LONGEST_WORD = 45


class TagSorter:
    """Gives each line to the stream that its tag names."""

    def __init__(self, layouts: Sequence[Layout], into: SortedLines) -> None:
        self._layouts, self._sorted = layouts, into
        self._by_tag: dict[str, Stream] = {}
        self._stretch = 0
        self._maybe_wrapped: dict[Stream, dict[int, int]] = {}  # some rows of a stream, with their lines' widths

    def sort(self, lines: Iterable[Line]) -> None:
        """Sort all the lines. Most start with the very tag that started their stream, which needs no pattern."""
        above: Stream | None = None
        untagged: Lines | None = None
        by_tag = self._by_tag
        tag_length = width = widest = 0
        for number, line in lines:
            stream = by_tag.get(line[:tag_length])
            if stream is None or untagged is not None:
                stream, length = self._find_stream(number, line)
                if stream is None:
                    untagged = untagged or Lines()
                    untagged.add(number, line)
                    continue
                if untagged is not None:
                    self._set_aside(untagged, above, width)
                if not stream.lines.numbers:
                    stream.stretch = self._stretch
                tag_length, untagged = length, None
            stream.lines.add(number, line[tag_length:])
            above, width = stream, len(line)
            if width > widest:
                widest = width
        self._set_aside(untagged or Lines(), above, width)
        self._mark_wrapped_lines(widest)

    def _find_stream(self, number: int, line: str) -> tuple[Stream | None, int]:
        """Return the stream that a line's tag names, making it if it is new, and the tag's length."""
        for layout in self._layouts:
            if tag := layout.pattern.match(line):
                break
        else:
            return None, 0
        streams, fields = self._sorted.streams, tag.groups()
        if fields not in streams:
            if not (fields and self._has_room_for(line[tag.end() :])) or _is_no_nodes(
                without_quotes_and_time(line).strip()
            ):
                return None, 0
            streams[fields] = Stream(fields, number, layout, first_tag=tag[0])
            # A tag that ends in a word, or with its line, may be the start of a longer one.
            if tag.end() < len(line) and not tag[0][-1].isalnum():
                self._by_tag[tag[0]] = streams[fields]
        return streams[fields], tag.end()

    def _has_room_for(self, first_line: str) -> bool:
        """Return True if a line may start another stream. Among very many, only a log's may, to bound the memory."""
        count = len(self._sorted.streams)
        if count > 2 * MOST_NODES:
            raise ClparseError(f"names more than {MOST_NODES:,} nodes")
        return count <= MOST_NODES or bool(leading_label(first_line))

    def _mark_wrapped_lines(self, widest: int) -> None:
        """End with an ellipsis each line that has an untagged one below it, and left no room for another word."""
        for stream, widths in self._maybe_wrapped.items():
            rows = {row for row, width in widths.items() if width + _LONGEST_WORD >= widest}
            stream.lines = Lines(
                (number, line.removesuffix("\u2026") + "\u2026" if row in rows else line)
                for row, (number, line) in enumerate(stream.lines.numbered())
            )

    def _set_aside(self, untagged: Lines, above: Stream | None, width_above: int) -> None:
        """Take a run of lines that are in no stream. In the middle of a long one, only a launcher's lines matter."""
        far_away = range(_NEARBY_LINES, len(untagged) - _NEARBY_LINES)
        for row, (number, line) in enumerate(untagged.numbered()):
            if row in far_away and not _NAMES_A_LAUNCHER.search(line):
                self._sorted.far_away.add(number, line)
                continue
            bare = without_quotes_and_time(line).strip()
            if bare and self._take_as_the_launchers(number, bare):
                continue
            if above and number == above.lines.numbers[-1] + 1 and _may_be_the_rest_of_a_line(bare, width_above):
                self._maybe_wrapped.setdefault(above, {})[len(above.lines) - 1] = width_above
            self._stretch += bool(bare)
            self._sorted.untagged.add(number, line)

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
            lines.untagged.add(number, line)
        elif is_elision(line):
            lines.marks.append(Mark(number, ELISION, is_elision=True))
            lines.untagged.add(number, line)
        else:
            return is_of_a_launcher(line)
        return True


def _is_no_nodes(line: str) -> bool:
    """Return True for a launcher's or a shell's line, whose first word may look like a tag."""
    return bool(is_of_a_launcher(line) or complaint_in(line) or command_in(line) or prompt_of(line) or is_elision(line))


def _may_be_the_rest_of_a_line(line: str, width_above: int) -> bool:
    """Return True if a window may have broken the line above, and left this part without a tag."""
    fits = width_above >= _NARROWEST_WINDOW and 0 < len(line) <= width_above + _LONGEST_WORD
    return fits and not (leading_label(line) or line.startswith(FENCE) or sounds_like_a_failure(line))
