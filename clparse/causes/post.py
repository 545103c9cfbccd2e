"""A bug report as commands, their output and people's words, so that a message counts only where it was printed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from clparse.causes.mentions import is_kernel_line, is_printed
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
from clparse.parse.paste.page import Line

_CITED_COMMAND = rf"`((?={COMMAND}|{PROGRAMS}`)[^`]+)`(?:\W*|[^`.?]{{0,40}}:)$"
# "3. lsmod | grep amd", or "output of groups:".
_TITLE_OF_OUTPUT = (
    r"(?i)(?:\d{1,2}[.)]|[*-]|#{2,4}|(?:the )?(?:output|result)s? (?:of|from|for)|from) [*`]*(.+?)[*`]* ?:?$"
)
# These programs take no word as an argument.
_ABOUT_A_PROGRAM = r"(?:\S*(?:clinfo|rocminfo|-smi|clpeak)|darktable|hashcat|lspci|lsmod|dmesg) [a-z']{2,} \S"
# As a list of packages has it.
_WITH_ITS_VERSION = r"\S+ (?:\d:)?\d+\.\d\S*$"
# Above a block, these make it an example of what may be printed, or a command that is yet to be run.
_EXAMPLE = (
    r"(?i)\b(?:if\b.{0,60}\b(?:see|get|shows?|says?|prints?|contains?|find|looks?)"
    r"|(?:should|would|might|will)\s(?:\w+\s)?"
    r"(?:see|get|show|say|print|look|contain)|look(?:ing)? for|check for|do(?:n't| not) (?:see|get|have))"
    r"(?: like)?(?:\b[^.?!]*:)?$"
)
# And these make it another machine's, or a thing of the past.
_CITATION = (
    r"(?i)\b(?:README|docs?|documentation|guide|wiki|FAQ|manual|page|(?:another|other|that|similar) (?:issue|thread))"
    r"(?: \S+){0,3} (?:says?|ha[sd]|shows?|reads?|mentions?|lists?)(?: this)?:$"
    r"|^From (?:our|the|\w+'s) (?:\w+ )?(?:page|docs?|documentation|guide|wiki|README):$|#\d+,? where\b"
    r"|^(?:(?:At )?first|Previously|Earlier|Originally|Initially),? I (?:had|got|saw)(?: this)?:?$"
    r"|\b(?:for comparison|(?:on|from) (?:(?:my|the|our) other|another|a working|(?:a|my) (?:colleague|friend)'s)"
    r" (?:machine|PC|computer|box|laptop|desktop|server|system|node))\b[^.?!]*:$"
)
_ADVICE = r"(?i)\b(?:you|your|try|please)\b"
# The line that starts a message in a thread copied from a tracker or a forum.
_AUTHOR = (
    r"#\d+ \((\w+)\)$|\W{0,4}([\w.-]+)\W{0,2} (?:commented|replied|opened this issue)\b[^.]{0,40}$"
    r"|(?:Post |Reply )?by ([\w.-]+) \u00bb|(?:Reply from|Comment by|Posted by) @?([\w.-]+)"
)
# This also heads a quotation within a message, so it parts authors only in a text that starts with it.
_WRITER = r"(?:On .{6,40}, )?\W{0,3}([\w.-]+)(?: [A-Z]\w+)?(?: <\S+>)?\W{0,2} (?:wrote|writes):$"
_ME_TOO = (
    r"(?i)\W*(?:same (?:\w+ )?here|me too|\+1\b|I(?:'m| am)? (?:also )?(?:have|having|get|getting|see|seeing) the same)"
)
_MARKUP = (
    r"</?(?:pre|font|span|b|code|samp|details|summary)\b[^<>]{0,200}>|\[/?(?i:code|quote|font|color)(?:=[^]]*)?\]"
    r"|\[\d{1,2}(?:;\d{1,2})?m"
)
_LONGEST_HEAD = 300
_LONGEST_LINE = 2000
_LONGEST_WORD = 200  # longer ones are encoded data, on which patterns would take quadratic time
_LONGEST_QUOTE = 240
_MOST_ROWS_FOR_A_WORD = 2000


class Kind(Enum):
    """What a row is to the reporter's machine."""

    OUTPUT = auto()  # a program's line, or the reporter's sentence
    COMMAND = auto()
    ELSEWHERE = auto()  # a suggestion, an example, or what another person or machine gave


