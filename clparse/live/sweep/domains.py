"""Where a built-in's arguments are drawn from. A domain returns the bit pattern of one value of a type."""

import math
from collections.abc import Callable
from fractions import Fraction
from random import Random

from clparse.live.sweep.scalars import Integer, Real, Scalar, Value

Domain = Callable[[Random, Scalar], int]


def between(low: Value, high: Value) -> Domain:
    """Return a domain that is evenly spread over a range."""
    start, length = Fraction(low), Fraction(high) - Fraction(low)
    return lambda random, kind: kind.encode(start + length * Fraction(random.getrandbits(64), 1 << 64))


def multiples(step: Value, most: int) -> Domain:
    """Return a domain of -most to +most steps, without zero."""
    return lambda random, kind: kind.encode(Fraction(step) * random.randint(1, most) * random.choice((-1, 1)))


def one_of(*values: Value) -> Domain:
    """Return a domain of just these values."""
    return lambda random, kind: kind.encode(random.choice(values))


def sized(low: int = -9999, high: int = 9999, signed: bool = True) -> Domain:
    """Return a domain of nonzero reals whose binary exponents are evenly spread, as far as the type has them."""

    def draw(random: Random, kind: Scalar) -> int:
        assert isinstance(kind, Real)
        bias = kind.max_exponent
        biased = bias + random.randint(*(min(max(each, -bias), bias) for each in (low, high)))
        magnitude = biased << kind.fraction_bits | random.getrandbits(kind.fraction_bits)
        is_negative = signed and random.getrandbits(1)
        return (kind.sign_bit if is_negative else 0) | max(magnitude, 1)

    return draw


def toward_limit(share: float, signed: bool = True) -> Domain:
    """Return a domain of reals near 2 ** (share * the type's largest exponent)."""

    def draw(random: Random, kind: Scalar) -> int:
        assert isinstance(kind, Real)
        middle = round(share * kind.max_exponent)
        return sized(middle - 1, middle + 1, signed)(random, kind)

    return draw


def logarithms(base: float) -> Domain:
    """Return a domain of exponents that take `base` over the type's whole range, and a little beyond."""

    def draw(random: Random, kind: Scalar) -> int:
        assert isinstance(kind, Real)
        most = math.ceil((kind.max_exponent + kind.fraction_bits + 2) / math.log2(base))
        return between(-most, most)(random, kind)

    return draw


def beside(*values: Value) -> Domain:
    """Return a domain of these values and their close neighbours."""

    def draw(random: Random, kind: Scalar) -> int:
        return (kind.encode(random.choice(values)) + random.randint(-2, 2)) % (1 << kind.bits)

    return lambda random, kind: _quiet(kind, draw(random, kind))


def _quiet(kind: Scalar, pattern: int) -> int:
    """Replace a signalling NaN, which devices need not support, with a quiet one."""
    return kind.encode(math.nan) if isinstance(kind, Real) and kind.rank(pattern) > kind.infinity else pattern


def extremes(random: Random, kind: Scalar) -> int:
    """Draw zero, one, or a value at an end of the type's range."""
    if isinstance(kind, Integer):
        return kind.encode(random.choice((0, 1, -1, 2, kind.least, kind.least + 1, kind.most, kind.most - 1)))
    normal = 1 << kind.fraction_bits
    magnitudes = (0, 1, normal - 1, normal, kind.encode(1), kind.infinity - 1, kind.infinity, kind.encode(math.nan))
    return kind.sign_bit * random.getrandbits(1) | random.choice(magnitudes)


def any_bits(random: Random, kind: Scalar) -> int:
    """Draw any bit pattern."""
    return _quiet(kind, random.getrandbits(kind.bits))


def any_length(random: Random, kind: Scalar) -> int:
    """Draw an integer of any length, so that small ones are as common as large."""
    assert isinstance(kind, Integer)
    value = random.getrandbits(random.randint(1, kind.bits))
    return kind.encode(-value if kind.signed and random.getrandbits(1) else value)


def ties(fraction_bits: int) -> Domain:
    """Return a domain of values about halfway between two with so many fraction bits, where double rounding shows."""

    def draw(random: Random, kind: Scalar) -> int:
        halfway = 2 * (1 << fraction_bits | random.getrandbits(fraction_bits)) + 1
        if isinstance(kind, Integer):
            value: Value = halfway << random.randint(0, max(kind.bits - fraction_bits - 2, 0))
        else:
            value = halfway * Fraction(2) ** (random.randint(-8, 8) - fraction_bits)
        return beside(value, -value)(random, kind)

    return draw
