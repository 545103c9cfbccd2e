"""The values that are particular to simleb's clinfo."""

from clparse.parse.dialects.shapes import Shape, as_numbers

SHAPES = {
    "simleb-first-platform": Shape(r"Platform\s#0(?-i:(?! name))"),
    "simleb-platform": Shape(r"Platform\s#([1-9]\d{0,3}+)(?-i:(?! name))", as_numbers),
    "simleb-device": Shape(r"Device\s#(\d{1,4}+)", as_numbers),
    "simleb-abort": Shape(r"clinfo[\w-]*:\sCannot\sget\sthe\s[\w ]{10,80}\."),
}
