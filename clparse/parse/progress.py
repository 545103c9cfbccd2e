"""Tracks how far a tool has got, by its counts and the order of its labels: what a grammar cannot keep track of."""

from clparse.parse.dialects import Dialect, Label
from clparse.parse.entry import Entry

DEVICE_OPENERS = ("DEVICE_NAME", "DEVICE_TYPE", "DEVICE_HEADING", "DEVICE", "FIRST_DEVICE", "LAST_DEVICE")
_PLATFORM_OPENERS = ("PLATFORM_NAME", "PLATFORM_PROFILE")
_MEMBERS = ("FIELD", "HEADING", "PLATFORM_FIELD", "SHARED_FIELD")
_OF_A_DEVICE = ("FIELD", "HEADING", *DEVICE_OPENERS)
_SHORT_FRAGMENT = 12


class Progress:
    """The block that a tool is printing, and how many platforms and devices it has yet to print."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._platforms_due = self._devices_due = 0
        self._open_block(is_headless=True)

    def _open_block(self, is_headless: bool) -> None:
        self._seen: set[Label] = set()
        self._last: Entry | None = None
        self._order = 0
        self._is_headless, self._in_device = is_headless, False

    def advance(self, entry: Entry) -> None:
        """Note an entry that the log has taken."""
        if entry.type == "FLAG":
            return
        if entry.type not in _MEMBERS:
            self._open_block(is_headless=False)
            self._count(entry)
        self._in_device = self._in_device or entry.type in _OF_A_DEVICE
        self._seen.add(entry.label)
        self._last, self._order = entry, entry.label.order or self._order

    def _count(self, entry: Entry) -> None:
        if entry.type == "PLATFORM_COUNT":
            self._platforms_due = entry.count or 0
        elif entry.type == "DEVICE_COUNT":
            self._platforms_due, self._devices_due = self._platforms_due - 1, entry.count or 0
        elif entry.type in DEVICE_OPENERS:
            self._devices_due -= 1

    def pass_gap(self, joins: bool) -> None:
        """Note a gap. Unless what follows `joins` the open block, another has begun."""
        if not joins:
            self._open_block(is_headless=True)

    def starts_over(self, entry: Entry) -> bool:
        """Return True if an entry is another block's, though no line opens that block."""
        last = self._last
        if entry.type not in _MEMBERS or last is None:
            return False
        if entry.label is last.label and entry.parts == last.parts and len(self._seen) > _SHORT_FRAGMENT:
            return False  # A line that was pasted twice.
        # Releases and people move lines about, so order tells only in a grep of several blocks.
        is_a_grep = self._is_headless and (entry.recurs or last.recurs)
        return self._repeats(entry) or (is_a_grep and self._goes_back(entry))

    def can_resume_with(self, entry: Entry) -> bool:
        """Return True if an entry can be more of the open block, whatever is missing between."""
        is_of_its_kind = entry.type == "SHARED_FIELD" or self._in_device != (entry.type == "PLATFORM_FIELD")
        is_member = entry.type in _MEMBERS and is_of_its_kind and not (self._repeats(entry) or self._goes_back(entry))
        return self._last is not None and (is_member or entry.type == "FLAG")

    def awaits(self, entry: Entry) -> bool:
        """Return True if the tool could have printed this entry next."""
        if entry.type in _MEMBERS:
            skips = any(self._order < milestone < entry.label.order for milestone in self._dialect.milestones)
            return self.can_resume_with(entry) and not skips
        is_unfinished = self._in_device and any(milestone > self._order for milestone in self._dialect.milestones)
        if entry.type in DEVICE_OPENERS and self._dialect.counts:
            return self._devices_due > 0 and not is_unfinished
        if entry.type in _PLATFORM_OPENERS and self._dialect.counts:
            return self._platforms_due > 0 and not is_unfinished
        return True

    def _repeats(self, entry: Entry) -> bool:
        return entry.label in self._seen or (self._last is not None and entry.tag != self._last.tag)

    def _goes_back(self, entry: Entry) -> bool:
        return 0 < entry.label.order < self._order
