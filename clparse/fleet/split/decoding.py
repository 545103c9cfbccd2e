"""Turns a web page, or a collector's records, into plain lines with their tags in front."""

import json
import re
from collections.abc import Iterator

from clparse.fleet.split.detection import leading_label
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.page import Line
from clparse.parse.paste.strings import is_a_page

_STRING = r'"(?:\\.|[^"\\])*+"'
_LOGFMT_FIELD = re.compile(rf"([\w.-]+)=({_STRING}|\S*)")
_LOGFMT = re.compile(rf"(?:[\w.-]+=(?:{_STRING}|\S*+)(?: +|$)){{2,}}")
_DEEPEST = 4
_MOST_FIELDS = 40


def decoded_lines(text: str) -> list[Line]:
    """Return the lines that a text encodes, with their numbers in it. Return none if it is plain text."""
    if is_a_page(text):
        from clparse.parse.paste.html import html_lines  # html.parser is slow to load

        return html_lines(text)
    if not ('"}' in text or '="' in text or '",' in text):
        return []
    lines = text.removesuffix("\n").split("\n")
    records = list(map(_record, lines))
    key = next((key for record in records for key, value in record.items() if leading_label(value)), None)
    logs = [record for record in records if key in record and leading_label(record[key])]
    if key is None or len(logs) < 2:
        return []
    # A field that some logs lack cannot name their source, and one that never differs need not.
    names = [name for name in logs[0] if name != key and all(name in record for record in logs)]
    with_text = [record for record in records if key in record]
    varying = [name for name in names if len({record.get(name) for record in with_text}) > 1][:_MOST_FIELDS]
    decoded: list[Line] = []
    for number, (line, record) in enumerate(zip(lines, records, strict=True), 1):
        if key not in record:
            decoded.append((number, line))
            continue
        tag = "".join([f"{_as_a_word(record.get(name, ''))} | " for name in varying])
        message = clean_characters(record[key].encode(errors="replace").decode()).removesuffix("\n")
        decoded += [(number, tag + piece) for piece in message.split("\n")]
    return decoded if varying else []


def _record(line: str) -> dict[str, str]:
    """Return the fields of a line of JSON or logfmt, or none for any other line."""
    try:
        if line.startswith("{"):
            return dict(_flattened(json.loads(line.rstrip(", ")), "", _DEEPEST))
        if '="' in line and _LOGFMT.fullmatch(line):
            fields = _LOGFMT_FIELD.findall(line)
            return {name: json.loads(value) if value.startswith('"') else value for name, value in fields}
    except (ValueError, RecursionError):
        pass
    return {}


def _flattened(value: object, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth:
        for name, inner in value.items():
            yield from _flattened(inner, f"{path}.{name}", depth - 1)
    elif isinstance(value, str | int | float):
        yield path, str(value)


def _as_a_word(value: str) -> str:
    """Return a field's value as one token of a tag. A time stays a time."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?", value):
        return value
    return "-".join(re.findall(r"\w+(?:\.\w+)*", value[:200])) or "none"
