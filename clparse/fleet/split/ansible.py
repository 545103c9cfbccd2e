"""Reads Ansible's results: the headings of an ad hoc run or a playbook, and their JSON, which --tree also writes."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from clparse.fleet.split.detection import leading_label
from clparse.fleet.split.failures import PROGRAM
from clparse.parse.paste.characters import clean_characters

AD_HOC_HEADING = re.compile(
    r"(?P<name>[\w.:@-]{1,253}) \| (?P<state>CHANGED|SUCCESS|FAILED|UNREACHABLE|SKIPPED)!?"
    r"(?: \| rc=(?P<status>-?\d+) (?:>>|\| \(stdout\) ?(?P<escaped>.*))| => (?P<json>\{.*)|: (?P<message>.*)"
    r"|(?<=SKIPPED)|(?<=!))\s*"
)
TASK_HEADING = re.compile(
    r"(?P<state>ok|changed|fatal|failed|skipping): \[(?P<name>[\w.:@-]{1,253})(?: -> [^\]]+)?\]"
    r"(?:: (?:FAILED|UNREACHABLE)!)?(?:(?: =>)? \(item=.*?\))?(?: =>(?: (?P<body>.*))?)?\s*"
)
RECAP = re.compile(r"(?P<name>[\w.:@-]{1,253}) +: ok=\d+ .*")
PLAYBOOK_BANNER = re.compile(r"(?:PLAY|TASK|RUNNING HANDLER) [\[R]|\.\.\.ignoring")
# Ansible joins stdout, stderr and this with nothing between them.
FAILURE_SUFFIX = re.compile(r"(?:non-zero return code|The command exited with a non-zero return code\.)\s*$")
_DEEPEST = 6


class Result(NamedTuple):
    """What a command printed on one host, and what Ansible says went wrong."""

    lines: list[str]
    complaint: str
    is_of_another_command: bool = False


def heading_result(heading: re.Match[str]) -> Result:
    """Return what an ad hoc heading says by itself. With --one-line, that is all."""
    streams = (heading["escaped"] or "").replace(" (stderr) ", "\\n").replace("\\r", "")
    lines = [] if heading["escaped"] is None else streams.split("\\n")
    if heading["state"] == "SKIPPED":
        return Result(lines, heading["message"] or "Ansible skipped it")
    return Result(lines, heading["message"] or _exit_complaint(heading["status"]))


def json_result(text: str) -> Result | None:
    """Return the result of a command in Ansible's JSON, or None if the text is not that."""
    fields = _decoded(text)
    is_a_result = isinstance(fields, dict) and ("rc" in fields or fields.get("unreachable") or fields.get("failed"))
    return _command_result(fields) if is_a_result and isinstance(fields, dict) else None


def task_results(text: str, has_failed: bool) -> list[Result] | None:
    """Return the results in the JSON of a playbook's task, or None if the text is not JSON."""
    fields = _decoded(text)
    if not isinstance(fields, dict):
        return None
    if has_failed:
        result = _command_result(fields)
        is_the_program = re.search(PROGRAM, str(fields.get("cmd"))) or any(map(leading_label, result.lines))
        return [result._replace(is_of_another_command=not (is_the_program or fields.get("unreachable")))]
    return list(_shown_results(fields, _DEEPEST))


def _shown_results(value: object, depth: int) -> Iterator[Result]:
    """Yield each log in what `debug` shows: a registered result, a part of one, or a message."""
    if isinstance(value, dict) and "stdout" in value:
        result = _command_result(value)
        if any(map(leading_label, result.lines)) or re.search(PROGRAM, str(value.get("cmd"))):
            yield result
    elif isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value)):
        lines = _lines(value if isinstance(value, str) else "\n".join(value))
        if any(map(leading_label, lines)):
            yield Result(lines, "")
    elif isinstance(value, dict | list) and depth:
        for each in value.values() if isinstance(value, dict) else value:
            yield from _shown_results(each, depth - 1)


def _command_result(fields: dict[str, object]) -> Result:
    lines = [*_lines(fields.get("stdout")), *_lines(fields.get("stderr"))]
    message = " ".join(" ".join(_lines(fields.get("msg"))).split())
    says_only_that_it_failed = not message or FAILURE_SUFFIX.match(message)
    return Result(lines, _exit_complaint(fields.get("rc")) if says_only_that_it_failed else message)


def _decoded(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _lines(value: object) -> list[str]:
    text = clean_characters(str(value or "").encode(errors="replace").decode()).rstrip()
    return text.split("\n") if text else []


def _exit_complaint(status: object) -> str:
    return "" if status in (0, "0", None) else f"exited with exit code {status}"
