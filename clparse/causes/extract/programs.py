"""Extractors for what applications print: the devices that they use, and their failures."""

import re

from clparse.causes.catalogue import symptoms
from clparse.causes.post import Post, Row
from clparse.causes.signatures import find
from clparse.causes.system import Device, Gpu, Outcome, Run, System, Trust
from clparse.model.hardware.identity import names_no_gpu

# By program: a word in lower case that the line holds, and a pattern whose group is the name of a device that works.
_DEVICE_LINES = {
    "hashcat": ("* device #", r"^\* Device #\d+: ([^,]+), [\d/]+ MB"),
    "hashcat --machine-readable": ('"backenddevices"', r'"DeviceID": "\d+", "Type": [^{}]*?"Name": "([^"]+)"'),
    "darktable": ("[opencl_init]", r"\[opencl_init\] (?:device )?\d+ [`'](.+?)'(?: supports image|$)"),
    "BOINC": ("opencl: ", r"OpenCL: (?:AMD/ATI|NVIDIA|Intel) GPU \d+: (.+?) \(driver version"),
    "sycl-ls": ("[opencl:", r"^\[opencl:(?:gpu|cpu)\S* [^,]*, (.+?)(?: OpenCL)? \d\.\d"),
    "pyopencl": ("<pyopencl.device", r"<pyopencl\.Device '([^']+)' on "),
    "XMRig": ("opencl gpu", r"\* OPENCL GPU #\d+ \S+ (.+?) \d+ MHz"),
    "John the Ripper": (") name:", r"^Device #\d+ \(\d+\) name: (.+)"),
    "OpenCL-Benchmark": ("| device name", r"^\| Device Name \| (.+?) \|"),
}
_CRASH = (
    r"(?i)Segmentation fault|signal SIG(?:SEGV|ABRT|ILL|BUS)|\(core dumped\)|^Aborted$|terminate called after"
    r"|segfault at |Faulting module name|\bzsh: abort|^Bus error|^Illegal instruction"
)
_LISTS_DEVICES = r"(?i)clinfo|rocminfo|clpeak|cltest|hashcat|sycl-ls"
_ERROR_CODE = (
    r"\bCL_(?:INVALID_\w+|OUT_OF_\w+|\w+_FAILURE|\w+_NOT_(?:AVAILABLE|SUPPORTED|FOUND))\b"
    r"|\bcl[A-Z]\w+(?:\(\))?:? (?:failed|returned|error)|(?i:opencl error)"
)


def enumopencl(post: Post, system: System) -> None:
    """Read the blocks of Khronos's enumopencl: `Device[0]:`, and its `Name:`."""
    for row, _ in post.printed(r"^Device\[\d+\]:$", "device["):
        for named in (each for each in post.below(row, 2) if each.text.startswith("Name: ")):
            _add_device(named.text.removeprefix("Name: "), "enumopencl", named, system)


def device_lists(post: Post, system: System) -> None:
    """Read the devices that applications list, each on a line of its own, and give each GPU its listings."""
    for program, (word, pattern) in _DEVICE_LINES.items():
        for row, found in post.printed(pattern, word):
            _add_device(found[1], program, row, system)
    for row, _ in post.printed(r"FINALLY: opencl (?:PREFERENCE=\w+ )?is AVAILABLE", "finally: opencl"):
        system.runs.append(Run(Outcome.LISTED, row, summary="darktable"))
    offers = [
        (Gpu.described(device.name, post.row_at(device.line, device.name), vendor=device.vendor), run, device)
        for run in system.runs
        for device in run.devices
        if device.is_gpu
    ]
    for gpu, run, device in sorted(offers, key=lambda each: not any(known.may_be(each[0]) for known in system.gpus)):
        # A device of unknown vendor may be any GPU.
        for known in [system.add_listed_gpu(gpu)] if gpu.vendor else system.gpus:
            known.offers.append((run, device))


def _add_device(name: str, program: str, row: Row, system: System) -> None:
    device = Device(name, Gpu.described(name, row).vendor, not names_no_gpu(name), row.number)
    system.runs.append(Run(Outcome.LISTED, row, summary=program, devices=[device]))


def known_symptoms(post: Post, system: System) -> None:
    """Read the failures of `symptoms.toml`."""
    has_device = any((run.summary and run.devices) or run.summary == "darktable" for run in system.listings)
    for symptom in symptoms().symptom:
        if symptom.of_one_platform and (
            has_device or any(run.report and run.report.is_listing for run in system.listings)
        ):
            continue
        for rows, _ in (found for signature in symptom.prints for found in find(signature, post)):
            if not is_in_a_log(rows[0], system):
                system.runs.append(Run(Outcome(symptom.rule), rows[0], vendor=symptom.vendor, summary=symptom.summary))


def crashes(post: Post, system: System) -> None:
    """Read crashes. That of a program which only lists devices is the driver's, and any other may be the program's."""
    words = (
        "segmentation",
        "signal sig",
        "core dumped",
        "abort",
        "terminate",
        "segfault at",
        "faulting",
        "bus e",
        "illegal",
    )
    for row, _ in post.printed(_CRASH, *words):
        if not row.is_prose and not any(run.outcome is Outcome.CRASHED and run.row == row for run in system.runs):
            is_a_lister = re.search(_LISTS_DEVICES, f"{row.heading} {row.text}")
            trust = Trust.PRINTED if is_a_lister else Trust.TOLD
            system.runs.append(Run(Outcome.CRASHED, row, trust, summary="a program crashed"))


def error_codes(post: Post, system: System) -> None:
    """Read OpenCL's error codes in the output of any program. The fault may be that program's own."""
    known = {run.row for run in system.runs}
    for row, found in post.printed(_ERROR_CODE, "cl"):
        if row not in known and not is_in_a_log(row, system) and not (system.listings and "NOT_FOUND" in row.text):
            outcome = Outcome.BUILD_FAILED if re.search("BUILD|Build|COMPILE", found[0]) else Outcome.CALL_FAILED
            system.runs.append(Run(outcome, row, Trust.TOLD, summary="an OpenCL call failed"))


def is_in_a_log(row: Row, system: System) -> bool:
    """Return True if the row lies within a log that shows devices, whose own errors are findings already."""
    if "(NULL, " in row.text:
        return True
    if row.is_prose or not row.number or system.is_examined:
        return False
    sources = [run.report.source for run in system.listings if run.report and not run.report.is_listing]
    return any((each.first_line or 0) <= row.number <= (each.last_line or 0) for each in sources)


EXTRACTORS = (enumopencl, device_lists, known_symptoms, crashes, error_codes)
