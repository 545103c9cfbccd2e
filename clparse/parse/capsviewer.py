"""Reads the JSON report of OpenCL Caps Viewer, whole or cut."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from lark import LarkError, Token, Tree

from clparse.model import Source
from clparse.model.properties import ALIASES, CONSTANTS, PROPERTIES, Property, Value
from clparse.model.properties.constants import constant_name, constant_names, from_bits, pci_address, versioned_names
from clparse.model.properties.values import version_in
from clparse.parse.dialects import FOLDER, Label, load_dialect
from clparse.parse.dialects.shapes import extension_list
from clparse.parse.draft import HIDDEN, INTERRUPTED, Block, Doubt, Draft, Loss
from clparse.parse.grammars import children, finish, grammar
from clparse.parse.paste.page import GapKind, Page

_DIALECT = load_dialect(FOLDER / "capsviewer")
_OPENING = r'\{\s?"(?:device|environment|platform)"\s?:\s?\{'
_CLOSER = {"LBRACE": Token("RBRACE", "}"), "LSQB": Token("RSQB", "]")}
_DEEPEST = 8
_LONGEST = 4 << 20
_GARBAGE = Doubt("it is not a value of its kind, and Caps Viewer does not check that a query succeeds", is_damage=False)


class _Object(dict[str, Any]):
    """`start` and `end` are offsets in the report. One that was cut has no end."""

    start = 0
    end: int | None = None


class _Array(list[Any]):
    is_whole = False


def json_drafts(page: Page, name: str) -> Iterator[tuple[Draft, range]]:
    """Each report, and the rows that it takes up."""
    position = 0
    while '"enumvalue"' in page.text and (opening := re.compile(_OPENING).search(page.text, position)):
        start = opening.start()
        tokens = _balanced_tokens(page.text[start : start + _LONGEST])
        position = max(opening.end(), start + max(token.end_pos or 0 for token in tokens))
        parser = grammar(_DIALECT.stem).parse_interactive()
        try:
            for token in tokens:
                parser.feed_token(token)
            report = _plain(finish(parser))
        except (LarkError, ValueError):
            continue
        rows = range(page.row_at(start), page.row_at(position) + 1)
        yield _Reader(page, start).draft(report, name, rows), rows


def _balanced_tokens(text: str) -> list[Token]:
    """The tokens of the first object. If it is cut: those up to the last closing bracket, and the missing brackets."""
    tokens: list[Token] = []
    due: list[Token] = []
    kept, closers = 1, [_CLOSER["LBRACE"]]
    with suppress(LarkError):
        for token in grammar(_DIALECT.stem).lex(text):
            tokens.append(token)
            if token.type in _CLOSER:
                due.append(_CLOSER[token.type])
            elif token.type in ("RBRACE", "RSQB"):
                due.pop()
                kept, closers = len(tokens), due[::-1]
            if not 0 < len(due) <= _DEEPEST:
                break
    return tokens[:kept] + closers


def _plain(node: Tree[Any] | Token) -> Any:
    if isinstance(node, Token):
        return json.loads(node, strict=False)
    *members, closer = children(node)
    if node.data == "array":
        array = _Array(map(_plain, members))
        array.is_whole = closer.end_pos is not None
        return array
    found = _Object((_plain(key), _plain(value)) for key, value in map(children, members))
    found.start, found.end = members[0].children[0].start_pos if members else 0, closer.end_pos
    return found


def _list_in(parent: Any, key: str) -> _Array:
    found = parent.get(key) if isinstance(parent, dict) else None
    return found if isinstance(found, _Array) else _Array()


class _Reader:
    def __init__(self, page: Page, offset: int) -> None:
        self._page, self._offset = page, offset
        self._losses: list[Loss] = []

    def draft(self, report: _Object, name: str, rows: range) -> Draft:
        device = self._block(report.get("device"), Block(is_device=True), "CL_DEVICE")
        platform = self._block(report.get("platform"), Block(), "CL_PLATFORM")
        platform.devices = [device] if device.values else []
        first_line, last_line = self._page.numbers[rows[0]], self._page.numbers[rows[-1]]
        if report.end is None:
            is_whole = _list_in(report.get("device"), "info").is_whole
            self._losses.append(Loss(GapKind.ELIDED if is_whole else GapKind.UNMARKED, len(self._page.text), last_line))
        return Draft(
            dialect=_DIALECT,
            source=Source(name=name, dialect=_DIALECT.name, first_line=first_line, last_line=last_line),
            platforms=[platform],
            losses=self._losses,
        )

    def _line(self, item: _Object) -> int:
        return self._page.numbers[self._page.row_at(self._offset + item.start)]

    def _block(self, section: Any, block: Block, prefix: str) -> Block:
        for item in _list_in(section, "info"):
            if not isinstance(item, _Object) or item.end is None:
                continue
            if not (isinstance(item.get("name"), str) and "value" in item):
                self._losses.append(Loss(GapKind.UNMARKED, self._offset + item.start, self._line(item)))
            elif (label := _labels().get(item["name"])) and label.text.startswith("CL_PLATFORM_") != block.is_device:
                self._read(item, label, block)
        self._read_extensions(_list_in(section, "extensions"), block, prefix)
        return block

    def _read(self, item: _Object, label: Label, block: Block) -> None:
        prop, start = PROPERTIES[label.properties[0]], self._offset + item.start
        block.labels.append(label)
        block.start, block.end = block.start or start, self._offset + (item.end or 0)
        # A count of 0 is also what a failed query leaves, and what the viewer always gives for partition types.
        if (
            prop.better == "ignore"
            or prop.kind == "families"
            or (prop.kind in ("names", "versioned") and not item["value"])
        ):
            return
        if self._page.gaps_in(start, block.end):
            block.doubt(prop.name, HIDDEN, self._line(item))
        elif (value := _value(prop, item["value"], _details(item))) is not None:
            block.read(prop.name, value, self._line(item))
        else:
            block.doubt(prop.name, _GARBAGE, self._line(item))

    def _read_extensions(self, items: _Array, block: Block, prefix: str) -> None:
        name = f"{prefix}_EXTENSIONS"
        if not (items and isinstance(items[0], _Object)):
            return
        line = self._line(items[0])
        pairs = _named_numbers(items, "version")
        if not (pairs and items.is_whole and all(re.fullmatch(r"\w+", each) for each, _ in pairs)):
            block.doubt(name, INTERRUPTED, line)
            return
        block.labels.append(_labels()[name])
        block.read(name, extension_list([each for each, _ in pairs]), line)
        # Below OpenCL 3.0, the viewer makes up a version of 0.
        if (version_in(str(block.values.get(f"{prefix}_VERSION"))) or (0, 0)) >= (3, 0):
            block.read(f"{name}_WITH_VERSION", versioned_names(pairs), line)


@cache
def _labels() -> dict[str, Label]:
    """By every name of the query, of which the viewer uses some from before it was core."""
    labels = {label.text: label for label in _DIALECT.labels if label.text in PROPERTIES}
    aliases = {alias: labels[name] for alias, name in ALIASES.items() if name in labels}
    return {f"{name}_KHR": label for name, label in labels.items()} | aliases | labels


def _natural(value: Any) -> int | None:
    """Qt 5 writes some sizes as strings."""
    return int(value) if type(value) in (int, str) and re.fullmatch(r"[0-9]{1,20}", str(value)) else None


def _named_numbers(items: list[Any], key: str) -> list[tuple[str, int]]:
    """All of them, or none."""
    pairs = [(each.get("name"), _natural(each.get(key))) for each in items if isinstance(each, dict)]
    whole = [(name, number) for name, number in pairs if isinstance(name, str) and number is not None]
    return whole if len(whole) == len(items) else []


def _details(item: _Object) -> list[tuple[str, int]]:
    return _named_numbers(_list_in(item, "details"), "value")


def _value(prop: Property, given: Any, details: list[tuple[str, int]]) -> Value | None:
    number, parts = _natural(given), dict(details)
    constants = CONSTANTS.get(prop.of, [])
    match prop.kind:
        case "text" | "words" | "uuid" if isinstance(given, str):
            text = " ".join(given.split())
            is_text = text.isprintable() and "\ufffd" not in text
            return (text.lower() if prop.kind == "uuid" else text) if is_text else None
        case "number":
            return number
        case "boolean" if number in (0, 1):
            return bool(number)
        case "enumeration" if number is not None and any(each.value == number for each in constants):
            return constant_name(prop, number)
        case "flags" | "type" if number is not None:
            return None if number & ~sum({each.value for each in constants}) else from_bits(prop, number)
        case "flags" if list(parts) == [each.name for each in constants] and set(parts.values()) <= {0, 1}:
            return {flag: bool(on) for flag, on in details}
        case "dimensions" | "sizes" | "integers" if isinstance(given, list):
            numbers = list(map(_natural, given))
            return None if None in numbers else numbers
        # For these two, the value only counts the details.
        case "versioned" if number == len(details):
            return versioned_names(details)
        case "names" if number == len(details):
            return constant_names(prop, (each for _, each in details))
        case "pci" if list(parts) == ["pci_domain", "pci_bus", "pci_device", "pci_function"]:
            return pci_address(*parts.values())
    return None
