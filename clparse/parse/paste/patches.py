"""Splits a pasted `diff` into its two logs. In it, `>` and `+` mean the new side and not quoting."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from clparse.parse.lines import ELISION, FENCE
from clparse.parse.paste.page import Line

_NORMAL_HUNK = r"\d+(?:,\d+)?[acd]\d+(?:,\d+)?\s*$"
_NORMAL_LINE = rf"{_NORMAL_HUNK}|[<>](?:\s|$)|---\s*$|\\ No newline"
_UNIFIED_HEADER = r"@@ |--- |\+\+\+ |\\ No newline"
_OLD_HALF, _NEW_HALF = r"\*\*\* \d[\d,]* \*{4}\s*$", r"--- \d[\d,]* ----\s*$"
_CONTEXT_LINE = rf"[ !+-](?:\s|$)|$|\*{{15}}|{_OLD_HALF}|{_NEW_HALF}|\\ No newline"


def split_patches(lines: list[Line], starts_with_label: Callable[[str], bool]) -> Iterator[list[Line]]:
    """Yield the old and the new side of each diff, then everything else."""
    openers = {text[:1] for _, text in lines}
    if "*" in openers and any(re.match(_OLD_HALF, text) for _, text in lines):
        sides, lines = _extract_context_diffs(lines)
        yield from sides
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
            rest.append((block[0][0], FENCE))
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


def _extract_context_diffs(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """Return the two sides of each `diff -c`, and the other lines."""
    sides: list[list[Line]] = []
    rest: list[Line] = []
    for _, group in groupby(lines, key=lambda line: bool(re.match(_CONTEXT_LINE, line[1]))):
        block = list(group)
        starts = [row for row, (_, text) in enumerate(block) if re.match(_OLD_HALF, text)]
        if not starts:
            rest += block
            continue
        hunks = [_halves(block[start:end]) for start, end in pairwise([*starts, len(block)])]
        ending = [(block[-1][0], ELISION), (block[-1][0], "")]
        sides += [[*(line for half in side for line in half), *ending] for side in zip(*hunks, strict=True)]
        rest += [*block[: starts[0]], (block[starts[0]][0], FENCE)]
    return sides, rest


def _halves(hunk: list[Line]) -> tuple[list[Line], list[Line]]:
    """Return a hunk's old and new lines. A half with no change is not printed: it is the other's context."""
    middle = next((row for row, (_, text) in enumerate(hunk) if re.match(_NEW_HALF, text)), len(hunk))
    old, new = (
        [line for line in half if line[1][:1] not in ("*", "\\")] for half in (hunk[1:middle], hunk[middle + 1 :])
    )
    if not old:
        old = [line for line in new if not line[1].startswith("+")]
    elif middle < len(hunk) and not any(text for _, text in new) and not any(text.startswith("!") for _, text in old):
        new = [line for line in old if not line[1].startswith("-")]
    gap = (hunk[0][0], ELISION)
    return [gap, *((number, text[2:]) for number, text in old)], [gap, *((number, text[2:]) for number, text in new)]
