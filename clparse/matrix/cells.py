"""Flattens a device to cells: simple values, each under the key of a row, that can be compared."""

from collections import Counter
from collections.abc import Hashable, Iterator
from enum import Enum
from functools import cache, lru_cache
from typing import Any, NamedTuple

from clparse.model import IMAGE_FORMATS
from clparse.model.facts import DeviceFacts
from clparse.model.hardware.capabilities import CAPABILITIES, Capability, builds_kernels, opencl_number
from clparse.model.properties import EXTENSIONS, KERNEL_MULTIPLE, PROPERTIES, Property, describe
from clparse.model.properties.values import format_value, members, versions_of

# A row: a property and, for a flag, a set's member or a validation check, its name.
Key = tuple[str, str]
# A whole set is one cell. Of a set that may go on, each member that is shown is one.
Cells = dict[Key, Hashable]


class Failure(Enum):
    """The value of a query that the driver answered with an error."""

    FAILED = "failed"


FAILED = Failure.FAILED


class Span(NamedTuple):
    """The range of a value over nodes that are alike within the tolerance."""

    least: int
    most: int


PRESENT, OPENCL, BUILDS, VALIDATION = "present", "opencl", "kernel-builds", "validation"
FORMATS, FORMAT_COUNTS = "image-formats", "image-format-counts"
# What a comparison leads with.
HEADLINES = {
    prop.name: prop
    for prop in (
        Property(PRESENT, kind="boolean", title="device present"),
        Property(OPENCL, topic="version", title="OpenCL"),
        Property(BUILDS, kind="boolean", topic="compiler", title="a working compiler"),
        *(Property(each.topic, kind="boolean", topic=each.topic, title=each.title) for each in CAPABILITIES),
    )
}
_MEASURED = {
    VALIDATION: Property(VALIDATION, severity="error", title="validation"),
    FORMATS: Property(FORMATS, kind="strings", topic="images", title="image format"),
    FORMAT_COUNTS: Property(FORMAT_COUNTS, kind="number", topic="images", title="image formats to"),
}
OF_THE_PLATFORM = ("CL_PLATFORM_NAME", "CL_PLATFORM_VERSION")
_QUERIES = {each.topic: [prop for prop in PROPERTIES.values() if prop.topic == each.topic] for each in CAPABILITIES}
_LEFT_OUT = {name for name, prop in PROPERTIES.items() if prop.better in ("identity", "ignore", "mirror")}
_SIMPLE_KEYS = {
    name: (name, "")
    for name, prop in PROPERTIES.items()
    if prop.kind in ("number", "boolean", "text", "enumeration") and name not in _LEFT_OUT
}


@cache
def property_of(name: str) -> Property:
    """Return the property that a row shows. Rows such as `fp64` and `validation` have made-up ones."""
    prop = HEADLINES.get(name) or _MEASURED.get(name) or describe(name)
    return prop._replace(kind="text") if prop.better == "revisions" or prop.is_numbers else prop


def value_at(cells: Cells, key: Key) -> Hashable:
    """Return a row's value, or None if it is unknown."""
    value = cells.get(key)
    if value is not None or not key[1]:
        return value
    whole = cells.get((key[0], ""))
    return key[1] in whole if isinstance(whole, frozenset) else whole


def device_cells(device: DeviceFacts) -> Cells:
    """Return all that is known of a device, but for addresses and readings that differ on every machine."""
    cells: Cells = {(name, ""): value for name, value in _headlines(device) if value is not None}
    platform = {name: text for name in OF_THE_PLATFORM if (text := device.platform.text(name))}
    values: dict[str, Any] = device.known | platform
    for name, value in values.items():
        if key := _SIMPLE_KEYS.get(name):
            cells[key] = value
        elif name in _LEFT_OUT:
            continue
        elif isinstance(value, dict):
            cells.update(_flag_cells(name, tuple(value.items())))
        else:
            cells.update(_list_cells(name, _as_tuple(name, value) if isinstance(value, list) else value))
    for name, part in device.partial.items():
        if property_of(name).is_set and name not in _LEFT_OUT:
            cells |= {(name, member): True for member in members(describe(name), part)}
    for name in sorted(set(device.mentioned).difference(values)):
        if _has_failed(device, name):
            cells[FORMATS if name == IMAGE_FORMATS else name, ""] = FAILED
    cells.update(_measured(device))
    return cells


# A fleet's nodes differ in a few numbers and share their flags and lists, which make most of the cells.
@lru_cache(maxsize=1024)
def _flag_cells(name: str, flags: tuple[tuple[str, bool], ...]) -> Cells:
    return {(name, flag): is_set for flag, is_set in flags}


@lru_cache(maxsize=1024)
def _list_cells(name: str, frozen: Any) -> Cells:
    prop, value = describe(name), list(frozen) if isinstance(frozen, tuple) else frozen
    if prop.better == "revisions":
        return {(name, member): version for member, version in versions_of(value).items()}
    if prop.is_numbers:
        return {(name, ""): format_value(prop, value)}
    return {(name, ""): frozenset(members(prop, value)) if prop.is_set else frozen}


def _as_tuple(name: str, value: list[Any]) -> tuple[Hashable, ...]:
    # A later release's snapshot may have a list of anything.
    return tuple(value) if name in PROPERTIES else tuple(map(str, value))


def _measured(device: DeviceFacts) -> Iterator[tuple[Key, Hashable]]:
    """Yield the cells that only a live report has."""
    yield from (((VALIDATION, check), outcome.status) for check, outcome in device.validation.items())
    if device.image_formats is not None:
        yield (FORMATS, ""), frozenset(name for each in device.image_formats for name in each.formats)
        counts = Counter(use for each in device.image_formats for use in each.uses for _ in each.formats)
        yield from (((FORMAT_COUNTS, use), count) for use, count in counts.items())


def _headlines(device: DeviceFacts) -> Iterator[tuple[str, Hashable]]:
    yield PRESENT, True
    yield OPENCL, opencl_number(device)
    yield BUILDS, builds_kernels(device)
    yield from ((capability.topic, _supports(device, capability)) for capability in CAPABILITIES)


def _supports(device: DeviceFacts, capability: Capability) -> bool | None:
    """Return whether a device has a capability. One of OpenCL 1.2 has no pipes, though no query says so."""
    supported = capability.supported(device)
    if supported is None and all(_predates(device, prop) for prop in _QUERIES[capability.topic]):
        return False
    return supported


def _has_failed(device: DeviceFacts, name: str) -> bool:
    error = device.failure(name)
    if error is None or name in _LEFT_OUT or does_not_apply(device, describe(name)):
        return False
    # A kernel that does not build has a row of its own, and the other is a fault of clinfo 1.2.14.
    return name != KERNEL_MULTIPLE or not (builds_kernels(device) is False or "detection failed" in error)


def does_not_apply(device: DeviceFacts, prop: Property) -> bool:
    """Return whether the device surely lacks the version, the extension or the capability that a query is about."""
    if prop.topic == "cache" and device.text("CL_DEVICE_GLOBAL_MEM_CACHE_TYPE") == "CL_NONE":
        return True
    return _predates(device, prop) or any(
        each.topic == prop.topic and each.supported(device) is False for each in CAPABILITIES
    )


def _predates(device: DeviceFacts, prop: Property) -> bool:
    def lacks(source: str) -> bool:
        if not source[0].isdigit():
            return device.has(EXTENSIONS, source.partition("@")[0]) is False
        return (opencl_number(device) or source) < source

    return bool(prop.applies) and all(map(lacks, prop.applies.split()))
