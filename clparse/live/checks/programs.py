"""Checks of the ways to make a program: from source, by linking, from a binary, and from SPIR-V."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Described, Expectation, Note, Step
from clparse.live.checks.features import STANDARDS, advertised_standards, spirv_versions, standard_option
from clparse.live.checks.spirv import thrice_plus_one_module
from clparse.live.harness import BuildError, Harness, kernel_source
from clparse.live.protocol import Part

_COUNT = 256


def _thrice_plus_one(harness: Harness, kernel: cl.Kernel) -> Expectation:
    numbers = np.arange(_COUNT, dtype=np.int32)
    return Expectation("3x + 1", harness.run(kernel, (_COUNT,), np.zeros_like(numbers), numbers), 3 * numbers + 1)


def compiler(harness: Harness) -> Iterator[Step]:
    """Build and run the smallest kernel."""
    yield _thrice_plus_one(harness, harness.build("compiler"))


def language_standards(harness: Harness) -> Iterator[Step]:
    """Build under each advertised -cl-std, run under the newest, and note which the compiler takes."""
    advertised, kernels = advertised_standards(harness.device), {}
    for version in STANDARDS:
        # Some compilers abort on a standard newer than the device, so only 2.0 is tried unadvertised.
        if version in advertised or (version == (2, 0) and version < advertised[-1]):
            try:
                kernels[version] = harness.build("compiler", [standard_option(version)])
            except BuildError as error:
                if version in advertised:
                    raise BuildError(f"{standard_option(version)}: {error}") from error
    yield _thrice_plus_one(harness, kernels[advertised[-1]])
    accepted = ["CL{}.{}".format(*version) for version in kernels]
    yield Note(f"accepts {', '.join(accepted)}", accepted)


def linker(harness: Harness) -> Iterator[Step]:
    """Link a kernel with a function from another source, and then two definitions of that function."""
    sources = (kernel_source(f"linker_{name}.cl") for name in ("caller", "callee", "callee"))
    caller, callee, duplicate = map(harness.compile, sources)
    yield _thrice_plus_one(harness, harness.kernel(harness.link([caller, callee]), "test_linker"))
    yield Part("duplicate definitions", "not-demanded")
    yield Described("it links two definitions of one function", harness.can_link([callee, duplicate]), np.array(0))


def binary(harness: Harness) -> Iterator[Step]:
    """Run a kernel from the binary that the driver gave for it."""
    loaded = harness.program_from_binary(harness.program(kernel_source("compiler.cl")))
    yield _thrice_plus_one(harness, harness.kernel(loaded, "test_compiler"))


def blank_source(harness: Harness) -> Iterator[Step]:
    """Build a source that has no code."""
    harness.program("\n")
    yield Note("it builds")


def spirv(harness: Harness) -> Iterator[Step]:
    """Run a kernel from a module in the oldest SPIR-V that the device takes."""
    oldest = spirv_versions(harness.device)[0]
    module = thrice_plus_one_module(oldest, harness.limit("CL_DEVICE_ADDRESS_BITS"))
    yield _thrice_plus_one(harness, harness.kernel(harness.program_from_il(np.array(module, np.uint32)), "test_il"))
    yield Note(f"SPIR-V 1.{oldest}")
