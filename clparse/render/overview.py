"""The result of `show`, as its formats are given it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from clparse.model.facts import Extent, ReportFacts
from clparse.model.findings import Finding
from clparse.model.properties.values import format_ranges

if TYPE_CHECKING:
    from clparse.render.summary import DeviceSummary


class Twins(NamedTuple):
    """Devices of which `show` has the same to say, so that it says it once."""

    device: "DeviceSummary"
    numbers: str  # as "1, 2. ", or empty for the only device
    about: str  # their type, and where each is
    findings: list[Finding]


class Overview(NamedTuple):
    """The result of `show`. `findings` are about the machine and not one device."""

    devices: list["DeviceSummary"]
    findings: list[Finding]
    reports: Sequence[ReportFacts]
    by_node: tuple[list["DeviceSummary"], list[Finding]] | None = None  # of a fleet, before equal ones were grouped
    names: Sequence[str] = ()  # of the properties that were asked for
    missing: Sequence[str] = ()  # why the list of devices is empty or short, for the input or for each node

    @property
    def every_device(self) -> list["DeviceSummary"]:
        """The devices, with those of each node of a fleet apart."""
        return self.by_node[0] if self.by_node else self.devices

    @property
    def twins(self) -> list[Twins]:
        """The devices, with those that read the same together."""
        groups: dict[object, list[DeviceSummary]] = {}
        for device in self.devices:
            faults = [found.message for found in device.findings]
            groups.setdefault((device.name, device.type, *device.rows.items(), *faults), []).append(device)
        return [self._together(group) for group in groups.values()]

    def _together(self, group: list["DeviceSummary"]) -> Twins:
        first = group[0]
        numbers = f"{format_ranges([each.number for each in group])}. " if len(self.devices) > 1 else ""
        lines = [str(each.location.line) for each in group[1:] if each.location.line]
        about = ", ".join(filter(None, (first.type, str(first.location), *lines)))
        # The row for doubles has said this.
        return Twins(first, numbers, about, [found for found in first.findings if found.rule != "fp64-vendor-only"])

    @property
    def caveat(self) -> str:
        """A warning that the logs are not whole, or an empty string."""
        partial = [report for report in self.reports if report.extent is not Extent.WHOLE]
        if not partial:
            return ""
        what = "run left out a driver or a device" if all(each.is_live for each in partial) else "log is incomplete"
        return f"The {what}: what it does not show is unknown."
