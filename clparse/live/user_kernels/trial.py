"""In the worker: builds one of the user's files, and launches a run of it."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import pyopencl as cl

from clparse.live.rig import Array, BuildError, Rig, describe_error
from clparse.live.user_kernels import Run
from clparse.live.user_kernels.arguments import TYPES, Argument
from clparse.live.user_kernels.buffers import filled, summary
from clparse.live.user_kernels.sources import Compilation
from clparse.model.errors import unknown_name
from clparse.model.programs import KernelUse
from clparse.model.properties.values import format_size

_built: dict[tuple[Compilation, int], cl.Program] = {}


class UnfitRun(Exception):
    """It is not launched, since it does not suit its kernel or the device."""


def try_own(rig: Rig, request: dict[str, Any]) -> dict[str, Any]:
    try:
        return carry_out(rig, request)
    except BuildError as error:
        return {"failure": str(error), "log": error.log}
    except (cl.Error, UnfitRun) as error:
        return {"failure": describe_error(error)}


def carry_out(rig: Rig, request: dict[str, Any]) -> dict[str, Any]:
    compilation, run = msgspec.convert((request["compilation"], request["run"]), tuple[Compilation, Run | None])
    # Some drivers compile at the first launch, and look for headers only then.
    with contextlib.chdir(compilation.folder):
        program = _program(rig, compilation)
        return _launched(rig, program, run, compilation.has_atomics) if run else _measured(rig, program)


def _program(rig: Rig, compilation: Compilation) -> cl.Program:
    """Built once for all its runs."""
    if (key := (compilation, rig.context.int_ptr)) not in _built:
        _built.clear()
        _built[key] = rig.program(compilation.text, [compilation.options])
    return _built[key]


def _measured(rig: Rig, program: cl.Program) -> dict[str, Any]:
    kernels = dict(sorted(rig.kernels(program).items()))
    return {
        "kernels": {name: asdict(_use(rig, kernel)) for name, kernel in kernels.items()},
        "empty": asdict(_use(rig, rig.build("empty"))) if kernels else None,
        "misfit": "; ".join(f"{name} {misfit}" for name, kernel in kernels.items() for misfit in _misfits(rig, kernel)),
    }


def _use(rig: Rig, kernel: cl.Kernel) -> KernelUse:
    def asked(name: str) -> int:
        return int(rig.kernel_info(kernel, name))

    has_private = not rig.device.text("CL_DEVICE_VERSION").startswith("OpenCL 1.0")
    largest, required = asked("WORK_GROUP_SIZE"), _required_group(rig, kernel)
    return KernelUse(
        # For a kernel that requires a size, some drivers answer with that size and others with their limit.
        work_group_size=min(largest, math.prod(required)) if required else largest,
        local_memory=asked("LOCAL_MEM_SIZE"),
        private_memory=asked("PRIVATE_MEM_SIZE") if has_private else 0,
    )


def _required_group(rig: Rig, kernel: cl.Kernel) -> tuple[int, ...]:
    required = tuple(rig.kernel_info(kernel, "COMPILE_WORK_GROUP_SIZE"))
    return required if all(required) else ()


def _misfits(rig: Rig, kernel: cl.Kernel) -> Iterator[str]:
    """By the device's limits. NVIDIA gives each kernel a limit of 256, and launches larger groups all the same."""
    required, most = _required_group(rig, kernel), rig.device.number("CL_DEVICE_MAX_WORK_GROUP_SIZE")
    shape = "x".join(map(str, required))
    if most and math.prod(required) > most:
        yield f"requires work-groups of {shape}, and the device allows {most} items"
    elif "CL_DEVICE_MAX_WORK_ITEM_SIZES" in rig.device.known and any(map(int.__gt__, required, rig.item_sizes)):
        yield f"requires work-groups of {shape}, and the device allows {'x'.join(map(str, rig.item_sizes))}"
    yield from _local_excess(rig, kernel, 0)


def _local_excess(rig: Rig, kernel: cl.Kernel, in_arguments: int) -> Iterator[str]:
    needed = rig.kernel_info(kernel, "LOCAL_MEM_SIZE") + in_arguments
    there = rig.device.number("CL_DEVICE_LOCAL_MEM_SIZE")
    if there is not None and needed > there:
        yield f"needs {format_size(needed)} of local memory, and the device has {format_size(there)}"


def _launched(rig: Rig, program: cl.Program, run: Run, has_atomics: bool) -> dict[str, Any]:
    if run.kernel not in (names := rig.kernels(program)):
        raise UnfitRun(unknown_name("kernel", run.kernel, names))
    kernel = rig.kernel(program, run.kernel)
    if kernel.num_args != len(run.arguments):
        raise UnfitRun(f"the kernel takes {kernel.num_args} arguments")
    # PoCL aborts on such a launch.
    for excess in _local_excess(rig, kernel, sum(each.bytes for each in run.arguments if each.kind == "local")):
        raise UnfitRun(f"it {excess}")
    group = tuple(run.group) or _required_group(rig, kernel)[: len(run.size)] or None
    first, second = (_buffers_after(rig, kernel, run, group) for _ in range(2))
    return {
        "outputs": [
            asdict(summary(number, run.arguments[number - 1], values, second[number], run.tolerance, has_atomics))
            for number, values in first.items()
        ]
    }


def _buffers_after(rig: Rig, kernel: cl.Kernel, run: Run, group: tuple[int, ...] | None) -> dict[int, Array]:
    """By the argument's number, from 1."""
    arguments = dict(enumerate(run.arguments, 1))
    inputs = {number: filled(each, number) for number, each in arguments.items() if each.kind == "buffer"}
    held = {
        number: rig.buffer(inputs[number]) if number in inputs else _plain(each) for number, each in arguments.items()
    }
    rig.set_arguments(kernel, list(held.values()))
    rig.enqueue(kernel, tuple(run.size), group, None)
    return {number: rig.read(held[number], values) for number, values in inputs.items()}


def _plain(argument: Argument) -> Any:
    if argument.kind == "local":
        return cl.LocalMemory(argument.bytes)
    return np.resize(np.array(argument.values, TYPES[argument.type]), argument.stride)
