"""Splits a text where one paste may end and another begin, so that what befell one is not assumed of the next."""

import re
from collections.abc import Callable, Iterable, Iterator

from clparse.parse.lines import prompt_of
from clparse.parse.paste.page import Line, memoized

# A code fence, or the line that a tool starts with.
_OPENING = re.compile(r"\s*+(?:```|Number of platforms|#PLATFORMS|Platform #0\b|\S*deviceQuery\S* Starting)")
# A page takes about ten times the memory of its text.
_LINES_OF_A_PAGE = 10_000


def split_sections(lines: list[Line]) -> Iterator[list[Line]]:
    """Yield the lines in stretches, each starting at a fence, a prompt or a log's first line."""
    starts = [row for row, opens in enumerate(map(_opens_a_section, [text for _, text in lines])) if opens and row]
    for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
        yield lines[start:end]


def in_batches(sections: Iterable[list[Line]], starts_with_label: Callable[[str], bool]) -> Iterator[list[list[Line]]]:
    """Yield the sections in batches, so that a text of many logs is not read all at once. Most texts are one batch.

    A batch ends only above a log's first line. A prompt between two logs bears on both, so both batches have it.
    """
    batch: list[list[Line]] = []
    length = 0
    for section in sections:
        if length > _LINES_OF_A_PAGE and starts_with_label(section[0][1]):
            between = batch[-1]
            # The empty line says that the text does not stop in mid-line.
            yield [*batch, [(between[-1][0], "")]]
            batch, length = [] if any(starts_with_label(text) for _, text in between) else [between], 0
        batch.append(section)
        length += len(section)
    yield batch


@memoized
def _opens_a_section(line: str) -> bool:
    return bool(_OPENING.match(line) or (line[:1].strip() and prompt_of(line)))
