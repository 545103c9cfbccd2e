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
from typing import Any, ClassVar, cast

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clparse.live.loader import library
from clparse.model.facts import DeviceFacts

Array = NDArray[Any]
Size = tuple[int, ...]

# A channel order and a channel type, by the names of their constants without "CL_".
ImageFormat = tuple[str, str]

_KERNELS = Path(__file__).with_name("kernels")


class BuildError(Exception):
    """A program did not build. The message is the compiler's most useful line, and `log` all that it printed."""

    def __init__(self, summary: str, log: str = "") -> None:
        super().__init__(summary)
        self.log = log


def describe_error(error: Exception) -> str:
    """Return the most useful line of an error or a build log, without temporary names that vary between runs."""
    # PoCL's "Error(s) while linking:" has the symbol on the next line.
    text = re.sub(r"(?<=linking:)\s+", " ", str(error))
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    log = [line for line in lines if not line.startswith(("clBuildProgram", "Build on", "(options", "(source"))]
    complaints = [line for line in log if re.search("error|can't find", line, re.IGNORECASE)]
    summary = next(iter(complaints or log or lines), type(error).__name__)
    return re.sub(r"\S*clparse-\S*\s| <Spelling=[^>]*>", "", summary)[:300]


def kernel_source(file: str) -> str:
    """Return the text of a file in `kernels/`."""
    return (_KERNELS / file).read_text()


def program_source(names: Sequence[str], real: str = "") -> str:
    """Return the source of the named files. With `real`, that type is what they call `real`."""
    header = f"#define USE_{real.upper()}\n{kernel_source('real.h')}" if real else ""
    return header + "\n".join(kernel_source(f"{name}.cl") for name in names)


def image_format(pixels: Array, normalized: bool = False) -> ImageFormat:
    """Return the format for pixels whose last axis is their channels. `normalized` integers are read as 0 to 1."""
    order, bits = {1: "R", 2: "RG", 4: "RGBA"}[pixels.shape[-1]], 8 * pixels.itemsize
    if pixels.dtype.kind == "f":
        return order, "HALF_FLOAT" if bits == 16 else "FLOAT"
    if pixels.dtype.kind == "u":
        return order, f"UNORM_INT{bits}" if normalized else f"UNSIGNED_INT{bits}"
    return order, f"SNORM_INT{bits}" if normalized else f"SIGNED_INT{bits}"


def _cl_format(layout: ImageFormat) -> cl.ImageFormat:
    return cl.ImageFormat(getattr(cl.channel_order, layout[0]), getattr(cl.channel_type, layout[1]))


@contextmanager
def _building() -> Iterator[None]:
    try:
        yield
    except cl.Error as error:
        raise BuildError(describe_error(error), str(error)) from error


