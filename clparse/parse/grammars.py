"""Loads the Lark grammars."""

import zlib
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, Literal

import lark
from lark import Lark, Token, Tree
from lark.parsers.lalr_interactive_parser import InteractiveParser
from platformdirs import user_cache_path


def _source(stem: str) -> str:
    # Inside the package once installed, and beside it in a checkout.
    folder = next(path for parent in Path(__file__).parents[1:3] if (path := parent / "grammars").is_dir())
    return (folder / f"{stem}.lark").read_text(encoding="utf-8")


def declared_terminals(stem: str) -> set[str]:
    return {word for line in _source(stem).splitlines() if line.startswith("%declare") for word in line.split()[1:]}


@cache
def grammar(stem: str, lexer: Literal["basic", "contextual"] = "basic") -> Lark:
    """Building the tables is a tenth of a diff's time. Lark's own cache has no checksum, which zlib gives."""
    source = _source(stem)
    version = zlib.crc32(f"{lark.__version__} {lexer} {source}".encode())
    tables = user_cache_path("clparse") / f"{stem}.{version:08x}.tables"
    with suppress(OSError, zlib.error):
        return Lark.load(BytesIO(zlib.decompress(tables.read_bytes())))
    parser = Lark(source, parser="lalr", lexer=lexer)
    parser.save(saved := BytesIO())
    with suppress(OSError):
        tables.parent.mkdir(parents=True, exist_ok=True)
        tables.write_bytes(zlib.compress(saved.getvalue()))
    return parser


def finish(parser: InteractiveParser) -> Tree[Any]:
    tree: Tree[Any] = parser.feed_token(Token("$END", ""))
    return tree


def children(tree: Tree[Any]) -> list[Any]:
    """What a rule's children are is stated by the grammar, which the type checker cannot read."""
    return tree.children
