"""Checks of the parts of OpenCL C that compilers get wrong, or may leave out."""

from collections.abc import Iterator

import numpy as np

from clparse.live.checks.expectation import Described, Expectation, Step, seeded_random
from clparse.live.checks.features import newest_standard_options
from clparse.live.harness import Harness
from clparse.live.protocol import Part


def struct_arguments(harness: Harness) -> Iterator[Step]:
    """Pass a struct by value to a function that changes it."""
    got = harness.run(harness.build("struct_arguments"), (1,), np.zeros(2, np.int32), np.array([3, 5, 6, 7], np.int32))
    yield Expectation("the callee's copy of a struct", got[:1], np.array(12))
    yield Expectation("the caller's struct, after it was passed by value", got[1:], np.array(5))


def private_initialiser(harness: Harness) -> Iterator[Step]:
    """Read a private array whose initialiser leaves elements to be zeroed."""
    indices, want = np.array([9, *range(16)], np.int32), np.zeros(16, np.int32)
    want[[0, 9]] = 5, 7
    yield Expectation(
        "elements", harness.run(harness.build("private_initialiser"), (16,), np.full_like(want, -1), indices), want
    )


def vload_vstore(harness: Harness) -> Iterator[Step]:
    """Load and store vectors at addresses that have only an element's alignment."""
    count = 64
    floats = seeded_random().integers(1, 1000, 1 + 16 * count).astype(np.float32)
    halves = floats[::-1].astype(np.float16)
    got = harness.run(harness.build("vload_vstore"), (count,), np.zeros(1 + 32 * count, np.float32), floats, halves)
    rows, column = got[1:].reshape(count, 32), 0
    for what, source, width in (
        ("vload16 and vstore16", floats, 16),
        ("vload8 and vstore8", floats, 8),
        ("vload_half4 and vstore4", halves, 4),
        ("vload2 and vstore2", floats, 2),
        ("vload_half", halves, 1),
    ):
        yield Expectation(what, rows[:, column : column + width], source[1 : 1 + count * width].reshape(count, width))
        column += width
    yield Expectation("elements that no store should touch", got[::32], np.array(0))


def vstore_half(harness: Harness) -> Iterator[Step]:
    """Store floats from half's normal range in each rounding mode. Some are exact, and some are ties."""
    random, count = seeded_random(), 256
    signs = random.integers(0, 2, count, dtype=np.uint16) << 15
    toward_zero = signs | random.integers(0x0400, 0x7BFF, count, dtype=np.uint16)
    low, high = (each.view(np.float16).astype(np.float32) for each in (toward_zero, toward_zero + 1))
    floats = low + (high - low) * random.integers(0, 4, count).astype(np.float32) / 4
    away = np.where(floats == low, toward_zero, toward_zero + 1)
    nearest = floats.astype(np.float16).view(np.uint16)
    truncates = harness.device.has("CL_DEVICE_SINGLE_FP_CONFIG", "CL_FP_ROUND_TO_NEAREST") is False
    answers = {
        "vstore_half": toward_zero if truncates else nearest,
        "vstore_half_rte": nearest,
        "vstore_half_rtz": toward_zero,
        "vstore_half_rtp": np.where(floats > 0, away, toward_zero),
        "vstore_half_rtn": np.where(floats < 0, away, toward_zero),
        "vstore_half4_rte": nearest,
        "vstorea_half4_rtz": toward_zero,
    }
    got = harness.run(harness.build("vstore_half"), (count // 4,), np.zeros((len(answers), count), np.float16), floats)
    for row, (what, want) in zip(got, answers.items(), strict=True):
        yield Expectation(what, row, want.view(np.float16))


def math_through_pointers(harness: Harness) -> Iterator[Step]:
    """Test the results that math functions store through a pointer. The sweep tests their accuracy."""
    x = np.array([0.75, 1.3125, 2.5, 3.25, 5.625, 9.375, 12.875, 40.5], np.float32)
    got = harness.run(harness.build("math_through_pointers"), x.shape, np.zeros((len(x), 11), np.float32), x)
    quotient = np.rint(x / 2)
    for what, columns, want in (
        ("frexp", got[:, 0:2], np.frexp(x)),
        ("fract", got[:, 2:4], np.modf(x)),
        ("modf", got[:, 4:6], np.modf(x)),
        ("remquo", got[:, 6:8], (x - 2 * quotient, quotient % 8)),
    ):
        yield Expectation(what, columns, np.stack(want, axis=1))
    precise = x.astype(np.longdouble)
    yield Expectation("sincos", got[:, 8:10], np.stack([np.sin(precise), np.cos(precise)], axis=1), ulps=4)
    yield Part("lgamma_r", "not-demanded")
    yield Expectation("lgamma_r's sign", got[:, 10], np.array(1))


def generic_address_space(harness: Harness) -> Iterator[Step]:
    """Call one function with pointers to global, local and private memory."""
    kernel = harness.build("generic_address_space", newest_standard_options(harness.device))
    got = harness.run(kernel, (1,), np.zeros(4, np.int32), np.array([0, 1, 1, 2, 2, 2], np.int32))
    yield Expectation("global, local and private values", got[:3], np.array([2, 12, 40]))
    yield Expectation("to_global", got[3:], np.array(1))


def program_scope_variables(harness: Harness) -> Iterator[Step]:
    """Test that a global variable is initialised, and keeps its value between launches."""
    kernel = harness.build("program_scope_variables", newest_standard_options(harness.device))
    for what, want in (("the initial value, plus one", 41), ("the value kept from the launch before, plus one", 42)):
        yield Expectation(what, harness.run(kernel, (1,), np.zeros(1, np.int32)), np.array(want))


def printf(harness: Harness) -> Iterator[Step]:
    """Print one line of numbers, a string and a vector."""
    kernel, want = harness.build("printf"), b"clparse: -42 0x002a 2.25 text 1,2,3,42\n"
    harness.set_arguments(kernel, [np.int32(42), np.float32(2.25)])
    got = harness.printed(kernel, "clparse:", len(want))
    text = got.tobytes().rstrip(b"\0").decode(errors="replace")
    yield Described(f"printed {text!r} instead of {want.decode()!r}", got, np.frombuffer(want, np.uint8))
