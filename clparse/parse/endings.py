"""Notes each value that may not end where it seems to: one that meets a gap, or was wrapped or interrupted."""

import re
from itertools import takewhile, zip_longest
from string import hexdigits

from clparse.parse import draft, lines
from clparse.parse.dialects.shapes import extension_list
from clparse.parse.draft import Doubt
from clparse.parse.entry import Entry
from clparse.parse.paste.page import GapKind, Page
from clparse.parse.paste.wrapping import NARROWEST, may_be_a_rest
from clparse.parse.reader import ANNOTATION, EXTENSION_NAMES, interrupts
from clparse.parse.vocabulary import vocabulary

# A paste of fewer entries lacks its last newline because it was picked out by hand.
_SHORT_FRAGMENT = 5
_NEARBY_LINES = 30
# A rule, an arrow, or words that introduce what follows.
_ASIDE = r"^\W{3,}$|^(?:<-|\^)|[a-z]:$"


def doubt_endings(entries: list[Entry], page: Page) -> None:
    may_be_cut = len(entries) >= _SHORT_FRAGMENT and bool(entries[0].label.dialect.mandatory)
    rows_with_gaps = {page.row_at(gap.at) for gap in page.gaps_in(entries[0].start, page.end_of(entries[-1].last_row))}
    width = max([len(page.originals[entry.row]) for entry in entries])
    for entry, following in zip_longest(entries, entries[1:]):
        is_plain = entry.label.shape.is_closed and entry.row == entry.last_row and entry.row not in rows_with_gaps
        if not is_plain and entry.parts and entry.label.properties:
            entry.doubt = _at_a_gap(entry, page, may_be_cut) or _unclosed(entry, following, page, width)
    last = entries[-1]
    if may_be_cut and last.label.shape.tail == "text" and entries[-4].row == last.row and last.type != "LOADER_FIELD":
        last.doubt = draft.ENDLESS


def _at_a_gap(entry: Entry, page: Page, may_be_cut: bool) -> Doubt | None:
    shape = entry.label.shape
    for gap in page.gaps_in(entry.value_start, entry.end if entry.clean else page.end_of(entry.last_row)):
        if gap.kind is GapKind.HIDDEN and gap.at < entry.end:
            return draft.HIDDEN
        last, is_at_the_gap = page.text[entry.end - 1], gap.at <= entry.end
        if gap.kind is GapKind.CLIPPED and (shape.tail or shape.open_ended or is_at_the_gap):
            if shape.tail == "extensions":
                entry.parts = (extension_list(page.text[entry.value_start : gap.at].replace(",", " ").split()[:-1]),)
            return draft.SHORTENED if entry.label.properties[0] in entry.label.dialect.shortens else draft.CLIPPED
        may_go_on = shape.tail or (shape.open_ended and last != ")") or (is_at_the_gap and last in hexdigits)
        # An extension list that ends in a part of a name is clipped. Any other is taken as it stands.
        is_exempt = shape.tail == "extensions" or entry.type == "LOADER_FIELD"
        if gap.kind is GapKind.UNTERMINATED and may_go_on and may_be_cut and not is_exempt:
            return draft.CUT
    return None


def _unclosed(entry: Entry, following: Entry | None, page: Page, width: int) -> Doubt | None:
    shape = entry.label.shape
    if shape.tail == "extensions" and "_cl_" in page.text[entry.value_start : entry.end]:
        return draft.RUN_TOGETHER
    if shape.tail == "text" and _runs_on_in_a_quotation(entry, page):
        return draft.QUOTED
    if not (shape.tail == "text" or shape.open_ended) or (following and _follows_at_once(entry, following)):
        return None
    if shape.tail == "text":
        return draft.WRAPPED if _may_be_wrapped(entry, page, width) else None
    rest = page.text[entry.end : page.end_of(entry.last_row)][:300]
    # Whatever words follow a list may say that it goes on. Extension names can at least be told from them.
    if rest and not ANNOTATION.match(rest):
        return draft.OPEN if shape.tail and "cl_" not in rest else draft.INTERRUPTED
    return draft.OPEN if _may_go_on_below(entry, following, page) else None


def _runs_on_in_a_quotation(entry: Entry, page: Page) -> bool:
    value, line_start = page.text[entry.value_start : entry.end], page.starts[entry.row]
    opened = [mark for mark in "\"'" if page.text.find(mark, line_start, entry.start) >= 0]
    return bool(opened) and any(mark in value for mark in (*opened, "\\n"))


def _follows_at_once(entry: Entry, following: Entry) -> bool:
    return following.start - len(following.tag) <= entry.end + 2


def _may_be_wrapped(entry: Entry, page: Page, width: int) -> bool:
    """Stray words follow within the log, and it is wrapped, or they would make this line fill its `width`."""
    is_labelled = vocabulary(entry.label.dialect).starts_with_label

    def is_stray(row: int) -> bool:
        is_attached = not (page.blanks_after[row - 1] or interrupts(page, row))
        return is_attached and may_be_a_rest(page.originals[row], is_labelled)

    below = range(len(page.lines))[entry.last_row + 1 :][:_NEARBY_LINES]
    strays = list(takewhile(is_stray, below))
    if not strays or not (after := below[len(strays) :]):
        return False
    # After a log's last line they may be anyone's, unless a fence or a prompt closes them in.
    if not (interrupts(page, after[0]) or any(is_labelled(page.lines[row]) for row in after)):
        return False
    if page.wrap_width:
        return True
    if lines.is_prose(page.lines[strays[0]]) or re.search(_ASIDE, page.lines[strays[-1]]):
        return False
    return len(" ".join(page.originals[entry.row : strays[-1] + 1]).expandtabs()) >= width >= NARROWEST


def _may_go_on_below(entry: Entry, following: Entry | None, page: Page) -> bool:
    """A list that takes several lines is closed by the next entry or a blank line, and not by a gap."""
    row, shape = entry.last_row, entry.label.shape
    below = page.lines[row + 1 : min(row + 4, following.row if following else row + 4)]
    member = EXTENSION_NAMES if shape.tail else shape.regex
    are_members = [member.fullmatch(line) and (not shape.tail or re.match("cl(es)?_", line)) for line in below]
    fills_line = page.wrap_width and len(page.originals[row]) > page.wrap_width - 45
    is_tall = entry.label.is_spread and page.starts[entry.row] == entry.start
    if not (row > entry.row or is_tall or fills_line):
        return bool(below and are_members[0]) and not page.blanks_after[row]
    if any(are_members):
        return True
    if page.blanks_after[row] > page.blanks_after[row - 1]:
        return False
    if row + 1 == len(page.lines) or lines.is_crash(page.lines[row + 1]):
        return True
    return bool(page.gaps_in(entry.end + 1, page.end_of(row + 1)))
