"""Sorts lines by the headings that a shell's loop, `tail` or Salt printed, where one of them has no log below it.

People also write such headings above one machine's logs. So they name nodes only if a node would otherwise go unseen.
"""

import re
from itertools import pairwise
from textwrap import dedent

from clparse.fleet.split.failures import complaint_in, is_failed_run
from clparse.fleet.split.streams import SortedLines


def sort_by_loop_headings(lines: list[str], heading: re.Pattern[str]) -> SortedLines | None:
    """Give the lines below each heading to its stream. Return None unless one has nothing, or only a failure."""
    names = {row: found[1] for row, line in enumerate(lines) if (found := heading.match(line))}
    sections = {start: lines[start + 1 : end] for start, end in pairwise([*names, len(lines)])}
    if not any(map(_shows_no_run, sections.values())):
        return None
    sorted_lines = SortedLines(lines, untagged=list(enumerate(lines[: min(names)], 1)))
    for row, section in sections.items():
        stream = sorted_lines.stream_named(names[row], row + 1)
        stream.has_heading = stream.is_named_by_launcher = True
        for number, line in enumerate(dedent("\n".join(section)).split("\n"), row + 2):
            if stream.lines or line:
                stream.add(number, line)
    return sorted_lines


def _shows_no_run(section: list[str]) -> bool:
    first = next(filter(None, map(str.strip, section)), "")
    return not first or is_failed_run(first) or bool(complaint_in(first))
