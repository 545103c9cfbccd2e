"""The step of `migrations` that gives the checks of releases 0.1 and 0.2 their grades, defects and standards.

Those releases said all this only in words. The patterns here are their messages, and never change.
"""

import math
import re
import struct
from collections.abc import Iterator
from dataclasses import replace

from clparse.model import Device, Report, Validation, map_devices
from clparse.model.defects import Defect, DefectKind, Grade, built_in_of, merge
from clparse.model.properties.values import version_in

# Each matches one of the complaints that a check joined with semicolons, and gives its feature and grade.
_COMPLAINTS: dict[str, tuple[str, Grade]] = {
    r"get_global_offset of a dimension out of range|the (sizes|ids) of dimension 3": ("dimension out of range", "edge"),
    "infinities and NaNs": ("infinities and NaNs", "edge"),
    "it links two definitions of one function": ("duplicate definitions", "not-demanded"),
    "lgamma_r's sign": ("lgamma_r", "not-demanded"),
}
_WRONG_RESULT = re.compile(
    r"\) of (?P<given>.+) (?P<verb>is|stores) (?P<got>\S+)(?: in lane (?P<lane>\d+))?, not (?P<want>\S+) "
    r"\((?P<limit>[^)]+)\); \d+ of \d+ wrong(?P<edge>, only at edges)?$"
)
_HALF_TAN_LIMIT = 2.5


def with_graded_checks(report: Report) -> Report:
    """Return the report with the typed fields that its checks lack."""
    if not any(device.validation for device in report.devices):
        return report
    notes = list(report.notes)

    def graded(device: Device) -> Device:
        if not device.validation:
            return device
        version = version_in(device.text("CL_DEVICE_VERSION")) or (1, 0)
        validation = {}
        for name, outcome in device.validation.items():
            outcome, withdrawn = _without_allowed_tangents(outcome)
            notes.extend(f"{device.name}: within the limit of {_HALF_TAN_LIMIT} ulp: {text}" for text in withdrawn)
            validation[name] = _graded(name, outcome, version)
        return replace(device, validation=validation)

    return replace(map_devices(report, graded), notes=notes)


def _graded(name: str, outcome: Validation, version: tuple[int, int]) -> Validation:
    if name == "cl-std" and outcome.status == "pass" and outcome.standards is None:
        return replace(outcome, standards=re.findall(r"CL\d\.\d", outcome.detail))
    if outcome.grade or outcome.program or outcome.status in ("pass", "unsupported"):
        return outcome
    defects = merge(_defects_of_cases(outcome, version) if outcome.failures else _defects_of_check(name, outcome))
    return replace(outcome, grade=defects[0].grade, defects=defects)


def _defects_of_check(name: str, outcome: Validation) -> Iterator[Defect]:
    kind = _kind(outcome, outcome.detail)
    is_optional = name == "blank-source" or (outcome.status == "fail" and not outcome.advertised)
    for text in outcome.detail.split("; ") if kind == "result" else [outcome.detail]:
        known = (meaning for pattern, meaning in _COMPLAINTS.items() if re.match(pattern, text))
        feature, grade = next(known, (name, "ordinary"))
        yield Defect(feature=feature, grade="not-demanded" if is_optional else grade, kind=kind, example=text)


def _defects_of_cases(outcome: Validation, version: tuple[int, int]) -> Iterator[Defect]:
    failures = outcome.failures or {}
    for case, text in failures.items():
        feature = built_in_of(case)
        if not (wrong := _WRONG_RESULT.search(text)):
            yield Defect(feature=feature, grade="ordinary", kind=_kind(outcome, text), example=text, cases=[case])
            continue
        grade: Grade = "edge" if wrong["edge"] else "ordinary"
        is_saturated_nan = feature == "convert_*_sat" and grade == "edge" and _argument(wrong) == "nan"
        if (is_saturated_nan and version < (3, 1)) or (feature == "lgamma_r" and wrong["verb"] == "stores"):
            grade = "not-demanded"
        yield Defect(feature=feature, grade=grade, kind="result", example=text, cases=[case])
    if outcome.status != "fail" and all(map(_WRONG_RESULT.search, failures.values())):
        # A batch of cases crashed, and none of them did alone.
        kind = _kind(outcome, outcome.detail)
        yield Defect(feature="several built-ins", grade="ordinary", kind=kind, example=outcome.detail)


def _kind(outcome: Validation, text: str) -> DefectKind:
    if "does not build: " in text and (outcome.failures or outcome.status == "fail"):
        return "build"
    if outcome.status == "fail":
        return "call" if re.search(r"cl\w+ failed", text) else "result"
    return "timeout" if outcome.status == "timeout" or "no answer in" in text else "crash"


def _argument(wrong: re.Match[str]) -> str:
    """Return the argument of a function that has one. A short vector was shown whole."""
    lanes = wrong["given"].strip("()").split(", ")
    return lanes[int(wrong["lane"] or 0) % len(lanes)]


def _without_allowed_tangents(outcome: Validation) -> tuple[Validation, list[str]]:
    """Take out, and return, the failures of half `tan` that only the mistaken limit of 2.25 ulp made."""
    failures = outcome.failures or {}
    kept = {case: text for case, text in failures.items() if not _is_allowed_tangent(case, text)}
    if len(kept) == len(failures):
        return outcome, []
    status = "pass" if outcome.status == "fail" and not kept else outcome.status
    return replace(outcome, status=status, failures=kept or None), [failures[c] for c in failures if c not in kept]


def _is_allowed_tangent(case: str, text: str) -> bool:
    wrong = _WRONG_RESULT.search(text)
    if not (case.startswith("tan(half") and wrong and wrong["limit"] == "limit 2.25 ulp"):
        return False
    try:
        argument, got = struct.unpack("2e", struct.pack("2e", float(_argument(wrong)), float(wrong["got"])))
        exact = math.tan(argument)
    except (ValueError, OverflowError):
        return False
    ulp = 2.0 ** max(math.frexp(exact)[1] - 11, -24)
    return bool(abs(got - exact) <= _HALF_TAN_LIMIT * ulp)
