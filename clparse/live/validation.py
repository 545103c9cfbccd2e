"""Has the worker run one device's checks, and survives its crashes. A check of many cases runs batch by batch."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model import Status, Validation

# In timeouts. Each check may spend a share of what is left on vectors, so a slow driver gets less with each.
_SWEEP_TIME, _SHARE_OF_A_CHECK = 3, 1 / 4
# A batch that is split for being slow gets no verdict, so it need not have the whole timeout.
_SHARE_OF_A_BATCH = 1 / 4
_MOST_UNUSABLE = 40
_FEW_CASES = 10
_MOST_NAMED = 12
_GRAVEST_FIRST: tuple[Status, ...] = ("crash", "timeout", "fail", "pass")


class Validator:
    def __init__(self, worker: WorkerProcess, job: dict[str, Any]) -> None:
        self._child, self._job = worker, job
        self._seconds_left: float = _SWEEP_TIME * worker.timeout

    def run(self, name: str, advertised: bool) -> Validation:
        try:
            batches = advertised and self._child.ask("batches", check=name, **self._job)
        except DriverFault as fault:
            return Validation(status=fault.status, advertised=advertised, detail=fault.detail)
        if not batches:
            return self._ask(name, advertised)
        started, allowance = time.monotonic(), self._seconds_left * _SHARE_OF_A_CHECK
        outcome = Splitter(partial(self._ask, name, True), allowance, allowance + self._child.timeout).run(batches)
        self._seconds_left = max(self._seconds_left - (time.monotonic() - started), 0)
        return outcome

    def _ask(self, name: str, advertised: bool, cases: Sequence[str] = ()) -> Validation:
        seconds = self._child.timeout * (_SHARE_OF_A_BATCH if len(cases) > 1 else 1)
        try:
            outcome = Validation(**self._child.ask("check", seconds, check=name, cases=cases, **self._job))
        except DriverFault as fault:
            return Validation(status=fault.status, advertised=advertised, detail=fault.detail)
        # After a failed launch, some drivers fail everything else in the process.
        if outcome.error == "call":
            self._child.close()
        return outcome


class Splitter:
    """Splits a batch that does not build, crashes or hangs, until the cases at fault stand alone."""

    def __init__(self, ask: Callable[[list[str]], Validation], for_vectors: float, for_scalars: float) -> None:
        """No batch is begun after so many seconds."""
        self._ask = ask
        self._vectors_end, self._scalars_end = time.monotonic() + for_vectors, time.monotonic() + for_scalars
        self._scalar_of: dict[str, str] = {}
        self._statuses: set[Status] = set()
        self._tested: set[str] = set()
        self._failures: dict[str, str] = {}
        self._unusable: set[str] = set()  # gave no result at all
        self._reasons: set[str] = set()
        self._untraced: list[str] = []

    def run(self, batches: Sequence[dict[str, str]]) -> Validation:
        """Each batch maps its cases to their scalar forms."""
        self._scalar_of = {case: scalar for batch in batches for case, scalar in batch.items()}
        for batch in batches:
            self._try(list(batch))
        untested = [case for case in self._scalar_of if case not in self._tested]
        return Validation(
            status=min(self._statuses, key=_GRAVEST_FIRST.index, default="timeout"),
            advertised=True,
            detail=self._summary(len(untested)),
            failures=self._failures or None,
            untested=untested or None,
        )

    def _try(self, batch: list[str]) -> None:
        obstacles = {case: self._obstacle(case) for case in batch}
        self._reasons.update(filter(None, obstacles.values()))
        if not (cases := [case for case in batch if not obstacles[case]]):
            return
        outcome = self._ask(cases)
        has_results = outcome.status == "pass" or outcome.failures
        if not has_results and len(cases) > 1:
            self._split(cases, outcome)
            return
        self._statuses.add(outcome.status)
        self._tested.update(cases)
        if has_results:
            self._failures |= outcome.failures or {}
        else:
            self._failures[cases[0]] = f"{cases[0]}: {outcome.detail}"
            self._unusable.update(cases)

    def _obstacle(self, case: str) -> str | None:
        scalar = self._scalar_of[case]
        if scalar in self._unusable:
            return "their scalar forms give no result"
        if len(self._unusable) >= _MOST_UNUSABLE:
            return f"{_MOST_UNUSABLE} others gave no result"
        is_late = time.monotonic() > (self._scalars_end if case == scalar else self._vectors_end)
        return "time ran out (--timeout gives more)" if is_late else None

    def _split(self, cases: list[str], together: Validation) -> None:
        # Not in halves: each step towards a crash costs a new worker, and many cases may be at fault.
        size = 1 if len(cases) <= _FEW_CASES else math.isqrt(len(cases))
        for start in range(0, len(cases), size):
            self._try(cases[start : start + size])
        # A batch may be too slow or too large for a sound driver, but it must not crash one.
        is_excused = together.status == "timeout" or (together.status == "fail" and self._tested.issuperset(cases))
        if self._unusable.isdisjoint(cases) and not is_excused:
            self._statuses.add(together.status)
            self._untraced.append(f"{len(cases)} cases together, from {cases[0]} on: {together.detail}")

    def _summary(self, untested: int) -> str:
        parts = [f"{len(self._tested)} cases"]
        if self._failures:
            functions = list(dict.fromkeys(self._scalar_of[case].partition("(")[0] for case in self._failures))
            named = ", ".join(functions[:_MOST_NAMED]) + ", ..." * (len(functions) > _MOST_NAMED)
            example = max(self._failures, key=self._unusable.__contains__)
            parts = [f"{len(self._failures)} of {parts[0]} fail ({named})", self._failures[example]]
        if untested:
            parts.append(f"{untested} more are untested, since {' or '.join(sorted(self._reasons))}")
        return "; ".join(parts + self._untraced[:1])
