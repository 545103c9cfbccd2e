"""Undoes what pasting does to a log, and keeps every line's number in the user's file."""

from collections.abc import Callable, Iterator

from clparse.paste.characters import clean_characters
from clparse.paste.html import html_lines, looks_like_html
from clparse.paste.markup import strip_markup, unescape_newlines
from clparse.paste.page import Line, Page
from clparse.paste.patches import split_patches
from clparse.paste.prefixes import strip_prefixes
from clparse.paste.wrapping import unsplice, unwrap


def pages(text: str, starts_with_label: Callable[[str], bool]) -> Iterator[Page]:
    """One page for each voice in the text: the text itself, each side of a pasted diff, each host of a pdsh run."""
    text = clean_characters(text)
    lines: list[Line] = html_lines(text) if looks_like_html(text) else list(enumerate(text.split("\n"), 1))
    for side in split_patches(unescape_newlines(lines), starts_with_label):
        for host in strip_prefixes(side, starts_with_label):
            joined, width = unwrap(unsplice(host), starts_with_label)
            yield Page(strip_markup(joined), width)
