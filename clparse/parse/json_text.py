"""Reads a tool's JSON report with `json`, keeping line numbers, repeated keys and the part above a cut."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from clparse.parse.paste.page import GapKind, Page

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# Old clinfo leaves one key unquoted, and prints AMD's peer lists in bare hexadecimal.
_KEY_OR_HEX = rf"(?s)(?P<text>{_STRING}|\b[A-Za-z_]\w*+)(?P<colon>\s?:)?|(?P<hex>\b0x[0-9a-fA-F]{{1,16}}\b)"
_CLOSERS = {"{": "}", "[": "]"}
_LONGEST = 4 << 20
_DEEPEST = 12


class Member(NamedTuple):
    """A key with its value, and the page's row that the key is on."""

    key: str
    value: Any
    row: int


class JsonObject:
    """An object's members, in order. clinfo repeats some keys."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        numbered = ((key.partition(" "), value) for key, value in pairs)
        self.members = [Member(key.strip(), value, int(row)) for (row, _, key), value in numbered]

    def get(self, key: str) -> Any:
        """Return the first value under a key, or None."""
        return next((member.value for member in self.members if member.key == key), None)


class JsonReport(NamedTuple):
    """One object in a page. `cut` holds the objects and arrays that the text stops in, outermost first."""

    root: JsonObject
    rows: range
    cut: list[Any]

    def is_whole(self, value: Any) -> bool:
        """Return True unless the text stops inside this value."""
        return not any(value is each for each in self.cut)


def json_reports(page: Page, opening: str) -> Iterator[JsonReport]:
    """Yield each object that starts with a pattern. Where the text stops being JSON, the object is cut there."""
    starts = [found.start() for found in re.finditer(opening, page.text)]
    for start, following in zip(starts, [*starts[1:], len(page.text)], strict=False):
        first_row = page.row_at(start)
        limit = min(following, start + _LONGEST)
        if not page.is_as_saved(range(first_row, first_row + 1)):
            # What shortened the text may have left it valid, with one object's keys in another.
            limit = next((gap.at for gap in page.gaps_in(start, limit) if gap.kind is GapKind.CLIPPED), limit)
        text = _with_rows_in_keys(page.text[start:limit], first_row)
        decoder = json.JSONDecoder(object_pairs_hook=JsonObject, strict=False)
        try:
            try:
                (root, end), depth = decoder.raw_decode(text), 0
            except json.JSONDecodeError as error:
                end, closers = _last_whole_value(text[: error.pos])
                root, depth = decoder.decode(text[:end] + closers), len(closers)
        except (ValueError, RecursionError):
            continue
        yield JsonReport(root, range(first_row, first_row + text.count("\n", 0, end) + 1), _last_values(root, depth))


def _with_rows_in_keys(text: str, row: int) -> str:
    """Return valid JSON in which each key starts with its row, since the decoder tells no positions."""
    counted_to = 0

    def rewrite(found: re.Match[str]) -> str:
        nonlocal row, counted_to
        if found["hex"]:
            return str(int(found["hex"], 16))
        if not found["colon"]:
            return found[0]
        row, counted_to = row + text.count("\n", counted_to, found.start()), found.start()
        key = found["text"].removeprefix('"').removesuffix('"')
        return f'"{row} {key}"{found["colon"]}'

    return re.sub(_KEY_OR_HEX, rewrite, text)


def _last_whole_value(text: str) -> tuple[int, str]:
    """Return where the last value ends that a comma or a bracket shows to be whole, and the brackets open there."""
    end, closers, due = 1, "}", ""
    for found in re.finditer(rf'(?s){_STRING}|".*|[][{{}},]', text):
        if found[0] in _CLOSERS:
            due = _CLOSERS[found[0]] + due
        elif found[0] in "]}":
            due = due[1:]
            end, closers = found.end(), due
        elif found[0] == ",":
            end, closers = found.start(), due
        if len(due) > _DEEPEST:
            break
    return end, closers


def _last_values(value: Any, depth: int) -> list[Any]:
    """Return a value, its last part, the last part of that and so on: `depth` of them."""
    values = [value]
    while len(values) < depth:
        values.append(value := value[-1] if isinstance(value, list) else value.members[-1].value)
    return values[:depth]


def members_of(value: Any) -> list[Member]:
    """Return the members of an object. Any other value has none."""
    return value.members if isinstance(value, JsonObject) else []


def value_at(value: Any, key: str) -> Any:
    """Return what an object has under a key. Any other value has None."""
    return value.get(key) if isinstance(value, JsonObject) else None


def list_at(value: Any, key: str) -> list[Any]:
    """Return the array that an object has under a key, or an empty list."""
    found = value_at(value, key)
    return found if isinstance(found, list) else []
