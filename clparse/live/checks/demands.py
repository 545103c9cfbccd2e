"""Says what demands the behaviour that a defect lacks, and whether the Khronos conformance test suite tests it.

What is said of the suite comes from its source at commit b8f8906c.
"""

from dataclasses import replace
from typing import NamedTuple

from clparse.live.checks.catalogue import CHECKS, SWEEP, Check
from clparse.model.defects import Defect, Grade


class Demand(NamedTuple):
    """A section of a specification, or why none applies; and what the suite does about it."""

    by: str
    cts: str


_EDGE_CASES = 'OpenCL C, "Edge Case Behavior"'
_COMMON_FUNCTIONS = 'OpenCL C, "Common Functions"'
_TOLERATED = "tolerates it"
_NOT_TESTED = "has no known test of it"
_ZEROS_OF_PI = Demand(_EDGE_CASES, "tests it since May 2026")
_HUGE_LANE = Demand("", "tests it, but misses errors that a huge value in another lane causes")

# Where a feature and a grade say more than the row of their check. An empty `by` is the row's.
_KNOWN: dict[tuple[str, Grade], Demand] = {
    ("mad_sat", "ordinary"): Demand("", "tests mad_sat, but misses its boundaries"),
    ("printf", "ordinary"): Demand("", "tests printf, but not of a vector after other arguments"),
    **{(function, "ordinary"): _HUGE_LANE for function in ("sin", "cos", "tan", "sincos")},
    **{(function, "edge"): _ZEROS_OF_PI for function in ("sinpi", "cospi", "tanpi", "atanpi")},
    ("sign", "edge"): Demand(_COMMON_FUNCTIONS, _TOLERATED),
    ("step", "edge"): Demand(_COMMON_FUNCTIONS, _TOLERATED),
    **{(function, "edge"): Demand(_EDGE_CASES, _TOLERATED) for function in ("fract", "normalize", "tanh")},
    ("dimension out of range", "edge"): Demand("", "tests it since January 2025"),
    ("convert_*_sat", "edge"): Demand('OpenCL C 3.1, "Out-of-Range Behavior and Saturated Conversions"', _TOLERATED),
    ("convert_*_sat", "not-demanded"): Demand("before OpenCL 3.1, 0 for NaN is only recommended", _TOLERATED),
    ("lgamma_r", "not-demanded"): Demand(
        "the specification leaves lgamma_r's accuracy undefined, and does not say how the sign is stored", _TOLERATED
    ),
    ("duplicate definitions", "not-demanded"): Demand(
        "two definitions of a function are undefined behaviour in C99, which a linker need not report", _NOT_TESTED
    ),
    ("arguments of a waiting launch", "ordinary"): Demand(
        'OpenCL API, "Setting Kernel Arguments"', "tests it in api, but not for a launch that waits for an event"
    ),
    ("relaxed accuracy", "ordinary"): Demand(
        'OpenCL C, "Relative Error as ULPs", for unsafe math optimizations', "tests it, in math_brute_force"
    ),
    ("relaxed accuracy", "not-demanded"): Demand(
        "relaxed math has limits only in the full profile, from OpenCL 2.0 on", "does not test it on such a device"
    ),
}


def demand_of_check(check: Check) -> Demand:
    """Return what demands a check as a whole."""
    return Demand(check.specification, f"tests the feature (in its tests of {check.cts})" if check.cts else _NOT_TESTED)


def with_demand(name: str, defect: Defect) -> Defect:
    """Return a defect of the check `name` with its `demanded_by` and `cts`, unless it has them."""
    if defect.demanded_by or not (check := CHECKS.get(name)):
        return defect
    demand = demand_of_check(check)
    # The notes are about wrong results. The suite would see a crash in any function that it calls.
    is_noted = defect.kind == "result" or defect.grade == "not-demanded"
    known = _KNOWN.get((defect.feature, defect.grade)) if is_noted else None
    # No other lane explains a wrong scalar.
    if known and (known is not _HUGE_LANE or defect.is_only_in_vectors):
        demand = Demand(known.by or demand.by, known.cts)
    elif defect.grade == "not-demanded" and check.grade != "not-demanded":
        demand = Demand("the device does not advertise the feature", "does not test it on such a device")
    elif defect.feature.startswith("native_"):
        demand = Demand(demand.by, _NOT_TESTED)
    elif defect.grade == "edge" and check.function == SWEEP:
        demand = Demand(f"{_EDGE_CASES}, or the function's definition", f"{demand.cts}, but perhaps not this edge case")
    return replace(defect, demanded_by=demand.by, cts=demand.cts)
