"""Takes a log out of a collector's JSON, in which each line is a record: Docker, journald, CloudWatch and their like.

There is no list of collectors here. The log is in whichever field holds labels, record after record.
"""

import json
import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from clparse.parse.lines import is_elision
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.page import Line, rows_with, texts_of

_OPENING = r'\{\s*+"|(?<![^\n])[ \t]*+\[\s*+(?:[{\[]|[\d."]++,)'
_STRING = r'"(?:[^"\\]++|\\.)*+"'
# In the JSON of clinfo and of Caps Viewer, a string is a value and stays as it is.
_TOOLS_OWN = r'(?<!\\)"CL_\w++"'
_TIME_FIELD = r"(?i)time|^ts$|^t$"
_SOURCE_FIELD = r"(?i)host|node|pod|container|stream_?name|instance|rank"
_USUAL_RECORD, _LONGEST_DOCUMENT = 2000, 1 << 20
# A failure is slow, so text that only looks like JSON is given up on.
_MOST_FAILURES = 50
_LONGEST_TUPLE = 4

# The keys that lead to a value. A position counts only in a short array that serves as a record.
Path = tuple[str | int, ...]


class _Pairs(list[tuple[str, Any]]):
    """An object, with its keys in order and any repeats kept."""


class _Field(NamedTuple):
    path: Path
    text: str
    offset: int
    record: Any  # the object or the array that holds it


class _Document(NamedTuple):
    start: int
    end: int
    fields: list[_Field]


class _Message(NamedTuple):
    """What is kept of a record that holds a part of the log."""

    text: str
    offset: int
    others: dict[str, str]  # its other fields, but for times


def unpack_records(lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Line]:
    """Replace a collector's records by the lines that they hold. Those of several sources get a `source: ` prefix."""
    if not rows_with(('":', '",'), texts_of(lines)):
        return lines
    text = "\n".join(texts_of(lines))
    # The records are decoded twice, since all of them at once take twenty times the memory of their text.
    path = _path_of_the_log((field for each in _documents(text) for field in each.fields), starts_with_label)
    if path is None:
        return lines
    starts = array("Q", accumulate((len(line) + 1 for _, line in lines), initial=0))

    def row_at(offset: int) -> int:
        return bisect_right(starts, offset) - 1

    is_taken = [False] * len(lines)
    messages: list[_Message] = []
    tags: list[str] = []
    others: dict[str, str] = {}
    for document in _documents(text):
        if own := [field for field in document.fields if field.path == path]:
            for row in range(row_at(document.start), row_at(document.end - 1) + 1):
                is_taken[row] = True
            for field in own:
                latest = {key: value for key, value in _scalars(field.record) if key != path[-1]}
                others = others if latest == others else latest  # neighbours mostly share one
                messages.append(_Message(field.text, field.offset, others))
            before = text[max(starts[row_at(document.start)], document.start - 200) : document.start]
            tags += ["" if re.search(r'["{]', before) else before.lstrip()] * len(own)
    if not any(tags):
        tags = _source_tags(messages, starts_with_label)
    unpacked = _as_lines(messages, tags, are_in_arrays=isinstance(path[-1], int))
    rows = [(row_at(offset), line) for offset, line in unpacked]
    messages.clear()
    rows += [(row, line) for row, (_, line) in enumerate(lines) if not is_taken[row] and _is_no_punctuation(line)]
    rows.sort(key=lambda each: each[0])
    return [*((lines[row][0], line) for row, line in rows), (lines[-1][0], "")]


def _is_no_punctuation(line: str) -> bool:
    return any(map(str.isalnum, line)) or is_elision(line) or "```" in line


def _documents(text: str) -> Iterator[_Document]:
    """Yield each JSON value in a text. Of one that is cut or very long, the values inside it are found."""
    decoder, opening = json.JSONDecoder(object_pairs_hook=_Pairs, strict=False), re.compile(_OPENING)
    position = failures = 0
    while failures < _MOST_FAILURES and (found := opening.search(text, position)):
        start = found.end() - len(found[0].lstrip())
        try:
            value, position = _decode(decoder, text, start)
            if not re.compile(_TOOLS_OWN).search(text, start, position):
                offsets = (string.start() for string in re.compile(_STRING, re.DOTALL).finditer(text, start, position))
                yield _Document(start, position, list(_fields(value, (), None, offsets)))
        except (ValueError, RecursionError):
            position, failures = start + 1, failures + 1


def _decode(decoder: json.JSONDecoder, text: str, start: int) -> tuple[Any, int]:
    """Return the value at an offset, and its end. A decoded value takes twenty times its size, so that is bounded."""
    try:
        value, length = decoder.raw_decode(text[start : start + _USUAL_RECORD])
    except ValueError:
        value, length = decoder.raw_decode(text[start : start + _LONGEST_DOCUMENT])
    return value, start + length


