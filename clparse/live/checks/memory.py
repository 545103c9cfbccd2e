"""Kinds of memory: constant, images, shared virtual memory, and one large buffer."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation, Note, samples
from clparse.live.rig import Array, Rig
from clparse.properties.values import format_size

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


def _image(rig: Rig, flags: int, pixels: Array) -> cl.Image:
    rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
    # On an OpenCL 1.1 platform, pyopencl cannot make an image without pitches.
    return cl.create_image(rig.context, flags | cl.mem_flags.COPY_HOST_PTR, rgba, (_SIDE, _SIDE), (_SIDE * 4,), pixels)


def _pixels() -> Array:
    return samples().integers(0, 256, (_SIDE, _SIDE, 4), dtype=np.uint8)


def image_read(rig: Rig) -> Iterator[Expectation]:
    pixels = _pixels()
    image = _image(rig, cl.mem_flags.READ_ONLY, pixels)
    got = rig.run(rig.build("image_read"), (_SIDE, _SIDE), np.zeros(pixels.shape, np.uint32), image)
    yield Expectation("pixels one to the right, clamped", got, pixels[:, np.minimum(np.arange(_SIDE) + 1, _SIDE - 1)])


def image_write(rig: Rig) -> Iterator[Expectation]:
    pixels = _pixels()
    image = _image(rig, cl.mem_flags.WRITE_ONLY, ~pixels)
    rig.launch(rig.build("image_write"), (_SIDE, _SIDE), image, pixels.astype(np.uint32))
    got = np.zeros_like(pixels)
    cl.enqueue_copy(rig.queue, got, image, origin=(0, 0), region=(_SIDE, _SIDE))
    yield Expectation("pixels", got, pixels)


def coarse_svm(rig: Rig) -> Iterator[Expectation]:
    values = samples().integers(0, 1 << 20, 256, dtype=np.int32)
    shared = cl.SVM(cl.csvm_empty(rig.context, values.shape, values.dtype))
    with shared.map_rw(rig.queue) as mapped:
        mapped[:] = values
    seen = rig.run(rig.build("svm"), values.shape, np.zeros_like(values), shared)
    yield Expectation("what the device read", seen, values)
    with shared.map_ro(rig.queue) as mapped:
        written = np.array(mapped)
    yield Expectation("what the device wrote", written, values * 2 + 1)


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
