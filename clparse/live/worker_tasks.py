"""The worker's answers to the requests that need pyopencl."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyopencl as cl

from clparse.live import protocol
from clparse.live.bench import measure
from clparse.live.checks.catalogue import CHECKS
from clparse.live.checks.running import validate
from clparse.live.harness import BuildError, Harness, describe_error, program_source
from clparse.live.host.probe import CallError
from clparse.live.image_formats import image_formats
from clparse.live.user_kernels.launch import UnsuitableRun, build_file, launch_run
from clparse.model import Device
from clparse.model.facts import DeviceFacts


def answer(request: protocol.DeviceRequest[Any], handle: int, send: Callable[[protocol.Message], None]) -> object:
    """Carry out a request on the device that has this handle."""
    device = request.device
    try:
        harness = Harness(_context(handle), DeviceFacts(Device(properties=device.properties)), device.allocation_cap)
        return _answer(request, harness, send)
    except cl.Error as error:
        raise CallError(describe_error(error)) from error


@lru_cache(maxsize=1)
def _context(handle: int) -> cl.Context:
    """Return the device's context. It is kept, since PoCL loads its kernel library again for each new one."""
    return cl.Context([cl.Device.from_int_ptr(handle)])


def _answer(request: protocol.DeviceRequest[Any], harness: Harness, send: Callable[[protocol.Message], None]) -> object:
    match request:
        case protocol.OpenDevice():
            return None
        case protocol.BuildTestKernel():
            return _kernel_multiple(harness)
        case protocol.ListImageFormats():
            return _or_refusal(lambda: image_formats(harness))
        case protocol.RunCheck():
            if request.shared_with:
                harness = _SharingHarness(harness, request.shared_with)
            return validate(request.check, harness, request.cases, send)
        case protocol.BuildUserFile():
            return _or_refusal(lambda: build_file(harness, request.compilation))
        case protocol.LaunchUserKernel():
            return _or_refusal(lambda: launch_run(harness, request.compilation, request.run))
        case protocol.RecordSteps():
            from clparse.live.reproducer.recording import record  # Jinja is slow to load

            return record(harness, request.request, request.feature, Path(request.file))
        case protocol.Measure():
            return measure(harness)
    raise TypeError(f"no task answers {type(request).__name__}")


def _or_refusal(task: Callable[[], object]) -> object:
    try:
        return task()
    except BuildError as error:
        return protocol.Refused(str(error), error.log)
    except (cl.Error, UnsuitableRun) as error:
        return protocol.Refused(describe_error(error))


def _kernel_multiple(harness: Harness) -> int | protocol.Refused:
    try:
        return int(harness.kernel_info(harness.build("compiler"), "PREFERRED_WORK_GROUP_SIZE_MULTIPLE"))
    except BuildError as error:
        return protocol.Refused(str(error))
    except cl.Error as error:
        return protocol.Refused(f"get kernel info: error {error.code}")  # clinfo's words for it


class _SharingHarness(Harness):
    """A harness that takes the kernels of some checks from one program, which is built only once."""

    def __init__(self, harness: Harness, checks: Sequence[str]) -> None:
        super().__init__(harness.context, harness.device, harness.allocation_cap)
        rows = [CHECKS[name] for name in checks]
        real = next((row.precision.real for row in rows if row.precision), "")
        self._source = program_source([row.kernel for row in rows], real)

    def build(self, name: str, options: Sequence[str] = (), real: str = "") -> cl.Kernel:
        return self.kernel(self.kept_program(self._source), f"test_{name}")
