"""Decides whether a text is a fleet's, and which of its streams are nodes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum, auto

from clparse.fleet.split.blame import UNNAMED
from clparse.fleet.split.commands import Command
from clparse.fleet.split.detection import begins_a_log
from clparse.fleet.split.failures import (
    LAST_LINES,
    is_failed_run,
    is_program_failure,
    is_shell_error,
    sounds_like_a_failure,
)
from clparse.fleet.split.names import family, is_no_host
from clparse.fleet.split.streams import Stream
from clparse.model.host_names import short
from clparse.parse.lines import starts_with_command

# These may as well number the devices of one log, or be the files that grep searched.
_AN_INDEX_OR_A_FILE = re.compile(
    r"(?i:device|platform|card)\W?\d*|[CG]PU\d|[\d:,/-]+|\d+\.\d+|.*\.(?:txt|log|out|err|json|md|[ch]|cpp|py)\b.*"
)


class Membership(Enum):
    """Whether a stream is a node."""

    NODE = auto()
    MAYBE = auto()  # it may be a node that gave no log, or something else that has the same tag
    OTHER = auto()


class Members:
    """The streams of a text, with the evidence of which are nodes."""

    def __init__(
        self, streams: Sequence[Stream], of_other_programs: set[Stream], commands: Sequence[tuple[int, Command]]
    ) -> None:
        self._streams, self._of_other_programs, self._commands = streams, of_other_programs, commands
        self._logs = [stream for stream in streams if _has_a_log(stream)]
        sure = [*self._logs, *(stream for stream in streams if stream.is_named_by_launcher)]
        self._families = {family(stream.name) for stream in sure} - {""}
        self._stretches = {stream.stretch for stream in self._logs if stream.layout}
        self._layouts = {stream.layout for stream in self._logs}
        self._has_capitals = any(stream.name.istitle() for stream in sure)
        self._named = {short(name) for _, command in commands for name in command.names}
        runs = [command for _, command in commands if command.asks_for_logs]
        self._runs_name_their_nodes = bool(runs) and all(command.names for command in runs)
        self._log_names = {stream.name for stream in self._logs}
        # Ranks count from 0 or 1. A build's steps also have numbers, and those that print anything have higher ones.
        self._are_ranks = any(stream.name in ("0", "1") for stream in streams if stream.layout in self._layouts)
        self.of = {stream: self._membership(stream) for stream in streams}

    def are_a_fleet(self) -> bool:
        """Return True if a launcher names nodes, or at least two streams are surely those of different machines."""
        nodes = [stream for stream in self._streams if self.of[stream] is not Membership.OTHER]
        if any(stream.is_named_by_launcher for stream in nodes):
            return True
        if nodes and any(command.is_a_remote_shell for _, command in self._commands):
            return True
        convincing = set(filter(self._is_convincing, nodes))
        if any("[" in stream.name or "," in stream.name for stream in convincing):
            return True
        if not any(stream.first_label for stream in convincing):
            return len({stream.name for stream in convincing}) > 1
        return len({stream.name for stream in nodes if stream in convincing or self._is_a_second_node(stream)}) > 1

    def _is_convincing(self, stream: Stream) -> bool:
        """Return True if hardly anything but a machine could have printed the stream."""
        name, layout = stream.name, stream.layout
        if is_no_host(name):
            return False
        if not stream.first_label:
            has_failed = any(map(is_failed_run, stream.lines)) and not _AN_INDEX_OR_A_FILE.fullmatch(name)
            return (has_failed and any(map(str.isdigit, name))) or any(map(is_shell_error, stream.lines))
        is_from_the_start = begins_a_log(stream.first_label)
        if layout and layout.ends_in_a_word:
            return not stream.is_short and (is_from_the_start or bool(family(name)))
        if _AN_INDEX_OR_A_FILE.fullmatch(name):
            return is_from_the_start or self._takes_turns(stream)
        if re.search(r"[\d.-]", name):
            return True
        # A word before one line may be a person in a chat, and a capital word above a log a title.
        if stream.has_heading:
            return name.islower()
        return len(stream.lines) > 1 if name.islower() else not stream.is_short

    def _takes_turns(self, stream: Stream) -> bool:
        own = stream.lines.numbers
        return any(own[0] < other.lines.numbers[0] < own[-1] for other in self._logs[:100])

    def _is_a_second_node(self, stream: Stream) -> bool:
        """Return True if the stream makes a fleet with one convincing log. `word: error` is mostly a program's."""
        if stream.first_label or family(stream.name) in self._families:
            return not is_no_host(stream.name)
        return stream.layout in self._layouts and stream.layout is not None and not stream.layout.is_plain

    def _membership(self, stream: Stream) -> Membership:
        if stream.is_named_by_launcher or stream.name == UNNAMED or _has_a_log(stream):
            return Membership.NODE
        if is_no_host(stream.name) or not (stream.name and (stream.complaints or stream.has_heading or stream.lines)):
            return Membership.OTHER
        if stream in self._of_other_programs:
            return self._membership_of_another_program(stream)
        if stream.complaints or any(map(is_failed_run, stream.lines.last(LAST_LINES))):
            return Membership.NODE
        if self._was_asked_something_else(stream):
            return Membership.OTHER
        if stream.may_be_unasked:
            return Membership.MAYBE if family(stream.name) in self._families else Membership.OTHER
        if short(stream.name) in self._named or self._is_named_like_a_node(stream):
            return Membership.NODE
        if stream.has_heading:
            is_like_a_host = stream.name.islower() or re.search(r"[\d.]", stream.name) or self._has_capitals
            return Membership.NODE if is_like_a_host else Membership.OTHER
        return self._membership_by_company(stream)

    def _membership_of_another_program(self, stream: Stream) -> Membership:
        """Judge a host's other program, or a pod's other container. It counts only where it tells of a failure."""
        if any(map(is_program_failure, stream.lines)):
            return Membership.NODE
        is_a_silent_host = stream.name not in self._log_names and self._is_named_like_a_node(stream)
        ends_badly = any(map(sounds_like_a_failure, stream.lines.last(1)))
        return Membership.MAYBE if is_a_silent_host and ends_badly else Membership.OTHER

    def _is_named_like_a_node(self, stream: Stream) -> bool:
        if stream.name.isdigit() and not stream.has_heading:
            return stream.layout in self._layouts and (self._are_ranks or len(stream.name) > 2)
        return family(stream.name) in self._families

    def _membership_by_company(self, stream: Stream) -> Membership:
        """Judge a stream with an unrelated name: it may be a node if it is short or ends badly, among the nodes."""
        layout, last = stream.layout, stream.lines.text.rstrip().rpartition("\n")[2]
        has_failed, has_peers = sounds_like_a_failure(last), len(self._log_names) > 1
        if not (layout and layout in self._layouts and last and (stream.is_short or (has_failed and has_peers))):
            return Membership.OTHER
        if layout.is_plain or layout.ends_in_a_word:
            # Any sentence may start so, and so does any program's error.
            name = stream.name
            is_like_a_host = (re.search(r"[\d-]", name) or not self._families) and not starts_with_command(f"{name} ")
            is_among_them = has_peers and stream.stretch in self._stretches
            if not (is_like_a_host and (name.islower() or self._has_capitals) and is_among_them):
                return Membership.OTHER
        if has_failed:
            return Membership.NODE if has_peers and stream.is_short else Membership.MAYBE
        return Membership.MAYBE if has_peers else Membership.OTHER

    def _was_asked_something_else(self, stream: Stream) -> bool:
        """Return True if the stream answers only other commands, while those for logs name all their nodes."""
        if not (self._runs_name_their_nodes and stream.lines.numbers):
            return False
        ends = (stream.lines.numbers[0], stream.lines.numbers[-1])
        counts = [bisect_left(self._commands, number, key=lambda command: command[0]) for number in ends]
        return all(count and not self._commands[count - 1][1].asks_for_logs for count in counts)


def _has_a_log(stream: Stream) -> bool:
    """Return True if the stream has a log. A line or two after `Note: ` or `old: ` is a quotation."""
    return bool(stream.first_label) and not (stream.is_short and is_no_host(stream.name))
