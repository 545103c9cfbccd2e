"""What a row of the table says about a built-in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from clparse.live.sweep.domains import Domain
from clparse.live.sweep.scalars import DOUBLE, FLOAT, HALF, Scalar, Value

# In the order of testing, which matters where time runs out.
WIDTHS = (1, 4, 3, 2, 8, 16)
VECTORS = WIDTHS[1:]


class Setting(NamedTuple):
    """What a reference or a limit may depend on. `width` is 1 for a built-in that works lane by lane."""

    type: Any
    width: int
    embedded: bool


class Limit(NamedTuple):
    """The largest error that is allowed: in ulp, unless it is absolute. Zero means correctly rounded."""

    amount: Fraction
    absolute: bool = False

    def __str__(self) -> str:
        return f"limit {float(self.amount):.5g}{'' if self.absolute else ' ulp'}" if self.amount else "must be exact"


EXACT = Limit(Fraction(0))
# Takes the setting and the arguments. None where the specification sets no limit.
Accuracy = Callable[..., Limit | None]
# One domain for all the arguments, or one for each.
Region = Domain | tuple[Domain, ...]
Regions = Sequence[Region]


def exact(*_: Value) -> Limit:
    """Require the correctly rounded result."""
    return EXACT


def unspecified(*_: Value) -> None:
    """Set no limit: the case is only built and run."""
    return


def ulps(half: float, single: float, double: float | None = None, embedded: tuple[float, float] = (0, 0)) -> Accuracy:
    """Return limits in ulp. Double's is float's unless given. `embedded` has the looser ones, for half and the rest."""
    full = {HALF: half, FLOAT: single, DOUBLE: single if double is None else double}
    return lambda at, *_: Limit(Fraction(max(full[at.type], embedded[at.type is not HALF] if at.embedded else 0)))


@dataclass(frozen=True, eq=False)
class Row:
    """A built-in. docs/extending.md explains the notation of `signature` and `edges`.

    `reference` takes a Setting and exact arguments. It returns the exact result, a tuple if there are two, and None for
    what the specification leaves open.
    """

    name: str
    signature: str
    reference: Callable[..., Value]
    types: Sequence[Scalar]
    regions: Regions
    accuracy: Accuracy = exact
    edges: str = ""
    widths: Sequence[int] = WIDTHS
    sampled: bool = False  # each type gets its scalar form and only two of the vector widths
    since: tuple[int, int] = (1, 1)  # the version of OpenCL C
    rounding: str | None = None  # None is the device's default
    across_lanes: bool = False  # the reference takes lists of lanes, and returns a list
    # Takes the device's version of OpenCL and the arguments, and says whether the result is only recommended.
    is_optional: Callable[..., bool] = lambda *_: False
    optional_results: Sequence[int] = ()  # the results, counted from 0, that are never more than recommended
    may_flush: bool = False  # even on a device that has denormals
