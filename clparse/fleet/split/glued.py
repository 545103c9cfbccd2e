"""Separates the lines of two sources that share one line of the text.

A launcher passes on what a source has printed so far, even a part of a line. The next tag then follows at once.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial

from clparse.fleet.split.detection import begins_a_log, leading_label
from clparse.fleet.split.failures import is_failure
from clparse.fleet.split.lines import Lines, lines_of
from clparse.fleet.split.streams import SortedLines, Stream
from clparse.parse.paste.page import Line
from clparse.parse.vocabulary import vocabulary

_CUT = "\u2026"
_MOST_FORMS = 50
_COLUMN_OF_VALUES = 48
_LAUNCHERS = (r"pdsh@[\w.-]+: ", "parallel: Warning: ", "srun: error: ")


def glued_lines(lines: SortedLines) -> dict[int, list[str]]:
    """Return the pieces of each line that holds several sources' output, by its number."""
    streams = list(lines.streams.values())
    if not (forms := _forms_of_tags(streams)):
        return {}
    # These start with literals, to which `re` can skip.
    signs = [re.compile(sign, re.MULTILINE) for sign in (*_LAUNCHERS, "|".join(rest for _, rest in forms))]
    suspects = [stream for stream in streams if any(sign.search(stream.lines.text) for sign in signs)]
    if not suspects:
        return {}
    tags = re.compile(f"{'|'.join(_LAUNCHERS)}|({'|'.join(map(''.join, forms))})")
    is_glued = lru_cache(maxsize=4096)(partial(_next_tag, tags=tags))  # nodes mostly print the same lines
    texts = {number: text for each in suspects for number, text in each.lines.numbered() if is_glued(text)}
    return {
        number: _pieces(line, texts[number], tags)
        for number, line in lines.originals(suspects)
        if number in texts and line.endswith(texts[number])
    }


def unglued(text: str, pieces: Mapping[int, Sequence[str]]) -> Iterator[Line]:
    """Yield the numbered lines of a text, with each glued one in its pieces."""
    return ((number, piece) for number, line in enumerate(lines_of(text), 1) for piece in pieces.get(number, [line]))


def _forms_of_tags(streams: Iterable[Stream]) -> list[tuple[str, str]]:
    """Return patterns for the tags of the streams with logs, and for tags like them."""
    forms: dict[tuple[str, str], None] = {}
    for stream in streams:
        if stream.first_tag and stream.first_label and len(forms) < _MOST_FORMS:
            forms[_like(stream.first_tag)] = None
    return list(forms)


def _like(tag: str) -> tuple[str, str]:
    """Return patterns for the leading number and the rest of a tag with other numbers, or of another stream's."""
    text = tag.lstrip()
    # A number at the tag's start runs on from the number that was cut, so only its length shows where it starts.
    start = re.match(r"\d*", text)
    digits = len(start[0]) if start else 0
    rest = re.sub(r"\d+", r"\\d+", re.escape(text[digits:].rstrip())).replace("stdout", "std(?:out|err)")
    blank = "(?:[ \t]|$)" if text[-1:].isspace() else ""
    return rf"\d{{{digits}}}" if digits else "", rest + blank


def _next_tag(text: str, tags: re.Pattern[str]) -> re.Match[str] | None:
    """Find a tag inside a line's text. A message may quote a name too, as in "ssh: root@gpu2: denied"."""
    for found in tags.finditer(text, 0, 5000):
        tag, before = found[0].strip(), text[: found.start()]
        is_unmistakable = not found[1] or len(re.findall(r"[^\w\s.-]", tag)) > 2
        is_in_a_log = not before or before[0].isspace() or bool(leading_label(before))
        follows = leading_label(text[found.end() :])
        if is_unmistakable or begins_a_log(follows):
            return found
        if len(re.findall("[A-Za-z]", tag)) > 1 and (is_in_a_log or follows) and (before or follows):
            return found
    return None


def _pieces(line: str, text: str, tags: re.Pattern[str]) -> list[str]:
    """Split a line at each later tag. Every piece but the last gets a mark, since it lacks its end."""
    pieces, tag = [], line[: len(line) - len(text)]
    while found := _next_tag(text, tags):
        pieces.append(f"{tag}{text[: found.start()]}{_CUT}")
        tag, text = found[0], text[found.end() :]
    return [*pieces, tag + text]


def rejoined(lines: Lines, glued: Container[int]) -> Iterator[Line]:
    """Yield a stream's lines, with each unfinished one joined to the next where that can only be its rest."""
    run: list[Line] = []
    for number, line in lines.numbered():
        run.append((number, line))
        if not (number in glued and line.endswith(_CUT)):
            yield from _joined(run)
            run = []
    yield from _joined(run)


def _joined(run: list[Line]) -> list[Line]:
    """Join a run of lines, of which all but the last are unfinished."""
    for row in reversed(range(len(run) - 1)):
        (number, head), (_, tail) = run[row : row + 2]
        if _continues(head.removesuffix(_CUT), tail):
            run[row : row + 2] = [(number, head.removesuffix(_CUT) + tail)]
    return run


def _continues(head: str, tail: str) -> bool:
    """Return True if `tail` is the rest of `head`, and no line of its own."""
    if not head.strip():
        return True
    if begins_a_log(leading_label(tail)) or is_failure(tail):
        return False
    indent = len(tail) - len(tail.lstrip())
    has_a_value = "  " in head.strip() or "\t" in head.strip()
    if vocabulary().starts_with_label(tail):
        return not has_a_value and indent < 2
    # The further members of a list are indented to the column of values.
    is_a_member = indent >= _COLUMN_OF_VALUES and has_a_value and not tail.lstrip().startswith("0x")
    return not is_a_member or head[-1].isspace()
