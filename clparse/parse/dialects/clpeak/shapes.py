"""The values that are particular to clpeak."""

import re

from clparse.parse.dialects.shapes import Parts, Shape

_SYSTEM = r" ?\((?:Linux(?: \w+)?|Win(?:32|64)|Windows(?: \w+)?|Macintosh|macOS(?: \w+)?|Android|FreeBSD|Unknown)\)$"


def _driver(text: str) -> Parts:
    """clpeak appends the system that it was built for. An open bracket shows that the line is cut."""
    return (re.sub(_SYSTEM, "", text) if text.count("(") == text.count(")") else None,)


SHAPES = {
    "opencl-backend": Shape(r"Backend:\sOpenCL|(?<====\s)OpenCL\sbackend\s==="),
    "other-backend": Shape(r"Backend:\s(?!OpenCL\b)[^\n]{1,30}|(?<====\s)[\w/]+\sbackend\s==="),
    "numbered-platform": Shape(r"Platform\s\d{1,2}:\s", tail="text"),
    "numbered-device": Shape(r"Device\s\d{1,2}:\s", tail="text"),
    "driver": Shape("", tail="text", read_text=_driver),
}
