"""Which results the specification allows a built-in for given arguments."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from clparse.live.sweep.cases import Case
from clparse.live.sweep.precise import mp, precisely
from clparse.live.sweep.rows import EXACT, Limit, Setting
from clparse.live.sweep.scalars import Integer, Real, Scalar, Value, is_finite
from clparse.live.sweep.target import Target
from clparse.model.defects import Grade

_PI = precisely(lambda: +mp.pi)()


class Allowed(NamedTuple):
    """The results that will do: any whose rank is from `low` to `high`. `want` is the best one's bit pattern."""

    want: int
    low: int
    high: int
    limit: Limit = EXACT
    grade: Grade = "ordinary"  # of any other result

    def miss(self, rank: int) -> int:
        """Return by how many representable values a result is outside the range."""
        return max(self.low - rank, rank - self.high, 0)


# For each result of a call, or each lane of it. None is not judged.
Verdict = tuple[Allowed | None, ...]


class Judge:
    """Works out the allowed results, for all the cases that have one row and the same scalar types."""

    def __init__(self, case: Case, target: Target) -> None:
        self._row, self._target = case.row, target
        self._arguments, self._results = ([each.type for each in side] for side in (case.arguments, case.results))
        self._lanes = case.width if case.row.across_lanes else 1
        self._setting = Setting(case.type, self._lanes, target.embedded)
        self._known: dict[tuple[int, ...], Verdict] = {}
        self.edges = [self._read_edge(edge) for edge in _each_sign(self._row.edges)]

    def __call__(self, patterns: tuple[int, ...]) -> Verdict:
        """Return the verdict for one set of inputs.

        `patterns` has each argument in turn, or all of its lanes for a row that works across them.
        """
        if patterns not in self._known:
            self._known[patterns] = self._work_out(patterns)
        return self._known[patterns]

    def _work_out(self, patterns: tuple[int, ...]) -> Verdict:
        kinds = [kind for kind in self._arguments for _ in range(self._lanes)]
        values = [kind.decode(pattern) for kind, pattern in zip(kinds, patterns, strict=True)]
        is_supported = all(map(self._supports, kinds, values))
        is_edge = _is_special([value for kind, value in zip(kinds, values, strict=True) if isinstance(kind, Real)])
        if self._row.across_lanes:
            values = [values[start : start + self._lanes] for start in range(0, len(values), self._lanes)]
        wanted = self._row.reference(self._setting, *values)
        wanted = wanted if isinstance(wanted, list | tuple) else [wanted]
        limit = self._row.accuracy(self._setting, *values) if is_supported else None
        results = self._results * len(wanted) if self._row.across_lanes else self._results
        verdict = tuple(self._allowed(kind, want, limit) for kind, want in zip(results, wanted, strict=True))
        return self._graded(verdict, values, "edge" if is_edge else "ordinary")

    def _graded(self, verdict: Iterable[Allowed | None], values: Sequence[Value], grade: Grade) -> Verdict:
        if self._row.is_optional(self._target.version, *values):
            grade = "not-demanded"
        return tuple(
            allowed and allowed._replace(grade="not-demanded" if number in self._row.optional_results else grade)
            for number, allowed in enumerate(verdict)
        )

    def _read_edge(self, edge: str) -> tuple[int, ...]:
        given, wanted = (side.split() for side in edge.split(":"))
        patterns = tuple(_literal(kind, word) for kind, word in zip(self._arguments, given, strict=True))
        is_supported = all(map(self._supports, self._arguments, map(_number, given)))
        verdict = (
            self._prescribed(kind, word) if is_supported else None
            for kind, word in zip(self._results, wanted, strict=True)
        )
        self._known[patterns] = self._graded(verdict, list(map(_number, given)), "edge")
        return patterns

    def _prescribed(self, kind: Scalar, word: str) -> Allowed | None:
        if word.endswith("pi"):
            return self._allowed(kind, Fraction(word.removesuffix("pi")) * _PI, self._row.accuracy(self._setting))
        allowed = self._allowed(kind, _number(word), EXACT)
        # The embedded profile lets arithmetic lose the sign of a zero.
        return allowed if allowed is None or self._target.embedded else _only(kind, _literal(kind, word))

    def _supports(self, kind: Scalar, value: Value) -> bool:
        """Whether the device must handle this value."""
        if isinstance(kind, Integer):
            return True
        if kind not in self._target.with_infinities and not abs(value) <= kind.most:
            return False
        has_denormals = kind in self._target.with_denormals and not self._row.may_flush
        return has_denormals or not 0 < abs(value) < kind.smallest_normal

    def _allowed(self, kind: Scalar, want: Value, limit: Limit | None) -> Allowed | None:
        if want is None or limit is None or not self._supports(kind, want):
            return None
        if isinstance(kind, Integer) or not is_finite(want):
            return _only(kind, kind.encode(want))
        best = kind.encode(want, self._row.rounding or "rte")
        candidates = [best]
        if not self._row.rounding and kind not in self._target.rounding_to_nearest:
            candidates.append(kind.encode(want, "rtz"))
        if limit.amount:
            slack = limit.amount if limit.absolute else limit.amount * kind.ulp(want)
            if want and not self._supports(kind, abs(want) - slack):
                return None
            candidates += _within(kind, want - slack, want + slack)
        ranks = [kind.rank(each) for each in candidates]
        low, high = min(ranks), max(ranks)
        # Only an edge fixes the sign of a zero.
        return Allowed(best, -1 if low == 0 else low, 0 if high == -1 else high, limit)


def _is_special(reals: Sequence[Value]) -> bool:
    """Return True if an argument is infinite or NaN, or all are zero. A zero beside other numbers is ordinary."""
    return bool(reals) and not (all(map(is_finite, reals)) and any(reals))


def _within(kind: Real, least: Fraction, most: Fraction) -> Sequence[int]:
    """Return the outermost results between two values. Infinity counts as the value after the largest."""
    beyond = kind.most + kind.ulp(kind.most)
    return [
        kind.encode(-math.inf if least <= -beyond else least, "rtp"),
        kind.encode(math.inf if most >= beyond else most, "rtn"),
    ]


def _only(kind: Scalar, pattern: int) -> Allowed:
    return Allowed(pattern, kind.rank(pattern), kind.rank(pattern))


def _each_sign(edges: str) -> list[str]:
    signed = (edge.replace("±", sign) for edge in edges.split(";") if edge.strip() for sign in ("", "-"))
    return list(dict.fromkeys(signed))


def _number(word: str) -> Value:
    return float(word) if word.endswith(("inf", "nan")) else Fraction(word)


def _literal(kind: Scalar, word: str) -> int:
    return 1 << kind.bits - 1 if word == "-0" else kind.encode(_number(word))
