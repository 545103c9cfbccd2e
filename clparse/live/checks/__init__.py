"""The validation kernels: one row for each, saying when its feature counts as advertised."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pyopencl as cl

from clparse.live.checks import builtins, floats, groups, integers, language, memory, programs, timer, workloads
from clparse.live.checks.expectation import Expectation, Note
from clparse.live.harness import BuildError, Harness, describe_error
from clparse.model import Validation
from clparse.model.facts import DeviceFacts
from clparse.model.hardware.capabilities import (
    FEATURES,
    doubles,
    has_fp16,
    has_fp64,
    has_images,
    has_sub_groups,
    has_svm,
    opencl_version,
)
from clparse.model.properties import EXTENSIONS

Advertised = Callable[[DeviceFacts], bool | None]
# What to do where a feature is not advertised. "try" reports a wrong answer as a failure; "optional" does not, since
# flushing denormals, say, is what such a device is meant to do.
Hidden = Literal["skip", "try", "optional"]


class Check(NamedTuple):
    run: Callable[..., Iterator[Expectation | Note]]
    advertised: Advertised = lambda _: True
    hidden: Hidden = "skip"
    thorough: bool = False
    # Only for a check of many cases, whose `run` also takes some of their names.
    batches: Callable[[DeviceFacts], list[dict[str, str]]] = lambda _: []

    def outcomes(self, harness: Harness, cases: Sequence[str]) -> Iterator[Expectation | Note]:
        return self.run(harness, cases) if cases else self.run(harness)


_thorough = partial(Check, thorough=True)


def _listed(*extensions: str) -> Advertised:
    return lambda device: all(device.has(EXTENSIONS, name) for name in extensions)


def _since(version: tuple[int, int], also: Advertised = lambda _: True) -> Advertised:
    return lambda device: (opencl_version(device) or (1, 0)) >= version and also(device)


def _core_or_listed(*extensions: str) -> Advertised:
    return lambda device: _since((1, 1))(device) or _listed(*extensions)(device)


def _flagged(name: str, flag: str) -> Advertised:
    return lambda device: device.has(name, flag)


def _feature(name: str) -> Advertised:
    """One that OpenCL C 2.0 has, and 3.0 may have."""

    def is_there(device: DeviceFacts) -> bool | None:
        newest = max(integers.advertised_standards(device), default=(1, 0))
        return device.has(FEATURES, name) if newest >= (3, 0) else newest == (2, 0)

    return is_there


def _has_local_memory(device: DeviceFacts) -> bool:
    return bool(device.number("CL_DEVICE_LOCAL_MEM_SIZE"))


def _has_printf(device: DeviceFacts) -> bool:
    # On Windows a driver writes through a C runtime of its own, which cannot be listened to.
    return bool(device.number("CL_DEVICE_PRINTF_BUFFER_SIZE")) and sys.platform != "win32"


def _has_int64(device: DeviceFacts) -> bool | None:
    return device.text("CL_DEVICE_PROFILE") == "FULL_PROFILE" or device.has(EXTENSIONS, "cles_khr_int64")


def _float_checks(precision: floats.Precision, supported: Advertised) -> dict[str, Check]:
    def flagged(flag: str) -> Advertised:
        return lambda device: supported(device) and device.has(precision.config, flag)

    rows: dict[str, tuple[Callable[..., Iterator[Expectation]], Advertised, Hidden]] = {
        "arithmetic": (floats.arithmetic, supported, "try"),
        "math": (floats.math, supported, "try"),
        "denormals": (floats.denormals, flagged("CL_FP_DENORM"), "optional"),
        # CL_FP_FMA says only that it is done in hardware.
        "fma": (floats.fused_multiply_add, supported, "try"),
        "inf-nan": (floats.special_values, flagged("CL_FP_INF_NAN"), "optional"),
    }
    return {
        f"{precision.name}-{name}": Check(partial(run, precision=precision), advertised, hidden)
        for name, (run, advertised, hidden) in rows.items()
    }


def _sweep(prefix: str, families: Sequence[str], supported: Advertised = lambda _: True) -> dict[str, Check]:
    def is_testable(device: DeviceFacts) -> bool | None:
        return bool(integers.advertised_standards(device)) and supported(device)

    return {
        name: _thorough(partial(builtins.run, name), is_testable, batches=partial(builtins.batches, name))
        for name in (f"{prefix}builtins-{family}" for family in families)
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
    "vload-vstore": Check(language.vload_vstore),
    "struct-arguments": Check(language.struct_arguments),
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
    "local-memory": Check(groups.local_memory, _has_local_memory),
    "barriers": Check(groups.barriers, _has_local_memory),
    "work-group-size": Check(groups.work_group_size),
    "global-offset": Check(groups.global_offset, _since((1, 1))),
    "sub-groups": Check(groups.sub_groups, has_sub_groups),
    "constant-memory": Check(memory.constant_memory),
    "image-read": Check(memory.image_read, has_images),
    "image-write": Check(memory.image_write, has_images),
    "svm-coarse": Check(partial(memory.svm, is_fine=False), has_svm),
    "large-allocation": Check(memory.large_allocation),
    "profiling": Check(timer.profiling, _flagged("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", "CL_QUEUE_PROFILING_ENABLE")),
    "private-initialiser": _thorough(language.private_initialiser),
    "math-through-pointers": _thorough(language.math_through_pointers),
    "unused-dimensions": _thorough(groups.unused_dimensions),
    "async-copy": _thorough(groups.async_copy, _has_local_memory),
    "sampler-argument": _thorough(memory.sampler_argument, has_images),
    "image-write-3d": _thorough(
        memory.image_write_3d, lambda each: has_images(each) and _listed("cl_khr_3d_image_writes")(each)
    ),
    "svm-fine": _thorough(
        partial(memory.svm, is_fine=True), _flagged("CL_DEVICE_SVM_CAPABILITIES", "CL_DEVICE_SVM_FINE_GRAIN_BUFFER")
    ),
    "pipes": _thorough(memory.pipes, _feature("__opencl_c_pipes")),
    "generic-address-space": _thorough(language.generic_address_space, _feature("__opencl_c_generic_address_space")),
    "program-scope-variables": _thorough(
        language.program_scope_variables, _feature("__opencl_c_program_scope_global_variables")
    ),
    "printf": _thorough(language.printf, _since((1, 2), _has_printf)),
    "linker": _thorough(
        programs.linker, _since((1, 2), lambda device: bool(device.number("CL_DEVICE_LINKER_AVAILABLE")))
    ),
    "program-binary": _thorough(programs.binary),
    "blank-source": _thorough(programs.blank_source),
    "spir-v": _thorough(programs.spirv, _since((2, 1), lambda device: bool(programs.spirv_versions(device)))),
    **_sweep("", ("integer", "conversion")),
    **_sweep("fp32-", ("common", "conversion", "math")),
    **_sweep("fp64-", ("common", "conversion", "math"), lambda device: doubles(device) == "khr"),
    **_sweep("fp16-", ("common", "conversion", "math"), has_fp16),
}


def is_advertised(name: str, device: DeviceFacts) -> bool:
    return bool(device.number("CL_DEVICE_COMPILER_AVAILABLE") and CHECKS[name].advertised(device))


def validate(name: str, harness: Harness, cases: Sequence[str] = ()) -> Validation:
    check, advertised = CHECKS[name], is_advertised(name, harness.device)
    if not harness.device.number("CL_DEVICE_COMPILER_AVAILABLE"):
        return Validation(status="unsupported", advertised=False, detail="the device has no compiler")
    if not advertised and check.hidden == "skip":
        return Validation(status="unsupported", advertised=False)
    violations, notes = [], []
    failures: dict[str, str] = {}
    try:
        with np.errstate(all="ignore"):
            for outcome in check.outcomes(harness, cases):
                if isinstance(outcome, Note):
                    notes.append(outcome.text)
                elif violation := outcome.violation():
                    violations.append(violation)
                    failures |= {outcome.what: violation} if outcome.finding else {}
    except (BuildError, cl.Error) as error:
        detail = f"does not build: {error}" if isinstance(error, BuildError) else describe_error(error)
        return Validation(
            status="fail" if advertised else "unsupported",
            advertised=advertised,
            detail=detail,
            error="build" if isinstance(error, BuildError) else "call",
        )
    if not violations:
        return Validation(status="pass", advertised=advertised, detail="; ".join(notes))
    return Validation(
        status="fail" if advertised or check.hidden == "try" else "unsupported",
        advertised=advertised,
        detail="; ".join(violations[:4]),
        failures=failures or None,
    )
