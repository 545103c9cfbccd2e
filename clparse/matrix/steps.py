"""Comparison for logs that follow one another, with each finding of `diff` on the cell that it is about."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.diff.slots import Slot
from clparse.matrix.cells import BUILDS, OPENCL, PRESENT, VALIDATION, Key
from clparse.matrix.columns import ABSENT, Column, Comparison, Side, column_of, sides_of, stand_ins
from clparse.model.facts import DeviceFacts, ReportFacts
from clparse.model.findings import Finding, Pairing, Result
from clparse.model.hardware.capabilities import CAPABILITIES
from clparse.model.properties import describe

MOVES = ("device-removed", "device-added")
# Rows that show the same thing as another.
_ECHOES = {"CL_DEVICE_VERSION": OPENCL, PRESENT: "CL_DEVICE_NAME"}


class Step(NamedTuple):
    """One log, with how its devices pair with those of the log before and what it lost and gained."""

    side: int
    report: ReportFacts
    pairs: Sequence[Pairing] = ()
    findings: Sequence[Finding] = ()


def row_about(found: Finding) -> Key | None:
    for capability in CAPABILITIES:
        if found.rule == f"{capability.topic}-lost" or found.message == f"{capability.title} gained":
            return capability.topic, ""
    if found.rule in MOVES:
        return PRESENT, ""
    if found.rule.startswith("kernel-build-"):
        return BUILDS, ""
    if found.property:
        return found.property, "" if describe(found.property).is_numbers else found.item or ""
    return (VALIDATION, found.item) if found.item and found.rule.startswith(("validation-", "kernel-")) else None


def before_and_after(old: ReportFacts, new: ReportFacts, result: Result) -> Comparison:
    sides = [side._replace(role=role) for side, role in zip(sides_of([old, new]), ("old", "new"), strict=True)]
    return step_columns(sides, [Step(0, old), Step(1, new, result.pairs, result.findings)])


def step_columns(sides: list[Side], steps: Sequence[Step]) -> Comparison:
    """A device is absent from a log only where a finding says so."""
    columns: dict[tuple[int, int], Column] = {}
    latest: list[Slot] = []
    before: dict[int, int] = {}
    for earlier, step in zip([None, *steps], steps, strict=False):
        slots = [Slot(device) for device in step.report.devices]
        positions = _positions(step, slots, before, latest)
        for position, slot in enumerate(latest):
            if position not in positions.values() and (went := _move(step, slot.device, "regression")):
                marks = {(PRESENT, ""): went}
                columns[position, step.side] = Column(
                    side=step.side, position=position, cells=ABSENT, levels=ABSENT, findings=marks
                )
            elif position not in positions.values() and position in before.values():
                columns[position, step.side] = Column(side=step.side, position=position, cells={}, levels={})
        for slot in slots:
            position = positions.setdefault(slot, len(latest))
            marks = dict(_marks(step, slot.device, *(each.device for each in latest[position : position + 1])))
            columns[position, step.side] = replace(
                column_of(step.report, slot.device, step.side, position), findings=marks
            )
            if earlier and position not in before.values() and _move(step, slot.device, "improvement"):
                absent = Column(side=earlier.side, position=position, cells=ABSENT, levels=ABSENT)
                columns.setdefault((position, earlier.side), absent)
            latest[position : position + 1] = [slot]
        before = {slot.device.ordinal: position for slot, position in positions.items()}
    return Comparison(sides, list(columns.values()), in_steps=True)


def _positions(step: Step, slots: list[Slot], before: dict[int, int], latest: list[Slot]) -> dict[Slot, int]:
    """Its partner's, or the one that it had some logs ago, or that of a device that went."""
    partners = {pair.new_number: before[pair.old_number] for pair in step.pairs}
    positions = {slot: partners[slot.device.ordinal] for slot in slots if slot.device.ordinal in partners}
    idle = {position: slot for position, slot in enumerate(latest) if position not in before.values()}
    for slot in slots:
        own = [
            position
            for position, other in idle.items()
            if slot.name and (other.name, other.runtime) == (slot.name, slot.runtime)
        ]
        if own and slot not in positions:
            positions[slot] = own[0]
            del idle[own[0]]
    free = [latest[position] for position in before.values() if position not in positions.values()]
    gone = [slot for slot in free if _move(step, slot.device, "regression")]
    arrived = [slot for slot in slots if slot not in positions and _move(step, slot.device, "improvement")]
    return positions | {slot: latest.index(other) for slot, other in stand_ins(arrived, gone).items()}


def labels_of(device: DeviceFacts) -> tuple[str, str]:
    """What a finding may call it."""
    return device.name, f"{device.name} #{device.ordinal}"


def _move(step: Step, device: DeviceFacts, kind: str) -> Finding | None:
    moves = (found for found in step.findings if found.rule in MOVES)
    return next((found for found in moves if found.kind == kind and found.device in labels_of(device)), None)


def _marks(step: Step, device: DeviceFacts, *predecessors: DeviceFacts) -> Iterator[tuple[Key, Finding]]:
    """Losses come last, so that they win where a row has several findings."""
    own = [found for found in step.findings if found.device in (None, *labels_of(device))]
    own += filter(None, (_move(step, each, "regression") for each in predecessors))
    for found in sorted(own, key=lambda found: found.kind == "regression"):
        for each in (found, *found.details):
            if key := row_about(each):
                yield key, each
                if key[0] in _ECHOES:
                    yield (_ECHOES[key[0]], ""), each
