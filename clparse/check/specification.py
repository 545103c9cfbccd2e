"""The specification's minima and consistency rules, for the version and profile that a device claims.

Where the conformance suite enforces less than the text asks, the suite's figure is used: conformant drivers sit there.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from clparse.check.requirements import parse_requirement
from clparse.check.rules import diagnosis
from clparse.model.facts import DeviceFacts
from clparse.model.findings import Finding
from clparse.model.hardware.capabilities import opencl_version
from clparse.model.hardware.identity import device_type
from clparse.model.hardware.placeholders import placeholders
from clparse.model.properties import EXTENSIONS, PROPERTIES
from clparse.model.properties.constants import unpack_version
from clparse.model.properties.values import format_value, members, parse_size, version_in
from clparse.model.tables import Check, Row, anything, like, one_of, read_table

_FOLDER = Path(__file__).parent
_RULE_IDS = {"minimum": "spec-minimum", "missing": "spec-missing-feature", "inconsistent": "spec-inconsistent"}
_requirement = cache(parse_requirement)


def departures(device: DeviceFacts) -> Iterator[Finding]:
    """Yield each way in which a device falls short of the OpenCL version that it claims."""
    version, profile = opencl_version(device), device.text("CL_DEVICE_PROFILE").removesuffix("_PROFILE").lower()
    if version is None or profile not in ("full", "embedded") or device_type(device) == "Custom":
        return
    number = "{}.{}".format(*version)
    claim = f"OpenCL {number} (embedded)" if profile == "embedded" else f"OpenCL {number}"
    yield from _below_minima(device, number, profile, claim)
    yield from _unmet_rules(device, number, profile, claim)
    for name, message in _contradictions(device, version):
        yield diagnosis("spec-inconsistent", message, property=name)


@cache
def _minima() -> list[Row]:
    columns: dict[str, Check] = {
        "property": one_of(*PROPERTIES),
        "since": like(r"\d\.\d"),
        **dict.fromkeys(("full", "embedded"), lambda cell: parse_size(cell) is not None),
        "when": anything,
    }
    return read_table(_FOLDER / "minima.table", columns, key=["property", "since"])


@cache
def _minima_for(version: str, profile: str) -> dict[str, tuple[int, str]]:
    """Return each property's minimum, with the condition under which it applies."""
    rows = [row for row in _minima() if row["since"] <= version]
    return {row["property"]: (parse_size(row[profile]) or 0, row["when"]) for row in rows}


def _applies(condition: str, device: DeviceFacts) -> bool:
    return not condition or bool(_requirement(condition).holds(device))


def _below_minima(device: DeviceFacts, version: str, profile: str, claim: str) -> Iterator[Finding]:
    for name, (minimum, condition) in _minima_for(version, profile).items():
        value, prop = device.number(name), PROPERTIES[name]
        if name == "CL_DEVICE_MAX_MEM_ALLOC_SIZE" and profile == "full":
            # A quarter of the memory, up to 1 GiB. Drivers round it down, to a whole MiB at most.
            minimum = max(minimum, min(1 << 30, (device.number("CL_DEVICE_GLOBAL_MEM_SIZE") or 0) >> 22 << 20))
        if value is not None and value < minimum and _applies(condition, device) and name not in placeholders(device):
            message = f"{prop.title} is {format_value(prop, value)}; {claim} requires {format_value(prop, minimum)}"
            yield diagnosis("spec-minimum", message, property=name, new=value)


@cache
def rules() -> list[Row]:
    """Return the rows of `specification.table`."""
    columns: dict[str, Check] = {
        "versions": like(r"(\d\.\d)?-(\d\.\d)?"),
        "profile": one_of("", "full", "embedded"),
        "when": anything,
        "need": bool,
        "kind": one_of(*_RULE_IDS),
        "what": bool,
    }
    return read_table(_FOLDER / "specification.table", columns, key=["need", "versions", "when"])


@cache
def _rules_for(version: str, profile: str) -> list[Row]:
    def covers_the_version(row: Row) -> bool:
        first, _, last = row["versions"].partition("-")
        return first <= version <= (last or version)

    return [row for row in rules() if covers_the_version(row) and row["profile"] in ("", profile)]


def _unmet_rules(device: DeviceFacts, version: str, profile: str, claim: str) -> Iterator[Finding]:
    for row in _rules_for(version, profile):
        # Most needs are met, which spares their conditions.
        need = _requirement(row["need"])
        if need.holds(device) is False and _applies(row["when"], device):
            answer = need.test(device)
            item = re.fullmatch(r"(cl\w+|__opencl\w+)|\w+\.(\w+)", row["need"])
            message = f"{answer.observed}; {claim} requires {row['what']}"
            yield diagnosis(
                _RULE_IDS[row["kind"]], message, property=answer.name, item=item and item[item.lastindex or 0]
            )


def _contradictions(device: DeviceFacts, version: tuple[int, int]) -> Iterator[tuple[str, str]]:
    """Yield each property that contradicts another, with a message. A requirement cannot say these."""
    numeric = device.number("CL_DEVICE_NUMERIC_VERSION")
    if numeric is not None and version >= (3, 0) and not unpack_version(numeric).startswith("{}.{}.".format(*version)):
        yield (
            "CL_DEVICE_NUMERIC_VERSION",
            f"the numeric version, {unpack_version(numeric)}, differs from the version string",
        )
    if version > (version_in(device.platform.text("CL_PLATFORM_VERSION")) or version):
        yield "CL_DEVICE_VERSION", "the device's OpenCL version is above its platform's"
    plain, versioned = device.known.get(EXTENSIONS), device.known.get("CL_DEVICE_EXTENSIONS_WITH_VERSION")
    if isinstance(plain, list) and versioned:
        odd = sorted(set(plain) ^ set(members(PROPERTIES["CL_DEVICE_EXTENSIONS_WITH_VERSION"], versioned)))
        if odd:
            yield "CL_DEVICE_EXTENSIONS_WITH_VERSION", f"only one of the two extension lists has {', '.join(odd[:3])}"
    for name in ("CL_DEVICE_IMAGE_PITCH_ALIGNMENT", "CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT"):
        if (device.number(name) or 0).bit_count() > 1:
            yield name, f"the {PROPERTIES[name].title}, {device.number(name)}, is not a power of two"
    parts, units = device.number("CL_DEVICE_PARTITION_MAX_SUB_DEVICES"), device.number("CL_DEVICE_MAX_COMPUTE_UNITS")
    if parts and units and parts > units:
        yield "CL_DEVICE_PARTITION_MAX_SUB_DEVICES", f"{parts} sub-devices outnumber the {units} compute units"
