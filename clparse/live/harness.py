"""Builds and launches kernels on one device. A check goes through these methods, so that it can be replayed in C."""

import ctypes
import os
import re
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clparse.live.loader import library
from clparse.model.facts import DeviceFacts

Array = NDArray[Any]
Size = tuple[int, ...]

_KERNELS = Path(__file__).with_name("kernels")


class BuildError(Exception):
    """Its text is the compiler's most telling line, and `log` all that it said."""

    def __init__(self, telling: str, log: str = "") -> None:
        super().__init__(telling)
        self.log = log


def describe_error(error: Exception) -> str:
    """The line of a build log that says most, without the temporary names that differ from run to run."""
    # PoCL's "Error(s) while linking:" has the symbol on the next line.
    text = re.sub(r"(?<=linking:)\s+", " ", str(error))
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    log = [line for line in lines if not line.startswith(("clBuildProgram", "Build on", "(options", "(source"))]
    complaints = [line for line in log if re.search("error|can't find", line, re.IGNORECASE)]
    telling = next(iter(complaints or log or lines), type(error).__name__)
    return re.sub(r"\S*clparse-\S*\s| <Spelling=[^>]*>", "", telling)[:300]


def kernel_source(file: str) -> str:
    return (_KERNELS / file).read_text()


@contextmanager
def _building() -> Iterator[None]:
    try:
        yield
    except cl.Error as error:
        raise BuildError(describe_error(error), str(error)) from error


