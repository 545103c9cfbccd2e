"""In the worker: builds one of the user's files, and launches a run of it."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import pyopencl as cl

from clparse.live.harness import Array, BuildError, Harness, describe_error
from clparse.live.user_kernels import Run
from clparse.live.user_kernels.arguments import TYPES, Argument
from clparse.live.user_kernels.buffers import filled, summary
from clparse.live.user_kernels.sources import Compilation
from clparse.model.errors import unknown_name
from clparse.model.programs import KernelUse
from clparse.model.properties.values import format_size

_built: dict[tuple[Compilation, int], cl.Program] = {}


class UnsuitableRun(Exception):
    """It is not launched, since it does not suit its kernel or the device."""


def try_own(harness: Harness, request: dict[str, Any]) -> dict[str, Any]:
    try:
        return carry_out(harness, request)
    except BuildError as error:
        return {"failure": str(error), "log": error.log}
    except (cl.Error, UnsuitableRun) as error:
        return {"failure": describe_error(error)}


def carry_out(harness: Harness, request: dict[str, Any]) -> dict[str, Any]:
    compilation, run = msgspec.convert((request["compilation"], request["run"]), tuple[Compilation, Run | None])
    # Some drivers compile at the first launch, and look for headers only then.
    with contextlib.chdir(compilation.folder):
        program = _program(harness, compilation)
        return _launched(harness, program, run, compilation.has_atomics) if run else _measured(harness, program)


def _program(harness: Harness, compilation: Compilation) -> cl.Program:
    """Built once for all its runs."""
    if (key := (compilation, harness.context.int_ptr)) not in _built:
        _built.clear()
        _built[key] = harness.program(compilation.text, [compilation.options])
    return _built[key]


def _measured(harness: Harness, program: cl.Program) -> dict[str, Any]:
    kernels = dict(sorted(harness.kernels(program).items()))
    return {
        "kernels": {name: asdict(_use(harness, kernel)) for name, kernel in kernels.items()},
        "empty": asdict(_use(harness, harness.build("empty"))) if kernels else None,
        "misfit": "; ".join(
            f"{name} {misfit}" for name, kernel in kernels.items() for misfit in _misfits(harness, kernel)
        ),
    }


def _use(harness: Harness, kernel: cl.Kernel) -> KernelUse:
    def asked(name: str) -> int:
        return int(harness.kernel_info(kernel, name))

    has_private = not harness.device.text("CL_DEVICE_VERSION").startswith("OpenCL 1.0")
    largest, required = asked("WORK_GROUP_SIZE"), _required_group(harness, kernel)
    return KernelUse(
        # For a kernel that requires a size, some drivers answer with that size and others with their limit.
        work_group_size=min(largest, math.prod(required)) if required else largest,
        local_memory=asked("LOCAL_MEM_SIZE"),
        private_memory=asked("PRIVATE_MEM_SIZE") if has_private else 0,
    )


def _required_group(harness: Harness, kernel: cl.Kernel) -> tuple[int, ...]:
    required = tuple(harness.kernel_info(kernel, "COMPILE_WORK_GROUP_SIZE"))
    return required if all(required) else ()


def _misfits(harness: Harness, kernel: cl.Kernel) -> Iterator[str]:
    """By the device's limits. NVIDIA gives each kernel a limit of 256, and launches larger groups all the same."""
    required, most = _required_group(harness, kernel), harness.device.number("CL_DEVICE_MAX_WORK_GROUP_SIZE")
    shape = "x".join(map(str, required))
    if most and math.prod(required) > most:
        yield f"requires work-groups of {shape}, and the device allows {most} items"
    elif "CL_DEVICE_MAX_WORK_ITEM_SIZES" in harness.device.known and any(map(int.__gt__, required, harness.item_sizes)):
        yield f"requires work-groups of {shape}, and the device allows {'x'.join(map(str, harness.item_sizes))}"
    yield from _local_excess(harness, kernel, 0)


def _local_excess(harness: Harness, kernel: cl.Kernel, in_arguments: int) -> Iterator[str]:
    needed = harness.kernel_info(kernel, "LOCAL_MEM_SIZE") + in_arguments
    there = harness.device.number("CL_DEVICE_LOCAL_MEM_SIZE")
    if there is not None and needed > there:
        yield f"needs {format_size(needed)} of local memory, and the device has {format_size(there)}"


def _launched(harness: Harness, program: cl.Program, run: Run, has_atomics: bool) -> dict[str, Any]:
    if run.kernel not in (names := harness.kernels(program)):
        raise UnsuitableRun(unknown_name("kernel", run.kernel, names))
    kernel = harness.kernel(program, run.kernel)
    if kernel.num_args != len(run.arguments):
        raise UnsuitableRun(f"the kernel takes {kernel.num_args} arguments")
    # PoCL aborts on such a launch.
    for excess in _local_excess(harness, kernel, sum(each.bytes for each in run.arguments if each.kind == "local")):
        raise UnsuitableRun(f"it {excess}")
    group = tuple(run.group) or _required_group(harness, kernel)[: len(run.size)] or None
    first, second = (_buffers_after(harness, kernel, run, group) for _ in range(2))
    return {
        "outputs": [
            asdict(summary(number, run.arguments[number - 1], values, second[number], run.tolerance, has_atomics))
            for number, values in first.items()
        ]
    }


def _buffers_after(harness: Harness, kernel: cl.Kernel, run: Run, group: tuple[int, ...] | None) -> dict[int, Array]:
    """By the argument's number, from 1."""
    arguments = dict(enumerate(run.arguments, 1))
    inputs = {number: filled(each, number) for number, each in arguments.items() if each.kind == "buffer"}
    held = {
        number: harness.buffer(inputs[number]) if number in inputs else _plain(each)
        for number, each in arguments.items()
    }
    harness.set_arguments(kernel, list(held.values()))
    harness.enqueue(kernel, tuple(run.size), group, None)
    return {number: harness.read(held[number], values) for number, values in inputs.items()}


def _plain(argument: Argument) -> Any:
    if argument.kind == "local":
        return cl.LocalMemory(argument.bytes)
    return np.resize(np.array(argument.values, TYPES[argument.type]), argument.stride)
