"""What is wrong with a driver, as a validation check found it, and how much that matters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

# Wrong on ordinary inputs; wrong only at an edge, such as NaN or the sign of a zero; or not demanded of the device's
# version of OpenCL. Only the first fails a run.
Grade = Literal["ordinary", "edge", "not-demanded"]
# The driver crashed, hung, gave a wrong result, refused a call, or did not build the kernel.
DefectKind = Literal["crash", "timeout", "result", "call", "build"]
GRADES: tuple[Grade, ...] = get_args(Grade)
_KINDS_WORST_FIRST: tuple[DefectKind, ...] = get_args(DefectKind)

# Libraries build the functions of each group on one routine, so they fail together.
_RELATED = (
    ("sin", "cos", "tan", "sincos"),
    ("sinpi", "cospi", "tanpi"),
    ("pow", "pown", "powr", "rootn"),
    ("fmod", "remainder", "remquo"),
    ("length", "distance"),
)
_FIRST_OF_GROUP = {function: group[0] for group in _RELATED for function in group}


@dataclass(frozen=True, kw_only=True)
class Defect:
    """One way in which one feature fails, across all the types and vector widths that show it."""

    feature: str  # a built-in function, a check's id, or a part of a check
    grade: Grade
    kind: DefectKind
    example: str  # the worst failure
    cases: list[str] = field(default_factory=list)  # the keys of the check's `failures`, worst first
    size: float | None = None  # roughly the share of the worst result's bits that are wrong
    crash_summary: str | None = None  # what the driver printed as it crashed, such as an assertion
    demanded_by: str = ""
    cts: str = ""  # whether the Khronos conformance test suite tests it

    @property
    def identity(self) -> str:
        """A key that is equal wherever the same defect shows, in any check."""
        if self.kind == "build" and self.cases:
            subject = "built-ins"
        else:
            subject = self.crash_summary or _FIRST_OF_GROUP.get(self.feature, self.feature)
        return f"{self.grade} {self.kind}: {subject}"

    @property
    def is_only_in_vectors(self) -> bool:
        """Whether it is a built-in's, and each failing overload has a vector argument, as `ldexp(half4, int)` does."""
        return bool(self.cases) and all(re.search(r"\(.*\d", case) for case in self.cases)


def worst_first(defect: Defect) -> tuple[int, int, float]:
    """Return a sort key. Sizes are rounded, so that of two that are alike the one that was tested first leads."""
    # A result that has no size, such as a wrong id, ranks below a gross error and above a lack of accuracy.
    size = 0.5 if defect.size is None else round(defect.size, 1)
    return GRADES.index(defect.grade), _KINDS_WORST_FIRST.index(defect.kind), -size


def merge(defects: Iterable[Defect]) -> list[Defect]:
    """Join the failures of each feature that are of one grade and kind, and return them worst first."""
    merged: dict[tuple[object, ...], Defect] = {}
    for defect in sorted(defects, key=worst_first):
        key = defect.feature, defect.grade, defect.kind, defect.crash_summary
        worst = merged.get(key)
        merged[key] = replace(worst, cases=[*worst.cases, *defect.cases]) if worst else defect
    return list(merged.values())


def built_in_of(case: str) -> str:
    """Return the built-in that an overload belongs to: `sin` for `sin(float4)`.

    Conversions count as one for each real type, and two for the integers: `convert_half`, `convert_*`, `convert_*_sat`.
    """
    function = case.partition("(")[0]
    if not function.startswith("convert_"):
        return function
    if to_real := re.match("convert_(?:half|float|double)", function):
        return to_real[0]
    return "convert_*_sat" if "_sat" in function else "convert_*"
