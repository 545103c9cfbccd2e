"""Kinds of memory: constant, images, shared virtual memory, pipes, and one large buffer."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation, Note, samples
from clparse.live.checks.integers import newest_standard
from clparse.live.harness import Array, Harness, kernel_source
from clparse.model.properties.values import format_size

_SIDE = 16
_CHUNK_WORDS = 1 << 22
_PAGE_WORDS = 1 << 14


def constant_memory(harness: Harness) -> Iterator[Expectation | Note]:
    # Some drivers advertise all of global memory here; 64 KiB is what the specification promises.
    words = min(harness.limit("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"), 64 << 10) // 4
    table = samples().integers(0, 1 << 32, words, dtype=np.uint32)
    yield Expectation(
        "words", harness.run(harness.build("constant_memory"), (words,), np.zeros_like(table), table), table[::-1]
    )
    yield Note(format_size(words * 4))


def _pixels(*shape: int) -> Array:
    return samples().integers(0, 256, (*shape, 4), dtype=np.uint8)


def image_read(harness: Harness) -> Iterator[Expectation]:
    pixels = _pixels(_SIDE, _SIDE)
    image = harness.image(pixels, "READ_ONLY")
    got = harness.run(harness.build("image_read"), (_SIDE, _SIDE), np.zeros(pixels.shape, np.uint32), image)
    yield Expectation("pixels one to the right, clamped", got, pixels[:, np.minimum(np.arange(_SIDE) + 1, _SIDE - 1)])


def sampler_argument(harness: Harness) -> Iterator[Expectation]:
    # First without an image, whose faults are another check's.
    kernel, sampler = harness.build("sampler_unused"), harness.repeating_sampler()
    yield Expectation("words written", harness.run(kernel, (4,), np.zeros(4, np.int32), sampler), np.array(1))
    pixels = _pixels(_SIDE, _SIDE)
    image = harness.image(pixels, "READ_ONLY")
    got = harness.run(
        harness.build("sampler_argument"), (_SIDE, _SIDE), np.zeros(pixels.shape, np.uint32), image, sampler
    )
    yield Expectation("pixels one to the right, repeating", got, np.roll(pixels, -1, axis=1))


def _written_image(harness: Harness, kernel: str, size: tuple[int, ...]) -> Iterator[Expectation]:
    pixels = _pixels(*reversed(size))
    image = harness.image(~pixels, "WRITE_ONLY")
    harness.launch(harness.build(kernel), size, image, pixels.astype(np.uint32))
    yield Expectation("pixels", harness.read_image(image, pixels), pixels)


def image_write(harness: Harness) -> Iterator[Expectation]:
    return _written_image(harness, "image_write", (_SIDE, _SIDE))


def image_write_3d(harness: Harness) -> Iterator[Expectation]:
    return _written_image(harness, "image_write_3d", (_SIDE, 8, 4))


def svm(harness: Harness, is_fine: bool) -> Iterator[Expectation]:
    values = samples().integers(0, 1 << 20, 256, dtype=np.int32)
    shared = harness.shared(values, is_fine)
    yield Expectation(
        "what the device read", harness.run(harness.build("svm"), values.shape, np.zeros_like(values), shared), values
    )
    yield Expectation("what the device wrote", harness.read_shared(shared, values, is_fine), values * 2 + 1)


def pipes(harness: Harness) -> Iterator[Expectation]:
    program = harness.program(kernel_source("pipes.cl"), newest_standard(harness.device))
    values = samples().integers(0, 64, 64, dtype=np.int32)
    pipe = harness.pipe(len(values))
    statuses = harness.run(harness.kernel(program, "produce"), values.shape, np.ones_like(values), pipe, values)
    yield Expectation("write_pipe's statuses", statuses, np.array(0))
    counts = harness.run(harness.kernel(program, "consume"), values.shape, np.zeros_like(values), pipe)
    yield Expectation("packets read of each value", counts, np.bincount(values, minlength=len(values)))


def large_allocation(harness: Harness) -> Iterator[Expectation | Note]:
    """The host fills the buffer piece by piece, the device inverts a word in each page, and the host reads it all."""
    largest = harness.limit("CL_DEVICE_MAX_MEM_ALLOC_SIZE")
    pages = max(min(largest, harness.allocation_cap) // 4 // _PAGE_WORDS, 1)
    words = pages * _PAGE_WORDS
    buffer = cl.Buffer(harness.context, cl.mem_flags.READ_WRITE, words * 4)

    def pattern(start: int) -> Array:
        return np.arange(min(_CHUNK_WORDS, words - start), dtype=np.uint32) + np.uint32(start % 4294967291)

    for start in range(0, words, _CHUNK_WORDS):
        cl.enqueue_copy(harness.queue, buffer, pattern(start), dst_offset=start * 4)
    harness.launch(harness.build("large_allocation"), (pages,), buffer, np.uint32(_PAGE_WORDS))
    for start in range(0, words, _CHUNK_WORDS):
        want = pattern(start)
        want[::_PAGE_WORDS] = ~want[::_PAGE_WORDS]
        yield Expectation(f"words from {format_size(start * 4)}", harness.read(buffer, want, start * 4), want)
    yield Note(f"{format_size(words * 4)} of {format_size(largest)}")
