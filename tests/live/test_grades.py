"""Failures are graded, listed worst first with one finding for each defect, and compared with those of release 0.2."""

import json
import pkgutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import FIXTURES, live, only, run, run_json, write

import clparse
from clparse.live.checks.catalogue import CHECKS, SWEEP
from clparse.model.defects import Defect, merge

BASE = FIXTURES / "snapshots/v1-nvidia-live.json"


def with_checks(validation):
    report = clparse.load(BASE)
    (platform,) = report.platforms
    return replace(report, platforms=[replace(platform, devices=[replace(report.devices[0], validation=validation)])])


def defect(case, grade="ordinary", kind="result", **fields):
    return Defect(feature=case.partition("(")[0], grade=grade, kind=kind, example=case, cases=[case], **fields)


def sweep(*defects, **fields):
    merged = merge(defects)
    return clparse.Validation(
        status="fail" if defects else "pass",
        advertised=True,
        grade=merged[0].grade if defects else None,
        defects=merged or None,
        failures={each.cases[0]: each.example for each in defects} or None,
        **fields,
    )


@pytest.mark.parametrize(
    ("driver", "check", "rule"),
    [
        ("pocl", "unused-dimensions", "validation-edge"),
        ("pocl", "normalize(float)", "validation-edge"),
        ("rusticl", "global-offset", "validation-edge"),
        ("rusticl", "linker", "validation-not-demanded"),
        ("oclgrind", "linker", "validation-not-demanded"),
        ("clover", "blank-source", "validation-not-demanded"),
    ],
)
def test_edges_and_what_is_not_demanded_are_reported_and_fail_nothing(driver, check, rule, request):
    done = run("live", *only(check), env=request.getfixturevalue(driver))
    assert done.returncode == 0 and check in done.stderr
    result = clparse.diagnose(write("run.json", done.stdout))
    (found,) = [each for each in result.findings if each.rule.startswith("validation")]
    assert (result.verdict, found.rule) == ("pass", rule) and "Khronos conformance suite" in found.why


def test_one_built_in_runs_alone_leads_with_its_worst_case_and_gets_one_reproducer(pocl):
    status, report = live(pocl, *only("cospi(float)", "sin"), "--reproducers", "out")
    outcome = report.devices[0].validation["fp32-builtins-math"]
    assert (status, len(outcome.selected)) == (1, 7)
    assert [(each.feature, each.grade) for each in outcome.defects] == [("sin", "ordinary"), ("cospi", "edge")]
    assert outcome.defects[0].example.startswith("sin(float4) of (5.3091694e-34, ")
    assert sorted(path.name for path in Path("out").glob("*fp32*")) == [
        "device-1-fp32-builtins-math-cospi-float.c",
        "device-1-fp32-builtins-math-sin-float4.c",
    ]


def test_a_diff_runs_only_the_built_ins_that_its_baseline_has(pocl):
    run("live", *only("sin(float4)"), "-o", "old.json", env=pocl)
    assert run_json("diff", "old.json", "--live", "--format", "json", env=pocl)["findings"] == []


def test_a_wrong_timer_gives_the_same_bytes_twice(rusticl):
    first, second = (run("live", *only("profiling"), env=rusticl) for _ in range(2))
    assert first.stdout == second.stdout and "far less time" in first.stdout


@pytest.mark.parametrize(("case", "blames_a_lane"), [("sin(double4)", True), ("sin(double)", False)])
def test_only_a_wrong_vector_is_put_to_another_lane(case, blames_a_lane):
    result = clparse.diagnose(with_checks({"fp64-builtins-math": sweep(defect(case))}))
    (found,) = [each for each in result.findings if each.rule == "validation-failed"]
    assert ("another lane" in found.why) == ("each lane" in found.advice) == blames_a_lane


def test_a_misspelt_built_in_gets_the_nearest_name():
    done = run("live", *only("sin(flaot4)"))
    assert done.returncode == 2 and "'sin(float4)'" in done.stderr


