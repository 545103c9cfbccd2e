"""The values that are particular to `hashcat -I`."""

from clparse.parse.dialects.shapes import N, Shape, device_type

_ALIAS = r"(?:\s\(Alias:\s#\d{1,3}\))?"

SHAPES = {
    "first-platform": Shape(r"OpenCL\sPlatform\sID\s#0?1(?!\d)"),
    "platform": Shape(r"OpenCL\sPlatform\sID\s#(?!0?1\b)\d{1,3}"),
    "unpadded-device": Shape(rf"Backend\sDevice\sID\s#\d(?!\d){_ALIAS}"),
    "padded-device": Shape(rf"Backend\sDevice\sID\s#\d{{2,3}}{_ALIAS}"),
    "name": Shape("", tail="text", read_text=lambda text: (text, text)),
    # "Accelerator" is its word for every other type.
    "type": Shape(r"(CPU|GPU)|Accelerator", device_type),
    "memory": Shape(rf"{N}\sMB(?:\s\(limited\sto\s\d+\sMB[a-z\s]{{0,30}}\))?", lambda m: (int(m[1]) << 20,)),
    "allocatable": Shape(rf"\d+/{N}\sMB\sallocatable", lambda m: (int(m[1]) << 20,)),
    "address": Shape(
        r"([0-9a-f]{2}):([0-9a-f]{2})\.([0-7])", lambda m: (m[0].lower(), int(m[1], 16), int(m[2], 16) * 8 + int(m[3]))
    ),
}
