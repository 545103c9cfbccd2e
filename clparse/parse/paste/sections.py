"""Splits a text where one paste may end and another begin, so that what befell one is not assumed of the next."""

import re
from collections.abc import Iterator

from clparse.parse.lines import prompt_of
from clparse.parse.paste.page import Line, memoized

# A code fence, or the line that a tool starts with.
_OPENING = re.compile(r"\s*+(?:```|Number of platforms|#PLATFORMS|Platform #0\b|\S*deviceQuery\S* Starting)")


def split_sections(lines: list[Line]) -> Iterator[list[Line]]:
    """Yield the lines in stretches, each starting at a fence, a prompt or a log's first line."""
    starts = [row for row, opens in enumerate(map(_opens_a_section, [text for _, text in lines])) if opens and row]
    for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
        yield lines[start:end]


@memoized
def _opens_a_section(line: str) -> bool:
    return bool(_OPENING.match(line) or (line[:1].strip() and prompt_of(line)))
