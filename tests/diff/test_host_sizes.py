"""A smaller host is not a worse driver."""

from dataclasses import replace

import pytest
from support import H100, POCL, edited, gpu, machine, report, rules, text_of

import clparse

GIB = 1 << 30
LARGE = {
    "MAX_COMPUTE_UNITS": 8,
    "PARTITION_MAX_SUB_DEVICES": 8,
    "GLOBAL_MEM_SIZE": 16 * GIB,
    "MAX_MEM_ALLOC_SIZE": 4 * GIB,
    "IMAGE_MAX_BUFFER_SIZE": 1 << 28,
    "IMAGE2D_MAX_WIDTH": 16384,
    "IMAGE2D_MAX_HEIGHT": 16384,
    "LOCAL_MEM_SIZE": 1 << 20,
    "MAX_CONSTANT_BUFFER_SIZE": 1 << 20,
    "GLOBAL_MEM_CACHE_SIZE": 1 << 25,
    "PIPE_MAX_ACTIVE_RESERVATIONS": 1 << 18,
}
SMALL = {name: size // 2 for name, size in LARGE.items()}


def cpu(sizes, name="cpu-znver3-AMD EPYC 7763", driver="5.0", kind="CPU"):
    return gpu(name, TYPE=[f"CL_DEVICE_TYPE_{kind}"], **sizes) | ({"CL_DRIVER_VERSION": driver} if driver else {})


def compare(old, new, **options):
    return clparse.compare(machine(("P", [old])), machine(("P", [new])), **options)


@pytest.mark.parametrize(
    "device",
    [
        {},
        {"name": "llvmpipe (LLVM 15.0.6, 256 bits)", "kind": "GPU"},
        {"name": "Intel(R) FPGA Emulation Device", "kind": "ACCELERATOR"},
    ],
)
@pytest.mark.parametrize("sizes", [(LARGE, SMALL), (SMALL, LARGE)])
def test_sizes_that_follow_the_host_are_changes(device, sizes):
    result = compare(*(cpu(each, **device) for each in sizes))
    assert (result.verdict, [found.kind for found in result.findings]) == ("pass", ["change"] * len(LARGE))


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (cpu(LARGE), cpu(SMALL, driver="6.0"), "fail"),
        (cpu(LARGE, "card", kind="GPU"), cpu(SMALL, "card", kind="GPU"), "fail"),
        (cpu(LARGE), cpu(LARGE | {"LOCAL_MEM_SIZE": 0}), "fail"),
        (cpu({"MAX_WORK_GROUP_SIZE": 4096}), cpu({"MAX_WORK_GROUP_SIZE": 256}), "fail"),
        (cpu(LARGE, driver=None), cpu(SMALL), "inconclusive"),
        (cpu(LARGE, driver=None), cpu(LARGE | {"GLOBAL_MEM_SIZE": 16 * GIB - 4096}), "pass"),
        (cpu(LARGE, driver="1800.8 (sse2,avx)"), cpu(SMALL, driver="1800.8 (sse2)"), "pass"),
    ],
)
def test_the_host_excuses_only_its_own_sizes_under_one_driver(old, new, verdict):
    assert compare(old, new).verdict == verdict


def test_a_requirement_on_such_a_size_counts():
    result = compare(cpu(LARGE), cpu(SMALL), require=["CL_DEVICE_GLOBAL_MEM_SIZE>=12GiB"])
    assert (result.verdict, rules(result, "regression")) == ("fail", ["requirement-broken"])


def test_a_runner_with_another_processor_pairs():
    xeon = "skylake-avx512-Intel(R) Xeon(R) Platinum 8370C"
    old = machine(("P", [cpu(LARGE), cpu(SMALL, "basic-znver3-AMD EPYC 7763")]))
    result = clparse.compare(old, machine(("P", [cpu(SMALL, f"basic-{xeon}"), cpu(SMALL, f"cpu-{xeon}")])))
    assert result.verdict == "pass"
    assert [(pair.old_number, pair.new_number) for pair in result.pairs] == [(1, 2), (2, 1)]
    assert "device-removed" in rules(clparse.compare(old, machine(("Q", [cpu(LARGE, xeon)]))))


def test_a_matrix_still_shows_the_smaller_node():
    nodes = [
        report(text_of(POCL), "a"),
        report(text_of(POCL), "b"),
        report(edited(POCL, {"Max compute units": 1}), "c"),
    ]
    assert [node.status for node in clparse.compare_all(nodes).nodes] == ["alike", "alike", "differs"]


@pytest.mark.parametrize(("driver", "verdict"), [("5.0", "pass"), ("6.0", "fail")])
def test_measured_rates_follow_the_host(driver, verdict):
    def measured(properties, rate):
        base = machine(("P", [properties]))
        devices = [replace(base.devices[0], benchmark={"fp32 GFLOPS": rate})]
        return replace(base, platforms=[replace(base.platforms[0], devices=devices)])

    assert clparse.compare(measured(cpu({}), 100.0), measured(cpu({}, driver=driver), 40.0)).verdict == verdict


@pytest.mark.parametrize("log", [POCL, H100])
def test_a_clock_of_zero_is_unknown(log):
    known, zero = report(text_of(log)), report(edited(log, {"Max clock frequency": "0MHz"}))
    fell, rose = clparse.compare(known, zero), clparse.compare(zero, known)
    assert (fell.verdict, [(found.kind, found.why) for found in fell.findings]) == ("pass", [("unknown", None)])
    assert [found.kind for found in rose.findings] == ["change"]
