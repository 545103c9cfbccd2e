"""Checks of the host's commands on buffers: mapping, copying and filling."""

from collections.abc import Iterator

import numpy as np

from clparse.live.checks.expectation import Expectation, Step, seeded_random
from clparse.live.harness import Harness

_WORDS = 512
_TERM = np.int32(1)


def mapping(harness: Harness) -> Iterator[Step]:
    """Write part of a buffer through a mapping, change it in a kernel, and read another part through a mapping."""
    kernel = harness.build("step")
    values, patch = seeded_random().integers(0, 1 << 20, (2, _WORDS), dtype=np.int32)
    want = values.copy()
    want[101:201] = patch[:100]
    want = 3 * want + _TERM
    for flags in (["COPY_HOST_PTR"], ["ALLOC_HOST_PTR", "COPY_HOST_PTR"], ["USE_HOST_PTR"]):
        buffer, name = harness.buffer(values, flags), f"CL_MEM_{flags[0]}"
        harness.write_mapped(buffer, patch[:100], offset=101 * 4)
        harness.launch(kernel, (_WORDS,), buffer, _TERM)
        yield Expectation(f"{name}: words read", harness.read(buffer, want), want)
        yield Expectation(f"{name}: words mapped", harness.read_mapped(buffer, want[51:], offset=51 * 4), want[51:])


def copying(harness: Harness) -> Iterator[Step]:
    """Copy a range of bytes and a rectangle, and run a kernel on a sub-buffer."""
    random = seeded_random()
    old, new = random.integers(0, 256, (2, 32, 64), dtype=np.uint8)
    source, target, want = harness.buffer(new), harness.buffer(old), old.copy()
    harness.copy(source, target, source_offset=3, target_offset=70, size=333)
    want.flat[70:403] = new.flat[3:336]
    yield Expectation("bytes after a copy", harness.read(target, want), want)

    target, want = harness.buffer(old), old.copy()
    harness.copy_rectangle(source, target, source_origin=(5, 2), target_origin=(9, 20), region=(21, 7), pitch=64)
    want[20:27, 9:30] = new[2:9, 5:26]
    yield Expectation("bytes after a copy of a rectangle", harness.read(target, want), want)

    # A sub-buffer must start at a multiple of the device's alignment, which is in bits.
    start = max(harness.limit("CL_DEVICE_MEM_BASE_ADDR_ALIGN") // 32, 1)
    words = random.integers(0, 1 << 20, start + _WORDS, dtype=np.int32)
    whole = harness.buffer(words)
    harness.launch(harness.build("step"), (100,), harness.sub_buffer(whole, start * 4, 400), _TERM)
    words[start : start + 100] = 3 * words[start : start + 100] + _TERM
    yield Expectation("words after a launch on a sub-buffer", harness.read(whole, words), words)


def filling(harness: Harness) -> Iterator[Step]:
    """Fill the middle of a buffer with a pattern of each size, and leave the rest."""
    random = seeded_random()
    for size in (1, 2, 4, 8, 16, 32, 64, 128):
        want, pattern = (random.integers(0, 256, count, dtype=np.uint8) for count in (12 * size, size))
        buffer = harness.buffer(want)
        harness.fill(buffer, pattern, offset=3 * size, size=7 * size)
        want[3 * size : 10 * size] = np.tile(pattern, 7)
        yield Expectation(f"bytes after a fill with a pattern of {size}", harness.read(buffer, want), want)
