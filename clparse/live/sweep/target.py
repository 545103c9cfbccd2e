"""What a device promises of its built-ins."""

from typing import NamedTuple

from clparse.live.checks.features import STANDARDS, Version, newest_standard
from clparse.live.sweep.scalars import DOUBLE, FLOAT, HALF, INTEGERS, REALS, Real, Scalar
from clparse.model.facts import DeviceFacts
from clparse.model.hardware.capabilities import doubles, has_fp16, opencl_version
from clparse.model.properties import EXTENSIONS

_CONFIGS = {HALF: "CL_DEVICE_HALF_FP_CONFIG", FLOAT: "CL_DEVICE_SINGLE_FP_CONFIG", DOUBLE: "CL_DEVICE_DOUBLE_FP_CONFIG"}


class Target(NamedTuple):
    """The traits of a device that decide which cases it gets, and which results it may give."""

    version: Version  # of OpenCL
    standard: Version  # the newest version of OpenCL C
    embedded: bool
    types: frozenset[Scalar]
    with_denormals: frozenset[Real]
    with_infinities: frozenset[Real]
    rounding_to_nearest: frozenset[Real]


_ALL_REALS = frozenset(REALS)
# A device that has every case.
EVERYTHING = Target(
    STANDARDS[-1], STANDARDS[-1], False, frozenset([*INTEGERS, *REALS]), _ALL_REALS, _ALL_REALS, _ALL_REALS
)


def target_of(device: DeviceFacts) -> Target:
    """Read a device's traits from its properties."""

    def flagged(flag: str) -> frozenset[Real]:
        return frozenset(kind for kind, config in _CONFIGS.items() if device.has(config, flag))

    embedded = device.text("CL_DEVICE_PROFILE") != "FULL_PROFILE"
    has_long = not embedded or device.has(EXTENSIONS, "cles_khr_int64")
    # cl_amd_fp64 promises neither all the built-ins nor their accuracy.
    optional = {HALF: has_fp16(device), DOUBLE: doubles(device) == "khr"}
    return Target(
        version=opencl_version(device) or (1, 0),
        standard=newest_standard(device),
        embedded=embedded,
        types=frozenset(
            [FLOAT, *filter(optional.get, optional), *(each for each in INTEGERS if has_long or each.bits < 64)]
        ),
        with_denormals=flagged("CL_FP_DENORM"),
        with_infinities=flagged("CL_FP_INF_NAN"),
        rounding_to_nearest=flagged("CL_FP_ROUND_TO_NEAREST"),
    )
