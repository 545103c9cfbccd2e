"""Damage may turn an answer into unknown, and never into another answer: in diff, check, show and matrix.

CLPARSE_ROUNDS runs more trials than CI does.
"""

import os
import random
import re

import pytest
from damage import DAMAGES
from support import clean, report, reports_of, text_of

import clparse
from clparse.fleet.nodes import Node, Output
from clparse.matrix import build_matrix
from clparse.model.facts import ReportFacts
from clparse.parse.dialects import dialects
from clparse.render.summary import summarise
from clparse.render.table_data import tabulate

ROUNDS = int(os.environ.get("CLPARSE_ROUNDS", 4))
LOGS = [
    *(f"multi-platform/{name}.txt" for name in ("clinfo", "amd", "raw-2.2", "simleb", "list")),
    *(f"nvidia-h100/{name}" for name in ("clinfo.txt", "amd.txt", "clinfo.json", "devicequery.txt")),
    *(f"written/{name}.txt" for name in ("ocldevicequery", "simleb-raw", "aticonfig")),
    *(f"written/{name}.txt" for name in ("rocminfo", "hashcat-7", "darktable-5", "clpeak-2")),
    *(f"applications/{name}.txt" for name in ("hashcat-6.2.6", "darktable-4.2.1", "clpeak-1.1.2")),
    *(f"applications/{name}.txt" for name in ("hashcat-7.1.2", "clpeak-2", "clpeak-2-list-devices")),
    "written/vivante.txt",
    "applications/capsviewer.json",
    "pocl-3.1/clinfo-2.1.txt",
    "pocl-3.1-twin-devices/clinfo.txt",
]
REQUIREMENTS = ["fp64", "not fp16 and images", "CL_DEVICE_GLOBAL_MEM_SIZE>=1GiB", "cl_khr_int64_base_atomics"]
SHOWN = ("type", "driver", "opencl", "memory", "cores", "fp64", "fp16", "images")


def diff_faults(whole, damaged):
    for old, new in ((whole, damaged), (damaged, whole)):
        findings = clparse.compare(old, new).findings
        yield from (f"diff: {found.message}" for found in findings if found.kind in ("regression", "improvement"))


def check_faults(whole, damaged):
    true = {(found.rule, found.property, found.item) for found in clparse.diagnose(whole).findings}
    for found in clparse.diagnose(damaged).findings:
        # This one says itself that a cut looks the same.
        if (found.rule, found.property, found.item) not in true and found.rule != "run-hung":
            yield f"check: {found.message}"
    for requirement in REQUIREMENTS:
        answers = {answer(requirement, each) for each in (whole, damaged)} - {"requirement-unknown"}
        # A fragment is judged by the devices that it shows.
        is_a_fragment = damaged.platform_count is None and len(damaged.devices) < len(whole.devices)
        if len(answers) > 1 and not (is_a_fragment and answer(requirement, whole) == "requirement-met"):
            yield f"check: {requirement}"


def answer(requirement, subject):
    findings = clparse.diagnose(subject, require=[requirement]).findings
    return next(found.rule for found in findings if found.rule.startswith("requirement-"))


def show_faults(whole, damaged):
    truths = summarise([ReportFacts(whole)])
    for shown in summarise([ReportFacts(damaged)]):
        said = {field: getattr(shown, field) for field in SHOWN if getattr(shown, field) not in (None, "unknown")}
        if not any(said.items() <= vars(truth).items() for truth in truths):
            yield f"show: {said}"


def matrix_faults(whole, damaged):
    reports = {"a": whole, "b": whole, "c": damaged}
    nodes = [Node(name=name, file=name, output=Output("", [each])) for name, each in reports.items()]
    fleet, history = (build_matrix(nodes, history=is_history) for is_history in (False, True))
    yield from (f"matrix: {node.reason}" for node in fleet.nodes if node.status == "differs")
    yield from (f"matrix: {row.title}" for row in tabulate(fleet).rows if row.property != "complete")
    yield from (f"history: {event.message}" for event in history.events if event.kind != "unknown")


def weakened(text):
    """The log with a regression in it."""
    halved = re.sub(r"(?i)(global.mem\w*.size\W+|global memory:.*?\()(\d+)", lambda m: f"{m[1]}{int(m[2]) // 2}", text)
    # Some forks of oclDeviceQuery print no extensions, so there a deleted list leaves no trace.
    lesser = text if "OpenCL SDK" in text else re.sub(r"\bcl_khr_fp64\b(?!\))", "cl_old_fp64", text)
    return [each for each in (halved, lesser) if each != text]


@pytest.mark.parametrize("damage", DAMAGES, ids=lambda damage: damage.__name__)
@pytest.mark.parametrize("log", LOGS)
def test_damage_changes_no_answer(log, damage):
    text, whole = text_of(log), clean(log)
    worse = [each for each in weakened(text) if clparse.compare(whole, report(each)).verdict == "fail"]
    for number in range(ROUNDS):
        seed = f"{log} {damage.__name__} {number}"
        for damaged in reports_of(damage(text, random.Random(seed)) or ""):
            checks = (diff_faults, check_faults, show_faults, matrix_faults)
            assert [fault for faults in checks for fault in faults(whole, damaged)] == [], seed
        for each in worse:
            found = reports_of(damage(each, random.Random(seed)) or "")
            assert not found or {clparse.compare(whole, new).verdict for new in found} != {"pass"}, seed


def test_every_dialect_is_tried():
    assert {clean(log).source.dialect for log in LOGS} == {dialect.name for dialect in dialects()}
