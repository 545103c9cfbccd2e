"""Reads `clinfo --json`, valid or not, whole or cut."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import LarkError, Token, Tree

from clparse.model import Remark, Source
from clparse.model.properties import ALIASES, KERNEL_MULTIPLE, PROPERTIES, Property, Value
from clparse.model.properties.constants import from_bits, versioned_names
from clparse.parse.dialects import FOLDER, Label, load_dialect
from clparse.parse.dialects.shapes import extension_list
from clparse.parse.draft import HIDDEN, UNREADABLE, Block, Draft, Loss
from clparse.parse.grammars import children, finish, grammar
from clparse.parse.paste.page import GapKind, Page

_DIALECT = load_dialect(FOLDER / "clinfo_json")
# clinfo starts with its platforms. A tool that sorts keys puts the devices first.
_OPENING = re.compile(r'\{\s?"?(?:platforms"?\s?:\s?\[|devices"\s?:\s?\[\s?(?:\{\s?"o|\]))')
_CLOSER = {"LBRACE": Token("RBRACE", "}"), "LSQB": Token("RSQB", "]")}
_DEEPEST = 12
_LONGEST = 4 << 20
Node = Tree[Any] | Token


def json_drafts(page: Page, name: str) -> Iterator[tuple[Draft, range]]:
    """Each log, and the rows that it takes up."""
    position = 0
    while opening := _OPENING.search(page.text, position):
        start = opening.start()
        following = _OPENING.search(page.text, opening.end())
        tokens, whole = _balanced_tokens(page.text[start : following.start() if following else start + _LONGEST])
        position = max(opening.end(), start + max(token.end_pos or 0 for token in tokens))
        parser = grammar(_DIALECT.stem).parse_interactive()
        try:
            for token in tokens:
                parser.feed_token(token)
            tree = finish(parser)
        except LarkError:
            continue
        rows = range(page.row_at(start), page.row_at(position) + 1)
        if draft := _Reader(page, start).draft(tree, name, rows, whole):
            yield draft, rows


def _balanced_tokens(text: str) -> tuple[list[Token], bool]:
    """The tokens of the first object. If it is cut: those up to its last whole property, and the missing brackets."""
    tokens: list[Token] = []
    open_brackets: list[Token] = []
    safe: tuple[int, list[Token]] = (1, [_CLOSER["LBRACE"]])
    property_depth = _DEEPEST
    try:
        for token in grammar(_DIALECT.stem).lex(text):
            if token.type in _CLOSER:
                open_brackets.append(_CLOSER[token.type])
            elif token.type in ("COMMA", "RBRACE", "RSQB") and len(open_brackets) <= property_depth:
                safe, property_depth = (len(tokens), open_brackets[::-1]), _DEEPEST
            elif token.startswith('"CL_'):
                property_depth = min(property_depth, len(open_brackets))
            if token.type in ("RBRACE", "RSQB"):
                open_brackets.pop()
            tokens.append(token)
            if not open_brackets:
                return tokens, True
            if len(open_brackets) > _DEEPEST:
                break
    except LarkError:
        pass
    return tokens[: safe[0]] + safe[1], False


def _members(node: Node | None) -> list[tuple[Token, Node]]:
    if isinstance(node, Tree) and node.data == "object":
        return [tuple(member.children) for member in children(node)]
    return []


def _items(node: Node | None) -> list[Node]:
    return list(node.children) if isinstance(node, Tree) and node.data == "array" else []


def _get(node: Node | None, key: str) -> Node | None:
    # Device versions spell their key " raw ".
    return next((value for name, value in _members(node) if _text(name) == key), None)


def _text(token: Token) -> str:
    try:
        text = json.loads(token, strict=False) if token.type == "STRING" else str(token)
    except ValueError:
        text = token[1:-1]
    return " ".join(text.encode(errors="replace").decode().split())


def _integer(node: Node | None) -> int | None:
    """Some converters write every number as a string."""
    if isinstance(node, Token) and (found := re.fullmatch(r'(?i)"?(0x[0-9a-f]{1,16}|\d{1,20})"?', node)):
        return int(found[1], 16 if "x" in found[1].lower() else 10)
    return None


class _Reader:
    def __init__(self, page: Page, offset: int) -> None:
        self._page, self._offset = page, offset

    def draft(self, tree: Node, name: str, rows: range, whole: bool) -> Draft | None:
        described, rosters = _items(_get(tree, "platforms")), _items(_get(tree, "devices"))
        platforms = [self._block(node, Block(is_described=True)) for node in described]
        are_counted = whole or (bool(rosters) and _text(_members(tree)[0][0]) == "platforms")
        platforms += [Block() for _ in rosters[len(platforms) :]]
        for platform, roster in zip(platforms, rosters, strict=False):
            platform.devices = [self._block(node, Block(is_device=True)) for node in _items(_get(roster, "online"))]
            if whole or roster is not rosters[-1] or _text(_members(tree)[-1][0]) != "devices":
                platform.device_count = len(platform.devices)
        is_empty = whole and not platforms and _get(tree, "platforms") is not None
        if not (is_empty or any(block.values for each in platforms for block in (each, *each.devices))):
            return None
        first_line, last_line = self._page.numbers[rows[0]], self._page.numbers[rows[-1]]
        return Draft(
            dialect=_DIALECT,
            source=Source(name=name, dialect=_DIALECT.name, first_line=first_line, last_line=last_line),
            platforms=platforms,
            platform_count=len(platforms) if are_counted else None,
            loader=self._block(_get(tree, "icd_loader"), Block()).values,
            losses=[] if whole else [Loss(GapKind.ELIDED, self._page.end_of(rows[-1]), last_line)],
        )

    def _block(self, node: Node | None, block: Block) -> Block:
        for key, value_node in _members(node):
            name, at = ALIASES.get(_text(key), _text(key)), self._offset + (key.start_pos or 0)
            line = self._page.numbers[self._page.row_at(at)]
            if name not in _labels():
                block.unrecognized.append(Remark(line=line, text=name[:200]))
                continue
            block.start, block.end = block.start or at, at
            block.labels.append(_labels()[name])
            said = _text(value_node) if isinstance(value_node, Token) and value_node.type == "STRING" else None
            is_error = said is not None and re.match(r"<.{0,300}(?:error|mismatch)", said)
            if said is not None and (is_error or (name == KERNEL_MULTIPLE and not said.isdigit())):
                block.fail(name, said, line)
            elif said and self._is_hidden(at, value_node):
                block.doubt(name, HIDDEN, line)
            elif (value := _value(PROPERTIES[name], value_node, said)) is not None:
                block.read(name, value, line)
            else:
                block.doubt(name, UNREADABLE, line)
        return block

    def _is_hidden(self, start: int, value: Any) -> bool:
        return any(gap.kind is GapKind.HIDDEN for gap in self._page.gaps_in(start, self._offset + value.end_pos))


@cache
def _labels() -> dict[str, Label]:
    return {label.text: label for label in _DIALECT.labels if label.text in PROPERTIES}


def _value(prop: Property, node: Node, said: str | None) -> Value | None:
    raw = _integer(_get(node, "raw"))
    numbers = [_integer(item) for item in _items(node)]
    is_array = isinstance(node, Tree) and node.data == "array"
    match prop.kind:
        case "text" | "words":
            return said
        case "extensions":
            return None if said is None else extension_list(said.split())
        case "boolean" if (said or node) in ("true", "false"):
            return (said or node) == "true"
        case "number" if said is None or said.isdigit():
            return _integer(node) if raw is None else raw
        case "flags" | "type" if raw is not None:
            return from_bits(prop, raw)
        case "versioned" if isinstance(node, Tree):
            pairs = [(_text(key), _integer(_get(entry, "raw"))) for key, entry in _members(node)]
            return versioned_names((name, packed) for name, packed in pairs if packed is not None)
        case "dimensions" | "sizes" | "integers":
            return numbers if is_array and None not in numbers else None
        case "families":
            return sorted(f"{_text(key)} {_integer(_get(entry, 'count'))}" for key, entry in _members(node)) or None
        case "names" if is_array:
            said = " | ".join(_text(item) for item in _items(node) if isinstance(item, Token))
    return None if said is None else _as_raw_dialect(prop, said)


def _as_raw_dialect(prop: Property, said: str) -> Value | None:
    """Constants, addresses and UUIDs are spelt as `clinfo --raw` spells them."""
    shape = _labels()[prop.name].shape
    found = shape.regex.fullmatch(said)
    return shape.read(found)[0] if found and said else None if said else shape.empty
