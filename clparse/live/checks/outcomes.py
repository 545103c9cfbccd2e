"""Builds a failed check's outcome from its defects, in the parent and in the worker."""

from collections.abc import Iterable

from clparse.live.protocol import Part
from clparse.model import Status, Validation
from clparse.model.defects import Defect, DefectKind, Grade, merge


def defect_without_a_result(part: Part, kind: DefectKind, detail: str, crash_summary: str = "") -> Defect:
    """Return the defect for a crash, a hang, or a failed build or call. Even at an edge, that is no small fault."""
    grade: Grade = "not-demanded" if part.grade == "not-demanded" else "ordinary"
    return Defect(feature=part.feature, grade=grade, kind=kind, example=detail, crash_summary=crash_summary or None)


def outcome_with(defects: Iterable[Defect], status: Status, advertised: bool, detail: str) -> Validation:
    """Return an outcome that has the defects worst first, and the grade of the worst."""
    merged = merge(defects)
    return Validation(status=status, advertised=advertised, detail=detail, grade=merged[0].grade, defects=merged)
