"""The worker's tasks that need pyopencl."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyopencl as cl

from clparse.live.bench import measure
from clparse.live.checks import CHECKS, is_advertised, validate
from clparse.live.checks.expectation import Expectation, Note
from clparse.live.harness import BuildError, Harness, describe_error
from clparse.live.host.probe import CallError
from clparse.live.image_formats import image_formats
from clparse.live.user_kernels.launch import UnsuitableRun, carry_out, try_own
from clparse.model import Device
from clparse.model.facts import DeviceFacts


@lru_cache(maxsize=1)
def _context(device: int) -> cl.Context:
    """Kept from check to check: PoCL loads its kernel library again for each new context."""
    return cl.Context([cl.Device.from_int_ptr(device)])


def answer(request: dict[str, Any], device: int | None) -> Any:
    task, facts = request["task"], DeviceFacts(Device(properties=request["known"]))
    if task == "checks":
        return {name: check.thorough for name, check in CHECKS.items()}
    if device is None:
        return {name: is_advertised(name, facts) for name in CHECKS}
    try:
        return _TASKS[task](Harness(_context(device), facts, request["allocation_cap"]), request)
    except cl.Error as error:
        raise CallError(describe_error(error)) from error


def _kernel_multiple(harness: Harness) -> int | str:
    """The test kernel's preferred work-group multiple, as clinfo reports it, or why there is none."""
    try:
        return int(harness.kernel_info(harness.build("compiler"), "PREFERRED_WORK_GROUP_SIZE_MULTIPLE"))
    except BuildError as error:
        return str(error)
    except cl.Error as error:
        return f"get kernel info: error {error.code}"


def _image_formats(harness: Harness) -> list[dict[str, Any]] | str:
    try:
        return list(map(asdict, image_formats(harness)))
    except cl.Error as error:
        return describe_error(error)


def _record(harness: Harness, request: dict[str, Any]) -> str:
    from clparse.live.reproducer.recording import record  # Jinja is slow to load

    def again(recording: Harness) -> Iterator[Expectation | Note]:
        if "own" in request:
            carry_out(recording, request["own"])
        else:
            yield from CHECKS[request["check"]].outcomes(recording, request.get("cases", ()))

    try:
        return record(harness, Path(request["steps"]), again)
    except UnsuitableRun:
        return "it was never launched"


_TASKS: dict[str, Callable[[Harness, dict[str, Any]], Any]] = {
    "kernel-multiple": lambda harness, _: _kernel_multiple(harness),
    "image-formats": lambda harness, _: _image_formats(harness),
    "batches": lambda harness, request: CHECKS[request["check"]].batches(harness.device),
    "check": lambda harness, request: asdict(validate(request["check"], harness, request.get("cases", ()))),
    "own": lambda harness, request: try_own(harness, request["own"]),
    "record": _record,
    "bench": lambda harness, _: measure(harness),
}
