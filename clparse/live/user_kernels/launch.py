"""Builds one of the user's files, and launches a run of it, in the worker."""

import contextlib
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyopencl as cl

from clparse.live.checks.features import since
from clparse.live.harness import Array, Harness, image_format
from clparse.live.protocol import BuiltFile
from clparse.live.user_kernels import Compilation, Run
from clparse.live.user_kernels.arguments import TYPES, Argument, Sampler
from clparse.live.user_kernels.buffers import filled, summary
from clparse.model.errors import unknown_name
from clparse.model.hardware.capabilities import has_images
from clparse.model.programs import KernelUse, Output
from clparse.model.properties.values import format_size

_has_argument_info = since(1, 2)
# What a driver calls an image, a sampler or a pointer. Any other name may be a typedef of one of them.
_HANDLE = re.compile(r"image\dd\w*_t|sampler_t|.*\*")


class UnsuitableRun(Exception):
    """A run was not launched, since it does not suit its kernel or the device."""


def build_file(harness: Harness, compilation: Compilation) -> BuiltFile:
    """Build a file, and return what each of its kernels uses."""
    with _built(harness, compilation) as program:
        kernels = dict(sorted(harness.kernels(program).items()))
        return BuiltFile(
            kernels={name: _use(harness, kernel) for name, kernel in kernels.items()},
            empty=_use(harness, harness.build("empty")) if kernels else None,
            excesses=[f"{name} {excess}" for name, kernel in kernels.items() for excess in _excesses(harness, kernel)],
        )


def launch_run(harness: Harness, compilation: Compilation, run: Run) -> list[Output]:
    """Launch a run twice, and return a summary of each of its buffers and images."""
    with _built(harness, compilation) as program:
        kernel = _kernel_for(harness, program, run)
        group = tuple(run.group) or _required_group(harness, kernel)[: len(run.size)] or None
        first, second = (_launch(harness, kernel, run, group) for _ in range(2))
    return [
        summary(number, argument, first[number], second[number], run.tolerance, compilation.has_atomics)
        for number, argument in _memory_arguments(run).items()
    ]


@contextlib.contextmanager
def _built(harness: Harness, compilation: Compilation) -> Iterator[cl.Program]:
    """Build a file and stay in its folder: some drivers compile at the first launch, and look for headers then."""
    argument_info = ["-cl-kernel-arg-info"] if _has_argument_info(harness.device) else []
    with contextlib.chdir(compilation.folder):
        yield harness.kept_program(compilation.text, [*argument_info, compilation.options])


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


def _excesses(harness: Harness, kernel: cl.Kernel) -> Iterator[str]:
    """Say which of the device's limits a kernel exceeds. Its own are no guide: NVIDIA launches beyond them."""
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


def _kernel_for(harness: Harness, program: cl.Program, run: Run) -> cl.Kernel:
    """Return a run's kernel, or raise `UnsuitableRun`."""
    if run.kernel not in (names := harness.kernels(program)):
        raise UnsuitableRun(unknown_name("kernel", run.kernel, names))
    kernel = harness.kernel(program, run.kernel)
    if kernel.num_args != len(run.arguments):
        raise UnsuitableRun(f"the kernel takes {kernel.num_args} arguments")
    if mismatch := next(_mismatches(harness, kernel, run), None):
        raise UnsuitableRun(mismatch)
    # PoCL aborts on such a launch.
    in_arguments = sum(each.bytes for each in run.arguments if isinstance(each, Argument) and each.kind == "local")
    if excess := next(_local_excess(harness, kernel, in_arguments), None):
        raise UnsuitableRun(f"it {excess}")
    return kernel


def _mismatches(harness: Harness, kernel: cl.Kernel, run: Run) -> Iterator[str]:
    """Say where a run mixes up images, samplers and pointers. Drivers take one for another, and crash or run on."""
    if not _has_argument_info(harness.device):
        return
    for index, argument in enumerate(run.arguments):
        try:
            declared = str(kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_NAME)).strip()
        except cl.Error:
            return  # the driver kept no names, which is no fault of the run
        given = _opaque_type(argument)
        if _HANDLE.fullmatch(declared) and given != (None if declared.endswith("*") else declared):
            yield f"argument {index + 1} is declared as {declared}, and the run gives {argument}"


def _opaque_type(argument: Argument | Sampler) -> str | None:
    """Return the type of an image or a sampler in OpenCL C."""
    if isinstance(argument, Sampler):
        return "sampler_t"
    return f"image{len(argument.shape)}d_t" if argument.kind == "image" else None


def _memory_arguments(run: Run) -> dict[int, Argument]:
    """Return a run's buffers and images by their numbers, from 1."""
    numbered = enumerate(run.arguments, 1)
    return {n: each for n, each in numbered if isinstance(each, Argument) and each.kind in ("buffer", "image")}


def _launch(harness: Harness, kernel: cl.Kernel, run: Run, group: tuple[int, ...] | None) -> dict[int, Array]:
    """Launch once on fresh inputs, and return what is then in each buffer and image."""
    inputs = {number: filled(argument, number) for number, argument in _memory_arguments(run).items()}
    held = [_for_the_driver(harness, each, inputs.get(number)) for number, each in enumerate(run.arguments, 1)]
    harness.set_arguments(kernel, held)
    harness.enqueue(kernel, tuple(run.size), group, None)
    results = {}
    for number, values in inputs.items():
        memory = held[number - 1]
        is_image = isinstance(memory, cl.Image)
        results[number] = harness.read_image(memory, values) if is_image else harness.read(memory, values)
    return results


def _for_the_driver(harness: Harness, argument: Argument | Sampler, values: Array | None) -> Any:
    if isinstance(argument, Sampler):
        addressing = argument.addressing.upper().replace("-", "_")
        return harness.sampler(argument.normalized, addressing, argument.filtering.upper())
    if argument.kind == "local":
        return cl.LocalMemory(argument.bytes)
    if values is None:
        return np.resize(np.array(argument.values, TYPES[argument.type]), argument.stride)
    if argument.kind == "buffer":
        return harness.buffer(values)
    if not has_images(harness.device):
        raise UnsuitableRun("the device has no images")
    # A kernel may read or write such an image, so its argument's access need not be known.
    layout = image_format(values, argument.normalized)
    if not harness.has_format(layout, "READ_WRITE", len(argument.shape)):
        raise UnsuitableRun(f"the device has no {len(argument.shape)}D images of CL_{layout[0]} CL_{layout[1]}")
    return harness.image(values, "READ_WRITE", layout)
