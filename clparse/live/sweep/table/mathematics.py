"""The math functions. Limits are from the specification's "Relative error as ULPs", for half, float and double.
Edges are from its "Edge case behavior", and from section F.9 of C99, to which that refers.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from clparse.live.sweep.domains import any_bits, beside, between, extremes, logarithms, multiples, sized, toward_limit
from clparse.live.sweep.precise import mp, precisely
from clparse.live.sweep.rows import Accuracy, Limit, Regions, Row, Setting, exact, ulps, unspecified
from clparse.live.sweep.scalars import FLOAT, REALS, Value, exponent_of, is_nan, power_of_two

ANY = [extremes, sized(), multiples(0.5, 4)]
_WIDE = [sized(), sized(-4, 6)]
_POSITIVE = [sized(signed=False), between(0.5, 2), sized(-4, 6, signed=False)]
_UNIT = [between(-1, 1), sized(high=-1), beside(1, -1)]
_ANGLES = [between(-7, 7), sized(-12, 15), sized()]
_WHOLE = [sized(-2, 54), multiples(0.5, 20), sized(), beside(Fraction(1, 2), Fraction(-1, 2))]
_QUOTIENTS = [sized(), sized(-3, 3), multiples(0.5, 20)]
_POWERS = [(between(0, 4), between(-12, 12)), (sized(signed=False), between(-1, 1)), (between(0.9, 1.1), sized(0, 9))]
_INTEGER_POWERS = [(sized(-3, 3), multiples(1, 12)), (sized(), multiples(1, 3)), (between(0.9, 1.1), multiples(1, 500))]
_SUMS = [sized(-4, 4), sized()]

_ODD = "±0: ±0; nan: nan; "
_INVERSE_SINE = _ODD + "±2: nan; ±inf: nan"
_INVERSE_COSINE = "1: 0; ±2: nan; ±inf: nan; nan: nan"
_EXPONENTIAL = "±0: 1; -inf: 0; inf: inf; nan: nan"
_LOGARITHM = "±0: -inf; 1: 0; -1: nan; -inf: nan; inf: inf; nan: nan"
_ROUNDING = _ODD + "±inf: ±inf; "
_REMAINDER = "±0 3: ±0; ±inf 3: nan; 3 ±0: nan; ±3 inf: ±3; ±6 3: ±0; ±0 nan: nan; nan 3: nan"
_POWER = (
    "±0 -3: ±inf; ±0 -2: inf; ±0 -0.5: inf; ±0 -inf: inf; ±0 3: ±0; ±0 2: 0; ±0 0.5: 0; -1 ±inf: 1; 1 nan: 1; 1 3: 1; "
    "nan ±0: 1; 3 ±0: 1; -2 0.5: nan; ±0.5 -inf: inf; ±2 -inf: 0; ±0.5 inf: 0; ±2 inf: inf; ±inf -3: ±0; ±inf -2: 0; "
    "±inf 3: ±inf; ±inf 2: inf; nan 2: nan; 2 nan: nan"
)
_POSITIVE_POWER = (
    "3 ±0: 1; ±0 -3: inf; ±0 -inf: inf; ±0 3: 0; 1 3: 1; -2 2: nan; ±0 0: nan; inf ±0: nan; 1 ±inf: nan; 2 nan: nan; "
    "nan 2: nan"
)
_ZERO_TO_INTEGER = "±0 -3: ±inf; ±0 -2: inf; ±0 2: 0; ±0 3: ±0; "


def real(
    name: str,
    signature: str,
    reference: Callable[..., Value],
    regions: Regions,
    accuracy: Accuracy = exact,
    **more: Any,
) -> Row:
    """Return a row for real types, whose reference does not depend on the type."""
    types = more.pop("types", REALS)
    return Row(name, signature, lambda _, *values: reference(*values), types, regions, accuracy, **more)


def _unary(name: str, function: Callable[..., Any], regions: Regions, accuracy: Accuracy, edges: str) -> Row:
    return real(name, "T -> T", precisely(function), regions, accuracy, edges=edges)


def _exponents(base: float) -> Regions:
    return [logarithms(base), between(-3, 3), sized(high=0)]


def _arctangent_edges(half_turn: str, quarter: str, eighth: str, three_eighths: str) -> str:
    return (
        f"±0 -0: ±{half_turn}; ±0 0: ±0; ±0 -2: ±{half_turn}; ±0 2: ±0; ±2 0: ±{quarter}; ±2 -0: ±{quarter}; "
        f"±2 -inf: ±{half_turn}; ±2 inf: ±0; ±inf 2: ±{quarter}; ±inf -inf: ±{three_eighths}; ±inf inf: ±{eighth}; "
        "nan 2: nan; 2 nan: nan"
    )


def fmax(x: Value, y: Value) -> Value:
    """Return the larger value, or the one that is not NaN."""
    return y if is_nan(x) or x < y else x


def fmin(x: Value, y: Value) -> Value:
    """Return the smaller value, or the one that is not NaN."""
    return y if is_nan(x) or y < x else x


def _fract(at: Setting, x: Value) -> tuple[Value, int]:
    return min(x % 1, 1 - at.type.epsilon / 2), math.floor(x)


def _frexp(x: Value) -> tuple[Value, int]:
    exponent = exponent_of(x) + 1
    return x / power_of_two(exponent), exponent


def _gamma_sign(x: Value) -> tuple[None, int | None]:
    if x > 0:
        return None, 1
    if x % 1 == 0:  # a pole
        return None, None
    return None, -1 if math.floor(x) % 2 else 1


def _mad_limit(at: Setting, x: Value, y: Value, z: Value) -> Limit | None:
    """Covers both the fused result and the one that is rounded twice."""
    if at.type is not FLOAT or at.embedded:
        return None
    return Limit(FLOAT.ulp(x * y) / 2 + FLOAT.ulp(x * y + z), absolute=True)


def _nextafter(at: Setting, x: Value, y: Value) -> Value:
    return y if x == y else at.type.decode(at.type.encode(x) + (1 if (y > x) == (x > 0) else -1))


def _remquo(x: Value, y: Value) -> tuple[Value, int | None]:
    """Only the quotient's lowest seven bits are promised."""
    quotient = round(x / y)
    return x - quotient * y, quotient if abs(quotient) < 128 else None


