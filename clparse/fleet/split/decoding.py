"""Turns a web page, a collector's records, or lines that end in their tags into plain lines with tags in front."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from itertools import islice

from clparse.fleet.split.detection import TAG_AT_THE_END, has_headings, leading_label, samples_in
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.page import Line
from clparse.parse.paste.records import unpack_records
from clparse.parse.paste.strings import is_a_page, unquote_strings
from clparse.parse.vocabulary import vocabulary

Record = dict[str, str]

_LOGFMT_FIELD = re.compile(r'(?<!\S)([\w.-]++)=("(?:\\.|[^"\\])*+"|\S*)')
_MOST_SAMPLES = 50
_MOST_FIELDS = 40


def decoded_lines(text: str) -> Iterable[Line]:
    """Return the lines that a text encodes, with their numbers in it. Return none if it is plain text."""
    if is_a_page(text):
        from clparse.parse.paste.html import html_lines  # html.parser is slow to load

        return html_lines(text)
    if has_headings(text):
        return []
    for prefix, _, _ in islice(samples_in(text), _MOST_SAMPLES):
        if prefix.endswith('="'):
            return _with_tags(text.split("\n"), _logfmt_record)
        if prefix.endswith((",", ',"')) and not prefix.startswith(("{", "[")) and ',"' in text:
            return _with_tags(text.split("\n"), _csv_record)
        if prefix.count('"') % 2 or prefix.count("'") % 2:
            records = unpack_records(list(enumerate(text.split("\n"), 1)), _is_of_a_log)
            return unquote_strings(records, vocabulary().starts_with_label)
    return _with_tags_moved(text)


def _is_of_a_log(line: str) -> bool:
    """Return True for a log's line, with or without a tag."""
    return vocabulary().starts_with_label(line) or any(samples_in(line))


def _with_tags_moved(text: str) -> list[Line]:
    """Return the lines with each one's tag moved from its end to its start, if the first lines of logs have such."""
    tags = set(re.findall(TAG_AT_THE_END, text))
    if len(tags) < 2:
        return []
    # A pattern can be anchored only at a string's start, so the lines are matched backwards.
    words_and_marks = re.findall(r"([\w.-]+)|(\S)", min(tags)[::-1])
    backwards = re.compile(
        "".join(r"\s*+" + (r"[\w.-]++" if word else re.escape(mark)) for word, mark in words_and_marks)
    )
    moved = []
    for number, line in enumerate(text.split("\n"), 1):
        start = len(line) - tag.end() if (tag := backwards.match(line[::-1])) else len(line)
        moved.append((number, f"{line[start:].strip()} | {line[:start].rstrip()}" if tag else line))
    return moved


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
    except (ValueError, csv.Error):
        return {}


def _logfmt_record(line: str) -> Record:
    fields = _LOGFMT_FIELD.findall(line)
    return {name: json.loads(value) if value.startswith('"') else value for name, value in fields}


def _csv_record(line: str) -> Record:
    return {f"column {number}": value for number, value in enumerate(next(csv.reader([line]), []))}


def _as_a_word(value: str) -> str:
    """Return a field's value as one token of a tag. A time stays a time."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?", value):
        return value
    return "-".join(re.findall(r"\w+(?:\.\w+)*", value[:200])) or "none"
