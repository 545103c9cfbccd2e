"""What drivers' texts and lists look like, and which values show that something rewrote their log."""

import re
from itertools import repeat

from clparse.model.properties import PROPERTIES, Value
from clparse.model.properties.extensions import is_known, is_part_of_a_name, is_spliced
from clparse.model.properties.values import SIZE_UNITS, members
from clparse.parse.lines import is_prose
from clparse.parse.paste.page import memoized

# A device may be called nearly anything, so its name is little evidence of what befell the log.
DEVICE_NAMES = ("CL_DEVICE_NAME", "CL_DEVICE_BOARD_NAME_AMD")

# Names and versions are plain, but for the trade marks in AMD's names of boards.
# Escapes, borders and the marks of wrapped lines are not. Debian's versions have tildes.
_PLAIN_TEXT = r"(?a)(?:[A-Za-z0-9(](?:[\w ()\[\].,:+/@#\xae\u2122\xa9-]|(?<= )&(?= )|; |(?<=\d)~(?=\w)|~(?=\d))*+)?"
# A loose end, an escape, a link, a word that was broken at its hyphen, or the next line run on.
_LEFT_OVER = (
    r"[,:/@_]$|(?<!xnack)(?<!sramecc)[-+]$| [.#]$|#0\d\d|://|\w- \w|Number of (?:dev|plat)|(?:Platform|Device) #\d"
)
# "program: text", which lands in a name when stderr is merged.
_A_MESSAGE = r"\S: "
# What a web page, a chat or a word processor makes of a text, with its columns unharmed.
_REWRITTEN = re.compile(r"&#?\w+;|%[0-9A-F]{2}|://|<\w+>")
_TYPESET = re.compile(r"[\xa9\xae\u2010-\u201f\u2122\u2212\ufb00-\ufb04]")
# Another program's message, or a key that was pressed.
_INTRUDER = re.compile(r"\b(?:failed|error|warning)[:!,](?!\S)|\^\[", re.IGNORECASE)
# The specification fixes how a version and a Khronos extension's name begin, so no driver spells them otherwise.
# A log that is all in one letter case is still read.
_RESPELT = re.compile(r"^(?!OpenCL|opencl|OPENCL)\W*(?i:opencl\W*(?:c\W*)?\d)|\b(?!cl_khr_|CL_KHR_)(?i:cl_khr_)")
_EXTENSION = r"(?-i:(?:cl|cles|__cl|__opencl)_(?!\w*(?:_cl_|cl_(?:khr|ext|amd|intel|nv|arm)_))\w*[^\W_])"
_VERSION = r"OpenCL (?:C )?\d+\.\d.*"
_PROFILE = r"(?:FULL|EMBEDDED)_PROFILE"
_KERNEL = r"[\w.-]+"

# The form that the specification gives to a text, or to each member of a list.
_FORMS = {
    "CL_PLATFORM_PROFILE": _PROFILE,
    "CL_DEVICE_PROFILE": _PROFILE,
    "CL_PLATFORM_VERSION": _VERSION,
    "CL_DEVICE_VERSION": _VERSION,
    "CL_DEVICE_OPENCL_C_VERSION": _VERSION,
    "CL_DEVICE_OPENCL_C_ALL_VERSIONS": r"OpenCL C \d+\.\d+\.\d+",
    "CL_PLATFORM_EXTENSIONS": _EXTENSION,
    "CL_PLATFORM_EXTENSIONS_WITH_VERSION": _EXTENSION,
    "CL_DEVICE_EXTENSIONS": _EXTENSION,
    "CL_DEVICE_EXTENSIONS_WITH_VERSION": _EXTENSION,
    "CL_DEVICE_OPENCL_C_FEATURES": _EXTENSION,
    "CL_DEVICE_IL_VERSION": r"(?:[a-z-]+_)?\d+\.\d+",
    "CL_DEVICE_ILS_WITH_VERSION": r"[a-z-]+",
    "CL_DEVICE_SPIR_VERSIONS": r"\d+\.\d+",
    "CL_DEVICE_BUILT_IN_KERNELS": _KERNEL,
    "CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION": _KERNEL,
}
# The properties whose values a carrier can change and leave readable.
WORDED = frozenset(name for name, prop in PROPERTIES.items() if prop.kind == "text" or name in _FORMS)

# These platforms have one name each, so anything more or less is the carrier's doing.
_PLATFORM_NAMES = (
    *("AMD Accelerated Parallel Processing", "ARM Platform", "Clover", "Intel(R) OpenCL Graphics", "NVIDIA CUDA"),
    *("Intel(R) OpenCL HD Graphics", "Oclgrind", "Portable Computing Language", "rusticl"),
)
_SHORTEST_WORD = 8
_ROUNDED = r"(\d+)\s\(\s?(\d+(?:\.\d+)?)\s?([KMGT])i?B\)"
_PACKED = r"0x([0-9a-f]+)\s\((\d+)\.(\d+)\.(\d+)\)"


