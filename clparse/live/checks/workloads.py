"""Small real programs in double precision. Each bound adds up the specification's limits, which float misses by far."""

import math
from collections.abc import Iterator

import numpy as np

from clparse.live.checks.catalogue import Precision
from clparse.live.checks.expectation import Expectation, Step, seeded_random
from clparse.live.harness import Array, Harness

_EPSILON = 2.0**-52
_RATE, _VOLATILITY = 0.02, 0.3


def black_scholes(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Price European call options."""
    random, count = seeded_random(), 512
    spot, strike, years = random.uniform(10, 100, count), random.uniform(10, 100, count), random.uniform(0.5, 10, count)
    kernel = harness.build("black_scholes", real=precision.real)
    got = harness.run(
        kernel, (count,), np.zeros(count), spot, strike, years, np.float64(_RATE), np.float64(_VOLATILITY)
    )

    def normal(x: Array) -> Array:
        return np.array([math.erfc(-each / math.sqrt(2)) / 2 for each in x])

    spread = _VOLATILITY * np.sqrt(years)
    d1 = (np.log(spot / strike) + (_RATE + _VOLATILITY**2 / 2) * years) / spread
    want = spot * normal(d1) - strike * np.exp(-_RATE * years) * normal(d1 - spread)
    # erfc may be 16 ulp off, and log, exp and the arithmetic add less than as much again, on each side.
    yield Expectation("call prices", got, want, within=64 * _EPSILON * (spot + strike))


def matrix_product(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Multiply two square matrices."""
    side = 32
    a, b = seeded_random().uniform(-1, 1, (2, side, side))
    got = harness.run(harness.build("matrix_product", real=precision.real), (side, side), np.zeros_like(a), a, b)
    want = a.astype(np.longdouble) @ b.astype(np.longdouble)
    yield Expectation("product", got, want, within=side * _EPSILON * (np.abs(a) @ np.abs(b)))


def mandelbrot(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Count escapes for pixels a ten-billionth apart around i, which float cannot tell from one another."""
    side, most = 32, 100
    offsets = (np.arange(side) - side / 2 + 0.25) * 1e-10
    c = (offsets[None, :] + 1j * (1 + offsets[:, None])).ravel()
    got = harness.run(
        harness.build("mandelbrot", real=precision.real),
        c.shape,
        np.zeros(c.shape, np.int32),
        c.real,
        c.imag,
        np.int32(most),
    )
    z, want = np.zeros_like(c), np.zeros(c.shape, np.int32)
    for _ in range(most):
        inside = z.real**2 + z.imag**2 <= 4
        z[inside] = z[inside] ** 2 + c[inside]
        want += inside
    yield Expectation("escape counts", got, want)


def monte_carlo(harness: Harness, precision: Precision) -> Iterator[Step]:
    """Integrate 4 / (1 + x²), with the same random numbers on both sides."""
    paths, steps = 64, 256
    state = seeded_random().integers(0, 1 << 32, paths, dtype=np.uint32)
    got = harness.run(
        harness.build("monte_carlo", real=precision.real), (paths,), np.zeros(paths), state, np.int32(steps)
    )
    want = np.zeros(paths, np.longdouble)
    for _ in range(steps):
        state = state * np.uint32(1664525) + np.uint32(1013904223)
        want += 4 / (1 + (state.astype(np.longdouble) / 2**32) ** 2)
    yield Expectation("sums", got, want, within=(steps + 8) * _EPSILON * want)
