"""What a comparison is made of: a column for each device."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clparse.diff.slots import Slot
from clparse.fleet.files import short_names
from clparse.matrix.cells import OF_THE_PLATFORM, PRESENT, Cells, Key, device_cells
from clparse.model.facts import DeviceFacts, Known, ReportFacts
from clparse.model.findings import Finding
from clparse.model.hardware.placeholders import placeholders

ABSENT: Cells = {(PRESENT, ""): False}


class Side(NamedTuple):
    """Whose devices they are: a group of nodes, or one log. `lost` says why there is no log."""

    label: str
    members: Sequence[str]
    role: str = ""
    is_whole: bool = True
    lost: str | None = None


@dataclass(frozen=True, kw_only=True)
class Column:
    """One device. Those at one `position` are compared. One without a `device` says that it is gone, or nothing.

    `cells` are shown and `levels` compared. `shown_by` counts the nodes that state a value, where not all do.
    """

    side: int
    position: int
    device: DeviceFacts | None = None
    cells: Cells
    levels: Cells
    shown_by: Mapping[Key, int] = field(default_factory=dict)
    findings: Mapping[Key, Finding] = field(default_factory=dict)


class Comparison(NamedTuple):
    """In steps, a cell is compared with the one before it, and otherwise with its position's first."""

    sides: list[Side]
    columns: list[Column]
    in_steps: bool = False


def column_of(report: ReportFacts, device: DeviceFacts, side: int, position: int) -> Column:
    cells = device_cells(device)
    return Column(side=side, position=position, device=device, cells=cells, levels=levels_of(report, device, cells))


def levels_of(report: ReportFacts, device: DeviceFacts, cells: Cells) -> Cells:
    """Without the figures that mean nothing, or a platform that no count of devices bears out."""
    idle = {*placeholders(device), *(() if isinstance(report.device_list(), Known) else OF_THE_PLATFORM)}
    return {key: value for key, value in cells.items() if key[0] not in idle}


def stand_ins(arrived: Iterable[Slot], gone: Iterable[Slot]) -> dict[Slot, Slot]:
    """A device that came takes the position of one that went, of its own type if there is one."""
    free, newcomers = list(gone), list(arrived)
    taken: dict[Slot, Slot] = {}
    for is_choosy in (True, False):
        for slot in newcomers:
            fitting = (other for other in free if other.type == slot.type or not is_choosy)
            if slot not in taken and (other := next(fitting, None)):
                free.remove(other)
                taken[slot] = other
    return taken


def fingerprint(cells: Cells) -> Hashable:
    return tuple(cells), tuple(cells.values())


def sides_of(reports: Sequence[ReportFacts]) -> list[Side]:
    """Under their hosts' names, or as much of their files' as tells them apart."""
    files = list(dict.fromkeys(report.source.name for report in reports))
    short = dict(zip(files, short_names(files), strict=True))
    names = [report.source.host or short[report.source.name] for report in reports]
    return [Side(name, [name]) for name in names]


def devices_side_by_side(reports: Sequence[ReportFacts]) -> Comparison:
    sides = sides_of(reports)
    columns = [column_of(report, device, side, 0) for side, report in enumerate(reports) for device in report.devices]
    return Comparison(sides, columns)
