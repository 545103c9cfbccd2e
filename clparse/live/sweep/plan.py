"""Chooses the cases of a sweep's check, and groups them into batches that are built as one program."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from clparse.live.checks.features import standard_option
from clparse.live.sweep.cases import Case, cases_of
from clparse.live.sweep.target import EVERYTHING, Target, target_of
from clparse.model.defects import built_in_of
from clparse.model.facts import DeviceFacts

# Each program has a fixed cost, and a large one costs more to split.
_MOST_CASES, _MOST_LANES = 100, 512
# Without -cl-std, a compiler takes the newest version up to this one.
_DEFAULT_STANDARD = (1, 2)


def build_options(case: Case, target: Target) -> tuple[str, ...]:
    """Return the options that a case needs."""
    return (standard_option(target.standard),) if case.row.since > _DEFAULT_STANDARD else ()


def batches(check: str, device: DeviceFacts, built_ins: Sequence[str] = ()) -> list[dict[str, str]]:
    """Return a check's batches, scalars first. Each maps the names of its cases to those of their scalar forms.

    With `built_ins`, only the cases of those functions or overloads are taken.
    """
    target = target_of(device)
    wanted = set(map(_without_spaces, built_ins))
    cases = [case for case in cases_of(check, target).values() if not wanted or wanted & _names_of(case)]
    return [{case.name: case.scalar_name for case in batch} for batch in _grouped(cases, target)]


def has_built_in(check: str, name: str) -> bool:
    """Return True if a check tests this function or overload, on a device that has every type."""
    return any(_without_spaces(name) in _names_of(case) for case in cases_of(check, EVERYTHING).values())


def built_in_names(checks: Iterable[str], overloads: bool) -> set[str]:
    """Return the functions that some checks test, or else their overloads."""
    cases = (case for check in checks for case in cases_of(check, EVERYTHING).values())
    return {case.name if overloads else case.row.name.replace("#", "") for case in cases}


def _names_of(case: Case) -> set[str]:
    """Return each way to ask for a case, as `convert_int4(float4)`, `convert_int4`, `convert_int` and `convert_*`."""
    return {_without_spaces(case.name), case.function, case.row.name.replace("#", ""), built_in_of(case.name)}


def _without_spaces(name: str) -> str:
    return "".join(name.split())


def _grouped(cases: Sequence[Case], target: Target) -> Iterator[list[Case]]:
    """Split the cases into batches of limited size, each with one vector width and one set of build options."""
    ordered = sorted(cases, key=lambda case: build_options(case, target))
    for (width, _), group in groupby(ordered, lambda case: (case.width, build_options(case, target))):
        alike, size = list(group), min(_MOST_CASES, _MOST_LANES // width)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
