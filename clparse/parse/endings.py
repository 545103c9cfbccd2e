"""Notes each value that may not end where it seems to: one that meets a gap, or was wrapped, interrupted or trailed."""

import re
from itertools import takewhile, zip_longest
from string import hexdigits

from clparse.model.properties import PROPERTIES
from clparse.parse import draft, forms, lines
from clparse.parse.condition import Condition
from clparse.parse.dialects.shapes import extension_list
from clparse.parse.draft import Doubt
from clparse.parse.entry import Entry
from clparse.parse.long_values import cropped_entries, longest_entries
from clparse.parse.paste.page import GapKind, Page
from clparse.parse.paste.suffixes import THOUSANDS
from clparse.parse.paste.wrapping import NARROWEST, TERMINAL_WIDTHS, may_be_a_rest
from clparse.parse.reader import ANNOTATION, EXTENSION_NAMES, interrupts
from clparse.parse.vocabulary import vocabulary

# A paste of fewer entries lacks its last newline because it was picked out by hand.
_SHORT_FRAGMENT = 5
_NEARBY_LINES = 30
# A rule, an arrow, or words that introduce what follows.
_ASIDE = r"^\W{3,}$|^(?:<-|\^)|[a-z]:$"
_PROGRAM_MESSAGE = r"[\w./-]+: \S+ \S"
_MORE_DIGITS = r"\W{0,4}(?:\d|[a-fx]{1,2}\d|[a-f]{1,2}\b)"
# What is left of a list's further lines, however they were quoted or wrapped.
_A_VERSION_COLUMN = r"\b0x[0-9a-f]+(?:\s\(\d|$)|^\W*cl_"
_TWO_NAMES = r"_\w+\scl_[a-z]+_"
_LONGEST_LINE = 400
_NUMBER_WITH_UNIT = r"(?!0x)\d.*[A-Za-z)]"


def doubt_endings(entries: list[Entry], page: Page, condition: Condition) -> None:
    """Set `doubt` on each entry whose value is unsure, and `may_be_cut` on those whose end nothing confirms."""
    may_be_cut = len(entries) >= _SHORT_FRAGMENT and bool(entries[0].label.dialect.mandatory)
    rows_with_gaps = {page.row_at(gap.at) for gap in page.gaps_in(entries[0].start, page.end_of(entries[-1].last_row))}
    for entry, following in zip_longest(entries, entries[1:]):
        is_plain = entry.label.shape.is_closed and entry.row == entry.last_row and entry.row not in rows_with_gaps
        if not is_plain and entry.parts and entry.label.properties:
            entry.doubt = _at_a_gap(entry, page, may_be_cut) or _unclosed(entry, following, page, condition)
    last = entries[-1]
    if may_be_cut and last.label.shape.tail == "text" and entries[-4].row == last.row and last.type != "LOADER_FIELD":
        last.doubt = draft.ENDLESS
    if not condition.is_exact:
        for entry, following in zip_longest(entries, entries[1:]):
            if entry.parts and entry.label.properties:
                entry.doubt = _carried(entry, following, page, condition) or entry.doubt
    for entry in cropped_entries(condition):
        entry.doubt = entry.doubt or _clipped(entry, page, entry.end)
    for entry in longest_entries(condition):
        entry.may_be_cut = True
    last.may_be_cut |= last.end == len(page.text) and page.blanks_after[-1] < 0


def _carried(entry: Entry, following: Entry | None, page: Page, condition: Condition) -> Doubt | None:
    """Return why a value in a log that is not exact cannot be trusted, or None.

    It may have stray text after it, disagree with itself, be missing, or go on in the next line.
    """
    shape, printed = entry.label.shape, page.text[entry.value_start : entry.end]
    if condition.tails.may_be_in(entry):
        return draft.TRAILED
    is_in_kilobytes = entry.label.shape_name == "free-memory"
    if "(" in printed and not (shape.tail or is_in_kilobytes) and not forms.agrees_with_itself(printed):
        return draft.DISAGREES
    if entry.end <= entry.value_start and shape.empty is not None and condition.has_lost_values:
        return draft.ODD
    if not entry.clean and printed[-1:].isdigit() and re.match(THOUSANDS, page.text[entry.end : entry.end + 5]):
        return draft.ODD
    if (strays := condition.strays_below(entry)) and _goes_on_in(strays, entry, printed):
        return draft.WRAPPED
    if _is_broken_off(entry, following, page) or _may_split_a_number(entry, page, printed):
        return draft.WRAPPED
    if shape.open_ended and entry.row != entry.last_row and not entry.anchored:
        return draft.INTERRUPTED  # the words before the label stand before the list's further lines too
    if shape.open_ended and printed.endswith(",") and not (following and _follows_at_once(entry, following)):
        return draft.INTERRUPTED
    return draft.ODD if shape.open_ended and not forms.is_balanced(printed) else None


