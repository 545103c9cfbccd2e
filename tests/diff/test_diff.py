"""Which way is worse, and what cannot be told."""

from dataclasses import replace

import pytest
from support import H100, H100_AMD, LOGS, POCL, device, edited, gpu, machine, report, rules, text_of, write

import clparse
from clparse.diff.rules import RULES
from clparse.model.properties import describe

GIB = 1 << 30


def one(**properties):
    return machine(("P", [gpu("card", **properties)]))


def with_device(**fields):
    base = one()
    return replace(base, platforms=[replace(base.platforms[0], devices=[replace(base.devices[0], **fields)])])


def validated(status):
    return with_device(validation={"int32": clparse.Validation(status=status, advertised=True)})


def extensions(*names):
    return one(EXTENSIONS=list(names))


def cut(log, before):
    return report(text_of(log)[: text_of(log).index(before)])


def multiple(value):
    return report(edited(POCL, {"Preferred work group size multiple (kernel)": value}))


def svm(on):
    return one(SVM_CAPABILITIES={"CL_DEVICE_SVM_COARSE_GRAIN_BUFFER": on})


def measured(rate):
    return with_device(benchmark={"fp32 GFLOPS": rate})


CARD = gpu("card", TOPOLOGY_AMD="01:00.0")
EMPTY, FAILED = machine(("P", [])), "<printDeviceInfo:1: get X : error -30>"

# For each rule: the old report, a new one on which it fires, and one on which it nearly does.
CASES = {
    "device-removed": (one(), EMPTY, machine(("Q", [gpu("card")]))),
    "device-added": (EMPTY, one(), EMPTY),
    "device-moved": (one(), machine(("Q", [gpu("card")])), machine(("Q", []), ("P", [gpu("card")]))),
    "paired-by-traits": (
        one(MAX_COMPUTE_UNITS=24),
        machine(("P", [gpu("new", MAX_COMPUTE_UNITS=24)])),
        machine(("P", [gpu("new", MAX_COMPUTE_UNITS=48)])),
    ),
    "duplicate-removed": (
        machine(("P", [CARD]), ("P", [CARD])),
        machine(("P", [CARD])),
        machine(("P", [CARD]), ("P", [])),
    ),
    "duplicate-added": (one(), machine(*[("P", [gpu("card")])] * 2), machine(("P", [gpu("card")] * 2))),
    "demand-raised": (one(MEM_BASE_ADDR_ALIGN=1024), one(MEM_BASE_ADDR_ALIGN=2048), one(MEM_BASE_ADDR_ALIGN=512)),
    "demand-lowered": (one(MEM_BASE_ADDR_ALIGN=1024), one(MEM_BASE_ADDR_ALIGN=512), one(MEM_BASE_ADDR_ALIGN=2048)),
    "platform-removed": (one(), machine(), EMPTY),
    "platform-added": (one(), machine(("P", [gpu("card")]), ("Q", [])), one()),
    "fp64-lost": (extensions("cl_khr_fp64", "cl_amd_fp64"), extensions(), extensions("cl_amd_fp64")),
    "fp64-downgraded": (extensions("cl_khr_fp64", "cl_amd_fp64"), extensions("cl_amd_fp64"), extensions("cl_khr_fp64")),
    "fp16-lost": (extensions("cl_khr_fp16"), extensions(), one()),
    "images-lost": (one(IMAGE_SUPPORT=True), one(IMAGE_SUPPORT=False), one()),
    "svm-lost": (svm(True), svm(False), one(SVM_CAPABILITIES={})),
    "sub-groups-lost": (one(MAX_NUM_SUB_GROUPS=4), one(MAX_NUM_SUB_GROUPS=0), one(MAX_NUM_SUB_GROUPS=1)),
    "pipes-lost": (one(MAX_PIPE_ARGS=16), one(MAX_PIPE_ARGS=0), one(MAX_PIPE_ARGS=8)),
    "device-enqueue-lost": (one(MAX_ON_DEVICE_QUEUES=2), one(MAX_ON_DEVICE_QUEUES=0), one(MAX_ON_DEVICE_QUEUES=1)),
    "capability-gained": (extensions(), extensions("cl_khr_fp64"), extensions("cl_khr_spir")),
    "extension-removed": (extensions("cl_APPLE_clut"), extensions(), extensions("cl_apple_clut")),
    "extension-added": (extensions("cl_a_b"), extensions("cl_a_b", "cl_a_c"), extensions("cl_a_b")),
    "feature-removed": (
        one(SINGLE_FP_CONFIG={"CL_FP_DENORM": True}),
        one(SINGLE_FP_CONFIG={"CL_FP_DENORM": False}),
        one(SINGLE_FP_CONFIG={"CL_FP_FMA": False}),
    ),
    "feature-added": (
        one(SINGLE_FP_CONFIG={"CL_FP_FMA": False, "CL_FP_SOFT_FLOAT": False}),
        one(SINGLE_FP_CONFIG={"CL_FP_FMA": True}),
        one(SINGLE_FP_CONFIG={"CL_FP_SOFT_FLOAT": True}),
    ),
    "limit-lowered": (one(GLOBAL_MEM_SIZE=1000), one(GLOBAL_MEM_SIZE=990), one(GLOBAL_MEM_SIZE=991)),
    "limit-raised": (one(GLOBAL_MEM_SIZE=1000), one(GLOBAL_MEM_SIZE=1010), one(GLOBAL_MEM_SIZE=1009)),
    "version-lowered": (one(VERSION="OpenCL 2.1 B"), one(VERSION="OpenCL 2.0 B"), one(VERSION="OpenCL 2.1 A")),
    "version-raised": (one(VERSION="OpenCL 2.1 A"), one(VERSION="OpenCL 3.0 A"), one(VERSION="OpenCL 2.1 B")),
    "value-changed": (
        one(MIN_DATA_TYPE_ALIGN_SIZE=128, CORE_TEMPERATURE_ALTERA=50),
        one(MIN_DATA_TYPE_ALIGN_SIZE=64),
        one(CORE_TEMPERATURE_ALTERA=60),
    ),
    "kernel-build-failed": (multiple(8), multiple("invalid source"), multiple("<detection failed>")),
    "kernel-build-fixed": (multiple("invalid source"), multiple(8), multiple("<detection failed>")),
    "validation-regressed": (validated("pass"), validated("timeout"), one()),
    "validation-fixed": (validated("fail"), validated("pass"), validated("crash")),
    "benchmark-slower": (measured(100), measured(69), measured(71)),
    "benchmark-faster": (measured(100), measured(131), measured(129)),
    "size-unconfirmed": tuple(one(TYPE=["CL_DEVICE_TYPE_CPU"], MAX_COMPUTE_UNITS=units) for units in (4, 2, 8)),
    "value-unknown": (
        report(text_of(POCL)),
        report(edited(POCL, {"Local memory size": FAILED})),
        report(text_of("pocl-3.1/amd.txt")),
    ),
    "log-incomplete": (report(text_of(H100)), cut(H100, "  Image support"), cut(H100, "NULL platform")),
    "run-aborted": (report(text_of(POCL)), report(f"{text_of(POCL)}Segmentation fault\n"), report(text_of(POCL))),
    "device-unconfirmed": (report(text_of(H100)), cut(H100, "  Device Name"), cut(H100, "  Device Vendor")),
    "nothing-compared": (EMPTY, EMPTY, one()),
}