MIXED = {
    "fp32-builtins-conversion": sweep(defect("convert_int_sat(float)", "not-demanded")),
    "fp32-builtins-math": sweep(
        defect("cospi(float)", "edge"),
        defect("exp(float)", size=0.05),
        *(defect(f"{name}(float{width})", size=0.9) for name in ("sin", "cos") for width in (2, 4)),
    ),
    "fp64-builtins-math": sweep(defect("sin(double2)", size=0.5), defect("frexp(double)", kind="crash")),
}
WORST_FIRST = ["frexp(double)", "sin(float2)", "exp(float)", "cospi(float)", "convert_int_sat(float)"]


def test_check_has_one_finding_for_each_defect_with_the_worst_first():
    findings = [found for found in clparse.diagnose(with_checks(MIXED)).findings if found.defect]
    assert [case in found.message for case, found in zip(WORST_FIRST, findings, strict=True)] == [True] * 5
    assert [found.severity for found in findings] == ["error", "error", "error", "warning", "note"]
    sine = findings[1]
    assert [detail.item for detail in sine.details] == ["fp32-builtins-math", "fp64-builtins-math"]
    assert sine.message.endswith("2 overloads of sin fail; also in cos")
    assert "scalar form" in sine.advice and "--only 'sin(float2)'" in sine.advice


@pytest.mark.parametrize(
    ("command", "form"),
    [
        *((("check",), form) for form in ("text", "markdown", "html", "json", "github", "junit")),
        *((("diff", "old.json"), form) for form in ("text", "markdown")),
        (("show",), "text"),
    ],
)
def test_every_format_lists_the_worst_first(command, form):
    write("old.json", clparse.dumps([with_checks(dict.fromkeys(MIXED, sweep()))]))
    write("new.json", clparse.dumps([with_checks(MIXED)]))
    shown = run(*command, "new.json", "--format", form).stdout.replace("\\", "")
    places = [shown.index(case) for case in WORST_FIRST[:4]]
    assert places == sorted(places)


def test_a_waiver_for_one_check_does_not_cover_the_same_defect_in_another():
    checks = {
        f"{name}-builtins-math": sweep(defect(f"sin({real})")) for name, real in (("fp32", "float"), ("fp64", "double"))
    }
    write("new.json", clparse.dumps([with_checks(checks)]))
    write("clparse.toml", '[[waivers]]\nrule = "validation-failed"\nitem = "fp32-builtins-math"\nreason = "known"')
    findings = run_json("check", "new.json", "--format", "json")["findings"]
    assert [found["item"] for found in findings if found["fails"]] == ["fp64-builtins-math"]


SIN, EDGE, COS = defect("sin(float)"), defect("sin(float)", "edge"), defect("cos(float)")


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        (sweep(), sweep(EDGE), [("regression", "warning")]),
        (sweep(EDGE), sweep(SIN), [("regression", "error")]),
        (sweep(EDGE), sweep(replace(EDGE, grade="not-demanded")), []),
        (sweep(SIN), sweep(SIN, defect("exp(float)", "edge")), [("regression", "warning")]),
        # One side ran only some built-ins.
        (sweep(SIN, COS), sweep(SIN, selected=["sin(float)"]), []),
        (sweep(COS), sweep(selected=["sin(float)"]), []),
        (sweep(COS), sweep(SIN, selected=["sin(float)"]), [("regression", "error")]),
        (sweep(SIN), sweep(selected=["sin(float)"]), [("improvement", "note")]),
        (
            clparse.Validation(status="crash", advertised=True),
            sweep(SIN, selected=["sin(float)"]),
            [("change", "note")],
        ),
        (sweep(), clparse.Validation(status="unsupported", advertised=False, selected=[]), []),
        (sweep(selected=["sin(float)"]), sweep(COS), [("change", "note")]),
        (sweep(selected=["sin(float)"]), sweep(SIN), [("regression", "error")]),
    ],
)
def test_diff_goes_by_grades_and_by_the_cases_that_both_sides_ran(before, after, found):
    result = clparse.compare(*(with_checks({"fp32-builtins-math": each}) for each in (before, after)))
    assert [(each.kind, each.severity) for each in result.findings] == found


