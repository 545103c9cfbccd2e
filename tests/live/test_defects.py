"""The thorough checks, on drivers with known defects, and the C programs that reproduce their failures."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from support import CONDA_RUNTIMES, FIXTURES, live, only, run, run_json, statuses

import clparse
from clparse import Validation

DEFECTS = {
    "clover": {
        **dict.fromkeys(["struct-arguments", "global-offset", "blank-source", "fp16-fma", "events"], "fail"),
        **dict.fromkeys(["vload-vstore", "private-initialiser", "math-through-pointers"], "crash"),
        **dict.fromkeys(["sampler-argument", "async-copy"], "crash"),
    },
    "rusticl": dict.fromkeys(["struct-arguments", "global-offset", "linker", "profiling"], "fail"),
}
READ_BACK = ["private-initialiser", "math-through-pointers", "async-copy", "sampler-argument", "image-write-3d"]
READ_BACK += ["svm-fine", "linker", "program-binary", "relaxed-math", "image-float", "vstore-half", "buffer-map"]
READ_BACK += ["buffer-copy", "buffer-fill", "events", "out-of-order-queue", "c11-atomics"]


def exit_status(source, variables):
    subprocess.run(["cc", source, "-l:libOpenCL.so.1", "-lm"], check=True)
    return subprocess.run(["./a.out"], env=os.environ | variables, capture_output=True).returncode


@pytest.mark.parametrize("driver", DEFECTS)
def test_known_defects_are_found_and_their_reproducers_fail_only_there(driver, request, pocl, faulty):
    variables, defects = request.getfixturevalue(driver), DEFECTS[driver]
    status, report = live(variables, *only("vectors", *defects), "--reproducers", "out")
    assert (status, statuses(report)) == (1, {"vectors": "pass", **defects})
    for name in defects:
        assert exit_status(f"out/device-1-{name}.c", variables) != 0, name
        # PoCL has no halves.
        assert name == "fp16-fma" or exit_status(f"out/device-1-{name}.c", pocl) == 0, name


def passes_and_then_fails_in_c(good, bad, checks):
    for variables, status, options in ((good, "pass", ()), (bad, "fail", ("--reproducers", "out"))):
        found = statuses(live(variables, *only(*checks), *options)[1])
        assert {name: found[name] for name in checks} == dict.fromkeys(checks, status)
    for name in checks:
        assert [exit_status(f"out/device-1-{name}.c", each) for each in (good, bad)] == [0, 1], name


def test_one_wrong_bit_fails_each_check_and_its_reproducer(pocl, faulty):
    passes_and_then_fails_in_c(pocl, faulty("one-wrong-bit"), [*READ_BACK, "svm-coarse", "local-memory"])


def test_printf_is_listened_to(pocl):
    passes_and_then_fails_in_c(pocl, pocl | {"POCL_EXTRA_BUILD_FLAGS": "-Dint4=int"}, ["printf"])


for prefix in (each for each in CONDA_RUNTIMES if "intel" in each.name):

    def test_the_features_that_only_newer_drivers_have(faulty, prefix=prefix):
        good = {"OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors")}
        (icd,) = Path(good["OCL_ICD_VENDORS"]).glob("*.icd")
        bad = faulty("one-wrong-bit") | {"REAL_ICD": icd.read_text().strip()}
        checks = ["pipes", "generic-address-space", "program-scope-variables", "spir-v", "linker"]
        checks += ["relaxed-math-linked", "image-half", "work-group-collectives", "non-uniform-groups"]
        passes_and_then_fails_in_c(good, bad, checks)


def test_pocl_reads_wrong_halves_from_one_channel_and_refuses_a_link_option(pocl):
    status, report = live(pocl, *only("image-half", "relaxed-math-linked"))
    half, linked = (report.devices[0].validation[name] for name in ("image-half", "relaxed-math-linked"))
    assert status == 1 and half.detail.startswith("CL_R pixels read") and "INVALID_LINKER_OPTIONS" in linked.detail


def test_a_launch_that_does_not_wait_for_its_events_fails_both_checks(faulty):
    checks = ["events", "out-of-order-queue"]
    assert statuses(live(faulty("no-waiting"), *only(*checks))[1]) == dict.fromkeys(checks, "fail")


def test_pocl_gives_0_for_the_size_of_a_fourth_dimension(pocl):
    (outcome,) = live(pocl, *only("unused-dimensions"))[1].devices[0].validation.values()
    assert outcome.detail == "the sizes of dimension 3: 3 of 3 wrong, such as 0 instead of 1"


def test_a_failure_that_cannot_be_written_out_says_so(faulty):
    done = run("live", *only("large"), "--max-allocation", "1MiB", "--reproducers", "out", env=faulty("one-wrong-bit"))
    assert "large-allocation has no reproducer" in done.stderr and not list(Path("out").iterdir())


def test_a_wrong_timer_fails_its_check_and_is_not_used(faulty):
    _, report = live(faulty("slow-timer"), *only("profiling"), "--bench", "--max-allocation", "8MiB")
    assert statuses(report) == {"profiling": "fail"} and "host's clock" in report.notes[0]
    assert all(0.01 < rate < 2000 for rate in report.devices[0].benchmark.values())


def test_a_diff_runs_the_thorough_checks_that_its_baseline_has(pocl, faulty):
    run("live", *only("async-copy"), "-o", "old.json", env=pocl)
    arguments = ("diff", "old.json", "--live", *only("a"), "--format", "json")
    found = run_json(*arguments, env=faulty("one-wrong-bit"))["findings"]
    kinds = {each["item"]: each["kind"] for each in found if each["message"].startswith("validation")}
    assert kinds == {"async-copy": "regression", "atomics-32": "change", "atomics-64": "change"}


def with_device(**fields):
    report = clparse.load(FIXTURES / "snapshots/v1-nvidia-live.json")
    (platform,) = report.platforms
    return replace(report, platforms=[replace(platform, devices=[replace(report.devices[0], **fields)])])


def failing(*cases, untested=None):
    failures = {case: f"{case} is off" for case in cases}
    return Validation(status="fail", advertised=True, failures=failures, untested=untested)


@pytest.mark.parametrize(
    ("after", "kinds"),
    [
        (failing("sin"), []),
        (failing("sin", "cos"), ["regression"]),
        (failing("cos"), ["regression", "improvement"]),
        (failing("sin", "tan"), ["change"]),
        (failing("sin", untested=["cos"]), ["unknown"]),
        (failing("tan", untested=["sin"]), ["change"]),
        (Validation(status="pass", advertised=True, untested=["sin"]), ["change"]),
        (Validation(status="pass", advertised=True, untested=["cos"]), ["unknown", "improvement"]),
    ],
)
def test_a_check_that_already_failed_does_not_hide_another_failure(after, kinds):
    old, new = (with_device(validation={"sweep": each}) for each in (failing("sin", untested=["tan"]), after))
    assert [found.kind for found in clparse.compare(old, new).findings] == kinds


def bare(status, untested=None):
    return Validation(status=status, advertised=status != "unsupported", untested=untested)


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        (failing("sin"), bare("crash"), ["regression"]),
        (failing("sin"), bare("crash", ["sin"]), ["unknown"]),
        (failing("sin"), replace(failing("sin"), status="crash"), ["change"]),
        (failing("sin"), bare("unsupported"), ["change"]),
        (bare("pass"), bare("crash", ["sin"]), ["regression"]),
        (bare("pass"), bare("timeout"), ["regression"]),
        (bare("pass"), bare("timeout", ["sin"]), ["unknown"]),
        (bare("pass", ["sin"]), bare("fail", ["sin"]), ["unknown"]),
        (bare("unsupported"), bare("pass", ["sin"]), ["improvement"]),
        (bare("crash"), bare("pass", ["sin"]), ["improvement"]),
    ],
)
def test_a_check_that_names_no_failing_case_regresses_only_where_cases_had_passed(before, after, kinds):
    old, new = (with_device(validation={"sweep": each}) for each in (before, after))
    assert [found.kind for found in clparse.compare(old, new).findings] == kinds


def test_lost_image_formats_are_named_together(pocl, faulty):
    old, new, unknown = (
        live(each, "--no-validate")[1] for each in (pocl, faulty("no-half-writes"), faulty("failed-formats"))
    )

    def told(*reports):
        return [(each.kind, each.message) for each in clparse.compare(*reports).findings if "format" in each.message]

    uses = "(write 1D, 1D array, 1D buffer, 2D, 2D array, 3D)"
    assert told(old, new) == [("regression", f"3 image formats lost {uses}: CL_A, CL_R, CL_RGBA with CL_HALF_FLOAT")]
    assert "image-formats-lost" in [found.rule for found in clparse.compare(old, new).findings]
    assert [kind for kind, _ in told(new, old)] == ["improvement"]
    assert [kind for kind, _ in told(old, unknown)] == ["unknown"]
    assert not told(old, clparse.load(FIXTURES / "pocl-3.1/clinfo.txt"))


def test_a_case_that_the_baseline_did_not_reach_is_no_regression():
    partial = Validation(status="pass", advertised=True, untested=["tan"])
    old, *new = (with_device(validation={"sweep": each}) for each in (partial, failing("tan"), failing("sin")))
    assert [clparse.compare(old, each).verdict for each in new] == ["pass", "fail"]