def test_every_rule_has_a_case():
    of_fleets = ("node-lost", "node-absent", "node-added")
    of_own_kernels = ("kernel-results-changed", "kernel-resources-worse", "kernel-unconfirmed", "kernel-still-failing")
    of_live_runs = ("setup-changed", "loading-failed", "image-formats-lost", "check-unconfirmed", "cl-std-lost")
    assert {*CASES, *of_fleets, *of_own_kernels, *of_live_runs, "requirement-broken"} == set(RULES)


@pytest.mark.parametrize("rule", CASES)
def test_rule_fires_and_stays_quiet(rule):
    old, fires, quiet = CASES[rule]
    assert rule in rules(clparse.compare(old, fires))
    assert rule not in rules(clparse.compare(old, quiet))


def test_requirement_broken_names_the_application():
    old, new = report(text_of(H100)), report(edited(H100, {"Image support": "No"}), "new.txt")
    line = new.devices[0].lines["CL_DEVICE_IMAGE_SUPPORT"]
    first = clparse.compare(old, new, profiles=["darktable"]).findings[0]
    assert (first.device, first.message) == ("NVIDIA H100 80GB HBM3", "lacks image support; darktable will refuse it")
    assert str(first.location) == f"new.txt:{line}"
    assert "requirement-broken" not in rules(clparse.compare(old, new, profiles=["hashcat"]))


@pytest.mark.parametrize("log", [log for log in LOGS if log.startswith("pocl-3.1/") and "list" not in log])
def test_one_driver_through_two_tools_neither_loses_nor_gains(log):
    for old, new in ((POCL, log), (log, POCL)):
        result = clparse.compare(report(text_of(old)), report(text_of(new)))
        assert (result.verdict, rules(result, "improvement")) == ("pass", [])


