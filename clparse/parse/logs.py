"""Feeds runs of entries to their dialect's grammar, and so divides a page into logs."""

from collections.abc import Iterator
from typing import Any, cast

from lark import Token, Tree, UnexpectedToken

from clparse.base.grammars import finish, grammar
from clparse.parse import chatter
from clparse.parse.entry import Entry
from clparse.parse.runs import is_credible, runs
from clparse.parse.scanner import Scanner
from clparse.paste.markup import FENCE
from clparse.paste.page import Page
from clparse.properties import EXTENSIONS

DEVICE_OPENERS = ("DEVICE_NAME", "DEVICE_TYPE", "DEVICE_HEADING", "DEVICE")
_PLATFORM_TOKENS = ("PLATFORM_NAME", "PLATFORM_FIELD", "BEFORE_NAME", "AFTER_NAME", "DEVICE_COUNT")
_CLOSING_TOKENS = (
    "NULL_HEADING",
    "PROBE",
    "LOADER_HEADING",
    "LOADER_FIELD",
    "ABORT",
    "NO_DEVICES",
    "TRAILER",
    "IGNORED",
)
_LONGEST_BLOCK = 400
# In rows of a label table: as many as a tool may leave out between two lines that it prints.
_LONGEST_STEP = 12


class Log:
    """One tool's run, as far as the grammar has accepted it."""

    def __init__(self, first: Entry) -> None:
        self.dialect = first.label.dialect
        self.entries: list[Entry] = []
        self._parser = grammar(self.dialect.stem).parse_interactive()
        self._platforms_due = self._devices_due = 0

    def feed(self, entry: Entry) -> bool:
        """False where the grammar has no place for the entry."""
        if entry.type != "IGNORED":
            try:
                self._parser.feed_token(cast(Token, entry))
            except UnexpectedToken:
                return False
        if entry.type in DEVICE_OPENERS:
            self._devices_due -= 1
        elif entry.type == "PLATFORM_COUNT":
            self._platforms_due = count_in(entry) or 0
        elif entry.type == "DEVICE_COUNT":
            self._platforms_due, self._devices_due = self._platforms_due - 1, count_in(entry) or 0
        self.entries.append(entry)
        return True

    def finish(self) -> Tree[Any]:
        return finish(self._parser)

    def resumes_with(self, run: list[Entry], page: Page, credible: bool) -> bool:
        """Whether a run carries this log on, across the lines that stand between them."""
        first, last = run[0], self.entries[-1]
        between = page.lines[last.last_row + 1 : first.row]
        if first.label.dialect is not self.dialect or len(between) > _LONGEST_BLOCK:
            return False
        if any(chatter.matches(kind, line) for line in between for kind in (chatter.PROMPT, chatter.CLINFO_COMMAND)):
            return False
        elided = any(chatter.matches(chatter.ELISION, line) for line in between)
        unexplained = [
            line
            for line in between
            if not any(chatter.matches(kind, line) for kind in (chatter.ELISION, chatter.DRIVER_MESSAGE))
        ]
        if FENCE in between:
            is_next = 0 < first.label.rank - last.label.rank <= 2 and set(between) == {FENCE}
            return is_next and credible and not self._in_open_block(first)
        if not unexplained and (first.anchored or not self._in_open_block(first)):
            return (
                credible
                or elided
                or len(run) > 1
                or first.wide
                or first.type in _CLOSING_TOKENS
                or self._expects(first)
            )
        if first.type == "ABORT" and any(map(chatter.is_remark, unexplained)):
            return False
        if unexplained and not elided and _jumps_after_a_break(last, first, page):
            return False
        if first.type in _CLOSING_TOKENS or last.type == "PROBE":
            return len(unexplained) < 20 and first.type in _CLOSING_TOKENS
        return self._expects(first) and (
            len(unexplained) <= 2 or (credible and len(run) > 2) or 0 < first.label.rank - last.label.rank <= 2
        )

    def _expects(self, entry: Entry) -> bool:
        block = self._open_block()
        in_device = any(earlier.type in ("FIELD", "IDENTITY", *DEVICE_OPENERS) for earlier in block)
        finished = self.dialect.stem == "devicequery" or any(
            EXTENSIONS in earlier.label.properties for earlier in block
        )
        if entry.type in ("PLATFORM_HEADING", "DEVICE_HEADING") or (
            self.dialect.stem == "list" and entry.type != "FIRST_PLATFORM"
        ):
            return True
        if entry.type in DEVICE_OPENERS:
            return self._devices_due > 0 and (finished or not in_device)
        if entry.type in _PLATFORM_TOKENS:
            announced = self._platforms_due > 0 or entry.type == "DEVICE_COUNT"
            return (finished and announced) if in_device else (announced or not self._in_open_block(entry))
        if not in_device:
            return entry.type == "SHARED_FIELD" or self._devices_due > 0
        is_versioned = "WITH_VERSION" in "".join(entry.label.properties)
        return (entry.type == "FLAG" or not self._in_open_block(entry)) and (
            not finished or self.dialect.stem == "devicequery" or is_versioned
        )

    def _open_block(self) -> list[Entry]:
        """The entries of the last platform or device, newest first."""
        block = []
        for entry in reversed(self.entries[-_LONGEST_BLOCK:]):
            block.append(entry)
            if entry.type in (*DEVICE_OPENERS, "PLATFORM_NAME", "DEVICE_COUNT", "FIRST_PLATFORM", "PLATFORM_HEADING"):
                break
        return block

    def _in_open_block(self, entry: Entry) -> bool:
        return any(earlier.label is entry.label for earlier in self._open_block())


def _jumps_after_a_break(last: Entry, first: Entry, page: Page) -> bool:
    """A new paragraph that goes on far from where the log stopped may quote another machine."""
    is_break = page.blanks_after[last.last_row] > page.blanks_after[max(last.row - 1, 0)]
    return is_break and first.type == "FIELD" and first.label.rank - last.label.rank > _LONGEST_STEP


def count_in(entry: Entry) -> int | None:
    return entry.parts[0] if entry.parts and isinstance(entry.parts[0], int) else None


def find_logs(page: Page) -> Iterator[Log]:
    log: Log | None = None
    for run in runs(Scanner(page).entries(), page):
        credible = is_credible(run, page)
        if not (log and log.resumes_with(run, page, credible)):
            if not credible:
                continue
            if log:
                yield log
            log = None
        for index, entry in enumerate(run):
            if log and log.feed(entry):
                continue
            if log:
                yield log
            log = Log(entry)
            if (index and not is_credible(run[index : index + 50], page)) or not log.feed(entry):
                log = None
    if log:
        yield log
