"""Joins the lines that a terminal, a mail program or stderr broke in two."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from clparse.model.properties.extensions import is_known
from clparse.parse.lines import is_prompt
from clparse.parse.paste.page import Line, rows_with, texts_of

# A line, and what may be its rest.
Break = tuple[str, str]

NARROWEST = 40
_DEEPEST_LABEL = 9
# So many lines that stop early show wrapping between words.
_UNLIKE_LINES = 3
TERMINAL_WIDTHS = (60, 72, 80, 100, 120, 132)
_EXTENSION_WORDS = r"(?i)(?:cl|cles)_[\w:]+"
# The rest of a broken extension or kernel name, as in "r_fp64 cl_khr_icd".
_WORD_TAIL = r"(?!cl_|cles_|__)(?:[a-z0-9_]++ cl|[a-z0-9]*+_\w*+\s*+$|[\w.]*+;)"
_SPLICED = r"(?:\d errors? generated\.|getWGsizes:\d+: build program : error -\d+)$"


def unwrap(lines: list[Line], starts_with_label: Callable[[str], bool]) -> tuple[list[Line], int]:
    """Join lines that were broken in mid-word. Also return the width at which words were wrapped, or 0."""
    if not (breaks := _breaks(lines, starts_with_label)):
        return lines, 0
    expanded = [(number, text.expandtabs()) for number, text in lines]
    if expanded != lines and _tabs_counted_as_columns(lines, expanded, breaks, starts_with_label):
        lines, breaks = expanded, _breaks(expanded, starts_with_label)
    if _are_marked(breaks, starts_with_label):
        return lines, 0
    width, early = _early_breaks(lines, starts_with_label)
    # A terminal would have filled each line.
    if len(set(early)) < _UNLIKE_LINES:
        if widths := _hard_widths(lines, _at_the_margin(breaks), starts_with_label):
            return _join_at(widths, lines, starts_with_label), 0
        width = max((len(text.rstrip()) for text, rest in breaks if _wraps_extensions(text, rest)), default=0)
    if not width or any(_splits_a_name(*each) for each in breaks):
        return lines, 0
    return _mend_words(width, lines, starts_with_label), width


def _are_marked(breaks: list[Break], starts_with_label: Callable[[str], bool]) -> bool:
    """Return True if lines break at one width, with one mark at each break. Joining would put it into a value."""
    lengths = Counter(len(text) for text, _ in breaks if starts_with_label(text))
    width, count = lengths.most_common(1)[0] if lengths else (0, 0)
    full = [(text[-1], rest[0]) for text, rest in breaks if len(text) >= width]
    if count < 0.75 * lengths.total() or len(full) < _UNLIKE_LINES:
        return False
    ends, starts = ({*characters} for characters in zip(*full, strict=True))
    return (len(ends) == 1 and not min(ends).isalnum() and ends != {" "}) or (
        len(starts) == 1 and not min(starts).isalnum()
    )


def _splits_a_name(text: str, rest: str) -> bool:
    """Return True if a break is inside an extension's name, which no wrapping between words leaves."""
    head, tail = text.rpartition(" ")[2], rest.lstrip().partition(" ")[0]
    return bool(head) and is_known(head + tail) and not is_known(head)


def _breaks(lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Break]:
    return [
        (text, following)
        for (_, text), (_, following) in pairwise(lines)
        if may_be_a_rest(following, starts_with_label) and len(text.expandtabs()) >= NARROWEST
    ]


def _at_the_margin(breaks: list[Break]) -> list[Break]:
    return [(text, rest) for text, rest in breaks if not rest[0].isspace()]


def _tabs_counted_as_columns(
    lines: list[Line], expanded: list[Line], breaks: list[Break], starts_with_label: Callable[[str], bool]
) -> bool:
    """Return True if counting a tab's columns, as a terminal does, explains more breaks than counting characters."""
    broken = [text for text, _ in _at_the_margin(breaks)]
    if len({len(text.expandtabs()) for text in broken}) < len(set(map(len, broken))):
        return True
    by_characters, by_columns = (len(_early_breaks(each, starts_with_label)[1]) for each in (lines, expanded))
    return by_columns > by_characters and by_columns >= _UNLIKE_LINES


def unwrap_any(lines: list[Line]) -> list[Line]:
    """Join the lines that fill a terminal, in text without labels, if none is wider and one breaks in mid-word."""
    lines = [(number, text.expandtabs()) for number, text in lines]
    width = max((len(text) for _, text in lines), default=0)
    breaks = [(text, following) for (_, text), (_, following) in pairwise(lines) if len(text) == width]
    splits = sum(text[-1:].isalnum() and following[:1].isalnum() for text, following in breaks)
    if width < NARROWEST or not (splits > 1 or (breaks and width in TERMINAL_WIDTHS)):
        return lines
    joined: list[tuple[int, list[str]]] = []
    for number, text in lines:
        if joined and len(joined[-1][1][-1]) == width and not is_prompt(text):
            joined[-1][1].append(text)
        else:
            joined.append((number, [text]))
    return [(number, "".join(pieces)) for number, pieces in joined]