def test_a_lost_capability_is_one_finding_with_the_rest_beneath():
    result = clparse.compare(report(text_of("clover-22.3.6/clinfo.txt")), report(text_of("rusticl-22.3.6/clinfo.txt")))
    (lost,) = [found for found in result.findings if "double" in found.message or found.item == "cl_khr_fp64"]
    assert (lost.rule, lost.item, lost.message) == ("fp64-lost", "cl_khr_fp64", "double precision lost")
    assert "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE" in [detail.property for detail in lost.details]


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ({"MAX_WORK_ITEM_SIZES": [1024, 1024, 64]}, {"MAX_WORK_ITEM_SIZES": [2048, 64, 64]}, "regression"),
        ({"MAX_WORK_GROUP_SIZE": 1024}, {"MAX_WORK_GROUP_SIZE": 1023}, "regression"),
        ({"GLOBAL_MEM_CACHE_SIZE": 4096}, {"GLOBAL_MEM_CACHE_SIZE": 0}, "regression"),
        ({"GLOBAL_MEM_CACHE_SIZE": 4096}, {"GLOBAL_MEM_CACHE_SIZE": 1024}, "change"),
        ({"PROFILE": "FULL_PROFILE"}, {"PROFILE": "EMBEDDED_PROFILE"}, "regression"),
        ({"PREFERRED_VECTOR_WIDTH_INT": 8}, {"PREFERRED_VECTOR_WIDTH_INT": 1}, "change"),
        ({"OPENCL_C_FEATURES": ["__opencl_c_int64 3.0.0"]}, {"OPENCL_C_FEATURES": []}, "regression"),
        (
            {"OPENCL_C_VERSION": "OpenCL C 2.0"},
            {"OPENCL_C_VERSION": "OpenCL C 1.2", "VERSION": "OpenCL 3.0"},
            "unknown",
        ),
        (
            {"OPENCL_C_VERSION": "OpenCL C 2.0"},
            {"OPENCL_C_VERSION": "OpenCL C 1.2", "VERSION": "OpenCL 3.0", "OPENCL_C_ALL_VERSIONS": ["OpenCL C 2.0.0"]},
            "change",
        ),
        ({"PIPE_MAX_PACKET_SIZE": 3 * GIB}, {"PIPE_MAX_PACKET_SIZE": GIB, "MAX_MEM_ALLOC_SIZE": 9 * GIB}, "change"),
    ],
)
def test_direction(old, new, kind):
    assert [found.kind for found in clparse.compare(one(**old), one(**new)).findings] == [kind]


@pytest.mark.parametrize(("name", "verdict"), [("gfx1031", "pass"), ("gfx803", "fail")])
def test_halved_compute_units_are_a_convention_only_on_rdna(name, verdict):
    old, new = (machine(("P", [gpu(name, MAX_COMPUTE_UNITS=units)])) for units in (40, 20))
    assert clparse.compare(old, new).verdict == verdict


@pytest.mark.parametrize(
    ("old", "new", "by"),
    [
        (gpu("pthread-AMD EPYC"), gpu("cpu-skylake-avx512-AMD EPYC"), "name"),
        (gpu("gfx902:xnack+"), gpu("gfx902:xnack-"), "name"),
        (
            gpu("RX 580 (POLARIS10, DRM 3.27, 4.19.2, LLVM 6.0)"),
            gpu("RX 580 (radeonsi, polaris10, LLVM 15, DRM 3.5)"),
            "name",
        ),
        (gpu("GeForce GTX 1080"), gpu("NVIDIA GeForce GTX 1080"), "name"),
        (gpu("Fiji", MAX_COMPUTE_UNITS=64), gpu("gfx803", MAX_COMPUTE_UNITS=64), "chip"),
        (gpu("Graphics [0xa780]", UUID_KHR="12-34"), gpu("UHD Graphics 770", UUID_KHR="12-34"), "UUID"),
        (gpu("gfx902", TOPOLOGY_AMD="03:00.0"), gpu("gfx90c", TOPOLOGY_AMD="0000:03:00.0"), "PCI address"),
        (gpu("Fiji", MAX_COMPUTE_UNITS=64), gpu("gfx803", MAX_COMPUTE_UNITS=36), None),
        (gpu("Fiji"), gpu("Ellesmere"), None),
        (gpu("gfx803", PCIE_ID_AMD=1), gpu("gfx803", PCIE_ID_AMD=2), None),
        (
            gpu("GeForce RTX 2070", PCI_BUS_INFO_KHR="01:00.0"),
            gpu("GeForce RTX 4090", PCI_BUS_INFO_KHR="01:00.0"),
            None,
        ),
    ],
)
def test_pairing(old, new, by):
    result = clparse.compare(machine(("P", [old])), machine(("P", [new])))
    assert [pair.by for pair in result.pairs] == [by] * bool(by)
    assert ("device-removed" in rules(result)) == (by is None)


