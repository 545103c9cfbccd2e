"""What drivers' texts and lists look like. Outside a tool's exact layout, a value of another form is doubted."""

import re

from clparse.model.properties import PROPERTIES, Value
from clparse.model.properties.extensions import is_part_of_a_name
from clparse.model.properties.values import SIZE_UNITS, members
from clparse.parse.lines import is_prose
from clparse.parse.paste.page import memoized

# Names and versions are plain. Escapes, borders and the marks of wrapped lines are not.
_PLAIN_TEXT = re.compile(r"(?:[A-Za-z0-9(](?:[\w ()\[\].,:+/@*#!?\xae\u2122\xa9-]|(?<= )&(?= )|; )*+)?", re.ASCII)
# A loose end, an escape, a link, a word that was broken at its hyphen, or the next line run on.
_LEFT_OVER = re.compile(
    r"[,:/@*?_]$|(?<!xnack)(?<!sramecc)[-+]$| [.#!]$|#0\d\d|://|\w- \w|Number of (?:dev|plat)|(?:Platform|Device) #\d"
)
_EXTENSION = re.compile(
    r"(?:cl|cles|__cl|__opencl)_(?!\w*(?:_cl_|cl_(?:khr|ext|amd|intel|nv|arm)_))\w*[^\W_]", re.ASCII
)
# What a web page, a chat or a typesetter makes of a text, with its columns unharmed.
_REWRITTEN = re.compile(r"&#?\w+;|%[0-9A-F]{2}|://|<\w+>|[\u2010-\u201f\u2212\ufb00-\ufb04]")
# The specification fixes how a version and a Khronos extension's name begin, so no driver spells them otherwise.
# A log that is all in one letter case is still read.
_RESPELT = re.compile(r"^(?!OpenCL|opencl|OPENCL)\W*(?i:opencl\W*(?:c\W*)?\d)|\b(?!cl_khr_|CL_KHR_)(?i:cl_khr_)")
# These platforms have one name each, so anything more or less is the carrier's doing.
_PLATFORM_NAMES = (
    *("AMD Accelerated Parallel Processing", "ARM Platform", "Clover", "Intel(R) OpenCL Graphics", "NVIDIA CUDA"),
    *("Intel(R) OpenCL HD Graphics", "Oclgrind", "Portable Computing Language", "rusticl"),
)
_SHORTEST_WORD = 8
_ROUNDED = re.compile(r"(\d+)\s\(\s?(\d+(?:\.\d+)?)\s?([KMGT])i?B\)")
_PACKED = re.compile(r"0x([0-9a-f]+)\s\((\d+)\.(\d+)\.(\d+)\)")


@memoized
def _is_plain_text(text: str) -> bool:
    """Return True if a name or a version has only the characters that drivers use, and closes its brackets."""
    is_odd = _LEFT_OVER.search(text) or is_prose(text) or is_respelt(text)
    return is_balanced(text) and bool(_PLAIN_TEXT.fullmatch(text)) and not is_odd


def is_plain_value(name: str, text: str) -> bool:
    """Return True if a property's text is plain. Only a device's name ever has a sign such as the trade mark's."""
    return _is_plain_text(text) and (text.isascii() or name in ("CL_DEVICE_NAME", "CL_DEVICE_BOARD_NAME_AMD"))


def is_balanced(text: str) -> bool:
    """Return True if a text closes as many brackets as it opens."""
    return text.count("(") == text.count(")") and text.count("[") == text.count("]")


@memoized
def is_rewritten(text: str) -> bool:
    """Return True if a text has escapes, links, placeholders, typographic characters or a respelt word."""
    return bool(_REWRITTEN.search(text)) or is_respelt(text)


@memoized
def is_respelt(text: str) -> bool:
    """Return True if a word that the specification fixes is in another mix of cases, or a sign precedes it."""
    return bool(_RESPELT.search(text))


def is_well_known_platform(name: str) -> bool:
    """Return True for the exact name of a well-known platform."""
    return name in _PLATFORM_NAMES


def is_start_of_a_platform(name: str) -> bool:
    """Return True for the first words of a well-known platform's name. Intel's first words are a name too."""
    return not name.startswith("Intel") and any(known.startswith(f"{name} ") for known in _PLATFORM_NAMES)


def is_platform_with_a_tail(name: str) -> bool:
    """Return True for a well-known platform's name with more after it."""
    return name.startswith(_PLATFORM_NAMES) and name not in _PLATFORM_NAMES


@memoized
def is_extension_name(word: str) -> bool:
    """Return True if a word has the form of one extension's or one feature's name."""
    return bool(_EXTENSION.fullmatch(word)) and not is_part_of_a_name(word)


def has_odd_members(name: str, value: Value | None) -> bool:
    """Return True for a list of extensions, features or versions with a member that has not the form of one."""
    if value and name.endswith("_C_ALL_VERSIONS"):
        return any(map(is_respelt, members(PROPERTIES[name], value)))
    is_of_names = re.search("_EXTENSIONS|_C_FEATURES", name)
    return bool(value and is_of_names and not all(map(is_extension_name, members(PROPERTIES[name], value))))


def has_lost_underscores(text: str) -> bool:
    """Return True if extensions' names show that underscores were taken for emphasis. Kernels' names cannot show it."""
    return "clkhr" in text


@memoized
def agrees_with_itself(printed: str) -> bool:
    """Return False if a number differs from its repeat in brackets, as in `4294967296 (8GiB)` or `0x400 (1.0.0)`."""
    for size, rounded, unit in _ROUNDED.findall(printed):
        if abs(int(size) / SIZE_UNITS[f"{unit}iB"] - float(rounded)) > max(0.01 * float(rounded), 1 - ("." in rounded)):
            return False
    return all(
        int(packed, 16) == (int(major) << 22) + (int(minor) << 12) + int(patch)
        for packed, major, minor, patch in _PACKED.findall(printed)
    )


def is_one_off(text: str, whole: str) -> bool:
    """Return True if a text is a label or a name with one character less or more inside it."""
    if abs(len(text) - len(whole)) != 1 or len(whole) < _SHORTEST_WORD:
        return False
    shorter, longer = sorted((text, whole), key=len)
    return any(shorter == longer[:at] + longer[at + 1 :] for at in range(1, len(shorter)))
