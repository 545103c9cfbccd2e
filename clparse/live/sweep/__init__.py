"""Tests the built-in functions of a table against the host, across types and vector widths. See docs/sweep.md."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from clparse.live.checks.expectation import Expectation
from clparse.live.harness import Harness
from clparse.live.sweep.batch import build_options, run_batch
from clparse.live.sweep.cases import Case, cases_of
from clparse.live.sweep.target import Target, target_of
from clparse.model.facts import DeviceFacts

# Each program has a fixed cost, and a large one costs more to split.
_MOST_CASES, _MOST_LANES = 100, 512


def _batches(cases: Sequence[Case], target: Target) -> Iterator[list[Case]]:
    ordered = sorted(cases, key=lambda case: build_options(case, target))
    for (width, _), group in groupby(ordered, lambda case: (case.width, build_options(case, target))):
        alike, size = list(group), min(_MOST_CASES, _MOST_LANES // width)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))


def batches(check: str, device: DeviceFacts) -> list[dict[str, str]]:
    """Each maps the names of its cases to those of their scalar forms."""
    target = target_of(device)
    cases = list(cases_of(check, target).values())
    return [{case.name: case.scalar_name for case in batch} for batch in _batches(cases, target)]


def run(check: str, harness: Harness, names: Sequence[str] = ()) -> Iterator[Expectation]:
    """The named cases, or else all."""
    target = target_of(harness.device)
    cases = cases_of(check, target)
    for batch in _batches([cases[name] for name in names or cases], target):
        yield from run_batch(harness, batch, target)
