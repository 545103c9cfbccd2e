"""Diagnosis, requirements, core counts and explanations."""

from dataclasses import replace

import pytest
from support import FIXTURES, H100, H100_AMD, POCL, edited, gpu, machine, report, rules, run, run_json, text_of, write

import clparse
from clparse.api.explain import RULES_BY_COMMAND, explain
from clparse.causes.advice import ADVICE
from clparse.causes.catalogue import cause_files
from clparse.check.profiles import built_in_names, load_profile
from clparse.check.rules import RULES
from clparse.model.defects import Defect
from clparse.model.facts import ReportFacts
from clparse.model.hardware.cores import count_cores
from clparse.model.properties import PROPERTIES

GIB = 1 << 30
CPU = {"TYPE": ["CL_DEVICE_TYPE_CPU"]}


def one(name="card", platform="P", **properties):
    return machine((platform, [gpu(name, **properties)]))


def claiming(version, profile="FULL_PROFILE", **properties):
    return one(VERSION=f"OpenCL {version}", PROFILE=profile, **properties)


def validated(status, advertised, **fields):
    base = one()
    tested = replace(
        base.devices[0], validation={"fp16-math": clparse.Validation(status=status, advertised=advertised, **fields)}
    )
    return replace(base, platforms=[replace(base.platforms[0], devices=[tested])])


def graded(grade):
    defect = Defect(feature="sin", grade=grade, kind="result", example="sin is off")
    return validated("fail", advertised=True, grade=grade, defects=[defect])


def stopped(before, ending=""):
    return report(text_of(H100_AMD)[: text_of(H100_AMD).index(before)] + ending)


LLVM = ": CommandLine Error: Option 'x' registered more than once!\nLLVM ERROR: inconsistency in registered options\n"

# For each rule: a report on which it fires, and one on which it nearly does.
CASES = {
    "no-platforms": (machine(), machine(("P", []))),
    "no-devices": (machine(("P", [])), machine(("P", []), ("Q", [gpu("card")]))),
    "empty-platform": (machine(("P", []), ("Q", [gpu("card")])), machine(("P", []))),
    "kernel-build-failed": (
        report(text_of("pocl-1.3/clinfo-with-stderr.txt")),
        report(text_of("pocl-3.1/clinfo-1.2.txt")),
    ),
    "duplicate-icd": (
        machine(*[("Intel", [gpu("Arc")])] * 2),
        machine(("Intel", [gpu("Arc")]), ("Intel", [gpu("UHD")])),
    ),
    "llvm-options-twice": (report(LLVM), report(text_of(POCL) + "It used to say: registered more than once\n")),
    "run-aborted": (stopped("  Cache type", "Segmentation fault (core dumped)\n"), stopped("  Cache type")),
    "run-hung": (stopped("  Kernel Preferred"), stopped("  Error correction")),
    "deprecated-runtime": (one(platform="Clover"), one(platform="rusticl")),
    "device-unavailable": (one(AVAILABLE=False), one()),
    "validation-edge": (graded("edge"), graded("ordinary")),
    "validation-not-demanded": (graded("not-demanded"), graded("edge")),
    "validation-failed": (validated("fail", advertised=True), validated("fail", advertised=False)),
    "fp64-vendor-only": (one(EXTENSIONS=["cl_amd_fp64"]), one(EXTENSIONS=["cl_amd_fp64", "cl_khr_fp64"])),
    "implausible-memory": (one(GLOBAL_MEM_SIZE=1024 * GIB), one(GLOBAL_MEM_SIZE=2048 * GIB, **CPU)),
    "implausible-allocation": (
        one(GLOBAL_MEM_SIZE=GIB, MAX_MEM_ALLOC_SIZE=2 * GIB),
        one(GLOBAL_MEM_SIZE=GIB, MAX_MEM_ALLOC_SIZE=GIB),
    ),
    "implausible-clock": (one(MAX_CLOCK_FREQUENCY=1), one(MAX_CLOCK_FREQUENCY=0)),
    "implausible-compute-units": (one(MAX_COMPUTE_UNITS=9999), one(MAX_COMPUTE_UNITS=1024)),
    "zero-cache": (
        one(GLOBAL_MEM_CACHE_TYPE="CL_READ_WRITE_CACHE", GLOBAL_MEM_CACHE_SIZE=0, **CPU),
        one(GLOBAL_MEM_CACHE_TYPE="CL_NONE", GLOBAL_MEM_CACHE_SIZE=0, **CPU),
    ),
    "spec-minimum": (claiming("1.1", LOCAL_MEM_SIZE=16384), claiming("1.0", LOCAL_MEM_SIZE=16384)),
    "spec-missing-feature": (claiming("1.1", EXTENSIONS=[]), claiming("1.1", "EMBEDDED_PROFILE", EXTENSIONS=[])),
    "spec-inconsistent": (claiming("3.0", NUMERIC_VERSION=0x402000), claiming("3.0", NUMERIC_VERSION=0xC00000)),
}
# For each rule: a requirement on which it fires for the H100, and one on which it does not.
REQUIREMENT_CASES = {
    "requirement-met": ({"require": ["fp64"]}, {"require": ["fp64", "fp16"]}),
    "requirement-unmet": ({"require": ["fp16"]}, {"require": ["fp16 or fp64"]}),
    "requirement-unknown": ({"require": ["CUDA_CORES>=1"]}, {"require": ["CUDA_CORES>=1", "fp16"]}),
    "requirement-caveat": ({"profiles": ["clblast"]}, {"profiles": ["openmm"]}),
}


