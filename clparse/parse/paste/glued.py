"""Separates the shell's report of a crash from the unfinished line that it follows."""

import re
from collections.abc import Callable

from clparse.parse.lines import may_be_prose
from clparse.parse.paste.page import Line, rows_with, texts_of

_SIGNALS = ("Segmentation fault", "Aborted", "Killed", "Illegal instruction", "Bus error", "Floating point exception")
_REPORT = rf"(?:\S{{1,80}}: line \d+: +\d+ )?(?:{'|'.join(_SIGNALS)})(?:: \d+|\s*\(core dumped\).*|\s+\S*clinfo.*)?\s*$"


def split_glued_crashes(lines: list[Line], starts_with_label: Callable[[str], bool]) -> list[Line]:
    """Put each crash on a line of its own, and mark the line that it cut.

    A program that dies loses the end of its buffer, so its output stops anywhere, and with no newline.
    """
    if not (suspects := set(rows_with(_SIGNALS, texts_of(lines)))):
        return lines
    split: list[Line] = []
    for row, (number, line) in enumerate(lines):
        crash = re.search(_REPORT, line) if row in suspects else None
        before = line[: crash.start()] if crash else ""
        if crash and (
            starts_with_label(before) or (before[:1].isspace() and before.strip() and not may_be_prose(before))
        ):
            split += [(number, f"{before}\u2026"), (number, crash[0])]
        else:
            split.append((number, line))
    return split
