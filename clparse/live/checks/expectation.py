"""Compares what a kernel returned with the host's answer."""

import math
from typing import NamedTuple

import numpy as np

from clparse.live.harness import Array
from clparse.live.protocol import Part
from clparse.model.defects import Defect


class Wrong(NamedTuple):
    """The element `got.flat[position]` is further than `slack` from `want`."""

    position: int
    want: np.generic
    slack: float


class Expectation(NamedTuple):
    """What a kernel returned, and what it should have: exactly, or within `ulps`, or `within` an absolute limit.

    The sweep compares for itself. For each case that fails, it gives the one wrong element as `got`, and the `defect`.
    """

    what: str
    got: Array
    want: Array
    ulps: float | None = None
    within: float | Array | None = None
    defect: Defect | None = None

    def defect_in(self, part: Part) -> Defect | None:
        """Return the defect that this shows in a part of a check, or None if the result is right."""
        if self.defect or not (violation := self.violation()):
            return self.defect
        size = None if self.ulps is None else share_of_bits(self._ulps_off().max(), 8 * self.got.itemsize)
        return Defect(feature=part.feature, grade=part.grade, kind="result", example=violation, size=size)

    def violation(self) -> str | None:
        """Say what is wrong, or return None."""
        if not (first := self.first_wrong()):
            return None
        if self.ulps is not None:
            return f"{self.what}: {self._ulps_off().max():.3g} ulp, limit {self.ulps:g}"
        wrong, example = self._wrong(), f"{self.got.flat[first.position]} instead of {first.want}"
        if wrong.size == 1:
            return f"{self.what}: {example}"
        return f"{self.what}: {int(wrong.sum())} of {wrong.size} wrong, such as {example}"

    def first_wrong(self) -> Wrong | None:
        """Return the first wrong element, if there is one."""
        wrong = self._wrong()
        if not wrong.any():
            return None
        position = int(np.argmax(wrong))
        slack = 0 if self.within is None else self.within
        if self.ulps is not None:
            slack = self.ulps * self._ulp()
        want, slack = (np.broadcast_to(each, wrong.shape).flat[position] for each in (self.want, slack))
        return Wrong(position, want, float(slack))

    def _wrong(self) -> Array:
        if self.defect:
            return np.ones(self.got.shape, bool)
        if self.ulps is not None:
            return self._ulps_off() > self.ulps
        if self.within is not None:
            return np.asarray(~(np.abs(self.got - self.want) <= self.within))
        if self.got.dtype.kind != "f":
            return np.asarray(self.got != self.want)
        both_nan = (self.got != self.got) & (self.want != self.want)
        return np.asarray((self.got != self.want) & ~both_nan)

    def _ulp(self) -> Array:
        return np.asarray(np.spacing(np.abs(self.want).astype(self.got.dtype)))

    def _ulps_off(self) -> Array:
        limits = np.finfo(self.got.dtype)
        errors = np.abs(self.got.astype(np.longdouble) - self.want) / self._ulp()
        # The reference has an error of its own: a whole ulp where long double is only a double.
        errors = np.nan_to_num(errors, nan=np.inf, posinf=np.inf) - 2 * float(np.finfo(np.longdouble).eps / limits.eps)
        # Results below the normal range may be flushed to zero.
        return np.where(np.abs(self.want) >= limits.tiny, errors, 0)


class Described(Expectation):
    """An expectation whose `what` is the whole message of its failure."""

    def violation(self) -> str | None:
        """Return `what` if the result is wrong."""
        return self.what if self.first_wrong() else None


class Note(NamedTuple):
    """The detail of a check that passed."""

    text: str
    standards: list[str] | None = None


# What a check's function yields.
Step = Expectation | Part | Note


def share_of_bits(steps: float, bits: int) -> float:
    """Return roughly the share of a result's bits that are wrong, if it is off by so many representable values."""
    return round(min(math.log2(1 + steps) / bits, 1), 2)


def seeded_random() -> np.random.Generator:
    """Return a generator that gives the same inputs on every run, so that two reports can be compared."""
    return np.random.default_rng(2010)
