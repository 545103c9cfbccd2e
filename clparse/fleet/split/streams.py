"""A text's lines, sorted by the tag or the heading that they have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

from clparse.fleet.split.commands import Command
from clparse.fleet.split.detection import leading_label
from clparse.fleet.split.failures import Complaint
from clparse.fleet.split.lines import Lines, lines_of
from clparse.fleet.split.marks import Mark
from clparse.fleet.split.tags import Layout
from clparse.parse.paste.page import Line

# No log is this short, and an error or a remark in a chat mostly is.
FEW_LINES = 5


@dataclass(eq=False)
class Stream:
    """The lines of one source, with their numbers in the file. It may turn out to be no node."""

    fields: tuple[str, ...]  # of its tag, or the one name in its heading
    first_line: int
    layout: Layout | None = None
    stretch: int = 0  # counts the runs of tagged lines, which other text parts
    name: str = ""  # a host, or a folded list of hosts
    lines: Lines = field(default_factory=Lines)
    complaints: list[Line] = field(default_factory=list)  # what a launcher says of its run
    other_failures: list[Line] = field(default_factory=list)  # of a playbook's other tasks
    first_tag: str = ""
    has_heading: bool = False
    is_named_by_launcher: bool = False  # nothing but a launcher writes a name so
    may_be_unasked: bool = False  # it is a playbook's host, whose tasks need not show a log

    @cached_property
    def first_label(self) -> str:
        """The first well-known label in its lines, or "" if it printed no log."""
        return leading_label(self.lines.text)

    @property
    def is_short(self) -> bool:
        """Whether it has only a few lines."""
        return len(self.lines) <= FEW_LINES


@dataclass
class SortedLines:
    """All the lines of a text. `untagged` holds those of no stream and no launcher."""

    text: str
    streams: dict[tuple[str, ...], Stream] = field(default_factory=dict)
    commands: list[tuple[int, Command]] = field(default_factory=list)
    complaints: list[tuple[int, Complaint]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    untagged: Lines = field(default_factory=Lines)
    far_away: Lines = field(default_factory=Lines)  # untagged too, and too far from any stream to be about one

    def stream_named(self, name: str, number: int) -> Stream:
        """Return the stream of a name that a heading or a message gives, making it if it is new."""
        if (name,) not in self.streams:
            self.streams[name,] = Stream((name,), number, name=name, stretch=-1)
        return self.streams[name,]

    def originals(self, streams: Sequence[Stream]) -> Iterator[Line]:
        """Yield the lines of some streams as the text has them, with their tags."""
        is_wanted = bytearray(max((max(stream.lines.numbers, default=0) for stream in streams), default=0))
        for stream in streams:
            for number in stream.lines.numbers:
                is_wanted[number - 1] = True
        return compress(enumerate(lines_of(self.text), 1), is_wanted) if is_wanted else iter(())
