"""A report as `diff`, `check` and `show` see it: each answer is known, known in part, or unknown with a reason."""

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from clparse.model import Device, Link, Platform, Queries, Remark, Report, Source
from clparse.model.findings import Location
from clparse.model.links import stderr_of
from clparse.model.properties import CONSTANTS, Value, describe
from clparse.model.properties.values import counted
from clparse.model.tools import tool_of
from clparse.model.variables import DRIVER_VARIABLES

T = TypeVar("T")
_NOWHERE = Source(name="", dialect="")


class Because(Enum):
    """Why a value is unknown."""

    NOT_PRINTED = auto()  # the tool does not ask
    UNANSWERED = auto()  # it asks, but the query failed or the answer is misprinted or redacted
    DAMAGE = auto()  # the text that would say is missing or unsure


class Known(NamedTuple, Generic[T]):
    """A value that is sure."""

    value: T


class AtLeast(NamedTuple, Generic[T]):
    """The part that is shown of a list or a number that may go on."""

    value: T
    reason: str


class Unknown(NamedTuple):
    """No value, with the reason in words."""

    reason: str
    because: Because = Because.DAMAGE


Fact = Known[T] | AtLeast[T] | Unknown


class Extent(Enum):
    """How much of a tool's run a report shows."""

    WHOLE = auto()
    STARTED = auto()  # it starts where the tool does, and does not show everything
    FRAGMENT = auto()


class Facts:
    """What is known of a platform or a device. `known` has the sure values, and `partial` the lower bounds."""

    def __init__(self, block: Queries, source: Source, is_whole: bool) -> None:
        self._block, self._source, self._is_whole = block, source, is_whole
        self.known = block.without(block.assumed).properties
        self.partial = block.at_least or {}
        # What the other side of a diff needs in order to show a cut.
        self.is_reformatted, self.may_be_cut = bool(block.reformatted), block.may_be_cut or []
        self.extension_order = block.extension_order or ""

    def fact(self, name: str) -> Fact[Value]:
        """Return what is known of a property."""
        block = self._block
        if name in self.known:
            return Known(self.known[name])
        if name in self.partial:
            return AtLeast(self.partial[name], block.ambiguous.get(name, "it may go on"))
        if name in block.assumed:
            return Unknown("text is missing nearby, so its line may be another's")
        if name in block.failed:
            return Unknown(f"the query failed: {block.failed[name]}", Because.UNANSWERED)
        if name in block.ambiguous:
            return Unknown(block.ambiguous[name], Because.UNANSWERED if self._is_whole else Because.DAMAGE)
        return Unknown("not shown in this log", Because.NOT_PRINTED if self._is_whole else Because.DAMAGE)

    def whole_value(self, name: str) -> Fact[Value]:
        """Return what `fact` does, except that a bitfield is `AtLeast` if damage may have taken some of its flags."""
        fact = self.fact(name)
        if isinstance(fact, Known) and isinstance(fact.value, dict) and not self._is_whole:
            flags = {constant.name for constant in CONSTANTS.get(describe(name).of, ())}
            if flags - fact.value.keys():
                return AtLeast(fact.value, "the log is incomplete, and does not show every flag")
        return fact

    def is_damaged(self, name: str) -> bool:
        """Return True if a value is not known, and the same log undamaged might have it."""
        fact = self.fact(name)
        if isinstance(fact, AtLeast):
            return not self._is_whole
        return isinstance(fact, Unknown) and fact.because is Because.DAMAGE

    @property
    def mentioned(self) -> list[str]:
        """Every name that the log has a line for, whatever can be said of it."""
        return [*self._block.properties, *self._block.failed, *self._block.ambiguous]

    def number(self, name: str) -> int | None:
        """Return a sure number, or None."""
        return self._block.number(name)

    def text(self, name: str) -> str:
        """Return a sure text, or an empty string."""
        return self._block.text(name)

    def has(self, name: str, item: str) -> bool | None:
        """Return whether a list holds an item or a bitfield a flag, or None if that is unknown."""
        return self._block.has(name, item)

    def failure(self, name: str) -> str | None:
        """Return a query's error, if it surely failed for this platform or device."""
        return None if name in self._block.assumed else self._block.failed.get(name)

    def locate(self, name: str | None = None) -> Location:
        """Return the line of a property, or else the first line of its block or of its report."""
        lines = self._block.lines
        line = lines.get(name or "") or min(lines.values(), default=self._source.first_line)
        return Location(file=self._source.name, line=line)


