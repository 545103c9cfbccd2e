"""OpenCL C's scalar types, as bit patterns and exact values.

No value passes through the host's floating point, whose width varies and which a driver may have told to flush
denormals. A Python float here is only ever an infinity or a NaN.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from functools import cached_property
from typing import Any

# An int, a Fraction, or a float that is not finite. Zero has no sign.
Value = Any
ROUNDINGS: dict[str, Callable[[Value], int]] = {"rte": round, "rtz": math.trunc, "rtp": math.ceil, "rtn": math.floor}


def is_finite(value: Value) -> bool:
    """Return True unless the value is infinite or NaN."""
    return not isinstance(value, float)


def is_nan(value: Value) -> bool:
    """Return True if the value is NaN."""
    return bool(value != value)


def power_of_two(exponent: int) -> Fraction:
    """Return 2 ** exponent, exactly."""
    return Fraction(1 << exponent) if exponent >= 0 else Fraction(1, 1 << -exponent)


def exponent_of(value: Value) -> int:
    """Return floor(log2 |value|)."""
    top, bottom = abs(value.numerator), value.denominator
    guess: int = top.bit_length() - bottom.bit_length()
    is_below = top < bottom << guess if guess >= 0 else top << -guess < bottom
    return guess - 1 if is_below else guess


@dataclass(frozen=True, eq=False)
class Integer:
    """An integer type."""

    name: str
    bits: int
    signed: bool

    @cached_property
    def least(self) -> int:
        """The smallest value."""
        return -(1 << self.bits - 1) if self.signed else 0

    @cached_property
    def most(self) -> int:
        """The largest value."""
        return self.least + (1 << self.bits) - 1

    @property
    def dtype(self) -> str:
        """The name of numpy's type."""
        return f"{'int' if self.signed else 'uint'}{self.bits}"

    def encode(self, value: Value) -> int:
        """Return a value's bit pattern. One that is out of range wraps."""
        return int(value) % (1 << self.bits)

    def decode(self, pattern: int) -> int:
        """Return a bit pattern's value."""
        return pattern - (1 << self.bits) if pattern > self.most else pattern

    rank = decode

    def show(self, pattern: int) -> str:
        """Return a bit pattern's value as text."""
        return str(self.decode(pattern))


@dataclass(frozen=True, eq=False)
class Real:
    """A floating-point type."""

    name: str
    bits: int
    fraction_bits: int

    @cached_property
    def sign_bit(self) -> int:
        """The mask of the sign, which is also the bit pattern of -0."""
        return 1 << self.bits - 1

    @cached_property
    def infinity(self) -> int:
        """The bit pattern of +infinity."""
        return self.sign_bit - (1 << self.fraction_bits)

    @cached_property
    def max_exponent(self) -> int:
        """The largest binary exponent, which is also the bias."""
        return (1 << self.bits - self.fraction_bits - 2) - 1

    @cached_property
    def smallest_normal(self) -> Fraction:
        """The smallest positive value that is not denormal."""
        return power_of_two(1 - self.max_exponent)

    @cached_property
    def most(self) -> Value:
        """The largest finite value."""
        return self.decode(self.infinity - 1)

    @property
    def epsilon(self) -> Fraction:
        """The distance from 1 to the next value."""
        return power_of_two(-self.fraction_bits)

    @property
    def dtype(self) -> str:
        """The name of numpy's type."""
        return f"float{self.bits}"

    def _binade(self, value: Value) -> int:
        return max(exponent_of(value), 1 - self.max_exponent) if value else 1 - self.max_exponent

    def ulp(self, value: Value) -> Fraction:
        """Return the unit in the last place at a value."""
        return power_of_two(min(self._binade(value), self.max_exponent) - self.fraction_bits)

    def encode(self, value: Value, rounding: str = "rte") -> int:
        """Round a value in one of the `ROUNDINGS`, and return its bit pattern."""
        if is_nan(value):
            return self.infinity | 1 << self.fraction_bits - 1
        is_negative: bool = value < 0
        sign = self.sign_bit if is_negative else 0
        if not is_finite(value):
            return sign | self.infinity
        binade = self._binade(value)
        steps = abs(ROUNDINGS[rounding](value * power_of_two(self.fraction_bits - binade)))
        magnitude = (binade + self.max_exponent - 1 << self.fraction_bits) + steps
        may_overflow = rounding in ("rte", "rtn" if is_negative else "rtp")
        return sign | min(magnitude, self.infinity if may_overflow else self.infinity - 1)

    def decode(self, pattern: int) -> Value:
        """Return a bit pattern's exact value."""
        sign, magnitude = -1 if pattern & self.sign_bit else 1, pattern % self.sign_bit
        if magnitude >= self.infinity:
            return sign * math.inf if magnitude == self.infinity else math.nan
        biased = max(magnitude >> self.fraction_bits, 1)
        steps = magnitude - (biased - 1 << self.fraction_bits)
        return sign * steps * power_of_two(biased - self.max_exponent - self.fraction_bits)

    def rank(self, pattern: int) -> int:
        """Number the values in order: -0 is -1 and +0 is 0. All NaNs share one number, above infinity's."""
        magnitude = pattern % self.sign_bit
        if magnitude > self.infinity:
            return self.sign_bit
        return ~magnitude if pattern & self.sign_bit else magnitude

    def show(self, pattern: int) -> str:
        """Return a value as text, with the fewest digits that tell it from its neighbours."""
        value = self.decode(pattern)
        if not is_finite(value) or (value.denominator == 1 and abs(value) < 10**6):
            return "-0" if pattern == self.sign_bit else str(value)
        decimals = (Context(prec=digits).divide(value.numerator, value.denominator) for digits in range(1, 18))
        shortest = next(each for each in decimals if self.encode(Fraction(each)) == pattern)
        return f"{shortest:f}" if -5 < shortest.adjusted() < 7 else f"{shortest:e}"


Scalar = Integer | Real

INTEGERS = tuple(
    Integer(prefix + name, bits, not prefix)
    for name, bits in (("char", 8), ("short", 16), ("int", 32), ("long", 64))
    for prefix in ("", "u")
)
REALS = HALF, FLOAT, DOUBLE = Real("half", 16, 10), Real("float", 32, 23), Real("double", 64, 52)
SCALARS: dict[str, Scalar] = {each.name: each for each in INTEGERS} | {each.name: each for each in REALS}


def integer(bits: int, signed: bool) -> Integer:
    """Return the integer type of this size and signedness."""
    return next(each for each in INTEGERS if (each.bits, each.signed) == (bits, signed))
