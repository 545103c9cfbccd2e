"""What each kind of value looks like, so that a value ends where its kind says and not where its line does.

Shapes that only one tool prints are in `shapes.py` of its folder.
"""

import re
from collections.abc import Callable
from copy import copy
from functools import cached_property, reduce
from operator import or_

from clparse.model.properties import CONSTANTS, Property, Value
from clparse.model.properties.constants import (
    constant_name,
    constant_names,
    from_bits,
    pci_address,
    versioned_names,
)
from clparse.model.properties.values import SIZE_UNITS
from clparse.parse.paste.page import memoized

# One part for each of the label's properties. None leaves that property unknown.
Parts = tuple[Value | None, ...]


class Shape:
    """A pattern for one kind of value, and the function that turns its match into parts."""

    def __init__(
        self,
        pattern: str,
        read: Callable[[re.Match[str]], Parts] = lambda _: (),
        tail: str = "",
        read_text: Callable[[str], Parts] = lambda text: (text,),
        empty: Value | None = None,
        open_ended: bool = False,
    ) -> None:
        self.pattern, self.read = pattern, read
        # Free text follows the pattern, up to the end of the line or the next entry: "text", "extensions" or "any".
        self.tail = tail
        # Makes parts of a "text" tail that holds several values, or words of the tool's own.
        self.read_text = read_text
        # What a blank or "(n/a)" stands for, in a kind that can be empty.
        self.empty = empty
        # A list, which a cut can shorten without leaving a trace in its last member.
        self.open_ended = open_ended
        # The value itself shows where it ends.
        self.is_closed = not (tail or open_ended)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """The pattern, compiled when it is first needed."""
        return re.compile(self.pattern, re.IGNORECASE | re.ASCII)


N = r"(\d{1,20})"
HEX = r"0x[0-9a-f]{1,16}"
_ROUNDED = r"\(\s?[\d.]+\s?[KMGT]?i?B\)"
# clinfo 2.1.16.01.06 spills stale text after the date.
_DATE = r"\(\w{3}\s[\w\s:]{15,25}\)\S*"
_UNIT = (
    rf"(?:\s?(?:MHz|ns|pixels|images|bytes|-bit|bits\s\(\d+\sbytes\)|C\b))?(?:\s(?:{_ROUNDED}|\(\d[\d.]*\)|{_DATE}))?"
)
_PCI = r"(?:PCI-E,\s)?(?:([0-9a-f]{4,8}):)?([0-9a-f]{2,8}):([0-9a-f]{2})\.([0-7])"
_EXTENTS = r"\(?\d{1,20}(?:(?:\s?[x,/\u00d7]\s?\d{1,20}){1,7}|(?:\s\d{1,20}(?!\S)){1,7})\)?(?:\spixels)?"
_NO_NAMES = ("none", "none specified", "cl_none", "not supported", "unknown", "(unknown)")


def as_numbers(found: re.Match[str]) -> Parts:
    """Return each group as a number."""
    return tuple(None if digits is None else int(digits) for digits in found.groups())


def _all_numbers(text: str) -> list[int]:
    """Return the numbers between commas, spaces, or the x of 4x8. There may be thousands."""
    text = text.lower()
    words = text.replace(",", " ").split()
    if "x" not in text:
        return list(map(int, words))
    return [number for word in words for number in ([int(word, 16)] if word[:2] == "0x" else map(int, word.split("x")))]


def _extents(found: re.Match[str]) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+(?![\dD])", found[0], re.IGNORECASE)]


def as_list(found: re.Match[str]) -> Parts:
    """Return all numbers of a match as one list."""
    return (_extents(found),)


def as_texts(found: re.Match[str]) -> Parts:
    """Return each group as a text with single spaces."""
    return tuple(text and " ".join(text.split()) for text in found.groups())


def _pci_numbers(found: re.Match[str]) -> tuple[int | None, int, int, int]:
    return int(found[1], 16) if found[1] else None, int(found[2], 16) & 0xFF, int(found[3], 16), int(found[4])


def _nvidia_pci(found: re.Match[str]) -> Parts:
    domain, bus, device, function = _pci_numbers(found)
    return domain, bus, device * 8 + function


def _summed_size(found: re.Match[str]) -> Parts:
    terms = re.findall(r"(\d+)\s?([KMGT]?)", found[0].upper())
    return (sum(int(number) * SIZE_UNITS.get(f"{prefix}iB", 1) for number, prefix in terms),)


def _bit_ranges(found: re.Match[str]) -> Parts:
    ranges = re.findall(r"(\d+)(?:-(\d+))?", found[0])
    return (sum({1 << bit for low, high in ranges for bit in range(int(low), int(high or low) + 1)}),)


@memoized
def _versioned(text: str) -> tuple[str, ...]:
    pairs = re.findall(rf"(OpenCL\sC|[\w.+-]+)[\s:]({HEX}|0\b)", text, re.IGNORECASE)
    return tuple(versioned_names((_usual_case(" ".join(name.split())), int(packed, 16)) for name, packed in pairs))


