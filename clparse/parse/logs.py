"""Feeds entries and gaps to their dialect's grammar, which says where a log starts, goes on and ends."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, cast

from lark import Token, Tree, UnexpectedToken

from clparse.parse import lines
from clparse.parse.entry import Entry, GapToken
from clparse.parse.grammars import finish, grammar
from clparse.parse.lines import LineKind
from clparse.parse.paste.page import Gap, GapKind, Page
from clparse.parse.progress import DEVICE_OPENERS, Progress
from clparse.parse.runs import command_above, is_credible, runs
from clparse.parse.scanner import Scanner
from clparse.parse.vocabulary import Vocabulary

_LONGEST_ASIDE = 400
# Where a grammar takes one of these, it takes any number.
REPEATED = frozenset(("FIELD", "FLAG", "PLATFORM_FIELD", "SHARED_FIELD", "LOADER_FIELD"))


class Between(IntEnum):
    """What stands between two entries. Each outweighs those before it."""

    NOTHING = 0  # but for driver messages, and lines in the log's own columns
    ELISION = 1
    OTHER_TEXT = 2
    REMARK = 3  # a person's sentence, or a code fence
    PROMPT = 4


class Log:
    """One tool's run, as far as the grammar has accepted it."""

    def __init__(self, first: Entry, page: Page) -> None:
        self.dialect = first.label.dialect
        self.entries: list[Entry] = []
        self.command = command_above(first.row, page)
        self.gaps = [] if self.command is None else page.gaps_in(page.end_of(self.command), page.end_of(self.command))
        self._page = page
        self._parser = grammar(self.dialect.stem).parse_interactive()
        self._progress = Progress(self.dialect)
        self._between = Between.NOTHING
        self._fed_up_to = first.start

    def take(self, entry: Entry, between: Between = Between.NOTHING) -> bool:
        """Add an entry to the log. Return False if it is no part of it."""
        between = max(between, self._between)
        if entry.label.dialect is not self.dialect or between is Between.PROMPT:
            return False
        if entry.type == "IGNORED":
            self._between = between
        elif self._goes_on_with(entry, between):
            self._progress.advance(entry)
            self._between, self._fed_up_to = Between.NOTHING, entry.end
        else:
            return False
        self.entries.append(entry)
        return True

    def take_followers(self, run: list[Entry], start: int) -> int:
        """Add the entries from `start` on that are like the one just taken, as most are. Return where they end."""
        leader, end, progress = self.entries[-1], start, self._progress
        if leader.type in REPEATED:
            while end < len(run) and run[end].type == leader.type and not progress.starts_over(run[end]):
                progress.advance(run[end])
                end += 1
            leader.followers = run[start:end]
            self.entries += leader.followers
            self._fed_up_to = self.entries[-1].end
        return end

    def _goes_on_with(self, entry: Entry, between: Between) -> bool:
        if entry.type in DEVICE_OPENERS and [(each.type, each.count) for each in self.entries[:1]] == [
            ("PLATFORM_COUNT", 0)
        ]:
            return False  # with no platform, a device is some other program's
        if between >= Between.OTHER_TEXT:
            # Other text may introduce another machine's log, so only what this one has yet to print can follow it.
            is_anothers = entry.type in ("ABORT", "UNCOUNTED_PLATFORM") and between is Between.REMARK
            if is_anothers or not self._progress.awaits(entry):
                return False
        if between and (elision := self._elision_before(entry.start)):
            return self._feed_past(elision, entry)
        if not self._progress.starts_over(entry) and self._feed(entry):
            return True
        # No marker, and yet lines must be missing.
        is_unmarked = between is Between.NOTHING and bool(self.entries)
        return is_unmarked and self._feed_past(Gap(entry.start, GapKind.UNMARKED), entry)

    def _feed_past(self, gap: Gap, entry: Entry) -> bool:
        joins = gap.kind is GapKind.ELIDED and self._progress.can_resume_with(entry)
        if not (self._feed(GapToken(gap, joins)) and self._feed(entry)):
            return False
        self.gaps.append(gap)
        self._progress.pass_gap(joins)
        return True

    def _feed(self, token: Entry | GapToken) -> bool:
        try:
            self._parser.feed_token(cast(Token, token))
        except UnexpectedToken:
            return False
        return True

    def _elision_before(self, offset: int) -> Gap | None:
        return next((gap for gap in self._page.gaps_in(self._fed_up_to, offset) if gap.kind is GapKind.ELIDED), None)

    def finish(self) -> Tree[Any]:
        """End the log, and return its parse tree."""
        below = self.entries[-1].last_row + 1
        below = min(below + (self._page.lines[below : below + 1] == [lines.FENCE]), len(self._page.lines) - 1)
        if elision := self._elision_before(self._page.end_of(below)):
            self.gaps.append(elision)
        return finish(self._parser)


def find_logs(page: Page, vocabulary: Vocabulary) -> Iterator[Log]:
    """Yield each log in a page, in order."""
    log: Log | None = None
    for run in runs(list(Scanner(page, vocabulary).entries()), page):
        index = 0
        while index < len(run):
            entry = run[index]
            if log and log.take(entry, Between.NOTHING if index else _between(log.entries[-1], run, page)):
                index = log.take_followers(run, index + 1)
                continue
            if not is_credible(run[index : index + 200], page):
                break
            index += 1
            if (started := Log(entry, page)).take(entry):
                if log:
                    yield log
                log = started
    if log:
        yield log


def _between(last: Entry, run: list[Entry], page: Page) -> Between:
    first = run[0]
    rows = range(last.last_row + 1, first.row)
    if len(rows) > _LONGEST_ASIDE:
        return Between.PROMPT
    # A lone entry that looks like no log's must earn its place, as one after other text must.
    follows_words = not (first.anchored or lines.is_driver_message(page.lines[first.row]))
    is_slight = follows_words or not (len(run) > 1 or first.wide or is_credible(run, page))
    found = max((_line_between(row, page) for row in rows), default=Between.NOTHING)
    return Between.OTHER_TEXT if is_slight and not found else found


def _line_between(row: int, page: Page) -> Between:
    line = page.lines[row]
    if page.has_gap(row, GapKind.ELIDED):
        return Between.ELISION
    kind = lines.kind_of(line)
    if kind is LineKind.PROMPT:
        return Between.PROMPT
    if kind in (LineKind.FENCE, LineKind.PROSE):
        return Between.REMARK
    is_in_columns = page.originals[row][0].isspace() or "\t" in line or "_" in line.split()[0]
    return Between.NOTHING if is_in_columns or lines.is_driver_message(line) else Between.OTHER_TEXT
