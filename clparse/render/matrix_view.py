"""What the formats for people say of a matrix."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from clparse.matrix import NO_DEVICE, Group, Matrix
from clparse.matrix.history import Event
from clparse.model.hardware.releases import driver_release
from clparse.model.host_names import fold
from clparse.model.properties.values import counted
from clparse.render.table import ComparisonTable, lay_out


class Entry(NamedTuple):
    """One group. `side` is its place in the comparison."""

    status: str
    names: str
    size: int
    reason: str
    differences: list[str]
    side: int


class MatrixView:
    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self._groups = matrix.groups or []

    @cached_property
    def table(self) -> ComparisonTable:
        return lay_out(self.matrix.comparison, self.matrix.everything)

    @property
    def tally(self) -> str:
        return self._of_the_nodes() if self.matrix.events is None else self._of_the_events(self.matrix.events)

    def _of_the_events(self, events: list[Event]) -> str:
        counts = Counter(map(self.label, events))
        plurals = {"loss": "losses", "gain": "gains"}
        words = {"loss": "loss", "gain": "gain", "unknown": "unknown", "lost": "without a log"}
        parts = [
            f"{count} {plurals.get(label, word) if count > 1 else word}"
            for label, word in words.items()
            if (count := counts[label])
        ]
        return f"{counted(len(self.matrix.comparison.sides), 'log')}: {', '.join(parts) or self.matrix.summary[0]}"

    @staticmethod
    def label(event: Event) -> str:
        """A change that the policy fails is a loss."""
        return {"improvement": "gain", "unknown": "unknown", "lost": "lost"}.get(event.kind, "loss")

    def _of_the_nodes(self) -> str:
        counts = Counter(node.status for node in self.matrix.nodes or ())
        nodes = counted(counts.total(), "node")
        if counts.keys() == {"alike"}:
            return nodes + " alike" * (counts.total() > 1) + f", but {NO_DEVICE}" * (NO_DEVICE in self.matrix.summary)
        if counts.total() == len(self._groups) > 2 and counts.keys() == {"alike", "differs"}:
            return f"{nodes}, no two alike"
        words = {"differs": "differ" + "s" * (counts["differs"] == 1)}
        parts = [
            f"{count} {words.get(status, status)}"
            for status in ("alike", "differs", "unknown", "lost")
            if (count := counts[status]) > (status == "alike")
        ]
        return f"{nodes}: {', '.join(parts)}"

    @property
    def entries(self) -> list[Entry]:
        """Lost nodes first, then the reference, which the rest are described against."""
        entries = [self._entry(group, side) for side, group in enumerate(self._groups)]
        return sorted(entries, key=lambda entry: entry.status != "lost")

    def names_in(self, entries: list[Entry]) -> str:
        return _listed(name for entry in entries for name in self._groups[entry.side].members)

    def _entry(self, group: Group, side: int) -> Entry:
        status, reason = str(group.status), self.matrix.comparison.sides[side].lost or group.reason
        if status == "alike":
            status, reason = "alike" if group.members[1:] else "reference", self._equipment(side)
        return Entry(status, _listed(group.members), len(group.members), reason, group.differences, side)

    def _equipment(self, side: int) -> str:
        devices = [each.device for each in self.matrix.comparison.columns if each.side == side and each.device]
        counts = Counter((device.name, driver_release(device)) for device in devices)
        described = (
            f"{count} x " * (count > 1) + name + f", driver {driver}" * bool(driver)
            for (name, driver), count in counts.items()
        )
        return "; ".join(described) or "no device"

    @property
    def steps(self) -> list[tuple[str, list[Event]]]:
        """The events of each log and device. Those of a platform stand with the log's first device."""
        grouped: dict[str, list[Event]] = {}
        for _, own in groupby(self.matrix.events or (), lambda event: event.log):
            events = list(own)
            first = next((event for event in events if event.device), events[0])
            for event in events:
                grouped.setdefault((event if event.device else first).place(), []).append(event)
        return list(grouped.items())


def _listed(names: Iterable[str]) -> str:
    """Folded, with spaces at which a long list can wrap."""
    parts = re.findall(r"(?:[^,\[]|\[[^\]]*\]|\[)+", fold(names))
    return ", ".join(re.sub(r"(.{30}[^,]*,)(?=.{20})", r"\1 ", part) for part in parts)
