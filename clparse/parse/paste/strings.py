"""Takes logs out of string literals: in notebooks, in issue trackers' exports, and in lists of lines."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, groupby

from clparse.parse.lines import FENCE, is_source_code, runs_a_log_tool
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.markup import looks_like_html
from clparse.parse.paste.page import Line, memoized, rows_with, texts_of
from clparse.parse.paste.prefixes import unquote

# The last may have lost its closing quote. A colon makes it a key.
_LITERAL = r"""(["'])((?:\\.|(?!\1)[^\\])*+)(?:\1(:)?|$)"""
_LISTED = r"""[\s\[(]*+(["'])((?:\\.|(?!\1)[^\\])*+)\1([,\])]*+)\s*+"""
_ESCAPE = r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt"'\\/])"""
# How a line of JSON, or of Python's, starts.
_DATA = r"""[ \t]*+(?:[{\[][{\[ \t]*+["']|(["'])(?:\\.|(?!\1)[^\\\n])*+\1(?:[,\]]|:\s?["'{\[]|$))"""
# Of a tool's own JSON, in which a string is a value and stays as it is.
_OWN_KEY = r'"CL_\w++"'
_MANY_LINES = 5
_MEANINGS = {"n": "\n", "r": "\r", "t": "\t"}


def is_a_page(text: str) -> bool:
    """Return True for HTML, unless it is only in the strings of some data, which are read one by one."""
    return looks_like_html(text) and looks_like_html(re.sub(f"(?m)^{_DATA}.*", "", text))


def unquote_strings(lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Line]:
    """Replace the lines whose string literals hold a log or a post by what they hold."""
    quoted = [lines[row][1] for row in rows_with(("'", '"', "\\"), texts_of(lines))]
    if any(map(_listed, quoted)):
        lines = list(_unlisted(lines, starts_with_label))
        quoted = texts_of(lines)
    if not any(map(_may_hold_lines, quoted)):
        return lines
    unquoted: list[Line] = []
    in_source = False
    for number, text in lines:
        # A statement's strings may go on in the lines below it.
        in_source = is_source_code(text) or (in_source and text.lstrip().startswith(("'", '"')))
        pieces = _contents(text, starts_with_label)
        unquoted += [
            (number, piece) for piece in (pieces if pieces and not _is_a_mention(pieces, in_source) else [text])
        ]
    return unquoted


def _is_a_mention(pieces: list[str], in_source: bool) -> bool:
    """Return True for a few lines in a program's strings. A whole log there is still a log."""
    return in_source and len(set(pieces)) < _MANY_LINES


@memoized
def _may_hold_lines(text: str) -> bool:
    may_hold_html = ("<" in text or "&" in text or "\\u00" in text) and bool(re.match(_DATA, text))
    return may_hold_html or "\\n" in text or "', '" in text or '", "' in text


@memoized
def _listed(text: str) -> tuple[tuple[str, bool], ...]:
    """Return the text of each literal in a line that has nothing else, and whether the next goes on with it."""
    if not text.lstrip("[( \t").startswith(("'", '"')) or not re.fullmatch(f"(?:{_LISTED})++", text):
        return ()
    found = re.findall(_LISTED, text)
    literals = [(_unescaped(inner).removesuffix("\n"), not (end or inner.endswith("\\n"))) for _, inner, end in found]
    is_a_row_of_csv = len(literals) > 1 and not found[-1][2]
    return () if is_a_row_of_csv else tuple(literals)


def _unlisted(lines: list[Line], starts_with_label: Callable[[str], bool]) -> Iterator[Line]:
    """Replace lists of lines, as Ansible and Python print them, by those lines. Labels without values stay."""
    above = ""
    for is_listed, group in groupby(lines, lambda line: bool(_listed(line[1]))):
        block = list(group)
        items = _items(block) if is_listed else []
        if items and _is_a_mention([text for _, text in items], is_source_code(above)):
            items = []
        above = block[-1][1]
        labelled = [text for _, text in unquote(items) if starts_with_label(text)]
        with_values = sum(starts_with_label(" ".join(text.split()[:-1])) for text in labelled)
        is_a_log = with_values > len(labelled) / 2
        yield from items if is_a_log else block


def _items(block: list[Line]) -> list[Line]:
    """Return a list's items. pprint splits a long one into several literals, with no comma between them."""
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
    numbers = [number for number, text in items for _ in text.split("\n")]
    return [(numbers[row - 1], text) for row, text in _as_shown("\n".join(text for _, text in items))]


def _contents(text: str, starts_with_label: Callable[[str], bool], depth: int = 2) -> list[str]:
    """Return the lines in a line's literals, if they are a log's or a post's."""
    if not depth or ("'" not in text and '"' not in text and "\\n" not in text):
        return []
    literals = _literals(text, starts_with_label)
    sources = [_unescaped(literal).removesuffix("\n") for literal in literals]
    shown = [[piece for _, piece in _as_shown(source)] for source in sources]
    pieces = [inner for piece in chain(*shown) for inner in _contents(piece, starts_with_label, depth - 1) or [piece]]
    entries = _count_entries(pieces, starts_with_label)
    is_a_notebook_line = re.fullmatch(r'\s*".*",?', text) and len(literals) == 1 and (entries or "\\n" in text)
    is_an_export = re.match(_DATA, text) and not re.search(_OWN_KEY, text)
    has_a_post = is_an_export and any(map(partial(_is_a_post, starts_with_label), sources, shown))
    return pieces if is_a_notebook_line or has_a_post or entries > 2 or text.count("\\n") >= _MANY_LINES else []


def _literals(text: str, starts_with_label: Callable[[str], bool]) -> list[str]:
    """Return a line's literals. A key becomes a fence, or the texts on its two sides would run together."""
    found = [FENCE if key and not starts_with_label(inner) else inner for _, inner, key in re.findall(_LITERAL, text)]
    is_unquoted = text.count("\\n") - sum(literal.count("\\n") for literal in found) >= _MANY_LINES
    return [text] if is_unquoted else found


def _is_a_post(starts_with_label: Callable[[str], bool], source: str, lines: list[str]) -> bool:
    """Return True if a string that is too short to tell by its length still looks like a post."""
    is_telling = (
        looks_like_html(source) or any(map(runs_a_log_tool, lines)) or _count_entries(lines, starts_with_label) > 1
    )
    return (is_telling and sum(map(bool, lines)) > 1) or any(re.search(_OWN_KEY, line) for line in lines)


def _count_entries(lines: list[str], starts_with_label: Callable[[str], bool]) -> int:
    """Count the labels with values. A label alone is a key of clinfo's JSON, and one with `%s` is source code."""
    return sum(" " in line.strip() and "%" not in line and starts_with_label(line) for line in lines)


def _as_shown(source: str) -> list[Line]:
    """Return a string's lines, numbered from 1. A forum's export holds each post as HTML."""
    if not looks_like_html(source):
        return list(enumerate(source.split("\n"), 1))
    from clparse.parse.paste.html import html_lines

    return list(html_lines(source))


def _unescaped(literal: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        code = escape[0][1:]
        return chr(int(code[1:], 16)) if code[1:] else _MEANINGS.get(code, code)

    return clean_characters(re.sub(_ESCAPE, meaning, literal).encode(errors="replace").decode())
