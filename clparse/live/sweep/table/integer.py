"""The integer functions, and the relational functions that take integers."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from clparse.live.sweep.domains import Domain, any_bits, any_length, beside, between, extremes
from clparse.live.sweep.rows import VECTORS, Row, Setting
from clparse.live.sweep.scalars import INTEGERS, Integer, Scalar, Value

REGIONS = (extremes, any_bits, any_length)
_SIGNED = [each for each in INTEGERS if each.signed]
_32_BITS = [each for each in INTEGERS if each.bits == 32]
_24_BITS = (any_length, between(-46340, 46340), between(0, 1 << 24), beside(0, 200, 1 << 23, -1 << 23, 1 << 24))


def saturated(kind: Integer, value: Value) -> Value:
    """Clamp a value to a type's range."""
    return min(max(value, kind.least), kind.most)


def wrapped(kind: Integer, value: int) -> int | None:
    """Wrap a value into a type. Return None where a signed type overflows, since only unsigned ones must wrap."""
    return None if kind.signed and value != saturated(kind, value) else kind.decode(kind.encode(value))


def _rotate(kind: Integer, x: int, count: int) -> int:
    doubled = kind.encode(x) << count % kind.bits
    return kind.decode(kind.encode(doubled | doubled >> kind.bits))


def _mad24(kind: Integer, x: int, y: int, z: int = 0) -> int | None:
    fits = all(kind.least >> 8 <= each <= kind.most >> 8 for each in (x, y))
    return wrapped(kind, x * y + z) if fits and wrapped(kind, x * y) is not None else None


def _bitselect(at: Setting, *arguments: Value) -> Value:
    a, b, mask = map(at.type.encode, arguments)
    return at.type.decode(a & ~mask | b & mask)


def selections(types: Sequence[Scalar], regions: Sequence[Domain]) -> list[Row]:
    """Return the rows of `select` and `bitselect`. A scalar is chosen by any bit of the mask, a lane by the top one."""
    masked = [(region, region, mask) for region in regions for mask in REGIONS]
    signature = "T T I -> T | T T U -> T"
    return [
        Row("bitselect", "T T T -> T", _bitselect, types, regions),
        Row("select", signature, lambda at, a, b, c: b if c else a, types, masked, widths=[1]),
        Row("select", signature, lambda at, a, b, c: b if c >> at.type.bits - 1 else a, types, masked, widths=VECTORS),
    ]


def _row(name: str, signature: str, reference: Callable[..., Value], **more: Any) -> Row:
    more = {"types": INTEGERS, "regions": REGIONS} | more
    return Row(name, signature, lambda at, *values: reference(at.type, *values), **more)


def _reduction(name: str, combine: Callable[..., bool], usual_sign: int) -> Row:
    def mostly(random: Random, kind: Scalar) -> int:
        """Or else wide vectors would nearly always give the same answer."""
        top = usual_sign ^ (random.randrange(24) == 0)
        return int(top << kind.bits - 1 | random.getrandbits(kind.bits - 1))

    def reference(_: Setting, lanes: list[int]) -> list[int]:
        return [int(combine(lane < 0 for lane in lanes))]

    return Row(name, "T -> int1", reference, _SIGNED, (any_bits, mostly, mostly), across_lanes=True)


ROWS = [
    _row("abs", "T -> U", lambda t, x: abs(x)),
    _row("abs_diff", "T T -> U", lambda t, x, y: abs(x - y)),
    _row("add_sat", "T T -> T", lambda t, x, y: saturated(t, x + y)),
    _row("clamp", "T T T -> T | T T1 T1 -> T", lambda t, x, low, high: min(max(x, low), high) if low <= high else None),
    _row("clz", "T -> T", lambda t, x: t.bits - t.encode(x).bit_length()),
    _row("ctz", "T -> T", lambda t, x: (x & -x).bit_length() - 1 if x else t.bits, since=(2, 0)),
    _row("hadd", "T T -> T", lambda t, x, y: x + y >> 1),
    _row("mad24", "T T T -> T", _mad24, types=_32_BITS, regions=_24_BITS),
    _row("mad_hi", "T T T -> T", lambda t, x, y, z: wrapped(t, (x * y >> t.bits) + z)),
    _row("mad_sat", "T T T -> T", lambda t, x, y, z: saturated(t, x * y + z)),
    _row("max", "T T -> T | T T1 -> T", lambda t, x, y: max(x, y)),
    _row("min", "T T -> T | T T1 -> T", lambda t, x, y: min(x, y)),
    _row("mul24", "T T -> T", _mad24, types=_32_BITS, regions=_24_BITS),
    _row("mul_hi", "T T -> T", lambda t, x, y: x * y >> t.bits),
    _row("popcount", "T -> T", lambda t, x: t.encode(x).bit_count(), since=(1, 2)),
    _row("rhadd", "T T -> T", lambda t, x, y: x + y + 1 >> 1),
    _row("rotate", "T T -> T", _rotate),
    _row("sub_sat", "T T -> T", lambda t, x, y: saturated(t, x - y)),
    _row("upsample", "T U -> W", lambda t, high, low: high << t.bits | low, types=INTEGERS[:-2]),
    _reduction("all", all, usual_sign=1),
    _reduction("any", any, usual_sign=0),
    *selections(INTEGERS, REGIONS),
]
