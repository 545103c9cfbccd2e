"""Makes a report of a log: its platforms, the lines that were not entries, and whether it is whole."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile

from clparse.model import Platform, Remark, Report, Source
from clparse.parse import chatter, quirks
from clparse.parse.blocks import Block, remark
from clparse.parse.dialects import COLUMN, DEVICE_QUERY, LIST, OCL_DEVICE_QUERY, Dialect
from clparse.parse.layout import Layout
from clparse.parse.logs import Log, count_in
from clparse.parse.partial_lists import doubt_partial_lists
from clparse.parse.shapes import shape_of
from clparse.parse.vocabulary import vocabulary
from clparse.paste.markup import FENCE
from clparse.paste.page import Page
from clparse.properties import KERNEL_MULTIPLE

_NEARBY_LINES = 30


def assemble(log: Log, page: Page, name: str) -> Report | None:
    """None for a log that says nothing about any platform or device."""
    _doubt_last_value(log, page)
    _doubt_cropped_values(log, page)
    layout = Layout(log.finish(), page)
    devices = [device for platform in layout.platforms for device in platform.devices]
    messages, elisions = _distribute_other_lines(log, page, devices)
    for device in devices:
        quirks.correct(device, log.dialect)
        doubt_partial_lists(device, log.dialect, is_device=True, elided=bool(elisions))
    for platform in layout.platforms:
        doubt_partial_lists(platform, log.dialect, is_device=False, elided=bool(elisions))
    above, below = _nearby_messages(log, page)
    aborted = _apply_ending(log, layout, page)
    count = layout.loose.get("PLATFORM_COUNT")
    platform_count = count_in(count) if count else None
    _mark_assumed(layout.platforms, platform_count, elisions, log, page)
    platforms = [
        platform.as_platform(log.dialect.essentials)
        for platform in layout.platforms
        if platform.properties or platform.devices or platform.device_count is not None
    ]
    if not (platforms or count or (aborted and log.dialect is COLUMN)):
        return None
    first, last = log.entries[0], log.entries[-1]
    # Without counts, only the first heading shows that nothing is missing above, and an empty one that more followed.
    is_frayed = not log.dialect.counts and (
        first.type not in ("FIRST_PLATFORM", "PLATFORM_NAME") or len(platforms) < len(layout.platforms)
    )
    complete = not (aborted or elisions or is_frayed) and is_complete(log.dialect, platform_count, platforms)
    if not complete and not aborted:
        aborted = next((message for message in below if chatter.matches(chatter.CRASH, message.text)), None)
    return Report(
        source=Source(
            name=name,
            dialect=log.dialect.name,
            first_line=page.numbers[first.row],
            last_line=page.numbers[last.last_row],
        ),
        complete=complete,
        platform_count=platform_count,
        platforms=platforms,
        loader={key: str(value) for key, value in layout.icd_loader.properties.items()},
        aborted=aborted,
        messages=[*above, *messages, *below],
        notes=[
            f"text is left out at line {line}; what follows is taken to carry on the same block"
            for line in elisions[:20]
        ],
    )


def is_complete(dialect: Dialect, platform_count: int | None, platforms: list[Platform]) -> bool:
    if not all(device.complete for platform in platforms for device in platform.devices):
        return False
    if not dialect.counts:
        return bool(platforms) and all(platform.name and platform.devices for platform in platforms)
    if not all(platform.device_count == len(platform.devices) for platform in platforms):
        return False
    if dialect in (DEVICE_QUERY, OCL_DEVICE_QUERY) and platform_count is None:
        return bool(platforms)
    return platform_count == len(platforms) and all(
        "CL_PLATFORM_VERSION" in platform.properties or platform.failed for platform in platforms
    )


def _mark_assumed(
    platforms: list[Block], platform_count: int | None, elisions: list[int], log: Log, page: Page
) -> None:
    """Unless the counts are met, the text may have skipped to another block, or have been cut in a list."""
    counts_met = all(platform.device_count == len(platform.devices) for platform in platforms)
    if counts_met and (platform_count == len(platforms) or log.dialect is DEVICE_QUERY):
        return
    last = log.entries[-1]
    is_cut = page.unterminated and platform_count is not None and last.last_row + 1 == len(page.lines)
    for block in [block for platform in platforms for block in (platform, *platform.devices)]:
        stretch = {name: bisect_right(elisions, block.lines[name]) for name in block.properties}
        if len(set(stretch.values())) > 1:
            block.assumed = [name for name in stretch if name not in ("CL_DEVICE_NAME", "CL_PLATFORM_NAME")]
        if is_cut and block.entries and block.entries[-1] is last and shape_of(last.label)[0].tail == "extensions":
            block.assumed += [name for name in last.label.properties if name in stretch and name not in block.assumed]


def _doubt_last_value(log: Log, page: Page) -> None:
    """With no newline after it, "4294" may be the start of "4294967296", and a name the start of a sentence."""
    last = log.entries[-1]
    if len(log.entries) < 5 or log.dialect is LIST or last.type == "LOADER_FIELD" or last.failure:
        return
    shape = shape_of(last.label)[0]
    rest = page.text[last.end : last.end + 200]
    may_go_on = bool(shape.tail or page.text[-1].isdigit()) and not rest
    is_open = shape.open_ended and "\n" not in rest[1:] and (bool(rest) or shape.empty is not None)
    if page.unterminated and shape.tail != "extensions" and (may_go_on or is_open) and not _ends_in_markup(rest):
        last.doubt = "the text stops in or right after this value"
    elif shape.tail == "text" and log.entries[-4].row == last.row:
        last.doubt = "nothing shows where this value ends"


def _doubt_cropped_values(log: Log, page: Page) -> None:
    for entry in log.entries if page.cropped_rows else ():
        shape = shape_of(entry.label)[0]
        is_last = not entry.clean or entry.end == page.end_of(entry.last_row)
        if entry.last_row in page.cropped_rows and is_last and (shape.tail or shape.open_ended):
            entry.doubt = "the line is cropped"


def _ends_in_markup(rest: str) -> bool:
    return rest.lstrip().startswith(FENCE) or len(rest) > 100


def _other_text(log: Log, page: Page) -> Iterator[tuple[int, str]]:
    """What stands between the log's entries, line by line."""
    for before, after in pairwise(log.entries):
        if after.start - before.end > 1:
            between = page.text[before.end : after.start].removesuffix(f"{after.tag} ").removesuffix(f"{after.tag}\t")
            for row, text in enumerate(between.split("\n"), before.last_row):
                if (
                    text.strip()
                    and text != FENCE
                    and (len(text) > 3 or any(map(str.isalnum, text)) or "." in text or "\u2026" in text)
                ):
                    yield row, text.strip()


