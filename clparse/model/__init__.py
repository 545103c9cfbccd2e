"""The one schema that every log and live driver is read into."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from clparse.model.defects import Defect, Grade
from clparse.model.programs import Program
from clparse.model.properties import Value, describe
from clparse.model.properties.values import counted, holds

Status = Literal["pass", "fail", "crash", "timeout", "unsupported"]
# Its key in `failed`.
IMAGE_FORMATS = "clGetSupportedImageFormats"


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where a report came from. A live report has no lines, and only a node of a fleet has a `host`."""

    name: str
    dialect: str
    first_line: int | None = None
    last_line: int | None = None
    host: str | None = None


@dataclass(frozen=True, kw_only=True)
class LostNode:
    """A node of a fleet that was named, at this line of this file, and gave no log."""

    host: str
    reason: str
    file: str
    line: int | None = None


@dataclass(frozen=True, kw_only=True)
class Remark:
    """A line that is no property: an unknown label, a build log or a message from the driver."""

    line: int | None = None
    text: str


OmissionKind = Literal["elided", "unmarked", "filtered", "shortened", "clipped", "ends-early", "lacks-lines"]
_OMISSION_NOTES: dict[OmissionKind, str] = {
    "elided": "text is left out at line {}",
    "unmarked": "lines are missing before line {}",
    "filtered": "the command at line {} filters the output",
    "shortened": "the command at line {} shows only a part of the output",
    "clipped": "the end of the command at line {} is missing",
    "ends-early": "the output ends early, at line {}, and the shell's prompt follows",
    "lacks-lines": "lines that the tool always prints are missing",
}


@dataclass(frozen=True, kw_only=True)
class Omission:
    """A place where a log lacks text. A report's `notes` say the same in words."""

    kind: OmissionKind
    line: int | None = None

    def __str__(self) -> str:
        return _OMISSION_NOTES[self.kind].format(self.line)


@dataclass(frozen=True, kw_only=True)
class Validation:
    """The outcome of one validation check. One that is made of many cases names those that failed or did not run."""

    status: Status
    advertised: bool
    detail: str = ""
    grade: Grade | None = None  # of its worst defect
    defects: list[Defect] | None = None  # worst first; the user's own kernels have none
    failures: dict[str, str] | None = None
    untested: list[str] | None = None
    selected: list[str] | None = None  # the only cases that were asked for, by `--only BUILT-IN`
    standards: list[str] | None = None  # the values of -cl-std that the compiler takes, such as "CL1.2"
    program: Program | None = None
    error: Literal["build", "call"] | None = None  # why it failed before it had a result to compare
    limit: str | None = None  # the user's own limit that may have stopped it, such as "--timeout 2"

    @property
    def has_failed(self) -> bool:
        """Whether an advertised feature failed, or the driver crashed or hung, with no limit to excuse it."""
        return not self.limit and (self.status in ("crash", "timeout") or (self.advertised and self.status == "fail"))

    @property
    def broken(self) -> bool:
        """Whether it failed in what the specification demands, on ordinary inputs. Only that fails a run."""
        return self.has_failed and self.grade in (None, "ordinary")


@dataclass(frozen=True, kw_only=True)
class ImageFormats:
    """Formats, such as "CL_RGBA CL_FLOAT", that serve the same uses, such as "write 2D"."""

    uses: list[str]
    formats: list[str]


@dataclass(frozen=True, kw_only=True)
class Queries:
    """Answers to OpenCL queries. A name that is absent from `properties` is unknown, never zero or false.

    `assumed` names what the text shows without making sure of it, such as the values around an elision, which may
    be two devices'. No verdict rests on them. `at_least` holds the part that is shown of a list or number that is cut.

    The last three fields let `diff` tell a loss from a cut. `reformatted` says that the log is not in its tool's exact
    layout, `may_be_cut` names the values whose end it does not confirm, and `extension_order` is the list as printed.
    """

    properties: dict[str, Value]
    failed: dict[str, str] = field(default_factory=dict)
    ambiguous: dict[str, str] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)
    at_least: dict[str, Value] | None = None
    lines: dict[str, int] = field(default_factory=dict)
    reformatted: bool | None = None
    may_be_cut: list[str] | None = None
    extension_order: str | None = None

    def without(self, names: Collection[str]) -> Self:
        """Return a copy that lacks these properties."""
        if not names:
            return self
        return replace(self, properties={name: value for name, value in self.properties.items() if name not in names})

    def number(self, name: str) -> int | None:
        """Return a number, or None where it is unknown or only assumed."""
        value = self._sure(name)
        return value if isinstance(value, int) else None

    def text(self, name: str) -> str:
        """Return a text, or an empty string where it is unknown or only assumed."""
        value = self._sure(name)
        return value if isinstance(value, str) else ""

    def has(self, name: str, item: str) -> bool | None:
        """Return whether a list holds an item, at any version and in any case, or a bitfield a flag, or None."""
        if (value := self._sure(name)) is not None:
            return holds(describe(name), value, item)
        part = (self.at_least or {}).get(name)
        return (part is not None and holds(describe(name), part, item)) or None

    def _sure(self, name: str) -> Value | None:
        return None if name in self.assumed else self.properties.get(name)


