"""Decides which labels of a text are nodes, and whether the text is a fleet at all."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import merge
from pathlib import PurePath
from typing import NamedTuple

from clparse.fleet import ansible, tools
from clparse.fleet.crops import with_crops_marked
from clparse.fleet.detection import LOG_LINE, NAMED_LINE
from clparse.fleet.voices import Voice, Voices
from clparse.model.errors import ClparseError
from clparse.model.host_names import MOST_NODES, expand, natural_order, shape, short
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.markup import looks_like_html
from clparse.parse.paste.page import Line

# What else stands before a log's lines: streams, levels, programs, grep's file names, line numbers and times.
_NO_HOST = re.compile(
    r"(?i)std(?:out|err)|out(?:put)?|err(?:or)?|info|debug|trace|warn(?:ing)?|note|fatal|remote|old|new|before|after"
    r"|good|bad|working|broken|expected|actual|(?:ba|z|c|tc|da|s)?sh|sudo|clinfo|real|user|sys|pdsh@.*|[\d:,-]+|[\d:]+(?:\.\d+){1,2}"
    r"|\d{4}-\d\d-\d\d.*|\w+:\d+|.*\.(?:txt|log|out|err|json|md|old|new)(?:[:-]\d+)?|.*\[\d+\]"
)
_A_DEVICE = re.compile(r"(?i:device|platform|card)\W?\d*|[CG]PU\d")
_STARTS_AS_A_LOG = re.compile(LOG_LINE)
_FIRST_OF_A_FLEET = re.compile(rf"{NAMED_LINE}|^(?P<above> {{0,8}}+)(?:-{{15,16}} *$|\S++ \| [A-Z]{{6}})", re.MULTILINE)
_LONGEST_REASON = 200
_LONGEST_CHAT = 5
SILENT = "the command names it, and it printed nothing"


class Setback(NamedTuple):
    """A line that tells of a failed run. `is_own_run` where no log can belong to that run."""

    line: int
    reason: str
    is_own_run: bool


class Printout(NamedTuple):
    """What one node printed. `numbers` has the file's number for each of its lines."""

    name: str
    text: str
    numbers: Sequence[int]
    named_at: int
    reason: str  # why it gave no log, should it have given none; empty, where damage to the text may have hidden it
    complaint: str = ""
    setbacks: Sequence[Setback] = ()


class Transcript(NamedTuple):
    """`rest` is the text without the nodes' lines, and with the same line numbers."""

    printouts: list[Printout]
    rest: str


def split(text: str, name: str) -> Transcript | None:
    """None, where the text is not a remote shell's."""
    text = clean_characters(text)
    if text.startswith("{") and (result := ansible.json_result(text)):
        host, own = PurePath(name).name.removesuffix(".json"), "".join(f"{line}\n" for line in result.lines)
        reason = _reason(result.lines, [result.complaint]) or "it printed nothing"
        return Transcript([Printout(host, own, [1] * len(result.lines), 1, reason, result.complaint)], "")
    try:
        return _Roll(Voices(_lines(text))).transcript(is_cut=not text.endswith("\n"))
    except ClparseError as error:
        raise ClparseError(f"{name}: {error}") from error


def _lines(text: str) -> Iterator[Line]:
    """Without the indent of a code block."""
    if looks_like_html(text):
        from clparse.parse.paste.html import html_lines

        return iter(html_lines(text))
    text = with_crops_marked(text)
    first = _FIRST_OF_A_FLEET.search(text)
    indent = (first["indent"] or first["above"] or "") if first else ""
    return enumerate((line[0].removeprefix(indent).removesuffix("\n") for line in re.finditer(r".*\n|.+", text)), 1)


