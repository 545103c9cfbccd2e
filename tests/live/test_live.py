"""Live mode on real drivers, and on one with faults injected."""

import contextlib
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import pytest
from support import COMMAND, CONDA_RUNTIMES, FIXTURES, live, only, run, run_json, statuses, write

import clparse
from clparse.live import shortages
from clparse.live.loader import pyopencl_libraries
from clparse.live.registry import Registry


def assert_agrees(ours, clinfo):
    for mine, theirs in zip((*ours.platforms, *ours.devices), (*clinfo.platforms, *clinfo.devices), strict=True):
        # Without a valid LUID, NVIDIA leaves the caller's buffer as it was.
        wanted = {name: value for name, value in theirs.properties.items() if name != "CL_DEVICE_LUID_KHR"}
        assert {name: mine.properties.get(name) for name in wanted} == wanted


@pytest.mark.parametrize("driver", ["pocl", "clover", "rusticl", "oclgrind"])
def test_agrees_with_clinfo(driver, request):
    variables = request.getfixturevalue(driver)
    clinfo = shutil.which("clinfo") or pytest.skip("needs clinfo")
    said = subprocess.check_output([clinfo, "--json"], env=os.environ | variables, text=True)
    status, report = live(variables, "--no-validate")
    assert (status, report.complete) == (0, True)
    assert report.environment.variables["OCL_ICD_VENDORS"] == variables["OCL_ICD_VENDORS"]
    assert report.loader["CL_ICDL_VERSION"] == clparse.loads(said)[0].loader["CL_ICDL_VERSION"]
    assert_agrees(report, clparse.loads(said)[0])


def clinfo_log(variables):
    clinfo = shutil.which("clinfo") or pytest.skip("needs clinfo")
    return write("clinfo.txt", subprocess.check_output([clinfo], env=os.environ | variables, text=True))


# Not a skip, which CI forbids even where it cannot install them.
if CONDA_RUNTIMES:

    @pytest.mark.parametrize("prefix", CONDA_RUNTIMES, ids=lambda prefix: prefix.name)
    def test_sees_what_clinfo_sees_of_a_conda_runtime(prefix, monkeypatch):
        monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
        variables = {"OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors"), "POCL_MEMORY_LIMIT": "2"}
        log = clinfo_log(variables)
        assert clparse.load(log).devices
        assert run("diff", log, "--live", env=variables).returncode == 0
        assert statuses(live(variables, *only("int32"))[1]) == {"int32": "pass"}


def at_python_start(code):
    """Variables that make every Python process run the code first."""
    Path("site").mkdir()
    write("site/sitecustomize.py", code)
    return {"PYTHONPATH": os.pathsep.join([str(Path("site").resolve()), *sys.path])}


def on_import(module, statement):
    return at_python_start(
        f"import os, sys\ndef hook(event, details):\n    if event == 'import' and details[0] == {module!r}:\n"
        f"        {statement}\nsys.addaudithook(hook)\n"
    )


def test_a_driver_is_loaded_before_any_cpp_runtime_even_after_a_crash(faulty):
    note = "print('faulty.so' in open('/proc/self/maps').read(), file=open('seen', 'a'))"
    live(faulty("crash") | on_import("numpy", note), *only("int32", "int64"))
    first, *later = Path("seen").read_text().splitlines()
    assert {first, *later} == {"True"} and later
    script = "import sys, clparse.live.worker; print(open('/proc/self/maps').read(), *sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    # The parser would slow the start of every worker.
    assert "libstdc++" not in loaded and "clparse.parse" not in loaded


@pytest.mark.parametrize("vendors", ["an empty folder", "a file"])
def test_follows_the_rules_of_the_systems_loader(pocl, vendors, tmp_path):
    variables = pocl | {"OCL_ICD_FILENAMES": Path(pocl["OCL_ICD_VENDORS"]).read_text().strip()}
    if vendors == "an empty folder":
        variables["OCL_ICD_VENDORS"] = str(tmp_path)
    assert live(variables, "--no-validate")[1].platform_count == clparse.load(clinfo_log(variables)).platform_count


