"""A value counts only where the log bears it out."""

import re
import textwrap

import pytest
from carriers import collapsed, false_findings, wrong_values
from support import H100, H100_AMD, POCL, clean, device, edited, report, reports_of, rules, text_of

import clparse

H100_JSON, MULTI_AMD = "nvidia-h100/clinfo.json", "multi-platform/amd.txt"
KERNEL_MULTIPLE = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"


def folded(line, width):
    return re.findall(f".{{1,{width}}}", line.expandtabs()) or [""]


def in_an_editor(text, width=56):
    """With a gutter of line numbers, which the rest of a wrapped line lacks."""
    lines = enumerate(text.splitlines(), 1)
    return "".join(f"{number:3} " + "\n    ".join(folded(line, width)) + "\n" for number, line in lines)


def in_a_pane(text):
    return "".join(f"    \u2502{row}\n" for line in text.splitlines() for row in folded(line, 71))


def indented_and_wrapped(text):
    rows = (row for line in text.splitlines() for row in textwrap.wrap(line, 62, break_long_words=False))
    return "".join(f"{' ' * 15}{row}\n" for row in rows)


def narrowed(text):
    return "".join(f"{line.expandtabs()[:55]}\n" for line in text.splitlines())


def in_datagrams(text):
    """All on one line, and then split in the middle of a number."""
    flowed = " ".join(text.split())
    at = flowed.index("Max work group size: ") + 23
    return f"{flowed[:at]}\n<13>1 gpu01 clinfo {flowed[at:]}\n"


def interrupted_before(word, by):
    return lambda text: re.sub(rf"(?m)^(?= +{word})", by, text, count=1)


def pasted_twice(text):
    lines = text.splitlines(keepends=True)
    at = next(row for row, line in enumerate(lines) if "Device Name" in line)
    return "".join(lines[: at + 9] + lines[at - 1 :])


CASES = {
    "typeset signs": (POCL, lambda text: text.replace("The pocl project", "The pocl\xae project")),
    "ligatures": ("pocl-5.0/clinfo.json", lambda text: text.replace("fl", "\ufb02").replace("fi", "\ufb01")),
    "a tag inside a name": (H100_JSON, lambda text: text.replace("cl_khr_fp64 ", "cl_kh[1,0]<stdout>:r_fp64 ")),
    "JSON in several messages": (H100_JSON, lambda text: "\n\nkai 10:12\n".join(folded(text, 4096))),
    "a lost space": (H100_JSON, lambda text: text.replace('"OpenCL C" :', '"OpenCLC" :', 1)),
    "lost semicolons": (POCL, lambda text: text.replace(";", "")),
    "lost characters": (H100_AMD, lambda text: text.replace("cl_khr_byte_addressable_store", "cl_khr_bytore")),
    "the last cell overwritten": (H100_AMD, lambda text: re.sub(r"(_base_atomi)cs .*(.)", r"\1\2", text)),
    "a message for a value": (
        H100,
        lambda text: text.replace("580.178.04", "DRM_IOCTL failed: Invalid\nradeon: no\n580.178.04"),
    ),
    "a key that was pressed": (H100_AMD, lambda text: text.replace("NVIDIA H100", "^[[ANVIDIA H100")),
    "an editor's gutter": (H100_AMD, in_an_editor),
    "an editor's gutter, in columns": (H100, in_an_editor),
    "a pane's border": (MULTI_AMD, in_a_pane),
    "a hanging indent": (POCL, indented_and_wrapped),
    "a narrow window, collapsed": (H100_AMD, lambda text: collapsed(narrowed(text))),
    "a prefix that is a type's name": (POCL, lambda text: re.sub(r"(?m)^(?=.)", "gpu ", collapsed(text))),
    "datagrams": (H100_AMD, in_datagrams),
    "a remark inside a list": (
        H100,
        interrupted_before("__opencl_c_int64", "\nThis part looks fine.\n\nkai\n\n1\n2\n"),
    ),
    "a cut inside a list": (H100, lambda text: text[: text.index("__opencl_c_int64")] + "\n\n[end of message]\n"),
    "lines dropped here and there": (
        H100,
        lambda text: re.sub(r"(?m)^ +__opencl_c_int64.*\n|.*\n(?=Number of d)", "", text),
    ),
    "a stretch pasted twice": (H100, pasted_twice),
}


@pytest.mark.parametrize("case", CASES)
def test_harm_that_leaves_a_trace_gives_no_wrong_answer(case):
    log, harm = CASES[case]
    text = harm(text_of(log))
    found = reports_of(text)
    assert text != text_of(log) and found
    assert wrong_values(found, [clean(log)]) + false_findings(found, clean(log)) == []


@pytest.mark.parametrize("log", [H100, H100_AMD])
def test_a_compilers_warning_is_neither_the_kernels_figure_nor_a_failed_build(log):
    text = re.sub(r"(multiple(?::| \(kernel\))\s+)", r"\g<1>1 warning generated.\n", text_of(log))
    assert KERNEL_MULTIPLE not in {*device(text).failed, *device(text).properties}
    assert clparse.compare(clean(log), report(text)).verdict != "fail"


def test_a_debian_version_survives_a_paste():
    version = "23.2.1-1ubuntu3.1~22.04.2"
    assert device(collapsed(edited(POCL, {"Driver Version": version}))).text("CL_DRIVER_VERSION") == version


@pytest.mark.parametrize("name", ["cl_khr_cooperative_matrix", "cl_acme_printf", "cl_khr_int4", "cl_amd_media_ops3"])
def test_an_extension_that_is_merely_new_is_believed(name):
    text = text_of(H100_AMD).replace("cl_khr_fp64", f"cl_khr_fp64 {name}")
    assert device(text).has("CL_DEVICE_EXTENSIONS", name) and not device(text).ambiguous


def test_a_list_whose_names_were_only_run_together_has_lost_none():
    log = "pocl-3.1/clinfo-2.1.txt"
    assert clparse.compare(clean(log), report(text_of(log).replace(";", ""))).verdict == "inconclusive"
    assert clparse.compare(clean(log), report(text_of(log).replace("pocl.add.i8;", ""))).verdict == "fail"


@pytest.mark.parametrize("message", ["sh: 1: ld: Permission denied", "LLVM: out of memory"])
def test_a_message_that_no_figure_follows_is_a_failed_build_in_any_words(message):
    text = edited(H100, {"Preferred work group size multiple (kernel)": message})
    assert rules(clparse.compare(clean(H100), report(text)), "regression") == ["kernel-build-failed"]


def test_a_bar_that_ends_a_list_of_flags_is_no_tables_border():
    log = "pocl-3.1/raw.txt"
    text = collapsed(re.sub(r"(CL_FP_DENORM \|).*", r"\1", text_of(log)))
    assert wrong_values(reports_of(text), [clean(log)]) == []


def test_a_stretch_that_was_pasted_twice_hides_no_other_devices_loss():
    result = clparse.compare(report(pasted_twice(text_of("multi-platform/clinfo.txt"))), clean(H100))
    assert "device-removed" in rules(result, "regression")


def test_unreadable_values_of_one_length_are_no_crop_beside_longer_lines():
    text = edited(H100, {"Device Type": "Quantum-01", "Local memory type": "Quantum-02"})
    assert device(text).text("CL_DRIVER_VERSION") == "580.178.04"
