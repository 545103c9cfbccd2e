"""A text's lines, sorted by the tag or the heading that they have."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from clparse.fleet.split.commands import Command
from clparse.fleet.split.detection import leading_label
from clparse.fleet.split.failures import Complaint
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
    lines: list[str] = field(default_factory=list)
    numbers: "array[int]" = field(default_factory=lambda: array("I"))
    complaints: list[Line] = field(default_factory=list)  # what a launcher says of its run
    other_failures: list[Line] = field(default_factory=list)  # of a playbook's other tasks
    has_heading: bool = False
    is_named_by_launcher: bool = False  # nothing but a launcher writes a name so
    may_be_unasked: bool = False  # it is a playbook's host, whose tasks need not show a log

    def add(self, number: int, line: str) -> None:
        """Append a line."""
        self.lines.append(line)
        self.numbers.append(number)

    @cached_property
    def first_label(self) -> str:
        """The first well-known label in its lines, or "" if it printed no log."""
        return next(filter(None, map(leading_label, self.lines)), "")

    @property
    def is_short(self) -> bool:
        """Whether it has only a few lines."""
        return len(self.lines) <= FEW_LINES


@dataclass
class SortedLines:
    """All the lines of a text. `untagged` holds those of no stream and no launcher."""

    lines: list[str]
    streams: dict[tuple[str, ...], Stream] = field(default_factory=dict)
    commands: list[tuple[int, Command]] = field(default_factory=list)
    complaints: list[tuple[int, Complaint]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    untagged: list[Line] = field(default_factory=list)
    far_away: list[Line] = field(default_factory=list)  # untagged too, and too far from any stream to be about one

    def stream_named(self, name: str, number: int) -> Stream:
        """Return the stream of a name that a heading or a message gives, making it if it is new."""
        if (name,) not in self.streams:
            self.streams[name,] = Stream((name,), number, name=name, stretch=-1)
        return self.streams[name,]

    def originals(self, streams: Iterable[Stream]) -> list[Line]:
        """Return the lines of some streams as the text has them, with their tags."""
        return [(number, self.lines[number - 1]) for stream in streams for number in stream.numbers]
