"""The sweep of built-ins: its arithmetic, its limits, its splitting, and real drivers with faults put in."""

import math
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import run, run_json

import clparse
from clparse.live.checks.catalogue import CHECKS
from clparse.live.crash_summary import crash_summary
from clparse.live.sweep import plan
from clparse.live.sweep.allowed import Judge
from clparse.live.sweep.cases import cases_of
from clparse.live.sweep.samples import samples_of
from clparse.live.sweep.scalars import DOUBLE, FLOAT, HALF, REALS
from clparse.live.sweep.splitter import Splitter
from clparse.live.sweep.target import target_of
from clparse.model import Validation
from clparse.model.defects import Defect
from clparse.model.facts import DeviceFacts

SWEEPS = [name for name in CHECKS if "builtins" in name]
FLAGS = ("CL_FP_DENORM", "CL_FP_INF_NAN", "CL_FP_ROUND_TO_NEAREST")


def device(profile="FULL_PROFILE", version="2.0", without=(), extensions=("cl_khr_fp16", "cl_khr_fp64")):
    config = {flag: flag not in without for flag in FLAGS}
    properties = {f"CL_DEVICE_{kind}_FP_CONFIG": config for kind in ("HALF", "SINGLE", "DOUBLE")} | {
        "CL_DEVICE_PROFILE": profile,
        "CL_DEVICE_VERSION": f"OpenCL {version}",
        "CL_DEVICE_OPENCL_C_VERSION": f"OpenCL C {version}",
        "CL_DEVICE_EXTENSIONS": list(extensions),
    }
    return DeviceFacts(clparse.Device(properties=properties))


def every_case(**traits):
    target = target_of(device(**traits))
    return {name: case for check in SWEEPS for name, case in cases_of(check, target).items()}


def bits(kind, value):
    return int(np.array(value, kind.dtype).view(f"uint{kind.bits}"))


def accepts(name, arguments, result, **traits):
    """None if the result is not judged."""
    case = every_case(**traits)[name]
    patterns = tuple(bits(operand.type, value) for operand, value in zip(case.arguments, arguments, strict=True))
    allowed, kind = Judge(case, target_of(device(**traits)))(patterns)[0], case.results[0].type
    return allowed and not allowed.miss(kind.rank(bits(kind, result)))


@given(st.floats(allow_nan=False) | st.floats(-7e4, 7e4), st.sampled_from(REALS))
def test_rounds_as_the_hardware_does(value, kind):
    exact = Fraction(value) if math.isfinite(value) else value
    with np.errstate(over="ignore"):
        nearest = bits(kind, value or 0)
    assert kind.encode(exact) == nearest
    assert bits(kind, float(kind.show(nearest))) == nearest
    down, up = (kind.encode(exact, mode) for mode in ("rtn", "rtp"))
    assert kind.decode(down) <= exact <= kind.decode(up)
    assert kind.rank(up) - kind.rank(down) == (kind.decode(nearest) != exact)
    assert kind.encode(exact, "rtz") == (up if value < 0 else down)


@pytest.mark.parametrize("name", ["acosh", "atan2", "erfc", "expm1", "fmod", "log1p", "pow", "remainder", "tan"])
def test_the_references_accept_the_hosts_own_library(name):
    case = next(case for case in every_case().values() if (case.function, case.type) == (name, FLOAT))
    samples, judged = samples_of(case, target_of(device())), 0
    for allowed, *patterns in zip(*samples.allowed, *samples.arguments, strict=True):
        try:
            result = getattr(math, name)(*np.array(patterns, np.uint32).view(np.float32).tolist())
        except (ValueError, OverflowError):
            continue
        with np.errstate(over="ignore"):
            assert not allowed.miss(FLOAT.rank(bits(FLOAT, result))), patterns
        judged += 1
    assert judged > 150


EMBEDDED, ULP = {"profile": "EMBEDDED_PROFILE", "extensions": ()}, 2.0**-23
TRUNCATING = {"without": ["CL_FP_ROUND_TO_NEAREST"]}