def _distribute_other_lines(log: Log, page: Page, devices: list[Block]) -> tuple[list[Remark], list[int]]:
    """Hands each line that is no entry to the device around it. Returns the others, and where text is left out."""
    starts = [device.entries[0].row for device in devices]
    messages, elisions = [], []
    for row, text in _other_text(log, page):
        index = bisect_right(starts, row) - 1
        device = devices[index] if index >= 0 and row <= devices[index].entries[-1].last_row + 1 else None
        if chatter.matches(chatter.ELISION, text):
            elisions.append(page.numbers[row])
            if device:
                device.damaged = True
        elif device:
            device.unrecognized.append(remark(page, row, text))
            _doubt_unreadable(device, text, log.dialect, page.numbers[row])
        else:
            messages.append(remark(page, row, text))
    return messages, elisions


def _doubt_unreadable(device: Block, text: str, dialect: Dialect, line: int) -> None:
    """A known label whose value is not of its kind."""
    for label in vocabulary().leading(text):
        if label.dialect is dialect and label.token != "FLAG" and label.evidence != "weak":
            for name in label.properties:
                if not device.mentions(name) and name.startswith(("CL_D", "CL_K")):
                    device.doubt(name, "its value is not understood", line)


def _nearby_messages(log: Log, page: Page) -> tuple[list[Remark], list[Remark]]:
    """What drivers printed just above and below the log. Merged stderr often lands there."""

    def messages_in(rows: Iterable[int]) -> list[Remark]:
        near = takewhile(lambda row: not _is_boundary(page.lines[row]), rows)
        return [remark(page, row) for row in sorted(near) if chatter.matches(chatter.DRIVER_MESSAGE, page.lines[row])]

    first, last = log.entries[0].row, log.entries[-1].last_row
    above = range(first - 1, max(first - _NEARBY_LINES, -1), -1)
    # After a sentence, an error may be any program's.
    below = takewhile(
        lambda row: not chatter.is_remark(page.lines[row]), range(last + 1, min(last + 5, len(page.lines)))
    )
    return messages_in(above), messages_in(below)


def _is_boundary(line: str) -> bool:
    return (
        line == FENCE
        or vocabulary().starts_with_label(line)
        or any(chatter.matches(kind, line) for kind in (chatter.PROMPT, chatter.CLINFO_COMMAND))
    )


def _apply_ending(log: Log, layout: Layout, page: Page) -> Remark | None:
    """Takes what a log's last words say about its last platform. Returns the error that stopped the tool."""
    last = layout.platforms[-1] if layout.platforms else Block()
    if (trailer := layout.loose.get("TRAILER")) and last.device_count is None and len(layout.platforms) == 1:
        last.device_count = count_in(trailer)
    if log.dialect is LIST:
        _count_listed_devices(layout.platforms, page)
    ending = layout.loose.get("ABORT") or layout.loose.get("NO_DEVICES")
    if ending is None:
        return None
    error = remark(page, ending.row, page.text[ending.start : ending.end])
    if ending.type == "NO_DEVICES":
        asked = [platform for platform in layout.platforms if platform.has_roster and platform.device_count is None]
        if len(asked) == 1 and not asked[0].devices:
            asked[0].device_count = 0
    elif "build" in error.text.lower():
        unfinished = [device for platform in layout.platforms for device in platform.devices][-1:]
        for device in unfinished:
            device.fail(KERNEL_MULTIPLE, error.text, page.numbers[ending.row])
    return error


def _count_listed_devices(platforms: list[Block], page: Page) -> None:
    """The tree ends each platform with `--, and the next platform's line ends it too."""
    for platform in platforms:
        closed = platform.devices and page.text[platform.devices[-1].entries[0].start] == "`"
        if closed or platform is not platforms[-1]:
            platform.device_count = len(platform.devices)
