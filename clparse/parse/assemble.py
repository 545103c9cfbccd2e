"""Makes a draft of a log: its blocks, its gaps, and the lines in and around it that were no entries."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile

from clparse.model import Remark, Source
from clparse.model.properties import EXTENSIONS
from clparse.parse import lines
from clparse.parse.blocks import remark
from clparse.parse.condition import Condition
from clparse.parse.crashes import crash_below, crashed_rerun
from clparse.parse.draft import CLIPPED, INTERRUPTED, UNREADABLE, Block, Draft, Loss
from clparse.parse.endings import doubt_endings
from clparse.parse.layout import Layout
from clparse.parse.logs import Log
from clparse.parse.paste.page import GapKind, Page
from clparse.parse.scrambling import doubt_about_all
from clparse.parse.vocabulary import vocabulary

_NEARBY_LINES = 30


def assemble(log: Log, page: Page, name: str) -> Draft:
    """Return the draft of a log. `name` is its file's."""
    condition = Condition(log.entries, page)
    doubt_endings(log.entries, page, condition)
    layout = Layout(log.finish(), page, log.dialect.device_needs)
    first, last = log.entries[0], log.entries[-1]
    above = range(first.row - 1, max(first.row - _NEARBY_LINES, -1), -1)
    # After a sentence, an error may be any program's.
    below = list(
        takewhile(lambda row: not lines.is_prose(page.lines[row]), range(len(page.lines))[last.last_row + 1 :][:4])
    )
    afterwards = _messages_in(below, page)
    next_line = next((page.lines[row] for row in below if not lines.is_driver_message(page.lines[row])), "")
    return Draft(
        dialect=log.dialect,
        source=Source(
            name=name,
            dialect=log.dialect.name,
            first_line=page.numbers[first.row],
            last_line=page.numbers[last.last_row],
        ),
        platforms=layout.platforms,
        platform_count=layout.platform_count,
        loader=layout.icd_loader.values,
        losses=[Loss(kind, at, page.numbers[page.row_at(at)]) for at, kind in sorted((*log.gaps, *layout.gaps))],
        is_exact=condition.is_exact,
        has_lost_underscores=condition.has_lost_underscores,
        doubt=doubt_about_all(condition),
        has_first_heading=first.type in ("FIRST_PLATFORM", "PLATFORM_NAME"),
        has_trailer=layout.has_trailer or "TRAILER" in layout.loose,
        has_command=log.command is not None,
        has_prompt=lines.is_prompt(next_line),
        aborted=_apply_ending(layout, page),
        is_only_an_error=last.type == "ABORT" and last.label.evidence == "anywhere",
        crash=crash_below(last.last_row, page),
        messages=[*_messages_in(above, page), *_hand_out_other_lines(log, layout, page), *afterwards],
    )


def assemble_crashed_rerun(last: Log, page: Page, name: str) -> Iterator[Draft]:
    """Yield a draft for a run that crashed with no log, below a page's last one. That log must not pass for it."""
    if crash := crashed_rerun(last.entries[-1].last_row, page):
        source = Source(name=name, dialect=last.dialect.name, first_line=crash.line, last_line=crash.line)
        yield Draft(dialect=last.dialect, source=source, platforms=[], aborted=crash, is_only_an_error=True)


def _other_text(log: Log, page: Page) -> Iterator[tuple[int, str]]:
    """Yield what stands between a log's entries, line by line."""
    for before, after in pairwise(log.entries):
        if after.start - before.end > 1:
            between = page.text[before.end : after.start].rstrip(" \t").removesuffix(after.tag)
            for row, text in enumerate(between.split("\n"), before.last_row):
                if any(map(str.isalnum, text)) or len(text.strip(" \t`")) > 3:
                    yield row, text.strip()


def _hand_out_other_lines(log: Log, layout: Layout, page: Page) -> Iterator[Remark]:
    """Give each line that is no entry to the block around it, and yield those outside every device."""
    blocks = [block for platform in layout.platforms for block in (platform, *platform.devices) if block.labels]
    blocks.sort(key=lambda block: block.start)
    first_rows = [page.row_at(block.start) for block in blocks]
    for row, text in _other_text(log, page):
        if page.has_gap(row, GapKind.ELIDED):
            continue
        index = bisect_right(first_rows, row) - 1
        block = blocks[index] if index >= 0 and row <= page.row_at(blocks[index].end) + 1 else Block()
        for name in _unread_properties(text, log, block):
            block.doubt(name, CLIPPED if page.has_gap(row, GapKind.CLIPPED) else UNREADABLE, page.numbers[row])
        if block.is_device and EXTENSIONS not in block.lines and re.fullmatch(r"(?:cl_\w++\s?)++", text):
            block.doubt(EXTENSIONS, INTERRUPTED, page.numbers[row])
        # Most of a listing is its tool's own business: settings, timings, the user's folders.
        if log.dialect.lists and not lines.is_crash(text):
            continue
        if block.is_device:
            block.unrecognized.append(remark(page, row, text))
        else:
            yield remark(page, row, text)


def _unread_properties(text: str, log: Log, block: Block) -> Iterator[str]:
    """Yield the properties of a line that has a known label, and a value that is not of its kind."""
    for label in log.dialect.by_text.get(vocabulary(log.dialect).leading(text), ()):
        if label.token != "FLAG" and (label.printed or label.evidence != "weak"):
            own = (name for name in label.properties if name.startswith("CL_PLATFORM_") != block.is_device)
            yield from (name for name in own if name not in block.lines and not name.startswith(("CLINFO", "ROUNDED")))


def _messages_in(rows: Iterable[int], page: Page) -> list[Remark]:
    """Return what drivers printed just above or below a log. Merged stderr often lands there."""

    def is_near(row: int) -> bool:
        line = page.lines[row]
        return not (line == lines.FENCE or vocabulary().starts_with_label(line) or lines.is_prompt(line))

    return [remark(page, row) for row in sorted(takewhile(is_near, rows)) if lines.is_driver_message(page.lines[row])]


def _apply_ending(layout: Layout, page: Page) -> Remark | None:
    """Apply a log's closing line to its last platform, and return the error that stopped the tool."""
    platforms = layout.platforms
    if (trailer := layout.loose.get("TRAILER")) and len(platforms) == 1 and platforms[0].device_count is None:
        platforms[0].device_count = trailer.count
    ending = layout.loose.get("ABORT") or layout.loose.get("NO_DEVICES")
    if ending is None:
        return None
    error = remark(page, ending.row, page.text[ending.start : ending.end])
    if ending.type == "NO_DEVICES" and not platforms and ending.label.evidence == "anywhere":
        platforms.append(Block())
        platforms[0].device_count = 0
    if (
        ending.type == "NO_DEVICES"
        and layout.current_platform
        and layout.current_platform.device_count is None
        and not layout.current_platform.devices
    ):
        layout.current_platform.device_count = 0
    if layout.current_platform and layout.current_platform.devices:
        for name in ending.label.properties:
            layout.current_platform.devices[-1].fail(name, error.text, page.numbers[ending.row])
    return error
