"""convert_*, from every type to every type."""

from fractions import Fraction
from functools import partial

from clparse.live.sweep.domains import beside, extremes, multiples, sized, ties
from clparse.live.sweep.rows import Row, Setting
from clparse.live.sweep.scalars import INTEGERS, REALS, ROUNDINGS, Integer, Real, Value, is_nan
from clparse.live.sweep.table.integer import REGIONS, saturated, wrapped

_row = partial(Row, sampled=True)
_MODES = {"": None} | {f"_{mode}": mode for mode in ROUNDINGS}


def _between_integers(to: Integer, suffix: str) -> Row:
    fit = saturated if suffix else wrapped
    regions = (*REGIONS, beside(to.least, to.most))
    return _row(f"convert_{to.name}#{suffix}", f"T -> {to.name}", lambda _, x: fit(to, x), INTEGERS, regions)


def _rounded(to: Integer, saturates: bool, mode: str | None, _: Setting, x: Value) -> int | None:
    if saturates:
        x = 0 if is_nan(x) else saturated(to, x)
    return ROUNDINGS[mode or "rtz"](x) if to.least <= x <= to.most else None


def _real_to_integer(to: Integer, saturation: str, suffix: str) -> Row:
    regions = (
        extremes,
        sized(-3, to.bits + 1),
        multiples(0.5, 20),
        beside(to.least, to.most, Fraction(1, 2), Fraction(-1, 2)),
    )
    reference = partial(_rounded, to, bool(saturation), _MODES[suffix])
    name = f"convert_{to.name}#{saturation}{suffix}"
    return _row(name, f"T -> {to.name}", reference, REALS, regions, is_optional=_is_nan_before_3_1)


def _is_nan_before_3_1(version: tuple[int, int], x: Value) -> bool:
    """Until OpenCL 3.1, the specification only recommends that NaN saturates to 0."""
    return version < (3, 1) and is_nan(x)


def _to_real(to: Real, suffix: str) -> list[Row]:
    row = partial(_row, f"convert_{to.name}#{suffix}", f"T -> {to.name}", lambda _, x: x, rounding=_MODES[suffix])
    in_range = sized(-to.max_exponent - to.fraction_bits - 2, to.max_exponent + 2)
    return [
        row(INTEGERS, (*REGIONS, ties(to.fraction_bits))),
        row(REALS, (extremes, in_range, ties(to.fraction_bits), beside(to.most, -to.most)), edges="±0: ±0"),
    ]


ROWS = [
    *(_between_integers(to, suffix) for to in INTEGERS for suffix in ("", "_sat")),
    *(_real_to_integer(to, saturation, suffix) for to in INTEGERS for saturation in ("", "_sat") for suffix in _MODES),
    *(row for to in REALS for suffix in _MODES for row in _to_real(to, suffix)),
]
