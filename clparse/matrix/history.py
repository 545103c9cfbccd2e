"""For logs in driver order, the log in which each capability went or came."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from clparse.diff.devices import Comparer
from clparse.diff.judge import Tolerances
from clparse.hardware.identity import driver_version
from clparse.matrix.facts import Seating
from clparse.model import Device, Report
from clparse.properties import describe


@dataclass(frozen=True, kw_only=True)
class Event:
    log: str
    driver: str
    device: str
    kind: str
    rule: str
    message: str

    def place(self) -> str:
        return f"{self.log}{self.driver and f' (driver {self.driver})'}: {self.device}"


def events(
    names: Sequence[str], reports: Sequence[Report], seating: Seating, tolerances: Tolerances
) -> Iterator[Event]:
    last_known: dict[int, Device] = {}
    absent: set[int] = set()
    seat_names = seating.names()
    for index, (name, report) in enumerate(zip(names, reports, strict=True)):
        present = dict(zip(seating.of_report[index], report.devices, strict=True))
        comparer = Comparer(report, report, tolerances)
        for seat, seat_name in enumerate(seat_names):
            device, before = present.get(seat), last_known.get(seat)
            happened = []
            if device is None:
                if report.complete and seat not in absent:
                    absent.add(seat)
                    happened = [("regression", "device-removed", "device is gone")] if before else []
            else:
                if seat in absent:
                    absent.remove(seat)
                    happened = [("improvement", "device-added", "device appears")]
                found = comparer.devices(before, device) if before else []
                for wanted in ("regression", "improvement"):
                    happened += [(each.kind, each.rule, each.message) for each in found if each.kind == wanted]
                # Steps that are each within the tolerance must add up.
                drifting = [each.property or "" for each in found if each.kind == "change"]
                settled = device.without([name for name in drifting if describe(name).tolerant])
                last_known[seat] = _carried_forward(before, settled)
            driver = driver_version(device) if device else ""
            for kind, rule, message in happened:
                yield Event(log=name, driver=driver, device=seat_name, kind=kind, rule=rule, message=message)


def _carried_forward(before: Device | None, device: Device) -> Device:
    """A log that does not print a property must not hide its loss in the next one that does."""
    if before is None:
        return device
    carried = {name: value for name, value in before.properties.items() if name not in device.failed}
    return replace(device, properties=carried | device.properties, validation=device.validation or before.validation)
