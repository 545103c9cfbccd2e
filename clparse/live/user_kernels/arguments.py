"""The arguments of a run, such as `float[1024]`, `local int[64]`, `float4 1 2 3 4` and `image float4[64x48]`."""

import math
import re
import struct
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from clparse.model.errors import ClparseError, unknown_name
from clparse.model.properties.values import counted

# With their codes in `struct`, which numpy reads too.
TYPES = {
    **{"char": "b", "short": "h", "int": "i", "long": "q", "uchar": "B", "ushort": "H", "uint": "I", "ulong": "Q"},
    **{"half": "e", "float": "f", "double": "d"},
}
_ARGUMENT = re.compile(
    r"(?P<local>local +)?(?P<type>[a-z_]+)(?P<width>2|3|4|8|16)?(?: *\[ *(?P<count>\d{1,12}) *\])?(?: +(?P<values>.+))?"
)
_IMAGE = re.compile(
    r"image +(?P<normalized>normalized +)?(?P<pixel>\w+) *"
    r"\[(?P<shape> *\d{1,6}(?: *x *\d{1,6}){1,2} *)\](?P<values> .+)?"
)
_FORMS = (
    "a buffer (float[1024], int[64] 0..63, float[8] 0), local memory (local float[64]), a value (float 3), "
    "an image (image float4[64x48]) or a sampler (sampler linear clamp)"
)
# The first of each is the default.
_FILTERING = ("nearest", "linear")
_ADDRESSING = ("clamp-to-edge", "clamp", "repeat", "mirrored-repeat", "none")


class Sampler(Struct, tag_field="form", frozen=True):
    """A `sampler_t` argument. `normalized` is of its coordinates."""

    normalized: bool
    filtering: str
    addressing: str

    def __str__(self) -> str:
        return f"{'sampler normalized' if self.normalized else 'sampler'} {self.filtering} {self.addressing}"


class Argument(Struct, tag_field="form", frozen=True, kw_only=True):
    """An argument that holds numbers. A buffer's or an image's `values` are the least and greatest that it gets."""

    kind: Literal["buffer", "local", "value", "image"]
    type: str
    width: int
    count: int
    values: list[int | float]
    shape: tuple[int, ...] = ()  # an image's width, height and perhaps depth
    normalized: bool = False  # the kernel sees an image's integers as reals up to 1

    @property
    def stride(self) -> int:
        """The lanes that an element takes in memory. A vector of three takes the room of four."""
        return 4 if self.width == 3 else self.width

    @property
    def is_real(self) -> bool:
        """Whether its type is a floating-point one."""
        return TYPES[self.type] in "efd"

    @property
    def bytes(self) -> int:
        """Its size in memory."""
        return self.count * self.stride * struct.calcsize(TYPES[self.type])

    def __str__(self) -> str:
        name = f"{self.type}{self.width if self.width > 1 else ''}"
        if self.kind == "value":
            return " ".join([name, *map(str, self.values)])
        if self.kind == "local":
            return f"local {name}[{self.count}]"
        if self.kind == "image":
            form = f"{'image normalized' if self.normalized else 'image'} {name}[{'x'.join(map(str, self.shape))}]"
        else:
            form = f"{name}[{self.count}]"
        if self.values == _usual_range(self.type):
            return form
        return f"{form} {'..'.join(map(str, dict.fromkeys(self.values)))}"


def parse_argument(text: str) -> Argument | Sampler:
    """Read one of a run's `args`, or raise an error that quotes it."""
    first_word, _, rest = text.strip().partition(" ")
    try:
        if first_word == "sampler":
            return _parse_sampler(rest.split())
        return _parse_image(text.strip()) if first_word.startswith("image") else _parse(text.strip())
    except (ValueError, OverflowError, struct.error) as error:
        raise ClparseError(f"argument {text!r}: {error}") from error


def _parse_sampler(words: list[str]) -> Sampler:
    known = ("normalized", *_FILTERING, *_ADDRESSING)
    if unknown := [word for word in words if word not in known]:
        raise ValueError(unknown_name("mode", unknown[0], known))

    def one_of(modes: tuple[str, ...]) -> str:
        mode, *others = [word for word in words if word in modes] or modes[:1]
        if others:
            raise ValueError(f"it cannot be both {mode} and {others[0]}")
        return mode

    sampler = Sampler("normalized" in words, one_of(_FILTERING), one_of(_ADDRESSING))
    if sampler.addressing in ("repeat", "mirrored-repeat") and not sampler.normalized:
        raise ValueError(f"{sampler.addressing} needs normalized coordinates; add the word normalized")
    return sampler


def _parse_image(text: str) -> Argument:
    if not (found := _IMAGE.fullmatch(text)):
        raise ValueError("expected an image, such as image float4[64x48] or image normalized uchar4[8x8x8] 0..255")
    shape = tuple(map(int, found["shape"].split("x")))
    pixels = _parse(f"{found['pixel']}[{min(math.prod(shape), 10**11)}]{found['values'] or ''}")
    if pixels.width not in (1, 2, 4) or pixels.type in ("long", "ulong", "double"):
        raise ValueError("a pixel has 1, 2 or 4 channels, of up to 32 bits each")
    if found["normalized"] and pixels.type not in ("char", "uchar", "short", "ushort"):
        raise ValueError("only char, uchar, short and ushort can be normalized")
    return replace(pixels, kind="image", shape=shape, normalized=bool(found["normalized"]))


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
            raise ValueError(f"expected {counted(width, 'number')}")
        return Argument(kind="value", type=name, width=width, count=1, values=values)
    ends = [_number(word, name) for word in found["values"].split("..", 1)] if found["values"] else _usual_range(name)
    if not ends[0] <= ends[-1] or not math.isfinite(ends[-1] - ends[0]):
        raise ValueError("expected a range from a lower number to a higher one")
    return Argument(kind="buffer", type=name, width=width, count=count, values=[ends[0], ends[-1]])


def _usual_range(type_name: str) -> list[int | float]:
    """Return the range that a buffer is filled from by default. It avoids zero, which a kernel may divide by."""
    return [0.25, 1] if TYPES[type_name] in "efd" else [1, 100]


def _number(word: str, type_name: str) -> int | float:
    code = TYPES[type_name]
    try:
        number = float(word.strip().removesuffix("f")) if code in "efd" else int(word, 0)
        struct.pack(f"={code}", number)
    except (ValueError, OverflowError, struct.error):
        raise ValueError(f"{word!r} is not a valid {type_name}") from None
    if not math.isfinite(number):
        raise ValueError(f"{word!r} is not finite")
    return int(number) if number == int(number) and abs(number) < 1e15 else number
