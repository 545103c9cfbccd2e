"""The jobs that run a device's checks in a worker, and survive its crashes."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from clparse.live.checks.catalogue import CHECKS, SWEEP
from clparse.live.checks.demands import with_demand
from clparse.live.checks.features import has_compiler
from clparse.live.checks.outcomes import defect_without_a_result, outcome_with
from clparse.live.parallel import Job
from clparse.live.protocol import DeviceUnderTest, Part, Progress, RunCheck
from clparse.live.sweep.splitter import Splitter
from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model import Device, Status, Validation
from clparse.model.facts import DeviceFacts

# A try that gives no verdict if it is slow need not have the whole timeout.
_SHARE_OF_A_FIRST_TRY = 1 / 4
# In timeouts. Each check may spend a share of what is left on vectors, so a slow driver gets less with each.
_SWEEP_TIME, _SHARE_OF_A_CHECK = 3, 1 / 4
# Larger programs would save more builds, but leave too few jobs to share among the workers.
_MOST_IN_A_PROGRAM = 6


class Validator:
    """Plans the jobs for one device's checks, and collects their `outcomes`."""

    def __init__(self, device: DeviceUnderTest, on_start: Callable[[str], None]) -> None:
        self.device, self.on_start = device, on_start
        self.facts = DeviceFacts(Device(properties=device.properties))
        self.outcomes: dict[str, Validation] = {}
        self._sweep_start: float | None = None

    def jobs(self, checks: Mapping[str, Sequence[str]]) -> list[Job]:
        """Return the jobs for some checks, the long ones first. Each check has the built-ins that it is limited to."""
        sweeps: list[Job] = []
        others = []
        for name, built_ins in checks.items():
            check = CHECKS[name]
            if not has_compiler(self.facts):
                self.record(
                    name, Validation(status="unsupported", advertised=False, detail="the device has no compiler")
                )
            elif check.if_hidden == "skip" and not check.is_advertised(self.facts):
                self.record(name, Validation(status="unsupported", advertised=False))
            elif check.function == SWEEP:
                sweeps.append(_Sweep(self, name, built_ins))
            else:
                others.append(name)
        return [*sweeps, *sorted(self._groups(others), key=len, reverse=True)]

    def record(self, name: str, outcome: Validation) -> None:
        """Keep a check's final outcome."""
        defects = outcome.defects and [with_demand(name, defect) for defect in outcome.defects]
        self.outcomes[name] = replace(outcome, defects=defects)

    def run(self, worker: WorkerProcess, request: RunCheck, is_last_try: bool) -> Validation:
        """Have a worker run a check, and return the outcome even if the driver crashes or hangs."""
        check = CHECKS[request.check]
        parts = [Part(request.check, check.grade)]

        def follow(message: Progress) -> None:
            if isinstance(message, Part):
                parts.append(message)

        try:
            outcome = worker.ask(request, worker.timeout * (1 if is_last_try else _SHARE_OF_A_FIRST_TRY), follow)
        except DriverFault as fault:
            defect = defect_without_a_result(parts[-1], fault.status, fault.detail, fault.summary)
            return outcome_with([defect], fault.status, check.is_advertised(self.facts), fault.detail)
        # After a failed launch, some drivers fail everything else in the process.
        if outcome.error == "call":
            worker.close()
        return outcome

    def seconds_for_vectors(self, timeout: float) -> float:
        """Return how long a sweep's check that starts now may spend on vectors."""
        self._sweep_start = self._sweep_start or time.monotonic()
        return max(self._sweep_start + _SWEEP_TIME * timeout - time.monotonic(), 0) * _SHARE_OF_A_CHECK

    def _groups(self, names: Sequence[str]) -> Iterator["_Group"]:
        """Group the checks whose kernels can be one program, and those of a precision that is not advertised."""

        def program_of(name: str) -> tuple[str, bool]:
            check = CHECKS[name]
            if not check.kernel:
                return name, False
            return check.precision.real if check.precision else "float", check.is_advertised(self.facts)

        for (_, is_shared), group in groupby(sorted(names, key=program_of), program_of):
            members = list(group)
            size = _MOST_IN_A_PROGRAM if is_shared else len(members)
            yield from (_Group(self, members[at : at + size], is_shared) for at in range(0, len(members), size))


