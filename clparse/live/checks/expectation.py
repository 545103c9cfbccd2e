"""Compares what a kernel returned with the host's answer."""

from typing import NamedTuple

import numpy as np

from clparse.live.harness import Array


class Wrong(NamedTuple):
    """The element `got.flat[position]` is further than `slack` from `want`."""

    position: int
    want: np.generic
    slack: float


class Expectation(NamedTuple):
    """Exact, unless it has a limit in units in the last place, or an absolute one.

    A check of many cases compares for itself. For each case that fails, it yields the case's name as `what`, the one
    wrong element as `got`, and a `finding` that says what is wrong with it.
    """

    what: str
    got: Array
    want: Array
    ulps: float | None = None
    within: float | Array | None = None
    finding: str | None = None

    def violation(self) -> str | None:
        if self.finding:
            return self.finding
        if not (first := self.first_wrong()):
            return None
        if self.ulps is not None:
            return f"{self.what}: {self._ulps_off().max():.3g} ulp, limit {self.ulps:g}"
        wrong, example = self._wrong(), f"{self.got.flat[first.position]} for {first.want}"
        count = f"{int(wrong.sum())} of {wrong.size} wrong, such as " * (wrong.size > 1)
        return f"{self.what}: {count}{example}"

    def first_wrong(self) -> Wrong | None:
        wrong = self._wrong()
        if not wrong.any():
            return None
        position = int(np.argmax(wrong))
        slack = self.ulps * self._ulp() if self.ulps is not None else 0 if self.within is None else self.within
        want, slack = (np.broadcast_to(each, wrong.shape).flat[position] for each in (self.want, slack))
        return Wrong(position, want, float(slack))

    def _wrong(self) -> Array:
        if self.finding:
            return np.ones(self.got.shape, bool)
        if self.ulps is not None:
            return self._ulps_off() > self.ulps
        if self.within is not None:
            return np.asarray(~(np.abs(self.got - self.want) <= self.within))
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
    """One whose `what` tells the whole of a failure."""

    def violation(self) -> str | None:
        return self.what if self.first_wrong() else None


class Note(NamedTuple):
    """Something to say about a check that passed."""

    text: str


def samples() -> np.random.Generator:
    """The same inputs on every run, so that two reports can be compared."""
    return np.random.default_rng(2010)
