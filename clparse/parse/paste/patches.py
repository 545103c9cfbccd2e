"""A pasted `diff` of two logs, in which `>` and `+` mean the new side and not quoting."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from clparse.parse.lines import ELISION
from clparse.parse.paste.page import Line

_NORMAL_HUNK = r"\d+(?:,\d+)?[acd]\d+(?:,\d+)?\s*$"
_NORMAL_LINE = rf"{_NORMAL_HUNK}|[<>](?:\s|$)|---\s*$|\\ No newline"
_UNIFIED_HEADER = r"@@ |--- |\+\+\+ |\\ No newline"


def split_patches(lines: list[Line], starts_with_label: Callable[[str], bool]) -> Iterator[list[Line]]:
    """The old and the new side of each diff, then everything else."""
    openers = {text[:1] for _, text in lines}
    if "<" in openers or ">" in openers:
        sides, lines = _extract(lines, lambda text: bool(re.match(_NORMAL_LINE, text)), "<>", starts_with_label)
        yield from sides
    if "@" in openers or {"-", "+"} <= openers:
        sides, lines = _extract(lines, lambda text: text[:1] in "-+@\\ \t", "-+", starts_with_label)
        yield from sides
    yield lines


def _extract(
    lines: list[Line], may_belong: Callable[[str], bool], signs: str, starts_with_label: Callable[[str], bool]
) -> tuple[list[list[Line]], list[Line]]:
    sides: list[list[Line]] = []
    rest: list[Line] = []
    for candidate, group in groupby(lines, key=lambda line: may_belong(line[1])):
        block = list(group)
        if candidate and _is_patch([text for _, text in block], signs, starts_with_label):
            sides += [_side(block, signs[0], signs[1]), _side(block, signs[1], signs[0])]
            rest.append((block[0][0], "```"))
        else:
            rest += block
    return sides, rest


def _is_patch(texts: list[str], signs: str, starts_with_label: Callable[[str], bool]) -> bool:
    marked = {text[0] for text in texts if text and text[0] in signs and starts_with_label(text[1:])}
    has_hunk = any(re.match(_NORMAL_HUNK, text) or text.startswith("@@ ") for text in texts)
    return has_hunk or len(marked) == 2


def _side(block: list[Line], kept: str, dropped: str) -> list[Line]:
    side = []
    for number, text in block:
        if re.match(_NORMAL_HUNK, text) or text.startswith("@@ "):
            side.append((number, ELISION))
        elif not (text.startswith(dropped) or text.rstrip() == "---" or re.match(_UNIFIED_HEADER, text)):
            side.append((number, text.removeprefix(kept)))
    # Whatever follows the last hunk is not shown.
    return [*side, (block[-1][0], ELISION), (block[-1][0], "")]
