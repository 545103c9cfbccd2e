"""Compares what a kernel returned with the host's answer."""

from typing import NamedTuple

import numpy as np

from clparse.live.rig import Array


class Expectation(NamedTuple):
    """Exact, unless it has a limit in units in the last place, or an absolute one."""

    what: str
    got: Array
    want: Array
    ulps: float | None = None
    within: float | Array | None = None

    def violation(self) -> str | None:
        if self.ulps is not None:
            worst = self._worst_ulps()
            return None if worst <= self.ulps else f"{self.what}: {worst:.3g} ulp, limit {self.ulps:g}"
        if self.within is not None:
            wrong = ~(np.abs(self.got - self.want) <= self.within)
        else:
            both_nan = (self.got != self.got) & (self.want != self.want)
            wrong = (self.got != self.want) & ~both_nan
        if not wrong.any():
            return None
        first = int(np.argmax(wrong))
        example = f"{self.got.flat[first]} for {np.broadcast_to(self.want, wrong.shape).flat[first]}"
        return f"{self.what}: {int(wrong.sum())} of {wrong.size} wrong, such as {example}"

    def _worst_ulps(self) -> float:
        kind = self.got.dtype
        # Results below the normal range may be flushed to zero.
        normal = np.abs(self.want) >= np.finfo(kind).tiny
        errors = np.abs(self.got.astype(np.longdouble) - self.want) / np.spacing(np.abs(self.want).astype(kind))
        worst = float(np.nan_to_num(errors[normal], nan=np.inf, posinf=np.inf).max())
        # The reference has an error of its own: a whole ulp where long double is only a double.
        return max(worst - 2 * float(np.finfo(np.longdouble).eps / np.finfo(kind).eps), 0.0)


class Note(NamedTuple):
    """Something to say about a check that passed."""

    text: str


def samples() -> np.random.Generator:
    """The same inputs on every run, so that two reports can be compared."""
    return np.random.default_rng(2010)
