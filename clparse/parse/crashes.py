"""Finds the line that says that a log's run crashed or failed."""

import re
from typing import NamedTuple

from clparse.model import Remark
from clparse.parse import lines
from clparse.parse.paste.page import Page
from clparse.parse.vocabulary import vocabulary

_NEARBY_LINES = 30
# A label that the crash cut short, or a heading.
_MOST_OTHER_LINES = 3
# How deviceQuery and its relatives end. The first group holds a failure.
_RESULT = r"(Result = FAIL|(?:TEST )?FAILED\b|CUDA error\b)|Result = PASS|(?:TEST )?PASSED\b"
# Programs that run a command write sentences about it.
_A_RUNNERS_WORDS = r"[Tt]he (?:\w+ )?command"


class Crash(NamedTuple):
    """A line below a log that tells of a crash.

    It is `adjacent` if it names the tool, or if only drivers' messages stand between the two.
    """

    remark: Remark
    adjacent: bool


def crash_below(last_row: int, page: Page) -> Crash | None:
    """Return the crash that follows a log's last row, unless a command, a person or another log comes first."""
    other_lines = 0
    for row in range(last_row + 1, min(last_row + _NEARBY_LINES, len(page.lines))):
        line = page.lines[row]
        result = re.match(_RESULT, line)
        if lines.is_prompt(line) or line == lines.FENCE:
            return None if other_lines else _crash_in_exit_status(row, page)
        if lines.is_crash(line) or (result and result[1]):
            names_the_tool = re.search(r"\b(?:clinfo|deviceQuery)\b", line[:400])
            if other_lines > _MOST_OTHER_LINES and not names_the_tool:
                break
            said = Remark(line=page.numbers[row], text=" ".join(line[:400].split()))
            is_a_persons = lines.may_be_prose(re.sub(_A_RUNNERS_WORDS, "", line[:400]))
            return Crash(said, adjacent=bool(names_the_tool or not other_lines) and not is_a_persons)
        if page.numbers[row] == page.numbers[min(row + 1, len(page.numbers) - 1)]:
            continue  # the start of the line in which the crash stands
        is_another_log = vocabulary().starts_with_label(line) and not line.endswith(":")
        if is_another_log or lines.is_prose(line) or lines.starts_with_command(line):
            break
        other_lines += not (result or lines.is_driver_message(line))
    return None


def _crash_in_exit_status(row: int, page: Page) -> Crash | None:
    """Return the crash that `echo $?`, at this row, shows."""
    if row + 1 < len(page.lines) and page.lines[row].endswith("echo $?") and lines.is_fatal_status(page.lines[row + 1]):
        return Crash(Remark(line=page.numbers[row + 1], text=f"exit status {page.lines[row + 1]}"), adjacent=True)
    return None


def crashed_rerun(last_row: int, page: Page) -> Remark | None:
    """Return the crash of a run below a page's last log that died before it printed anything."""
    commands = [row for row in range(last_row + 1, len(page.lines)) if lines.runs_a_log_tool(page.lines[row])]
    crash = crash_below(commands[-1], page) if commands else None
    return crash.remark if crash and crash.adjacent else None
