"""The other ways to make a program: by linking, from a binary, from SPIR-V, and from nothing."""

import re
from collections.abc import Iterator

import numpy as np

from clparse.live.checks.expectation import Described, Expectation, Note
from clparse.live.checks.integers import thrice_plus_one
from clparse.live.checks.spirv import thrice_plus_one_module
from clparse.live.harness import Harness, kernel_source
from clparse.model.facts import DeviceFacts


def linker(harness: Harness) -> Iterator[Expectation]:
    caller, callee, twin = (
        harness.compile(kernel_source(f"linker_{name}.cl")) for name in ("caller", "callee", "callee")
    )
    yield thrice_plus_one(harness, harness.kernel(harness.link([caller, callee]), "test_linker"))
    yield Described("it links two definitions of one function", harness.can_link([callee, twin]), np.array(0))


def binary(harness: Harness) -> Iterator[Expectation]:
    loaded = harness.program_from_binary(harness.program(kernel_source("compiler.cl")))
    yield thrice_plus_one(harness, harness.kernel(loaded, "test_compiler"))


def blank_source(harness: Harness) -> Iterator[Note]:
    harness.program("\n")
    yield Note("it builds")


def spirv_versions(device: DeviceFacts) -> list[int]:
    """The minor numbers."""
    return sorted(map(int, re.findall(r"SPIR-V_1\.(\d)\b", device.text("CL_DEVICE_IL_VERSION"))))


def spirv(harness: Harness) -> Iterator[Expectation | Note]:
    oldest = spirv_versions(harness.device)[0]
    module = thrice_plus_one_module(oldest, harness.limit("CL_DEVICE_ADDRESS_BITS"))
    yield thrice_plus_one(harness, harness.kernel(harness.program_from_il(np.array(module, np.uint32)), "test_il"))
    yield Note(f"SPIR-V 1.{oldest}")
