"""Words a matrix's headline, groups and events for the text, Markdown and HTML formats."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from clparse.matrix import MOST_PHRASES, NO_DEVICE, Group, Matrix
from clparse.matrix.history import Event
from clparse.matrix.phrases import times
from clparse.model.hardware.releases import driver_release
from clparse.model.host_names import fold
from clparse.model.properties.values import counted

# How the headline counts one, and several.
_EVENT_WORDS = {
    "loss": ("loss", "losses"),
    "gain": ("gain", "gains"),
    "unknown": ("unknown", "unknown"),
    "lost": ("without a log", "without a log"),
}
_NODE_WORDS = {
    "alike": ("", "alike"),
    "differs": ("differs", "differ"),
    "unknown": ("unknown", "unknown"),
    "lost": ("lost", "lost"),
}


class Entry(NamedTuple):
    """One group of nodes, as a line of the summary."""

    status: str
    names: str
    size: int
    reason: str
    short_reason: str  # without the count of further differences, for a page that counts the table's rows
    side: int


class MatrixView:
    """What the formats for people say of a matrix, above its table."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self._groups = matrix.groups or []

    @property
    def tally(self) -> str:
        """The headline, such as "6 nodes: 4 alike, 2 differ"."""
        if self.matrix.events is not None:
            counts = _counts_in_words(Counter(map(self.label, self.matrix.events)), _EVENT_WORDS)
            return f"{counted(len(self.matrix.comparison.sides), 'log')}: {counts or self.matrix.summary[0]}"
        statuses = Counter[str](node.status for node in self.matrix.nodes or ())
        nodes = counted(statuses.total(), "node")
        if statuses.keys() == {"alike"}:
            alike = f"{nodes} alike" if statuses.total() > 1 else nodes
            return alike if self.matrix.comparison.columns else f"{alike}, but {NO_DEVICE}"
        if statuses.total() == len(self._groups) > 2 and statuses.keys() == {"alike", "differs"}:
            return f"{nodes}, no two alike"
        return f"{nodes}: {_counts_in_words(statuses, _NODE_WORDS)}"

    @property
    def leads_with_table(self) -> bool:
        """Whether no group is the usual one, so that the table says more than the differences from the first."""
        are_all_different = bool(self._groups) and all(len(group.members) == 1 for group in self._groups)
        return self.matrix.comparison.is_collection or are_all_different

    @staticmethod
    def label(event: Event) -> str:
        """Return `loss`, `gain`, `unknown` or `lost`. A change that the policy fails is a loss."""
        return {"improvement": "gain", "unknown": "unknown", "lost": "lost"}.get(event.kind, "loss")

    @property
    def entries(self) -> list[Entry]:
        """The groups: lost nodes first, then the reference, then those that are described against it."""
        entries = [self._entry(group, side) for side, group in enumerate(self._groups)]
        return sorted(entries, key=lambda entry: entry.status != "lost")

    def names_in(self, entries: list[Entry]) -> str:
        """List the nodes of some entries."""
        return _listed(name for entry in entries for name in self._groups[entry.side].members)

    def _entry(self, group: Group, side: int) -> Entry:
        names, size = _listed(group.members), len(group.members)
        if group.status == "alike":
            equipment = self._equipment(side)
            return Entry("alike" if size > 1 else "reference", names, size, equipment, equipment, side)
        if lost := self.matrix.comparison.sides[side].lost:
            return Entry("lost", names, size, lost, lost, side)
        first, rest = group.differences[:MOST_PHRASES], group.differences[MOST_PHRASES:]
        return Entry(group.status, names, size, group.reason, "; ".join([*first, "and more"] if rest else first), side)

    def _equipment(self, side: int) -> str:
        devices = [each.device for each in self.matrix.comparison.columns if each.side == side and each.device]
        counts = Counter((device.name, driver_release(device)) for device in devices)
        described = (
            times(count, f"{name}, driver {driver}" if driver else name) for (name, driver), count in counts.items()
        )
        return "; ".join(described) or "no device"

    @property
    def steps(self) -> list[tuple[str, list[Event]]]:
        """The events of each log and device, under a heading. A platform's stand with the log's first device."""
        grouped: dict[str, list[Event]] = {}
        for _, own in groupby(self.matrix.events or (), lambda event: event.log):
            events = list(own)
            first = next((event for event in events if event.device), events[0])
            for event in events:
                grouped.setdefault((event if event.device else first).place(), []).append(event)
        return list(grouped.items())


def _counts_in_words(counts: Counter[str], words: dict[str, tuple[str, str]]) -> str:
    worded = ((counts[key], several if counts[key] > 1 else one) for key, (one, several) in words.items())
    return ", ".join(f"{count} {word}" for count, word in worded if count and word)


def _listed(names: Iterable[str]) -> str:
    """Fold names, with spaces at which a long list can wrap."""
    parts = re.findall(r"(?:[^,\[]|\[[^\]]*\]|\[)+", fold(names))
    return ", ".join(re.sub(r"(.{30}[^,]*,)(?=.{20})", r"\1 ", part) for part in parts)
