"""Looks up the names that users give to `--require`, `show --property` and a device's `number`, `text` and `has`.

A name stands for a property, a part of one, an extension, or something that is derived from several properties.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, cast

from clparse.model.errors import unknown_name
from clparse.model.facts import DeviceFacts, Fact, Known, Unknown
from clparse.model.hardware.capabilities import CAPABILITIES, FEATURES, builds_kernels, opencl_number
from clparse.model.hardware.identity import device_type, vendor
from clparse.model.properties import (
    CONSTANTS,
    EXTENSIONS,
    KERNEL_MULTIPLE,
    PROPERTIES,
    Property,
    property_named,
    spelling_key,
)
from clparse.model.properties.extensions import is_known

_CAPABILITY_MAJOR = "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"


class Subject(NamedTuple):
    """What a requirement tests: how to read it from a device, and the property whose line shows it."""

    prop: Property
    read: Callable[[DeviceFacts], Fact[Any]]
    shown_by: str


def _derived(prop: Property, derive: Callable[[DeviceFacts], Any], shown_by: str) -> Subject:
    def read(device: DeviceFacts) -> Fact[Any]:
        if (value := derive(device)) is not None:
            return Known(value)
        source = device.fact(shown_by)
        return Unknown("the log does not settle it" if isinstance(source, Known) else source.reason)

    return Subject(prop, read, shown_by)


def _yes_or_no(name: str, title: str, derive: Callable[[DeviceFacts], bool | None], shown_by: str) -> Subject:
    return _derived(Property(name, kind="boolean", title=title), derive, shown_by)


def _wavefront(device: DeviceFacts) -> int | None:
    widths = ("CL_DEVICE_WAVEFRONT_WIDTH_AMD", "CL_DEVICE_WARP_SIZE_NV", KERNEL_MULTIPLE)
    return next(filter(None, map(device.number, widths)), None)


def _compute_capability(device: DeviceFacts) -> str | None:
    major, minor = device.number(_CAPABILITY_MAJOR), device.number("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV")
    return None if major is None or minor is None else f"{major}.{minor}"


DERIVED = {
    subject.prop.name: subject
    for subject in (
        *(_yes_or_no(each.topic, each.title, each.supported, each.shown_by) for each in CAPABILITIES),
        _yes_or_no("kernel-builds", "a working compiler", builds_kernels, KERNEL_MULTIPLE),
        _derived(Property("opencl", title="OpenCL version", better="version"), opencl_number, "CL_DEVICE_VERSION"),
        _derived(
            Property("compute-capability", title="compute capability", better="version"),
            _compute_capability,
            _CAPABILITY_MAJOR,
        ),
        _derived(
            Property("vendor", title="vendor"),
            lambda device: vendor(device) or device.text("CL_DEVICE_VENDOR") or None,
            "CL_DEVICE_VENDOR",
        ),
        _derived(Property("type", title="device type"), lambda device: device_type(device) or None, "CL_DEVICE_TYPE"),
        _derived(
            Property("wavefront", kind="number", title="wavefront width"), _wavefront, "CL_DEVICE_WAVEFRONT_WIDTH_AMD"
        ),
    )
}


_DERIVED_BY_SPELLING = {spelling_key(name): subject for name, subject in DERIVED.items()}
_DERIVED_BY_TITLE = {spelling_key(subject.prop.title): subject for subject in DERIVED.values()}


def subject_named(text: str) -> Subject:
    """Look up a name, which may end in `[DIMENSION]` or `.FLAG`. Raise `ValueError` if it stands for nothing."""
    if part := re.fullmatch(r"([^.\[]+)(?:\[ *(\d) *\]|\. *(\w+))", text.strip()):
        whole = _whole_named(part[1].strip())
        return dimension_of(whole, int(part[2])) if part[2] else flag_of(whole, part[3])
    return _whole_named(text.strip())


def _whole_named(name: str) -> Subject:
    if derived := _DERIVED_BY_SPELLING.get(spelling_key(name)):
        return derived
    if prop := property_named(name):
        return Subject(prop, lambda device: device.whole_value(prop.name), prop.name)
    if derived := _DERIVED_BY_TITLE.get(spelling_key(name)):
        return derived
    if _is_an_extension_or_feature(name):
        listed_in = FEATURES if name.startswith("_") else EXTENSIONS
        return _yes_or_no(name, name, lambda device: device.has(listed_in, name), listed_in)
    known = [prop for prop in PROPERTIES.values() if "ICDL" not in prop.name]
    raise ValueError(
        unknown_name("name", name, [*DERIVED, *(each.name for each in known), *(each.title for each in known)])
    )


def _is_an_extension_or_feature(name: str) -> bool:
    """Return True for any name of that form, since vendors invent their own, but not for a misspelt constant."""
    if is_known(name) or re.fullmatch(r"__opencl_c_\w+", name, re.IGNORECASE):
        return True
    is_a_constant = any(each.name == name.upper() for constants in CONSTANTS.values() for each in constants)
    has_the_form = re.fullmatch(r"cl(es)?_(?!device_|platform_|driver_)\w+", name)
    return bool(has_the_form) and not is_a_constant and not property_named(name.removeprefix("cl_"))


def dimension_of(whole: Subject, index: int) -> Subject:
    """Return one dimension of a list of sizes, as in `CL_DEVICE_MAX_WORK_ITEM_SIZES[0]`."""
    if whole.prop.kind != "dimensions":
        raise ValueError(f"{whole.prop.name} has no dimensions")

    def size(device: DeviceFacts) -> int | None:
        sizes = whole.read(device)
        return dict(enumerate(sizes.value)).get(index) if isinstance(sizes, Known) else None

    prop = Property(f"{whole.prop.name}[{index}]", kind="number", title=f"dimension {index} of the {whole.prop.title}")
    return _derived(prop, size, whole.shown_by)


def flag_of(whole: Subject, flag: str) -> Subject:
    """Return one flag of a bitfield, as in `CL_DEVICE_SINGLE_FP_CONFIG.CL_FP_FMA`."""
    prop = whole.prop
    if prop.kind != "flags":
        raise ValueError(f"{prop.name} has no flags")
    flags = {constant.name.upper(): constant.name for constant in CONSTANTS[prop.of]}
    if not (name := flags.get(flag.upper())):
        raise ValueError(unknown_name("flag", flag, flags.values()))

    def is_set(device: DeviceFacts) -> bool | None:
        values = device.fact(prop.name)
        return None if isinstance(values, Unknown) else cast("dict[str, bool]", values.value).get(name)

    return _yes_or_no(f"{prop.name}.{name}", f"{prop.title} {name}", is_set, whole.shown_by)


def needs_the_test_kernel(subject: Subject) -> bool:
    """Return True if a live run can answer it only by building a kernel."""
    return subject.shown_by == KERNEL_MULTIPLE or subject is DERIVED["wavefront"]
