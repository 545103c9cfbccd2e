"""The other ways to make a program: by linking, from a binary, from SPIR-V, and from nothing."""

import re
from collections.abc import Iterator

import numpy as np

from clparse.live.checks.expectation import Described, Expectation, Note
from clparse.live.checks.integers import thrice_plus_one
from clparse.live.checks.spirv import thrice_plus_one_module
from clparse.live.rig import Rig, kernel_source
from clparse.model.facts import DeviceFacts


def linker(rig: Rig) -> Iterator[Expectation]:
    caller, callee, twin = (rig.compile(kernel_source(f"linker_{name}.cl")) for name in ("caller", "callee", "callee"))
    yield thrice_plus_one(rig, rig.kernel(rig.link([caller, callee]), "test_linker"))
    yield Described("it links two definitions of one function", rig.can_link([callee, twin]), np.array(0))


def binary(rig: Rig) -> Iterator[Expectation]:
    loaded = rig.program_from_binary(rig.program(kernel_source("compiler.cl")))
    yield thrice_plus_one(rig, rig.kernel(loaded, "test_compiler"))


def blank_source(rig: Rig) -> Iterator[Note]:
    rig.program("\n")
    yield Note("it builds")


def spirv_versions(device: DeviceFacts) -> list[int]:
    """The minor numbers."""
    return sorted(map(int, re.findall(r"SPIR-V_1\.(\d)\b", device.text("CL_DEVICE_IL_VERSION"))))


def spirv(rig: Rig) -> Iterator[Expectation | Note]:
    oldest = spirv_versions(rig.device)[0]
    module = thrice_plus_one_module(oldest, rig.limit("CL_DEVICE_ADDRESS_BITS"))
    yield thrice_plus_one(rig, rig.kernel(rig.program_from_il(np.array(module, np.uint32)), "test_il"))
    yield Note(f"SPIR-V 1.{oldest}")
