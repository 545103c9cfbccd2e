"""Loads the Lark grammars."""

from functools import cache
from importlib import import_module
from pathlib import Path

from typing import Any

from lark import Lark, Token, Tree
from lark.parsers.lalr_interactive_parser import InteractiveParser


@cache
def grammar(stem: str) -> Lark:
    # Lark's own cache is not used: it unpickles a predictable file in the shared temporary folder.
    source = Path(import_module("clparse.grammars").__path__[0], f"{stem}.lark").read_text(encoding="utf-8")
    return Lark(source, parser="lalr", lexer="basic")


def finish(parser: InteractiveParser) -> Tree[Any]:
    tree: Tree[Any] = parser.feed_token(Token("$END", ""))
    return tree


def children(tree: Tree[Any]) -> list[Any]:
    """What a rule's children are is stated by the grammar, which the type checker cannot read."""
    return tree.children
