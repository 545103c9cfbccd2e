"""Runs the batches of a sweep's check, and traces a crash, a hang or a failed build to the cases at fault."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from clparse.model import Status, Validation
from clparse.model.defects import Defect, built_in_of, merge

# Runs some cases. Unless they are on their last try, they need not get the whole timeout.
RunBatch = Callable[[list[str], bool], Validation]

_MOST_WITHOUT_A_RESULT = 40
_FEW_CASES = 10
_MOST_NAMED = 12
_STATUSES_WORST_FIRST: tuple[Status, ...] = ("crash", "timeout", "fail", "pass")


class Splitter:
    """Splits a batch that gives no results until the cases at fault stand alone.

    No batch of vectors is begun after `for_vectors` seconds, and none of scalars after `for_scalars`.
    """

    def __init__(self, run_batch: RunBatch, for_vectors: float, for_scalars: float) -> None:
        self._run_batch = run_batch
        self._vectors_end, self._scalars_end = time.monotonic() + for_vectors, time.monotonic() + for_scalars
        self._scalar_of: dict[str, str] = {}
        self._statuses: set[Status] = set()
        self._tested: set[str] = set()
        self._defects: list[Defect] = []
        self._without_a_result: set[str] = set()
        self._reasons_to_skip: set[str] = set()
        # Each different crash, hang or failed call that counted, with the first cases that showed it.
        self.faults: dict[tuple[Status, str], list[str]] = {}

    def run(self, batches: Sequence[dict[str, str]]) -> Validation:
        """Run the batches, each of which maps its cases to their scalar forms, and return the check's outcome."""
        self._scalar_of = {case: scalar for batch in batches for case, scalar in batch.items()}
        for batch in batches:
            self._try(list(batch), is_split_off=False)
        untested = [case for case in self._scalar_of if case not in self._tested]
        examples = {case: defect.example for defect in self._defects for case in defect.cases}
        defects = merge(self._defects)
        return Validation(
            status=min(self._statuses, key=_STATUSES_WORST_FIRST.index, default="timeout"),
            advertised=True,
            detail=self._summary(defects, len(untested)),
            grade=defects[0].grade if defects else None,
            defects=defects or None,
            failures={case: examples[case] for defect in defects for case in defect.cases} or None,
            untested=untested or None,
        )

    def _try(self, batch: list[str], is_split_off: bool) -> None:
        reasons = {case: self._reason_to_skip(case) for case in batch}
        self._reasons_to_skip.update(filter(None, reasons.values()))
        if not (cases := [case for case in batch if not reasons[case]]):
            return
        # A case is blamed only for a fault that has shown twice.
        is_last_try = is_split_off and len(cases) == 1
        outcome = self._run_batch(cases, is_last_try)
        defects = outcome.defects or []
        if all(defect.kind == "result" for defect in defects):
            self._defects += defects
        elif is_last_try:
            (case,) = cases
            example = f"{case}: {outcome.detail}"
            self._defects.append(replace(defects[0], feature=built_in_of(case), example=example, cases=cases))
            self._without_a_result.add(case)
            self._note_fault(outcome, cases)
        else:
            self._split(cases, outcome, defects[0])
            return
        self._statuses.add(outcome.status)
        self._tested.update(cases)

    def _reason_to_skip(self, case: str) -> str | None:
        scalar = self._scalar_of[case]
        if scalar in self._without_a_result:
            return "their scalar forms give no result"
        if len(self._without_a_result) >= _MOST_WITHOUT_A_RESULT:
            return f"{_MOST_WITHOUT_A_RESULT} others gave no result"
        is_late = time.monotonic() > (self._scalars_end if case == scalar else self._vectors_end)
        return "time ran out (raise --timeout)" if is_late else None

    def _split(self, cases: list[str], together: Validation, defect: Defect) -> None:
        # Not in halves: each step towards a crash costs a new worker, and many cases may be at fault.
        size = 1 if len(cases) <= _FEW_CASES else math.isqrt(len(cases))
        for start in range(0, len(cases), size):
            self._try(cases[start : start + size], is_split_off=True)
        # A batch may be too slow or too large for a sound driver, but it must not crash one.
        is_excused = together.status == "timeout" or (together.status == "fail" and self._tested.issuperset(cases))
        if self._without_a_result.isdisjoint(cases) and not is_excused:
            example = f"{len(cases)} cases together, from {cases[0]} on: {together.detail}"
            self._defects.append(replace(defect, feature="several built-ins", example=example))
            self._statuses.add(together.status)
            self._note_fault(together, cases)

    def _note_fault(self, outcome: Validation, cases: list[str]) -> None:
        if outcome.error != "build":
            self.faults.setdefault((outcome.status, outcome.detail), cases)

    def _summary(self, defects: Sequence[Defect], untested: int) -> str:
        parts = [f"{len(self._tested)} cases"]
        if failing := sum(len(defect.cases) for defect in defects):
            functions = list(dict.fromkeys(defect.feature for defect in defects if defect.cases))
            named = functions if len(functions) <= _MOST_NAMED else [*functions[:_MOST_NAMED], "..."]
            parts = [f"{failing} of {len(self._tested)} cases fail ({', '.join(named)})"]
        if defects:
            parts.append(defects[0].example)
        if untested:
            parts.append(f"{untested} more are untested, since {' or '.join(sorted(self._reasons_to_skip))}")
        return "; ".join(parts)