class Harness:
    def __init__(self, context: cl.Context, device: DeviceFacts, allocation_cap: int) -> None:
        self.context, self.device, self.allocation_cap = context, device, allocation_cap
        self.handle = context.devices[0]
        self.queue = cl.CommandQueue(context)

    def limit(self, name: str) -> int:
        return self.device.number(name) or 1

    @property
    def item_sizes(self) -> list[int]:
        sizes = self.device.known.get("CL_DEVICE_MAX_WORK_ITEM_SIZES")
        return sizes if isinstance(sizes, list) else [1, 1, 1]

    def build(self, name: str, options: Sequence[str] = (), real: str = "") -> cl.Kernel:
        """The kernel `name` from `name.cl`. With `real`, that type is what the file calls `real`."""
        source = (kernel_source("real.h") if real else "") + kernel_source(f"{name}.cl")
        program = self.program(source, [*options, *([f"-DUSE_{real.upper()}"] if real else [])])
        return self.kernel(program, f"test_{name}")

    def program(self, source: str, options: Sequence[str] = ()) -> cl.Program:
        with _building():
            return cast(cl.Program, self._unbuilt(source).build(list(options)))

    def program_from_il(self, module: Array) -> cl.Program:
        with _building():
            return cast(cl.Program, cl.Program(self.context, module.tobytes()).build())

    def program_from_binary(self, program: cl.Program) -> cl.Program:
        with _building():
            return cast(cl.Program, cl.Program(self.context, [self.handle], list(program.binaries)).build())

    def compile(self, source: str) -> cl.Program:
        with _building():
            return cast(cl.Program, self._unbuilt(source).compile())

    def link(self, units: Sequence[cl.Program]) -> cl.Program:
        with _building():
            return cast(cl.Program, cl.link_program(self.context, units))  # type: ignore[no-untyped-call]

    def can_link(self, units: Sequence[cl.Program]) -> Array:
        """Straight through the loader: pyopencl's handling of a refusal crashes on Intel's runtime."""
        status, handles = ctypes.c_int(), (ctypes.c_void_p * len(units))(*(unit.int_ptr for unit in units))
        context = ctypes.c_void_p(self.context.int_ptr)
        library().clLinkProgram(context, 0, None, b"", len(units), handles, None, None, ctypes.byref(status))
        return np.array([status.value == 0], np.int32)

    def _unbuilt(self, source: str) -> cl.Program:
        # The comment defeats any cache that cannot be switched off.
        return cl.Program(self.context, f"// {uuid.uuid4()}\n{source}")

    def kernel(self, program: cl.Program, name: str) -> cl.Kernel:
        with _building():
            return cl.Kernel(program, name)

    def kernels(self, program: cl.Program) -> dict[str, cl.Kernel]:
        return {kernel.function_name: kernel for kernel in program.all_kernels()}

    def kernel_info(self, kernel: cl.Kernel, name: str) -> Any:
        """The answer to the query CL_KERNEL_`name`."""
        return kernel.get_work_group_info(getattr(cl.kernel_work_group_info, name), self.handle)

    def group_size(self, kernel: cl.Kernel, wanted: int) -> int:
        """The largest power of two up to `wanted` that this kernel can be launched with."""
        allowed: int = self.kernel_info(kernel, "WORK_GROUP_SIZE")
        return 1 << max(min(wanted, allowed, self.item_sizes[0]), 1).bit_length() - 1

    def buffer(self, array: Array) -> cl.Buffer:
        return cl.Buffer(
            self.context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ascontiguousarray(array)
        )

    def read(self, buffer: cl.Buffer, like: Array, offset: int = 0) -> Array:
        result = np.empty(like.shape, like.dtype)
        cl.enqueue_copy(self.queue, result, buffer, src_offset=offset)
        return result

    def image(self, pixels: Array, access: str) -> cl.Image:
        """Of two or three dimensions, with four bytes to a pixel. `access` is READ_ONLY or WRITE_ONLY."""
        rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
        flags = getattr(cl.mem_flags, access) | cl.mem_flags.COPY_HOST_PTR
        # On an OpenCL 1.1 platform, pyopencl cannot make an image without pitches.
        return cl.create_image(self.context, flags, rgba, pixels.shape[-2::-1], pixels.strides[-3::-1], pixels)

    def read_image(self, image: cl.Image, like: Array) -> Array:
        result, region = np.zeros_like(like), like.shape[-2::-1]
        cl.enqueue_copy(self.queue, result, image, origin=(0,) * len(region), region=region)
        return result

    def repeating_sampler(self) -> cl.Sampler:
        return cl.Sampler(self.context, True, cl.addressing_mode.REPEAT, cl.filter_mode.NEAREST)

    def pipe(self, packets: int) -> cl.Pipe:
        """Of integers."""
        return cl.Pipe(self.context, cl.mem_flags.READ_WRITE, 4, packets, ())

    def shared(self, values: Array, is_fine: bool) -> Any:
        """Shared virtual memory that holds the values."""
        allocate = cl.fsvm_empty if is_fine else cl.csvm_empty
        memory = cl.SVM(allocate(self.context, values.shape, values.dtype))
        with self._on_the_host(memory, is_fine) as mapped:
            mapped[:] = values
        return memory

    def read_shared(self, memory: Any, like: Array, is_fine: bool) -> Array:
        with self._on_the_host(memory, is_fine) as mapped:
            return np.array(mapped, like.dtype)

    @contextmanager
    def _on_the_host(self, memory: Any, is_fine: bool) -> Iterator[Array]:
        """That fine-grained memory needs no mapping is the point of it."""
        if is_fine:
            yield memory.mem
        else:
            with memory.map_rw(self.queue) as mapped:
                yield mapped

    def launch(
        self, kernel: cl.Kernel, size: Size, *arguments: Any, group: Size | None = None, offset: Size | None = None
    ) -> None:
        held = [self.buffer(each) if isinstance(each, np.ndarray) else each for each in arguments]
        self.set_arguments(kernel, held)
        self.enqueue(kernel, size, group, offset)

    def set_arguments(self, kernel: cl.Kernel, arguments: Sequence[Any]) -> None:
        for position, argument in enumerate(arguments):
            kernel.set_arg(position, argument)

    def enqueue(self, kernel: cl.Kernel, size: Size, group: Size | None, offset: Size | None) -> None:
        cl.enqueue_nd_range_kernel(self.queue, kernel, size, group, offset).wait()

    def run(self, kernel: cl.Kernel, size: Size, out: Array, *inputs: Any, **shape: Size | None) -> Array:
        """Launches with a copy of `out` as the first argument, and returns what the kernel left in it."""
        output = self.buffer(out)
        self.launch(kernel, size, output, *inputs, **shape)
        return self.read(output, out)

    def time(self, kernel: cl.Kernel, items: int) -> Array:
        """Launches once. Returns the device timer's share of the host's time, and the host's time in seconds."""
        queue, started = self._profiling_queue, time.perf_counter()
        event = cl.enqueue_nd_range_kernel(queue, kernel, (items,), None)
        event.wait()
        seconds = time.perf_counter() - started
        return np.array([(event.profile.end - event.profile.start) / 1e9 / seconds, seconds])

    @cached_property
    def _profiling_queue(self) -> cl.CommandQueue:
        return cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)

    def printed(self, kernel: cl.Kernel, mark: str, length: int) -> Array:
        """Launches one work-item. Returns its output from `mark` on, since a driver may print things of its own."""
        with tempfile.TemporaryFile() as captured:
            own = os.dup(1)
            os.dup2(captured.fileno(), 1)
            try:
                cl.enqueue_nd_range_kernel(self.queue, kernel, (1,), None)
                self.queue.finish()
                ctypes.CDLL(None).fflush(None)
            finally:
                os.dup2(own, 1)
                os.close(own)
            captured.seek(0)
            _, found, rest = captured.read().partition(mark.encode())
        return np.array(bytearray((found + rest)[:length].ljust(length, b"\0")))
