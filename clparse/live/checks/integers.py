"""Checks of integer arithmetic, vectors and byte stores."""

from collections.abc import Callable, Iterator

import numpy as np

from clparse.live.checks.expectation import Expectation, Step, seeded_random
from clparse.live.harness import Harness

_COUNT = 256


def _whole_numbers(harness: Harness, signed: str, bits: int) -> Iterator[Step]:
    kind = np.dtype(f"uint{bits}")
    a, b = seeded_random().integers(1, 1 << bits, (2, _COUNT), dtype=kind)
    b = (b >> np.arange(_COUNT, dtype=kind) % kind.type(bits - 1)) | kind.type(1)
    answers: dict[str, Callable[[int, int], int]] = {
        "add": lambda x, y: x + y,
        "multiply": lambda x, y: x * y,
        "divide": lambda x, y: x // y,
        "remainder": lambda x, y: x % y,
        "mul_hi": lambda x, y: x * y >> bits,
        "rotate": lambda x, y: x << y % bits | x >> (bits - y % bits),
        "clz": lambda x, y: bits - y.bit_length(),
        "signed shift": lambda x, y: (x - (x >> bits - 1 << bits)) >> y % bits,
    }
    got = harness.run(
        harness.build("integers", [f"-DSIGNED={signed}", f"-DUNSIGNED=u{signed}"]),
        (_COUNT,),
        np.zeros((_COUNT, len(answers)), kind),
        a,
        b,
    )
    for column, (what, answer) in enumerate(answers.items()):
        want = [answer(x, y) % (1 << bits) for x, y in zip(a.tolist(), b.tolist(), strict=True)]
        yield Expectation(what, got[:, column], np.array(want, kind))


def int32(harness: Harness) -> Iterator[Step]:
    """Test eight operations on 32-bit integers."""
    return _whole_numbers(harness, "int", 32)


def int64(harness: Harness) -> Iterator[Step]:
    """Test eight operations on 64-bit integers."""
    return _whole_numbers(harness, "long", 64)


def vectors(harness: Harness) -> Iterator[Step]:
    """Test swizzles, halves, a saturating conversion and `select`."""
    a = seeded_random().integers(-1000, 1000, (_COUNT, 16), dtype=np.int32)
    got = harness.run(harness.build("vectors"), (_COUNT,), np.zeros_like(a), a)
    yield Expectation("swizzles", got[:, :4], a[:, 3::-1] + a[:, 4:8])
    yield Expectation("even and odd lanes", got[:, 4:8], a[:, 0:8:2] * a[:, 1:8:2])
    yield Expectation("saturating conversion", got[:, 8:12], np.clip(a[:, 8:12], 0, 255))
    yield Expectation("select", got[:, 12:], np.maximum(a[:, 8:12], a[:, 12:]))


def byte_stores(harness: Harness) -> Iterator[Step]:
    """Have neighbouring work-items write neighbouring bytes, and leave every third byte alone."""
    want = np.full((_COUNT, 3), 0xEE, np.uint8)
    got = harness.run(harness.build("byte_stores"), (_COUNT,), want)
    want[:, 0], want[:, 1] = np.arange(_COUNT), 255 - np.arange(_COUNT)
    yield Expectation("bytes", got, want)