class Row(NamedTuple):
    """A line that is not blank, with single spaces."""

    number: int
    text: str
    kind: Kind = Kind.OUTPUT
    heading: str = ""  # the command or the sentence that stands above it
    prompt: str = ""  # of that command
    block: int = 0  # the line of that command or sentence
    is_prose: bool = False
    is_under_a_command: bool = False

    @property
    def by_root(self) -> bool:
        """Whether root ran the command that printed it."""
        return bool(re.search(r"\bsudo (?!-u)", self.heading) or re.search(r"\broot@|#\s?$", self.prompt))

    @property
    def shell(self) -> str:
        """The user and the host that its prompt names, or ""."""
        named = re.search(r"[\w.-]+@[\w.-]+", self.prompt)
        return named[0] if named else ""

    def quoted(self, around: int = 0) -> Remark:
        """Return the row as evidence, cut to the part around an offset."""
        start = max(0, min(around - 60, len(self.text) - _LONGEST_QUOTE))
        return Remark(line=self.number or None, text=self.text[start : start + _LONGEST_QUOTE])


NO_ROW = Row(0, "")


class Output(NamedTuple):
    """What a command printed. `is_closed` where the next prompt shows that this is all."""

    command: Row
    rows: list[Row]
    is_closed: bool


class Post:
    """The rows of a text, searchable by a word that they hold.

    `line_of_link` has the number of each line in which a run of `doctor` printed a link.
    """

    def __init__(self, lines: Iterable[Line], line_of_link: Mapping[str, int] | None = None) -> None:
        self.line_of_link = line_of_link or {}
        self.rows = list(_Reader().rows(lines))
        lowered = [row.text.lower() for row in self.rows]
        self.lowered = "\n".join(lowered)
        # Each word once, which is quicker to search than all rows.
        self.words = " ".join(set(self.lowered.split()))
        self._starts = [0, *accumulate(len(text) + 1 for text in lowered)]
        self._numbers = [row.number for row in self.rows]

    def indexes_with(self, word: str) -> Iterator[int]:
        """Yield the index of each row that holds a word, which is given in lower case."""
        at = self.lowered.find(word)
        for _ in range(_MOST_ROWS_FOR_A_WORD):
            if at < 0:
                return
            index = bisect_right(self._starts, at) - 1
            yield index
            at = self.lowered.find(word, self._starts[index + 1])

    def rows_with(self, *words: str) -> list[Row]:
        """Return the reporter's rows that hold any of some lower-case words, in order."""
        if not any(map(self.lowered.__contains__, words)):
            return []
        indexes = {index for word in words for index in self.indexes_with(word)}
        return [self.rows[index] for index in sorted(indexes) if self.rows[index].kind is not Kind.ELSEWHERE]

    def printed(self, pattern: str, *words: str) -> Iterator[tuple[Row, re.Match[str]]]:
        """Yield each match in what programs printed. Only rows that hold one of the lower-case `words` are tried."""
        for row in self.rows_with(*words):
            if row.kind is not Kind.OUTPUT:
                continue
            for found in re.finditer(pattern, row.text):
                if is_printed(row.text[: found.start()], row.text[found.end() :]):
                    yield row, found

    def below(self, row: Row, most: int) -> list[Row]:
        """Return the rows that follow a row."""
        index = bisect_right(self._numbers, row.number)
        return self.rows[index : index + most]

    def row_at(self, number: int | None, text: str = "") -> Row:
        """Return the row with a number. For a line that was left out, make one with this text in the block above."""
        index = bisect_right(self._numbers, number or 0) - 1
        if index >= 0 and self._numbers[index] == number:
            return self.rows[index]
        above = self.rows[index] if index >= 0 and number else NO_ROW
        kind = Kind.ELSEWHERE if above.kind is Kind.ELSEWHERE else Kind.OUTPUT
        return above._replace(number=number or 0, text=text, kind=kind, is_prose=False)

    def outputs_of(self, command: str) -> list[Output]:
        """Return each run of the commands that match a pattern."""
        return [each for each in self._outputs if re.search(command, each.command.heading)]

    @cached_property
    def _outputs(self) -> list[Output]:
        blocks = [list(rows) for _, rows in groupby(self.rows, lambda row: row.block)]
        outputs = []
        for (first, *rows), following in pairwise([*blocks, []]):
            # A command that was suggested has been run, if the reporter's output follows.
            has_run = first.kind is Kind.COMMAND or (rows and rows[0].kind is Kind.OUTPUT)
            if first.is_under_a_command and has_run:
                outputs.append(Output(first, rows, bool(first.prompt and following and following[0].prompt)))
        return outputs