class _Roll:
    def __init__(self, voices: Voices) -> None:
        self._voices = voices
        self._runs = [each for each in voices.commands if each[1].asks_for_logs or not voices.commands[1:]]
        self._is_filtered = any(command.is_filtered for _, command in self._runs)
        self._possible = {label: voice for label, voice in voices.by_label.items() if self._may_be_a_host(label, voice)}
        self._with_logs = {label: opening for label, voice in self._possible.items() if (opening := _opening(voice))}
        self._failed = {
            label
            for label, voice in self._possible.items()
            if label not in self._with_logs and (voice.complaints or any(map(tools.broke_down, voice.lines)))
        }

    def _may_be_a_host(self, label: str, voice: Voice) -> bool:
        """A device counts no platforms."""
        if _A_DEVICE.fullmatch(label):
            return voice.is_sure or any(line.startswith("Number of platforms") for line in voice.lines)
        return voice.is_sure or not _NO_HOST.fullmatch(label)

    def transcript(self, is_cut: bool) -> Transcript | None:
        if not self._is_a_fleet():
            return None
        self._admit_odd_names()
        labels = self._node_labels()
        labels_of = self._labels_by_name(labels)
        texts: dict[str, str] = {}

        @cache
        def printout(own: tuple[str, ...]) -> Printout:
            joined = _joined([self._possible[label] for label in own])
            is_open = is_cut and joined.numbers and joined.numbers[-1] == self._voices.last_line
            text = "\n".join(joined.lines) + "\n" * (bool(joined.lines) and not is_open)
            text, complaints = texts.setdefault(text, text), [reason for _, reason in joined.complaints]
            reason = "" if self._may_hide_a_log(joined) else _reason(joined.lines, complaints) or "it printed nothing"
            complaint = "; ".join(complaints)[:_LONGEST_REASON]
            return Printout("", text, joined.numbers, joined.first_line, reason, complaint, _setbacks(joined, text))

        unanswered = self._unanswered()
        printouts = [printout(tuple(own))._replace(name=name) for name, own in labels_of.items()]
        printouts = [
            each._replace(setbacks=[*each.setbacks, asked]) if (asked := unanswered.get(short(each.name))) else each
            for each in printouts
        ]
        printouts += self._silent(labels_of)
        others = [label for label in self._voices.by_label if label not in labels]
        printouts.sort(key=lambda each: natural_order(each.name))
        return Transcript(printouts, _as_text(self._rest(others)))

    def _admit_odd_names(self) -> None:
        """Among other nodes, a word that prints a log as they do is a host, even if it is `new` or `test.out`."""
        openings = set(self._with_logs.values())
        for label, voice in self._voices.by_label.items():
            if label not in self._possible and len(voice.lines) > _LONGEST_CHAT and _opening(voice) in openings:
                self._possible[label], self._with_logs[label] = voice, _opening(voice)

    def _may_hide_a_log(self, voice: Voice) -> bool:
        """Nothing says that the node failed, and the text is filtered, elided or cut."""
        if voice.complaints or any(map(tools.is_failure, voice.lines[-20:])):
            return False
        is_damaged = any(line.endswith(("\u2026", "...")) or _STARTS_AS_A_LOG.match(line) for line in voice.lines)
        # No tool prints a heading with nothing at all below it.
        return self._is_filtered or is_damaged or not voice.lines

    def _unanswered(self) -> dict[str, Setback]:
        """For each node, the last command that named it. That is a setback if no log follows."""
        last_word = max((voice.numbers[-1] for voice in self._possible.values() if voice.numbers), default=0)
        runs = [(at, command) for at, command in self._runs if at < last_word and not command.is_filtered]
        return {short(name): Setback(at, SILENT, is_own_run=True) for at, command in runs for name in command.names}

    def _is_a_fleet(self) -> bool:
        """A tool has signed it, or two nodes speak."""
        if any(voice.is_sure for voice in self._possible.values()):
            return True
        if self._voices.commands and (self._with_logs or self._failed):
            return True
        speakers = [label for label in self._with_logs if self._is_like_a_host(label)]
        speakers += [label for label in self._failed if self._has_failed_as_a_host(label)]
        return self._logs_start_alike() and (
            len(speakers) > 1 or any("[" in label or "," in label for label in speakers)
        )

    def _logs_start_alike(self) -> bool:
        """Nodes ran one program. A counter or a hash before each line of one log makes labels that start anywhere."""
        most = max(Counter(self._with_logs.values()).values(), default=0)
        are_single_lines = all(len(self._possible[label].lines) == 1 for label in self._with_logs)
        return not self._with_logs or most * 2 >= len(self._with_logs) + are_single_lines

    def _is_like_a_host(self, label: str) -> bool:
        """A word before one line may be a person in a chat, and a capital word above a log a title."""
        voice = self._possible[label]
        if re.search(r"[\d.]", label):
            return True
        if label in self._voices.headed:
            return label.islower()
        return len(voice.lines) > (1 if label.islower() else _LONGEST_CHAT)

    def _has_failed_as_a_host(self, label: str) -> bool:
        """A word before an error is mostly a program's name, unless the error is ssh's or a shell's."""
        lines = self._possible[label].lines
        return bool(lines and re.search(r"\d", label)) or any(map(tools.is_refusal, lines))

    def _node_labels(self) -> dict[str, None]:
        """Those with a log or a failure, and those that are named like them, in the command or in a heading."""
        sure = {label for label, voice in self._possible.items() if voice.is_sure} | set(self._with_logs)
        named = {short(name) for _, command in self._voices.commands for name in command.names}
        shapes = {shape(label) for label in sure}
        has_capitals = any(map(str.istitle, sure))
        tables = {self._voices.tables.get(label) for label in sure} - {None}
        return {
            label: None
            for label, voice in self._possible.items()
            if label in sure
            or label in self._failed
            or (
                not self._was_asked_something_else(voice)
                and (
                    (label in self._voices.headed and (self._is_like_a_host(label) or has_capitals))
                    or short(label) in named
                    or shape(label) in shapes
                    or self._voices.tables.get(label) in tables
                )
            )
        }

    def _was_asked_something_else(self, voice: Voice) -> bool:
        """Only where the commands that ask for logs name all their nodes, so that none of those goes missing."""
        are_all_named = bool(self._runs) and all(command.names for _, command in self._runs)
        asked_at = {at for at, _ in self._voices.commands}.intersection(voice.numbers)
        return are_all_named and bool(asked_at) and asked_at.isdisjoint(at for at, _ in self._runs)

    def _labels_by_name(self, labels: Iterable[str]) -> dict[str, list[str]]:
        labels_of: dict[str, list[str]] = {}
        memberships = ((name, each) for each in labels for name in expand(each))
        for count, (name, label) in enumerate(memberships):
            labels_of.setdefault(name, []).append(label)
            if len(labels_of) > MOST_NODES or count > 10 * MOST_NODES:
                raise ClparseError(f"names more than {MOST_NODES:,} nodes")
        for name in self._aliases(labels_of):
            labels_of[short(name)] += labels_of.pop(name)
        return labels_of

    def _aliases(self, labels_of: dict[str, list[str]]) -> list[str]:
        """ssh may complain of gpu06.example.org, where pdsh says gpu06."""
        longer = [name for name in labels_of if name != short(name) and short(name) in labels_of]
        return [name for name in longer if not any(self._possible[label].lines for label in labels_of[name])]

    def _silent(self, heard: dict[str, list[str]]) -> list[Printout]:
        """pdsh prints names without their domain."""
        known = {*heard, *map(short, heard)}
        named_at = {name: at for at, command in reversed(self._runs) for name in command.names}
        return [
            Printout(name, "", (), at, "" if self._is_filtered else SILENT)
            for name, at in named_at.items()
            if name not in known and short(name) not in heard
        ]

    def _rest(self, labels: Sequence[str]) -> list[Line]:
        lines = list(self._voices.rest)
        for label in labels:
            voice, prefix = self._voices.by_label[label], "" if label in self._voices.headed else f"{label}: "
            lines += ((at, prefix + line) for at, line in zip(voice.numbers, voice.lines, strict=True))
        return lines