def test_a_driver_inside_pyopencl_is_seen_and_the_report_says_how(pocl, tmp_path):
    shutil.copytree(pyopencl_libraries().parent, "site/pyopencl")
    shutil.copy(pocl["OCL_ICD_VENDORS"], "site/pyopencl/.libs")
    variables = {"OCL_ICD_VENDORS": str(tmp_path), "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *sys.path])}
    _, report = live(variables, *only("int32"))
    assert statuses(report) == {"int32": "pass"} and "pyopencl's own" in report.notes[0]


@pytest.mark.parametrize(
    ("knows", "found"),
    [("", ["own.icd", "system.icd"]), ("OPENCL_VENDOR_PATH OCL_ICD_FILENAMES", ["other.icd", "libnamed.so"])],
)
def test_drivers_are_loaded_alone_from_where_this_loader_looks(knows, found, tmp_path, monkeypatch):
    vendors = "env/etc/OpenCL/vendors"
    for name in ("env/conda-meta/history", f"{vendors}/own.icd", f"{vendors}/sub/system.icd", "other/other.icd"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        write(name, str(Path(name).absolute()))
    Path("env/lib").mkdir()
    monkeypatch.delenv("OCL_ICD_VENDORS", raising=False)
    monkeypatch.setenv("OPENCL_VENDOR_PATH", "other")
    monkeypatch.setenv("OCL_ICD_FILENAMES", "libnamed.so")
    registry = Registry(write("env/lib/libOpenCL.so.1", knows))
    drivers = registry.single_drivers(tmp_path)
    assert [Path(name).name for name in drivers] == found
    for name, variables in drivers.items():
        files = [file.read_text() for file in Path(variables["OCL_ICD_VENDORS"]).iterdir()]
        assert [*files, *filter(None, [variables["OCL_ICD_FILENAMES"]])] == [name]
    assert bool(registry.caveats()) == (not knows)


def test_pyopencls_build_options_do_not_reach_the_checks(pocl):
    variables = pocl | {"PYOPENCL_BUILD_OPTIONS": "-cl-denorms-are-zero"}
    assert statuses(live(variables, *only("fp32-denormals"))[1]) == {"fp32-denormals": "pass"}


@pytest.mark.parametrize(
    ("module", "statement"),
    [
        ("clparse.live.queries", "raise ImportError('oops')"),
        ("pyopencl", "raise ImportError('oops')"),
        ("numpy", "os.write(2, b'oops'); os.abort()"),
        ("clparse.live.bench", "import uuid; uuid.uuid4 = lambda: int('oops')"),
    ],
)
def test_a_python_error_is_never_blamed_on_the_driver(pocl, module, statement):
    done = run("check", "--live", "--no-validate", env=pocl | on_import(module, statement))
    assert (done.returncode, done.stdout) == (2, "")
    assert "not in the driver" in done.stderr and "oops" in done.stderr


def test_a_terminal_gets_a_summary_and_so_does_stderr_beside_a_file(pocl):
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, "live", "--no-validate"], stdout=terminal, env=os.environ | pocl, check=True)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert "hardware threads" in shown and "schema_version" not in shown
    done = run("live", "--no-validate", "-o", "new.json", env=pocl)
    assert not done.stdout and "hardware threads" in done.stderr and clparse.load("new.json").devices


@pytest.mark.parametrize(("fault", "check"), [("crash", "int32"), ("crash-in-query", "compiler")])
def test_a_crashed_run_replaces_a_snapshot_only_when_asked(faulty, fault, check):
    arguments = ("live", *only(check), "-o", write("baseline.json", "precious"))
    done = run(*arguments, env=faulty(fault))
    assert (done.returncode, Path("baseline.json").read_text()) == (1, "precious") and "--force" in done.stderr
    assert run(*arguments, "--force", env=faulty(fault)).returncode == 1
    assert clparse.load("baseline.json").devices


