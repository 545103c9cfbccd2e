"""Puts a device to work: a test kernel, the checks, the user's own kernels and the benchmark."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from clparse.live.options import Options
from clparse.live.user_kernels import by_check
from clparse.live.user_kernels.check import UserKernelCheck
from clparse.live.validation import Validator
from clparse.live.worker_process import DriverFault, WorkerError, WorkerProcess
from clparse.model import IMAGE_FORMATS, Device, ImageFormats, Remark, Validation
from clparse.model.errors import ClparseError
from clparse.model.programs import LIMITS
from clparse.model.properties import KERNEL_MULTIPLE

_MOST_REPRODUCERS_A_CHECK = 5


class DeviceTester:
    """It finds fault with the options before any driver is loaded. `catalogue` is a worker that loads none."""

    def __init__(
        self, options: Options, scratch: Path, progress: Callable[[str], None], catalogue: WorkerProcess
    ) -> None:
        self._options, self._scratch, self._progress, self._catalogue = options, scratch, progress, catalogue
        self.faults: list[Remark] = []
        self.notes: list[str] = []
        own = by_check(options.kernels)
        self._chosen = options.chosen(self._listed("checks", {}) if options.validate or options.only else {}, own)
        self._own = {name: UserKernelCheck(file, options.allocation_cap) for name, file in own.items()}
        if options.reproducers:
            try:
                options.reproducers.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise ClparseError(f"{options.reproducers}: cannot be made a folder: {error.strerror}") from error

    def attempt(self, worker: WorkerProcess, doing: str, task: str, **arguments: Any) -> Any:
        try:
            return worker.ask(task, **arguments)
        except DriverFault as fault:
            self.faults.append(Remark(text=f"{doing}: {fault.detail}"))
            return None

    def examine(self, worker: WorkerProcess, device: Device, number: int, place: dict[str, int]) -> Device:
        options = self._options
        job = {**place, "known": device.properties, "allocation_cap": options.allocation_cap}
        if device.number("CL_DEVICE_COMPILER_AVAILABLE"):
            self._progress(f"{device.name}: building a test kernel")
            multiple = self.attempt(worker, f"building a test kernel for {device.name}", "kernel-multiple", **job)
            if isinstance(multiple, int):
                device.properties[KERNEL_MULTIPLE] = multiple
            else:
                device.failed[KERNEL_MULTIPLE] = multiple or self.faults[-1].text
        if device.number("CL_DEVICE_IMAGE_SUPPORT"):
            formats = self.attempt(worker, f"listing the image formats of {device.name}", "image-formats", **job)
            if isinstance(formats, list):
                device = replace(device, image_formats=msgspec.convert(formats, list[ImageFormats]))
            else:
                device.failed[IMAGE_FORMATS] = formats or self.faults[-1].text
        if self._chosen:
            device = replace(device, validation=self._validation(worker, device, job))
        if options.reproducers:
            self._reproduce_failures(worker, device, options.reproducers / f"device-{number}", job)
        if options.bench:
            self._progress(f"{device.name}: measuring")
            if measured := self.attempt(worker, f"measuring {device.name}", "bench", **job):
                device = replace(device, benchmark=measured["rates"])
                if measured["by_host"]:
                    self.notes.append(f"{device.name}: its timer disagrees with the host's clock, which gave the rates")
        return device

    def _listed(self, task: str, known: dict[str, Any]) -> dict[str, bool]:
        try:
            return dict(self._catalogue.ask(task, known=known))
        except DriverFault as fault:
            raise WorkerError("the checks could not be listed") from fault

    def _validation(self, worker: WorkerProcess, device: Device, job: dict[str, Any]) -> dict[str, Validation]:
        advertised, validation = self._listed("advertised", device.properties), {}
        validator = Validator(worker, job)
        for number, name in enumerate(self._chosen, 1):
            self._progress(f"{device.name}: {name} ({number} of {len(self._chosen)})")
            own = self._own.get(name)
            validation[name] = own.validate(worker, job) if own else validator.run(name, advertised[name])
        return validation

    def _reproduce_failures(self, worker: WorkerProcess, device: Device, stem: Path, job: dict[str, Any]) -> None:
        from clparse.live.reproducer import write_reproducer  # Jinja is slow to load

        namesakes: Counter[str] = Counter()
        for name, outcome in (device.validation or {}).items():
            # A kernel that exceeds a limit is no fault of the driver's.
            cases = {
                case: detail for case, detail in (outcome.failures or {"": outcome.detail}).items() if case != LIMITS
            }
            for case in list(cases)[: _MOST_REPRODUCERS_A_CHECK * outcome.broken]:
                self._progress(f"{device.name}: writing out {name}")
                own, title = self._own.get(name), f"{name} {case}".strip()
                request = own.request(case) if own else {"check": name, **({"cases": [case]} if case else {})}
                words = "-".join([stem.name, *re.findall(r"[A-Za-z0-9_]+", title)])[:120]
                namesakes[words] += 1
                file = stem.with_name(words + f".{namesakes[words]}" * (namesakes[words] > 1) + ".c")
                seen = f"{title} on {device.name}, driver {device.text('CL_DRIVER_VERSION')}: {cases[case]}"
                about = {"seen": seen, "device": device.name, "folder": own.folder if own else ""}
                if why_not := write_reproducer(worker, request | job, self._scratch, file, about):
                    self.notes.append(f"{device.name}: {title} has no reproducer, since {why_not}")