def _opening(voice: Voice) -> str:
    """How its first line of a log starts, if it has one."""
    return next((found[0].strip() for found in map(_STARTS_AS_A_LOG.match, voice.lines) if found), "")


def _joined(voices: list[Voice]) -> Voice:
    """A node speaks alone on stderr, and in a group on stdout."""
    if len(voices) == 1:
        return voices[0]
    lines = list(dict.fromkeys(merge(*(zip(voice.numbers, voice.lines, strict=True) for voice in voices))))
    return Voice(
        first_line=min(voice.first_line for voice in voices),
        lines=[line for _, line in lines],
        numbers=array("I", [number for number, _ in lines]),
        complaints=[each for voice in voices for each in voice.complaints],
    )


def _setbacks(voice: Voice, text: str) -> list[Setback]:
    own = [Setback(voice.numbers[row], reason, is_own_run) for row, reason, is_own_run in _failures(text)]
    return own + [Setback(at, reason, tools.never_started(reason)) for at, reason in voice.complaints]


def _failures(text: str) -> list[tuple[int, str, bool]]:
    """Among the last lines, which is where a later run's would be. A log's own lines are nearly all indented."""
    lines = text.split("\n")
    last = [(row, line) for row, line in enumerate(lines[-20:], max(len(lines) - 20, 0)) if line[:1].strip()]
    return [(row, line, tools.never_started(line)) for row, line in last if tools.broke_down(line)]


def _reason(lines: Sequence[str], complaints: Sequence[str]) -> str:
    """The node's own words say more than the tool's exit code."""
    said = [line for line in lines[-20:] if line.strip() and not line.startswith(("$ ", "...", "Warning: Permanently"))]
    failures = [line for line in said if tools.is_failure(line)]
    telling = [each for each in complaints if each and "exited with" not in each]
    reason = next(filter(None, (*failures, *telling, *said[-1:], *complaints)), "")
    return " ".join(reason.split())[:_LONGEST_REASON]


def _as_text(lines: list[Line]) -> str:
    by_number = dict(reversed(lines))
    return "".join(f"{by_number[at]}\n" if at in by_number else "\n" for at in range(1, max(by_number, default=0) + 1))
