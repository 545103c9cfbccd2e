"""The specification's minima and consistency rules, for the version and profile that a device claims.

Where the conformance suite enforces less than the text asks, the suite's figure is used: conformant drivers sit there.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from clparse.base.tables import Check, like, one_of, read_table
from clparse.check.rules import diagnosis
from clparse.hardware.capabilities import CAPABILITIES, doubles, has_images, opencl_version
from clparse.hardware.identity import device_type
from clparse.model.findings import Finding
from clparse.properties import EXTENSIONS, PROPERTIES
from clparse.properties.constants import unpack_version
from clparse.properties.values import format_value, members, parse_size
from clparse.trust.facts import DeviceFacts

Version = tuple[int, int]

_ATOMICS = [f"cl_khr_{space}_int32_{level}_atomics" for space in ("global", "local") for level in ("base", "extended")]
_SINCE_3_1 = (
    *("device_uuid", "extended_bit_ops", "integer_dot_product", "spirv_queries", "subgroup_extended_types"),
    *("subgroup_rotate", "subgroup_shuffle", "subgroup_shuffle_relative", "suggested_local_work_size"),
)


def departures(device: DeviceFacts) -> Iterator[Finding]:
    version, profile = opencl_version(device), device.text("CL_DEVICE_PROFILE")
    if version is None or not profile or device_type(device) == "Custom":
        return
    claim = "OpenCL {}.{}".format(*version) + ("" if profile == "FULL_PROFILE" else " (embedded)")
    yield from _below_minima(device, version, profile == "FULL_PROFILE", claim)
    for name, item in _mandatory(device, version, profile == "FULL_PROFILE"):
        if device.has(name, item) is False:
            message = f"{claim} requires {PROPERTIES[name].title} {item}, which is not listed"
            yield diagnosis("spec-missing-feature", message, property=name, item=item)
    for name, message in _contradictions(device, version, profile == "FULL_PROFILE"):
        yield diagnosis("spec-inconsistent", message, property=name)


@cache
def _minima() -> list[dict[str, str]]:
    columns: dict[str, Check] = {
        "property": one_of(*PROPERTIES),
        "since": like(r"\d\.\d"),
        **dict.fromkeys(("full", "embedded"), lambda cell: parse_size(cell) is not None),
        "needs": one_of("", *(capability.topic for capability in CAPABILITIES)),
    }
    return read_table(Path(__file__).with_name("minima.table"), columns, key=["property", "since"])


def _below_minima(device: DeviceFacts, version: Version, is_full: bool, claim: str) -> Iterator[Finding]:
    present = {"", *(capability.topic for capability in CAPABILITIES if capability.supported(device))}
    applying = {
        row["property"]: row
        for row in _minima()
        if row["since"] <= "{}.{}".format(*version) and row["needs"] in present
    }
    for name, row in applying.items():
        value, minimum, prop = (
            device.number(name),
            parse_size(row["full" if is_full else "embedded"]) or 0,
            PROPERTIES[name],
        )
        if name == "CL_DEVICE_MAX_MEM_ALLOC_SIZE" and is_full:
            # A quarter of the memory, up to 1 GiB. Drivers round it down, to a whole MiB at most.
            minimum = max(minimum, min(1 << 30, (device.number("CL_DEVICE_GLOBAL_MEM_SIZE") or 0) >> 22 << 20))
        if value is not None and value < minimum:
            message = f"{prop.title} is {format_value(prop, value)}; {claim} requires {format_value(prop, minimum)}"
            yield diagnosis("spec-minimum", message, property=name, new=value)


def _mandatory(device: DeviceFacts, version: Version, is_full: bool) -> Iterator[tuple[str, str]]:
    yield "CL_DEVICE_EXECUTION_CAPABILITIES", "CL_EXEC_KERNEL"
    yield "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", "CL_QUEUE_PROFILING_ENABLE"
    if is_full:
        yield from (("CL_DEVICE_SINGLE_FP_CONFIG", flag) for flag in ("CL_FP_ROUND_TO_NEAREST", "CL_FP_INF_NAN"))
    if is_full and version >= (1, 1):
        yield from ((EXTENSIONS, name) for name in ("cl_khr_byte_addressable_store", *_ATOMICS))
    if doubles(device) == "khr":
        flags = ("CL_FP_FMA", "CL_FP_ROUND_TO_NEAREST", "CL_FP_INF_NAN", "CL_FP_DENORM")
        yield from (("CL_DEVICE_DOUBLE_FP_CONFIG", flag) for flag in flags)
    if (2, 0) <= version < (3, 0):
        yield "CL_DEVICE_SVM_CAPABILITIES", "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER"
        if is_full and has_images(device):
            yield from (
                (EXTENSIONS, f"cl_khr_{name}") for name in ("3d_image_writes", "depth_images", "image2d_from_buffer")
            )
    if version >= (3, 0):
        for name in ("CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", "CL_DEVICE_ATOMIC_FENCE_CAPABILITIES"):
            yield from (
                (name, flag) for flag in ("CL_DEVICE_ATOMIC_ORDER_RELAXED", "CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP")
            )
    if version >= (3, 1):
        yield from ((EXTENSIONS, f"cl_khr_{name}") for name in _SINCE_3_1)


def _contradictions(device: DeviceFacts, version: Version, is_full: bool) -> Iterator[tuple[str, str]]:
    values = device.known
    if is_full and values.get("CL_DEVICE_COMPILER_AVAILABLE") is False:
        yield "CL_DEVICE_COMPILER_AVAILABLE", "the full profile requires a compiler, and there is none"
    if device.number("CL_DEVICE_ADDRESS_BITS") not in (None, 32, 64):
        yield "CL_DEVICE_ADDRESS_BITS", "addresses are neither 32 nor 64 bits wide"
    numeric = device.number("CL_DEVICE_NUMERIC_VERSION")
    if numeric is not None and version >= (3, 0) and not unpack_version(numeric).startswith("{}.{}.".format(*version)):
        yield (
            "CL_DEVICE_NUMERIC_VERSION",
            f"the numeric version, {unpack_version(numeric)}, is not the one in the version text",
        )
    width = device.number("CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE")
    if width and doubles(device) == "none":
        yield (
            "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE",
            f"there are no doubles, yet their preferred vector width is {width}",
        )
    plain, versioned = values.get(EXTENSIONS), values.get("CL_DEVICE_EXTENSIONS_WITH_VERSION")
    if isinstance(plain, list) and versioned:
        odd = sorted(set(plain) ^ set(members(PROPERTIES["CL_DEVICE_EXTENSIONS_WITH_VERSION"], versioned)))
        if odd:
            yield "CL_DEVICE_EXTENSIONS_WITH_VERSION", f"only one of the two extension lists has {', '.join(odd[:3])}"
    if values.get("CL_DEVICE_PIPE_SUPPORT") and values.get("CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT") is False:
        yield "CL_DEVICE_PIPE_SUPPORT", "pipes are offered without the generic address space that they need"
