"""Removes the marks of Markdown, BBCode and tables, and recognises HTML."""

import re
from binascii import a2b_qp
from collections.abc import Iterator

from clparse.parse.lines import FENCE
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.page import Line, rows_with

QUOTED_PRINTABLE = "Encoding: quoted-printable"

# Tags count only where a log cannot have put them, so that a device named "<div>" stays text.
# Each starts with a literal, to which `re` can skip.
_HTML_SIGNS = (
    r"\n[ \t]{0,80}+(?:<(?:!doctype|html|head|body|meta|div|pre|code|table|tr|td|p"
    r"|span|details|article|ul|li|h\d|font)[\s>]|&gt;)",
    r"<(?:/(?:pre|code)>[ \t]*$|br ?/?>[^\n<]{0,2000}+\n?[^\n<]{0,2000}+<br)",
    r"&(?:nbsp;|quot;CL_|#(?:160|xa0);)",
)
# One of these is in every line that has markup.
_MARKS = (
    *("`", "|", "*", "~~~", "\\", "\u2502", "[/", "[code", "[quote", "[pre", "[spoiler", "[b]", "[i]"),
    *("{code", "{noformat", "{{{", "}}}", "<code>", "<pre>", "</"),
)
_FENCE = (
    r"(?i)```++(?:[a-z+-]{1,20}$)?|^\s*+~~~++\w*|\[/?(?:code|quote|pre|spoiler)(?:=[^\]]{0,200})?\]"
    r"|\{(?:code(?::\w+)?|noformat)\}|^\{\{\{|^\}\}\}$|^<(?:pre|code)>|</(?:pre|code)>$"
)
# `-- draws the tree in clinfo --list.
_EMPHASIS = r"(?i)`(?!-- )|\*\*|\[/?[bi]\]|(?<!\b[A-Z]:)\\(?=[_\[\]()#*<>-])"
_CELL_BORDER = r"(?:^|(?<=\s))[|\u2502]|[|\u2502](?=\s|$)"
_COLUMNS = r"[^|\u2502]{0,200}?(?:\s{2,}+[^|\u2502]|\bCL_\w++ CL_)"
_TABLE_RULE = r"[-|:+ \t]+"


def looks_like_html(text: str) -> bool:
    """Return True if a text has tags or entities that no log could have put there."""
    return ("<" in text or "&" in text) and any(re.search(f"(?im){sign}", f"\n{text}") for sign in _HTML_SIGNS)


def decode_email(text: str) -> Iterator[Line]:
    """Yield a mail's lines, with the quoted-printable text decoded from the header that announces it."""
    start, number = text.rfind("\n", 0, text.index(QUOTED_PRINTABLE)) + 1, 1
    for line in re.compile(r".*\n").finditer(text, 0, start):
        yield number, line[0][:-1]
        number += 1
    # A line that ends in "=" goes on in the next.
    for line in re.compile(r"(?:.*=\n(?!\Z))*+.*\n").finditer(f"{text}\n", start):
        decoded = clean_characters(a2b_qp(line[0][:-1].encode(errors="replace")).decode(errors="replace"))
        yield from ((number, piece) for piece in decoded.split("\n"))
        number += line[0].count("\n")


def strip_markup(lines: list[Line]) -> list[Line]:
    """Return the lines without emphasis, inline code and table borders."""
    stripped: list[Line] = []
    done = 0
    for row in rows_with(_MARKS, [text.lower() for _, text in lines]):
        pieces = split_fences([lines[row]])
        stripped += lines[done:row]
        stripped += [(number, text if text == FENCE else _strip_inline(text)) for number, text in pieces]
        done = row + 1
    return stripped + lines[done:]


def split_fences(lines: list[Line]) -> Iterator[Line]:
    """Put every kind of code fence on a line of its own, since a log rarely runs across one."""
    for number, text in lines:
        first, *after_fences = re.split(_FENCE, text)
        if first or not after_fences:
            yield number, first
        for piece in after_fences:
            yield number, FENCE
            if piece:
                yield number, piece


def unfenced(text: str) -> str:
    """Return a text without a Markdown fence around the whole."""
    opening = re.match(r"\s*+```\w*+", text)
    return text[opening.end() :].rstrip().removesuffix(FENCE) if opening else text


def _strip_inline(text: str) -> str:
    # Within a line, three stars are a CI runner's mask. At its start they are a banner's, or emphasis.
    pieces = [text] if text.lstrip().startswith("**") else text.split("***")
    text = "***".join(re.sub(_EMPHASIS, "", piece) for piece in pieces)
    bare = text.strip()
    if bare.startswith("|") and bare.endswith("|") and not re.search(r"\s\|\s", bare):
        text = bare.replace("|", " | ")
    # Bars that come only after a label and its value join flags.
    if bare.startswith(("|", "\u2502")) or (bare.endswith(("|", "\u2502")) and not re.match(_COLUMNS, bare)):
        return "" if re.fullmatch(_TABLE_RULE, bare) else re.sub(_CELL_BORDER, "  ", text)
    return text
