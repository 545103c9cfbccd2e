"""Ansible's results: the headings of an ad hoc run, and the JSON that follows some or that --tree writes."""

import json
import re
from typing import NamedTuple

from clparse.parse.paste.characters import clean_characters

HEADING = re.compile(
    r"(?P<name>[\w.:@-]{1,253}) \| (?P<state>CHANGED|SUCCESS|FAILED|UNREACHABLE|SKIPPED)!?"
    r"(?: \| rc=(?P<status>-?\d+) (?:>>|\| \(stdout\) ?(?P<escaped>.*))| => (?P<json>\{.*)|: (?P<message>.*)"
    r"|(?<=SKIPPED)|(?<=!))\s*"
)
# Ansible joins stdout, stderr and this with nothing between them.
FAILURE_SUFFIX = re.compile(r"(?:non-zero return code|The command exited with a non-zero return code\.)\s*$")


class Result(NamedTuple):
    lines: list[str]
    complaint: str


def exit_complaint(status: object) -> str:
    return "" if status in (0, "0", None) else f"exited with exit code {status}"


def heading_result(heading: re.Match[str]) -> Result:
    """What a heading says by itself. With --one-line, that is all."""
    streams = (heading["escaped"] or "").replace(" (stderr) ", "\\n").replace("\\r", "")
    skipped = "Ansible skipped it" * (heading["state"] == "SKIPPED")
    return Result(
        [] if heading["escaped"] is None else streams.split("\\n"),
        heading["message"] or skipped or exit_complaint(heading["status"]),
    )


def json_result(text: str) -> Result | None:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not (isinstance(fields, dict) and ("rc" in fields or fields.get("unreachable") or fields.get("failed"))):
        return None
    streams = [str(fields.get(key) or "").encode(errors="replace").decode() for key in ("stdout", "stderr", "msg")]
    stdout, stderr, message = (clean_characters(each).rstrip() for each in streams)
    lines = [line for stream in (stdout, stderr) if stream for line in stream.split("\n")]
    is_plain = not message or FAILURE_SUFFIX.match(message)
    return Result(lines, exit_complaint(fields.get("rc")) if is_plain else " ".join(message.split()))
