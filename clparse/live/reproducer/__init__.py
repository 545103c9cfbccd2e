"""Writes each defect as a stand-alone C program, for the driver's bug tracker."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from clparse.live.checks.catalogue import CHECKS, SWEEP
from clparse.live.privacy import PrivateNames
from clparse.live.protocol import DeviceUnderTest, Recordable, RecordSteps, RunCheck
from clparse.live.reproducer.c_text import whole_program
from clparse.live.user_kernels.check import UserKernelCheck
from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model import Device
from clparse.model.errors import ClparseError
from clparse.model.programs import LIMITS

# Each may cost a new worker. `--only BUILT-IN` gets any other.
_MOST_FOR_A_CHECK = 12


class _Failure(NamedTuple):
    title: str  # the check, and the case or the part of it
    text: str
    request: Recordable
    feature: str | None = None
    folder: str = ""  # of a user's kernel


class ReproducerWriter:
    """Writes the programs for one device, into files whose paths start with `stem`."""

    def __init__(self, worker: WorkerProcess, target: DeviceUnderTest, scratch: Path, stem: Path) -> None:
        self._worker, self._target, self._steps, self._stem = worker, target, scratch / "steps.c", stem
        self._names_used: Counter[str] = Counter()

    def write_all(
        self, device: Device, user_kernels: Mapping[str, UserKernelCheck], progress: Callable[[str], None]
    ) -> list[str]:
        """Write a program for each defect of the device's checks. Return a note on each that got none."""
        notes = []
        for name in device.validation or ():
            failures = list(self._failures(device, name, user_kernels.get(name)))
            for failure in failures[:_MOST_FOR_A_CHECK]:
                progress(f"{device.name}: writing a reproducer for {failure.title}")
                if why_not := self._record(failure):
                    notes.append(f"{device.name}: {failure.title} has no reproducer, since {why_not}")
                else:
                    self._write(device, failure)
            if len(failures) > _MOST_FOR_A_CHECK:
                notes.append(f"{device.name}: {name} has reproducers only for its worst {_MOST_FOR_A_CHECK} defects")
        return notes

    def _failures(self, device: Device, name: str, user_kernel: UserKernelCheck | None) -> Iterator[_Failure]:
        outcome = (device.validation or {})[name]
        if not outcome.has_failed:
            return
        if user_kernel:
            # A kernel that exceeds a limit is no fault of the driver's.
            for case, text in (outcome.failures or {}).items():
                if case != LIMITS:
                    yield _Failure(
                        f"{name} {case}", text, user_kernel.request(self._target, case), None, user_kernel.folder
                    )
        for number, defect in enumerate(outcome.defects or ()):
            if defect.cases:
                case = defect.cases[0]
                yield _Failure(f"{name} {case}", defect.example, RunCheck(self._target, name, (case,)))
            elif CHECKS[name].function != SWEEP:
                title = f"{name} {defect.feature}" if number else name
                feature = defect.feature if defect.kind == "result" else None
                yield _Failure(title, defect.example, RunCheck(self._target, name), feature)

    def _record(self, failure: _Failure) -> str | None:
        """Have a new worker repeat a failure and record its steps. Return why they are of no use, if they are not."""
        self._steps.write_text("")
        self._worker.close()
        try:
            refusal = self._worker.ask(RecordSteps(self._target, failure.request, failure.feature, str(self._steps)))
        except DriverFault:
            return None if self._steps.stat().st_size else "the driver crashed or hung before the check began"
        finally:
            self._worker.close()
        return refusal.reason if refusal else None

    def _write(self, device: Device, failure: _Failure) -> None:
        name = "-".join([self._stem.name, *re.findall(r"[A-Za-z0-9_]+", failure.title)])[:120]
        self._names_used[name] += 1
        count = self._names_used[name]
        file = self._stem.with_name(f"{name}.c" if count == 1 else f"{name}.{count}.c")
        seen = f"{failure.title} on {device.name}, driver {device.text('CL_DRIVER_VERSION')}: {failure.text}"
        about = PrivateNames.of_this_machine([]).hide({"seen": seen, "device": device.name, "folder": failure.folder})
        try:
            file.write_text(whole_program(self._steps.read_text(), file=file.name, **about))
        except OSError as error:
            raise ClparseError(f"{file}: {error.strerror}") from error
