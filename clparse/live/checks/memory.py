"""Kinds of memory: constant, images, shared virtual memory, pipes, and one large buffer."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation, Note, samples
from clparse.live.checks.integers import newest_standard
from clparse.live.rig import Array, Rig, kernel_source
from clparse.model.properties.values import format_size

_SIDE = 16
_CHUNK_WORDS = 1 << 22
_PAGE_WORDS = 1 << 14


def constant_memory(rig: Rig) -> Iterator[Expectation | Note]:
    # Some drivers advertise all of global memory here; 64 KiB is what the specification promises.
    words = min(rig.limit("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"), 64 << 10) // 4
    table = samples().integers(0, 1 << 32, words, dtype=np.uint32)
    yield Expectation(
        "words", rig.run(rig.build("constant_memory"), (words,), np.zeros_like(table), table), table[::-1]
    )
    yield Note(format_size(words * 4))


def _pixels(*shape: int) -> Array:
    return samples().integers(0, 256, (*shape, 4), dtype=np.uint8)


def image_read(rig: Rig) -> Iterator[Expectation]:
    pixels = _pixels(_SIDE, _SIDE)
    image = rig.image(pixels, "READ_ONLY")
    got = rig.run(rig.build("image_read"), (_SIDE, _SIDE), np.zeros(pixels.shape, np.uint32), image)
    yield Expectation("pixels one to the right, clamped", got, pixels[:, np.minimum(np.arange(_SIDE) + 1, _SIDE - 1)])


def sampler_argument(rig: Rig) -> Iterator[Expectation]:
    # First without an image, whose faults are another check's.
    kernel, sampler = rig.build("sampler_unused"), rig.repeating_sampler()
    yield Expectation("words written", rig.run(kernel, (4,), np.zeros(4, np.int32), sampler), np.array(1))
    pixels = _pixels(_SIDE, _SIDE)
    image = rig.image(pixels, "READ_ONLY")
    got = rig.run(rig.build("sampler_argument"), (_SIDE, _SIDE), np.zeros(pixels.shape, np.uint32), image, sampler)
    yield Expectation("pixels one to the right, repeating", got, np.roll(pixels, -1, axis=1))


def _written_image(rig: Rig, kernel: str, size: tuple[int, ...]) -> Iterator[Expectation]:
    pixels = _pixels(*reversed(size))
    image = rig.image(~pixels, "WRITE_ONLY")
    rig.launch(rig.build(kernel), size, image, pixels.astype(np.uint32))
    yield Expectation("pixels", rig.read_image(image, pixels), pixels)


def image_write(rig: Rig) -> Iterator[Expectation]:
    return _written_image(rig, "image_write", (_SIDE, _SIDE))


def image_write_3d(rig: Rig) -> Iterator[Expectation]:
    return _written_image(rig, "image_write_3d", (_SIDE, 8, 4))


def svm(rig: Rig, is_fine: bool) -> Iterator[Expectation]:
    values = samples().integers(0, 1 << 20, 256, dtype=np.int32)
    shared = rig.shared(values, is_fine)
    yield Expectation(
        "what the device read", rig.run(rig.build("svm"), values.shape, np.zeros_like(values), shared), values
    )
    yield Expectation("what the device wrote", rig.read_shared(shared, values, is_fine), values * 2 + 1)


def pipes(rig: Rig) -> Iterator[Expectation]:
    program = rig.program(kernel_source("pipes.cl"), newest_standard(rig.device))
    values = samples().integers(0, 64, 64, dtype=np.int32)
    pipe = rig.pipe(len(values))
    statuses = rig.run(rig.kernel(program, "produce"), values.shape, np.ones_like(values), pipe, values)
    yield Expectation("write_pipe's statuses", statuses, np.array(0))
    counts = rig.run(rig.kernel(program, "consume"), values.shape, np.zeros_like(values), pipe)
    yield Expectation("packets read of each value", counts, np.bincount(values, minlength=len(values)))


def large_allocation(rig: Rig) -> Iterator[Expectation | Note]:
    """The host fills the buffer piece by piece, the device inverts a word in each page, and the host reads it all."""
    largest = rig.limit("CL_DEVICE_MAX_MEM_ALLOC_SIZE")
    pages = max(min(largest, rig.allocation_cap) // 4 // _PAGE_WORDS, 1)
    words = pages * _PAGE_WORDS
    buffer = cl.Buffer(rig.context, cl.mem_flags.READ_WRITE, words * 4)

    def pattern(start: int) -> Array:
        return np.arange(min(_CHUNK_WORDS, words - start), dtype=np.uint32) + np.uint32(start % 4294967291)

    for start in range(0, words, _CHUNK_WORDS):
        cl.enqueue_copy(rig.queue, buffer, pattern(start), dst_offset=start * 4)
    rig.launch(rig.build("large_allocation"), (pages,), buffer, np.uint32(_PAGE_WORDS))
    for start in range(0, words, _CHUNK_WORDS):
        want = pattern(start)
        want[::_PAGE_WORDS] = ~want[::_PAGE_WORDS]
        yield Expectation(f"words from {format_size(start * 4)}", rig.read(buffer, want, start * 4), want)
    yield Note(f"{format_size(words * 4)} of {format_size(largest)}")
