"""Text that looks like a loss or a fault, and shows none."""

import re

import pytest
from support import FIXTURES, H100, H100_AMD, POCL, device, edited, report, rules, run, text_of, write

import clparse


def regressions(log, text):
    return [
        rule for new in clparse.loads(text) for rule in rules(clparse.compare(report(text_of(log)), new), "regression")
    ]


@pytest.mark.parametrize("pattern", ["Device", "(?i)device", "(?i)name|version", "Device Name|fp64", "(?i)name|ext"])
@pytest.mark.parametrize("log", [POCL, H100, "pocl-3.1/raw.txt"])
def test_a_grep_is_no_regression(log, pattern):
    lines = [line for line in text_of(log).splitlines(keepends=True) if re.search(pattern, line, re.I * ("raw" in log))]
    assert regressions(log, "".join(lines)) == []


def test_a_grep_of_a_list_leaves_it_unknown():
    found = device("".join(line for line in text_of(H100).splitlines(keepends=True) if line.startswith("  Device ")))
    assert "CL_DEVICE_OPENCL_C_FEATURES" in found.ambiguous
    assert found.has("CL_DEVICE_EXTENSIONS", "cl_khr_fp64")


@pytest.mark.parametrize("mark", ["<snip>", "etc.", "(and 20 more)", "[truncated]", "and so on", "..."])
def test_a_list_that_says_it_goes_on_is_unknown(mark):
    found = device(edited(H100_AMD, {"Extensions": f"cl_khr_icd {mark}"}))
    assert "CL_DEVICE_EXTENSIONS" in found.ambiguous


def test_a_cropped_extension_line_yields_to_the_list_with_versions():
    assert regressions(H100, edited(H100, {"Device Extensions": "cl_khr_global_int32_base_atomics"})) == []


def test_a_reply_does_not_complete_a_cut_log():
    cut = text_of(H100).partition("  Preferred / native")[0]
    first, second = clparse.loads(f"{cut}\nMine says\n  Global memory size     4096\n  Image support     No\n")
    assert [each.devices[0].number("CL_DEVICE_GLOBAL_MEM_SIZE") for each in (first, second)] == [None, 4096]


@pytest.mark.parametrize("error", ["ERROR: clBuildProgram(-11)", "Segmentation fault (core dumped)"])
@pytest.mark.parametrize("lines", [20, 1000])
def test_another_programs_error_is_not_the_tools(error, lines):
    log = "\n".join(text_of(H100_AMD).splitlines()[:lines])
    assert report(f"{log}\n\nBut my own program prints:\n{error}\n").aborted is None


def test_an_old_log_that_stops_before_its_devices_settles_nothing():
    old = report(text_of(POCL).partition("Number of devices")[0])
    assert clparse.compare(old, report(text_of(H100))).verdict == "inconclusive"


def test_a_side_by_side_diff_is_refused():
    with pytest.raises(clparse.ClparseError, match="side-by-side"):
        clparse.loads("".join(f"{line[:60]}\t\t{line[:60]}\n" for line in text_of(POCL).splitlines()))


def test_ignoring_every_device_is_no_fault():
    policy = write("clparse.toml", 'ignore-devices = ["*"]')
    assert clparse.diagnose(report(text_of(H100)), policy=policy).findings == []


def test_an_unknown_that_the_policy_makes_an_error_is_no_pass():
    old, new = report(text_of(H100)), report(edited(H100, {"Max size of kernel argument": "<get: error -30>"}))
    policy = write("clparse.toml", '[severity]\nvalue-unknown = "error"')
    assert [clparse.compare(old, new, policy=each).verdict for each in (None, policy)] == ["pass", "inconclusive"]


def test_a_misspelt_device_type_is_bad_usage():
    assert run("check", FIXTURES / H100, "--require", "type=gpuu").returncode == 2


def test_cuda_that_cannot_start_has_lost_its_devices():
    broken = "cudaGetDeviceCount returned 35\n-> CUDA driver version is insufficient\nResult = FAIL\n"
    assert regressions("nvidia-h100/devicequery.txt", broken) == ["device-removed"]


@pytest.mark.parametrize("width", [80, 120])
@pytest.mark.parametrize(("log", "mark"), [(H100, ""), (H100, "..."), ("pocl-3.1/raw.txt", "...")])
def test_cropped_lines_are_no_regression(log, mark, width):
    lines = [line[: width - len(mark)] + mark if len(line) > width else line for line in text_of(log).splitlines()]
    assert regressions(log, "\n".join(lines) + "\n") == []


def test_rich_text_is_refused():
    with pytest.raises(clparse.ClparseError, match="RTF"):
        clparse.loads("{\\rtf1 " + text_of(POCL).replace("\n", "\\par\n"))
