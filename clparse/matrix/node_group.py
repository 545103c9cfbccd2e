"""A group of nodes that are alike."""

from collections import Counter
from functools import cached_property
from typing import Any

from clparse.diff.traits import Candidate
from clparse.matrix.cells import FAILED, Cells, Key, Span
from clparse.model.facts import Extent, ReportFacts


class NodeGroup:
    """Nodes whose devices compare equal. `report` is one node's, and stands for all."""

    def __init__(self, report: ReportFacts, compared: list[Cells]) -> None:
        self.report, self.is_whole = report, report.extent is Extent.WHOLE
        self.nodes: list[int] = []  # their indexes in the fleet
        self.has_platform = False  # on any of them
        self.candidates = [Candidate(device) for device in report.devices]
        for candidate in self.candidates:
            # Addresses tell one machine's GPUs apart, and mean nothing between machines.
            candidate.addresses = {}
        self.compared = dict(zip(self.candidates, compared, strict=True))
        # For each device, the nodes' own cells, with the number of nodes that have them.
        self._readings: dict[Candidate, list[tuple[Cells, int]]] = {candidate: [] for candidate in self.candidates}

    def add(self, nodes: list[int], report: ReportFacts, cells: list[Cells]) -> None:
        """Add the nodes of one report, whose devices are in the same order as this group's."""
        self.nodes += nodes
        self.has_platform |= bool(report.platforms)
        for candidate, own in zip(self.candidates, cells, strict=True):
            self._readings[candidate].append((own, len(nodes)))

    def absorb(self, other: "NodeGroup", partners: dict[Candidate, Candidate]) -> None:
        """Add the nodes of another group. `partners` maps its devices to this group's."""
        self.nodes += other.nodes
        self.has_platform |= other.has_platform
        for theirs, ours in partners.items():
            self.compared[ours] = other.compared[theirs] | self.compared[ours]
            self._readings[ours] += other._readings[theirs]

    @cached_property
    def cells(self) -> dict[Candidate, Cells]:
        """Each device's cells, with a `Span` where the nodes vary."""
        return {candidate: _merged([cells for cells, _ in readings]) for candidate, readings in self._readings.items()}

    def shown_by(self, candidate: Candidate) -> dict[Key, int]:
        """Count the nodes that state each value, for the values that not all of them state."""
        every_key = self.cells[candidate].keys()
        lacking: Counter[Key] = Counter()
        for cells, count in self._readings[candidate]:
            if len(cells) < len(every_key):
                lacking.update(dict.fromkeys(every_key - cells.keys(), count))
        return {key: len(self.nodes) - count for key, count in lacking.items()}


def _merged(readings: list[Cells]) -> Cells:
    first, *others = readings
    varying: dict[Key, set[Any]] = {}
    for cells in others:
        for key, value in first.items() ^ cells.items():
            varying.setdefault(key, set()).add(value)
    merged = first.copy()
    for key, values in varying.items():
        answers = values - {FAILED} or values
        merged[key] = Span(min(answers), max(answers)) if len(answers) > 1 else answers.pop()
    return merged