def _usual_case(name: str) -> str:
    return name.lower() if name.startswith(("CL_", "CLES_", "__OPENCL")) else name


def device_type(found: re.Match[str]) -> Parts:
    """Return the device type that the first group names, if that group took part."""
    return ([f"CL_DEVICE_TYPE_{found[1].upper()}"] if found[1] else None,)


def extension_list(words: list[str]) -> list[str]:
    """Return extensions' names sorted, without repeats, and in their usual case."""
    return sorted({_usual_case(word) for word in words})


def _families(found: re.Match[str]) -> Parts:
    families = re.findall(r"([a-z][\w ]*?)(?:\s\((\d+)\)|:(\d+):)", found[0], re.IGNORECASE)
    return (sorted(f"{name.split()[-1]} {count or raw_count}" for name, count, raw_count in families),)


SHAPES = {
    "number": Shape(rf"(?:({HEX})|{N}){_UNIT}", lambda m: (int(m[1], 16) if m[1] else int(m[2]),)),
    "decimal": Shape(rf"{N}{_UNIT}", as_numbers),
    "element": Shape(N, as_numbers),
    "kernel-multiple": Shape(rf"{N}(?!\s(?:error|warning))", as_numbers),
    "boolean": Shape(r"(Yes|CL_TRUE|Enabled|1)|No|CL_FALSE|Disabled|0", lambda m: (bool(m[1]),)),
    "text": Shape("", tail="text", empty=""),
    "version": Shape(r"(?=OpenCL\s(?:C\s)?\d{1,3}\.\d)", tail="text"),
    "profile": Shape(r"(?:FULL|EMBEDDED)_PROFILE", lambda m: (m[0].upper(),)),
    "word": Shape(r"([\w.+-]{1,64})", as_texts, empty=""),
    "words": Shape(
        r"((?:SPIR(?:-V)?_)?\d\.\d(?:\s(?:SPIR(?:-V)?_)?\d\.\d)*+|[\w.-]++(?:;[\w.-]*+)++|[a-z0-9_][\w-]*[_.][\w.-]++)",
        as_texts,
        empty="",
        open_ended=True,
    ),
    "extensions": Shape(r"(?=cl(?:es)?_[a-z0-9]+_)", tail="extensions", empty=[], open_ended=True),
    "versioned": Shape(
        rf"(?:\s?(?:OpenCL\sC|[\w.+-]{{1,200}}+)(?::(?:{HEX}|0)|\s(?:{HEX}|0)\s\(\d+\.\d+\.\d+\)))++",
        lambda m: (list(_versioned(m[0])),),
        empty=[],
        open_ended=True,
    ),
    "dimensions": Shape(_EXTENTS, as_list, open_ended=True),
    "extents": Shape(_EXTENTS, lambda m: tuple(_extents(m))),
    "second-extent": Shape(rf"\d+x{N}\spixels", as_numbers),
    "sizes": Shape(
        rf"(?:{HEX}|\d{{1,20}})(?:(?:,\s|x)\d{{1,20}}|\s(?:{HEX}|\d{{1,20}})(?!\S))*+",
        lambda m: (_all_numbers(m[0]),),
        empty=[],
        open_ended=True,
    ),
    "free-memory": Shape(
        rf"(?:\s?\d{{1,20}}(?:\s{_ROUNDED})?){{1,2}}",
        lambda m: (_all_numbers(re.sub(r"\(.*?\)", " ", m[0], flags=re.S)),),
    ),
    "bit-ranges": Shape(r"\d{1,2}(?:(?:-|,\s)\d{1,2})*+", _bit_ranges, empty=0, open_ended=True),
    "summed-size": Shape(r"\d{1,20}\s?[KMGT]?B(?:\s\d{1,4}\s?[KMG]?B){0,4}|\d{1,20}", _summed_size, open_ended=True),
    "rounded-size": Shape(r"\d{1,12}\s?[KM]Bytes?", _summed_size),
    "megabytes": Shape(rf"{N}\sMB", lambda m: (int(m[1]) << 20,)),
    "kilobytes": Shape(rf"{N}\sKB", lambda m: (int(m[1]) << 10,)),
    "uuid": Shape(r"[0-9a-f]{4,8}(?:-[0-9a-f]{4}){0,3}-[0-9a-f]{12}", lambda m: (m[0].lower(),)),
    "pointer": Shape(r"((?:0x)?[0-9a-f]{6,16}|0|\(nil\))", as_texts),
    "pci": Shape(_PCI, lambda m: (pci_address(*_pci_numbers(m)),)),
    "nvidia-pci": Shape(_PCI, _nvidia_pci),
    "major.minor": Shape(rf"{N}\.{N}", as_numbers),
    "families": Shape(
        r"(?:\s?\w{1,30}(?:\s\(\d+\)(?:\sQueue\sproperties[^\n]*?\sCapabilities[^\n]*+)?"
        r"|:\d+:[\w| ]*:[\w| ]*(?![\w:])))++",
        _families,
        empty=[],
        open_ended=True,
    ),
    # Lines that several tools print
    "heading": Shape(r"(?:\((?:(?:core|n/a|cl_\w+)(?:,\s)?)*\))?"),
    "probe": Shape("", tail="any"),
    "no-platforms": Shape(
        r"(?:ERROR:\s)?clGetPlatformIDs\s?\(-1001\)|main:\d+:\snumber\sof\splatforms\s:\serror\s-1001"
        r"|I:\sICD\sloader\sreports\sno\susable\splatforms",
        lambda _: (0,),
    ),
    "trailer": Shape(
        rf"\w*DeviceQuery,\s(?:CUDA\sDriver|Platform\sName)\s=(?s:.{{1,300}}?)NumDevs\s=\s{N}[^\n]*", as_numbers
    ),
}