def _wraps_extensions(text: str, following: str) -> bool:
    *before, last = text.rsplit(maxsplit=1) or [""]
    return bool(before and re.fullmatch(_EXTENSION_WORDS, last) and re.match(_EXTENSION_WORDS, following.lstrip()))


def may_be_a_rest(line: str, starts_with_label: Callable[[str], bool]) -> bool:
    """Return True if a line starts at the margin or, as `fmt` leaves it, as far in as a label and not in columns."""
    words = line.strip()
    if not words or (line[0].isspace() and ("   " in words or "\t" in words or line[:_DEEPEST_LABEL].isspace())):
        return False
    return not starts_with_label(line)


def _early_breaks(lines: list[Line], starts_with_label: Callable[[str], bool]) -> tuple[int, list[int]]:
    """Return a log's width, and the lengths of the lines that stop early because the next word would not fit."""
    width = max((len(text) for _, text in lines if len(text) >= NARROWEST and starts_with_label(text)), default=0)
    return width, [
        len(text)
        for (_, text), (_, following) in pairwise(lines)
        if may_be_a_rest(following, starts_with_label)
        and len(text) < width - 1 <= len(text) + len(following.split()[0])
        and (starts_with_label(text) or _wraps_extensions(text, following))
    ]


def _mend_words(width: int, lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Line]:
    """Join the words that were broken after a hyphen, or for being longer than a line as a list of kernels is."""
    mended: list[Line] = []
    previous = ""
    for number, text in lines:
        head, tail = previous.rpartition(" ")[2], text.lstrip().partition(" ")[0]
        is_too_long = len(previous) == width < len(head) + len(tail) and ";" in head + tail
        is_hyphenated = head[-1:] == "-" and head[-2:-1].isalnum() and len(previous) + len(tail) > width
        if head and tail and (is_too_long or is_hyphenated) and not starts_with_label(text):
            mended[-1] = mended[-1][0], mended[-1][1] + text.lstrip()
        else:
            mended.append((number, text))
        previous = text
    return mended


def _hard_widths(lines: list[Line], breaks: list[Break], starts_with_label: Callable[[str], bool]) -> set[int]:
    """Return the widths at which a list breaks in mid-word, or at which the longest labelled lines all stop."""
    widths = {
        len(text)
        for text, following in breaks
        if re.match(_WORD_TAIL, following) and re.search(r"(?:\bc(?:l\w*)?|;[\w.]*)$", text[-80:])
    }
    labelled = Counter(len(text) for text, _ in breaks if starts_with_label(text))
    for width, count in labelled.most_common(1):
        unanimous = count >= 2 and count >= 0.75 * labelled.total() and width >= 60
        between_words = any(_wraps_extensions(*pair) and abs(len(pair[0]) - width) > 1 for pair in breaks)
        if (
            unanimous
            and not between_words
            and not any(len(text) > width and starts_with_label(text) for _, text in lines)
        ):
            widths.add(width)
    return widths


def _join_at(widths: set[int], lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Line]:
    # A width one short is a line that lost the space at its end.
    glue_after = {width - 1: " " for width in widths} | dict.fromkeys(widths, "")
    joined: list[tuple[int, list[str]]] = []
    previous = ""
    for number, text in lines:
        # Where spaces were collapsed afterwards, lists show several widths, and other lines have them by chance.
        glue = (
            glue_after.get(len(previous)) if len(previous) >= max(widths) - 1 or re.search("cl_|;", previous) else None
        )
        if glue == "" and text.startswith("cl_") and is_known(previous.rpartition(" ")[2]):
            glue = " "
        splits_word = not glue and previous[-1:].strip() and text[:1].islower() and "_" in previous[-60:]
        if glue is not None and text.strip() and (splits_word or not starts_with_label(text)):
            joined[-1][1].append(glue + text)
        else:
            joined.append((number, [text]))
        previous = text
    return [(number, "".join(pieces)) for number, pieces in joined]


def unsplice(lines: list[Line]) -> list[Line]:
    """Take clinfo 1.2.14's complaints out of the words that they landed in, since it does not flush first."""
    if not rows_with(["getWGsizes:"], texts_of(lines)):
        return lines
    mended: list[Line] = []
    broken: int | None = None
    for number, text in lines:
        if found := re.search(_SPLICED, text):
            if found.start():
                broken = len(mended)
                mended.append((number, text[: found.start()]))
            mended.append((number, found[0]))
        elif broken is not None:
            mended[broken] = (mended[broken][0], mended[broken][1] + text)
            broken = None
        else:
            mended.append((number, text))
    return mended