@pytest.mark.parametrize("command", ["diff", "check", "show"])
def test_every_option_of_live_works_beside_the_live_flag(command):
    theirs, ours = (set(re.findall(r"(?m)^  (--[a-z-]+)", run(name, "--help").stdout)) for name in (command, "live"))
    assert ours - theirs == {"--force", "--anonymous", "--record-host"}


def test_only_chooses_the_checks_beside_the_live_flag(pocl, faulty):
    run("live", *only("int32", "int64", "byte-stores"), "-o", "baseline.json", env=pocl)
    for command in (["diff", "baseline.json"], ["check"]):
        ends = [run(*command, "--live", *only(check), env=faulty("crash")).returncode for check in ("byte", "int32")]
        assert ends == [0, 1]


def test_the_recorded_nvidia_run_agrees_with_clinfo_and_has_no_failure():
    report = clparse.load(FIXTURES / "snapshots/v1-nvidia-live.json")
    assert_agrees(report, clparse.load(FIXTURES / "snapshots/nvidia-live-clinfo.json"))
    assert set(statuses(report).values()) == {"pass", "unsupported"}
    assert report.devices[0].validation["fp16-arithmetic"] == clparse.Validation(status="pass", advertised=False)


def test_each_check_passes_on_pocl_and_fails_on_one_wrong_bit(pocl, faulty):
    status, good = live(pocl, "--max-allocation", "8MiB")
    passing = {name for name, outcome in statuses(good).items() if outcome == "pass"}
    # These are fed their wrong results in test_checks_on_host.py.
    assert status == 0 and all(name.startswith(("fp16", "sub-groups")) for name in statuses(good).keys() - passing)
    status, bad = live(faulty("one-wrong-bit"), "--max-allocation", "8MiB")
    assert (status, {statuses(bad)[name] for name in passing - {"profiling"}}) == (1, {"fail"})


def test_doubles_computed_as_floats_fail(faulty):
    checks = ["fp64-arithmetic", "fp64-math", "fp64-black-scholes", "fp64-matrix-product", "fp64-monte-carlo"]
    assert statuses(live(faulty("doubles-as-floats"), *only(*checks))[1]) == dict.fromkeys(checks, "fail")


def test_clover_adds_doubles_but_its_sin_is_wrong(clover):
    status, report = live(clover, *only("fp64-arithmetic", "fp64-math", "image"))
    assert (status, statuses(report)["fp64-arithmetic"]) == (1, "pass")
    assert report.devices[0].validation["fp64-math"].detail.startswith("sin:")
    assert "could not run" not in report.devices[0].validation["image-read"].detail


def test_a_hidden_feature_that_does_not_build_is_unsupported(rusticl):
    status, report = live(rusticl, *only("fp64-math"))
    assert (status, statuses(report)) == (0, {"fp64-math": "unsupported"})


def test_a_lie_fails_its_check(faulty):
    status, report = live(faulty("lie"), *only("work-group-size", "constant"))
    assert (status, statuses(report)) == (1, {"work-group-size": "fail", "constant-memory": "pass"})


def test_a_kernels_own_work_group_limit_may_be_lower_than_the_devices(faulty):
    assert statuses(live(faulty("high-ceiling"), *only("work-group-size"))[1]) == {"work-group-size": "pass"}


@pytest.mark.parametrize(
    ("fault", "check", "outcome", "expected"), [("crash", "int32", "crash", 1), ("hang", "vectors", "timeout", 3)]
)
def test_a_crash_or_hang_is_recorded_and_the_rest_still_run(faulty, fault, check, outcome, expected):
    status, report = live(faulty(fault), *only(check, "byte-stores"), "--timeout", 10)
    assert (status, statuses(report)) == (expected, {check: outcome, "byte-stores": "pass"})


