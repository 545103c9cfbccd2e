"""Checks of the kinds of memory: constant, shared virtual memory, pipes, and one large buffer."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation, Note, Step, seeded_random
from clparse.live.checks.features import newest_standard_options
from clparse.live.harness import Array, Harness, kernel_source
from clparse.model.properties.values import format_size

_CHUNK_WORDS = 1 << 20
_PAGE_WORDS = 1 << 14


def constant_memory(harness: Harness) -> Iterator[Step]:
    """Read a whole constant buffer."""
    # Some drivers advertise all of global memory here; 64 KiB is what the specification promises.
    words = min(harness.limit("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"), 64 << 10) // 4
    table = seeded_random().integers(0, 1 << 32, words, dtype=np.uint32)
    yield Expectation(
        "words", harness.run(harness.build("constant_memory"), (words,), np.zeros_like(table), table), table[::-1]
    )
    yield Note(format_size(words * 4))


def svm_coarse(harness: Harness) -> Iterator[Step]:
    """Read and write shared memory, which the host maps."""
    return _svm(harness, is_fine=False)


def svm_fine(harness: Harness) -> Iterator[Step]:
    """Read and write shared memory, which the host does not map."""
    return _svm(harness, is_fine=True)


def _svm(harness: Harness, is_fine: bool) -> Iterator[Step]:
    values = seeded_random().integers(0, 1 << 20, 256, dtype=np.int32)
    shared = harness.shared(values, is_fine)
    yield Expectation(
        "what the device read", harness.run(harness.build("svm"), values.shape, np.zeros_like(values), shared), values
    )
    yield Expectation("what the device wrote", harness.read_shared(shared, values, is_fine), values * 2 + 1)


def pipes(harness: Harness) -> Iterator[Step]:
    """Send values through a pipe from one kernel to another."""
    program = harness.program(kernel_source("pipes.cl"), newest_standard_options(harness.device))
    values = seeded_random().integers(0, 64, 64, dtype=np.int32)
    pipe = harness.pipe(len(values))
    statuses = harness.run(harness.kernel(program, "produce"), values.shape, np.ones_like(values), pipe, values)
    yield Expectation("write_pipe's statuses", statuses, np.array(0))
    counts = harness.run(harness.kernel(program, "consume"), values.shape, np.zeros_like(values), pipe)
    yield Expectation("packets read of each value", counts, np.bincount(values, minlength=len(values)))


def large_allocation(harness: Harness) -> Iterator[Step]:
    """Fill a large buffer piece by piece, have the device invert a word in each page, and read it all back."""
    largest = harness.limit("CL_DEVICE_MAX_MEM_ALLOC_SIZE")
    pages = max(min(largest, harness.allocation_cap) // 4 // _PAGE_WORDS, 1)
    words = pages * _PAGE_WORDS
    buffer = cl.Buffer(harness.context, cl.mem_flags.READ_WRITE, words * 4)
    counting = np.arange(_CHUNK_WORDS, dtype=np.uint32)

    def pattern(start: int) -> Array:
        return counting[: words - start] + np.uint32(start % 4294967291)

    for start in range(0, words, _CHUNK_WORDS):
        cl.enqueue_copy(harness.queue, buffer, pattern(start), dst_offset=start * 4)
    harness.launch(harness.build("large_allocation"), (pages,), buffer, np.uint32(_PAGE_WORDS))
    for start in range(0, words, _CHUNK_WORDS):
        want = pattern(start)
        want[::_PAGE_WORDS] = ~want[::_PAGE_WORDS]
        yield Expectation(f"words from {format_size(start * 4)}", harness.read(buffer, want, start * 4), want)
    yield Note(f"{format_size(words * 4)} of {format_size(largest)}")
