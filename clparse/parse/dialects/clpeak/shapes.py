"""The values that are particular to clpeak."""

import re

from clparse.parse.dialects.shapes import Parts, Shape

_SYSTEM = r" ?\((?:Linux(?: \w+)?|Win(?:32|64)|Windows(?: \w+)?|Macintosh|macOS(?: \w+)?|Android|FreeBSD|Unknown)\)$"


def _driver(text: str) -> Parts:
    """Return the version without the system that clpeak appends. An open bracket shows that the line is cut."""
    return (re.sub(_SYSTEM, "", text) if text.count("(") == text.count(")") else None,)


def _name_and_type(text: str) -> Parts:
    """Return a device's name, and the type that `--list-devices` puts in brackets after it."""
    found = re.fullmatch(r"(.+) \[(?:(CPU|GPU|Accelerator)|Other|Unknown)\]", text)
    return (found[1], found[2] and [f"CL_DEVICE_TYPE_{found[2].upper()}"]) if found else (text, None)


SHAPES = {
    "opencl-backend": Shape(r"Backend:\sOpenCL|(?<====\s)OpenCL\sbackend\s==="),
    "other-backend": Shape(r"Backend:\s(?!OpenCL\b)[^\n]{1,30}|(?<====\s)[\w/]+\sbackend\s==="),
    "numbered-platform": Shape(r"Platform\s\d{1,2}:\s", tail="text"),
    "numbered-device": Shape(r"Device\s\d{1,2}:\s", tail="text", read_text=_name_and_type),
    "driver": Shape("", tail="text", read_text=_driver),
}
