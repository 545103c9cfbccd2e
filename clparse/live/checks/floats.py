"""Checks of floating point in each precision, to the tolerances of OpenCL C's "Relative error as ULPs"."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from clparse.live.checks.catalogue import Precision
from clparse.live.checks.expectation import Expectation, Step, seeded_random
from clparse.live.harness import Array, Harness
from clparse.live.protocol import Part

_COUNT = 1024


# A precision's place in the tables of limits below.
_COLUMNS = {16: 0, 32: 1, 64: 2}


class _Function(NamedTuple):
    """A reference, the range of its inputs, and its limits in ulp for half, float and double."""

    reference: Callable[[Array, Array], Array]
    domain: tuple[float, float]
    full: tuple[float, float, float]
    embedded: tuple[float, float, float]


# In the order of the kernels' outputs.
_ARITHMETIC = {
    "add": _Function(np.add, (0.5, 100), (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
    "subtract": _Function(np.subtract, (0.5, 100), (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
    "multiply": _Function(np.multiply, (0.5, 100), (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
    "divide": _Function(np.divide, (0.5, 100), (1, 2.5, 0.5), (1, 3, 3)),
}
_MATH = {
    "sin": _Function(lambda x, _: np.sin(x), (1, 100), (2, 4, 4), (2, 4, 4)),
    "exp": _Function(lambda x, _: np.exp(x), (-8, 8), (2, 3, 3), (3, 4, 4)),
    "log": _Function(lambda x, _: np.log(x), (0.1, 100), (2, 3, 3), (3, 4, 4)),
    "sqrt": _Function(lambda x, _: np.sqrt(x), (0.1, 1000), (1.5, 3, 0.5), (1.5, 4, 4)),
    "pow": _Function(np.power, (0.5, 8), (4, 16, 16), (5, 16, 16)),
    "sinh": _Function(lambda x, _: np.sinh(x), (-8, 8), (2, 4, 4), (3, 4, 4)),
    "cosh": _Function(lambda x, _: np.cosh(x), (-8, 8), (2, 4, 4), (3, 4, 4)),
    "tanh": _Function(lambda x, _: np.tanh(x), (-4, 4), (2, 5, 5), (3, 5, 5)),
}


def _dtype(precision: Precision) -> np.dtype[np.floating]:
    return np.dtype(f"float{precision.bits}")


def _functions(harness: Harness, precision: Precision, name: str, table: dict[str, _Function]) -> Iterator[Step]:
    random = seeded_random()
    x = np.stack([random.uniform(*function.domain, _COUNT) for function in table.values()], axis=1).astype(
        _dtype(precision)
    )
    y = random.uniform(0.5, 3, _COUNT).astype(_dtype(precision))
    got = harness.run(harness.build(name, real=precision.real), (_COUNT,), np.zeros_like(x), x, y)
    is_embedded = harness.device.text("CL_DEVICE_PROFILE") == "EMBEDDED_PROFILE"
    truncates = harness.device.has(precision.config, "CL_FP_ROUND_TO_NEAREST") is False
    for column, (what, function) in enumerate(table.items()):
        limit = (function.embedded if is_embedded else function.full)[_COLUMNS[precision.bits]]
        want = function.reference(x[:, column].astype(np.longdouble), y.astype(np.longdouble))
        yield Part(what)
        yield Expectation(what, got[:, column], want, ulps=max(limit, 1) if truncates else limit)


def arithmetic(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Test the four operators."""
    return _functions(harness, precision, "arithmetic", _ARITHMETIC)


def math(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Test eight common functions, on scalars."""
    return _functions(harness, precision, "math", _MATH)


def denormals(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Multiply into, within and out of the denormal range."""
    # Made and compared as bits: a driver may have told this very process to flush denormals.
    limits = np.finfo(_dtype(precision))
    bits, smallest_normal = f"uint{limits.bits}", 1 << limits.nmant
    x = np.array([smallest_normal, 4, smallest_normal // 4], bits).view(_dtype(precision))
    y = np.array([0.5, 2, 8], _dtype(precision))
    got = harness.run(harness.build("denormals", real=precision.real), x.shape, np.zeros_like(x), x, y)
    yield Expectation(
        "products, as bits", got.view(bits), np.array([smallest_normal // 2, 8, smallest_normal * 2], bits)
    )


def fused_multiply_add(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Compute (1 + e)(1 - e) - 1, which is -e² only if the product is not rounded on its own."""
    first = np.finfo(_dtype(precision)).nmant // 2 + 1
    e = (2.0 ** -np.array([first, first + 1])).astype(_dtype(precision))
    one = np.ones_like(e)
    got = harness.run(harness.build("fma", real=precision.real), e.shape, np.zeros_like(e), one + e, one - e, -one)
    yield Part("fma")
    yield Expectation("fma", got, -e * e)


def special_values(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Test arithmetic and comparisons with infinities and NaNs."""
    x = np.array([0, 1, np.inf, np.nan], _dtype(precision))
    want = np.array([np.inf, -np.inf, np.nan, np.nan, 0, 1, 0, 1], _dtype(precision))
    got = harness.run(harness.build("special_values", real=precision.real), (1,), np.full_like(want, 7), x)
    yield Part("infinities and NaNs", "edge")
    yield Expectation("infinities and NaNs", got, want)
