"""Logs inside string literals: in notebooks, in issue trackers' exports, and as Python prints a list of lines."""

import re
from collections.abc import Callable

from clparse.paste.characters import clean_characters
from clparse.paste.page import Line, remembered

# The last may have lost its closing quote.
_LITERAL = r"""(["'])((?:\\.|(?!\1)[^\\])*+)(?:\1|$)"""
_ESCAPE = r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt"'\\/])"""
_MEANINGS = {"n": "\n", "r": "\r", "t": "\t"}


def unquote_strings(lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Line]:
    if not any(map(_may_hold_lines, [text for _, text in lines])):
        return lines
    return [(number, piece) for number, text in lines for piece in _contents(text, starts_with_label) or [text]]


@remembered
def _may_hold_lines(text: str) -> bool:
    return "\\n" in text or "', '" in text or '", "' in text


def _contents(text: str, starts_with_label: Callable[[str], bool], depth: int = 2) -> list[str]:
    """The lines in a line's literals, if they are a log's."""
    if not depth or ("'" not in text and '"' not in text and "\\n" not in text):
        return []
    literals = [found[2] for found in re.finditer(_LITERAL, text)]
    if text.count("\\n") > 4 + sum(literal.count("\\n") for literal in literals):
        literals = [text]
    pieces = [piece for literal in literals for piece in _unescaped(literal).removesuffix("\n").split("\n")]
    pieces = [inner for piece in pieces for inner in _contents(piece, starts_with_label, depth - 1) or [piece]]
    # A label alone is a key of clinfo's own JSON.
    entries = [piece for piece in pieces if " " in piece.strip() and starts_with_label(piece)]
    is_a_notebook_line = re.fullmatch(r'\s*".*",?', text) and len(literals) == 1 and (entries or "\\n" in text)
    return pieces if is_a_notebook_line or len(entries) > 2 or text.count("\\n") > 4 else []


def _unescaped(literal: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        code = escape[0][1:]
        return chr(int(code[1:], 16)) if code[1:] else _MEANINGS.get(code, code)

    return clean_characters(re.sub(_ESCAPE, meaning, literal).encode(errors="replace").decode())
