"""Turns a saved web page into lines that keep their numbers in the HTML file."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from clparse.parse.paste.page import Line

# clinfo's own <function:12: ... error -30> looks like a tag when a page forgets to escape it.
_NOT_A_TAG = r"(?i)<(?=\w{1,40}:[ \d]|detection |unknown|stdin|dim>|t>|[^<>]{0,2000}+(?:<|\Z))"
# Markdown with a little HTML in it: its code is text. Code that has tags of its own is a page's.
_CODE = r"(?P<block>```(?s:.*?)```)|`[^`\n]++`"
_TAG = r"""(?P<tag><[\w-]++(?:\s++[\w:-]++(?:="[^"]*+"|='[^']*+'|=[^\s>]++)?)++\s*+/?>)"""
_BLOCKS = {
    *("article", "blockquote", "details", "div", "dt", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("li", "p", "pre", "section", "summary", "table", "tr"),
}
_CELLS = {"td", "th", "dd"}
_HIDDEN = {"script", "style", "template", "title"}
_PIECE = 10_000  # characters
_PIECE_END = re.compile(r"[<\n]|\Z")


def html_lines(text: str) -> Iterator[Line]:
    """Yield the lines that a browser would show."""
    text = re.sub(f"{_TAG}|{_CODE}", _as_text, text)
    # In a sentence, one that is never closed is a word, and would hide all that follows.
    for tag in _HIDDEN - {found[1].lower() for found in re.finditer(r"</(\w+)", text)}:
        text = re.sub(rf"(?i)(?<=\w )<(?={tag}>)", "&lt;", text)
    text = re.sub(_NOT_A_TAG, "&lt;", text).replace("<![", "&lt;![")
    # Fed in pieces, so that a long page's lines are never all in memory.
    reader, start, size = _TextReader(), 0, _PIECE
    while start < len(text) and (end := _PIECE_END.search(text, start + size)):
        reader.feed(text[start : end.start()])
        # The parser goes over an unfinished script or comment again with each piece, so there the pieces grow.
        start, size = end.start(), _PIECE if reader.lines else 2 * size
        yield from reader.lines
        reader.lines.clear()
    reader.close()
    reader.end_line()
    yield from reader.lines


def _as_text(code: re.Match[str]) -> str:
    if code["tag"] or re.search(r"(?i)</\w|<br", code[0]):
        return code[0]
    escaped = code[0].replace("<", "&lt;")
    return f"<pre>{escaped}</pre>" if code["block"] and "\n" in escaped else escaped


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._pieces: list[str] = []
        self._number = 1
        self._has_text = False
        self._hidden = self._after_break = self._preformatted = False

    def end_line(self) -> None:
        self.lines.append((self._number, "".join(self._pieces).replace("\xa0", " ")))
        self._pieces, self._has_text = [], False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden = tag in _HIDDEN
        self._after_break = tag == "br" or (self._after_break and tag not in _BLOCKS)
        self._preformatted |= tag == "pre"
        if tag == "br" or (tag in _BLOCKS and self._has_text):
            self.end_line()
        elif tag in _CELLS:
            self._pieces.append("\t")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self._preformatted &= tag != "pre"
        if tag in _BLOCKS and self._has_text:
            self.end_line()
        if tag in ("pre", "table", "blockquote"):
            self.lines.append((self.getpos()[0], "```"))

    def handle_data(self, data: str) -> None:
        if self._hidden:
            return
        for index, piece in enumerate(data.split("\n")):
            # Where <br> ends the lines, a newline is only the page's source being wrapped.
            if index and self._has_text and self._after_break and not self._preformatted and piece.strip():
                self._pieces.append(" ")
            elif index:
                self.end_line()
            if not self._has_text:
                self._number = self.getpos()[0] + index
                self._has_text = bool(piece.strip())
            self._pieces.append(piece)