class PlatformFacts(Facts):
    """What is known of a platform."""

    @property
    def name(self) -> str:
        return self.text("CL_PLATFORM_NAME")


class DeviceFacts(Facts):
    """What is known of a device. `ordinal` counts a report's devices from 1, and `position` a platform's from 0."""

    def __init__(
        self,
        device: Device,
        source: Source = _NOWHERE,
        platform: PlatformFacts | None = None,
        place: tuple[int, int] = (1, 0),
    ) -> None:
        super().__init__(device, source, device.complete)
        self.platform = platform or PlatformFacts(Queries(properties={}), source, is_whole=False)
        self.ordinal, self.position = place
        self.name = device.name
        self.validation, self.benchmark = device.validation or {}, device.benchmark or {}
        self.image_formats = device.image_formats
        self.remarks = device.unrecognized

    def fact(self, name: str) -> Fact[Value]:
        """Return what is known of a property of the device or of its platform."""
        return self.platform.fact(name) if name.startswith("CL_PLATFORM_") else super().fact(name)

    def locate(self, name: str | None = None) -> Location:
        """Return the line of a property of the device or of its platform."""
        return self.platform.locate(name) if name in self.platform.known else super().locate(name)


class ReportFacts:
    """What is known of one report. An ignored device is left out, and the others keep their numbers."""

    def __init__(self, report: Report, ignores: Callable[[str], bool] = lambda _: False) -> None:
        self._report, self._tool = report, tool_of(report.source.dialect)
        self.source, self.aborted, self.messages = report.source, report.aborted, report.messages
        self.gaps = report.notes  # in words, for a person
        self.is_live = report.environment is not None
        # A snapshot of 0.2 may hold other programs' secrets, which no report may repeat.
        recorded = report.environment.variables if report.environment else {}
        self.variables = {name: value for name, value in recorded.items() if name in DRIVER_VARIABLES}
        self.links = (report.environment and report.environment.links) or []
        # The ICD loader's name and version, or nothing.
        name, version = report.loader.get("CL_ICDL_NAME"), report.loader.get("CL_ICDL_VERSION")
        self.loader = f"{name} {version}" if name and version else ""
        # The one vendor whose devices the tool can see, or nothing for all.
        self.scope = self._tool.sees
        # Another program's listing, which may leave devices out and yields to any log of clinfo's kind.
        self.is_listing = bool(self._tool.lists)
        self.agents = [
            DeviceFacts(agent, report.source, None, (number, number - 1))
            for number, agent in enumerate(report.agents or (), 1)
            if not ignores(agent.name)
        ]
        self.platforms: list[PlatformFacts] = []
        self.devices: list[DeviceFacts] = []
        self.ignored: list[int] = []
        self._shown: dict[PlatformFacts, tuple[Platform, list[DeviceFacts]]] = {}
        for platform in report.platforms:
            self.platforms.append(facts := PlatformFacts(platform, report.source, report.complete))
            self._shown[facts] = platform, []
            for position, device in enumerate(platform.devices):
                place = len(self.devices) + len(self.ignored) + 1, position
                if ignores(device.name):
                    self.ignored.append(place[0])
                    continue
                # Where a device's lines may be two devices', so may the platform above them.
                host = None if device.assumed and len(report.platforms) > 1 else facts
                self.devices.append(DeviceFacts(device, report.source, host, place))
                self._shown[facts][1].append(self.devices[-1])

    @property
    def extent(self) -> Extent:
        if self._report.complete:
            return Extent.WHOLE
        return Extent.FRAGMENT if self._report.platform_count is None else Extent.STARTED

    @property
    def driver_faults(self) -> list[Link]:
        """The links at which a registered driver fails: it does not load, is hidden, or cannot write its cache."""
        return [link for link in self.links if link.status == "fault" and link.step in ("driver", "variable", "cache")]

    @property
    def own_kernels(self) -> set[str]:
        """The ids of the user's kernels that were run on any device."""
        return {name for device in self.devices for name, outcome in device.validation.items() if outcome.program}

    @property
    def remarks(self) -> list[Remark]:
        """Return what drivers printed, the lines that are no property and the failed queries, in the text's order."""
        report = self._report
        said = [Remark(text=line) for link in self.links for line in stderr_of(link)]
        said += [*report.messages, *filter(None, [report.aborted])]
        for device in report.devices:
            said += device.unrecognized
            said += [Remark(line=device.lines.get(name), text=error) for name, error in device.failed.items()]
            said += [Remark(text=each.detail) for each in (device.validation or {}).values() if each.broken]
        return sorted(said, key=lambda remark: remark.line or 0)

    def locate(self, remark: Remark | None = None) -> Location:
        """Return the line of a remark, or else the report's first line."""
        return Location(file=self.source.name, line=remark.line if remark else self.source.first_line)

    def platform_list(self) -> Fact[list[PlatformFacts]]:
        """Return the platforms: `AtLeast` if the log counts more, and `Unknown` if it has no count."""
        if self.is_listing:
            return AtLeast(self.platforms, "this program's listing need not show all that OpenCL has")
        count = self._report.platform_count
        counts_only_devices = self._tool.counts == {"devices"} and len(self.platforms) == 1 and count is None
        if self._report.complete or count == len(self.platforms) or counts_only_devices:
            return Known(self.platforms)
        if count is None:
            return Unknown("the log does not say how many platforms there are")
        return AtLeast(self.platforms, f"the log counts {counted(count, 'platform')}, and does not show them all")

    def devices_on(self, platform: PlatformFacts) -> list[DeviceFacts]:
        """Return the devices that are shown on a platform."""
        return self._shown[platform][1]

    def unshown_on(self, platform: PlatformFacts) -> Fact[int]:
        """Return how many of a platform's devices are not shown."""
        block = self._shown[platform][0]
        if self._report.complete:
            return Known(0)
        if block.device_count is None:
            return Unknown("the log does not say how many devices there are")
        unsure = [each for each in block.devices if each.assumed or self._may_stand_past_an_elision]
        return Known(max(block.device_count - len(block.devices), 0) + len(unsure))

    @cached_property
    def _may_stand_past_an_elision(self) -> bool:
        """Return True if a gap may hide a platform's name, so that a device stands under an earlier platform.

        Stored snapshots may have that. Any note on the report says that there is a gap.
        """
        platforms = self._report.platforms
        has_short_count = any(each.device_count != len(each.devices) for each in platforms)
        return bool(self._report.notes) and len(platforms) > 1 and has_short_count

    def device_list(self) -> Fact[list[DeviceFacts]]:
        """Return all devices that the tool can see, with the same three answers as `platform_list`."""
        platforms = self.platform_list()
        unshown = [self.unshown_on(platform) for platform in self.platforms]
        if isinstance(platforms, Known) and all(each == Known(0) for each in unshown):
            return Known(self.devices)
        if isinstance(platforms, AtLeast):
            return AtLeast(self.devices, platforms.reason)
        is_short = any(isinstance(each, Known) and each.value for each in unshown)
        is_roster_cut = self.extent is Extent.STARTED and not all(map(self.devices_on, self.platforms))
        if is_short or is_roster_cut:
            return AtLeast(self.devices, "the log does not show every device")
        return Unknown("the log does not say how many devices there are")

    def is_empty(self, platform: PlatformFacts) -> bool:
        """Return True if a platform surely has no device, ignored or not."""
        return self._shown[platform][0].device_count == 0

    @property
    def found_nothing(self) -> bool:
        """Whether the run surely found no device: no platform is missing from the log, and each is empty."""
        platforms = self.platform_list()
        is_all = not isinstance(platforms, AtLeast) and not self.ignored
        return is_all and (platforms == Known([]) or bool(self.platforms)) and all(map(self.is_empty, self.platforms))

    @property
    def breaks_off(self) -> bool:
        """Whether the text stops within the log's last line, as JSON shows by its open brackets."""
        last_line = self.source.last_line
        return any(each.kind == "elided" and each.line == last_line for each in self._report.omissions or ())

    @property
    def shows_more_than_it_counts(self) -> bool:
        """Whether the log has more platforms than its own count, as when a stretch was pasted twice."""
        count = self._report.platform_count
        return count is not None and len(self.platforms) > count

    @property
    def may_repeat_names(self) -> bool:
        """Whether one platform or device may show as two, as in a filtered log of a tool that repeats names."""
        return self.is_listing or ("platforms" in self._tool.counts and self._report.platform_count is None)

    def stopped_at_its_kernel(self) -> DeviceFacts | None:
        """Return the device in which the text stops, if that is where the tool builds a kernel."""
        report = self._report
        last = report.devices[-1] if self.devices and self.devices[-1].ordinal == len(report.devices) else None
        if not last or last.complete or report.notes or report.aborted or not report.platform_count:
            return None
        stops_there = any(last.lines.get(name) == report.source.last_line for name in self._tool.builds_after)
        return self.devices[-1] if stops_there and len(set(last.lines.values())) > 12 else None
