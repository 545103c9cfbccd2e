"""Reads `clinfo --json`, valid or not, whole or cut."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import LarkError, Token, Tree

from clparse.base.grammars import children, finish, grammar
from clparse.model import Remark, Report, Source
from clparse.parse.assemble import is_complete
from clparse.parse.blocks import Block
from clparse.parse.dialects import JSON, RAW
from clparse.parse.shapes import extension_list, shape_of
from clparse.parse.vocabulary import Label
from clparse.paste.page import Page
from clparse.properties import ALIASES, KERNEL_MULTIPLE, PROPERTIES, Property, Value
from clparse.properties.constants import from_bits, versioned_names

_OPENING = re.compile(r'\{\s?"?platforms"?\s?:\s?\[')
_CLOSER = {"LBRACE": Token("RBRACE", "}"), "LSQB": Token("RSQB", "]")}
_DEEPEST = 12
_LONGEST = 4 << 20
Node = Tree[Any] | Token


def json_reports(page: Page, name: str) -> Iterator[tuple[Report, range]]:
    """Each report, and the rows that it takes up."""
    position = 0
    while "platforms" in page.text and (opening := _OPENING.search(page.text, position)):
        start = opening.start()
        following = _OPENING.search(page.text, opening.end())
        tokens, whole = _balanced_tokens(page.text[start : following.start() if following else start + _LONGEST])
        position = max(opening.end(), start + max(token.end_pos or 0 for token in tokens))
        parser = grammar(JSON.stem).parse_interactive()
        try:
            for token in tokens:
                parser.feed_token(token)
            tree = finish(parser)
        except LarkError:
            continue
        rows = range(page.row_at(start), page.row_at(position) + 1)
        if report := _Reader(page, start).report(tree, name, rows, whole):
            yield report, rows


def _balanced_tokens(text: str) -> tuple[list[Token], bool]:
    """The tokens of the first object. If it is cut: those up to its last whole property, and the missing brackets."""
    tokens: list[Token] = []
    open_brackets: list[Token] = []
    safe: tuple[int, list[Token]] = (1, [_CLOSER["LBRACE"]])
    property_depth = _DEEPEST
    try:
        for token in grammar(JSON.stem).lex(text):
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
    if isinstance(node, Token) and node.type == "NUMBER" and node[0] != "-":
        return int(node, 16 if "x" in node.lower() else 10)
    return None


class _Reader:
    def __init__(self, page: Page, offset: int) -> None:
        self._page, self._offset = page, offset

    def report(self, tree: Node, name: str, rows: range, whole: bool) -> Report | None:
        described = _items(_get(tree, "platforms"))
        blocks = [self._block(node) for node in described]
        if not any(block.properties for block in blocks) and (described or not whole):
            return None
        rosters = _items(_get(tree, "devices"))
        for block, roster in zip(blocks, rosters, strict=False):
            block.devices = [self._block(node) for node in _items(_get(roster, "online"))]
            if whole or roster is not rosters[-1]:
                block.device_count = len(block.devices)
            elif block.devices:
                block.devices[-1].damaged = True
        platforms = [block.as_platform(JSON.essentials) for block in blocks]
        count = len(platforms) if whole or rosters else None
        numbers = self._page.numbers
        return Report(
            source=Source(name=name, dialect=JSON.name, first_line=numbers[rows[0]], last_line=numbers[rows[-1]]),
            complete=whole and is_complete(JSON, count, platforms),
            platform_count=count,
            platforms=platforms,
            loader={key: str(value) for key, value in self._block(_get(tree, "icd_loader")).properties.items()},
        )

    def _block(self, node: Node | None) -> Block:
        block = Block()
        for key, value_node in _members(node):
            name = ALIASES.get(_text(key), _text(key))
            line = self._page.numbers[self._page.row_at(self._offset + (key.start_pos or 0))]
            said = _text(value_node) if isinstance(value_node, Token) and value_node.type == "STRING" else None
            if name not in PROPERTIES:
                block.unrecognized.append(Remark(line=line, text=name[:200]))
            elif said is not None and (re.match(r"<.{0,300}(?:error|mismatch)", said) or name == KERNEL_MULTIPLE):
                block.fail(name, said, line)
            elif (value := _value(PROPERTIES[name], value_node, said)) is not None:
                block.set(name, value, line)
            else:
                block.doubt(name, "its value is not understood", line)
        return block


def _value(prop: Property, node: Node, said: str | None) -> Value | None:
    raw = _integer(_get(node, "raw"))
    numbers = [_integer(item) for item in _items(node)]
    is_array = isinstance(node, Tree) and node.data == "array"
    match prop.kind:
        case "text" | "words":
            return said
        case "extensions":
            return None if said is None else extension_list(said.split())
        case "boolean" if node in ("true", "false"):
            return str(node) == "true"
        case "number" if said is None:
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


@cache
def _raw_label(name: str) -> Label:
    return Label(RAW, name, (name,))


def _as_raw_dialect(prop: Property, said: str) -> Value | None:
    """Constants, addresses and UUIDs are spelt as `clinfo --raw` spells them."""
    shape, pattern = shape_of(_raw_label(prop.name))
    found = pattern.fullmatch(said)
    return shape.read(found)[0] if found and said else None if said else shape.empty
