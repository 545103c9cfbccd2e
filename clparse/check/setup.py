"""Faults in how OpenCL is set up on the machine."""

from collections.abc import Iterator
from typing import NamedTuple

from clparse.check.rules import diagnosis
from clparse.hardware.capabilities import builds_kernels
from clparse.hardware.identity import addresses, is_mesa, runtime
from clparse.model import Device, Platform, Report
from clparse.model.findings import Finding, Location, locate
from clparse.properties import KERNEL_MULTIPLE


class _Cause(NamedTuple):
    why: str
    advice: str
    source: str


# By a word in the platform's name.
_NO_DEVICE_CAUSES = {
    "rusticl": _Cause(
        "rusticl offers a GPU only when its driver is switched on.",
        "Set RUSTICL_ENABLE to the driver's name, such as radeonsi or iris (1 does not work), where the program "
        "will see it.",
        "https://github.com/ilya-zlobintsev/LACT/issues/952",
    ),
    "amd accelerated": _Cause(
        "Either you may not open /dev/kfd and /dev/dri/renderD*, or ROCm has dropped the card: Polaris (RX 400 "
        "and 500) "
        "is off by default since 4.5.",
        "Join the render and video groups and log in again. For Polaris, set ROC_ENABLE_PRE_VEGA=1 and stay on "
        "ROCm 6.4 "
        "or older, or use rusticl.",
        "https://github.com/ROCm/legacy-rocm-build/issues/1864",
    ),
}
# What each tool prints last before it builds its test kernel.
_BEFORE_TEST_KERNEL = {
    "clinfo": (
        "CL_DEVICE_MAX_WORK_GROUP_SIZE",
        "CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD",
        "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
    ),
    "amd": ("CL_DEVICE_LOCAL_MEM_SIZE", "CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT"),
}


def setup_faults(report: Report) -> Iterator[Finding]:
    if report.platform_count == 0:
        yield diagnosis("no-platforms", "no OpenCL platform was found", location=locate(report))
    yield from _empty_platforms(report)
    yield from _duplicate_platforms(report)
    yield from _unfinished_run(report)


def _empty_platforms(report: Report) -> Iterator[Finding]:
    empty = [platform for platform in report.platforms if platform.device_count == 0]
    all_empty = len(empty) == len(report.platforms) >= (report.platform_count or 0)
    for platform in empty:
        cause = next((cause._asdict() for word, cause in _NO_DEVICE_CAUSES.items() if word in runtime(platform)), {})
        message = f"platform {platform.name} has no device" if platform.name else "no device was found"
        location = locate(report, platform, "CL_PLATFORM_NAME")
        yield diagnosis("no-devices" if all_empty else "empty-platform", message, location=location, **cause)


def _duplicate_platforms(report: Report) -> Iterator[Finding]:
    """Equal names are not enough: Intel gives an Arc card and the CPU's graphics a platform each."""
    copies: dict[str, list[Platform]] = {}
    for platform in report.platforms:
        if (
            platform.name
            and platform.devices
            and all("CL_DEVICE_NAME" in device.properties for device in platform.devices)
        ):
            cards = [(device.name, addresses(device), device.text("CL_DRIVER_VERSION")) for device in platform.devices]
            copies.setdefault(repr((platform.name, cards)), []).append(platform)
    # Without a count, a repeated name may be a grep's echo of the NULL-platform block.
    if report.platform_count is None and report.source.dialect != "clinfo-list":
        return
    for first, *others in copies.values():
        if others:
            message = f"platform {first.name} is listed {len(others) + 1} times, with the same devices"
            yield diagnosis("duplicate-icd", message, location=locate(report, others[0], "CL_PLATFORM_NAME"))


def _unfinished_run(report: Report) -> Iterator[Finding]:
    last = report.devices[-1] if report.devices else None
    for remark in filter(None, (report.aborted, *report.messages)):
        if "registered more than once" in remark.text and not report.complete:
            yield diagnosis(
                "llvm-options-twice", remark.text, location=Location(file=report.source.name, line=remark.line)
            )
            return
    if report.aborted:
        is_explained = "clGetDeviceIDs(-1)" in report.aborted.text and report.platform_count == 1
        if not (is_explained or (last and last.failed.get(KERNEL_MULTIPLE) == report.aborted.text)):
            location = Location(file=report.source.name, line=report.aborted.line)
            yield diagnosis("run-aborted", f"the run stopped: {report.aborted.text}", location=location)
    elif (
        last
        and last.lines
        and not last.complete
        and report.platform_count
        and not report.notes
        and len(last.lines) > 12
    ):
        name = max(last.lines, key=last.lines.__getitem__)
        if name in _BEFORE_TEST_KERNEL.get(report.source.dialect, ()) and last.lines[name] == report.source.last_line:
            message = "the log stops where the test kernel is built"
            yield diagnosis("run-hung", message, device=last.name, location=locate(report, last, name))


def device_faults(report: Report, platform: Platform, device: Device) -> Iterator[Finding]:
    if builds_kernels(device) is False and device.properties.get("CL_DEVICE_COMPILER_AVAILABLE") is not False:
        yield _build_failure(report, device)
    if device.properties.get("CL_DEVICE_AVAILABLE") is False:
        yield diagnosis("device-unavailable", "the device is not available", property="CL_DEVICE_AVAILABLE")
    version = device.text("CL_DEVICE_VERSION")
    if platform.name == "Clover" or "beignet" in version:
        message = f"{'Beignet' if 'beignet' in version else 'Clover'} is no longer developed"
        yield diagnosis("deprecated-runtime", message, property="CL_DEVICE_VERSION")
    for name, outcome in (device.validation or {}).items():
        if outcome.broken and outcome.advertised and builds_kernels(device) is not False:
            yield diagnosis("validation-failed", f"{name}: {outcome.status}: {outcome.detail}", item=name)


def _build_failure(report: Report, device: Device) -> Finding:
    error = device.failed.get(KERNEL_MULTIPLE) or (device.validation["compiler"].detail if device.validation else "")
    # stderr lands beside the device or, when merged late, anywhere.
    said = [error, *(remark.text for remark in (*device.unrecognized, *report.messages))]
    cause = {}
    if bitcode := next((text for text in said if ".bc" in text and "cannot open" in text and is_mesa(device)), None):
        error, cause = (
            bitcode,
            _Cause(
                "Clover compiles against libclc, which is missing or has no bitcode for this GPU.",
                "Install libclc. Clover does not support RDNA cards: use rusticl or ROCm. Do not link another "
                "GPU's file.",
                "https://github.com/NixOS/nixpkgs/issues/235023",
            )._asdict(),
        )
    elif "invalid source" in error:
        cause = {
            "why": "Mesa's Clover has no OpenCL C compiler for this GPU, as with nouveau: it lists the card but "
            "runs nothing.",
            "advice": "Install the GPU maker's own driver, or a Mesa with rusticl for this GPU.",
        }
    elif "create context" in error:
        cause = {
            "why": "The driver lists the device but cannot open it, so the compiler was never reached.",
            "advice": "See whether the device is busy or out of memory, and whether you may open it.",
        }
    elif logged := next((remark.text for remark in device.unrecognized if "error" in remark.text.lower()), None):
        error = logged
    return diagnosis("kernel-build-failed", f"a test kernel does not build: {error}", property=KERNEL_MULTIPLE, **cause)
