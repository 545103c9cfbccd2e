"""Undoes what pasting does to a log, marks what cannot be undone, and keeps every line's number in the user's file.

Patterns that a clean log never needs are left as strings, for `re` to compile when one is used.
"""

from collections.abc import Callable, Iterable, Iterator

from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.excerpts import excerpt, joined
from clparse.parse.paste.gaps import find_gaps
from clparse.parse.paste.glued import split_glued_crashes
from clparse.parse.paste.markup import QUOTED_PRINTABLE, decode_email, split_fences, strip_markup
from clparse.parse.paste.page import Line, Page, Section
from clparse.parse.paste.patches import split_patches
from clparse.parse.paste.prefixes import drop_line_numbers, strip_prefixes, unquote
from clparse.parse.paste.records import unpack_records
from clparse.parse.paste.sections import in_batches, split_sections
from clparse.parse.paste.strings import is_a_page, unquote_strings
from clparse.parse.paste.suffixes import strip_suffixes
from clparse.parse.paste.wrapping import unsplice, unwrap, unwrap_any


def pages(text: str, starts_with_label: Callable[[str], bool], matters: Callable[[str], bool]) -> Iterator[Page]:
    """Yield a page for each source in a text: the text itself, each side of a pasted diff, each host of a pdsh run.

    Of a long text, only the stretches around what `matters` are read, and many logs make several pages.
    """
    as_saved = _lines(clean_characters(text), matters)
    lines = unpack_records(as_saved, starts_with_label)
    if lines is not as_saved:
        lines = _excerpt_of(lines, matters)  # one line of JSON can hold a long text
    lines = drop_line_numbers(unquote_strings(lines, starts_with_label))
    for side in split_patches(lines, starts_with_label):
        for host in strip_prefixes(side, starts_with_label):
            bare = strip_suffixes(host, starts_with_label)
            sections = split_sections(split_glued_crashes(unsplice(bare), starts_with_label))
            for batch in in_batches(sections, starts_with_label):
                unwrapped = (unwrap(section, starts_with_label) for section in batch)
                page = Page([Section(strip_markup(mended), width) for mended, width in unwrapped], as_saved)
                page.gaps = find_gaps(page, starts_with_label)
                yield page


def plain_lines(text: str, starts_with_label: Callable[[str], bool]) -> list[Line]:
    """Return all lines of a text, with their inline markup, which tells what is quoted from what is said."""
    lines = unpack_records(_lines(clean_characters(text), bool), starts_with_label)
    return list(split_fences(unquote(unwrap_any(unquote_strings(lines, starts_with_label)))))


def _lines(text: str, matters: Callable[[str], bool]) -> list[Line]:
    if is_a_page(text):
        from clparse.parse.paste.html import html_lines

        return _excerpt_of(html_lines(text), matters)
    return _excerpt_of(decode_email(text), matters) if QUOTED_PRINTABLE in text else excerpt(text, matters)


def _excerpt_of(lines: Iterable[Line], matters: Callable[[str], bool]) -> list[Line]:
    decoded, numbers = joined(lines)
    return [(numbers[number - 1], line) for number, line in excerpt(decoded[:-1], matters)]
