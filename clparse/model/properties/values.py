"""Values as people read and write them."""

import re
from collections.abc import Iterable
from itertools import groupby

from clparse.model.properties import Property, Value
from clparse.model.properties.constants import unpack_version

SIZE_UNITS = {"B": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40}


def format_size(size: int) -> str:
    """Format bytes in the largest binary unit that fits."""
    unit = next((unit for unit, factor in reversed(SIZE_UNITS.items()) if size >= factor), "B")
    return f"{size / SIZE_UNITS[unit]:.4g} {unit}"


def parse_size(text: str) -> int | None:
    """Return the bytes in `2GiB` or `512 MB`, or None. Both are binary, as in every OpenCL tool."""
    found = re.fullmatch(r"(\d{1,20}(?:\.\d{1,9})?) ?(?:([KMGT])i?B?|B)?", text.strip(), re.IGNORECASE)
    if not found:
        return None
    factor = SIZE_UNITS[f"{found[2].upper()}iB"] if found[2] else 1
    return round(float(found[1]) * factor) if "." in found[1] else int(found[1]) * factor


def format_value(prop: Property, value: Value | float | None) -> str:
    """Format a property's value for a person."""
    match value:
        case None:
            return "unknown"
        case bool():
            return "yes" if value else "no"
        case int() if prop.of == "bytes":
            return format_size(value)
        case int() if prop.of == "version":
            return unpack_version(value)
        case int() if prop.of == "hex":
            return hex(value)
        case int() | float():
            return f"{value} {prop.of}".strip()
        case dict():
            return " ".join(flag for flag, on in value.items() if on) or "none"
        case list() if prop.is_numbers:
            return format_ranges(value) or "none"
        case list():
            return ("x" if prop.kind == "dimensions" else ", ").join(map(str, value)) or "none"
    return value or "(empty)"


def format_ranges(numbers: Iterable[int]) -> str:
    """Format sorted numbers as `1, 2, 4-9`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)


def numbers_in(ranges: str) -> list[int]:
    """Undo `format_ranges`."""
    ends = (run.split("-") for run in ranges.split(", "))
    return [number for run in ends for number in range(int(run[0]), int(run[-1]) + 1)]


def format_pair(prop: Property, old: Value, new: Value) -> tuple[str, str]:
    """Format two values, in exact figures where rounding would make them look alike."""
    before, after = format_value(prop, old), format_value(prop, new)
    return (f"{old} {prop.of}", f"{new} {prop.of}") if before == after and prop.tolerant else (before, after)


def members(prop: Property, value: Value) -> list[str]:
    """Return the members of a set. Extensions and features are given without their versions."""
    if isinstance(value, str):
        return re.findall(r"[^\s;]+", value)
    if prop.kind == "versioned" and not prop.name.endswith("ALL_VERSIONS") and isinstance(value, list):
        return [member.rpartition(" ")[0] for member in value]
    return list(map(str, value)) if isinstance(value, list) else []


def holds(prop: Property, value: Value, item: str) -> bool | None:
    """Return whether a value has a member or a flag, or None for a flag that is not printed."""
    if isinstance(value, dict):
        return value.get(item)
    if not (isinstance(value, list) or prop.is_set):
        return None
    spellings = {str(item).lower(), f"{prop.name}_{item}".lower()}
    names = members(prop, value)
    if prop.kind == "versioned" and isinstance(value, list):
        names += value
    return not spellings.isdisjoint(map(str.lower, names))


def versions_of(value: Value | None) -> dict[str, str]:
    """Return the version of each member of a versioned list."""
    return (
        {name: version for name, _, version in (str(each).rpartition(" ") for each in value)}
        if isinstance(value, list)
        else {}
    )


def dotted(version: str) -> tuple[int, ...]:
    """Return the numbers in a version, for comparing."""
    return tuple(map(int, re.findall(r"\d{1,9}", version)))


def version_in(text: str) -> tuple[int, int] | None:
    """Return the version in `OpenCL 3.0 CUDA` or `OpenCL C 1.2`."""
    found = re.match(r"OpenCL (?:C )?(\d{1,3})\.(\d{1,3})", text, re.IGNORECASE)
    return (int(found[1]), int(found[2])) if found else None


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as "1 device" or "2 devices"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"