def as_stored_by_0_2(name, **outcome):
    document = json.loads(BASE.read_text())
    (device,) = document["reports"][0]["platforms"][0]["devices"]
    device["validation"] = {name: {"status": "fail", "advertised": True, **outcome}}
    return clparse.loads(json.dumps(document))[0]


def failures(*texts):
    return {"failures": {text.partition(")")[0] + ")": text for text in texts}}


@pytest.mark.parametrize(
    ("name", "outcome", "grade"),
    [
        ("global-offset", {"detail": "get_global_offset of a dimension out of range: 9 for 0"}, "edge"),
        (
            "global-offset",
            {"detail": "get_global_offset of a dimension out of range: 9 for 0; get_global_id: 1 for 5"},
            "ordinary",
        ),
        ("linker", {"detail": "it links two definitions of one function"}, "not-demanded"),
        ("blank-source", {"detail": "does not build: error"}, "not-demanded"),
        ("fp32-inf-nan", {"detail": "does not build: error"}, "ordinary"),
        (
            "fp32-builtins-common",
            failures("sign(float) of -0 is 0, not -0 (exactly); 6 of 192 wrong, only at edges"),
            "edge",
        ),
        ("fp32-builtins-common", failures("sign(float) of -2 is 0, not -1 (exactly); 6 of 192 wrong"), "ordinary"),
        (
            "fp32-builtins-math",
            failures("lgamma_r(float) of -0.5 stores 1, not -1 (exactly); 192 of 194 wrong"),
            "not-demanded",
        ),
        (
            "fp32-builtins-conversion",
            failures(
                "convert_int2_sat(float2) of (3, nan) is 7 in lane 1, not 0 (exactly); 7 of 9 wrong, only at edges"
            ),
            "not-demanded",
        ),
        (
            "fp16-builtins-math",
            failures("tan(half) of 1 is 1.561, not 1.558 (limit 2.25 ulp); 1 of 192 wrong"),
            "ordinary",
        ),
    ],
)
def test_the_failures_of_release_0_2_are_graded_as_they_load(name, outcome, grade):
    report = as_stored_by_0_2(name, **outcome)
    assert report.devices[0].validation[name].grade == grade
    assert clparse.loads(clparse.dumps([report]))[0].devices == report.devices


def test_what_only_the_old_limit_of_half_tan_failed_is_kept_as_a_note():
    text = "tan(half) of 0.5 is 0.5474, not 0.5464 (limit 2.25 ulp); 1 of 192 wrong"
    old = as_stored_by_0_2("fp16-builtins-math", **failures(text))
    assert text in old.notes[-1]
    assert not clparse.compare(old, with_checks({"fp16-builtins-math": sweep()})).findings


def test_the_standards_of_release_0_2_are_compared_with_todays():
    old = as_stored_by_0_2("cl-std", status="pass", detail="accepts CL1.2, CL2.0")
    new = with_checks({"cl-std": clparse.Validation(status="pass", advertised=True, standards=["CL1.2"])})
    assert [(found.rule, found.old) for found in clparse.compare(old, new).findings] == [
        ("cl-std-lost", ["CL1.2", "CL2.0"])
    ]


def test_explain_lists_the_checks_and_says_what_demands_each():
    listed = run("explain").stdout.split()
    assert set(CHECKS) <= set(listed)
    assert "Work-Item Functions" in " ".join(run("explain", "global-offset").stdout.split())
    assert "fp32-builtins-math" in run("explain", "sin").stdout


def test_each_row_of_the_catalogue_names_a_function():
    functions = {check.function for check in CHECKS.values()} - {SWEEP}
    assert all(callable(pkgutil.resolve_name(f"clparse.live.checks.{name}")) for name in functions)