def has_its_form(name: str, value: Value) -> bool:
    """Return True if a text, or each member of a list, looks like a driver's."""
    if PROPERTIES[name].is_set:
        return all(_is_a_member(name, member) for member in members(PROPERTIES[name], value))
    text = str(value)
    if name == "CL_PLATFORM_NAME" and (is_platform_with_a_tail(text) or _is_start_of_a_platform(text)):
        return False
    if name in DEVICE_NAMES:
        return _is_plain_text(text) and not re.search(_A_MESSAGE, text)
    return _is_plain_text(text) and _fits(name, text) and text.isascii()


def _fits(name: str, text: str) -> bool:
    return name not in _FORMS or bool(re.fullmatch(_FORMS[name], text, re.ASCII | re.IGNORECASE))


@memoized
def _is_a_member(name: str, member: str) -> bool:
    is_cut = _FORMS[name] == _EXTENSION and is_part_of_a_name(member)
    return _fits(name, member) and _may_be_a_member(name, member) and not is_cut


@memoized
def _is_plain_text(text: str) -> bool:
    """Return True if a name or a version has only the characters that drivers use, and closes its brackets."""
    is_odd = re.search(_LEFT_OVER, text) or _INTRUDER.search(text) or is_prose(text) or _RESPELT.search(text)
    return is_balanced(text) and bool(re.fullmatch(_PLAIN_TEXT, text)) and not is_odd


def shows_rewriting(name: str, value: Value) -> bool:
    """Return True for a value that no driver gives, however odd. A vendor may depart from `has_its_form`."""
    if name in DEVICE_NAMES:
        return bool(_INTRUDER.search(str(value)))
    if PROPERTIES[name].is_set:
        return not all(map(_may_be_a_member, repeat(name), members(PROPERTIES[name], value)))
    return _is_rewritten(str(value), is_a_name=name == "CL_PLATFORM_NAME")


@memoized
def _is_rewritten(text: str, is_a_name: bool) -> bool:
    signs = (_TYPESET, _INTRUDER) if is_a_name else (_TYPESET, _INTRUDER, _REWRITTEN, _RESPELT)
    return any(sign.search(text) for sign in signs)


@memoized
def _may_be_a_member(name: str, member: str) -> bool:
    if _RESPELT.search(member):
        return False
    if _FORMS[name] == _EXTENSION:
        is_one_name = member.isidentifier() and "_" in member and "_cl_" not in member.removeprefix("__")
        return is_known(member) or (member.isascii() and is_one_name and not is_spliced(member))
    return _fits(name, member) or bool(re.fullmatch(_KERNEL, member, re.ASCII))


def is_balanced(text: str) -> bool:
    """Return True if a text closes as many brackets as it opens."""
    return text.count("(") == text.count(")") and text.count("[") == text.count("]")


def is_well_known_platform(name: str) -> bool:
    """Return True for the exact name of a well-known platform."""
    return name in _PLATFORM_NAMES


def _is_start_of_a_platform(name: str) -> bool:
    """Return True for the first words of a well-known platform's name. Intel's first words are a name too."""
    return not name.startswith("Intel") and any(known.startswith(f"{name} ") for known in _PLATFORM_NAMES)


def is_platform_with_a_tail(name: str) -> bool:
    """Return True for a well-known platform's name with more after it."""
    return name.startswith(_PLATFORM_NAMES) and name not in _PLATFORM_NAMES


@memoized
def agrees_with_itself(printed: str) -> bool:
    """Return False if a number differs from its repeat in brackets, as in `4294967296 (8GiB)` or `0x400 (1.0.0)`."""
    for size, rounded, unit in re.findall(_ROUNDED, printed):
        if abs(int(size) / SIZE_UNITS[f"{unit}iB"] - float(rounded)) > max(0.01 * float(rounded), 1 - ("." in rounded)):
            return False
    return all(
        int(packed, 16) == (int(major) << 22) + (int(minor) << 12) + int(patch)
        for packed, major, minor, patch in re.findall(_PACKED, printed)
    )


def is_one_off(text: str, whole: str) -> bool:
    """Return True if a text is a label or a name with one character less or more inside it."""
    if abs(len(text) - len(whole)) != 1 or len(whole) < _SHORTEST_WORD:
        return False
    shorter, longer = sorted((text, whole), key=len)
    return any(shorter == longer[:at] + longer[at + 1 :] for at in range(1, len(shorter)))
