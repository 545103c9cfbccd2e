"""Decides which entries are a log's, and which only look it: in prose, or in another program's listing."""

from collections import Counter
from collections.abc import Iterator

from clparse.parse import forms, lines
from clparse.parse.entry import Entry
from clparse.parse.paste.page import Page
from clparse.parse.progress import DEVICE_OPENERS
from clparse.parse.vocabulary import vocabulary

# So many entries in a row are a log in any letter case and any company.
_CONVINCING_LENGTH = 6
_MOST_MESSAGES = 30
_PADDING = 12


def runs(entries: list[Entry], page: Page) -> Iterator[list[Entry]]:
    """Yield the stretches of entries that are of one dialect and have nothing between them."""
    run: list[Entry] = []
    counts = Counter([entry.label for entry in entries])
    for entry in entries:
        entry.recurs = counts[entry.label] > 1
        if run and (
            entry.row > run[-1].last_row + 1 or not entry.anchored or entry.label.dialect is not run[-1].label.dialect
        ):
            yield from _trimmed(run, page)
            run = []
        run.append(entry)
    yield from _trimmed(run, page)


def _trimmed(run: list[Entry], page: Page) -> Iterator[list[Entry]]:
    """Yield a run without the sentences at its ends, which may start with a label too."""
    spelt_right = any(_in_own_case(entry, page) and entry.label.text[0] != "~" for entry in run[:3])

    def is_sentence(entry: Entry) -> bool:
        tail = entry.label.shape.tail
        if entry.wide or (not entry.clean and tail == "extensions"):
            return False
        return not entry.clean or (tail == "text" and spelt_right and not _in_own_case(entry, page))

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
    is_free_text = not (entry.label.shape.pattern or entry.failure or entry.type == "PROBE")
    return entry.label.evidence or ("fair" if is_free_text else "strong")


def command_above(row: int, page: Page) -> int | None:
    """Return the row of the command that printed this one, past what drivers printed first."""
    for above in range(row - 1, max(row - _MOST_MESSAGES, -1), -1):
        line = page.lines[above]
        if lines.runs_a_log_tool(line):
            return above
        if not (lines.is_driver_message(line) or (line == lines.FENCE and above == row - 1)):
            break
    return None


def is_credible(run: list[Entry], page: Page) -> bool:
    """Return True if a run can start a log."""
    first, dialect = run[0], run[0].label.dialect
    # Other programs list platforms with colons too.
    is_particular = "colons" not in dialect.style or any(entry.type in ("FIELD", "PLATFORM_COUNT") for entry in run)
    if len(run) >= _CONVINCING_LENGTH and is_particular and "strong" in map(_evidence, run):
        return True
    levels = set(map(_evidence, run))
    if command_above(first.row, page) is not None:
        return True
    if len(run) < 3 and any(map(lines.is_source_code, page.lines[max(first.row - 2, 0) : run[-1].last_row + 2])):
        return False
    if "anywhere" in levels:
        return True
    # With nothing else in the input, there is no prose to mistake it for.
    is_whole_input = first.row == 0 and run[-1].last_row + 1 == len(page.lines)
    if levels == {"prompted"}:
        return is_whole_input and first.type == "FIRST_PLATFORM"
    if not first.anchored and len(run) < 3:
        if first.row and page.lines[first.row - 1] == lines.BUILD_LOG:
            return True
        run = run[1:]
    return bool(run) and not _is_in_another_listing(first, run, page) and _is_telling(run, page, is_whole_input)


def _is_in_another_listing(first: Entry, run: list[Entry], page: Page) -> bool:
    """Return True if a run's labels stand among unknown ones, in a form that any program lists things in."""
    last = run[-1]
    neighbours = [*page.lines[max(first.row - 1, 0) : first.row], *page.lines[last.last_row + 1 : last.last_row + 2]]
    if "colons" in first.label.dialect.style:
        has_own_form = any(
            each.label.text.startswith("~") and (each is first or each.type in DEVICE_OPENERS) for each in run
        )
        return not has_own_form and any(map(lines.is_foreign_field, neighbours))
    if _is_padded(first, page) or any(_evidence(entry) == "strong" for entry in run):
        return False
    is_labelled = vocabulary(first.label.dialect).starts_with_label
    return any("\t" in line and not is_labelled(line) for line in neighbours)


def _is_padded(entry: Entry, page: Page) -> bool:
    """Return True if a label is padded with spaces as widely as clinfo pads it."""
    return f"{entry.label.text}{' ' * _PADDING}" in page.originals[entry.row]


def _is_telling(run: list[Entry], page: Page, is_whole_input: bool) -> bool:
    spelt = [entry for entry in run if len(run) >= _CONVINCING_LENGTH or _in_own_case(entry, page)]
    levels = {_evidence(entry) for entry in spelt}
    fair = [entry for entry in spelt if _evidence(entry) == "fair"]
    if "strong" in levels or (levels == {"alone"} and len(spelt) == len(run)):
        return True
    if any(
        entry.type == "FIRST_PLATFORM" and forms.is_well_known_platform(str(entry.parts[0]))
        for entry in fair
        if entry.parts
    ):
        return True
    one_will_do = is_whole_input and "common-words" not in run[0].label.dialect.style
    # Windows puts one tab between "Device Name" and the computer's name.
    in_columns = [entry for entry in fair if entry.wide and "  " in page.originals[entry.row].strip()]
    return bool(in_columns or (one_will_do and fair)) or len({entry.label.text for entry in fair}) > 1
