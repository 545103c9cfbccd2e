"""Transcendental functions to 128 bits, from mpmath, which computes with integers."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import mpmath

from clparse.live.sweep.scalars import Value, power_of_two

mp = mpmath.MPContext()
mp.prec = 128
# Far outside every type's range. Larger exponents would only make huge integers.
_MOST_EXPONENT = 1500


def precisely(function: Callable[..., Any]) -> Callable[..., Value]:
    """Wrap a function of mpmath's for exact values. It then returns None at a pole, or for a complex result."""

    def evaluate(*arguments: Value) -> Value:
        try:
            result = function(*(mp.mpf(each.numerator) / each.denominator for each in arguments))
        except (ValueError, ZeroDivisionError):
            return None
        if not isinstance(result, mp.mpf) or not mp.isfinite(result):
            return None
        fraction, exponent = mp.frexp(result)
        scale = power_of_two(min(max(int(exponent), -_MOST_EXPONENT), _MOST_EXPONENT))
        return Fraction(int(mp.ldexp(fraction, mp.prec)), 1 << mp.prec) * scale

    return evaluate