class _Reader:
    """Gives each line its kind, by its own form, its author and the sentence that introduces its block."""

    def __init__(self) -> None:
        self._above = NO_ROW  # the command or the sentence that heads the block
        self._is_example = self._is_advice = self._in_block = self._has_output = False
        self._reporter: str | None = None
        self._is_another_author = self._has_writers = False
        self._count = 0

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        for number, raw in lines:
            if raw != FENCE and (text := _tidied(raw)):
                self._follow_author(number, text)
                row = self._row(number, text)
                self._count += 1
                yield row._replace(kind=Kind.ELSEWHERE) if self._is_another_author else row
                continue
            if self._in_block:
                self._is_example = self._is_advice = self._in_block = False
            if raw == FENCE and self._has_output:
                self._above, self._has_output = Row(number, "", block=number), False

    def _follow_author(self, number: int, text: str) -> None:
        """Track whose message this is. The reporter is the author whose name stands at the top."""
        if len(text) < 100 and (named := self._author_in(text)):
            author = named[named.lastindex or 0]
            if self._reporter is None and self._count < 8:
                self._reporter = author
            self._is_another_author = self._reporter not in (None, author)
            self._above, self._is_example, self._is_advice = Row(number, "", block=number), False, False
        elif self._count > 3 and not self._in_block and re.match(_ME_TOO, text):
            self._is_another_author = True

    def _author_in(self, text: str) -> re.Match[str] | None:
        writer = re.match(_WRITER, text) if text.endswith(":") and (self._has_writers or not self._count) else None
        if writer and not re.fullmatch(PROGRAMS, writer[1]):
            self._has_writers = True
            return writer
        return re.match(_AUTHOR, text)

    def _row(self, number: int, text: str) -> Row:
        head = text[:_LONGEST_HEAD].strip("`* ")
        if is_kernel_line(head):
            return self._output(number, text, is_prose=False)
        is_sentence = may_be_prose(head) or bool(re.match(_ABOUT_A_PROGRAM, head))
        if prompt := prompt_of(head):
            return self._command(number, text, head[len(prompt) :], prompt)
        if "`" in text and not re.search(_ADVICE, head) and (cited := re.search(_CITED_COMMAND, text[:_LONGEST_HEAD])):
            self._is_example = self._is_advice = False
            return self._command(number, text, cited[1])
        titled = re.match(_TITLE_OF_OUTPUT, head)
        command = titled[1] if titled else head
        if starts_with_command(command) and not (_is_a_sentence(command) or re.match(_WITH_ITS_VERSION, command)):
            return self._command(number, text, command)
        # Programs print sentences too, but not of "I", and those that follow a command at once are its own.
        is_mine = is_sentence and is_first_person(head)
        is_prose = is_mine or (is_sentence and not self._in_block)
        if is_mine:
            self._is_example = False
        is_imagined = self._is_example
        row = self._output(number, text, is_prose)
        if is_sentence and not is_imagined:
            self._introduce(number, head, is_prose)
        elif not is_imagined and head.endswith(":") and re.search(_CITATION, head):
            self._is_example, self._in_block = True, False
        return row

    def _output(self, number: int, text: str, is_prose: bool) -> Row:
        self._in_block = self._has_output = self._is_example or not is_prose
        kind = Kind.ELSEWHERE if self._is_example else Kind.OUTPUT
        return Row(number, text, kind, *self._above[3:6], is_prose, self._above.is_under_a_command)

    def _command(self, number: int, text: str, command: str, prompt: str = "") -> Row:
        # Nobody types a user's and a host's name before a suggestion.
        is_a_comment = prompt.strip() == "#" and re.match(r"export |\w+=\S*$", command)
        is_suggested = self._is_example or is_a_comment or (self._is_advice and len(prompt) < 3)
        kind = Kind.ELSEWHERE if is_suggested else Kind.COMMAND
        self._above = Row(number, text, kind, f"{command} ", prompt, number, is_under_a_command=True)
        self._in_block, self._has_output = True, False
        return self._above

    def _introduce(self, number: int, sentence: str, is_prose: bool) -> None:
        if is_prose and (sentence.endswith((":", "?")) or is_first_person(sentence)):
            self._above = Row(number, sentence, heading=sentence, block=number)
        last = re.split(r"[.!?]\s", sentence)[-1]
        is_supposed = re.search(_EXAMPLE, last) and not re.search(r"(?i)\b(?:if|when) I\b", last)
        self._is_example = bool(is_supposed or re.search(_CITATION, last))
        is_to_someone = is_prose or sentence.endswith((":", "?"))
        self._is_advice = is_to_someone and bool(re.search(_ADVICE, last)) and not is_first_person(last)
        self._in_block &= not (self._is_example or self._is_advice)


def _is_a_sentence(text: str) -> bool:
    """Return True if a text that starts with a program's name is about that program, and does not run it."""
    has_shell_syntax = re.search(r"""\||^\w+ ["']""", text)
    return bool(re.match(_ABOUT_A_PROGRAM, text) or (may_be_prose(text) and not has_shell_syntax))


def _tidied(line: str) -> str:
    """Return a line without markup, a leading time, runs of spaces or overlong words."""
    if "<" in line or "[" in line:
        line = re.sub(_MARKUP, "", line)
    text = " ".join(line[: 10 * _LONGEST_LINE].split())
    if len(text) > _LONGEST_WORD:
        text = " ".join([word[:_LONGEST_WORD] for word in text.split()])[:_LONGEST_LINE]
    return re.sub(rf"^{TIMESTAMP}[\s:]\s?", "", text) if text[:1] in "[0123456789" else text
