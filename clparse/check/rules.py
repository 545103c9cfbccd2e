"""The rules of `check`: what each means, the likely cause, what to try, and where that is documented."""

from typing import Any

from clparse.model.findings import Finding, Rule

_ROCM = "https://github.com/ROCm/legacy-rocm-build/issues/"
_INTEL = "https://github.com/intel/compute-runtime/issues/"
_SPEC = "https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clGetDeviceInfo"
_REPORT_IT = "Do not size work by this figure. Try a newer driver, and report it if it stays."
_FIND_THE_CAUSE = "Give `clparse check` the whole report. It names the cause, or the commands that would show it."
_NOT_CONFORMANT = "Programs written to the specification may assume it without asking."

_RULES = [
    Rule(
        "no-platforms",
        "error",
        "The OpenCL loader found no driver.",
        "No driver is installed, its .icd file is missing, or the driver found no GPU that it supports.",
        _FIND_THE_CAUSE,
        f"{_INTEL}773",
        symptom=True,
    ),
    Rule(
        "no-devices",
        "error",
        "There are platforms, and none of them has a device.",
        "The driver loaded but cannot reach a GPU that it supports.",
        _FIND_THE_CAUSE,
        f"{_ROCM}1826",
        symptom=True,
    ),
    Rule(
        "call-failed",
        "error",
        "A program's OpenCL call failed.",
        "The fault may be the program's, the driver's or the GPU's.",
        "`clparse explain` says what the error's name means. Look at `dmesg` for a hang or a reset.",
        _SPEC,
        symptom=True,
    ),
    Rule(
        "setup-broken",
        "error",
        "A line shows a fault in the set-up, though no log here shows its effect.",
        "The cause is named beside the findings.",
        symptom=True,
    ),
    Rule(
        "setup-in-doubt",
        "warning",
        "Something suggests that the GPU is not being used, and nothing proves it.",
        "Any likely cause is named beside the findings.",
        inconclusive=True,
        symptom=True,
    ),
    Rule(
        "gpu-not-offered",
        "warning",
        "lspci shows a GPU that no platform offers.",
        "Its OpenCL driver is not installed, is not loaded, cannot use it or is told to hide it.",
        "Ignore it unless you meant to compute on that GPU.",
    ),
    Rule(
        "empty-platform",
        "note",
        "One platform has no device, though another has.",
        "Its driver is installed without hardware for it, or cannot reach that hardware.",
        "Ignore it unless a device is missing.",
        f"{_ROCM}1826",
    ),
    Rule(
        "kernel-build-failed",
        "error",
        "A test kernel does not build.",
        "The device is listed, but its compiler cannot build even a trivial kernel.",
        "Read the build log, and try another driver for this device.",
        "https://github.com/Oblomov/clinfo/issues/63",
        symptom=True,
        priority=50,
    ),
    Rule(
        "duplicate-icd",
        "warning",
        "One runtime lists the same device on two platforms.",
        "Two .icd files name the same driver. darktable 4.6 turns OpenCL off when it sees this.",
        "Remove the extra file from the vendors folder, or the extra registry entry on Windows.",
        "https://github.com/darktable-org/darktable/issues/16028",
    ),
    Rule(
        "llvm-options-twice",
        "error",
        "LLVM aborted because its options were registered twice.",
        "Two drivers, often PoCL and Mesa, load the same LLVM into one process.",
        "Remove one of them, or point OCL_ICD_VENDORS at a folder that holds only one .icd file.",
        "https://github.com/pocl/pocl/issues/474",
        symptom=True,
    ),
    Rule(
        "run-aborted",
        "error",
        "The tool crashed, was interrupted or stopped with an error.",
        "A driver failed while it was being asked, so devices after that point are not shown.",
        "Run `clparse live`, which asks each driver in a process of its own, and look at `dmesg`.",
        f"{_ROCM}5970",
        symptom=True,
    ),
    Rule(
        "run-hung",
        "warning",
        "The log stops just where the tool builds its test kernel.",
        "Unless the paste was cut there, the driver hung or died when it was first asked to do work.",
        "Run `clparse live`, which gives up on a driver that hangs, and look at `dmesg`.",
        "https://github.com/Oblomov/clinfo/blob/master/src/clinfo.c",
        symptom=True,
    ),
    Rule(
        "logs-disagree",
        "warning",
        "One log on the page reports no platform, and another shows a device. The verdict is inconclusive.",
        "The line is a quotation, or is from another time, user or clinfo.",
        "Choose a log with --log.",
        inconclusive=True,
        symptom=True,
    ),
    Rule(
        "deprecated-runtime",
        "note",
        "The device is on a runtime that is no longer developed.",
        "Clover and Beignet get no fixes, and many applications refuse them.",
        "Move from Clover to rusticl or ROCm, and from Beignet to Intel's compute runtime.",
        "https://github.com/NixOS/nixpkgs/issues/235023",
    ),
    Rule(
        "device-unavailable",
        "warning",
        "The driver lists the device as not available. It is an error if CUDA prohibits every device.",
        "Another process holds it exclusively, or it was lost.",
        "Stop what is using it, or reload the driver.",
        _SPEC,
    ),
    Rule(
        "check-unconfirmed",
        "warning",
        "A short `--timeout` or a `ulimit` may have stopped a check. The verdict is inconclusive.",
        "A sound driver would be stopped too.",
        "Run it again without that limit.",
        inconclusive=True,
    ),
    Rule(
        "validation-failed",
        "error",
        "An advertised feature failed its kernel, or the driver crashed or hung in one.",
        "The driver does not do what it claims.",
        "Avoid the feature on this driver, and report the result to its vendor.",
        "https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_C.html",
    ),
    Rule(
        "fp64-vendor-only",
        "note",
        "Doubles are offered through cl_amd_fp64, and not cl_khr_fp64.",
        "Doubles work, but AMD does not promise Khronos's accuracy, and programs that test for cl_khr_fp64 see none.",
        "Test for either extension, and use `#pragma OPENCL EXTENSION cl_amd_fp64 : enable`.",
        "https://registry.khronos.org/OpenCL/extensions/amd/cl_amd_fp64.txt",
    ),
    Rule(
        "implausible-memory",
        "warning",
        "A GPU reports far more or far less memory than it can have.",
        "The driver gives a placeholder or the size of its address space.",
        _REPORT_IT,
        f"{_INTEL}624",
    ),
    Rule(
        "implausible-allocation",
        "warning",
        "The largest allocation exceeds the device's memory.",
        "One of the two figures is wrong.",
        "Allocate no more than the global memory size.",
        _SPEC,
    ),
    Rule(
        "implausible-clock",
        "warning",
        "The clock is too low or too high to be real.",
        "The driver gives a placeholder. Programs that estimate speed from it, such as BOINC, misjudge the device.",
        _REPORT_IT,
        "https://github.com/BOINC/boinc/pull/6997",
    ),
    Rule(
        "implausible-compute-units",
        "warning",
        "The number of compute units cannot be real.",
        "The driver gives a placeholder.",
        _REPORT_IT,
        "https://github.com/BOINC/boinc/issues/2988",
    ),
    Rule(
        "zero-cache",
        "warning",
        "A CPU has a cache, whose size or line is reported as 0 bytes.",
        "The driver did not recognise the CPU. The cache itself is there and works.",
        "Do not size work by these figures: ask the operating system, or try a newer driver.",
        _SPEC,
    ),
    Rule(
        "spec-minimum",
        "warning",
        "A limit is below the minimum for the version and profile that the device claims.",
        _NOT_CONFORMANT,
        "Query the limit and do not assume the minimum.",
        _SPEC,
    ),
    Rule(
        "spec-missing-feature",
        "warning",
        "An extension or flag that the claimed version requires is not listed.",
        _NOT_CONFORMANT,
        "Test for the feature and do not infer it from the version.",
        _SPEC,
    ),
    Rule(
        "spec-inconsistent",
        "warning",
        "Two answers contradict each other.",
        "Programs will believe one or the other, depending on which they ask.",
        "Run `clparse live` to see what the device really does.",
        _SPEC,
    ),
    Rule(
        "node-lost",
        "error",
        "A node of a fleet was named, and gave no log.",
        "Nothing is known of its devices.",
        "Run clinfo on that node by itself. If the node is known to be down, add a waiver whose `item` is its name.",
        priority=90,
    ),
    Rule(
        "node-cut",
        "warning",
        "A node's log stops before its end, or so little is left that it shows no device. The verdict is inconclusive.",
        "The run timed out or was killed, the connection broke, or the file is cut. The rest may hold a fault.",
        "Run clinfo on that node by itself.",
        inconclusive=True,
    ),
    Rule("requirement-met", "note", "A device meets every requirement.", "", always_gated=True),
    Rule(
        "requirement-unmet",
        "error",
        "No device meets every requirement.",
        "The driver or the GPU lacks what is asked.",
        always_gated=True,
    ),
    Rule(
        "requirement-unknown",
        "warning",
        "The log does not show what a requirement asks about. The verdict is inconclusive.",
        "The log is a fragment or contradicts itself, or its tool does not print that property.",
        "Use a whole log of a recent clinfo, or --live.",
        inconclusive=True,
        always_gated=True,
    ),
    Rule(
        "requirement-caveat",
        "note",
        "The application has a caveat. If the device must be switched on or forced, the verdict is inconclusive.",
        "It warns, turns a part of itself off, or skips the device until it is told otherwise.",
        always_gated=True,
    ),
]
RULES = {rule.id: rule for rule in _RULES}


def diagnosis(rule_id: str, message: str, **fields: Any) -> Finding:
    """Make a finding of one of `check`'s rules, with the rule's severity and texts."""
    rule = RULES[rule_id]
    general: dict[str, Any] = {"why": rule.why or None, "advice": rule.advice or None, "source": rule.source or None}
    general["kind"] = "unknown" if rule_id in ("requirement-unknown", "setup-in-doubt") else "diagnosis"
    return Finding(rule=rule_id, severity=rule.severity, message=message, **(general | fields))