class _Group:
    """A job of one check, or of several that may share a program.

    Only a pass counts from a shared program. Any other outcome comes from the check's own, and a crash, a hang or a
    failed call counts only if it repeats with no other worker running.
    """

    def __init__(self, validator: Validator, names: Sequence[str], is_shared: bool) -> None:
        self._validator, self._names = validator, names
        self._shared_with = tuple(names) if is_shared and len(names) > 1 else ()
        self._needs_own_program: set[str] = set()

    def __len__(self) -> int:
        return len(self._names)

    def try_beside_others(self, worker: WorkerProcess) -> None:
        for name in self._names:
            if not CHECKS[name].timed:
                self._run(worker, name, is_alone=False)

    def finish_alone(self, worker: WorkerProcess) -> None:
        for name in self._names:
            if name not in self._validator.outcomes:
                self._run(worker, name, is_alone=True)

    def _run(self, worker: WorkerProcess, name: str, is_alone: bool) -> None:
        validator = self._validator
        validator.on_start(name)
        basis = validator.outcomes.get(CHECKS[name].builds_on)
        if basis and basis.error == "build" and not basis.advertised:
            validator.record(name, basis)
            return
        if self._shared_with and name not in self._needs_own_program:
            outcome = validator.run(worker, RunCheck(validator.device, name, shared_with=self._shared_with), False)
            if outcome.status == "pass":
                validator.record(name, outcome)
                return
            self._needs_own_program.add(name)
            if outcome.status != "fail" or outcome.error:
                self._shared_with = ()  # the whole program may be unusable
        outcome = validator.run(worker, RunCheck(validator.device, name), is_last_try=is_alone)
        if is_alone or not (outcome.status in ("crash", "timeout") or outcome.error == "call"):
            validator.record(name, outcome)


class _Sweep:
    """A job of one check of the sweep."""

    def __init__(self, validator: Validator, name: str, built_ins: Sequence[str]) -> None:
        self._validator, self._name, self._built_ins = validator, name, built_ins
        self._faults_to_confirm: dict[tuple[Status, str], list[str]] = {}

    def try_beside_others(self, worker: WorkerProcess) -> None:
        self._run(worker)

    def finish_alone(self, worker: WorkerProcess) -> None:
        """Run the check if it has not run, or if one of its crashes or hangs does not repeat alone."""
        faults = self._faults_to_confirm.items()
        repeats = (self._run_batch(worker, cases, True).status == status for (status, _), cases in faults)
        if self._name not in self._validator.outcomes or not all(repeats):
            self._run(worker)

    def _run(self, worker: WorkerProcess) -> None:
        from clparse.live.sweep.plan import batches  # its table and mpmath are slow to load

        validator = self._validator
        validator.on_start(self._name)
        if not (planned := batches(self._name, validator.facts, self._built_ins)):
            detail = "the device has none of the chosen built-ins"
            validator.record(self._name, Validation(status="unsupported", advertised=False, detail=detail, selected=[]))
            return
        seconds = validator.seconds_for_vectors(worker.timeout)
        splitter = Splitter(partial(self._run_batch, worker), seconds, seconds + worker.timeout)
        selected = [case for batch in planned for case in batch] if self._built_ins else None
        validator.record(self._name, replace(splitter.run(planned), selected=selected))
        self._faults_to_confirm = splitter.faults

    def _run_batch(self, worker: WorkerProcess, cases: list[str], is_last_try: bool) -> Validation:
        return self._validator.run(worker, RunCheck(self._validator.device, self._name, tuple(cases)), is_last_try)
