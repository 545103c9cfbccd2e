"""Summarises each device for `show`, or lists the values that were asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from clparse.check.diagnosis import diagnose_device
from clparse.check.subjects import Subject
from clparse.model.facts import AtLeast, DeviceFacts, Extent, Fact, Known, ReportFacts, Unknown
from clparse.model.findings import SEVERITIES, Finding, Location, one_for_each_defect
from clparse.model.hardware.capabilities import Doubles, doubles, has_fp16, has_images, opencl_number
from clparse.model.hardware.cores import count_cores, peak_gflops
from clparse.model.hardware.identity import device_type, driver_version, is_from_cuda
from clparse.model.hardware.releases import driver_release
from clparse.model.properties import KERNEL_MULTIPLE, Property, Value, describe
from clparse.model.properties.values import counted, format_value

_NOT_SHOWN = "not shown in this log"
_DOUBLES = {
    "khr": "yes, in full (cl_khr_fp64)",
    "amd": "yes, but only through cl_amd_fp64",
    "none": "no: the driver lists neither cl_khr_fp64 nor cl_amd_fp64",
    "unknown": _NOT_SHOWN,
}


@dataclass(frozen=True, kw_only=True)
class DeviceSummary:
    """What `show` says of one device. `rows` has it in words; the rest is for programs, and None if unknown."""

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
    pragma: str | None = None  # the line that a kernel needs before it can use doubles
    values: dict[str, Value | None] | None = None  # of the names that were asked for


def summarise(reports: Sequence[ReportFacts]) -> list[DeviceSummary]:
    """Return a summary of each device, with its faults."""
    return [
        replace(
            summary,
            rows=_rows(report, device),
            findings=sorted(
                one_for_each_defect(diagnose_device(report, device)), key=lambda found: SEVERITIES.index(found.severity)
            ),
            pragma="#pragma OPENCL EXTENSION cl_amd_fp64 : enable" if summary.fp64 == "amd" else None,
        )
        for report, device, summary in _each_device(reports)
    ]


def list_properties(reports: Sequence[ReportFacts], subjects: Sequence[Subject]) -> list[DeviceSummary]:
    """Return summaries whose rows are the values of `subjects` or, without any, of every property in the log."""
    summaries = []
    for _, device, summary in _each_device(reports):
        if subjects:
            facts = {each.prop: each.read(device) for each in subjects}
        else:
            facts = {describe(name): device.fact(name) for name in (*device.platform.mentioned, *device.mentioned)}
        rows = {prop.name: _in_words(prop, fact) for prop, fact in facts.items()}
        values = {prop.name: fact.value if isinstance(fact, Known) else None for prop, fact in facts.items()}
        summaries.append(replace(summary, rows=rows, values=values))
    return summaries


def _in_words(prop: Property, fact: Fact[Value]) -> str:
    if isinstance(fact, Unknown):
        return f"unknown: {fact.reason}"
    text = format_value(prop, fact.value)
    if prop.of == "bytes" and not text.endswith(" B"):
        text = f"{fact.value} ({text})"
    return f"at least {text}; {fact.reason}" if isinstance(fact, AtLeast) else text


def _each_device(reports: Sequence[ReportFacts]) -> Iterator[tuple[ReportFacts, DeviceFacts, DeviceSummary]]:
    """Yield each device with a summary that has no rows yet. The numbers run on from one report to the next."""
    last_number = 0
    for report in reports:
        for devices in filter(None, (report.devices, report.agents)):
            yield from ((report, device, _figures(device, last_number + device.ordinal)) for device in devices)
            last_number += devices[-1].ordinal


def _figures(device: DeviceFacts, number: int) -> DeviceSummary:
    cores = count_cores(device)
    gflops = cores and peak_gflops(device, cores)
    return DeviceSummary(
        name=device.name,
        number=number,
        platform=device.platform.name or None,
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
        rows={},
        findings=[],
    )


def _rows(report: ReportFacts, device: DeviceFacts) -> dict[str, str]:
    cores = count_cores(device)
    gflops = cores and peak_gflops(device, cores)
    clock = _shown(device, "MAX_CLOCK_FREQUENCY")
    # A fragment, or a CUDA tool, is not expected to say.
    if_unknown = _NOT_SHOWN if report.extent is Extent.WHOLE and not is_from_cuda(device) else ""
    answers = {True: "yes", False: "no", None: if_unknown}
    rows = {
        "Seen by": "rocminfo; that does not show that OpenCL offers it" if device in report.agents else "",
        "Board": device.text("CL_DEVICE_BOARD_NAME_AMD") if "CL_DEVICE_NAME" in device.known else "",
        "Driver": ", ".join(filter(None, (driver_release(device), device.platform.name))),
        "OpenCL": device.text("CL_DEVICE_VERSION"),
        "Cores": cores.working if cores else _cores_unknown(device),
        "Peak fp32": f"about {gflops:,.0f} GFLOPS (an estimate: cores x 2 x {clock})" if gflops else "",
        "Memory": _listed(
            device, {"GLOBAL_MEM_SIZE": "{}", "MAX_MEM_ALLOC_SIZE": "{} in one buffer", "LOCAL_MEM_SIZE": "{} local"}
        ),
        "Work-group": _listed(device, {"MAX_WORK_GROUP_SIZE": "up to {} items", "MAX_WORK_ITEM_SIZES": "within {}"}),
        "Doubles": _with_checks(_DOUBLES[doubles(device)], device, "fp64"),
        "Halves": _with_checks(answers[has_fp16(device)], device, "fp16"),
        "Images": answers[has_images(device)],
        "Checks": _check_results(device),
        "Your kernels": _own_kernel_results(device),
        "Measured": ", ".join(f"{rate:g} {name}" for name, rate in device.benchmark.items()),
    }
    return {title: text for title, text in rows.items() if text}


def _shown(device: DeviceFacts, suffix: str) -> str:
    for name, form in ((f"CL_DEVICE_{suffix}", "{}"), (f"ROUNDED_{suffix}", "about {}")):
        if name in device.known:
            return form.format(format_value(describe(name), device.known[name]))
    return ""


def _listed(device: DeviceFacts, forms: dict[str, str]) -> str:
    return ", ".join(form.format(shown) for suffix, form in forms.items() if (shown := _shown(device, suffix)))


def _cores_unknown(device: DeviceFacts) -> str:
    units = device.number("CL_DEVICE_MAX_COMPUTE_UNITS")
    if units is None:
        return "unknown: the work-group multiple is not a core count" if KERNEL_MULTIPLE in device.known else ""
    if device_type(device) == "CPU":
        return f"{counted(units, 'compute unit')} (on a CPU, hardware threads)"
    return f"unknown: {counted(units, 'compute unit')}, of an architecture that clparse does not recognise"


def _with_checks(answer: str, device: DeviceFacts, feature: str) -> str:
    results = _check_results(device, feature)
    return f"{answer or _NOT_SHOWN}; checks: {results}" if results else answer


def _check_results(device: DeviceFacts, feature: str = "") -> str:
    """Say how many of a feature's validation checks pass, or of all checks."""
    results = {name: each for name, each in device.validation.items() if name.startswith(feature) and not each.program}
    tried = {name: outcome for name, outcome in results.items() if outcome.status != "unsupported"}
    if not tried:
        return "none can run" if results and feature else ""
    failing = [name for name, outcome in tried.items() if outcome.status != "pass"]
    mild = [name for name in failing if tried[name].has_failed and not tried[name].broken]
    text = f"{len(tried) - len(failing)} of {len(tried)} pass"
    if feature and not any(outcome.advertised for outcome in tried.values()):
        text += ", though it is not advertised"
    if bad := [name for name in failing if name not in mild]:
        text += f" (not passing: {', '.join(bad)})"
    return f"{text}; {len(mild)} with only minor faults" if mild else text


def _own_kernel_results(device: DeviceFacts) -> str:
    passed = [outcome.status == "pass" for outcome in device.validation.values() if outcome.program]
    return f"{sum(passed)} of {len(passed)} pass" if passed else ""
