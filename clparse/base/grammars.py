"""Loads the Lark grammars."""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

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
    # Building the tables is a tenth of a diff's time. cache=True would unpickle them from the shared temporary folder.
    tables = user_cache_path("clparse") / f"{stem}.{sys.implementation.cache_tag}.tables"
    with suppress(OSError):
        tables.parent.mkdir(parents=True, exist_ok=True)
    return Lark(_source(stem), parser="lalr", lexer=lexer, cache=str(tables))


def finish(parser: InteractiveParser) -> Tree[Any]:
    tree: Tree[Any] = parser.feed_token(Token("$END", ""))
    return tree


def children(tree: Tree[Any]) -> list[Any]:
    """What a rule's children are is stated by the grammar, which the type checker cannot read."""
    return tree.children
