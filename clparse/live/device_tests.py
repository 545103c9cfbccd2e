"""Tests a device: with a test kernel, the checks, the user's own kernels and the benchmark."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Generic

from clparse.live import protocol
from clparse.live.options import Options
from clparse.live.parallel import Job, run_jobs, worker_count
from clparse.live.protocol import Answer, DeviceUnderTest, Place, Refused
from clparse.live.selection import chosen_checks
from clparse.live.user_kernels import by_check
from clparse.live.user_kernels.check import UserKernelCheck
from clparse.live.validation import Validator
from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model import IMAGE_FORMATS, Device, Remark, Validation
from clparse.model.errors import ClparseError
from clparse.model.properties import KERNEL_MULTIPLE


class DeviceTester:
    """Tests each device as the options ask. Making one checks those options, before any driver is loaded."""

    def __init__(self, options: Options, scratch: Path, progress: Callable[[str], None]) -> None:
        self._options, self._scratch, self._progress = options, scratch, progress
        self.faults: list[Remark] = []  # crashes and hangs outside any check
        self.notes: list[str] = []
        files = by_check(options.kernels)
        self._checks = chosen_checks(options, files)
        self._user_kernels = {name: UserKernelCheck(file, options.allocation_cap) for name, file in files.items()}
        if options.reproducers:
            try:
                options.reproducers.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise ClparseError(f"{options.reproducers}: cannot be made a folder: {error.strerror}") from error

    def attempt(self, worker: WorkerProcess, doing: str, request: protocol.Request[Answer]) -> Answer | None:
        """Return a request's answer. If the driver crashes or hangs, add that to `faults`, and return None."""
        try:
            return worker.ask(request)
        except DriverFault as fault:
            self.faults.append(Remark(text=f"{doing}: {fault.detail}"))
            return None

    def test(self, worker: WorkerProcess, device: Device, number: int, place: Place) -> Device:
        """Return the device with all that was found by trying it. `number` counts the machine's devices from 1."""
        options = self._options
        if options.queries_only:
            return device
        target = DeviceUnderTest(place, dict(device.properties), options.allocation_cap)
        device = self._with_outcomes(worker, device, target)
        if options.reproducers:
            from clparse.live.reproducer import ReproducerWriter  # Jinja is slow to load

            writer = ReproducerWriter(worker, target, self._scratch, options.reproducers / f"device-{number}")
            self.notes += writer.write_all(device, self._user_kernels, self._progress)
        if options.bench:
            self._progress(f"{device.name}: measuring")
            if measured := self.attempt(worker, f"measuring {device.name}", protocol.Measure(target)):
                device = replace(device, benchmark=measured.rates)
                if measured.by_host:
                    self.notes.append(f"{device.name}: its timer disagrees with the host's clock, which gave the rates")
        return device

    def _with_outcomes(self, worker: WorkerProcess, device: Device, target: DeviceUnderTest) -> Device:
        """Build the test kernel, list the image formats, and run the checks and the user's kernels."""
        names = [*self._checks, *self._user_kernels]

        def show_start(name: str) -> None:
            self._progress(f"{device.name}: {name} ({len(validator.outcomes)} of {len(names)} done)")

        validator = Validator(target, show_start)
        jobs = validator.jobs(self._checks)
        jobs += [_UserKernelJob(name, check, validator) for name, check in self._user_kernels.items()]
        multiple = _SetUpJob(self, f"building a test kernel for {device.name}", protocol.BuildTestKernel(target))
        formats = _SetUpJob(self, f"listing the image formats of {device.name}", protocol.ListImageFormats(target))
        set_up: list[Job] = []
        if device.number("CL_DEVICE_COMPILER_AVAILABLE"):
            set_up.append(multiple)
        if device.number("CL_DEVICE_IMAGE_SUPPORT"):
            set_up.append(formats)
        self._progress(f"{device.name}: building a test kernel")
        run_jobs([*set_up, *jobs], worker, target, worker_count(len(jobs)))

        if isinstance(multiple.answer, Refused):
            device.failed[KERNEL_MULTIPLE] = multiple.answer.reason
        elif multiple.answer is not None:
            device.properties[KERNEL_MULTIPLE] = multiple.answer
        if isinstance(formats.answer, Refused):
            device.failed[IMAGE_FORMATS] = formats.answer.reason
        else:
            device = replace(device, image_formats=formats.answer)
        return replace(device, validation={name: validator.outcomes[name] for name in names} or None)


class _SetUpJob(Generic[Answer]):
    """A job of one request that is no check. Its failure counts only if it repeats with no other worker running."""

    def __init__(self, tester: DeviceTester, doing: str, request: protocol.Request[Answer]) -> None:
        self._tester, self._doing, self._request = tester, doing, request
        self.answer: Answer | Refused | None = None

    def try_beside_others(self, worker: WorkerProcess) -> None:
        with suppress(DriverFault):
            self.answer = worker.ask(self._request)

    def finish_alone(self, worker: WorkerProcess) -> None:
        if self.answer is None or isinstance(self.answer, Refused):
            answer = self._tester.attempt(worker, self._doing, self._request)
            self.answer = Refused(self._tester.faults[-1].text) if answer is None else answer


class _UserKernelJob:
    """A job of one of the user's files. Any failure but a compiler's error is repeated with no other worker running."""

    def __init__(self, name: str, check: UserKernelCheck, validator: Validator) -> None:
        self._name, self._check, self._validator = name, check, validator

    def try_beside_others(self, worker: WorkerProcess) -> None:
        outcome = self._run(worker)
        if outcome.status == "pass" or (outcome.program and outcome.program.errors):
            self._validator.record(self._name, outcome)

    def finish_alone(self, worker: WorkerProcess) -> None:
        if self._name not in self._validator.outcomes:
            self._validator.record(self._name, self._run(worker))

    def _run(self, worker: WorkerProcess) -> Validation:
        self._validator.on_start(self._name)
        return self._check.validate(worker, self._validator.device)
