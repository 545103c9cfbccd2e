"""What a person wants to know of each device."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from clparse.check.diagnosis import diagnose_device
from clparse.model.facts import AtLeast, DeviceFacts, Extent, ReportFacts, Unknown
from clparse.model.findings import SEVERITIES, Finding, Location
from clparse.model.hardware.capabilities import Doubles, doubles, has_fp16, has_images, opencl_number
from clparse.model.hardware.cores import count_cores, peak_gflops
from clparse.model.hardware.identity import device_type, driver_version, is_from_cuda
from clparse.model.hardware.releases import driver_release
from clparse.model.properties import KERNEL_MULTIPLE, describe
from clparse.model.properties.values import counted, format_value

_DOUBLES = {
    "khr": "yes, in full (cl_khr_fp64)",
    "amd": "yes, but only through cl_amd_fp64: start each kernel with #pragma OPENCL EXTENSION cl_amd_fp64 : enable",
    "none": "no: the driver lists neither cl_khr_fp64 nor cl_amd_fp64",
    "unknown": "not shown in this log",
}


@dataclass(frozen=True, kw_only=True)
class DeviceSummary:
    """`rows` says it all in words; the other fields are for programs, and None where unknown."""

    name: str
    number: int
    platform: str | None
    type: str | None
    driver: str | None
    opencl: str | None
    memory: int | None
    cores: int | None
    estimated_gflops: float | None
    fp64: Doubles
    fp16: bool | None
    images: bool | None
    location: Location
    rows: dict[str, str]
    findings: list[Finding]
    host: str | None = None


def summarise(reports: Sequence[ReportFacts]) -> list[DeviceSummary]:
    return [_summary(report, device) for report in reports for device in (*report.devices, *report.agents)]


def list_properties(reports: Sequence[ReportFacts], names: Sequence[str]) -> list[DeviceSummary]:
    """Summaries whose rows are the named properties, or with no names all that the log shows."""
    listed = []
    for report in reports:
        for device in (*report.devices, *report.agents):
            rows = {name: _reading(device, name) for name in names or (*device.platform.mentioned, *device.mentioned)}
            listed.append(replace(_summary(report, device), rows=rows, findings=[]))
    return listed


def _reading(device: DeviceFacts, name: str) -> str:
    prop, fact = describe(name), device.fact(name)
    if isinstance(fact, Unknown):
        return f"unknown: {fact.reason}"
    text = format_value(prop, fact.value)
    text = f"{fact.value} ({text})" if prop.of == "bytes" and not text.endswith(" B") else text
    return f"at least {text}; {fact.reason}" if isinstance(fact, AtLeast) else text


def _summary(report: ReportFacts, device: DeviceFacts) -> DeviceSummary:
    platform = device.platform
    cores = count_cores(device)
    gflops = cores and peak_gflops(device, cores)
    rows = {
        "Seen by": "HSA, beneath OpenCL, which need not offer it" if device in report.agents else "",
        "Board": device.text("CL_DEVICE_BOARD_NAME_AMD") if "CL_DEVICE_NAME" in device.known else "",
        "Driver": ", ".join(filter(None, (driver_release(device), platform.name))),
        "OpenCL": device.text("CL_DEVICE_VERSION"),
        "Cores": cores.working if cores else _cores_unknown(device),
        "Peak fp32": f"about {gflops:,.0f} GFLOPS (an estimate: cores x 2 x {_shown(device, 'MAX_CLOCK_FREQUENCY')})"
        if gflops
        else "",
        "Memory": _listed(
            device, {"GLOBAL_MEM_SIZE": "{}", "MAX_MEM_ALLOC_SIZE": "{} in one buffer", "LOCAL_MEM_SIZE": "{} local"}
        ),
        "Work-group": _listed(device, {"MAX_WORK_GROUP_SIZE": "up to {} items", "MAX_WORK_ITEM_SIZES": "within {}"}),
        "Doubles": _DOUBLES[doubles(device)] + _kernel_results(device, "fp64"),
        "Halves": _yes_or_no(has_fp16(device)) + _kernel_results(device, "fp16"),
        "Images": _yes_or_no(has_images(device)),
        "Kernels": _kernel_results(device, "").removeprefix("; kernels: "),
        "Your kernels": _own_kernel_results(device),
        "Measured": ", ".join(f"{rate:g} {name}" for name, rate in device.benchmark.items()),
    }
    if report.extent is not Extent.WHOLE or is_from_cuda(device):
        rows = {title: text for title, text in rows.items() if text != _DOUBLES["unknown"] or title == "Doubles"}
    return DeviceSummary(
        name=device.name,
        number=device.ordinal,
        platform=platform.name or None,
        type=device_type(device) or None,
        driver=driver_version(device) or None,
        opencl=opencl_number(device),
        memory=device.number("CL_DEVICE_GLOBAL_MEM_SIZE"),
        cores=cores.total if cores else None,
        estimated_gflops=round(gflops, 1) if gflops else None,
        fp64=doubles(device),
        fp16=has_fp16(device),
        images=has_images(device),
        location=device.locate(),
        rows={title: text for title, text in rows.items() if text},
        findings=sorted(diagnose_device(report, device), key=lambda found: SEVERITIES.index(found.severity)),
    )


def _shown(device: DeviceFacts, suffix: str) -> str:
    for name, form in ((f"CL_DEVICE_{suffix}", "{}"), (f"ROUNDED_{suffix}", "about {}")):
        if name in device.known:
            return form.format(format_value(describe(name), device.known[name]))
    return ""


def _listed(device: DeviceFacts, forms: dict[str, str]) -> str:
    return ", ".join(form.format(shown) for suffix, form in forms.items() if (shown := _shown(device, suffix)))


def _yes_or_no(supported: bool | None) -> str:
    return _DOUBLES["unknown"] if supported is None else "yes" if supported else "no"


def _cores_unknown(device: DeviceFacts) -> str:
    units = device.number("CL_DEVICE_MAX_COMPUTE_UNITS")
    if units is None:
        return "unknown: the work-group multiple is not a core count" if KERNEL_MULTIPLE in device.known else ""
    if device_type(device) == "CPU":
        return f"{counted(units, 'compute unit')} (on a CPU, hardware threads)"
    return f"unknown: {counted(units, 'compute unit')}, of an architecture that clparse cannot tell"


def _kernel_results(device: DeviceFacts, prefix: str) -> str:
    results = {
        name: outcome for name, outcome in device.validation.items() if name.startswith(prefix) and not outcome.program
    }
    tried = {name: outcome for name, outcome in results.items() if outcome.status != "unsupported"}
    if not tried:
        return "; kernels: none builds" if results and prefix else ""
    bad = [name for name, outcome in tried.items() if outcome.status != "pass"]
    text = f"; kernels: {len(tried) - len(bad)} of {len(tried)} pass"
    if prefix and not any(outcome.advertised for outcome in tried.values()):
        text += ", though it is not advertised"
    return text + (f" (not {', '.join(bad)})" if bad else "")


def _own_kernel_results(device: DeviceFacts) -> str:
    passed = [outcome.status == "pass" for outcome in device.validation.values() if outcome.program]
    return f"{sum(passed)} of {len(passed)} pass" if passed else ""
