"""The validation kernels: one row for each, saying when its feature counts as advertised."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pyopencl as cl

from clparse.hardware.capabilities import has_fp16, has_fp64, has_images, has_sub_groups, has_svm, opencl_version
from clparse.live.checks import floats, groups, integers, memory, workloads
from clparse.live.checks.expectation import Expectation, Note
from clparse.live.rig import BuildError, Rig, describe_error
from clparse.model import Validation
from clparse.properties import EXTENSIONS
from clparse.trust.facts import DeviceFacts

Advertised = Callable[[DeviceFacts], bool | None]
# What to do where a feature is not advertised. "try" reports a wrong answer as a failure; "optional" does not, since
# flushing denormals, say, is what such a device is meant to do.
Hidden = Literal["skip", "try", "optional"]


class Check(NamedTuple):
    run: Callable[[Rig], Iterator[Expectation | Note]]
    advertised: Advertised = lambda _: True
    hidden: Hidden = "skip"
    thorough: bool = False


def _listed(*extensions: str) -> Advertised:
    return lambda device: all(device.has(EXTENSIONS, name) for name in extensions)


def _core_or_listed(*extensions: str) -> Advertised:
    return lambda device: (opencl_version(device) or (1, 0)) >= (1, 1) or _listed(*extensions)(device)


def _has_int64(device: DeviceFacts) -> bool | None:
    return device.text("CL_DEVICE_PROFILE") == "FULL_PROFILE" or device.has(EXTENSIONS, "cles_khr_int64")


def _float_checks(precision: floats.Precision, supported: Advertised) -> dict[str, Check]:
    def flagged(flag: str) -> Advertised:
        return lambda device: supported(device) and device.has(precision.config, flag)

    rows: dict[str, tuple[Callable[..., Iterator[Expectation]], Advertised, Hidden]] = {
        "arithmetic": (floats.arithmetic, supported, "try"),
        "math": (floats.math, supported, "try"),
        "denormals": (floats.denormals, flagged("CL_FP_DENORM"), "optional"),
        "fma": (floats.fused_multiply_add, flagged("CL_FP_FMA"), "optional"),
        "inf-nan": (floats.special_values, flagged("CL_FP_INF_NAN"), "optional"),
    }
    return {
        f"{precision.name}-{name}": Check(partial(run, precision=precision), advertised, hidden)
        for name, (run, advertised, hidden) in rows.items()
    }


_INT32_ATOMICS = (
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
)

CHECKS = {
    "compiler": Check(integers.compiler),
    "cl-std": Check(integers.language_standards, lambda device: bool(integers.advertised_standards(device))),
    "int32": Check(integers.int32),
    "int64": Check(integers.int64, _has_int64),
    "vectors": Check(integers.vectors),
    "byte-stores": Check(integers.byte_stores, _core_or_listed("cl_khr_byte_addressable_store")),
    **_float_checks(floats.FP32, lambda _: True),
    **_float_checks(floats.FP64, has_fp64),
    "fp64-black-scholes": Check(workloads.black_scholes, has_fp64, "try"),
    "fp64-matrix-product": Check(workloads.matrix_product, has_fp64, "try"),
    "fp64-mandelbrot": Check(workloads.mandelbrot, has_fp64, "try"),
    "fp64-monte-carlo": Check(workloads.monte_carlo, has_fp64, "try"),
    **_float_checks(floats.FP16, has_fp16),
    "atomics-32": Check(groups.atomics32, _listed(*_INT32_ATOMICS)),
    "atomics-64": Check(groups.atomics64, _listed("cl_khr_int64_base_atomics")),
    "local-memory": Check(groups.local_memory, lambda device: bool(device.number("CL_DEVICE_LOCAL_MEM_SIZE"))),
    "barriers": Check(groups.barriers, lambda device: bool(device.number("CL_DEVICE_LOCAL_MEM_SIZE"))),
    "work-group-size": Check(groups.work_group_size),
    "sub-groups": Check(groups.sub_groups, has_sub_groups),
    "constant-memory": Check(memory.constant_memory),
    "image-read": Check(memory.image_read, has_images),
    "image-write": Check(memory.image_write, has_images),
    "svm-coarse": Check(memory.coarse_svm, has_svm),
    "large-allocation": Check(memory.large_allocation),
}


def is_advertised(name: str, device: DeviceFacts) -> bool:
    return bool(device.number("CL_DEVICE_COMPILER_AVAILABLE") and CHECKS[name].advertised(device))


def validate(name: str, rig: Rig) -> Validation:
    check, advertised = CHECKS[name], is_advertised(name, rig.device)
    if not rig.device.number("CL_DEVICE_COMPILER_AVAILABLE"):
        return Validation(status="unsupported", advertised=False, detail="the device has no compiler")
    if not advertised and check.hidden == "skip":
        return Validation(status="unsupported", advertised=False)
    violations, notes = [], []
    try:
        with np.errstate(all="ignore"):
            for outcome in check.run(rig):
                if isinstance(outcome, Note):
                    notes.append(outcome.text)
                elif violation := outcome.violation():
                    violations.append(violation)
    except (BuildError, cl.Error) as error:
        detail = f"does not build: {error}" if isinstance(error, BuildError) else describe_error(error)
        return Validation(status="fail" if advertised else "unsupported", advertised=advertised, detail=detail)
    if not violations:
        return Validation(status="pass", advertised=advertised, detail="; ".join(notes))
    is_failure = advertised or check.hidden == "try"
    return Validation(
        status="fail" if is_failure else "unsupported", advertised=advertised, detail="; ".join(violations[:4])
    )
