"""Decides which of two logs in one text is the old one."""

import re
from typing import NamedTuple

from clparse.model import Report
from clparse.parse import lines
from clparse.parse.paste.characters import clean_characters

_OLD = r"before|previous(?:ly)?|earlier|formerly|originally|old(?:er)?|used to|last (?:week|month|year)|yesterday"
_NEW = r"after(?:wards)?|now|new(?:er)?|current(?:ly)?|today|since"
_WORDING = rf"(?i)\b(?:(?P<old>{_OLD})|(?P<new>{_NEW}))\b"
_ATTRIBUTION = r"\b(?:wrote|said|writes):\s*$"
_CAPTION_LINES = 8
_QUOTES = r"(?:\s*(?:>|&gt;))*+"


class Order(NamedTuple):
    """Two logs, and what shows that they are in this order: "" if only their places in the text do."""

    old: Report
    new: Report
    shown_by: str


def order_of(first: Report, second: Report, text: str) -> Order | None:
    """Return two logs as old and new, by a diff's signs, quoting and wording. Return None where these conflict."""
    starts = first.source.first_line, second.source.first_line
    if not (starts[0] and starts[1]) or text.lstrip()[:1] in "{[":
        return Order(first, second, "")
    text_lines = clean_characters(text).split("\n", max(starts[0], starts[1]))
    if len(text_lines) < max(starts[0], starts[1]):
        return Order(first, second, "")
    openings = [text_lines[start - 1] for start in (starts[0], starts[1])]
    if _is_a_patch(text_lines, openings):
        is_reversed = openings[0].startswith(("+", ">")) or _is_on_the_new_side(text_lines[: starts[0]])
        return Order(second, first, "the diff's signs") if is_reversed else Order(first, second, "")
    # Each is positive where it says that the first log is the new one.
    quoting = _depth(openings[1]) - _depth(openings[0])
    ages = _age(text_lines, 0, starts[0]), _age(text_lines, first.source.last_line or 0, starts[1])
    wording = ages[1] - ages[0]
    # Forums quote to set a log apart, too. Against "before" and "now", it counts only below "... wrote:".
    if abs(wording) == 2 and not any(re.search(_ATTRIBUTION, line) for line in text_lines[: max(starts[0], starts[1])]):
        quoting = 0
    if quoting * wording < 0:
        return None
    if quoting > 0 or (wording > 0 and ages[1] > 0):
        return Order(second, first, "the quoting" if quoting else "the wording")
    # "Now" above the first log, and nothing above the second, is too little to go against their places.
    return None if wording > 0 else Order(first, second, "")


def _is_a_patch(text_lines: list[str], openings: list[str]) -> bool:
    has_hunk = any(re.match(r"@@ |\*{15}$|\d+(?:,\d+)?[acd]\d+(?:,\d+)?\s*$", line) for line in text_lines)
    return has_hunk or {opening[:1] for opening in openings} in ({"<", ">"}, {"-", "+"})


def _is_on_the_new_side(above: list[str]) -> bool:
    """Return True in the second half of a context diff's hunk, if the line is one that only that half has."""
    halves = [line[0] for line in above if re.match(r"\*\*\* [\d,]+ \*{4}|--- [\d,]+ ----", line)]
    return halves[-1:] == ["-"] and above[-1].startswith("! ")


def _depth(line: str) -> int:
    quotes = re.match(_QUOTES, line)
    return len(re.findall(">|&gt;", quotes[0])) if quotes else 0


def _age(text_lines: list[str], after: int, start: int) -> int:
    """Return 1 if the words above a log call it old, -1 if they call it new, and 0 if they do neither."""
    for line in reversed(text_lines[max(after, start - 1 - _CAPTION_LINES) : start - 1]):
        words = re.sub(rf"^{_QUOTES}|</?\w+[^<>]*>", "", line[-400:]).strip()
        if not re.search("[A-Za-z]", words) or words.startswith(lines.FENCE):
            continue
        if lines.kind_of(words) in (lines.LineKind.PROSE, lines.LineKind.OTHER):
            last_sentence = re.split(r"[.!?]\s+(?=\S)", words)[-1]
            said = {found.lastgroup for found in re.finditer(_WORDING, last_sentence)}
            return ("old" in said) - ("new" in said)
    return 0
