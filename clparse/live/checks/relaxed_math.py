"""Checks of -cl-fast-relaxed-math, with which applications such as darktable build their kernels."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation, Step, seeded_random
from clparse.live.checks.features import newest_standard_options, since
from clparse.live.harness import Harness, kernel_source
from clparse.live.protocol import Part

_OPTION = "-cl-fast-relaxed-math"
_COUNT = 1024
# The inputs of sin, cos, exp, log, pow and division: ranges in which each has one limit.
_RANGES = ((-3.14, 3.14), (-3.14, 3.14), (-4, 4), (0.5, 2), (0.5, 8), (0.5, 100))
# No device is of use with errors as large as this, whatever its version.
_GROSS_ERROR = 0.01


def built(harness: Harness) -> Iterator[Step]:
    """Build in one step."""
    return _results(harness, harness.build("relaxed_math", [*newest_standard_options(harness.device), _OPTION]))


def linked(harness: Harness) -> Iterator[Step]:
    """Compile and then link, with the option in both steps."""
    unit = harness.compile(kernel_source("relaxed_math.cl"), [*newest_standard_options(harness.device), _OPTION])
    return _results(harness, harness.kernel(harness.link([unit], [_OPTION]), "test_relaxed_math"))


def _results(harness: Harness, kernel: cl.Kernel) -> Iterator[Step]:
    random = seeded_random()
    inputs = np.stack([random.uniform(low, high, _COUNT) for low, high in _RANGES], axis=1).astype(np.float32)
    second = random.uniform(0.5, 3, _COUNT).astype(np.float32)
    got = harness.run(kernel, (_COUNT,), np.zeros_like(inputs), inputs, second).T
    x, y = inputs.T.astype(np.longdouble), second.astype(np.longdouble)
    is_embedded = harness.device.text("CL_DEVICE_PROFILE") == "EMBEDDED_PROFILE"
    expectations = [
        Expectation("sin", got[0], np.sin(x[0]), within=2.0**-11),
        Expectation("cos", got[1], np.cos(x[1]), within=2.0**-11),
        Expectation("exp", got[2], np.exp(x[2]), ulps=3 + 2 * 4),
        Expectation("log", got[3], np.log(x[3]), within=2.0**-21),
        Expectation("pow", got[4], x[4] ** y, ulps=8192),
        Expectation("divide", got[5], x[5] / y, ulps=2.5),
    ]
    for each in expectations:
        yield each._replace(ulps=None, within=_GROSS_ERROR * np.maximum(np.abs(each.want), 1))
    yield Part("relaxed accuracy", "ordinary" if since(2, 0)(harness.device) and not is_embedded else "not-demanded")
    yield from expectations