def _constants_shape(prop: Property, khronos_names: bool, few_flags: bool) -> Shape:
    """Return the shape of an enumeration, a bitfield or a list of constants, in a tool's words or Khronos's."""
    values = {word.lower(): each.value for each in CONSTANTS[prop.of] for word in (each.name, *each.words)}
    if prop.kind != "enumeration":
        values = dict.fromkeys(_NO_NAMES, 0) | values
    words = sorted((word for word in values if khronos_names or not word.startswith("cl_")), key=len, reverse=True)
    member = "|".join(r"\s".join(map(re.escape, word.split())) for word in words)
    if prop.kind == "enumeration":
        return Shape(member, lambda m: (constant_name(prop, values[" ".join(m[0].lower().split())]),))

    @memoized
    def value_of(printed: str) -> Value:
        text = " ".join(printed.lower().split())
        numbers = {int(digits, 16) for digits in re.findall(HEX, text)}
        for word in words:
            if word in text:
                numbers.add(values[word])
                text = text.replace(word, "")
        if prop.kind == "names":
            return constant_names(prop, numbers)
        return _printed_flags(prop, from_bits(prop, reduce(or_, numbers)), few_flags)

    empty = {"names": [], "flags": _printed_flags(prop, from_bits(prop, 0), few_flags)}.get(prop.kind)
    unnamed = rf"(?:by\s)?<unknown>\s\({HEX}\)|{HEX}"
    pattern = rf"(?:(?:,\s?|\s\|\s|\s)?(?:{member}|{unnamed})(?![\w-]))++(?:,(?=\n))?"
    return Shape(pattern, lambda m: (copy(value_of(m[0])),), empty=empty, open_ended=True)


def _printed_flags(prop: Property, flags: Value, few_flags: bool) -> Value:
    """Drop the flags that a tool has no word for. They are unknown, not false."""
    if prop.of != "fp" or not isinstance(flags, dict):
        return flags
    unprinted = {"CL_FP_SOFT_FLOAT"} if few_flags else set()
    if few_flags or prop.name != "CL_DEVICE_SINGLE_FP_CONFIG":
        unprinted.add("CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT")
    return {flag: on for flag, on in flags.items() if on or flag not in unprinted}


def _raw_float_atomics(found: re.Match[str]) -> Parts:
    """Return the first two float atomic flags. clinfo 3.0.25 misnames the others and glues the names together."""
    return (
        {
            f"CL_DEVICE_{flag}": f"CL_{flag}" in found[0].upper()
            for flag in ("GLOBAL_FP_ATOMIC_LOAD_STORE_EXT", "GLOBAL_FP_ATOMIC_ADD_EXT")
        },
    )


def default_shape(prop: Property, style: frozenset[str]) -> Shape:
    """Return the shape that suits a property's kind, in a dialect's style."""
    if prop.of == "fp-atomic":
        return Shape(
            r"CL_\w*FP_ATOMIC\w+(?:\s(?:\|\s)?CL_(?:GLOBAL|LOCAL|UNKNOWN)\w+)*+",
            _raw_float_atomics,
            empty={},
            open_ended=True,
        )
    if prop.kind in ("enumeration", "flags", "names", "type"):
        return _constants_shape(prop, "khronos-labels" in style, few_flags="every-fp-flag" not in style)
    if prop.kind == "number":
        summed = prop.of == "bytes" and "summed-sizes" in style
        return SHAPES["summed-size" if summed else "number" if prop.of in ("hex", "version") else "decimal"]
    if prop.name in ("CL_PLATFORM_VERSION", "CL_DEVICE_VERSION", "CL_DEVICE_OPENCL_C_VERSION", "CL_ICDL_OCL_VERSION"):
        return SHAPES["version"]
    if prop.name.endswith(("_PROFILE", "_SUFFIX_KHR", "_PASSED")):
        return SHAPES["profile" if prop.name.endswith("_PROFILE") else "word"]
    return SHAPES[{"integers": "sizes", "strings": "extensions"}.get(prop.kind, prop.kind)]
