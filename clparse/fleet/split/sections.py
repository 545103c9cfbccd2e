"""Sorts lines into streams by the headings above them, as dshbak, `clush -b`, pssh, Ansible and Salt print them."""

import json
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from textwrap import dedent

from clparse.causes.long_texts import chunks_of
from clparse.fleet.split import ansible
from clparse.fleet.split.commands import command_in
from clparse.fleet.split.detection import leading_label, minions_in
from clparse.fleet.split.failures import complaint_in, is_of_a_launcher, is_shell_error
from clparse.fleet.split.lines import Lines, lines_of
from clparse.fleet.split.names import is_no_host
from clparse.fleet.split.streams import SortedLines, Stream
from clparse.fleet.split.tags import HOST_PREFIX
from clparse.model.host_names import NAMES, shape
from clparse.parse.lines import ELISION, FENCE, is_elision, may_be_prose, prompt_of
from clparse.parse.paste.page import Line

_RULE = re.compile(r"-{15,16}\s*")
_NAMES_BETWEEN_RULES = re.compile(rf"({NAMES})(?: \(\d+\))?\s*")
_MARGIN = re.compile(
    r"(?m)^(?P<margin>.{0,200}?)(?:(?<!-)-{15,16} *$|(?<!\S)\S++ \| [A-Z]{6}|(?<!\S)(?:ok|changed|fatal): \["
    r"|\[\d+\] [\d:]+ \[[A-Z]{7}\] )"
)
_PSSH_HEADING = re.compile(rf"\[\d+\] [\d:]+ \[(?:SUCCESS|FAILURE)\] (?P<name>{NAMES})(?: +(?P<complaint>\S.*)| *)")
_IN_A_YAML_LIST = re.compile(r"""\s*- (['"]?)(.*)\1\s*""")


def without_margin(text: str) -> str:
    """Return the text without what stands before the first heading: an indent, quotation marks, a timestamp."""
    first = _MARGIN.search(text)
    if not (margin := first and first["margin"]):
        return text
    blanks = len(margin) - len(margin.rstrip())
    pattern = re.compile("(?m)^" + re.sub(r"\d+", r"\\d+", re.escape(margin.rstrip())) + rf"[ \t]{{0,{blanks}}}")
    return "\n".join(pattern.sub("", chunk) for chunk in chunks_of(text))


def _has_output_below_psshs_headings(text: str) -> bool:
    """Return True for `pssh -i`. With -P a node's output stands above its heading, and with -o in a file."""
    for heading in _PSSH_HEADING.finditer(text):
        below = text[heading.end() + 1 : heading.end() + 500]
        first = below.partition("\n")[0]
        is_other_text = re.match(r"\S+: |\[\d+\] |```", first) or prompt_of(first) or may_be_prose(first)
        if first and not is_other_text and leading_label(below):
            return True
    return False


