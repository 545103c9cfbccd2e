"""The small language of `--require` and profiles. Every answer is true, false or None for "cannot tell"."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from clparse.base.errors import ClparseError, unknown_name
from clparse.hardware.capabilities import CAPABILITIES, builds_kernels, opencl_version
from clparse.hardware.identity import device_type, vendor
from clparse.model import Device, Platform, Queries
from clparse.properties import ALIASES, EXTENSIONS, KERNEL_MULTIPLE, PROPERTIES, Property
from clparse.properties.constants import CONSTANTS
from clparse.properties.values import format_value, members, parse_size, version_in

_COMPARISON = re.compile(r"([\w-]+)(?:\[(\d)\]|\.(\w+))?\s*(?:(>=|<=|==|!=|!~|=|>|<|~)\s*(.+))?", re.DOTALL)
_ORDERINGS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}
_TYPES = ("gpu", "cpu", "accelerator", "custom")


class Answer(NamedTuple):
    holds: bool | None
    observed: str
    name: str | None = None  # the property that settles it


class _Subject(NamedTuple):
    """What a requirement talks about: a property, or something derived from several."""

    prop: Property
    read: Callable[[Device, Platform], Any]
    shown_by: str


class Requirement(NamedTuple):
    text: str
    test: Callable[[Device, Platform], Answer]


def _wavefront(device: Device, _: Platform) -> int | None:
    return (
        device.number("CL_DEVICE_WAVEFRONT_WIDTH_AMD")
        or device.number("CL_DEVICE_WARP_SIZE_NV")
        or device.number(KERNEL_MULTIPLE)
    )


def _derived(
    name: str, kind: str, title: str, read: Callable[[Device], Any], shown_by: str, better: str = ""
) -> _Subject:
    return _Subject(Property(name, kind=kind, title=title, better=better), lambda device, _: read(device), shown_by)


def _version_text(device: Device) -> str | None:
    version = opencl_version(device)
    return version and "OpenCL {}.{}".format(*version)


_DERIVED = {
    subject.prop.name: subject
    for subject in (
        *(
            _derived(
                each.topic,
                "boolean",
                each.title,
                each.supported,
                each.leads[-1] if each.leads[-1] in PROPERTIES else EXTENSIONS,
            )
            for each in CAPABILITIES
        ),
        _derived("kernel-builds", "boolean", "a working compiler", builds_kernels, KERNEL_MULTIPLE),
        _derived("opencl", "text", "OpenCL version", _version_text, "CL_DEVICE_VERSION", "version"),
        _derived(
            "vendor",
            "text",
            "vendor",
            lambda device: vendor(device) or device.text("CL_DEVICE_VENDOR") or None,
            "CL_DEVICE_VENDOR",
        ),
        _derived("type", "text", "device type", lambda device: device_type(device) or None, "CL_DEVICE_TYPE"),
        _Subject(
            Property("wavefront", kind="number", title="wavefront width"), _wavefront, "CL_DEVICE_WAVEFRONT_WIDTH_AMD"
        ),
    )
}


def parse_requirement(text: str) -> Requirement:
    try:
        alternatives = [_parse_one(part.strip()) for part in text.split(" or ")]
    except ValueError as error:
        raise ClparseError(f"requirement {text!r}: {error}") from error

    def test(device: Device, platform: Platform) -> Answer:
        answers = [alternative(device, platform) for alternative in alternatives]
        return min(answers, key=lambda answer: (True, None, False).index(answer.holds))

    return Requirement(text, test)


def _parse_one(text: str) -> Callable[[Device, Platform], Answer]:
    found = _COMPARISON.fullmatch(text)
    if not found:
        raise ValueError(
            "write a name such as fp64 or cl_khr_fp16, or a comparison such as CL_DEVICE_GLOBAL_MEM_SIZE>=2GiB"
        )
    name, index, flag, relation, wanted = found.groups()
    subject = _narrowed(_subject(name), index, flag)
    holds = _relation(subject.prop, "==" if relation == "=" else relation, (wanted or "").strip("'\" "))

    def test(device: Device, platform: Platform) -> Answer:
        value = subject.read(device, platform)
        title = subject.prop.title
        if value is None:
            return Answer(None, f"{title} is not in the log", subject.shown_by)
        if isinstance(value, bool):
            return Answer(holds(value), f"{'has' if value else 'lacks'} {title}", subject.shown_by)
        shown = f"no {title} matches" if subject.prop.is_set else f"{title} is {format_value(subject.prop, value)}"
        return Answer(holds(value), shown, subject.shown_by)

    return test


def _subject(name: str) -> _Subject:
    if name in _DERIVED:
        return _DERIVED[name]
    canonical = ALIASES.get(name, name)
    if prop := PROPERTIES.get(canonical):

        def read(device: Device, platform: Platform) -> Any:
            holder: Queries = platform if prop.name.startswith("CL_PLATFORM") else device
            return holder.properties.get(prop.name)

        return _Subject(prop, read, prop.name)
    if re.fullmatch(r"cl(es)?_(?!device_|platform_|driver_)\w+", name):
        return _derived(name, "boolean", name, lambda device: device.has(EXTENSIONS, name), EXTENSIONS)
    if name.startswith("__opencl_c_"):
        features = "CL_DEVICE_OPENCL_C_FEATURES"
        return _derived(name, "boolean", name, lambda device: device.has(features, f"{name} 3.0.0"), features)
    raise ValueError(unknown_name("name", name, [*_DERIVED, *(known for known in PROPERTIES if "ICDL" not in known)]))


def _narrowed(subject: _Subject, index: str | None, flag: str | None) -> _Subject:
    """One dimension, as in `NAME[0]`, or one flag, as in `NAME.FLAG`."""
    prop = subject.prop
    if index is None and flag is None:
        return subject
    if index is not None and prop.kind != "dimensions":
        raise ValueError(f"{prop.name} has no dimensions")
    if flag is not None and prop.kind != "flags":
        raise ValueError(f"{prop.name} has no flags")
    if flag is not None and flag not in (flags := [constant.name for constant in CONSTANTS[prop.of]]):
        raise ValueError(unknown_name("flag", flag, flags))

    def read(device: Device, platform: Platform) -> Any:
        whole = subject.read(device, platform) or {}
        return whole.get(flag) if flag else dict(enumerate(whole)).get(int(index or 0))

    part = prop._replace(kind="boolean" if flag else "number", of="", title=f"{prop.title} {flag or f'[{index}]'}")
    return _Subject(part, read, subject.shown_by)


def _relation(prop: Property, relation: str | None, wanted: str) -> Callable[[Any], bool | None]:
    if relation is None:
        if prop.kind not in ("boolean", "number"):
            raise ValueError(f"{prop.name} needs a comparison, such as {prop.name}~TEXT")
        return bool
    if relation in ("~", "!~"):
        return lambda value: (wanted.lower() in _searchable(prop, value)) == (relation == "~")
    compare = _ORDERINGS[relation]
    if prop.kind == "number":
        number = _number(prop, wanted)
        return lambda value: compare(value, number)
    if prop.better == "version" or prop.name in ("CL_DRIVER_VERSION", "CUDA_DRIVER_VERSION", "CUDA_RUNTIME_VERSION"):
        return _version_relation(prop, compare, wanted)
    if relation not in ("==", "!=") or prop.is_set or prop.kind in ("flags", "dimensions", "type"):
        raise ValueError(f"{prop.name} cannot be compared with {relation}")
    if prop.kind == "boolean":
        if wanted.lower() not in ("true", "yes", "false", "no"):
            raise ValueError(f"{prop.name} is true or false")
        return lambda value: compare(value, wanted.lower() in ("true", "yes"))
    if prop.kind == "enumeration" and wanted not in (names := [constant.name for constant in CONSTANTS[prop.of]]):
        raise ValueError(unknown_name("value", wanted, names))
    if prop.name == "type" and wanted.lower() not in _TYPES:
        raise ValueError(unknown_name("type", wanted, _TYPES))
    return lambda value: compare(value.lower(), wanted.lower())


def _searchable(prop: Property, value: Any) -> str:
    return (" ".join(members(prop, value)) if prop.is_set else format_value(prop, value)).lower()


def _number(prop: Property, wanted: str) -> int:
    if prop.of == "version" and (parts := re.fullmatch(r"(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?", wanted)):
        return int(parts[1]) << 22 | int(parts[2]) << 12 | int(parts[3] or 0)
    if prop.of == "bytes" and (size := parse_size(wanted)) is not None:
        return size
    if plain := re.fullmatch(rf"(0x[0-9a-f]{{1,16}}|\d{{1,20}})\s?(?:{prop.of})?", wanted, re.IGNORECASE):
        return int(plain[1], 16 if "x" in plain[1].lower() else 10)
    raise ValueError(f"{wanted!r} is not a {'size such as 2GiB' if prop.of == 'bytes' else 'whole number'}")


def _version_relation(prop: Property, compare: Callable[[Any, Any], bool], wanted: str) -> Callable[[Any], bool | None]:
    if not re.fullmatch(r"\d{1,9}(\.\d{1,9})*", wanted):
        raise ValueError(f"{wanted!r} is not a version such as 1.2")
    parts = tuple(map(int, wanted.split(".")))

    def holds(text: str) -> bool | None:
        leading = re.match(r"\d{1,9}(?:\.\d{1,9})*", text)
        found = version_in(text) if prop.better == "version" else leading and tuple(map(int, leading[0].split(".")))
        return compare((*found, *[0] * len(parts))[: len(parts)], parts) if found else None

    return holds