class Harness:
    """A context and a queue on one device. A method that calls the driver has a macro in `reproducer/steps.c.j2`."""

    # Shared, since each request gets a new harness.
    _last_built: ClassVar[dict[tuple[int, str, str, tuple[str, ...]], cl.Program]] = {}

    def __init__(self, context: cl.Context, device: DeviceFacts, allocation_cap: int) -> None:
        self.context, self.device, self.allocation_cap = context, device, allocation_cap
        self.handle = context.devices[0]
        self.queue = cl.CommandQueue(context)

    def limit(self, name: str) -> int:
        """Return one of the device's limits, or 1 if it is unknown or zero."""
        return self.device.number(name) or 1

    @property
    def item_sizes(self) -> list[int]:
        """The most work-items that a group may have in each dimension."""
        sizes = self.device.known.get("CL_DEVICE_MAX_WORK_ITEM_SIZES")
        return sizes if isinstance(sizes, list) else [1, 1, 1]

    def build(self, name: str, options: Sequence[str] = (), real: str = "") -> cl.Kernel:
        """Build `kernels/NAME.cl`, and return its kernel `test_NAME`. `real` is as in `program_source`."""
        return self.kernel(self.program(program_source([name], real), options), f"test_{name}")

    def program(self, source: str, options: Sequence[str] = ()) -> cl.Program:
        """Build a program from source."""
        with _building():
            return cast(cl.Program, self._unbuilt(source).build(list(options)))

    def kept_program(self, source: str, options: Sequence[str] = ()) -> cl.Program:
        """Build a program from source, unless it is the one that this method built last."""
        # Headers are looked for from the working folder.
        key = self.context.int_ptr, os.getcwd(), source, tuple(options)
        if key not in self._last_built:
            self._last_built.clear()
            self._last_built[key] = self.program(source, options)
        return self._last_built[key]

    def program_from_il(self, module: Array) -> cl.Program:
        """Build a program from the words of a SPIR-V module."""
        with _building():
            return cast(cl.Program, cl.Program(self.context, module.tobytes()).build())

    def program_from_binary(self, program: cl.Program) -> cl.Program:
        """Build a second program from the binary of the first."""
        with _building():
            return cast(cl.Program, cl.Program(self.context, [self.handle], list(program.binaries)).build())

    def compile(self, source: str, options: Sequence[str] = ()) -> cl.Program:
        """Compile a source without linking it."""
        with _building():
            return cast(cl.Program, self._unbuilt(source).compile(list(options)))

    def link(self, units: Sequence[cl.Program], options: Sequence[str] = ()) -> cl.Program:
        """Link compiled sources into a program."""
        with _building():
            return cast(cl.Program, cl.link_program(self.context, units, list(options)))  # type: ignore[no-untyped-call]

    def can_link(self, units: Sequence[cl.Program]) -> Array:
        """Return [1] if the sources link, else [0]. pyopencl would crash on a refusal by Intel's runtime."""
        status, handles = ctypes.c_int(), (ctypes.c_void_p * len(units))(*(unit.int_ptr for unit in units))
        context = ctypes.c_void_p(self.context.int_ptr)
        library().clLinkProgram(context, 0, None, b"", len(units), handles, None, None, ctypes.byref(status))
        return np.array([status.value == 0], np.int32)

    def _unbuilt(self, source: str) -> cl.Program:
        # The comment defeats any cache that cannot be switched off.
        return cl.Program(self.context, f"// {uuid.uuid4()}\n{source}")

    def kernel(self, program: cl.Program, name: str) -> cl.Kernel:
        """Return one of a program's kernels."""
        with _building():
            return cl.Kernel(program, name)

    def kernels(self, program: cl.Program) -> dict[str, cl.Kernel]:
        """Return all of a program's kernels, by name."""
        return {kernel.function_name: kernel for kernel in program.all_kernels()}

    def kernel_info(self, kernel: cl.Kernel, name: str) -> Any:
        """Return the answer to the query CL_KERNEL_`name`."""
        return kernel.get_work_group_info(getattr(cl.kernel_work_group_info, name), self.handle)

    def group_size(self, kernel: cl.Kernel, wanted: int) -> int:
        """Return the largest power of two up to `wanted` that this kernel can be launched with."""
        allowed: int = self.kernel_info(kernel, "WORK_GROUP_SIZE")
        return 1 << max(min(wanted, allowed, self.item_sizes[0]), 1).bit_length() - 1

    def buffer(self, array: Array, flags: Sequence[str] = ("COPY_HOST_PTR",)) -> cl.Buffer:
        """Return a buffer that holds a copy of the array. `flags` are the names of CL_MEM_ constants."""
        bits = sum(getattr(cl.mem_flags, name) for name in ("READ_WRITE", *flags))
        return cl.Buffer(self.context, bits, hostbuf=np.array(array, order="C"))

    def sub_buffer(self, buffer: cl.Buffer, offset: int, size: int) -> cl.Buffer:
        """Return a view of some bytes of a buffer."""
        return buffer.get_sub_region(offset, size)

    def read(self, buffer: cl.Buffer, like: Array, offset: int = 0) -> Array:
        """Read a buffer from the byte `offset` on, into an array of the same shape and type as `like`."""
        result = np.empty(like.shape, like.dtype)
        cl.enqueue_copy(self.queue, result, buffer, src_offset=offset)
        return result

    def read_mapped(self, buffer: cl.Buffer, like: Array, offset: int) -> Array:
        """Read part of a buffer by mapping it."""
        with self._mapped(buffer, like, offset, cl.map_flags.READ) as mapped:
            return mapped.copy()

    def write_mapped(self, buffer: cl.Buffer, values: Array, offset: int) -> None:
        """Write part of a buffer by mapping it."""
        with self._mapped(buffer, values, offset, cl.map_flags.WRITE) as mapped:
            mapped[:] = values

    @contextmanager
    def _mapped(self, buffer: cl.Buffer, like: Array, offset: int, access: Any) -> Iterator[Array]:
        mapped: Any = cl.enqueue_map_buffer(self.queue, buffer, access, offset, like.shape, like.dtype)[0]
        yield mapped
        mapped.base.release(self.queue).wait()

    def copy(self, source: cl.Buffer, target: cl.Buffer, source_offset: int, target_offset: int, size: int) -> None:
        """Copy bytes between two buffers."""
        cl.enqueue_copy(self.queue, target, source, src_offset=source_offset, dst_offset=target_offset, byte_count=size)

    def copy_rectangle(
        self, source: cl.Buffer, target: cl.Buffer, source_origin: Size, target_origin: Size, region: Size, pitch: int
    ) -> None:
        """Copy a rectangle of bytes between two buffers whose rows are `pitch` bytes long."""
        origins: dict[str, Any] = {"src_origin": source_origin, "dst_origin": target_origin}
        cl.enqueue_copy(
            self.queue, target, source, region=region, src_pitches=(pitch,), dst_pitches=(pitch,), **origins
        )

    def fill(self, buffer: cl.Buffer, pattern: Array, offset: int, size: int) -> None:
        """Repeat a pattern over some bytes of a buffer."""
        cl.enqueue_fill_buffer(self.queue, buffer, pattern, offset, size).wait()

    def has_format(self, layout: ImageFormat, access: str, dimensions: int = 2) -> bool:
        """Return True if the device lists this format for such images."""
        kind = cl.mem_object_type.IMAGE2D if dimensions == 2 else cl.mem_object_type.IMAGE3D
        return _cl_format(layout) in cl.get_supported_image_formats(self.context, getattr(cl.mem_flags, access), kind)

    def image(self, pixels: Array, access: str, layout: ImageFormat) -> cl.Image:
        """Return a 2D or 3D image that holds the pixels. `access` is READ_ONLY, WRITE_ONLY or READ_WRITE."""
        flags = getattr(cl.mem_flags, access) | cl.mem_flags.COPY_HOST_PTR
        # On an OpenCL 1.1 platform, pyopencl cannot make an image without pitches.
        shape, pitches = pixels.shape[-2::-1], pixels.strides[-3::-1]
        return cl.create_image(self.context, flags, _cl_format(layout), shape, pitches, pixels)

    def read_image(self, image: cl.Image, like: Array) -> Array:
        """Read a whole image, into an array of the same shape and type as `like`."""
        result, region = np.zeros_like(like), like.shape[-2::-1]
        cl.enqueue_copy(self.queue, result, image, origin=(0,) * len(region), region=region)
        return result

    def sampler(self, normalized: bool, addressing: str, filtering: str) -> cl.Sampler:
        """Return a sampler. The modes are the names of CL_ADDRESS_ and CL_FILTER_ constants."""
        modes = getattr(cl.addressing_mode, addressing), getattr(cl.filter_mode, filtering)
        return cl.Sampler(self.context, normalized, *modes)

    def pipe(self, packets: int) -> cl.Pipe:
        """Return a pipe with room for so many integers."""
        return cl.Pipe(self.context, cl.mem_flags.READ_WRITE, 4, packets, ())

    def shared(self, values: Array, is_fine: bool) -> Any:
        """Return shared virtual memory that holds the values."""
        allocate = cl.fsvm_empty if is_fine else cl.csvm_empty
        memory = cl.SVM(allocate(self.context, values.shape, values.dtype))
        with self._on_the_host(memory, is_fine) as mapped:
            mapped[:] = values
        return memory

    def read_shared(self, memory: Any, like: Array, is_fine: bool) -> Array:
        """Read shared virtual memory on the host."""
        with self._on_the_host(memory, is_fine) as mapped:
            return np.array(mapped, like.dtype)

    @contextmanager
    def _on_the_host(self, memory: Any, is_fine: bool) -> Iterator[Array]:
        """Give the host access to shared memory. The fine-grained kind must work without a mapping."""
        if is_fine:
            yield memory.mem
        else:
            with memory.map_rw(self.queue) as mapped:
                yield mapped

    def launch(
        self, kernel: cl.Kernel, size: Size, *arguments: Any, group: Size | None = None, offset: Size | None = None
    ) -> None:
        """Launch a kernel and wait for it. An array among the arguments becomes a buffer."""
        held = [self.buffer(each) if isinstance(each, np.ndarray) else each for each in arguments]
        self.set_arguments(kernel, held)
        self.enqueue(kernel, size, group, offset)

    def set_arguments(self, kernel: cl.Kernel, arguments: Sequence[Any]) -> None:
        """Set all of a kernel's arguments."""
        for position, argument in enumerate(arguments):
            kernel.set_arg(position, argument)

    def enqueue(self, kernel: cl.Kernel, size: Size, group: Size | None, offset: Size | None) -> None:
        """Launch a kernel whose arguments are set, and wait for it."""
        cl.enqueue_nd_range_kernel(self.queue, kernel, size, group, offset).wait()

    def run(self, kernel: cl.Kernel, size: Size, out: Array, *inputs: Any, **shape: Size | None) -> Array:
        """Launch with a copy of `out` as the first argument, and return what the kernel left in it."""
        output = self.buffer(out)
        self.launch(kernel, size, output, *inputs, **shape)
        return self.read(output, out)

    def new_queue(self, out_of_order: bool) -> cl.CommandQueue:
        """Return another queue on the device."""
        properties: Any = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE if out_of_order else 0
        return cl.CommandQueue(self.context, properties=properties)

    def start(self, queue: cl.CommandQueue, kernel: cl.Kernel, items: int, after: Sequence[cl.Event]) -> cl.Event:
        """Enqueue a launch that waits for some events, and return its event at once."""
        return cl.enqueue_nd_range_kernel(queue, kernel, (items,), None, wait_for=list(after))

    def barrier(self, queue: cl.CommandQueue) -> None:
        """Make a queue's later commands wait for its earlier ones."""
        cl.enqueue_barrier(queue)

    def user_event(self) -> cl.UserEvent:
        """Return an event that only `complete` completes."""
        return cl.UserEvent(self.context)

    def complete(self, event: cl.UserEvent, queues: Sequence[cl.CommandQueue]) -> None:
        """Complete a user event, and flush the queues that wait for it. A driver may block in an earlier flush."""
        event.set_status(cl.command_execution_status.COMPLETE)
        for queue in queues:
            queue.flush()

    def is_complete(self, event: cl.Event) -> Array:
        """Return [1] if an event's command has run, and otherwise [0]."""
        return np.array([event.command_execution_status == cl.command_execution_status.COMPLETE], np.int32)

    def wait(self, events: Sequence[cl.Event]) -> None:
        """Wait until all the events are complete."""
        cl.wait_for_events(list(events))

    def time(self, kernel: cl.Kernel, items: int) -> Array:
        """Launch once. Return the device timer's share of the host's time, and the host's time in seconds."""
        queue, started = self._profiling_queue, time.perf_counter()
        event = cl.enqueue_nd_range_kernel(queue, kernel, (items,), None)
        event.wait()
        seconds = time.perf_counter() - started
        return np.array([(event.profile.end - event.profile.start) / 1e9 / seconds, seconds])

    @cached_property
    def _profiling_queue(self) -> cl.CommandQueue:
        return cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)

    def printed(self, kernel: cl.Kernel, mark: str, length: int) -> Array:
        """Launch one work-item. Return its output from `mark` on, since a driver may print things of its own."""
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
