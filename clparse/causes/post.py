"""A bug report as commands, their output and people's words, so that a message counts only where it was printed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

from clparse.model import Remark
from clparse.parse.lines import (
    COMMAND,
    FENCE,
    PROGRAMS,
    TIMESTAMP,
    is_first_person,
    may_be_prose,
    prompt_of,
    starts_with_command,
)
from clparse.parse.paste import plain_lines
from clparse.parse.paste.page import Line
from clparse.parse.vocabulary import vocabulary

if TYPE_CHECKING:
    from clparse.causes.signs import Sighting

_CITED_COMMAND = re.compile(rf"`((?={COMMAND}|{PROGRAMS}`)[^`]+)`(?:\W*|[^`.?]{{0,40}}:)$")
# Above a block, these make it an example of what may be printed, or a command that is yet to be run.
_EXAMPLE = re.compile(
    r"(?i)\b(?:if\b.{0,60}\b(?:see|get|shows?|says?|prints?|contains?|find|looks?)|(?:should|would|might|will)\s(?:\w+\s)?"
    r"(?:see|get|show|say|print|look|contain)|look(?:ing)? for|check for|do(?:n't| not) (?:see|get|have))"
    r"(?: like)?(?:\b[^.?!]*:)?$"
)
# And these make it another machine's, or a thing of the past.
_CITATION = re.compile(
    r"(?i)\b(?:README|docs?|documentation|guide|wiki|FAQ|manual|page|(?:another|other|that|similar) (?:issue|thread))"
    r"(?: \S+){0,3} (?:says?|ha[sd]|shows?|reads?|mentions?|lists?)(?: this)?:$"
    r"|^From (?:our|the|\w+'s) (?:\w+ )?(?:page|docs?|documentation|guide|wiki|README):$|#\d+,? where\b"
    r"|^(?:(?:At )?first|Previously|Earlier|Originally|Initially),? I (?:had|got|saw)(?: this)?:?$"
)
_ADVICE = re.compile(r"(?i)\b(?:you|your|try|please)\b")
_LEADING_TIME = re.compile(rf"^{TIMESTAMP}\s")
_LONGEST_HEAD = 300
_LONGEST_WORD = 200  # longer ones are encoded data, on which patterns would take quadratic time
_LONGEST_QUOTE = 240


class Voice(Enum):
    OUTPUT = auto()
    COMMAND = auto()
    ADVICE = auto()  # a command that was only suggested, or output that was only imagined


class Row(NamedTuple):
    number: int
    text: str
    voice: Voice
    heading: str  # the command or the sentence that stands above it
    prompt: str  # of that command
    block: int  # the line of that command or sentence

    def quoted(self, around: int = 0) -> Remark:
        start = max(0, min(around - 60, len(self.text) - _LONGEST_QUOTE))
        return Remark(line=self.number or None, text=self.text[start : start + _LONGEST_QUOTE])


class Post:
    """The lines that are not blank, with single spaces. A person's sentence is output too: `speech` tells it apart."""

    def __init__(self, name: str, lines: Iterable[Line]) -> None:
        self.name, self.rows = name, list(_Reader().rows(lines))
        self.text = "\n".join([row.text for row in self.rows])
        self.words = " ".join({*re.findall(r"\w+", self.text.lower())})
        self.starts = [0, *accumulate(len(row.text) + 1 for row in self.rows)]
        self.sightings: dict[str, list[Sighting]] = {}  # by sign, as `catalogue.seen` finds them
        self._numbers = [row.number for row in self.rows]

    @classmethod
    def of(cls, text: str, name: str, after: int = 0, before: int | None = None) -> "Post":
        """Of the lines between two numbers."""
        lines = plain_lines(text, vocabulary().starts_with_label)
        return cls(name, (line for line in lines if after < line[0] < (before or line[0] + 1)))

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def row_numbered(self, number: int | None) -> Row | None:
        index = bisect_right(self._numbers, number or 0) - 1
        return self.rows[index] if index >= 0 and self._numbers[index] == number else None

    def outputs_of(self, command: str) -> Iterator[tuple[Row, list[Row], bool]]:
        """Each run of a command: its row, what it printed, and whether the next prompt shows that to be all."""
        for (first, *output), following in pairwise([*self._by_heading, []]):
            # A command that was suggested has been run, if output follows.
            has_run = first.voice is Voice.COMMAND or (
                first.voice is Voice.ADVICE and output[:1] and output[0].voice is Voice.OUTPUT
            )
            if has_run and re.search(command, first.heading):
                yield first, output, bool(first.prompt and following and following[0].prompt)

    @cached_property
    def _by_heading(self) -> list[list[Row]]:
        return [list(rows) for _, rows in groupby(self.rows, lambda row: row.block)]


class _Reader:
    """Gives each line its voice, by its own form and by the sentence that introduces its block."""

    def __init__(self) -> None:
        self._above = "", "", 0  # a row's heading, prompt and block
        self._is_example = self._is_advice = self._in_block = self._has_output = False

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        for number, raw in lines:
            if raw != FENCE and raw.strip():
                yield self._row(number, _LEADING_TIME.sub("", " ".join([word[:_LONGEST_WORD] for word in raw.split()])))
                continue
            if self._in_block:
                self._is_example = self._is_advice = self._in_block = False
            if raw == FENCE and self._has_output:
                self._above, self._has_output = ("", "", number), False

    def _row(self, number: int, text: str) -> Row:
        head = text[:_LONGEST_HEAD].strip("`*")
        is_sentence = may_be_prose(head)
        if prompt := prompt_of(head):
            return self._command(number, text, head[len(prompt) :], prompt)
        if not _ADVICE.search(head) and (cited := _CITED_COMMAND.search(text[:_LONGEST_HEAD])):
            self._is_example = self._is_advice = False
            return self._command(number, text, cited[1])
        if starts_with_command(head) and (not is_sentence or re.search(r"""\||^\w+ ["']""", head)):
            return self._command(number, text, head)
        # Programs print sentences too, but not of "I", and those that follow a command at once are its own.
        is_personal = is_sentence and (is_first_person(head) or not self._in_block)
        is_imagined = self._is_example and not (is_sentence and is_first_person(head))
        row = Row(number, text, Voice.ADVICE if is_imagined else Voice.OUTPUT, *self._above)
        self._in_block = self._has_output = is_imagined or not is_personal
        if is_sentence and not is_imagined:
            self._introduce(number, head, is_personal)
        return row

    def _command(self, number: int, text: str, command: str, prompt: str = "") -> Row:
        self._above, self._in_block, self._has_output = (f"{command} ", prompt, number), True, False
        # Nobody types a user's and a host's name before a suggestion.
        is_a_comment = prompt.strip() == "#" and re.match(r"export |\w+=\S*$", command)
        is_suggested = self._is_example or is_a_comment or (self._is_advice and len(prompt) < 3)
        return Row(number, text, Voice.ADVICE if is_suggested else Voice.COMMAND, *self._above)

    def _introduce(self, number: int, sentence: str, is_personal: bool) -> None:
        if is_personal and (sentence.endswith((":", "?")) or is_first_person(sentence)):
            self._above = sentence, "", number
        last = re.split(r"[.!?]\s", sentence)[-1]
        is_supposed = _EXAMPLE.search(last) and not re.search(r"(?i)\b(?:if|when) I\b", last)
        self._is_example = bool(is_supposed or _CITATION.search(last))
        is_to_someone = is_personal or sentence.endswith((":", "?"))
        self._is_advice = is_to_someone and bool(_ADVICE.search(last)) and not is_first_person(last)
        self._in_block &= not (self._is_example or self._is_advice)
