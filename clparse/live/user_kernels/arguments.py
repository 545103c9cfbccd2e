"""The arguments of a run, such as `float[1024]`, `int[64] 0..63`, `local float[64]` and `float4 1 2 3 4`."""

import math
import re
import struct
from dataclasses import dataclass
from typing import Literal

from clparse.model.errors import ClparseError, unknown_name

# With their codes in `struct`, which numpy reads too.
TYPES = {
    **{"char": "b", "short": "h", "int": "i", "long": "q", "uchar": "B", "ushort": "H", "uint": "I", "ulong": "Q"},
    **{"half": "e", "float": "f", "double": "d"},
}
_ARGUMENT = re.compile(
    r"(?P<local>local +)?(?P<type>[a-z_]+)(?P<width>2|3|4|8|16)?(?: *\[ *(?P<count>\d{1,12}) *\])?(?: +(?P<values>.+))?"
)
_FORMS = "a buffer (float[1024], int[64] 0..63, float[8] 0), local memory (local float[64]) or a value (float 3)"


@dataclass(frozen=True, kw_only=True)
class Argument:
    """A buffer's `values` are the least and the greatest that it is filled with."""

    kind: Literal["buffer", "local", "value"]
    type: str
    width: int
    count: int
    values: list[int | float]

    @property
    def stride(self) -> int:
        """A vector of three takes the room of four."""
        return 4 if self.width == 3 else self.width

    @property
    def is_real(self) -> bool:
        return TYPES[self.type] in "efd"

    @property
    def bytes(self) -> int:
        return self.count * self.stride * struct.calcsize(TYPES[self.type])

    def __str__(self) -> str:
        name = f"{self.type}{self.width if self.width > 1 else ''}"
        if self.kind == "value":
            return " ".join([name, *map(str, self.values)])
        if self.kind == "local":
            return f"local {name}[{self.count}]"
        filling = (
            "" if self.values == _usual_range(self.type) else " " + "..".join(map(str, dict.fromkeys(self.values)))
        )
        return f"{name}[{self.count}]{filling}"


def parse_argument(text: str) -> Argument:
    try:
        return _parse(text.strip())
    except (ValueError, OverflowError, struct.error) as error:
        raise ClparseError(f"argument {text!r}: {error}") from error


def _parse(text: str) -> Argument:
    found = _ARGUMENT.fullmatch(text)
    if not found or not (found["count"] or found["values"]) or (found["local"] and found["values"]):
        raise ValueError(f"expected {_FORMS}")
    name, width, count = found["type"], int(found["width"] or 1), int(found["count"] or 1)
    if name not in TYPES:
        raise ValueError(unknown_name("type", name, TYPES))
    if not count:
        raise ValueError("it has no elements")
    if found["local"]:
        return Argument(kind="local", type=name, width=width, count=count, values=[])
    if not found["count"]:
        values = [_number(word, name) for word in re.split(r"[ ,]+", found["values"])]
        if len(values) not in (1, width):
            raise ValueError(f"expected {width} number{'s' * (width > 1)}")
        return Argument(kind="value", type=name, width=width, count=1, values=values)
    ends = [_number(word, name) for word in found["values"].split("..", 1)] if found["values"] else _usual_range(name)
    if not ends[0] <= ends[-1] or not math.isfinite(ends[-1] - ends[0]):
        raise ValueError("expected a range from a lower number to a higher one")
    return Argument(kind="buffer", type=name, width=width, count=count, values=[ends[0], ends[-1]])


def _usual_range(type_name: str) -> list[int | float]:
    """Clear of zero, which a kernel may divide by."""
    return [0.25, 1] if TYPES[type_name] in "efd" else [1, 100]


def _number(word: str, type_name: str) -> int | float:
    code = TYPES[type_name]
    try:
        number = float(word.strip().removesuffix("f")) if code in "efd" else int(word, 0)
        struct.pack(f"={code}", number)
    except (ValueError, OverflowError, struct.error):
        raise ValueError(f"{word!r} is no {type_name}") from None
    if not math.isfinite(number):
        raise ValueError(f"{word!r} is not finite")
    return int(number) if number == int(number) and abs(number) < 1e15 else number