@pytest.mark.parametrize(
    ("name", "arguments", "result", "traits", "verdict"),
    [
        ("sqrt(float)", [2.25], 1.5 + 3 * ULP, {}, True),
        ("sqrt(float)", [2.25], 1.5 + 4 * ULP, {}, False),
        ("sqrt(float)", [2.25], 1.5 - 4 * ULP, {}, False),
        ("sqrt(float)", [2.25], 1.5 + 4 * ULP, EMBEDDED, True),
        ("sqrt(float)", [2.25], math.nan, {}, False),
        ("sqrt(double)", [2], math.sqrt(2), {}, True),
        ("sqrt(double)", [2], math.nextafter(math.sqrt(2), 0), {}, False),
        ("sin(float)", [-0.0], -0.0, {}, True),
        ("sin(float)", [-0.0], 0.0, {}, False),
        ("sin(float)", [-0.0], 0.0, EMBEDDED, True),
        ("fmax(float, float)", [0.0, -0.0], -0.0, {}, True),
        ("exp(half)", [12], math.inf, {}, True),
        ("exp(half)", [12], 65504, {}, False),
        ("exp(half)", [12], 65504, {"without": ["CL_FP_INF_NAN"]}, None),
        ("ldexp(double, int)", [3, -1074], 1.5e-323, {}, True),
        ("ldexp(double, int)", [3, -1074], 0, {}, False),
        ("ldexp(float, int)", [3, -149], 0, {"without": ["CL_FP_DENORM"]}, None),
        ("half_exp2(float)", [-140], 0, {}, None),
        ("convert_half(int)", [2051], 2050, {}, False),
        ("convert_half(int)", [2051], 2050, TRUNCATING, True),
        ("convert_half_rte(int)", [2051], 2050, TRUNCATING, False),
        ("convert_half_rtz(int)", [99999], 65504, {}, True),
        ("convert_char(float)", [128], 0, {}, None),
        ("convert_char(int)", [128], 0, {}, None),
        ("convert_uchar(int)", [-1], 255, {}, True),
        ("convert_char_sat(float)", [math.nan], 0, {}, True),
        ("mul24(int, int)", [1 << 23, 1], 0, {}, None),
        ("mul24(uint, uint)", [1 << 23, 1], 0, {}, False),
        ("isnan(double)", [math.nan], 1, {}, True),
        ("isnan(double4)", [math.nan], 1, {}, False),
        ("select(int, int, uint)", [5, 6, 1], 6, {}, True),
        ("select(int2, int2, uint2)", [5, 6, 1], 6, {}, False),
    ],
)
def test_allows_what_the_specification_allows(name, arguments, result, traits, verdict):
    assert accepts(name, arguments, result, **traits) is verdict


def test_a_device_gets_only_the_built_ins_and_types_that_it_promises():
    names = " ".join(every_case(version="1.1", **EMBEDDED))
    assert "clz(int3)" in names
    assert not re.search(r"ctz|popcount|long|double|half\d*[,)]|upsample\(u?int", names)
    assert {"ctz(long3)", "popcount(char16)", "convert_half_rtp(double)"} <= every_case().keys()


def test_each_case_is_in_one_batch_after_its_scalar_form():
    for check in SWEEPS:
        pairs = [pair for batch in plan.batches(check, device()) for pair in batch.items()]
        place = {case: number for number, (case, _) in enumerate(pairs)}
        assert len(pairs) == len(place) == len(cases_of(check, target_of(device()))) > 0
        assert all(place.get(scalar, 0) <= place[case] for case, scalar in pairs)
        types = set().union(*(case.types for case in cases_of(check, target_of(device())).values()))
        assert check.startswith("fp16") or (HALF not in types and (DOUBLE in types) == check.startswith("fp64"))


