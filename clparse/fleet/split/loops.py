"""Sorts lines by the headings that a shell's loop or `tail` printed, where one of them has no log below it.

People also write such headings above one machine's logs. So they name nodes only if a node would otherwise go unseen.
"""

import re
from textwrap import dedent

from clparse.fleet.split.failures import complaint_in, is_failed_run
from clparse.fleet.split.lines import Lines, lines_of
from clparse.fleet.split.streams import SortedLines


def sort_by_loop_headings(text: str, heading: re.Pattern[str]) -> SortedLines | None:
    """Give the lines below each heading to its stream. Return None unless one has nothing, or only a failure."""
    above, *parts = heading.split(text.removesuffix("\n") + "\n")
    names, sections = parts[::2], [section[1:] for section in parts[1::2]]
    if not any(map(_shows_no_run, sections)):
        return None
    sorted_lines = SortedLines(text, untagged=Lines(enumerate(lines_of(above), 1) if above else ()))
    at = above.count("\n") + 1
    for name, section in zip(names, sections, strict=True):
        stream = sorted_lines.stream_named(name, at)
        stream.has_heading = stream.is_named_by_launcher = True
        for number, line in enumerate(lines_of(dedent(section)), at + 1):
            if line or stream.lines:
                stream.lines.add(number, line)
        at += section.count("\n") + 1
    return sorted_lines


def _shows_no_run(section: str) -> bool:
    first = next(filter(None, map(str.strip, lines_of(section))), "")
    return not first or is_failed_run(first) or bool(complaint_in(first))
