"""The compiler, and integer arithmetic."""

from collections.abc import Callable, Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation, Note, samples
from clparse.live.harness import BuildError, Harness
from clparse.model.facts import DeviceFacts
from clparse.model.properties.values import version_in

_COUNT = 256
_STANDARDS = ((1, 1), (1, 2), (2, 0), (3, 0), (3, 1))


def thrice_plus_one(harness: Harness, kernel: cl.Kernel) -> Expectation:
    numbers = np.arange(_COUNT, dtype=np.int32)
    return Expectation("3x + 1", harness.run(kernel, (_COUNT,), np.zeros_like(numbers), numbers), 3 * numbers + 1)


def compiler(harness: Harness) -> Iterator[Expectation]:
    yield thrice_plus_one(harness, harness.build("compiler"))


def advertised_standards(device: DeviceFacts) -> list[tuple[int, int]]:
    listed = device.known.get("CL_DEVICE_OPENCL_C_ALL_VERSIONS")
    if isinstance(listed, list):
        return [version for version in _STANDARDS if version in map(version_in, listed)]
    newest = version_in(device.text("CL_DEVICE_OPENCL_C_VERSION")) or (1, 0)
    return [version for version in _STANDARDS if version <= newest and (version != (2, 0) or newest < (3, 0))]


def standard_option(version: tuple[int, int]) -> str:
    return "-cl-std=CL{}.{}".format(*version)


def newest_standard(device: DeviceFacts) -> list[str]:
    """As build options."""
    return [standard_option(version) for version in advertised_standards(device)[-1:]]


def language_standards(harness: Harness) -> Iterator[Expectation | Note]:
    advertised, accepted = advertised_standards(harness.device), []
    for version in _STANDARDS:
        # Some compilers abort on a standard newer than the device, so only 2.0 is tried unadvertised.
        if version in advertised or (version == (2, 0) and version < advertised[-1]):
            try:
                harness.build("compiler", [standard_option(version)])
                accepted.append(version)
            except BuildError as error:
                if version in advertised:
                    raise BuildError(f"{standard_option(version)}: {error}") from error
    yield thrice_plus_one(harness, harness.build("compiler", newest_standard(harness.device)))
    yield Note("accepts " + ", ".join("CL{}.{}".format(*version) for version in accepted))


def _whole_numbers(harness: Harness, signed: str, bits: int) -> Iterator[Expectation]:
    kind = np.dtype(f"uint{bits}")
    a, b = samples().integers(1, 1 << bits, (2, _COUNT), dtype=kind)
    b = (b >> np.arange(_COUNT, dtype=kind) % kind.type(bits - 1)) | kind.type(1)
    answers: dict[str, Callable[[int, int], int]] = {
        "add": lambda x, y: x + y,
        "multiply": lambda x, y: x * y,
        "divide": lambda x, y: x // y,
        "remainder": lambda x, y: x % y,
        "mul_hi": lambda x, y: x * y >> bits,
        "rotate": lambda x, y: x << y % bits | x >> (bits - y % bits),
        "clz": lambda x, y: bits - y.bit_length(),
        "signed shift": lambda x, y: (x - (x >> bits - 1 << bits)) >> y % bits,
    }
    got = harness.run(
        harness.build("integers", [f"-DSIGNED={signed}", f"-DUNSIGNED=u{signed}"]),
        (_COUNT,),
        np.zeros((_COUNT, len(answers)), kind),
        a,
        b,
    )
    for column, (what, answer) in enumerate(answers.items()):
        want = [answer(x, y) % (1 << bits) for x, y in zip(a.tolist(), b.tolist(), strict=True)]
        yield Expectation(what, got[:, column], np.array(want, kind))


def int32(harness: Harness) -> Iterator[Expectation]:
    return _whole_numbers(harness, "int", 32)


def int64(harness: Harness) -> Iterator[Expectation]:
    return _whole_numbers(harness, "long", 64)


def vectors(harness: Harness) -> Iterator[Expectation]:
    a = samples().integers(-1000, 1000, (_COUNT, 16), dtype=np.int32)
    got = harness.run(harness.build("vectors"), (_COUNT,), np.zeros_like(a), a)
    yield Expectation("swizzles", got[:, :4], a[:, 3::-1] + a[:, 4:8])
    yield Expectation("even and odd lanes", got[:, 4:8], a[:, 0:8:2] * a[:, 1:8:2])
    yield Expectation("saturating conversion", got[:, 8:12], np.clip(a[:, 8:12], 0, 255))
    yield Expectation("select", got[:, 12:], np.maximum(a[:, 8:12], a[:, 12:]))


def byte_stores(harness: Harness) -> Iterator[Expectation]:
    """Neighbouring work-items write neighbouring bytes, and every third byte must be left alone."""
    want = np.full((_COUNT, 3), 0xEE, np.uint8)
    got = harness.run(harness.build("byte_stores"), (_COUNT,), want)
    want[:, 0], want[:, 1] = np.arange(_COUNT), 255 - np.arange(_COUNT)
    yield Expectation("bytes", got, want)