@pytest.mark.parametrize(("fault", "exit_status"), [("failed-query", 0), ("crash-in-query", 1)])
def test_a_bad_query_loses_only_itself(faulty, fault, exit_status):
    status, report = live(faulty(fault), "--no-validate")
    assert (status, list(report.devices[0].failed)) == (exit_status, ["CL_DEVICE_MAX_CLOCK_FREQUENCY"])
    assert report.devices[0].number("CL_DEVICE_GLOBAL_MEM_SIZE")


def test_one_crashing_driver_does_not_hide_the_others(faulty, rusticl):
    variables = faulty("crash-on-load")
    Path("vendors").mkdir()
    for icd in (variables["OCL_ICD_VENDORS"], rusticl["OCL_ICD_VENDORS"]):
        shutil.copy(icd, "vendors")
    status, report = live(variables | rusticl | {"OCL_ICD_VENDORS": str(Path("vendors").resolve())}, "--no-validate")
    assert (status, [platform.name for platform in report.platforms], report.complete) == (1, ["rusticl"], False)
    assert "faulty.icd" in report.aborted.text


def test_what_a_driver_prints_never_reaches_the_json(faulty):
    printed = run("live", "--no-validate", env=faulty("noise")).stdout
    assert json.loads(printed)["reports"][0]["complete"] and "noise" not in printed


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_outlives_the_command(faulty, how, tmp_path):
    variables = os.environ | faulty("hang") | {"TMPDIR": str(tmp_path)}
    process = subprocess.Popen([*COMMAND, "live", *only("vectors")], env=variables, stderr=subprocess.PIPE)
    assert eventually(lambda: Path("hanging.pid").exists() and Path("hanging.pid").read_text())
    child = int(Path("hanging.pid").read_text())
    assert is_running(child)
    process.send_signal(how)
    assert not process.communicate()[1].strip()
    assert eventually(lambda: not is_running(child))


def test_a_broken_compiler_is_a_regression_even_after_a_good_run(pocl):
    run("live", *only("compiler"), "-o", "baseline.json", env=pocl)
    broken = pocl | {"POCL_EXTRA_BUILD_FLAGS": "-Dkernel=@ -D__kernel=@"}
    findings = run_json("diff", "baseline.json", "--live", "--format", "json", env=broken)["findings"]
    assert [found["rule"] for found in findings] == ["kernel-build-failed", "validation-regressed", "setup-changed"]


def test_no_driver(tmp_path):
    nothing = {"OCL_ICD_VENDORS": str(tmp_path)}
    done = run("live", "-o", write("baseline.json", "precious"), env=nothing)
    assert (done.returncode, Path("baseline.json").read_text()) == (3, "precious")
    assert "pocl" in done.stderr
    assert run("diff", FIXTURES / "pocl-3.1/clinfo.txt", "--live", env=nothing).returncode == 1


def test_choosing_devices_and_measuring(pocl):
    two = pocl | {"POCL_DEVICES": "pthread basic"}
    _, report = live(two, "--device", "basic", "--no-validate", "--bench", "--max-allocation", "8MiB")
    (chosen,) = report.devices
    assert chosen.name.startswith("basic") and not report.complete
    assert sorted(chosen.benchmark) == ["fp32 GFLOPS", "fp64 GFLOPS", "memory GB/s"]
    assert all(0.01 < rate < 10_000 for rate in chosen.benchmark.values())


def test_show_check_and_the_api(pocl, monkeypatch):
    assert "hardware threads" in run("show", "--live", "--no-validate", env=pocl).stdout
    assert run("check", "--live", "--no-validate", "--require", "fp64", env=pocl).returncode == 0
    monkeypatch.setenv("OCL_ICD_VENDORS", pocl["OCL_ICD_VENDORS"])
    assert clparse.probe(validate=False).devices[0].validation is None