@dataclass(frozen=True, kw_only=True, repr=False)
class Device(Queries):
    """One device. `complete` says that its own block is whole, even if the report is not."""

    complete: bool = False
    unrecognized: list[Remark] = field(default_factory=list)
    validation: dict[str, Validation] | None = None
    benchmark: dict[str, float] | None = None
    image_formats: list[ImageFormats] | None = None

    @property
    def name(self) -> str:
        names = ("CL_DEVICE_NAME", "HSA_AGENT_NAME", "CL_DEVICE_BOARD_NAME_AMD")
        return next(filter(None, map(self.text, names)), "unnamed device")

    def __repr__(self) -> str:
        return f"<Device {self.name!r}: {len(self.properties)} properties>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Platform(Queries):
    """One platform. `device_count` is what the tool announced, which a cut log may not live up to."""

    device_count: int | None = None
    devices: list[Device]

    @property
    def name(self) -> str:
        return self.text("CL_PLATFORM_NAME")

    def __repr__(self) -> str:
        return f"<Platform {self.name!r}: {counted(len(self.devices), 'device')}>"


LinkStatus = Literal["ok", "warning", "fault", "skipped"]
Failure = Literal["timeout", "crash", "no-memory"]


@dataclass(frozen=True, kw_only=True)
class Link:
    """One link of the chain from a GPU to an application, as it was found.

    `path` is a loader's or a driver's library, or the place that a loader reads. `platforms` counts their devices.
    A loader has a `release`, and the `versions` of its platforms. `failure` says how loading the library went wrong,
    where it hung, crashed or could not be mapped into memory. `kind` and `values` are what `text` says, for programs.
    """

    step: str
    subject: str
    status: LinkStatus
    text: str
    path: str | None = None
    release: str | None = None
    platforms: dict[str, int] | None = None
    versions: list[str] | None = None
    failure: Failure | None = None
    kind: str | None = None
    values: dict[str, str] | None = None


@dataclass(frozen=True, kw_only=True)
class Environment:
    """The machine of a live report. `host` and `time` are empty unless the user asked for them."""

    host: str
    time: str
    system: str
    variables: dict[str, str]
    links: list[Link] | None = None
    timeout: float | None = None  # the seconds that each step was allowed


@dataclass(frozen=True, kw_only=True, repr=False)
class Report:
    """One run of a tool, or one look at a live machine."""

    source: Source
    complete: bool
    platform_count: int | None = None
    platforms: list[Platform]
    loader: dict[str, str] = field(default_factory=dict)
    aborted: Remark | None = None
    messages: list[Remark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    omissions: list[Omission] | None = None
    environment: Environment | None = None
    # GPUs as the runtime beneath OpenCL sees them. They are not `devices`: OpenCL may offer none of them.
    agents: list[Device] | None = None

    @property
    def devices(self) -> list[Device]:
        return [device for platform in self.platforms for device in platform.devices]

    def __repr__(self) -> str:
        name, state = self.source.host or self.source.name, "" if self.complete else ", incomplete"
        return f"<Report {name!r}: {counted(len(self.devices), 'device')}{state}>"


def map_devices(report: Report, change: Callable[[Device], Device]) -> Report:
    """Return a copy of a report with each device replaced by what `change` makes of it."""
    platforms = [replace(each, devices=list(map(change, each.devices))) for each in report.platforms]
    return replace(report, platforms=platforms)