def test_reordered_twins_pair_by_their_values():
    twins = [gpu("card", GLOBAL_MEM_SIZE=size) for size in (GIB, 2 * GIB)]
    assert not clparse.compare(machine(("P", twins)), machine(("P", twins[::-1]))).findings


def test_a_card_on_two_runtimes_pairs_within_each():
    rocm, mesa = (
        ("ROCm", [CARD | {"CL_DEVICE_IMAGE_SUPPORT": True}]),
        ("Clover", [CARD | {"CL_DEVICE_IMAGE_SUPPORT": False}]),
    )
    assert not clparse.compare(machine(rocm, mesa), machine(mesa, rocm)).findings


def test_pairing_by_hand():
    old, new = (
        machine(("P", [gpu("Fiji", GLOBAL_MEM_SIZE=GIB)])),
        machine(("P", [gpu("Ellesmere", GLOBAL_MEM_SIZE=2 * GIB)])),
    )
    assert clparse.compare(old, new, pairs={1: 1}).verdict == "pass"
    with pytest.raises(clparse.ClparseError, match="new log's device 2 does not exist; the log has 1 device"):
        clparse.compare(old, new, pairs={1: 2})


def test_a_count_shows_that_a_twin_is_gone_even_in_a_cut_log():
    result = clparse.compare(report(text_of("pocl-3.1-twin-devices/clinfo.txt")), cut(POCL, "  Image support"))
    assert rules(result, "regression") == ["device-removed"]


def test_losing_an_empty_platform_is_a_change():
    assert rules(clparse.compare(machine(("P", [CARD]), ("Q", [])), machine(("P", [CARD]))), "change") == [
        "platform-removed"
    ]


def test_devicequery_says_nothing_of_other_makers_devices():
    both = report(text_of(H100))
    both = replace(both, platform_count=2, platforms=[*both.platforms, *report(text_of(POCL)).platforms])
    assert clparse.compare(both, report(text_of("nvidia-h100/devicequery.txt"))).verdict == "pass"


def test_a_platform_without_a_name_is_compared_too():
    old, new = (
        report(f"Platform Version  OpenCL {version}\nDevice Name  x\nMax compute units  4\n") for version in (2.1, 2.0)
    )
    assert rules(clparse.compare(old, new)) == ["version-lowered"]


def test_an_aborted_run_whose_kernel_does_not_build():
    text = text_of(H100_AMD)
    aborted = report(text[: text.index("  Kernel Preferred")] + "ERROR: clBuildProgram(-11)\n")
    assert rules(clparse.compare(report(text), aborted), "regression") == ["kernel-build-failed"]


def lessened(value):
    """Each way in which a value can lose something."""
    if isinstance(value, dict):
        return [value | {flag: False} for flag, is_set in value.items() if is_set and flag != "CL_FP_SOFT_FLOAT"]
    if isinstance(value, list):
        return [value[:index] + value[index + 1 :] for index in range(len(value)) if value.count(value[index]) == 1]
    return [type(value)(0)] if value and isinstance(value, int) else []


@pytest.mark.parametrize("log", [H100, "pocl-5.0/clinfo.txt"])
def test_no_loss_goes_unseen(log):
    # Without its version, no extension of the device counts as core.
    had = device(text_of(log)).without(["CL_DEVICE_VERSION"]).properties
    losses = [
        (name, less)
        for name in had
        if describe(name).better == "higher" and "CLOCK" not in name
        for less in lessened(had[name])
    ]
    assert len(losses) > 80
    old = machine(("P", [had]))
    for name, less in losses:
        assert clparse.compare(old, machine(("P", [had | {name: less}]))).verdict == "fail", (name, less)


def test_renumbered_buses_do_not_swap_cards():
    def cards(first_bus):
        sizes = enumerate((64, 56), first_bus)
        return machine(("P", [gpu("gfx900", MAX_COMPUTE_UNITS=n, TOPOLOGY_AMD=f"0{bus}:00.0") for bus, n in sizes]))

    assert clparse.compare(cards(1), cards(0)).verdict == "pass"


def test_pairing_by_hand_counts_ignored_devices():
    both = machine(("P", [gpu("llvmpipe"), gpu("a"), gpu("b")]))
    result = clparse.compare(both, both, pairs={2: 3}, policy=write("p.toml", 'ignore-devices = ["llvm*"]'))
    assert (result.pairs[0].old, result.pairs[0].new) == ("a", "b")