def test_every_row_that_has_a_limit_judges_results():
    target = target_of(device(without=["CL_FP_DENORM"]))
    cases = [case for case in cases_of("fp16-builtins-math", target).values() if case.width == 1]
    counts = {case.function: sum(map(bool, samples_of(case, target).allowed[0])) for case in cases}
    assert {name for name, count in counts.items() if count < 100} == {"lgamma", "lgamma_r", "mad"}


SCALARS = {f"f{number}(int)": f"f{number}(int)" for number in range(64)}
VECTORS = {name.replace("int", "int4"): name for name in SCALARS}


def split(fault, seconds=(9, 9)):
    asked = []

    def ask(cases, is_last_try):
        asked.append(cases)
        if not (status := fault(cases)):
            return Validation(status="pass", advertised=True)
        defect = Defect(feature="sweep", grade="ordinary", kind="build" if status == "fail" else status, example="")
        return Validation(status=status, advertised=True, detail="it said so", defects=[defect])

    return Splitter(ask, *seconds).run([SCALARS, VECTORS]), len(asked)


@pytest.mark.parametrize("status", ["fail", "crash", "timeout"])
def test_splitting_finds_the_case_and_spares_its_vectors(status):
    outcome, asked = split(lambda cases: "f21(int)" in cases and status)
    assert (outcome.status, outcome.failures) == (status, {"f21(int)": "f21(int): it said so"})
    assert (outcome.untested, asked) == (["f21(int4)"], 18)


def test_splitting_gives_up_where_nothing_works_and_says_so():
    outcome, asked = split(lambda cases: "fail")
    assert (len(outcome.failures), len(outcome.untested), asked) == (40, 88, 46)
    assert "88 more are untested, since 40 others gave no result" in outcome.detail


@pytest.mark.parametrize(("together", "status"), [("timeout", "pass"), ("fail", "pass"), ("crash", "crash")])
def test_only_a_crash_counts_against_a_batch_whose_parts_pass(together, status):
    outcome, _ = split(lambda cases: len(cases) > 8 and together)
    assert (outcome.status, outcome.failures, outcome.untested) == (status, None, None)


def test_time_running_out_leaves_vectors_untested_and_is_no_pass_for_nothing():
    outcome, _ = split(lambda cases: None, (-1, 9))
    assert (outcome.status, outcome.untested) == ("pass", list(VECTORS))
    assert "64 more are untested, since time ran out" in outcome.detail
    assert split(lambda cases: None, (-1, -1))[0].status == "timeout"


@pytest.mark.parametrize(
    ("stderr", "said"),
    [
        ("python3: /src/Type.h:389: T* f(a::b) const: Assertion `n' failed.\nbye", "Type.h:389: Assertion `n' failed"),
        ("thread 'a' (712) panicked at k.rs:1:2:\nno room\nnote: run", "thread 'a' panicked at k.rs:1:2: no room"),
        ("LLVM ERROR: bad 0x55d0c0ffee10 in /tmp/x1/a.cl\n #0 main", "LLVM ERROR: bad (address) in (temporary file)"),
        ("starting\nfree(): invalid pointer\n\n", "free(): invalid pointer"),
        ("1 warning generated.\n", ""),
    ],
)
def test_a_crash_quotes_the_most_useful_line(stderr, said):
    assert crash_summary(stderr) == said


def common(variables, *options):
    done = run("live", "--only", "fp32-builtins-common", *options, env=variables)
    assert done.returncode == 1
    return clparse.loads(done.stdout)[0].devices[0].validation["fp32-builtins-common"]


def failing(outcome):
    """PoCL's scalar normalize loses a NaN."""
    return set(outcome.failures) - {"normalize(float)"}


