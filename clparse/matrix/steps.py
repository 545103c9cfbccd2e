"""Builds the columns for logs that follow one another, with each finding of `diff` on the row that it is about."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.diff.traits import Candidate
from clparse.matrix.cells import BUILDS, OPENCL, PRESENT, VALIDATION, Key
from clparse.matrix.columns import ABSENT, Column, Comparison, Side, column_of, replacements, sides_of
from clparse.model.facts import DeviceFacts, ReportFacts
from clparse.model.findings import Finding, Result
from clparse.model.properties import describe

MOVES = ("device-removed", "device-added")
# Rows that show the same thing as another.
_ECHOES = {"CL_DEVICE_VERSION": OPENCL, PRESENT: "CL_DEVICE_NAME"}


class Step(NamedTuple):
    """One log. `results` has its diff from some earlier sides, and `findings` what it is the first to lose or gain."""

    side: int
    report: ReportFacts
    results: Mapping[int, Result]
    findings: Sequence[Finding]


def row_about(found: Finding) -> Key | None:
    """Return the row that a finding is about, if there is one."""
    if found.capability:
        return found.capability, ""
    if found.rule in MOVES:
        return PRESENT, ""
    if found.rule in ("kernel-build-failed", "kernel-build-fixed"):
        return BUILDS, ""
    if found.property:
        return found.property, "" if describe(found.property).is_numbers else found.item or ""
    return (VALIDATION, found.item) if found.item and found.rule.startswith(("validation-", "kernel-")) else None


def is_about(found: Finding, device: DeviceFacts) -> bool:
    """Return whether a finding names a device, as `diff` labels it: with its number if it has a twin."""
    return found.device in (device.name, f"{device.name} #{device.ordinal}")


def before_and_after(old: ReportFacts, new: ReportFacts, result: Result) -> Comparison:
    """Return the comparison of a diff's two sides."""
    sides = [side._replace(role=role) for side, role in zip(sides_of([old, new]), ("old", "new"), strict=True)]
    return step_columns(sides, [Step(0, old, {}, []), Step(1, new, {0: result}, result.findings)])


def step_columns(sides: list[Side], steps: Sequence[Step]) -> Comparison:
    """Follow each device through the logs. It is absent from one only where a finding says so."""
    columns: dict[tuple[int, int], Column] = {}  # by position and side
    last_seen: dict[int, Candidate] = {}  # by position
    previous: dict[int, int] = {}  # the positions of the previous log's devices, by their numbers

    def add_gap(position: int, step: Step, is_gone: bool) -> None:
        cells = ABSENT if is_gone else {}
        findings = {side: dict[Key, Finding]() for side in step.results}
        gap = Column(side=step.side, position=position, cells=cells, compared=cells, findings=findings)
        columns.setdefault((position, step.side), gap)

    for index, step in enumerate(steps):
        positions = _positions(step, previous, last_seen)
        for position in last_seen.keys() - positions.values():
            is_gone = bool(_move(step.findings, last_seen[position].device, "regression"))
            if is_gone or position in previous.values():
                add_gap(position, step, is_gone)
        for candidate, position in positions.items():
            if position not in previous.values() and _move(step.findings, candidate.device, "improvement"):
                add_gap(position, steps[index - 1], is_gone=True)
            findings = {
                side: _findings_by_row(result, earlier.device, candidate.device)
                for side, result in step.results.items()
                if (earlier := columns.get((position, side)))
            }
            column = column_of(step.report, candidate.device, step.side, position)
            columns[position, step.side] = replace(column, findings=findings)
            last_seen[position] = candidate
        previous = {candidate.device.ordinal: position for candidate, position in positions.items()}
    return Comparison(sides, list(columns.values()), is_sequence=True)


def _positions(step: Step, previous: dict[int, int], last_seen: dict[int, Candidate]) -> dict[Candidate, int]:
    """Give each device a position in the table.

    In order of preference, that is its partner's, the one that it had in an earlier log, that of a device that is gone,
    or a new one.
    """
    candidates = [Candidate(device) for device in step.report.devices]
    pairs = step.results[max(step.results)].pairs if step.results else []
    partners = {pair.new_number: previous[pair.old_number] for pair in pairs if pair.old_number in previous}
    positions = {
        candidate: partners[candidate.device.ordinal]
        for candidate in candidates
        if candidate.device.ordinal in partners
    }
    unused = {candidate: position for position, candidate in last_seen.items() if position not in previous.values()}
    for candidate in candidates:
        same = (
            other
            for other in unused
            if candidate.name and (other.name, other.runtime) == (candidate.name, candidate.runtime)
        )
        if candidate not in positions and (earlier := next(same, None)):
            positions[candidate] = unused.pop(earlier)
    vacated = {last_seen[position]: position for position in previous.values() if position not in positions.values()}
    gone = [candidate for candidate in vacated if _move(step.findings, candidate.device, "regression")]
    arrived = [
        candidate
        for candidate in candidates
        if candidate not in positions and _move(step.findings, candidate.device, "improvement")
    ]
    positions |= {candidate: vacated[other] for candidate, other in replacements(arrived, gone).items()}
    unplaced = [candidate for candidate in candidates if candidate not in positions]
    return positions | {candidate: position for position, candidate in enumerate(unplaced, len(last_seen))}


def _move(findings: Sequence[Finding], device: DeviceFacts, kind: str) -> Finding | None:
    """Return the finding that a device went (a regression) or came (an improvement)."""
    return next(
        (each for each in findings if each.rule in MOVES and each.kind == kind and is_about(each, device)), None
    )


def _findings_by_row(result: Result, old: DeviceFacts | None, new: DeviceFacts) -> dict[Key, Finding]:
    """Return a diff's findings on two devices of one position. Where a row has several, a loss wins."""
    if old is None:
        return {}
    if any((pair.old_number, pair.new_number) == (old.ordinal, new.ordinal) for pair in result.pairs):
        own = [found for found in result.findings if found.device is None or is_about(found, new)]
        own = [found for found in own if found.rule not in MOVES]
    else:
        own = list(filter(None, [_move(result.findings, old, "regression")]))
    by_row = {}
    for found in sorted(own, key=lambda found: found.kind == "regression"):
        for each in (found, *found.details):
            if key := row_about(each):
                by_row[key] = each
                if key[0] in _ECHOES:
                    by_row[_ECHOES[key[0]], ""] = each
    return by_row
