"""The values that are particular to darktable, which adds words of its own to several."""

import re

from clparse.parse.dialects.shapes import Parts, Shape, as_list, as_texts, device_type

_QUOTED = r":\s'([^\n]{1,200}?)'(?:,\sNEW)?(?!\S)"
_COMPANY_FORM = r"(?:Inc|Ltd|LLC|Co|Corp)\b\.?"


def _platform(text: str) -> Parts:
    """Split a platform's name from its vendor. Either may hold a comma; with two places to split, neither is known."""
    name, *vendors = re.split(rf", (?!{_COMPANY_FORM})", text)
    if len(vendors) != 1:
        return None, None
    return tuple(
        None if each in ("???", "no platform id") else each for each in (name, vendors[0].removeprefix("Mesa:"))
    )


def _platform_and_id(text: str) -> Parts:
    """Return a platform, and the device's vendor id, which is printed as a signed number."""
    found = re.fullmatch(r"(.+), ID=(-?\d{1,10})", text)
    return (*_platform(found[1]), int(found[2]) & 0xFFFFFFFF) if found else (None, None, None)


def _type(found: re.Match[str]) -> Parts:
    """Return a device's type and whether it shares memory. Several types have their words run together."""
    kind = device_type(found)[0] or (["CL_DEVICE_TYPE_ACCELERATOR"] if found[2] else None)
    return kind, found[3] and found[3].lower() == "unified"


SHAPES = {
    "first-name": Shape(f"0{_QUOTED}", as_texts),
    "name": Shape(rf"[1-9]\d?{_QUOTED}", as_texts),
    "platform": Shape("", tail="text", read_text=_platform),
    "platform-and-id": Shape("", tail="text", read_text=_platform_and_id),
    "device-version": Shape(
        r"(?=OpenCL\s\d)", tail="text", read_text=lambda text: (re.sub(r" ?, SM_20 SUPPORT|,? API=\d+", "", text),)
    ),
    "type": Shape(
        r"(?:(CPU|GPU)(?!GPU|,\sAccelerator)|(,\sAccelerator)|(?:CPU|GPU){1,2}(?:,\sAccelerator)?)"
        r"(?:,\s(unified|dedicated)\smem)?",
        _type,
    ),
    "bracketed-sizes": Shape(r"\[(?:\s\d{1,20}){1,8}\s\]", as_list),
    "refusal": Shape(r"(?<=\*\s)[^\n*]{5,120}\s\*+"),
}
