"""What a parser saw, before anything is believed. `settle` turns a `Draft` into a `Report`."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from clparse.model import Remark, Source
from clparse.model.properties import Value
from clparse.parse.crashes import Crash
from clparse.parse.dialects import Dialect, Label
from clparse.parse.paste.page import GapKind


class Doubt(NamedTuple):
    """Why a value as it was read may not be the driver's."""

    reason: str
    is_damage: bool = True  # false where an untouched log has it too
    is_partial: bool = False  # what was read is true, and there may be more


CLIPPED = Doubt("the end of the line is missing", is_partial=True)
CUT = Doubt("the text stops in or right after this value", is_partial=True)
OPEN = Doubt("the list may go on", is_partial=True)
INTERRUPTED = Doubt("other text interrupts the list")
WRAPPED = Doubt("the next line may be the rest of this text")
ENDLESS = Doubt("nothing shows where this value ends")
TRAILED = Doubt("other text trails the log's lines, and may be part of this value")
ODD = Doubt("it does not look like a driver's value, and the log is not as its tool printed it")
DISAGREES = Doubt("the log says this twice, and the two differ")
DISORDERED = Doubt("the lines are not in their tool's order, so this one may be another's")
INTERLEAVED = Doubt("the lines of two runs are mixed, and no tag tells them apart")
SIDE_BY_SIDE = Doubt("two logs, or two parts of one, stand side by side")
GARBLED = Doubt("many lines of the log are garbled")
FILTERED = Doubt("the log is filtered, so lines of this value may be missing or another's")
MISSHAPEN = Doubt("not every part of the value is shown")
CONTRADICTED = Doubt("two lines disagree", is_damage=False)
HIDDEN = Doubt("the text is redacted", is_damage=False)
SHORTENED = Doubt("the tool shortened this list", is_damage=False)
MERGED = Doubt("a JSON tool kept only one of the versions that clinfo prints", is_damage=False, is_partial=True)
UNREADABLE = Doubt("its value is not understood", is_damage=False)


class Block:
    """A platform or a device. `start` and `end` are offsets in the page."""

    def __init__(self, *, is_device: bool = False, is_headless: bool = False, is_described: bool = False) -> None:
        self.is_device, self.is_headless = is_device, is_headless
        self.start = self.end = 0
        self.labels: list[Label] = []
        self.values: dict[str, Value] = {}
        self.failed: dict[str, str] = {}
        self.doubts: dict[str, Doubt] = {}
        self.lines: dict[str, int] = {}
        self.spread: set[str] = set()  # values that are printed over several lines
        self.may_be_cut: set[str] = set()  # values whose end nothing confirms
        self.extension_order = ""
        self.unrecognized: list[Remark] = []
        # Platforms only.
        self.devices: list[Block] = []
        self.device_count: int | None = None
        self.is_described = is_described  # its own properties are printed, and not only its name above its devices
        self.roster_at = 0  # where its name or its count stands above its devices

    def copy(self) -> "Block":
        """Return a block that shares nothing that can change with this one."""
        twin = Block()
        vars(twin).update(_with_copies(vars(self)))
        twin.values, twin.devices = _with_copies(self.values), [device.copy() for device in self.devices]
        return twin

    def read(self, name: str, value: Value, line: int) -> None:
        """Record a value. If the block already has another, that is a doubt."""
        if self.values.setdefault(name, value) != value:
            self.doubts[name] = CONTRADICTED
        if name in self.failed:
            del self.failed[name]
        self.lines.setdefault(name, line)

    def fail(self, name: str, error: str, line: int) -> None:
        """Record that a query failed, unless another line gave its value."""
        if name not in self.values:
            self.failed[name], self.lines[name] = error, line

    def doubt(self, name: str, doubt: Doubt, line: int) -> None:
        """Record why a value is unsure."""
        self.doubts[name] = doubt
        self.lines.setdefault(name, line)


class Loss(NamedTuple):
    """A gap in a log, at an offset in the page and a line of the user's file."""

    kind: GapKind
    at: int
    line: int


@dataclass(kw_only=True, eq=False, repr=False)
class Draft:
    """One log, with what stands around it."""

    dialect: Dialect
    source: Source
    platforms: list[Block]
    platform_count: int | None = None
    loader: dict[str, Value] = field(default_factory=dict)
    losses: list[Loss] = field(default_factory=list)
    is_exact: bool = True  # the lines are as their tool printed them
    has_lost_underscores: bool = False  # Markdown took them for emphasis
    doubt: Doubt | None = None  # one that bears on every value
    has_first_heading: bool = False
    has_trailer: bool = False  # what the tool prints after its last device
    has_command: bool = False  # the shell's line that ran the tool stands above
    has_prompt: bool = False  # the shell's next prompt stands below
    aborted: Remark | None = None
    is_only_an_error: bool = False  # and one that no other program prints
    crash: Crash | None = None
    messages: list[Remark] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        """Each platform, followed by its devices."""
        return [block for platform in self.platforms for block in (platform, *platform.devices)]

    def copy(self) -> "Draft":
        """Return a draft that shares nothing that can change with this one."""
        twin = Draft(**_with_copies(vars(self)))
        twin.platforms = [platform.copy() for platform in self.platforms]
        return twin


def _with_copies(values: dict[str, Any]) -> dict[str, Any]:
    """Return a dictionary with a copy of each list, set and dictionary in it. The values in those never change."""
    return {name: value.copy() if type(value) in (list, set, dict) else value for name, value in values.items()}
