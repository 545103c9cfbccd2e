"""Files to reports."""

import os
import re
from typing import NamedTuple

from clparse.base.errors import ClparseError
from clparse.base.text_files import display_name, read_text
from clparse.model import Report
from clparse.parse import find_reports

_SNAPSHOT = re.compile(r'\s*+\{\s*+"(?:schema_version|reports)"\s*+:')
_SIDE_BY_SIDE = r"\n {1,4}(Max compute units|Max work group size):?\s{1,60}+\d{1,9}[ |]{0,80}+\t[\t |]{1,80}+\1"
# Programs whose output was not read, by a sign of each.
_UNREAD = {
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
    r'"enumvalue"\s?:': "an OpenCL Caps Viewer report that is too damaged to read",
}


class Input(NamedTuple):
    name: str
    text: str
    reports: list[Report]


class NoLogError(ClparseError):
    """The input is text, and holds no log."""


def is_snapshot(text: str) -> bool:
    return bool(_SNAPSHOT.match(text.removeprefix("\ufeff"))) and '"schema_version"' in text


def reports_in(text: str, name: str) -> list[Report]:
    """The reports in a log, a page or a snapshot. Never none."""
    text = text.removeprefix("\ufeff")
    if is_snapshot(text):
        from clparse.model.document import read_document  # msgspec is not needed to compare two logs

        reports = read_document(text, name)
    elif text.startswith("{\\rtf"):
        raise ClparseError(f"{name}: is a rich text (RTF) file; save it as plain text")
    elif "\t" in text and re.search(_SIDE_BY_SIDE, text):
        raise ClparseError(f"{name}: is a side-by-side diff, which crops lines; give the two logs, or `diff -u`")
    else:
        reports = find_reports(text, name)
    if not reports:
        raise NoLogError(f"{name}: {_why_no_log(text)}")
    return reports


def read_input(path: str | os.PathLike[str]) -> Input:
    text, name = read_text(path), display_name(path)
    return Input(name, text, reports_in(text, name))


def read_reports(path: str | os.PathLike[str]) -> list[Report]:
    return read_input(path).reports


def _why_no_log(text: str) -> str:
    if not text or text.isspace():
        return "is empty"
    if "\0" in text[:4096]:
        return "is a binary file, not a log"
    if unread := next((what for sign, what in _UNREAD.items() if re.search(sign, text)), None):
        return f"holds {unread}; run clinfo and use its output"
    if text.lstrip()[0] in "{[" and text.rstrip()[-1] in "}][":
        return (
            "is JSON, but not from clinfo --json or OpenCL Caps Viewer, and not a clparse snapshot that holds a report"
        )
    return "holds no clinfo or deviceQuery log"
