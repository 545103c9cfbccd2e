"""Turns a web page, or records in JSON, logfmt or CSV, into plain lines with their tags in front."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice

from clparse.fleet.split.detection import Sample, leading_label, samples_in
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.page import Line
from clparse.parse.paste.strings import is_a_page

Record = dict[str, str]

_LOGFMT_FIELD = re.compile(r'(?<!\S)([\w.-]++)=("(?:\\.|[^"\\])*+"|\S*)')
_MOST_SAMPLES = 50
_DEEPEST = 4
_MOST_FIELDS = 40


def decoded_lines(text: str) -> list[Line]:
    """Return the lines that a text encodes, with their numbers in it. Return none if it is plain text."""
    if is_a_page(text):
        from clparse.parse.paste.html import html_lines  # html.parser is slow to load

        return html_lines(text)
    read = next(filter(None, (_reader_for(sample, text) for sample in islice(samples_in(text), _MOST_SAMPLES))), None)
    return _with_tags(text.removesuffix("\n").split("\n"), read) if read else []


def _reader_for(sample: Sample, text: str) -> Callable[[str], Record] | None:
    """Return the function that reads a line such as the sample's, if that is a record."""
    if sample.prefix.startswith("{") and sample.prefix.endswith('"'):
        return _json_record
    if sample.prefix.endswith('="'):
        return _logfmt_record
    if sample.prefix.endswith((",", ',"')) and ',"' in text:
        return _csv_record
    return None


def _with_tags(lines: list[str], read: Callable[[str], Record]) -> list[Line]:
    """Return each record's message after its other fields, or nothing if those are the same in all."""
    records = [_or_nothing(read, line) for line in lines]
    key = next((key for record in records for key, value in record.items() if leading_label(value)), "")
    logs = [record for record in records if leading_label(record.get(key, ""))]
    # A field that some logs lack cannot name their source, and one that never differs need not.
    names = [name for name in logs[0] if name != key and all(name in record for record in logs)] if logs else []
    varying = [name for name in names if len({each.get(name) for each in records if key in each}) > 1][:_MOST_FIELDS]
    decoded: list[Line] = []
    for number, (line, record) in enumerate(zip(lines, records, strict=True), 1):
        is_a_header = number == 1 and all(value.isidentifier() for value in record.values())
        if key in record and not is_a_header:
            tag = "".join([f"{_as_a_word(record.get(name, ''))} | " for name in varying])
            message = clean_characters(record[key].encode(errors="replace").decode()).removesuffix("\n")
            decoded += [(number, tag + piece) for piece in message.split("\n")]
        else:
            decoded.append((number, line))
    return decoded if varying else []


def _or_nothing(read: Callable[[str], Record], line: str) -> Record:
    try:
        return read(line)
    except (ValueError, RecursionError, csv.Error):
        return {}


def _json_record(line: str) -> Record:
    return dict(_flattened(json.loads(line.rstrip(", ")), "", _DEEPEST))


def _logfmt_record(line: str) -> Record:
    fields = _LOGFMT_FIELD.findall(line)
    return {name: json.loads(value) if value.startswith('"') else value for name, value in fields}


def _csv_record(line: str) -> Record:
    return {f"column {number}": value for number, value in enumerate(next(csv.reader([line]), []))}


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
