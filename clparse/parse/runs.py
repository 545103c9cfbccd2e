"""Decides which entries are a log's, and which only look it: in prose, or in another program's listing."""

from collections.abc import Iterable, Iterator

from clparse.parse import chatter
from clparse.parse.entry import Entry
from clparse.parse.shapes import shape_of
from clparse.paste.markup import FENCE
from clparse.paste.page import Page

# So many entries in a row are a log in any letter case and any company.
_CONVINCING_LENGTH = 6


def runs(entries: Iterable[Entry], page: Page) -> Iterator[list[Entry]]:
    """Entries of one dialect with nothing between them."""
    run: list[Entry] = []
    for entry in entries:
        if run and (
            entry.row > run[-1].last_row + 1 or not entry.anchored or entry.label.dialect is not run[-1].label.dialect
        ):
            yield from _trimmed(run, page)
            run = []
        run.append(entry)
    yield from _trimmed(run, page)


def _trimmed(run: list[Entry], page: Page) -> Iterator[list[Entry]]:
    """A sentence right above or below a log may start with a label too."""
    spelt_right = any(_in_own_case(entry, page) and entry.label.text[0] != "~" for entry in run[:3])

    def is_sentence(entry: Entry) -> bool:
        if entry.wide or (not entry.clean and shape_of(entry.label)[0].tail == "extensions"):
            return False
        is_text = shape_of(entry.label)[0].tail == "text"
        return not entry.clean or (is_text and spelt_right and not _in_own_case(entry, page))

    first, last = 0, len(run)
    while first < last and is_sentence(run[first]):
        first += 1
    # On a line of many entries, words after the last one say nothing against it.
    while (
        first < last
        and is_sentence(run[last - 1])
        and not (last - first > 1 and run[last - 2].last_row == run[last - 1].row)
    ):
        last -= 1
    if first < last:
        yield run[first:last]


def _in_own_case(entry: Entry, page: Page) -> bool:
    text = entry.label.text
    return text.startswith("~") or page.text[entry.start : entry.start + len(text)].split() == text.split()


def _evidence(entry: Entry) -> str:
    is_free_text = entry.label.evidence == "" and shape_of(entry.label)[0].pattern == "" and not entry.failure
    return entry.label.evidence or ("fair" if is_free_text and entry.type != "PROBE" else "strong")


def is_credible(run: list[Entry], page: Page) -> bool:
    levels = {_evidence(entry) for entry in run[:200]}
    of_devices = any(entry.type in ("FIELD", "IDENTITY", "PLATFORM_COUNT") for entry in run[:200])
    if len(run) >= _CONVINCING_LENGTH and "strong" in levels and (of_devices or not run[0].label.dialect.colon):
        return True
    first = run[0]
    above = page.lines[first.row - 1] if first.row else ""
    if _is_prompted(first.row, page):
        return True
    if levels == {"prompted"}:
        return first.row == 0 and run[-1].last_row + 1 == len(page.lines) and first.type == "FIRST_PLATFORM"
    if not first.anchored and len(run) < 3 and first.label.dialect.stem != "listing":
        run = run[1:]
        if above == chatter.BUILD_LOG or (
            first.type in ("ABORT", "PLATFORM_COUNT") and first.label.text.startswith("~main")
        ):
            return True
    below = page.lines[run[-1].last_row + 1] if run and run[-1].last_row + 1 < len(page.lines) else ""
    if (
        first.label.dialect.colon
        and not first.label.text.startswith("~")
        and (_is_foreign(above) or _is_foreign(below))
    ):
        return False
    spelt = [entry for entry in run if len(run) >= _CONVINCING_LENGTH or _in_own_case(entry, page)]
    fair = [entry for entry in spelt if _evidence(entry) == "fair"]
    return (
        any(_evidence(entry) == "strong" for entry in spelt)
        or any(entry.wide for entry in fair)
        or len({entry.label.text for entry in fair}) > 1
        or (levels == {"alone"} and bool(spelt))
        # With nothing else in the input, there is no prose to mistake it for.
        or (
            bool(fair)
            and first.row == 0
            and run[-1].last_row + 1 == len(page.lines)
            and first.label.dialect.stem != "amd"
        )
    )


def _is_prompted(row: int, page: Page) -> bool:
    above = [line for line in page.lines[max(0, row - 2) : row] if line != FENCE]
    return bool(above) and chatter.matches(chatter.CLINFO_COMMAND, above[-1])


def _is_foreign(line: str) -> bool:
    return (
        chatter.matches(chatter.FOREIGN_FIELD, line)
        and len(line.split()) < 9
        and not chatter.matches(chatter.DRIVER_MESSAGE, line)
    )
