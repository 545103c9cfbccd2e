"""Fills a run's buffers and images, and sums each up in a few numbers. Both are part of the snapshot's format."""

import hashlib
from dataclasses import replace

import numpy as np

from clparse.live.harness import Array
from clparse.live.user_kernels.arguments import TYPES, Argument
from clparse.model.programs import Output

_STRETCHES = 32
_TOLERANCES = {"half": 1e-2, "float": 1e-4, "double": 1e-12}
# Errors within the tolerance, under random signs, pass this many deviations less than once in 30 million times.
_DEVIATIONS = 6
# Two launches that come this much closer than the tolerance make it unlikely that a third exceeds it.
_MARGIN_OF_A_REPEAT = 10


def _bits(seed: int, count: int) -> Array:
    """Return random words. numpy promises that this stream stays the same, which it does not of its distributions."""
    return np.asarray(np.random.PCG64(seed).random_raw(count))


def _fractions(seed: int, count: int) -> Array:
    return np.asarray((_bits(seed, count) >> np.uint64(11)) / 2.0**53)


def filled(argument: Argument, seed: int) -> Array:
    """Return the contents of a buffer, or the pixels of an image with their channels on the last axis."""
    values = _drawn(argument, seed)
    return values.reshape(*reversed(argument.shape), argument.width) if argument.shape else values


def _drawn(argument: Argument, seed: int) -> Array:
    count, (least, most), kind = argument.count * argument.stride, argument.values, TYPES[argument.type]
    if argument.is_real:
        return np.asarray(least + (most - least) * _fractions(seed, count)).astype(kind)
    bits, span = _bits(seed, count), int(most - least) + 1
    # Unsigned arithmetic wraps round to the right value in a signed type.
    return np.asarray((bits % np.uint64(span) if span < 1 << 64 else bits) + np.uint64(int(least) % (1 << 64))).astype(
        kind
    )


def summary(
    number: int, argument: Argument, buffer: Array, again: Array, tolerance: float | None, has_atomics: bool = False
) -> Output:
    """Sum up what two launches left in argument `number`, so that another driver's results can be compared."""
    # The fourth lane of a vector of three is undefined.
    values, repeat = (each.reshape(-1, argument.stride)[:, : argument.width].ravel() for each in (buffer, again))
    if argument.normalized:
        # A driver may round a channel either way. `least` is the smallest size that a tolerance is relative to.
        least = float(np.iinfo(values.dtype).max)
        usual = 1.5 / least
    else:
        usual = _TOLERANCES.get(argument.type, 0.0)
        # Denormals may be flushed.
        least = float(np.finfo(values.dtype).tiny) / usual if usual else 1.0
    tolerance = usual if tolerance is None else tolerance
    output = _output(number, values, repeat, tolerance, least)
    if has_atomics:
        return replace(output, sorted=_output(number, np.sort(values), np.sort(repeat), tolerance, least))
    return output


def _output(number: int, values: Array, repeat: Array, tolerance: float, least: float) -> Output:
    with np.errstate(all="ignore"):
        reals = values.astype(np.float64)
        special = np.select([np.isnan(reals), np.isposinf(reals), np.isneginf(reals)], [1, 2, 3]).astype(np.uint8)
        reals[special > 0] = 0
        sizes = np.abs(reals)
        # A result near zero is what is left of larger terms, and carries their rounding.
        sizes = np.maximum(sizes, max(float(np.median(sizes[sizes > 0])) if sizes.any() else 0, least))
        slack = sizes * tolerance / _MARGIN_OF_A_REPEAT
        is_close = bool(tolerance and np.isclose(values.astype(np.float64), repeat, 0, slack, equal_nan=True).all())
        signed = 2 * _fractions(0, len(reals)) - 1
        stretches = min(_STRETCHES, len(reals))
        weights = (signed + np.copysign(1, signed)) / 2 / -(-len(reals) // stretches)
        terms, bounds = (np.array_split(each, stretches) for each in (weights * reals, np.abs(weights) * sizes))
        scales = [min(each.sum(), _DEVIATIONS * np.hypot.reduce(each), 1e308) for each in bounds]
    return Output(
        argument=number,
        digest=_digest(values),
        special=_digest(special) if special.any() else "",
        sums=[float(each.sum()) for each in terms],
        scales=[float(f"{scale:.3g}") for scale in scales],
        tolerance=tolerance,
        repeats=is_close or values.tobytes() == repeat.tobytes(),
    )


def _digest(values: Array) -> str:
    return hashlib.sha256(values.tobytes()).hexdigest()[:16]
