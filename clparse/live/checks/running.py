"""Runs one check in the worker, and turns what it yields into an outcome."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pyopencl as cl

from clparse.live.checks.catalogue import CHECKS, SWEEP
from clparse.live.checks.expectation import Expectation, Note, Step
from clparse.live.checks.outcomes import defect_without_a_result, outcome_with
from clparse.live.harness import BuildError, Harness, describe_error
from clparse.live.protocol import Part
from clparse.model import Validation
from clparse.model.defects import Defect, worst_first

_MOST_IN_DETAIL = 4


def steps_of(name: str, harness: Harness, cases: Sequence[str] = ()) -> Iterator[Step]:
    """Start a check's function. A sweep runs only the given cases."""
    check = CHECKS[name]
    if check.function == SWEEP:
        from clparse.live.sweep.batch import run_cases  # its table and mpmath would slow every worker

        return run_cases(name, harness, cases)
    function: Callable[..., Iterator[Step]] = resolve_name(f"{__package__}.{check.function}")
    return function(harness, check.precision) if check.precision else function(harness)


def defects_in(name: str, steps: Iterator[Step]) -> Iterator[tuple[Step, Defect | None]]:
    """Yield each step of a check, with the defect that it shows."""
    part = Part(name, CHECKS[name].grade)
    for step in steps:
        if isinstance(step, Part):
            part = step
        yield step, step.defect_in(part) if isinstance(step, Expectation) else None


def validate(
    name: str, harness: Harness, cases: Sequence[str] = (), announce: Callable[[Part], None] = lambda _: None
) -> Validation:
    """Run a check. `announce` is told which part begins, so that a crash in it can be graded."""
    check = CHECKS[name]
    advertised, part = check.is_advertised(harness.device), Part(name, check.grade)
    note, defects = Note(""), list[Defect]()
    try:
        with np.errstate(all="ignore"):
            for step, defect in defects_in(name, steps_of(name, harness, cases)):
                if defect:
                    defects.append(defect)
                elif isinstance(step, Note):
                    note = step
                elif isinstance(step, Part):
                    part = step
                    # A crash loses the defects before it, so after one it must not get a milder grade.
                    if not defects:
                        announce(part)
    except (BuildError, cl.Error) as error:
        is_build = isinstance(error, BuildError)
        detail = f"does not build: {error}" if is_build else describe_error(error)
        if not advertised:
            outcome = Validation(status="unsupported", advertised=False, detail=detail)
        else:
            defects.append(defect_without_a_result(part, "build" if is_build else "call", detail))
            outcome = outcome_with(defects, "fail", advertised, detail)
        return replace(outcome, error="build" if is_build else "call")
    if not defects:
        return Validation(status="pass", advertised=advertised, detail=note.text, standards=note.standards)
    detail = "; ".join(each.example for each in sorted(defects, key=worst_first)[:_MOST_IN_DETAIL])
    if not advertised and check.if_hidden == "optional":
        return Validation(status="unsupported", advertised=False, detail=detail)
    if not advertised:
        defects = [replace(each, grade="not-demanded") for each in defects]
    if cases:
        # One for each case: the parent merges them across batches.
        return Validation(status="fail", advertised=advertised, detail=detail, defects=defects)
    return outcome_with(defects, "fail", advertised, detail)