def test_every_rule_has_a_case():
    of_whole_posts = ("logs-disagree", "setup-broken", "setup-in-doubt", "call-failed", "gpu-not-offered")
    of_whole_posts += ("failure-cured",)
    of_fleets = ("node-lost", "node-cut")
    assert {*CASES, *REQUIREMENT_CASES, *of_whole_posts, *of_fleets, "check-unconfirmed"} == set(RULES)


@pytest.mark.parametrize("rule", CASES)
def test_rule_fires_and_stays_quiet(rule):
    fires, quiet = CASES[rule]
    (found, *_) = [found for found in clparse.diagnose(fires).findings if found.rule == rule]
    assert found.why and found.advice and found.source.startswith("https://")
    assert rule not in rules(clparse.diagnose(quiet))


@pytest.mark.parametrize("rule", REQUIREMENT_CASES)
def test_requirement_rule_fires_and_stays_quiet(rule):
    fires, quiet = REQUIREMENT_CASES[rule]
    assert rule in rules(clparse.diagnose(report(text_of(H100)), **fires))
    assert rule not in rules(clparse.diagnose(report(text_of(H100)), **quiet))


@pytest.mark.parametrize("log", [H100, H100_AMD, POCL, "pocl-5.0/clinfo.txt", "nvidia-h100/devicequery.txt"])
def test_a_healthy_machine_raises_nothing(log):
    assert not clparse.diagnose(report(text_of(log))).findings


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        (machine(("rusticl", [])), "RUSTICL_ENABLE"),
        (machine(("AMD Accelerated Parallel Processing", [])), "rocminfo"),
        (machine(("Clover", [])), "ls -l /dev/dri"),
        (one("Intel(R) Arc(TM) A770 Graphics", GLOBAL_MEM_SIZE=255012864), "resizable BAR"),
        (
            report(
                "Device Name  RX (navi14, DRM 3.52)\n=== CL_PROGRAM_BUILD_LOG ===\n"
                "fatal error: cannot open file 'gfx1012-amdgcn-mesa-mesa3d.bc'\n"
                "Preferred work group size multiple (kernel)  <getWGsizes:1: create kernel : error -46>\n"
            ),
            "set RUSTICL_ENABLE=radeonsi",
        ),
    ],
)
def test_the_advice_fits_the_cause(subject, words):
    assert words in clparse.diagnose(subject).findings[0].advice


def test_one_device_must_meet_them_all():
    two = machine(
        ("P", [gpu("a", IMAGE_SUPPORT=True, EXTENSIONS=[]), gpu("b", IMAGE_SUPPORT=False, EXTENSIONS=["cl_khr_fp64"])])
    )
    verdicts = [clparse.diagnose(two, require=wanted).verdict for wanted in (["images"], ["fp64"], ["images", "fp64"])]
    assert verdicts == ["pass", "pass", "fail"]


