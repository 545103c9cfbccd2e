"""Marks lines that a terminal or `cut` cropped. A node's own text does not show the width, which counted its tag."""

import re
from collections.abc import Sequence

from clparse.fleet.split.lines import lines_of
from clparse.fleet.split.tags import Layout
from clparse.parse.paste.gaps import crop_width

_WIDTHS = range(40, 301)
_ANSIBLE_ONE_LINE = re.compile(r"\S+ \| (?=.*\(stdout\))")


def with_crops_marked(text: str, layouts: Sequence[Layout]) -> str:
    """Return the text, with an ellipsis on each line that stops at the width to which the text was cropped."""
    if any(len(line) >= _WIDTHS.stop and "cl_" in line for line in lines_of(text)):
        return text
    patterns = [*(layout.pattern for layout in layouts), _ANSIBLE_ONE_LINE]
    # Without their tags, the same line of many nodes counts once.
    untagged = set()
    for line in lines_of(text):
        if len(line) >= _WIDTHS.start and (tag := _first_match(patterns, line)):
            untagged.add(" " * tag.end() + line[tag.end() :])
    width = crop_width(sorted(untagged, key=len, reverse=True), lambda _: True)
    if width not in _WIDTHS:
        return text
    # One short is a line that lost the space at its end as well.
    return re.sub(rf"(?m)^.{{{width - 1},{width}}}$", "\\g<0>\u2026", text)


def _first_match(patterns: Sequence[re.Pattern[str]], line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(line) for pattern in patterns)), None)
