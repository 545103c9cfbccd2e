"""Logs inside string literals: in notebooks, in issue trackers' exports, and as Python prints a list of lines."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from clparse.paste.characters import clean_characters
from clparse.paste.markup import looks_like_html
from clparse.paste.page import Line, remembered
from clparse.paste.prefixes import unquote

# The last may have lost its closing quote.
_LITERAL = r"""(["'])((?:\\.|(?!\1)[^\\])*+)(?:\1|$)"""
_LISTED = r"""[\s\[(]*+(["'])((?:\\.|(?!\1)[^\\])*+)\1([,\])]*+)\s*+"""
_ESCAPE = r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt"'\\/])"""
_MEANINGS = {"n": "\n", "r": "\r", "t": "\t"}


def opens_as_json(text: str) -> bool:
    return bool(re.match(r'\s*+[{\[]\s*+["{]', text))


def unquote_strings(lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Line]:
    if any(map(_listed, [text for _, text in lines])):
        lines = list(_unlisted(lines, starts_with_label))
    if not any(map(_may_hold_lines, [text for _, text in lines])):
        return lines
    return [(number, piece) for number, text in lines for piece in _contents(text, starts_with_label) or [text]]


@remembered
def _may_hold_lines(text: str) -> bool:
    return any(sign in text for sign in ("\\n", "', '", '", "', "<br", "\\u003cbr"))


@remembered
def _listed(text: str) -> tuple[tuple[str, bool], ...]:
    """For a line of nothing but a list's literals: the text of each, and whether the next goes on with it."""
    if not text.lstrip("[( \t").startswith(("'", '"')) or not re.fullmatch(f"(?:{_LISTED})++", text):
        return ()
    return tuple(
        (_unescaped(found[2]).removesuffix("\n"), not (found[3] or found[2].endswith("\\n")))
        for found in re.finditer(_LISTED, text)
    )


def _unlisted(lines: list[Line], starts_with_label: Callable[[str], bool]) -> Iterator[Line]:
    """As Ansible prints `stdout_lines`, and Python a list. Labels without values are some program's own strings."""
    for is_listed, group in groupby(lines, lambda line: bool(_listed(line[1]))):
        block = list(group)
        items = _as_shown(_items(block)) if is_listed else []
        labelled = [text for _, text in unquote(items) if starts_with_label(text)]
        with_values = sum(starts_with_label(" ".join(text.split()[:-1])) for text in labelled)
        is_a_log = with_values > len(labelled) / 2
        yield from items if is_a_log else block


def _items(block: list[Line]) -> list[Line]:
    """pprint splits a long item into several literals, with no comma between them."""
    literals = [(number, *listed) for number, line in block for listed in _listed(line)]
    has_commas = not all(is_open for _, _, is_open in literals)
    items: list[Line] = []
    goes_on = False
    for number, text, is_open in literals:
        if goes_on:
            number, start = items.pop()
            text = start + text
        items.append((number, text))
        goes_on = is_open and has_commas
    return items


def _contents(text: str, starts_with_label: Callable[[str], bool], depth: int = 2) -> list[str]:
    """The lines in a line's literals, if they are a log's."""
    if not depth or ("'" not in text and '"' not in text and "\\n" not in text):
        return []
    literals = [found[2] for found in re.finditer(_LITERAL, text)]
    if text.count("\\n") > 4 + sum(literal.count("\\n") for literal in literals):
        literals = [text]
    pieces = [piece for literal in literals for _, piece in _as_shown([(0, _unescaped(literal).removesuffix("\n"))])]
    pieces = [inner for piece in pieces for inner in _contents(piece, starts_with_label, depth - 1) or [piece]]
    # A label alone is a key of clinfo's own JSON.
    entries = [piece for piece in pieces if " " in piece.strip() and starts_with_label(piece)]
    is_a_notebook_line = re.fullmatch(r'\s*".*",?', text) and len(literals) == 1 and (entries or "\\n" in text)
    return pieces if is_a_notebook_line or len(entries) > 2 or text.count("\\n") > 4 else []


def _as_shown(strings: list[Line]) -> list[Line]:
    """Their lines. A forum's export holds each post as HTML."""
    lines = [(number, piece) for number, text in strings for piece in text.split("\n")]
    if not looks_like_html(source := "\n".join(text for _, text in lines)):
        return lines
    from clparse.paste.html import html_lines

    return [(lines[row - 1][0], text) for row, text in html_lines(source)]


def _unescaped(literal: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        code = escape[0][1:]
        return chr(int(code[1:], 16)) if code[1:] else _MEANINGS.get(code, code)

    return clean_characters(re.sub(_ESCAPE, meaning, literal).encode(errors="replace").decode())
