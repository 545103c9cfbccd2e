"""Loads the Lark grammars."""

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
    """Return the terminals that a grammar leaves to the scanner."""
    return {word for line in _source(stem).splitlines() if line.startswith("%declare") for word in line.split()[1:]}


@cache
def grammar(stem: str, lexer: Literal["basic", "contextual"] = "basic") -> Lark:
    """Return the parser of a grammar. Building its tables is a tenth of a diff's time, so Lark caches them."""
    # The cache is a pickle, so it stays out of the shared folder that Lark would choose.
    folder = user_cache_path("clparse")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return Lark(_source(stem), parser="lalr", lexer=lexer, cache=str(folder / f"{stem}.pickle"))


def finish(parser: InteractiveParser) -> Tree[Any]:
    """End the input, and return the parse tree."""
    tree: Tree[Any] = parser.feed_token(Token("$END", ""))
    return tree


def children(tree: Tree[Any]) -> list[Any]:
    """Return a rule's children, untyped: only the grammar says what they are."""
    return tree.children