def _root(x: Any, n: Any) -> Any:
    return mp.sign(x) * abs(x) ** (1 / mp.mpf(n)) if x > 0 or n % 2 else None


_sin, _cos = precisely(mp.sin), precisely(mp.cos)

_FULL = [
    _unary("acos", mp.acos, _UNIT, ulps(2, 4, embedded=(3, 4)), _INVERSE_COSINE),
    _unary("acosh", mp.acosh, [between(1, 3), sized(0, signed=False)], ulps(2, 4, embedded=(3, 4)),
           "1: 0; 0.5: nan; -inf: nan; inf: inf; nan: nan"),
    _unary("acospi", lambda x: mp.acos(x) / mp.pi, _UNIT, ulps(2, 5, embedded=(3, 5)), _INVERSE_COSINE),
    _unary("asin", mp.asin, _UNIT, ulps(2, 4, embedded=(3, 4)), _INVERSE_SINE),
    _unary("asinh", mp.asinh, _WIDE, ulps(2, 4, embedded=(3, 4)), _ODD + "±inf: ±inf"),
    _unary("asinpi", lambda x: mp.asin(x) / mp.pi, _UNIT, ulps(2, 5, embedded=(3, 5)), _INVERSE_SINE),
    _unary("atan", mp.atan, _WIDE, ulps(2, 5, embedded=(3, 5)), _ODD + "±inf: ±0.5pi"),
    real("atan2", "T T -> T", precisely(mp.atan2), _WIDE, ulps(2, 6, embedded=(3, 6)),
         edges=_arctangent_edges("1pi", "0.5pi", "0.25pi", "0.75pi")),
    real("atan2pi", "T T -> T", precisely(lambda y, x: mp.atan2(y, x) / mp.pi), _WIDE, ulps(2, 6, embedded=(3, 6)),
         edges=_arctangent_edges("1", "0.5", "0.25", "0.75")),
    _unary("atanh", mp.atanh, _UNIT, ulps(2, 5, embedded=(3, 5)), _INVERSE_SINE + "; ±1: ±inf"),
    _unary("atanpi", lambda x: mp.atan(x) / mp.pi, _WIDE, ulps(2, 5, embedded=(3, 5)), _ODD + "±inf: ±0.5"),
    _unary("cbrt", lambda x: _root(x, 3), _WIDE, ulps(2, 2, embedded=(2, 4)), _ODD + "±inf: ±inf"),
    real("ceil", "T -> T", math.ceil, _WHOLE, edges=_ROUNDING + "-0.5: -0"),
    real("copysign", "T T -> T", lambda x, y: abs(x) if y > 0 else -abs(x), _WIDE,
         edges="2 ±0: ±2; 0 ±2: ±0; -0 ±inf: ±0; inf ±2: ±inf; nan 2: nan"),
    _unary("cos", mp.cos, _ANGLES, ulps(2, 4), "±0: 1; ±inf: nan; nan: nan"),
    _unary("cosh", mp.cosh, _exponents(math.e), ulps(2, 4, embedded=(3, 4)), "±0: 1; ±inf: inf; nan: nan"),
    _unary("cospi", mp.cospi, _ANGLES, ulps(2, 4), "±0: 1; ±0.5: 0; ±1.5: 0; ±inf: nan; nan: nan"),
    _unary("erf", mp.erf, [between(-6, 6), sized(high=4)], ulps(4, 16), _ODD + "±inf: ±1"),
    _unary("erfc", mp.erfc, [between(-6, 6), between(0, 28), sized(high=4)], ulps(4, 16), "-inf: 2; inf: 0; nan: nan"),
    _unary("exp", mp.exp, _exponents(math.e), ulps(2, 3, embedded=(3, 4)), _EXPONENTIAL),
    _unary("exp2", lambda x: 2**x, _exponents(2), ulps(2, 3, embedded=(3, 4)), _EXPONENTIAL),
    _unary("exp10", lambda x: 10**x, _exponents(10), ulps(2, 3, embedded=(3, 4)), "-inf: 0; inf: inf; nan: nan"),
    _unary("expm1", mp.expm1, _exponents(math.e), ulps(2, 3, embedded=(3, 4)), _ODD + "-inf: -1; inf: inf"),
    real("fabs", "T -> T", abs, ANY, edges="±0: 0"),
    real("fdim", "T T -> T", lambda x, y: max(x - y, 0), _SUMS, edges="2 3: 0; inf inf: 0; 2 nan: nan; nan 2: nan"),
    real("floor", "T -> T", math.floor, _WHOLE, edges=_ROUNDING + "0.5: 0"),
    real("fma", "T T T -> T", lambda x, y, z: x * y + z, [*_SUMS, (beside(1), beside(1), beside(-1))],
         edges="inf 0 2: nan; inf 2 -inf: nan; 2 3 ±inf: ±inf; 2 3 nan: nan"),
    real("fmax", "T T -> T | T T1 -> T", fmax, ANY),
    real("fmin", "T T -> T | T T1 -> T", fmin, ANY),
    real("fmod", "T T -> T", lambda x, y: x - y * math.trunc(x / y), _QUOTIENTS, edges=_REMAINDER),
    Row("fract", "T -> T T", _fract, REALS, _WHOLE, edges="±0: ±0 ±0; ±inf: ±0 ±inf; nan: nan nan"),
    real("frexp", "T -> T int", _frexp, _WIDE, edges="±0: ±0 0; ±inf: ±inf 0; nan: nan 0"),
    real("hypot", "T T -> T", precisely(mp.hypot), [*_WIDE, toward_limit(0.7), toward_limit(-0.7)],
         ulps(2, 4, embedded=(3, 4)), edges="±inf nan: inf; nan ±inf: inf; ±inf 2: inf; ±2 0: 2; 2 nan: nan"),
    real("ilogb", "T -> int", exponent_of, _WIDE, edges="±inf: 2147483647"),
    real("ldexp", "T int -> T | T int1 -> T", lambda x, n: x * power_of_two(n),
         [(sized(), multiples(1, most)) for most in (30, 300, 2200)], edges="±0 3: ±0; ±inf -3: ±inf; nan 3: nan"),
    real("lgamma", "T -> T", lambda x: None, _WIDE, edges="1: 0; 2: 0; ±0: inf; -2: inf; ±inf: inf; nan: nan"),
    # The specification leaves its accuracy undefined, and does not say that the sign is stored as 1 or -1.
    real("lgamma_r", "T -> T int", _gamma_sign, [between(-9, 9)], edges="1: 0 1; 2: 0 1", optional_results=[1]),
    _unary("log", mp.ln, _POSITIVE, ulps(2, 3, embedded=(3, 4)), _LOGARITHM),
    _unary("log2", lambda x: mp.log(x, 2), _POSITIVE, ulps(2, 3, embedded=(3, 4)), _LOGARITHM),
    _unary("log10", mp.log10, _POSITIVE, ulps(2, 3, embedded=(3, 4)), _LOGARITHM),
    _unary("log1p", mp.log1p, [*_UNIT, sized(signed=False)], ulps(2, 2, embedded=(3, 4)),
           _ODD + "-1: -inf; -2: nan; inf: inf"),
    real("logb", "T -> T", exponent_of, _WIDE, edges="±0: -inf; ±inf: inf; nan: nan"),
    real("mad", "T T T -> T", lambda x, y, z: x * y + z, [sized(-4, 4)], _mad_limit),
    real("maxmag", "T T -> T", lambda x, y: x if abs(x) > abs(y) else y if abs(y) > abs(x) else fmax(x, y), ANY),
    real("minmag", "T T -> T", lambda x, y: x if abs(x) < abs(y) else y if abs(y) < abs(x) else fmin(x, y), ANY),
    real("modf", "T -> T T", lambda x: (x - math.trunc(x), math.trunc(x)), _WHOLE,
         edges="±0: ±0 ±0; ±2: ±0 ±2; ±0.5: ±0.5 ±0; ±inf: ±0 ±inf; nan: nan nan"),
    real("nan", "U -> T", lambda code: math.nan, [any_bits, extremes]),
    Row("nextafter", "T T -> T", _nextafter, REALS, [sized(), multiples(0.5, 4)], edges="2 nan: nan; nan 2: nan"),
    real("pow", "T T -> T", precisely(mp.power), _POWERS + _INTEGER_POWERS, ulps(4, 16, embedded=(5, 16)),
         edges=_POWER),
    real("pown", "T int -> T", precisely(mp.power), _INTEGER_POWERS, ulps(4, 16, embedded=(5, 16)),
         edges=_ZERO_TO_INTEGER + "±0 0: 1; 3 0: 1; ±inf 0: 1; nan 0: 1"),
    real("powr", "T T -> T", precisely(mp.power), _POWERS, ulps(4, 16, embedded=(5, 16)), edges=_POSITIVE_POWER),
    real("remainder", "T T -> T", lambda x, y: _remquo(x, y)[0], _QUOTIENTS, edges=_REMAINDER),
    real("remquo", "T T -> T int", _remquo, _QUOTIENTS,
         edges="±inf 3: nan 0; 3 ±0: nan 0; nan 3: nan 0; 3 nan: nan 0; ±6 3: ±0 ±2"),
    real("rint", "T -> T", round, _WHOLE, edges=_ROUNDING + "±0.5: ±0"),
    real("rootn", "T int -> T", precisely(_root), [(each, multiples(1, 12)) for each in _WIDE],
         ulps(4, 16, embedded=(5, 16)), edges=_ZERO_TO_INTEGER + "-2 2: nan; 2 0: nan"),
    real("round", "T -> T", lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2)), _WHOLE,
         edges=_ROUNDING + "±0.25: ±0"),
    _unary("rsqrt", lambda x: 1 / mp.sqrt(x), _POSITIVE, ulps(1, 2, embedded=(1, 4)), "-1: nan; nan: nan"),
    _unary("sin", mp.sin, _ANGLES, ulps(2, 4), _ODD + "±inf: nan"),
    real("sincos", "T -> T T", lambda x: (_sin(x), _cos(x)), _ANGLES, ulps(2, 4), edges="±0: ±0 1; ±inf: nan nan"),
    _unary("sinh", mp.sinh, _exponents(math.e), ulps(2, 4, embedded=(3, 4)), _ODD + "±inf: ±inf"),
    _unary("sinpi", mp.sinpi, _ANGLES, ulps(2, 4), _ODD + "±1: ±0; ±2: ±0; ±inf: nan"),
    _unary("sqrt", mp.sqrt, _POSITIVE, ulps(1.5, 3, 0, embedded=(1.5, 4)), _ODD + "-1: nan; inf: inf"),
    _unary("tan", mp.tan, _ANGLES, ulps(2.5, 5, embedded=(3, 5)), _ODD + "±inf: nan"),
    _unary("tanh", mp.tanh, [between(-20, 20), sized(high=8)], ulps(2, 5, embedded=(3, 5)), _ODD + "±inf: ±1"),
    _unary("tanpi", lambda x: mp.sinpi(x) / mp.cospi(x), _ANGLES, ulps(2, 6, embedded=(3, 6)),
           _ODD + "±inf: nan; ±2: ±0; 1: -0; -1: 0; ±0.5: ±inf; 1.5: -inf"),
    _unary("tgamma", mp.gamma, [between(-8, 8), between(-36, 36), between(-172, 172), sized(high=0)], ulps(4, 16),
           "±0: ±inf; -2: nan; -inf: nan; inf: inf; nan: nan"),
    real("trunc", "T -> T", math.trunc, _WHOLE, edges=_ROUNDING + "±0.5: ±0"),
]  # fmt: skip

# The functions that have half_ and native_ forms.
_QUICK = [
    *(
        replace(row, regions=[between(-7, 7), sized(-12, 15)], edges=edges)  # they take angles up to 2 ** 16 only
        for row in _FULL
        if (edges := {"cos": "±0: 1", "sin": "±0: ±0", "tan": "±0: ±0"}.get(row.name))
    ),
    *(row for row in _FULL if row.name in ("exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sqrt")),
    real("divide", "T T -> T", lambda x, y: x / y, [sized(-62, 61)]),
    real("recip", "T -> T", lambda x: 1 / x, [sized(-125, 125)]),
]

ROWS = [
    *_FULL,
    *(replace(row, name=f"half_{row.name}", types=[FLOAT], accuracy=ulps(0, 8192), may_flush=True) for row in _QUICK),
    *(replace(row, name=f"native_{row.name}", types=[FLOAT], accuracy=unspecified, edges="") for row in _QUICK),
]
