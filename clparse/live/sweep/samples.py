"""The inputs of a case, and what is allowed for each."""

from functools import cache
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from clparse.live.sweep.allowed import Allowed, Judge
from clparse.live.sweep.cases import Case, Operand
from clparse.live.sweep.rows import Region
from clparse.live.sweep.target import Target

# Of each argument of each case. Every width divides it.
LANES = 192
_MOST_DRAWS = 2  # for each sample


class Samples(NamedTuple):
    """A case's inputs and allowed results, as a flat list of lanes for each argument and each result."""

    arguments: list[list[int]]
    allowed: list[list[Allowed | None]]


def samples_of(case: Case, target: Target) -> Samples:
    """Return the inputs of a case, which are the same on every run, and what it may give for them."""
    if case.row.across_lanes:
        judge, samples = _draw_samples(case, target)
        width = case.width
        arguments = [
            [lane for sample in samples for lane in sample[start : start + width]]
            for start in range(0, len(samples[0]), width)
        ]
        return Samples(arguments, [[allowed for sample in samples for allowed in judge(sample)]])
    judge, samples = _draw_samples(_lane_of(case), target)
    steps = [case.width // operand.width for operand in case.arguments]
    if max(steps) > 1:
        # A scalar argument meets the lanes of other samples, which must not be edges: the reference knows none.
        samples = list(islice(cycle(samples[len(judge.edges) :]), LANES))
    columns = [list(column[::step]) for column, step in zip(zip(*samples, strict=True), steps, strict=True)]
    spread = [[lane for lane in column for _ in range(step)] for column, step in zip(columns, steps, strict=True)]
    verdicts = map(judge, zip(*spread, strict=True))
    return Samples(columns, [list(column) for column in zip(*verdicts, strict=True)])


def _lane_of(case: Case) -> Case:
    """Return a case's scalar form. All widths share its samples, and so the cost of the reference."""
    arguments, results = (tuple(Operand(each.type, 1) for each in side) for side in (case.arguments, case.results))
    return Case(case.row, case.type, 1, arguments, results)


@cache
def _draw_samples(case: Case, target: Target) -> tuple[Judge, list[tuple[int, ...]]]:
    """Take the edges, then draw from each region in turn. Inputs with an undefined result might spoil other lanes."""
    judge, random = Judge(case, target), Random(case.name)

    def draw(region: Region) -> tuple[int, ...]:
        domains = region if isinstance(region, tuple) else (region,) * len(case.arguments)
        return tuple(
            domain(random, operand.type)
            for domain, operand in zip(domains, case.arguments, strict=True)
            for _ in range(case.width)
        )

    count = LANES // case.width - len(judge.edges)
    kept: list[tuple[int, ...]] = []
    dropped: list[tuple[int, ...]] = []
    for region in islice(cycle(case.row.regions), _MOST_DRAWS * count):
        sample = draw(region)
        (kept if any(judge(sample)) else dropped).append(sample)
        if len(kept) == count:
            break
    return judge, [*judge.edges, *islice(cycle(kept or dropped), count)]
