"""Writes text, data and whole programs in C."""

import math
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_ESCAPES = {ord('"'): '\\"', ord("\\"): "\\\\", ord("\n"): "\\n"}
_C_TYPES = {"f2": "half", "f4": "float", "f8": "double"}


def _string(text: object) -> str:
    """Return a text as C string literals, one for each line."""

    def literal(line: str) -> str:
        escaped = (_ESCAPES.get(byte) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}") for byte in line.encode())
        # Two question marks may start a trigraph.
        return '"' + "".join(escaped).replace("??", '?""?') + '"'

    return "\n        ".join(map(literal, re.findall(r".*\n|.+", str(text)) or [""]))


def _words(array: Any) -> str:
    """Return the bits of each element in hexadecimal, which no compiler can round."""
    digits = 2 * array.itemsize
    words = [f"0x{word:0{digits}x}" for word in array.ravel().view(f"u{array.itemsize}").tolist()]
    a_line = 96 // (digits + 4)
    return ",\n        ".join(", ".join(words[start : start + a_line]) for start in range(0, len(words), a_line))


def _c_type(kind: Any) -> str:
    return (
        _C_TYPES.get(f"{kind.kind}{kind.itemsize}") or f"{'uint' if kind.kind == 'u' else 'int'}{8 * kind.itemsize}_t"
    )


def _real(number: Any) -> str:
    value = float(number)
    return repr(value) if math.isfinite(value) else str(value).upper().replace("INF", "INFINITY")


def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(string=_string, words=_words, c_type=_c_type, real=_real)
    return environment


def statements() -> Any:
    """Return the macros of `steps.c.j2`, one for each call that a check can make."""
    return _templates().get_template("steps.c.j2").module


def whole_program(steps: str, **about: str) -> str:
    """Return a C program that finds the device, and then takes the recorded steps."""
    return _templates().get_template("program.c.j2").render(steps=steps, **about)
