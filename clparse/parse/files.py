"""Reads the reports in one machine's text, and says why if it holds none."""

import re
from typing import NamedTuple

from clparse.model import Report
from clparse.model.errors import ClparseError
from clparse.parse import find_reports
from clparse.parse.paste.markup import unfenced

_SNAPSHOT = r'\s*+(?:```\w*+\s*+)?\{\s*+"(?:schema_version|reports)"\s*+:'


_SIDE_BY_SIDE = r"\n {1,4}(Max compute units|Max work group size):?\s{1,60}+\d{1,9}[ |]{0,80}+\t[\t |]{1,80}+\1"


# Programs whose output was not read, by a sign of each.
_UNREAD = {
    r"(?:ok|skipped)[ |]{2,9}system |\"step\": \"system\"": "`clparse doctor`'s output, which only `check` reads",
    r"HSA Agents|HSA System Attributes|ROCk module|Marketing Name:|Max Waves Per CU:|hsa api call failure": (
        "rocminfo's output, with no GPU agent that can be read"
    ),
    r"\[(?:opencl|(?:ext_oneapi_)?(?:level_zero|cuda|hip)|native_cpu):(?:gpu|cpu|acc|fpga)(?::\d+)?\]": (
        "sycl-ls's output, which clparse does not read"
    ),
    r"hashcat \(v\d[^)\n]{0,60}\) starting|Backend Device ID #|No devices found/left": (
        "hashcat's output, with no OpenCL device as `hashcat -I` lists it"
    ),
    r"\[(?:opencl_init|dt_opencl_device_init|dt_dlopencl_init)\]": (
        "darktable's output, with no device block of darktable 4 or later"
    ),
    r"\((?:GBPS|GFLOPS)\)\s{1,40}float|Kernel launch latency :": "clpeak's output, with no OpenCL device",
    r'\{\s*"(?:OpenCL|CUDA|HIP|Metal)Info"\s*:': "hashcat's --machine-readable output, which clparse does not read",
    r"Platform #\d+ name: ": "John the Ripper's list of devices, which clparse does not read",
    r"Enumerated \d+ platforms?\.": "the output of Khronos's enumopencl, which clparse does not read",
    r"\| Device Driver +\|": "OpenCL-Benchmark's table, which clparse does not read",
    r'"enumvalue"\s?:': "an OpenCL Caps Viewer report that is too damaged to read",
}


class LogFile(NamedTuple):
    """One machine's text with the reports in it. `log` is the number of the one that the user chose, from 1."""

    name: str
    text: str
    reports: list[Report]
    log: int | None = None


class NoLogError(ClparseError):
    """The input is text, and holds no log."""


def is_snapshot(text: str) -> bool:
    """Return True for JSON that clparse wrote, except `doctor`'s, which is read as a post."""
    is_ours = '"schema_version"' in text and bool(re.match(_SNAPSHOT, text.removeprefix("\ufeff")))
    return is_ours and not ('"links":' in text and '"reports"' not in text)


def logs_in(text: str, name: str) -> list[Report]:
    """Return the reports in one machine's text or snapshot. There may be none."""
    if is_snapshot(text):
        from clparse.model.document import read_document

        return read_document(unfenced(text), name).reports
    if text.startswith("{\\rtf"):
        raise ClparseError(f"{name}: is a rich text (RTF) file; save it as plain text")
    if "\t" in text and re.search(_SIDE_BY_SIDE, text):
        raise ClparseError(f"{name}: is a side-by-side diff, which crops lines; give the two logs, or `diff -u`")
    return find_reports(text, name)


def why_no_log(text: str) -> str:
    """Say what a text without a log is, for a message that starts with its name."""
    if not text or text.isspace():
        return "is empty"
    if "\0" in text[:4096]:
        return "is a binary file, not a log; if it is compressed or an archive, unpack it first"
    if unread := next((what for sign, what in _UNREAD.items() if re.search(sign, text)), None):
        return f"holds {unread}; run clinfo and use its output"
    if text.lstrip()[0] in "{[" and text.rstrip()[-1] in "}][":
        return (
            "is JSON, but not from clinfo --json or OpenCL Caps Viewer, and not a clparse snapshot that holds a report"
        )
    if '"schema_version"' in text and '"reports"' in text:
        return "holds a snapshot among other text; give it a file of its own, as `clparse live -o FILE` does"
    return "holds no clinfo or deviceQuery log"