def test_names_a_wrong_built_in_and_one_that_does_not_build(pocl):
    outcome = common(pocl | {"POCL_EXTRA_BUILD_FLAGS": "-D_cl_isless=_cl_islessequal -D_cl_degrees=_cl_nowhere"})
    widths = ("", 2, 3, 4, 8, 16)
    assert failing(outcome) == {"degrees(float)", *(f"isless(float{n}, float{n})" for n in widths)}
    assert set(outcome.untested) == {f"degrees(float{n})" for n in widths[1:]}
    assert "does not build" in outcome.failures["degrees(float)"]
    wrong = outcome.failures["isless(float8, float8)"]
    assert re.search(r" of (\S+), \1 is -1 in lane \d, not 0 \(must be exact\)", wrong)


def test_isolates_a_crash_and_quotes_its_assertion(faulty):
    outcome = common(faulty("crash-on-cross3"))
    assert (outcome.status, failing(outcome), outcome.untested) == ("crash", {"cross(float3, float3)"}, None)
    assert re.search(r"Aborted: faulty_icd.c:\d+: Assertion .*has_cross3", outcome.failures["cross(float3, float3)"])
    assert outcome.failures["cross(float3, float3)"] in outcome.detail


def test_a_wrong_edge_does_not_hide_a_built_in_that_breaks_altogether(pocl):
    only = ("--only", "fp32-builtins-common")
    run("live", *only, "-o", "old.json", env=pocl)
    broken = pocl | {"POCL_EXTRA_BUILD_FLAGS": "-D_cl_normalize=_cl_fabs"}
    found = run_json("diff", "old.json", "--live", *only, "--format", "json", env=broken)["findings"]
    (defect,) = [each for each in found if each["kind"] == "regression"]
    assert "now wrong on ordinary inputs too: normalize(float) of" in defect["details"][0]["message"]


@pytest.mark.parametrize(
    ("name", "arguments", "version", "grades"),
    [
        ("sinpi(float)", [1], "3.0", ["edge"]),
        ("sinpi(float)", [0.25], "3.0", ["ordinary"]),
        ("fmax(float, float)", [0, 3], "3.0", ["ordinary"]),
        ("fmax(float, float)", [math.nan, 3], "3.0", ["edge"]),
        ("normalize(float)", [0], "3.0", ["edge"]),
        ("convert_int_sat(float)", [math.nan], "3.0", ["not-demanded"]),
        ("convert_int_sat(float)", [math.nan], "3.1", ["edge"]),
        ("convert_int_sat(float)", [math.inf], "3.0", ["edge"]),
        ("convert_int_sat(float)", [1e20], "3.0", ["ordinary"]),
        ("lgamma_r(float)", [1], "3.0", ["edge", "not-demanded"]),
    ],
)
def test_a_wrong_result_is_graded_by_its_arguments_and_the_devices_version(name, arguments, version, grades):
    judge = Judge(every_case()[name], target_of(device(version=version)))
    assert [allowed.grade for allowed in judge(tuple(bits(FLOAT, each) for each in arguments))] == grades


def test_half_tan_may_be_two_and_a_half_ulp_off():
    # Here an ulp is 1 / 4096, so the two results are about 2.4 and 2.6 ulp off.
    x = next(x for x in np.arange(0.3, 0.4, 2.0**-12).astype(np.float16) if 0.55 < math.tan(x) * 4096 % 1 < 0.7)
    below = math.floor(math.tan(x) * 4096)
    assert [accepts("tan(half)", [x], (below + steps) / 4096) for steps in (3, -2)] == [True, False]


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        ("rsqrt", [f"rsqrt(float{width})" for width in ("", 4, 3, 2, 8, 16)]),
        ("pown(float4,int4)", ["pown(float4, int4)"]),
        ("nothing", []),
    ],
)
def test_one_built_in_or_overload_can_be_chosen(name, cases):
    assert [case for batch in plan.batches("fp32-builtins-math", device(), [name]) for case in batch] == cases


def test_no_built_in_is_hidden_by_a_check_whose_id_starts_with_its_name():
    names = plan.built_in_names(SWEEPS, overloads=False)
    assert "sin" in names and not [(name, check) for name in names for check in CHECKS if check.startswith(name)]
