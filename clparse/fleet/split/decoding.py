"""Turns a web page, a collector's records, or lines that end in their tags into plain lines with tags in front."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from clparse.fleet.split.detection import TAG_AT_THE_END, has_headings, leading_label, samples_in
from clparse.fleet.split.lines import lines_of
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
    decoded = _unpacked(text)
    # Ansible's results hold quoted lines too, which are read with their headings.
    return [] if decoded is None or has_headings(text) else decoded


def _unpacked(text: str) -> Iterator[Line] | None:
    for prefix, _, _ in islice(samples_in(text), _MOST_SAMPLES):
        if prefix.endswith('="'):
            return _with_tags(text, _logfmt_record)
        if prefix.endswith((",", ',"')) and not prefix.startswith(("{", "[")) and ',"' in text:
            return _with_tags(text, _csv_record)
        if prefix.count('"') % 2 or prefix.count("'") % 2:
            return _unquoted(text)
    tags = set(re.findall(TAG_AT_THE_END, text))
    return _with_tags_moved(text, min(tags)) if len(tags) > 1 else None


def _unquoted(text: str) -> Iterator[Line]:
    records = unpack_records(list(enumerate(text.split("\n"), 1)), _is_of_a_log)
    yield from unquote_strings(records, vocabulary().starts_with_label)


def _is_of_a_log(line: str) -> bool:
    """Return True for a log's line, with or without a tag."""
    return vocabulary().starts_with_label(line) or any(samples_in(line))


def _with_tags_moved(text: str, example: str) -> Iterator[Line]:
    """Yield the lines with each tag that is like the example moved from its line's end to the start."""
    # A pattern can be anchored only at a string's start, so the lines are matched backwards.
    words_and_marks = re.findall(r"([\w.-]+)|(\S)", example[::-1])
    backwards = re.compile(
        "".join(r"\s*+" + (r"[\w.-]++" if word else re.escape(mark)) for word, mark in words_and_marks)
    )
    for number, line in enumerate(lines_of(text + "\n"), 1):
        start = len(line) - tag.end() if (tag := backwards.match(line[::-1])) else len(line)
        yield number, f"{line[start:].strip()} | {line[:start].rstrip()}" if tag else line


def _with_tags(text: str, read: Callable[[str], Record]) -> Iterator[Line]:
    """Yield each record's message after its other fields, or nothing if those are the same in all."""

    def records() -> Iterator[Record]:
        return (_or_nothing(read, line) for line in lines_of(text))

    key = next((key for record in records() for key, value in record.items() if _is_a_log(value)), "")
    if not (varying := _varying_fields(records(), key)):
        return
    for number, line in enumerate(lines_of(text + "\n"), 1):
        record = _or_nothing(read, line)
        is_a_header = number == 1 and all(value.isidentifier() for value in record.values())
        if key in record and not is_a_header:
            tag = "".join([f"{_as_a_word(record.get(name, ''))} | " for name in varying])
            message = clean_characters(record[key].encode(errors="replace").decode()).removesuffix("\n")
            yield from ((number, tag + piece) for piece in message.split("\n"))
        else:
            yield number, line


def _is_a_log(value: str) -> bool:
    return bool(leading_label(value.partition("\n")[0]))


def _varying_fields(records: Iterable[Record], key: str) -> list[str]:
    """Return the fields that may name a source: all records of logs have them, and they are not always the same."""
    names: list[str] | None = None
    first: Record = {}
    varying: set[str] = set()
    for record in (each for each in records if key in each):
        first = first or record
        varying.update(name for name, _ in first.items() ^ record.items())
        if _is_a_log(record[key]):
            names = [name for name in (record if names is None else names) if name != key and name in record]
    return [name for name in names or () if name in varying][:_MOST_FIELDS]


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
