"""What a comparison is made of: a column for each device."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from clparse.diff.tolerances import Tolerances
from clparse.diff.traits import Candidate
from clparse.fleet.files import short_names
from clparse.matrix.cells import OF_THE_PLATFORM, PRESENT, Cells, Key, device_cells
from clparse.model.facts import DeviceFacts, Known, ReportFacts
from clparse.model.findings import Finding
from clparse.model.hardware.identity import stable_name
from clparse.model.hardware.placeholders import placeholders

ABSENT: Cells = {(PRESENT, ""): False}


class Side(NamedTuple):
    """The owner of some columns: a group of nodes, or one log. `lost` says why there is no log."""

    label: str
    members: Sequence[str]
    role: str = ""
    is_whole: bool = True
    lost: str | None = None


@dataclass(frozen=True, kw_only=True)
class Column:
    """One device of one side. A column without a `device` says that it is gone, or that the log does not show it."""

    side: int  # the index of its `Side`
    position: int  # shared by the columns that are the same device, or stand in its place, on other sides
    device: DeviceFacts | None = None
    cells: Cells  # as they are shown
    compared: Cells  # without figures that mean nothing, and with values that are within the tolerance made equal
    shown_by: Mapping[Key, int] = field(default_factory=dict)  # how many of a group's nodes state a value, if not all
    # In a sequence: for each earlier side that `diff` compared it with, the finding about each row.
    findings: Mapping[int, Mapping[Key, Finding]] = field(default_factory=dict)

    @cached_property
    def model(self) -> str:
        """The device's name without what drivers add to it, or an empty string if it is unknown."""
        if not self.device:
            return ""
        return stable_name(self.device.text("CL_DEVICE_NAME"))


class Comparison(NamedTuple):
    """Devices side by side. A cell is compared with the first that has a value at its column's position."""

    sides: list[Side]
    columns: list[Column]
    tolerances: Tolerances = Tolerances()
    is_sequence: bool = False  # the sides follow one another, and a cell is compared with the one before it
    is_collection: bool = False  # the machines are unrelated, so the positions of their devices mean nothing


def column_of(report: ReportFacts, device: DeviceFacts, side: int, position: int) -> Column:
    """Return the column for one device of one report."""
    cells = device_cells(device)
    compared = comparable_cells(report, device, cells)
    return Column(side=side, position=position, device=device, cells=cells, compared=compared)


def comparable_cells(report: ReportFacts, device: DeviceFacts, cells: Cells) -> Cells:
    """Copy the cells, without figures that mean nothing, or a platform that no count of devices confirms."""
    left_out = list(placeholders(device))
    if not isinstance(report.device_list(), Known):
        left_out += OF_THE_PLATFORM
    comparable = cells.copy()
    for name in left_out:
        comparable.pop((name, ""), None)
    return comparable


def replacements(arrived: Iterable[Candidate], gone: Iterable[Candidate]) -> dict[Candidate, Candidate]:
    """Map each device that came to one that went, of its own type if there is one."""
    free, newcomers = list(gone), list(arrived)
    taken: dict[Candidate, Candidate] = {}
    for must_match_type in (True, False):
        for candidate in newcomers:
            fitting = (other for other in free if other.type == candidate.type or not must_match_type)
            if candidate not in taken and (other := next(fitting, None)):
                free.remove(other)
                taken[candidate] = other
    return taken


def fingerprint(cells: Cells) -> Hashable:
    """Return a dictionary key that is equal for the same cells in the same order."""
    return tuple(cells), tuple(cells.values())


def sides_of(reports: Sequence[ReportFacts]) -> list[Side]:
    """Return a side for each report, named after its host or as much of its file's name as tells it apart."""
    files = list(dict.fromkeys(report.source.name for report in reports))
    short = dict(zip(files, short_names(files), strict=True))
    names = [report.source.host or short[report.source.name] for report in reports]
    return [Side(name, [name]) for name in names]


def devices_side_by_side(reports: Sequence[ReportFacts]) -> Comparison:
    """Return a comparison of all the devices in some reports with each other."""
    columns = [column_of(report, device, side, 0) for side, report in enumerate(reports) for device in report.devices]
    return Comparison(sides_of(reports), columns, is_collection=True)
