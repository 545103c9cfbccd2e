"""Faults in how OpenCL is set up on the machine."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from clparse.check.rules import diagnosis
from clparse.check.validation import validation_findings
from clparse.model.facts import DeviceFacts, Extent, Known, PlatformFacts, ReportFacts
from clparse.model.findings import Finding, Location
from clparse.model.hardware.capabilities import build_error, builds_kernels
from clparse.model.hardware.identity import addresses, is_mesa
from clparse.model.properties import KERNEL_MULTIPLE

_LLVM_TWICE = ("registered more than once", "inconsistency in registered CommandLine options")
_MISSING_LIBCLC = (r"cannot open file .\S+-(?:mesa3d|r600--|amdgcn--)\.bc", r"clc/clc\.h. file not found")
_NAMED_TWICE = {
    "why": "OCL_ICD_FILENAMES adds its drivers to those of the .icd files, so one that is in both is loaded twice.",
    "advice": "Unset OCL_ICD_FILENAMES, or take that driver out of it.",
}
_PROHIBITED = {"why": "In this mode no program can use the card.", "advice": "As root: nvidia-smi -c DEFAULT"}


def setup_faults(report: ReportFacts) -> Iterator[Finding]:
    """Yield the faults of a report as a whole: no platform, empty or repeated ones, and a run that did not finish."""
    if report.platform_list() == Known([]):
        yield diagnosis("no-platforms", "no OpenCL platform was found", location=report.locate())
    yield from _empty_platforms(report)
    yield from _duplicate_platforms(report)
    yield from _unfinished_run(report)


def _empty_platforms(report: ReportFacts) -> Iterator[Finding]:
    rule = "no-devices" if report.found_nothing else "empty-platform"
    for platform in filter(report.is_empty, report.platforms):
        message = f"platform {platform.name} has no device" if platform.name else "no device was found"
        if report.scope and report.aborted:
            message += f": {report.aborted.text}"
        location = platform.locate("CL_PLATFORM_NAME")
        yield diagnosis(rule, message, location=location)


def _duplicate_platforms(report: ReportFacts) -> Iterator[Finding]:
    """Yield each platform that repeats with the same devices. Intel gives two GPUs two platforms of one name."""
    if report.may_repeat_names:
        return
    copies: dict[str, list[PlatformFacts]] = {}
    for platform in report.platforms:
        devices = report.devices_on(platform)
        if platform.name and devices and all(device.text("CL_DEVICE_NAME") for device in devices):
            listed = [(device.name, addresses(device), device.text("CL_DRIVER_VERSION")) for device in devices]
            copies.setdefault(repr((platform.name, listed)), []).append(platform)
    wording = _NAMED_TWICE if report.variables.get("OCL_ICD_FILENAMES") else {}
    for first, *others in copies.values():
        if others:
            message = f"platform {first.name} is listed {len(others) + 1} times, with the same devices"
            yield diagnosis("duplicate-icd", message, location=others[0].locate("CL_PLATFORM_NAME"), **wording)


def _unfinished_run(report: ReportFacts) -> Iterator[Finding]:
    aborted = report.aborted
    printed = [] if report.extent is Extent.WHOLE else list(filter(None, (aborted, *report.messages)))
    if clash := _first_match(_LLVM_TWICE, [remark.text for remark in printed]):
        remark = next(each for each in printed if each.text == clash)
        yield diagnosis("llvm-options-twice", clash, location=report.locate(remark))
    elif aborted:
        found_none = report.device_list() == Known([]) and not report.ignored
        is_a_build_error = any(device.failure(KERNEL_MULTIPLE) == aborted.text for device in report.devices)
        if not (is_a_build_error or (found_none and (report.scope or "clGetDeviceIDs(-1)" in aborted.text))):
            yield diagnosis("run-aborted", f"the run stopped: {aborted.text}", location=report.locate(aborted))
    elif device := report.stopped_at_its_kernel():
        location = Location(file=report.source.name, line=report.source.last_line)
        yield diagnosis(
            "run-hung", "the log stops where the test kernel is built", device=device.name, location=location
        )


def device_faults(report: ReportFacts, device: DeviceFacts) -> Iterator[Finding]:
    """Yield what keeps a device from being used, and each check that it fails."""
    if builds_kernels(device) is False and device.known.get("CL_DEVICE_COMPILER_AVAILABLE") is not False:
        yield _build_failure(report, device)
    if device.known.get("CL_DEVICE_AVAILABLE") is False:
        yield diagnosis("device-unavailable", "the device is not available", property="CL_DEVICE_AVAILABLE")
    if _is_prohibited(device):
        found = diagnosis(
            "device-unavailable", "the compute mode is Prohibited", property="CUDA_COMPUTE_MODE", **_PROHIBITED
        )
        yield replace(found, severity="error") if all(map(_is_prohibited, report.devices)) else found
    version = device.text("CL_DEVICE_VERSION")
    if device.platform.name == "Clover" or "beignet" in version:
        message = f"{'Beignet' if 'beignet' in version else 'Clover'} is no longer developed"
        yield diagnosis("deprecated-runtime", message, property="CL_DEVICE_VERSION")
    yield from validation_findings(device)


def _is_prohibited(device: DeviceFacts) -> bool:
    return device.text("CUDA_COMPUTE_MODE").lower() == "prohibited"


def _build_failure(report: ReportFacts, device: DeviceFacts) -> Finding:
    error = build_error(device)
    # stderr lands beside the device or, when merged late, anywhere.
    printed = [error, *(remark.text for remark in (*device.remarks, *report.messages))]
    cause = {}
    if missing_file := is_mesa(device) and _first_match(_MISSING_LIBCLC, printed):
        error = missing_file
    elif "invalid source" in error:
        cause = {
            "why": "Mesa's Clover has no OpenCL C compiler for this GPU, as with nouveau: it lists the card but "
            "runs nothing.",
            "advice": "Install the GPU vendor's own driver, or a Mesa with rusticl for this GPU.",
        }
    elif "create context" in error:
        cause = {
            "why": "The driver lists the device but cannot open it, so the compiler was never reached.",
            "advice": "See whether the device is busy or out of memory, and whether you may open it.",
        }
    elif logged := next((remark.text for remark in device.remarks if "error" in remark.text.lower()), None):
        error = logged
    return diagnosis("kernel-build-failed", f"a test kernel does not build: {error}", property=KERNEL_MULTIPLE, **cause)


def _first_match(patterns: Sequence[str], lines: Sequence[str]) -> str | None:
    """Return the line that a finding should quote: the first that matches the earliest pattern."""
    return next((line for pattern in patterns for line in lines if re.search(pattern, line)), None)
