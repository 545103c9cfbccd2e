"""Expands the table into cases: one overload of a built-in each."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from clparse.live.sweep.rows import VECTORS, WIDTHS, Row
from clparse.live.sweep.scalars import DOUBLE, FLOAT, HALF, SCALARS, Integer, Scalar, integer
from clparse.live.sweep.table import FAMILIES
from clparse.live.sweep.target import Target

# A case belongs to the first of these that it uses.
PRECISIONS = {HALF: "fp16-", DOUBLE: "fp64-", FLOAT: "fp32-"}


class Operand(NamedTuple):
    """The type of an argument or a result, such as `float4`."""

    type: Scalar
    width: int

    def __str__(self) -> str:
        return f"{self.type.name}{self.width if self.width > 1 else ''}"

    @property
    def stride(self) -> int:
        """The lanes that it takes in memory. A 3-vector takes four, of which the last is undefined."""
        return 4 if self.width == 3 else self.width


class Case(NamedTuple):
    """One overload of a built-in, such as `sin(float4)`."""

    row: Row
    type: Scalar
    width: int
    arguments: tuple[Operand, ...]
    results: tuple[Operand, ...]  # a second is returned through a pointer

    @property
    def function(self) -> str:
        """The function's name in OpenCL C."""
        return self.row.name.replace("#", str(self.width) if self.width > 1 else "")

    @property
    def name(self) -> str:
        """The name with its argument types, which is the case's key in a snapshot."""
        return f"{self.function}({', '.join(map(str, self.arguments))})"

    @property
    def scalar_name(self) -> str:
        """The name of the same overload without vectors."""
        return self._replace(width=1, arguments=tuple(Operand(each.type, 1) for each in self.arguments)).name

    @property
    def types(self) -> set[Scalar]:
        """The scalar types of its arguments and results."""
        return {each.type for each in self.arguments + self.results}


def _operand(word: str, kind: Scalar, width: int) -> Operand:
    name, width = word.removesuffix("1"), 1 if word.endswith("1") else width
    if name == "W":
        assert isinstance(kind, Integer)
        return Operand(integer(2 * kind.bits, kind.signed), width)
    return Operand(integer(kind.bits, name == "I") if name in "IU" else kind if name == "T" else SCALARS[name], width)


def _widths(row: Row, kind: Scalar) -> Sequence[int]:
    """Return a row's widths. A sampled row's depend on its name alone, so that a new row moves no other."""
    if not row.sampled:
        return row.widths
    first = zlib.crc32(row.name.encode()) + 2 * row.types.index(kind)
    return [1, *(VECTORS[turn % len(VECTORS)] for turn in (first, first + 1))]


def _expand(row: Row, width: int) -> Iterator[Case]:
    for signature in row.signature.split("|"):
        for kind in (each for each in row.types if width in _widths(row, each)):
            arguments, results = (
                tuple(_operand(word, kind, width) for word in side.split()) for side in signature.split("->")
            )
            yield Case(row, kind, width, arguments, results)


def check_name(family: str, types: set[Scalar]) -> str:
    """Return the id of the check that a case with these types belongs to."""
    prefix = next((prefix for kind, prefix in PRECISIONS.items() if kind in types), "")
    return f"{prefix}builtins-{family}"


@cache
def cases_of(check: str, target: Target) -> dict[str, Case]:
    """Return the cases that a check has on a device, by name, scalars first."""
    family = check.rpartition("-")[2]
    rows = [row for row in FAMILIES[family] if row.since <= target.standard]
    every = (case for width in WIDTHS for row in rows for case in _expand(row, width))
    return {case.name: case for case in every if case.types <= target.types and check_name(family, case.types) == check}