def _may_split_a_number(entry: Entry, page: Page, printed: str) -> bool:
    """Return True if a line ends between two of a value's digits, and the log was not wrapped between words."""
    is_broken = entry.row != entry.last_row and not (entry.label.is_spread or page.wrap_widths[entry.row])
    # A tool without mandatory lines is a bare listing, which prints one number a line.
    is_one_line = not entry.label.shape.tail and bool(entry.label.dialect.mandatory)
    return is_broken and is_one_line and bool(re.search(r"\d\n\d", printed))


def _is_broken_off(entry: Entry, following: Entry | None, page: Page) -> bool:
    """Return True for a value at the end of a line of many entries, if other text starts the next line.

    Such a log has lost its own line ends, so the break may be anywhere. A unit shows that a number is whole.
    """
    if not following or _follows_at_once(entry, following) or entry.end != page.end_of(entry.last_row):
        return False
    has_lost_line_ends = entry.start > page.starts[entry.row] and following.end < page.end_of(following.last_row)
    may_go_on = not entry.label.shape.is_closed or page.text[entry.end - 1] in hexdigits
    return has_lost_line_ends and may_go_on and entry.anchored and not page.wraps(entry.last_row)


def _goes_on_in(strays: list[str], entry: Entry, printed: str) -> bool:
    """Return True if the stray lines below a value may hold the rest of it."""
    # What splits a text into messages puts a heading of its own above the rest.
    if printed[-1:].isdigit() and any(map(str.isdigit, strays)):
        return True
    stray = strays[0]
    if re.search(_ASIDE, stray):
        return False
    if entry.label.shape.is_closed:
        is_a_word = isinstance(entry.parts[0], str) and stray[0].isalnum() and " " not in stray
        return is_a_word or (printed[-1:] in f"{hexdigits}x" and bool(re.match(_MORE_DIGITS, stray)))
    return not (lines.may_be_prose(stray) or re.match(_PROGRAM_MESSAGE, stray))


def _clipped(entry: Entry, page: Page, at: int) -> Doubt:
    """Drop the last name of a list that stops at an offset, since it may be a part of one. Return the doubt."""
    if entry.label.shape.tail == "extensions":
        entry.parts = (extension_list(page.text[entry.value_start : at].replace(",", " ").split()[:-1]),)
    return draft.SHORTENED if entry.label.properties[0] in entry.label.dialect.shortens else draft.CLIPPED


def _at_a_gap(entry: Entry, page: Page, may_be_cut: bool) -> Doubt | None:
    shape = entry.label.shape
    for gap in page.gaps_in(entry.value_start, entry.end if entry.clean else page.end_of(entry.last_row)):
        if gap.kind is GapKind.HIDDEN and gap.at < entry.end:
            return draft.HIDDEN
        last, is_at_the_gap = page.text[entry.end - 1], gap.at <= entry.end
        if gap.kind is GapKind.CLIPPED and (
            shape.tail or shape.open_ended or (is_at_the_gap and not _has_unit(entry, page))
        ):
            return _clipped(entry, page, gap.at)
        may_go_on = shape.tail or (shape.open_ended and last != ")") or (is_at_the_gap and last in hexdigits)
        # An extension list that ends in a part of a name is clipped. Any other is taken as it stands.
        is_exempt = shape.tail == "extensions" or entry.type == "LOADER_FIELD"
        if gap.kind is GapKind.UNTERMINATED and may_go_on and may_be_cut and not is_exempt:
            return draft.CUT
    return None


def _has_unit(entry: Entry, page: Page) -> bool:
    """Return True for a number with its unit after it, which shows that all its digits are there."""
    is_a_number = len(entry.parts) == 1 and type(entry.parts[0]) is int
    return (
        is_a_number
        and bool(re.fullmatch(_NUMBER_WITH_UNIT, page.text[entry.value_start : entry.end]))
        and (PROPERTIES[entry.label.properties[0]].of != "hex")
    )


def _unclosed(entry: Entry, following: Entry | None, page: Page, condition: Condition) -> Doubt | None:
    shape = entry.label.shape
    if not (shape.tail == "text" or shape.open_ended) or (following and _follows_at_once(entry, following)):
        return None
    if shape.tail == "text":
        return draft.WRAPPED if _may_be_wrapped(entry, page, condition.width) else None
    rest = page.text[entry.end : page.end_of(entry.last_row)][:300]
    # Whatever words follow a list may say that it goes on. Extension names can at least be told from them.
    if rest and not ANNOTATION.match(rest):
        return draft.OPEN if shape.tail and "cl_" not in rest and rest[0].isspace() else draft.INTERRUPTED
    if entry.label.is_spread and not following and _stops_early(condition):
        return draft.OPEN
    goes_on = _has_members_below(entry, following, page) or _may_go_on_below(entry, following, page)
    return draft.OPEN if goes_on else None