def _fields(value: Any, path: Path, record: Any, offsets: Iterator[int]) -> Iterator[_Field]:
    """Yield the strings in a value. `offsets` has the place of each string and key in the text, in the same order."""
    if isinstance(value, str):
        yield _Field(path, value, next(offsets), record)
    elif isinstance(value, _Pairs):
        for key, item in value:
            offset = next(offsets)
            # journald writes a line with control characters as its bytes.
            if type(item) is list and item and all(type(byte) is int and 0 <= byte < 256 for byte in item):
                yield _Field((*path, key), bytes(item).decode(errors="replace"), offset, value)
            else:
                yield from _fields(item, (*path, key), value, offsets)
    elif isinstance(value, list):
        is_a_record = 1 < len(value) <= _LONGEST_TUPLE and bool(re.fullmatch(r"[\d.]+", str(value[0])[:40]))
        for index, item in enumerate(value):
            yield from _fields(item, (*path, index if is_a_record else ""), value, offsets)


def _path_of_the_log(fields: Iterable[_Field], starts_with_label: Callable[[str], bool]) -> Path | None:
    """Return the field with most labels, if its strings are lines or a stream's pieces, and not whole posts."""
    labels: Counter[Path] = Counter()
    in_single_lines: Counter[Path] = Counter()
    is_dated: dict[Path, bool] = {}
    for field in fields:
        pieces = clean_characters(field.text).strip().split("\n")
        if count := sum(len(piece.split()) > 1 and starts_with_label(piece) for piece in pieces):
            labels[field.path] += count
            in_single_lines[field.path] += len(pieces) == 1
            is_dated[field.path] = any(re.search(_TIME_FIELD, key) for key, _ in _pairs(field.record))
    for path, count in labels.most_common(1):
        if isinstance(path[-1], int):
            return path
        if path[-1] and in_single_lines[path] * 2 > count and (count > 2 or is_dated[path]):
            return path
    return None


def _pairs(record: Any) -> list[tuple[str, Any]]:
    return record if isinstance(record, _Pairs) else []


def _scalars(record: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in _pairs(record):
        if isinstance(value, _Pairs):
            yield from _scalars(value, f"{prefix}{key}.")
        elif not re.search(_TIME_FIELD, key):
            yield f"{prefix}{key}", str(value)


def _source_tags(messages: list[_Message], starts_with_label: Callable[[str], bool]) -> list[str]:
    """Return each message's prefix: the value of a field that splits the lines into logs that start alike."""
    records = [message.others for message in messages]
    labelled = [
        (record, each.text) for record, each in zip(records, messages, strict=True) if starts_with_label(each.text)
    ]
    keys = sorted(labelled[0][0], key=lambda key: not re.search(_SOURCE_FIELD, key)) if labelled else []
    for key in keys:
        sources = [record.get(key, "") for record, _ in labelled]
        openings = {record.get(key, ""): text.split()[:2] for record, text in reversed(labelled)}
        is_interleaved = len(list(groupby(sources))) > len(openings)
        start_alike = len({tuple(words) for words in openings.values()}) == 1 and len(openings) < len(labelled)
        # A source that failed has no labelled line.
        names_several = re.search(_SOURCE_FIELD, key) and len({record.get(key) for record in records} - {None}) > 1
        if names_several or (len(openings) > 1 and is_interleaved and start_alike):
            return [re.sub(r"[^\w.-]+", "-", record.get(key, "unknown")).strip("-") + ": " for record in records]
    return [""] * len(messages)


def _as_lines(messages: list[_Message], tags: list[str], are_in_arrays: bool) -> Iterator[tuple[int, str]]:
    """Yield each line with its offset. Where records keep their newlines, one without goes on in the next."""
    is_a_stream = sum("\n" in message.text for message in messages) * 2 > len(messages) or (
        are_in_arrays and any("\n" in message.text for message in messages)
    )
    unfinished: dict[str, tuple[int, str]] = {}
    for message, tag in zip(messages, tags, strict=True):
        offset, start = unfinished.pop(tag, (message.offset, ""))
        *whole, rest = (start + (message.text if is_a_stream else message.text.removesuffix("\n") + "\n")).split("\n")
        for line in whole:
            yield offset, tag + _cleaned(line)
            offset = message.offset
        if rest:
            unfinished[tag] = offset, rest
    for tag, (offset, rest) in unfinished.items():
        yield offset, f"{tag}{_cleaned(rest)}\u2026"


def _cleaned(line: str) -> str:
    return clean_characters(line.rstrip("\r").encode(errors="replace").decode()).replace("\n", " ")
