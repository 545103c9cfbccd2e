"""The checks that no test driver can run, against a stand-in that computes on the host."""

import numpy as np
import pytest

import clparse
from clparse.live.checks.expectation import Expectation
from clparse.live.checks.running import validate
from clparse.model.facts import DeviceFacts

PROPERTIES = {
    "CL_DEVICE_COMPILER_AVAILABLE": True,
    "CL_DEVICE_EXTENSIONS": ["cl_khr_fp16", "cl_khr_subgroups"],
    "CL_DEVICE_HALF_FP_CONFIG": dict.fromkeys(("CL_FP_DENORM", "CL_FP_FMA", "CL_FP_INF_NAN"), True),
}
MATH = (np.sin, np.exp, np.log, np.sqrt, None, np.sinh, np.cosh, np.tanh)
KERNELS = {
    "arithmetic": lambda x, y: np.stack([x[:, 0] + y, x[:, 1] - y, x[:, 2] * y, x[:, 3] / y], axis=1),
    "math": lambda x, y: np.stack([f(x[:, i]) if f else x[:, i] ** y for i, f in enumerate(MATH)], axis=1),
    "denormals": lambda x, y: x * y,
    "fma": lambda a, b, c: a * b + c,
    "special_values": lambda x: np.array([1 / x[0], -x[2], x[2] * x[0], x[3] + 1, 1 / x[2], 1, 0, 1]),
    "sub_groups": lambda values: np.array([(i // 8, 8, values[i // 8 * 8 :][:8].sum()) for i in range(len(values))]),
}


class HostHarness:
    device = DeviceFacts(clparse.Device(properties=PROPERTIES))

    def __init__(self, wrong):
        self.wrong = wrong

    def build(self, name, options=(), real=""):
        return KERNELS[name]

    def group_size(self, kernel, wanted):
        return wanted

    def run(self, kernel, size, out, *inputs, group=None):
        result = kernel(*(each.astype(float) for each in inputs)).astype(out.dtype)
        result.view(np.uint8).flat[0] ^= 0x10 if self.wrong else 0
        return result


@pytest.mark.parametrize(
    "check", ["fp16-arithmetic", "fp16-math", "fp16-denormals", "fp16-fma", "fp16-inf-nan", "sub-groups"]
)
def test_passes_on_the_right_result_and_fails_on_a_wrong_one(check):
    assert [validate(check, HostHarness(wrong)).status for wrong in (False, True)] == ["pass", "fail"]


@pytest.mark.parametrize(("steps", "accepted"), [(4, True), (5, False)])
def test_ulps_are_counted_exactly(steps, accepted):
    got = (np.array([1.5], np.float32).view(np.uint32) + steps).view(np.float32)
    assert (Expectation("x", got, np.array([1.5], np.longdouble), ulps=4).violation() is None) == accepted


@pytest.mark.parametrize("limit", [{"ulps": 4}, {"within": 1.0}, {}])
def test_a_nan_is_never_close_enough(limit):
    assert Expectation("x", np.array([np.nan]), np.array([1.0]), **limit).violation()
