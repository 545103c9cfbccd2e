"""The common, geometric and relational functions of reals."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from clparse.live.sweep.domains import between, one_of, sized, toward_limit
from clparse.live.sweep.precise import mp, precisely
from clparse.live.sweep.rows import VECTORS, Accuracy, Limit, Regions, Row, Setting, ulps
from clparse.live.sweep.scalars import FLOAT, HALF, REALS, Value, is_finite, is_nan
from clparse.live.sweep.table.integer import selections
from clparse.live.sweep.table.mathematics import ANY, fmax, fmin, real

Vector = list[Value]
_MODERATE = [sized(-2, 4)]
# Their squares overflow and underflow, which must not show in the result.
_ANY_SCALE = [*_MODERATE, toward_limit(0.7), toward_limit(-0.6)]
_root = precisely(mp.sqrt)


def _of_finite(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: function(*values) if all(map(is_finite, values)) else None


def _clamp(x: Value, low: Value, high: Value) -> Value:
    return fmin(fmax(x, low), high) if low <= high else None


def _smoothstep(low: Value, high: Value, x: Value) -> Value:
    t = _clamp((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def _float_within(amount: str) -> Accuracy:
    return lambda at, *_: Limit(Fraction(amount), absolute=True) if at.type is FLOAT and not at.embedded else None


def _dot(p: Vector, q: Vector) -> Vector:
    return [sum(map(operator.mul, p, q))]


def _cross(p: Vector, q: Vector) -> Vector:
    return [*(p[i] * q[j] - p[j] * q[i] for i, j in ((1, 2), (2, 0), (0, 1))), 0][: len(p)]


def _length(p: Vector) -> Vector:
    return [_root(*_dot(p, p))]


def _distance(p: Vector, q: Vector) -> Vector:
    return _length(list(map(operator.sub, p, q)))


def _normalize(p: Vector) -> Vector:
    if any(map(is_nan, p)):
        return [math.nan] * len(p)
    if not all(map(is_finite, p)):
        p = [0 if is_finite(lane) else 1 if lane > 0 else -1 for lane in p]
    [length] = _length(p)
    return [lane / length for lane in p] if length else p


def _products(operations: Callable[[int], int]) -> Accuracy:
    """The specification has FLT_EPSILON for doubles too."""

    def limit(at: Setting, p: Vector, q: Vector) -> Limit | None:
        epsilon = (HALF if at.type is HALF else FLOAT).epsilon
        return None if at.embedded else Limit(max(map(abs, p + q)) ** 2 * operations(at.width) * epsilon, absolute=True)

    return limit


def _by_width(limits: Callable[[int], tuple[float, float, float]]) -> Accuracy:
    return lambda at, *_: None if at.embedded else ulps(*limits(at.width))(at)


def _geometric(
    name: str, signature: str, reference: Callable[..., Vector], regions: Regions, accuracy: Accuracy, **more: Any
) -> Row:
    more = {"widths": (1, 2, 3, 4), "types": [FLOAT] if name.startswith("fast_") else REALS} | more
    return real(name, signature, reference, regions, accuracy, across_lanes=True, **more)


def _relation(
    name: str, arguments: str, holds: Callable[..., bool], regions: Regions = ANY, edges: str = ""
) -> list[Row]:
    """True is 1 for a scalar, and -1 in a vector."""
    vector_edges = edges.replace(": 1", ": -1")
    return [
        Row(name, f"{arguments} -> int", lambda at, *x: int(holds(at, *x)), REALS, regions, edges=edges, widths=[1]),
        Row(
            name, f"{arguments} -> I", lambda at, *x: -holds(at, *x), REALS, regions, edges=vector_edges, widths=VECTORS
        ),
    ]


ROWS = [
    real("clamp", "T T T -> T | T T1 T1 -> T", _clamp, ANY),
    real("degrees", "T -> T", precisely(mp.degrees), [sized(-8, 8)], ulps(2, 2)),
    real("max", "T T -> T | T T1 -> T", _of_finite(max), ANY),
    real("min", "T T -> T | T T1 -> T", _of_finite(min), ANY),
    real("mix", "T T T -> T | T T T1 -> T", lambda x, y, a: x + (y - x) * a,
         [(between(-8, 8), between(-8, 8), between(0, 1))], _float_within("1e-3")),
    real("radians", "T -> T", precisely(mp.radians), [sized(-6, 12)], ulps(2, 2)),
    real("sign", "T -> T", lambda x: (x > 0) - (x < 0), ANY, edges="±0: ±0"),
    real("smoothstep", "T T T -> T | T1 T1 T -> T", _smoothstep,
         [(between(-4, -1), between(1, 4), between(-6, 6))], _float_within("1e-5")),
    real("step", "T T -> T | T1 T -> T", lambda edge, x: int(not x < edge), ANY),

    _geometric("cross", "T T -> T", _cross, _MODERATE, _products(lambda n: 3), widths=(3, 4)),
    _geometric("distance", "T T -> T1", _distance, _ANY_SCALE, _by_width(lambda n: (2 * n, 2.5 + 2 * n, 5.5 + 2 * n))),
    _geometric("dot", "T T -> T1", _dot, _MODERATE, _products(lambda n: 2 * n - 1)),
    _geometric("length", "T -> T1", _length, _ANY_SCALE, _by_width(lambda n: (0.25 + n / 2, 2.75 + n / 2, 5.5 + n))),
    _geometric("normalize", "T -> T", _normalize, [*_ANY_SCALE, one_of(0), one_of(0, 3, math.inf, -math.inf, math.nan)],
               _by_width(lambda n: (1 + n, 2 + n, 4.5 + n))),
    _geometric("fast_distance", "T T -> T1", _distance, _MODERATE, _by_width(lambda n: (0, 8191.5 + 2 * n, 0))),
    _geometric("fast_length", "T -> T1", _length, _MODERATE, _by_width(lambda n: (0, 8191.5 + n, 0))),
    _geometric("fast_normalize", "T -> T", _normalize, [*_MODERATE, one_of(0)], _by_width(lambda n: (0, 8192 + n, 0))),

    *_relation("isequal", "T T", lambda _, x, y: x == y),
    *_relation("isnotequal", "T T", lambda _, x, y: x != y),
    *_relation("isgreater", "T T", lambda _, x, y: x > y),
    *_relation("isgreaterequal", "T T", lambda _, x, y: x >= y),
    *_relation("isless", "T T", lambda _, x, y: x < y),
    *_relation("islessequal", "T T", lambda _, x, y: x <= y),
    *_relation("islessgreater", "T T", lambda _, x, y: x < y or x > y),
    *_relation("isordered", "T T", lambda _, x, y: not (is_nan(x) or is_nan(y))),
    *_relation("isunordered", "T T", lambda _, x, y: is_nan(x) or is_nan(y)),
    *_relation("isfinite", "T", lambda _, x: is_finite(x)),
    *_relation("isinf", "T", lambda _, x: abs(x) == math.inf),
    *_relation("isnan", "T", lambda _, x: is_nan(x)),
    *_relation("isnormal", "T", lambda at, x: is_finite(x) and abs(x) >= at.type.smallest_normal),
    *_relation("signbit", "T", lambda _, x: x < 0, [sized()], "0: 0; -0: 1; inf: 0; -inf: 1"),
    *selections(REALS, [sized()]),
]  # fmt: skip