def _stops_early(condition: Condition) -> bool:
    """Return True if a log starts where its tool does, and stops above lines that the tool always prints."""
    first, last = condition.entries[0], condition.entries[-1]
    return first.type == "PLATFORM_COUNT" and max(last.label.dialect.milestones, default=0) > last.label.order > 0


def _has_members_below(entry: Entry, following: Entry | None, page: Page) -> bool:
    """Return True if the unread lines below a list of names hold more names, whatever stands among them."""
    if not (entry.label.is_spread or entry.label.shape.tail):
        return False
    pattern = _A_VERSION_COLUMN if entry.label.is_spread else _TWO_NAMES
    end = following.start if following else len(page.text)
    for row in range(entry.last_row + 1, min(page.row_at(end) + 1, entry.last_row + _NEARBY_LINES, len(page.lines))):
        line = page.lines[row][: min(end - page.starts[row], _LONGEST_LINE)]
        # Below a log's last line, a list that is set apart is a person's own.
        is_set_apart = not (following or entry.label.is_spread) and (page.blanks_after[row - 1] or line == lines.FENCE)
        if is_set_apart or lines.is_prompt(line) or vocabulary(entry.label.dialect).starts_with_label(line):
            break
        if re.search(pattern, line) and not lines.may_be_prose(line):
            return True
    return False


def _follows_at_once(entry: Entry, following: Entry) -> bool:
    return following.start - len(following.tag) <= entry.end + 2


def _may_be_wrapped(entry: Entry, page: Page, width: int) -> bool:
    """Return True if stray words follow, and the log is wrapped or they would make this line fill its `width`."""
    is_labelled = vocabulary(entry.label.dialect).starts_with_label

    def is_stray(row: int) -> bool:
        is_attached = not (page.blanks_after[row - 1] or interrupts(page, row))
        return is_attached and may_be_a_rest(page.originals[row], is_labelled)

    below = range(len(page.lines))[entry.last_row + 1 :][:_NEARBY_LINES]
    strays = list(takewhile(is_stray, below))
    if strays and len(page.originals[entry.row]) == width and width in TERMINAL_WIDTHS:
        return True
    if not strays or not (after := below[len(strays) :]):
        return False
    # After a log's last line they may be anyone's, unless a fence or a prompt closes them in.
    if not (interrupts(page, after[0]) or any(is_labelled(page.lines[row]) for row in after)):
        return False
    if page.wrap_widths[entry.row]:
        return True
    first = page.lines[strays[0]]
    if lines.is_prose(first) or not re.match(r"[\w(]", first) or re.search(_ASIDE, page.lines[strays[-1]]):
        return False
    return len(" ".join(page.originals[entry.row : strays[-1] + 1]).expandtabs()) >= width >= NARROWEST


def _may_go_on_below(entry: Entry, following: Entry | None, page: Page) -> bool:
    """Return True unless the next entry or a blank line closes a list that takes several lines."""
    row, shape = entry.last_row, entry.label.shape
    below = page.lines[row + 1 : min(row + 4, following.row if following else row + 4)]
    if shape.tail:
        are_members = [bool(EXTENSION_NAMES.fullmatch(line) and re.match("cl(es)?_", line)) for line in below]
    else:
        are_members = [bool(shape.regex.fullmatch(line.strip(", "))) for line in below]
    wrap_width = page.wrap_widths[row]
    fills_line = wrap_width and len(page.originals[row]) > wrap_width - 45
    is_tall = entry.label.is_spread and page.starts[entry.row] == entry.start
    # A prefix that was not undone stands before the further members too.
    if entry.label.is_spread and page.starts[entry.row] != entry.start and below and not page.blanks_after[row]:
        return True
    if not (row > entry.row or is_tall or fills_line):
        # What splits a text into messages puts a heading of its own above the rest.
        headings = below[: are_members.index(True)] if any(are_members) else below
        return any(are_members) and not page.blanks_after[row] and all(map(_may_be_a_heading, headings))
    if any(are_members):
        return True
    if page.blanks_after[row] > page.blanks_after[row - 1]:
        return False
    if row + 1 == len(page.lines) or lines.is_crash(page.lines[row + 1]):
        return True
    return bool(page.gaps_in(entry.end + 1, page.end_of(row + 1)))


def _may_be_a_heading(line: str) -> bool:
    return lines.kind_of(line) is lines.LineKind.OTHER and not (lines.may_be_prose(line) or re.search(_ASIDE, line))