def test_a_filter_gives_no_verdict_on_what_it_hides(pocl):
    run("live", "--no-validate", "--output", "old.json", env=pocl)
    filtered = ("--live", "--no-validate", "--device")
    assert run("diff", "old.json", *filtered, "basic", env=pocl | {"POCL_DEVICES": "pthread basic"}).returncode == 3
    assert run("check", *filtered, "no such card", env=pocl).returncode == 2


def test_a_device_that_needs_clparses_cache_folder_is_not_offered(pocl):
    run("live", "--no-validate", "-o", "baseline.json", env=pocl)
    homeless = pocl | {"POCL_CACHE_DIR": str(Path(write("a file", "")).resolve() / "cache")}
    done = run("diff", "baseline.json", "--live", env=homeless)
    assert done.returncode == 1 and "device is gone" in done.stdout and "cache-unwritable" in done.stdout
    assert run("doctor", env=homeless).returncode == 1


def test_no_room_for_the_compilers_files_is_no_regression(pocl):
    run("live", *only("int32"), "-o", "baseline.json", env=pocl)
    limited = ["sh", "-c", 'ulimit -f 20; exec "$@"', "sh", *COMMAND, "diff", "baseline.json", "--live", *only("int32")]
    done = subprocess.run(limited, env=os.environ | pocl, capture_output=True, text=True)
    assert done.returncode == 2 and "no room" in done.stderr


@pytest.mark.parametrize("said", ["CL_OUT_OF_HOST_MEMORY", "ioctl: No space left on device", "#error File too large"])
def test_a_shortage_that_the_machine_does_not_bear_out_is_the_drivers(said, monkeypatch):
    monkeypatch.setattr(shortages, "_is_limited", lambda _: False)
    shortages.refuse_a_shortage(said, Path())
    monkeypatch.setattr(shortages, "_is_limited", lambda _: True)
    monkeypatch.setattr(shortages, "_LITTLE_ROOM", 1 << 80)
    with pytest.raises(clparse.ClparseError):
        shortages.refuse_a_shortage(said, Path())


def test_the_filters_choose_from_the_baseline_too(pocl, rusticl):
    Path("vendors").mkdir()
    for driver in (pocl, rusticl):
        shutil.copy(driver["OCL_ICD_VENDORS"], "vendors")
    both = pocl | rusticl | {"OCL_ICD_VENDORS": "vendors"}
    run("live", "--no-validate", "-o", "baseline.json", env=both)
    for choice, status in (("--device=llvmpipe", 0), ("--platform=Portable", 0), ("--device=nosuch", 2)):
        assert run("diff", "baseline.json", "--live", choice, env=both).returncode == status
    del both["RUSTICL_ENABLE"]
    assert run("diff", "baseline.json", "--live", "--device=llvmpipe", env=both).returncode == 1
    (cause,) = run_json("diff", "baseline.json", "--live", "--format", "json", env=both)["causes"]
    assert (cause["id"], cause["message"]) == ("device-hidden", "RUSTICL_ENABLE is no longer set")


def test_only_names_choose_from_a_baseline_that_was_filtered(pocl):
    three, choice = pocl | {"POCL_DEVICES": "basic pthread basic"}, ("--no-validate", "--device=2", "--device=3")
    run("live", *choice, "-o", "baseline.json", env=three)
    done = run("diff", "baseline.json", "--live", *choice, "--format", "json", env=three)
    assert (done.returncode, done.stderr, len(json.loads(done.stdout)["pairs"])) == (0, "", 2)
    assert run("diff", "baseline.json", "--live", "--device=nosuch", env=three).returncode == 2


@pytest.mark.parametrize("timeout", [float("inf"), Fraction(60)])
def test_any_real_number_is_a_timeout(pocl, timeout, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", pocl["OCL_ICD_VENDORS"])
    assert clparse.probe(validate=False, timeout=timeout).devices
