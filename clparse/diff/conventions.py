"""Differences that look like a loss or a gain, and are a convention, a new name or a placeholder."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clparse.diff.differences import Difference
from clparse.model.facts import DeviceFacts, Facts
from clparse.model.hardware.capabilities import opencl_version
from clparse.model.hardware.identity import device_type
from clparse.model.hardware.placeholders import placeholders
from clparse.model.hardware.units import are_same_units, other_unit
from clparse.model.properties import CONSTANTS
from clparse.model.properties.extensions import extension
from clparse.model.properties.values import dotted, version_in, versions_of
from clparse.model.tables import Check, Row, anything, like, one_of, read_table


class Direction(NamedTuple):
    """Whether a difference is worse, better or neither, with a remark that says why."""

    sign: int | None  # -1 worse, 1 better, 0 neither, None cannot tell
    remark: str = ""
    rule: str = ""  # where it is not the usual one for the property and the sign


def convention(difference: Difference, old: Facts, new: Facts) -> Direction | None:
    """Return a difference's direction if a driver's convention explains it, and otherwise None."""
    if difference.prop.kind == "extensions":
        return _now_core_or_renamed(difference.item or "", new, difference.prop.name) if difference.old else None
    if isinstance(old, DeviceFacts) and isinstance(new, DeviceFacts):
        return next(filter(None, (rule(difference, old, new) for rule in _OF_DEVICES)), None)
    return None


def _now_core_or_renamed(name: str, new: Facts, listed_in: str) -> Direction | None:
    """Excuse an extension that is gone, where its function is now core or has its final name."""
    final = name.removesuffix("_preview")
    if final != name and new.has(listed_in, final):
        return Direction(0, f"it is now listed under its final name, {final}")
    known = extension(name)
    version = version_in(new.text(listed_in.replace("EXTENSIONS", "VERSION")))
    if not (known.core and version and version >= dotted(known.core)):
        return None
    # OpenCL 3.0 made much of the 2.x core optional.
    if version < (3, 0) or not known.shown_by or new.known.get(known.shown_by):
        return Direction(0, f"its feature is core since OpenCL {known.core}, and is still there")
    is_unshown = known.shown_by not in new.known
    return Direction(None, f"its feature may be core now; this log lacks {known.shown_by}") if is_unshown else None


def _unknown_clock(difference: Difference, *_: DeviceFacts) -> Direction | None:
    if difference.prop.of != "MHz" or (difference.old and difference.new):
        return None
    return Direction(None if difference.old else 0, "0 means that the driver does not know the clock")


def _placeholder(difference: Difference, old: DeviceFacts, new: DeviceFacts) -> Direction | None:
    if difference.prop.kind != "number" or not (difference.old and difference.new):
        return None
    reason = (placeholders(old) | placeholders(new)).get(difference.prop.name)
    return Direction(0, reason) if reason else None


def _units(difference: Difference, old: DeviceFacts, new: DeviceFacts) -> Direction | None:
    if difference.prop.name != "CL_DEVICE_MAX_COMPUTE_UNITS" or not (reason := other_unit(old, new)):
        return None
    return Direction(0 if are_same_units(old, new) else None, reason)


def _local_memory_of_a_cpu(difference: Difference, old: DeviceFacts, new: DeviceFacts) -> Direction | None:
    is_relabelled = difference.prop.name == "CL_DEVICE_LOCAL_MEM_TYPE" and "CL_NONE" not in (
        difference.old,
        difference.new,
    )
    return Direction(0, "a CPU has no local memory of its own") if is_relabelled and device_type(new) == "CPU" else None


def _zero_alignment(difference: Difference, *_: DeviceFacts) -> Direction | None:
    """Excuse an alignment to or from 0. If the feature itself came or went, its extension says so."""
    is_moot = difference.prop.better == "lower" and not difference.item and not (difference.old and difference.new)
    return Direction(0, "0 stands for no answer, or for a feature that is absent") if is_moot else None


def _single_precision_flag(difference: Difference, *_: DeviceFacts) -> Direction | None:
    is_moot = difference.item == "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT" and difference.prop.topic != "fp32"
    return Direction(0, "the flag is defined for single precision only") if is_moot else None


@cache
def _retired_flags() -> dict[str, Row]:
    columns: dict[str, Check] = {
        "flag": one_of(*(flag.name for flags in CONSTANTS.values() for flag in flags)),
        "extension": like(r"cl_\w+"),
        "revision": like(r"\d+\.\d+\.\d+"),
        "moved_to": anything,
    }
    return {row["flag"]: row for row in read_table(Path(__file__).with_name("retired_flags.table"), columns, ["flag"])}


def _retired_flag(difference: Difference, old: DeviceFacts, new: DeviceFacts) -> Direction | None:
    if difference.prop.kind != "flags" or not (row := _retired_flags().get(difference.item or "")):
        return None
    without = new if difference.old else old
    if row["moved_to"] and without.has(*row["moved_to"].split()) is False:
        return None
    revision = versions_of(without.known.get("CL_DEVICE_EXTENSIONS_WITH_VERSION")).get(row["extension"])
    if revision and dotted(revision) < dotted(row["revision"]):
        return None
    return Direction(0 if revision else None, f"revision {row['revision']} of {row['extension']} retired this flag")


def _language_version(difference: Difference, old: DeviceFacts, new: DeviceFacts) -> Direction | None:
    """Judge the OpenCL C version of an OpenCL 3 device by its list of versions.

    Such a device says 1.2 or 3.0 here, and need not accept 2.0 either way.
    """
    listed_in = "CL_DEVICE_OPENCL_C_ALL_VERSIONS"
    if difference.prop.name != "CL_DEVICE_OPENCL_C_VERSION" or (opencl_version(new) or (0, 0)) < (3, 0):
        return None
    before, after = version_in(str(difference.old)), version_in(str(difference.new))
    if not (before and after) or before == after or (before < after and (before < (2, 0) or listed_in in old.known)):
        return None
    match new.has(listed_in, "OpenCL C {}.{}.0".format(*before)):
        case None:
            return Direction(None, "this log does not list the versions that the device accepts")
        case False:
            return Direction(-1, "{}.{} is not among the versions that it accepts".format(*before))
    return Direction(0, "the older version is still in the device's list") if after < before else None


_OF_DEVICES: tuple[Callable[[Difference, DeviceFacts, DeviceFacts], Direction | None], ...] = (
    _unknown_clock,
    _placeholder,
    _units,
    _local_memory_of_a_cpu,
    _zero_alignment,
    _single_precision_flag,
    _retired_flag,
    _language_version,
)