def test_built_in_profiles():
    verdicts = {name: clparse.diagnose(report(text_of(H100)), profiles=[name]).verdict for name in built_in_names()}
    assert verdicts == {"clblast": "pass", "darktable": "pass", "gromacs": "fail", "hashcat": "pass", "openmm": "pass"}
    assert all(load_profile(name).release and load_profile(name).source for name in verdicts)


def test_a_conditional_need_applies_only_when_its_condition_holds():
    small = {"Local memory size": "16384 (16KiB)"}
    assert clparse.diagnose(report(edited(H100, small)), profiles=["hashcat"]).verdict == "fail"
    assert clparse.diagnose(report(edited(POCL, small)), profiles=["hashcat"]).verdict == "inconclusive"


def test_a_typo_in_a_profile_is_named():
    with pytest.raises(clparse.ClparseError, match=r"mine\.toml: unknown key 'neeed'; the nearest is 'need'"):
        clparse.diagnose(one(), profiles=[write("mine.toml", '[[requirements]]\nneeed = "fp64"\n')])


@pytest.mark.parametrize(
    ("name", "units", "more", "cores"),
    [
        ("NVIDIA GeForce RTX 3080", 68, {}, 8704),
        ("any", 68, {"VENDOR_ID": 0x10DE, "COMPUTE_CAPABILITY_MAJOR_NV": 7, "COMPUTE_CAPABILITY_MINOR_NV": 5}, 4352),
        ("any", 68, {"VENDOR_ID": 0x10DE, "COMPUTE_CAPABILITY_MAJOR_NV": 99, "COMPUTE_CAPABILITY_MINOR_NV": 0}, None),
        ("NVC4", 7, {"VENDOR_ID": 0x10DE}, 336),
        ("GeForce GT 730", 2, {}, None),
        ("Cypress", 18, {}, 1440),
        ("Cayman", 22, {}, 1408),
        ("gfx803", 36, {}, 2304),
        ("gfx1032", 16, {}, 2048),
        ("AMD Radeon RX 6700 XT (navi22, LLVM 15.0.7, DRM 3.54)", 40, {}, 2560),
        ("Intel(R) UHD Graphics 630", 24, {}, 192),
        ("Intel(R) Graphics", 160, {"IP_VERSION_INTEL": 20 << 22}, 2560),
        ("Apple M4 Pro", 16, {}, 2048),
        ("Mali-G610", 4, {"PREFERRED_WORK_GROUP_SIZE_MULTIPLE": 16}, None),
    ],
)
def test_cores(name, units, more, cores):
    counted = count_cores(ReportFacts(one(name, MAX_COMPUTE_UNITS=units, **more)).devices[0])
    assert (counted and counted.total) == cores


def test_show():
    assert "132 multiprocessors x 128 = 16896" in run("show", FIXTURES / H100).stdout
    assert "85017493504 (79.18 GiB)" in run("show", FIXTURES / H100, "-p", "global_mem_size").stdout
    assert "unknown: the query failed" in run("show", FIXTURES / H100, "--all").stdout
    assert "though it is not advertised" in " ".join(
        run("show", FIXTURES / "snapshots/v1-nvidia-live.json").stdout.split()
    )


def test_show_takes_a_page_of_fragments_as_a_whole():
    page = "".join(f"This one:\nExtensions: {names}\n" for names in ("cl_khr_icd", "cl_amd_fp64", "cl_khr_fp64"))
    shown = run_json("show", "-", "--format", "json", stdin=page + "And:\nMax compute units: 4\n")["devices"]
    assert [(each["fp64"], each["cores"]) for each in shown] == [
        (word, None) for word in ("none", "amd", "khr", "unknown")
    ]


def test_explain_fills_in_the_advice_of_each_cause():
    texts = " ".join(text for name in cause_files() for text in explain(name)[0].rows.values())
    assert [name for name in ADVICE if name.upper() in texts] == []


def test_explain_offers_a_reproducer_only_where_one_can_be_written():
    assert "--reproducers" in explain("printf")[0].rows["Run it"]
    assert "--reproducers" not in explain("large-allocation")[0].rows["Run it"]


def test_explain_covers_every_rule_property_and_profile():
    for name in (*(rule for table in RULES_BY_COMMAND.values() for rule in table), *PROPERTIES, *built_in_names()):
        assert explain(name)[0].rows
    assert "nearest is 'zero-cache'" in run("explain", "zero-cash").stderr
