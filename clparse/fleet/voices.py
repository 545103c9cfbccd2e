"""Gives each line of a text to the label that it stands under or behind: a name, or a list of names."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from clparse.fleet import ansible, tools
from clparse.fleet.detection import LOG_LINE
from clparse.model.host_names import NAMES, shape
from clparse.parse.lines import TIMESTAMP, is_elision
from clparse.parse.paste.page import Line

_MARGIN = re.compile(rf"(?:> ?)*+(?:{TIMESTAMP} )?")
_PREFIXED = re.compile(rf"({NAMES})(?:: |:$|\t)")
_RULE = re.compile(r"-{15,16}\s*")
_HEADING = re.compile(rf"({NAMES})(?: \(\d+\))?\s*")
_LATER_NUMBERS = re.compile(r"(?<=\D)\d+")
_STARTS_AS_A_LOG = re.compile(LOG_LINE)
_NARROWEST_WINDOW = 60
_LONGEST_WORD = 45


@dataclass
class Voice:
    """The lines of one label, with their numbers in the file. `is_sure` where only a remote shell would write it."""

    first_line: int
    is_sure: bool = False
    lines: list[str] = field(default_factory=list)
    numbers: "array[int]" = field(default_factory=lambda: array("I"))
    complaints: list[Line] = field(default_factory=list)


class Voices:
    """`rest` holds the lines that have no label."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.by_label: dict[str, Voice] = {}
        self.commands: list[tuple[int, tools.Command]] = []
        self.rest: list[Line] = []
        self.headed: set[str] = set()
        self.tables: dict[str, int] = {}  # for a label before a tab, the line at which that stretch of such lines began
        self.last_line = 0
        self._marks: dict[str, Line] = {}  # the last command and the last elision, which bear on every node
        self._shapes: set[str] = set()
        self._texts: dict[str, str] = {}  # ten thousand nodes print the same few lines
        self._table, self._last_tabbed = 0, -1
        self._section = ""
        self._json: list[Line] = []
        self._one_line: tuple[str, int] | None = None
        self._held: list[Line] = []  # what may turn out to be a heading between two rules
        self._above: tuple[Voice, str] | None = None
        for number, line in lines:
            margin = _MARGIN.match(line) if line[:1] in ">[012" else None
            self._read(number, line[margin.end() :] if margin else line)
            self.last_line = number
        self._release()
        self._leave_section()

    def _read(self, number: int, line: str) -> None:
        if not (self._held or line.startswith("-----")):
            self._take(number, line)
        elif len(self._held) == 2 and line.rstrip() == self._held[0][1].rstrip():
            (at, heading), self._held = self._held[1], []
            self._enter_section(heading.split()[0], at)
        elif len(self._held) == 1 and _HEADING.fullmatch(line):
            self._held.append((number, line))
        else:
            self._release()
            if _RULE.fullmatch(line):
                self._held.append((number, line))
            else:
                self._take(number, line)

    def _release(self) -> None:
        held, self._held = self._held, []
        for number, line in held:
            self._take(number, line)

    def _take(self, number: int, line: str) -> None:
        above, self._above = self._above, None
        if self._section.startswith("pdsh@") and (complaint := tools.complaint_in(f"{self._section}: {line}")):
            self._voice(complaint.names, number, is_sure=True).complaints.append((number, complaint.reason))
            return
        is_indented = line[:1].isspace()
        prefixed = None if is_indented else _PREFIXED.match(line)
        if prefixed and prefixed[1] in self.by_label and not self._section:
            self._take_prefixed(number, prefixed)
        elif not is_indented and self._takes_as_the_tools(number, line):
            pass
        elif prefixed and (not self._section or self._is_anothers(prefixed)):
            self._take_prefixed(number, prefixed)
        elif self._json:
            self._json.append((number, line))
            if line.rstrip() == "}":
                self._leave_section()
        elif self._section and is_elision(line):
            # A heading may be among what was left out, so the lines below are no longer known to be this node's.
            self._say(self.by_label[self._section], number, "...")
            self._leave_section()
            self.rest.append((number, line))
        elif self._section:
            self._say(self.by_label[self._section], number, ansible.FAILURE_SUFFIX.sub("", line))
        elif is_elision(line):
            self._marks["elision"] = number, "..."
            self.rest.append((number, line))
        elif above and _runs_on(above[1], line):
            self._take_wrapped(above[0], line)
        else:
            self.rest.append((number, line))

    def _takes_as_the_tools(self, number: int, line: str) -> bool:
        if heading := ansible.HEADING.fullmatch(line):
            self._enter_ansible_section(heading, number)
            return True
        is_the_nodes_own = self._section and not tools.is_aside(line) and not line.startswith("Keyboard")
        if not is_the_nodes_own and (complaint := tools.complaint_in(line)):
            voice = self._voice(complaint.names, number, is_sure=not tools.is_failure(line))
            voice.complaints.append((number, complaint.reason))
        elif command := tools.command_in(line):
            self.commands.append((number, command))
            self._marks = {"command": (number, f"$ {command.remote}")}
        elif tools.ends_output(line):
            self._marks = {} if line[0] != "`" else self._marks
            self.rest.append((number, line))
        elif not tools.is_aside(line):
            return False
        self._leave_section()
        return True

    def _take_prefixed(self, number: int, prefixed: re.Match[str]) -> None:
        label, line = prefixed[1], prefixed.string
        voice, text = self._voice(label, number), line[prefixed.end() :]
        separator = "\t" if prefixed[0][-1] == "\t" else ": "
        if separator == "\t":
            self._table = number if number > self._last_tabbed + 1 else self._table
            self._last_tabbed = number
            self.tables.setdefault(label, self._table)
        if (separator in text or ": " in text) and (at := self._start_of_anothers(label, separator, text)):
            self._say(voice, number, f"{text[:at]}\u2026")
            self._take(number, text[at:])
        else:
            self._say(voice, number, text)
            self._above = voice, line

    def _start_of_anothers(self, label: str, separator: str, text: str) -> int | None:
        """pdsh and parallel do not end the line in which a node's output stops, so the next node's runs on from it."""
        in_a_log = text[0].isspace() or _STARTS_AS_A_LOG.match(text)
        for found in _prefix_like(_LATER_NUMBERS.sub("\0", label), separator).finditer(text, 1, 5000):
            is_a_node = in_a_log and (len(label.strip("0123456789")) > 1 or found[1] in self.by_label)
            if not found[1] or (found[1] != label and (is_a_node or _STARTS_AS_A_LOG.match(text, found.end()))):
                return found.start()
        # Names without numbers have nothing in common.
        before = text.partition(separator)[0] if separator in text and in_a_log else ""
        starts = range(max(1, len(before) - 40), len(before) - 2)
        return next((at for at in starts if before[at:] in self.by_label and before[at:].islower()), None)

    def _take_wrapped(self, voice: Voice, line: str) -> None:
        """The window's width is not known, so the line that was broken is marked as lacking its end."""
        voice.lines[-1] = voice.lines[-1].removesuffix("\u2026") + "\u2026"
        self._above = voice, line

    def _enter_section(self, label: str, number: int) -> None:
        self._leave_section()
        self._section = label
        self.headed.add(label)
        self._voice(label, number)

    def _enter_ansible_section(self, heading: re.Match[str], number: int) -> None:
        if self._one_line == (heading["name"], number - 1) and heading["json"]:
            return  # --one-line says a failure twice
        self._one_line = (heading["name"], number) if heading["escaped"] is not None else None
        self._enter_section(heading["name"], number)
        voice = self._voice(self._section, number, is_sure=True)
        self._record(voice, number, ansible.heading_result(heading))
        self._json = [(number, heading["json"])] if heading["json"] else []
        if not heading[0].rstrip().endswith((">>", "{")):
            self._leave_section()

    def _leave_section(self) -> None:
        if self._json:
            result = ansible.json_result("\n".join(line for _, line in self._json))
            unread = ansible.Result([], "Ansible's result is cut, or holds no output")
            self._record(self.by_label[self._section], self._json[0][0], result or unread)
        self._section, self._json = "", []

    def _record(self, voice: Voice, number: int, result: ansible.Result) -> None:
        for line in result.lines:
            self._say(voice, number, line)
        voice.complaints += [(number, result.complaint)] if result.complaint else []

    def _is_anothers(self, prefixed: re.Match[str]) -> bool:
        """stderr is not gathered, so it may land below any heading."""
        rack, text = shape(prefixed[1]), prefixed.string[prefixed.end() :]
        return ("0" in rack and rack in self._shapes) or tools.is_refusal(text)

    def _voice(self, label: str, number: int, is_sure: bool = False) -> Voice:
        if label not in self.by_label:
            self.by_label[label] = Voice(number)
            self._shapes.add(shape(label))
        self.by_label[label].is_sure |= is_sure
        return self.by_label[label]

    def _say(self, voice: Voice, number: int, text: str) -> None:
        for at, mark in self._marks.values():
            is_new = at > voice.numbers[-1] if voice.numbers else mark != "..."
            if is_new:
                voice.lines.append(mark)
                voice.numbers.append(at)
        voice.lines.append(self._texts.setdefault(text, text))
        voice.numbers.append(number)


@lru_cache(maxsize=64)
def _prefix_like(label: str, separator: str) -> re.Pattern[str]:
    """The tool's own prefix, or a label with any number where this has a NUL."""
    like = r"\d+".join(map(re.escape, label.split("\0")))
    return re.compile(rf"pdsh@[\w.-]+: |parallel: Warning: |({like}){separator}")


def _runs_on(above: str, line: str) -> bool:
    """A line without a label may be the rest of one that a window broke."""
    is_in_the_window = len(above) >= _NARROWEST_WINDOW and 0 < len(line) <= len(above) + _LONGEST_WORD
    return is_in_the_window and not _STARTS_AS_A_LOG.match(line)