class SectionSorter:
    """Gives the lines below each heading to its stream."""

    def __init__(self, into: SortedLines) -> None:
        self._sorted, self._unread = into, lines_of(into.text)
        self._next = deque(islice(self._unread, 3))  # as many lines as the longest heading has
        self._number = 0  # of the last line that was taken
        self._shapes: set[str] = set()
        self._shown: set[tuple[str, str]] = set()  # a playbook may show one log several times
        self._left = Lines()
        self._is_psshs = _has_output_below_psshs_headings(into.text)
        minions = minions_in(into.text)
        self._salts_headings = set() if any(map(is_no_host, minions)) else {f"{name}:" for name in minions}

    def sort(self) -> Lines:
        """Sort all the sections, and return the lines that are in none."""
        while self._next:
            name, line = self._name_between_rules(), self._take()
            if name:
                self._read_gathered(name)
            elif line in self._salts_headings:
                self._read_minion(line.removesuffix(":"))
            elif self._is_psshs and (heading := _PSSH_HEADING.fullmatch(line)):
                self._read_pssh(heading)
            elif heading := ansible.AD_HOC_HEADING.fullmatch(line):
                self._read_ad_hoc(heading)
            elif heading := ansible.TASK_HEADING.fullmatch(line):
                self._read_task(heading)
            elif " : ok=" in line and (recap := ansible.RECAP.fullmatch(line)):
                self._read_recap(recap)
            elif not ansible.PLAYBOOK_BANNER.match(line):
                self._left.add(self._number, line)
        return self._left

    def _take(self) -> str:
        if (line := next(self._unread, None)) is not None:
            self._next.append(line)
        self._number += 1
        return self._next.popleft()

    def _name_between_rules(self) -> str:
        if len(self._next) < 3 or not _RULE.fullmatch(self._next[0]):
            return ""
        above, names, below = self._next
        found = _NAMES_BETWEEN_RULES.fullmatch(names)
        return found[1] if found and above.rstrip() == below.rstrip() else ""

    def _stream(self, name: str, number: int) -> Stream:
        stream = self._sorted.stream_named(name, number)
        stream.has_heading = True
        self._shapes.add(shape(name))
        return stream

    def _body(self) -> Iterator[Line]:
        """Yield a section's lines, up to the next heading, command or elision."""
        while self._next:
            line = self._next[0]
            if is_elision(line):
                # A heading may be among what was left out, so the lines below are no longer known to be this node's.
                yield self._number + 1, ELISION
                return
            is_indented = not line[:1].strip()
            if not is_indented and self._ends_a_section(line):
                return
            self._take()
            if not is_indented and self._is_anothers_stderr(line):
                self._left.add(self._number, line)
            else:
                yield self._number, line

    def _ends_a_section(self, line: str) -> bool:
        return bool(
            self._name_between_rules()
            or (self._is_psshs and _PSSH_HEADING.fullmatch(line))
            or ansible.AD_HOC_HEADING.fullmatch(line)
            or ansible.TASK_HEADING.fullmatch(line)
            or ansible.PLAYBOOK_BANNER.match(line)
            or is_of_a_launcher(line)
            or line.startswith((FENCE, "Keyboard interrupt"))
            or prompt_of(line)
            or command_in(line)
        )

    def _is_anothers_stderr(self, line: str) -> bool:
        """Return True for a tagged error. Launchers do not gather stderr, so it may land below any heading."""
        if not (tag := HOST_PREFIX.pattern.match(line)):
            return False
        return ("0" in shape(tag[1]) and shape(tag[1]) in self._shapes) or is_shell_error(line[tag.end() :])

    def _read_gathered(self, name: str) -> None:
        self._take()
        self._take()
        if name.startswith("pdsh@"):
            # dshbak takes pdsh's own messages for a node's.
            while self._next and not self._ends_a_section(line := self._next[0]):
                self._take()
                self._left.add(self._number, f"{name}: {line}")
            return
        stream = self._stream(name, self._number - 1)
        for number, line in self._body():
            stream.lines.add(number, line)

    def _read_minion(self, name: str) -> None:
        stream = self._stream(name, self._number)
        stream.is_named_by_launcher = True
        if self._next and (complaint := complaint_in(self._next[0].strip())):
            stream.complaints.append((self._number + 1, complaint.reason))
        while self._next and not self._next[0][:4].strip():
            line = self._take()
            stream.lines.add(self._number, line[4:])

    def _read_pssh(self, heading: re.Match[str]) -> None:
        stream = self._stream(heading["name"], self._number)
        stream.is_named_by_launcher = True
        for number, line in self._body():
            stream.lines.add(number, line.removeprefix("Stderr: "))
        if heading["complaint"]:
            stream.complaints.append((self._number, heading["complaint"].rstrip()))

    def _read_ad_hoc(self, heading: re.Match[str]) -> None:
        at, stream = self._number, self._stream(heading["name"], self._number)
        stream.is_named_by_launcher = True
        result = ansible.heading_result(heading)
        if heading["json"]:
            # --one-line says a failure twice.
            if stream.lines.numbers[-1:].tolist() == [at - 1] and stream.complaints:
                return
            text = "\n".join(line for _, line in self._json_lines(heading["json"]))
            result = ansible.json_result(text) or ansible.Result([], "Ansible's result is cut, or holds no output")
        elif heading[0].rstrip().endswith(">>"):
            for number, line in self._body():
                stream.lines.add(number, ansible.FAILURE_SUFFIX.sub("", line) if result.complaint else line)
        _record(stream, result, [*(at for _ in result.lines), self._number])

    def _json_lines(self, first: str) -> list[Line]:
        lines = [(self._number, first)]
        if first.rstrip() == "{":
            for number, line in self._body():
                lines.append((number, line))
                if line.rstrip() == "}":
                    break
        return lines

    def _read_task(self, heading: re.Match[str]) -> None:
        stream = self._stream(heading["name"], self._number)
        stream.may_be_unasked = True
        has_failed, body = heading["state"] in ("fatal", "failed"), heading["body"] or ""
        at = self._number
        if body.startswith("{"):
            lines = self._json_lines(body)
            results = ansible.task_results("\n".join(line for _, line in lines), has_failed)
        else:
            lines, results = list(self._body()) if "=>" in heading[0] else [], None
        if results is None:
            self._read_as_text(stream, lines, at if has_failed else None)
            return
        for result in results:
            key = stream.name, "\n".join(result.lines).strip()
            is_new = not key[1] or key not in self._shown
            self._shown.add(key)
            result = result if is_new else result._replace(lines=[])
            stream.is_named_by_launcher = True
            _record(stream, result, _numbers_of(result.lines, lines))

    def _read_as_text(self, stream: Stream, lines: list[Line], failed_at: int | None) -> None:
        """Take a task's result that is YAML, or JSON that was cut, and leave its quoting to the parser."""
        texts = dedent("\n".join(_unlisted(line) for _, line in lines)).split("\n")
        has_a_log = any(leading_label(text.strip(' "')) for text in texts)
        if has_a_log and not stream.lines:
            stream.is_named_by_launcher = True
            for (number, _), text in zip(lines, texts, strict=True):
                stream.lines.add(number, text)
        if failed_at:
            stream.is_named_by_launcher = True
            reason = next((text.partition("msg:")[2].strip(" '\"|-") for text in texts if "msg:" in text), "")
            failures = stream.complaints if has_a_log else stream.other_failures
            failures.append((self._number, reason or "its task failed"))

    def _read_recap(self, recap: re.Match[str]) -> None:
        stream = self._stream(recap["name"], self._number)
        stream.may_be_unasked = True
        if failure := re.search(r"(?:unreachable|failed)=[1-9]\d*", recap[0]):
            stream.is_named_by_launcher = True
            stream.other_failures.append((self._number, f"the recap has {failure[0]}"))


def _unlisted(line: str) -> str:
    item = _IN_A_YAML_LIST.fullmatch(line)
    return item[2] if item else line


def _numbers_of(shown: list[str], json_lines: list[Line]) -> list[int]:
    """Return the file's number for each shown line, and one for the result's end. A list has an item on each line."""
    items = [(number, line.strip().removesuffix(",")) for number, line in json_lines]
    numbers, at = [], 0
    for literal in map(json.dumps, shown):
        at = next((row for row in range(at, min(at + 20, len(items))) if items[row][1] == literal), at)
        numbers.append(items[at][0])
    return [*numbers, json_lines[-1][0]]


def _record(stream: Stream, result: ansible.Result, numbers: list[int]) -> None:
    """Add a result to a stream. `numbers` has one number for each of its lines, and one more for its complaint."""
    if result.is_of_another_command:
        stream.other_failures.append((numbers[-1], result.complaint or "its task failed"))
        return
    for number, line in zip(numbers, result.lines, strict=False):
        stream.lines.add(number, line)
    if result.complaint:
        stream.complaints.append((numbers[-1], result.complaint))
