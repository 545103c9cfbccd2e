"""Builds and launches the `.cl` kernels on one device."""

import re
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clparse.trust.facts import DeviceFacts

Array = NDArray[Any]

_KERNELS = Path(__file__).with_name("kernels")


class BuildError(Exception):
    pass


def describe_error(error: Exception) -> str:
    """The line of a build log that says most, without the temporary names that differ from run to run."""
    lines = [" ".join(line.split()) for line in str(error).splitlines() if line.strip()]
    log = [line for line in lines if not line.startswith(("clBuildProgram", "Build on", "(options", "(source"))]
    complaints = [line for line in log if re.search("error|can't find", line, re.IGNORECASE)]
    telling = next(iter(complaints or log or lines), type(error).__name__)
    return re.sub(r"\S*clparse-\S*\s| <Spelling=[^>]*>", "", telling)[:300]


class Rig:
    def __init__(self, context: cl.Context, device: DeviceFacts, allocation_cap: int) -> None:
        self.context, self.device, self.allocation_cap = context, device, allocation_cap
        self.handle = context.devices[0]
        self.queue = cl.CommandQueue(context)

    def limit(self, name: str) -> int:
        return self.device.number(name) or 1

    def build(self, name: str, options: Sequence[str] = (), real: str = "") -> cl.Kernel:
        """The kernel `name` from `name.cl`. With `real`, that type is what the file calls `real`."""
        prelude = (_KERNELS / "real.h").read_text() if real else ""
        source = prelude + (_KERNELS / f"{name}.cl").read_text()
        program = self.program(source, [*options, *([f"-DUSE_{real.upper()}"] if real else [])])
        return self.kernel(program, f"test_{name}")

    def program(self, source: str, options: Sequence[str] = ()) -> cl.Program:
        try:
            # The comment defeats any cache that cannot be switched off.
            return cl.Program(self.context, f"// {uuid.uuid4()}\n{source}").build(list(options))
        except cl.Error as error:
            raise BuildError(describe_error(error)) from error

    def kernel(self, program: cl.Program, name: str) -> cl.Kernel:
        try:
            return cl.Kernel(program, name)
        except cl.Error as error:
            raise BuildError(describe_error(error)) from error

    def buffer(self, array: Array) -> cl.Buffer:
        return cl.Buffer(
            self.context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ascontiguousarray(array)
        )

    def read(self, buffer: cl.Buffer, like: Array, offset: int = 0) -> Array:
        result = np.empty_like(like)
        cl.enqueue_copy(self.queue, result, buffer, src_offset=offset)
        return result

    def launch(
        self, kernel: cl.Kernel, size: tuple[int, ...], *arguments: Any, group: tuple[int, ...] | None = None
    ) -> None:
        held = [self.buffer(each) if isinstance(each, np.ndarray) else each for each in arguments]
        kernel.set_args(*held)
        cl.enqueue_nd_range_kernel(self.queue, kernel, size, group).wait()

    def run(
        self, kernel: cl.Kernel, size: tuple[int, ...], out: Array, *inputs: Any, group: tuple[int, ...] | None = None
    ) -> Array:
        """Launches with a copy of `out` as the first argument, and returns what the kernel left in it."""
        output = self.buffer(out)
        self.launch(kernel, size, output, *inputs, group=group)
        return self.read(output, out)

    def group_size(self, kernel: cl.Kernel, wanted: int) -> int:
        """The largest power of two up to `wanted` that this kernel can be launched with."""
        allowed = kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self.handle)
        return 1 << min(wanted, allowed, self.item_sizes[0]).bit_length() - 1

    @property
    def item_sizes(self) -> list[int]:
        sizes = self.device.known.get("CL_DEVICE_MAX_WORK_ITEM_SIZES")
        return sizes if isinstance(sizes, list) else [1, 1, 1]

    def kernel_multiple(self) -> int | str:
        """The test kernel's preferred work-group multiple, as clinfo reports it, or why there is none."""
        try:
            kernel = self.build("compiler")
        except BuildError as error:
            return str(error)
        try:
            return kernel.get_work_group_info(cl.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE, self.handle)
        except cl.Error as error:
            return f"get kernel info: error {error.code}"
