"""Verdicts that the specification, a driver's source or an application's source settles."""

from dataclasses import replace

import pytest
from support import FIXTURES, H100, POCL, edited, gpu, machine, report, rules, run, run_json, text_of, write

import clparse
from clparse.check import specification
from clparse.check.requirements import parse_requirement
from clparse.model.facts import ReportFacts
from clparse.model.hardware.cores import count_cores

CPU = {"TYPE": ["CL_DEVICE_TYPE_CPU"]}
CUDA = text_of("nvidia-h100/devicequery.txt")
OUT_OF_ORDER = "CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR"
ARC, MESA_ARC = "Intel(R) Arc(TM) A770 Graphics", "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)"


def one(name="card", **properties):
    return machine(("P", [gpu(name, **properties)]))


def command_buffers(revision, flag, **more):
    versions = [f"cl_khr_command_buffer {revision}"]
    return {"COMMAND_BUFFER_CAPABILITIES_KHR": {OUT_OF_ORDER: flag}, "EXTENSIONS_WITH_VERSION": versions, **more}


def listing(version, *names, **more):
    return {"VERSION": f"OpenCL {version}", "EXTENSIONS": list(names), **more}


def language(version, *accepted):
    listed = {"OPENCL_C_ALL_VERSIONS": [f"OpenCL C {each}.0" for each in accepted]} if accepted else {}
    return {"VERSION": "OpenCL 3.0", "OPENCL_C_VERSION": f"OpenCL C {version}", **listed}


NO_OUT_OF_ORDER = {"COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR": {"CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE": False}}
IL, USM = "cl_khr_il_program", "cl_intel_unified_shared_memory"


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (listing(3.0, IL), listing(3.0, IL_VERSION="SPIR-V_1.2"), "change"),
        (listing(3.0, IL), listing(3.0, IL_VERSION=""), "regression"),
        (listing(3.0, IL), listing(3.0), "unknown"),
        (listing(2.1, IL), listing(2.1), "change"),
        (listing(1.2, IL), listing(1.2, IL_VERSION="SPIR-V_1.2"), "regression"),
        (listing(3.0, "cl_khr_depth_images"), listing(3.0), "regression"),
        (listing(3.0, f"{USM}_preview", USM), listing(3.0, USM), "change"),
        (listing(3.0, f"{USM}_preview"), listing(3.0), "regression"),
        (command_buffers("0.9.6", True), command_buffers("0.9.6", False), "change"),
        (command_buffers("0.9.5", True), command_buffers("0.9.5", False), "regression"),
        (command_buffers("0.9.6", True), command_buffers("0.9.6", False, **NO_OUT_OF_ORDER), "regression"),
        ({"EXTENSIONS_WITH_VERSION": ["cl_a_b 1.10.0"]}, {"EXTENSIONS_WITH_VERSION": ["cl_a_b 1.9.0"]}, "regression"),
        ({"EXTENSIONS_WITH_VERSION": ["cl_a_b 1.0.0"]}, {"EXTENSIONS_WITH_VERSION": ["cl_a_b 0.0.0"]}, "change"),
        (language(2.0), language(3.0, 1.2, 3.0), "regression"),
        (language(2.0), language(3.0, 2.0, 3.0), "improvement"),
        (language(2.0), language(3.0), "unknown"),
        (language(1.2), language(3.0), "improvement"),
        ({"MAX_CLOCK_FREQUENCY": 2000}, {"MAX_CLOCK_FREQUENCY": 1810}, "change"),
        ({"MAX_CLOCK_FREQUENCY": 2000}, {"MAX_CLOCK_FREQUENCY": 1800}, "regression"),
        ({"MAX_CLOCK_FREQUENCY": 4000, **CPU}, {"MAX_CLOCK_FREQUENCY": 800, **CPU}, "change"),
        ({"MAX_SAMPLERS": 29631}, {"MAX_SAMPLERS": 16}, "change"),
        ({"MAX_SAMPLERS": 32}, {"MAX_SAMPLERS": 16}, "regression"),
        ({"LOCAL_MEM_TYPE": "CL_LOCAL"}, {"LOCAL_MEM_TYPE": "CL_GLOBAL"}, "regression"),
        ({"LOCAL_MEM_TYPE": "CL_LOCAL", **CPU}, {"LOCAL_MEM_TYPE": "CL_GLOBAL", **CPU}, "change"),
        ({"IMAGE_PITCH_ALIGNMENT": 0}, {"IMAGE_PITCH_ALIGNMENT": 64}, "change"),
        ({"IMAGE_PITCH_ALIGNMENT": 64}, {"IMAGE_PITCH_ALIGNMENT": 0}, "change"),
        ({"IMAGE_PITCH_ALIGNMENT": 64}, {"IMAGE_PITCH_ALIGNMENT": 256}, "regression"),
        ({"ENDIAN_LITTLE": False}, {"ENDIAN_LITTLE": True}, "regression"),
    ],
)
def test_direction(old, new, kind):
    assert [found.kind for found in clparse.compare(one(**old), one(**new)).findings] == [kind]


@pytest.mark.parametrize(("sub_slices", "kinds"), [(32, {"change"}), (16, {"change", "unknown"})])
def test_one_intel_gpu_under_two_drivers(sub_slices, kinds):
    intel = one(ARC, MAX_COMPUTE_UNITS=512, MAX_CLOCK_FREQUENCY=2400)
    mesa = one(MESA_ARC, MAX_COMPUTE_UNITS=sub_slices, MAX_CLOCK_FREQUENCY=400)
    for old, new in ((intel, mesa), (mesa, intel)):
        assert {found.kind for found in clparse.compare(old, new).findings} == kinds


@pytest.mark.parametrize(("chip", "cores"), [("DG2", 384), ("KBL GT2", 192), ("KBL GT1", 144), ("JSL", None)])
def test_mesa_counts_sub_slices(chip, cores):
    counted = count_cores(ReportFacts(one(f"Mesa Intel(R) UHD Graphics ({chip})", MAX_COMPUTE_UNITS=3)).devices[0])
    assert (counted and counted.total) == cores


def test_a_long_list_of_numbers_is_one_finding_in_ranges():
    sizes = ([1, 2, 4, 8, 5000], list(range(4096)))
    files = [write(f"{n}.json", clparse.dumps([one(SUB_GROUP_SIZES_INTEL=each)])) for n, each in enumerate(sizes)]
    items = [found["item"] for found in run_json("diff", *files, "-f", "json")["findings"]]
    assert items == ["5000", "0, 3, 5-7, 9-4095"]
    assert "0-4095" in run("show", "--all", files[1]).stdout
    assert run("matrix", *files, "-f", "csv").stdout.splitlines()[1].endswith('"1, 2, 4, 8, 5000",0-4095')


def validated(name, **outcome):
    base = one()
    tested = replace(base.devices[0], validation={name: clparse.Validation(**outcome)})
    return replace(base, platforms=[replace(base.platforms[0], devices=[tested])])


@pytest.mark.parametrize(("was", "now", "kind"), [(False, False, "change"), (True, False, "regression")])
def test_a_hidden_feature_may_stop_working(was, now, kind):
    old, new = validated("x", status="pass", advertised=was), validated("x", status="unsupported", advertised=now)
    assert [found.kind for found in clparse.compare(old, new).findings] == [kind]


def test_a_standard_that_the_compiler_stops_accepting_is_named():
    old, new = (
        validated("cl-std", status="pass", advertised=True, standards=each) for each in (["CL1.2", "CL2.0"], ["CL1.2"])
    )
    assert [(found.item, found.new) for found in clparse.compare(old, new).findings] == [("cl-std", ["CL1.2"])]


@pytest.mark.parametrize(
    ("text", "diff", "rule", "words"),
    [
        (CUDA.replace("< Default", "< Prohibited"), "fail", "device-unavailable", "Prohibited"),
        ("There are no available device(s) that support CUDA\n", "fail", "no-devices", "no device"),
        (
            "cudaGetDeviceCount returned 35\n-> CUDA driver version is insufficient\n",
            "fail",
            "no-devices",
            "35 -> CUDA",
        ),
        (
            CUDA.partition("  Compute Mode")[0] + "CUDA error at a.cpp:2 code=999(x)\n",
            "inconclusive",
            "run-aborted",
            "999",
        ),
    ],
    ids=range(4),
)
def test_cuda_that_cannot_be_used(text, diff, rule, words):
    checked = clparse.diagnose(report(text))
    assert (clparse.compare(report(CUDA), report(text)).verdict, checked.verdict) == (diff, "fail")
    assert [(found.rule, words in found.message) for found in checked.findings] == [(rule, True)]


@pytest.mark.parametrize(
    ("log", "changes", "profile", "rule"),
    [
        (H100, {"Global memory size": 640 << 20}, "darktable", "requirement-unmet"),
        (H100, {"Platform Profile": "EMBEDDED_PROFILE"}, "darktable", "requirement-unmet"),
        ("clover-22.3.6/clinfo.txt", {}, "darktable", "requirement-unmet"),
        (POCL, {}, "hashcat", "requirement-caveat"),
        (H100, {"Driver Version": "470.1"}, "hashcat", "requirement-caveat"),
        (H100, {"Preferred work group size multiple (kernel)": "invalid source"}, "openmm", "requirement-unmet"),
    ],
)
def test_profile(log, changes, profile, rule):
    assert rule in rules(clparse.diagnose(report(edited(log, changes)), profiles=[profile]))
    assert rule not in rules(clparse.diagnose(report(text_of(H100)), profiles=[profile]))


def test_darktable_starts_with_other_platforms_off():
    findings = clparse.diagnose(
        report(text_of(H100).replace("NVIDIA CUDA", "rusticl")), profiles=["darktable"]
    ).findings
    assert [found.property for found in findings if found.rule == "requirement-caveat"] == ["CL_PLATFORM_NAME"]


def test_a_feature_counts_at_any_version():
    assert (
        clparse.diagnose(report(text_of("rusticl-22.3.6/clinfo.txt")), require=["__opencl_c_int64"]).verdict == "pass"
    )


def test_every_rule_of_the_specification_is_a_requirement():
    assert all(
        parse_requirement(row[column]) for row in specification.rules() for column in ("when", "need") if row[column]
    )


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"Linker Available": "No"}, "LINKER_AVAILABLE"),
        ({"Atomic fence capabilities": "relaxed, work-group scope"}, "ATOMIC_FENCE_CAPABILITIES"),
        ({"Device OpenCL C Version": "OpenCL C 1.1"}, "OPENCL_C_VERSION"),
        ({"half": "2 / 2        (n/a)"}, "PREFERRED_VECTOR_WIDTH_HALF"),
        ({"Max size for global variable": 4096}, "MAX_GLOBAL_VARIABLE_SIZE"),
        ({"Max number of read/write image args": 8}, "MAX_READ_WRITE_IMAGE_ARGS"),
        ({"Max work item sizes": "1024x1024x0"}, "MAX_WORK_ITEM_SIZES"),
        ({"Pitch alignment for 2D image buffers": "48 pixels"}, "IMAGE_PITCH_ALIGNMENT"),
        ({"Max number of sub-devices": 133}, "PARTITION_MAX_SUB_DEVICES"),
        ({"Device enqueue capabilities": "supported"}, "GENERIC_ADDRESS_SPACE_SUPPORT"),
        ({"Platform Version": "OpenCL 1.2 CUDA"}, "VERSION"),
    ],
)
def test_a_breach_of_the_specification(changes, name):
    (found,) = clparse.diagnose(report(edited(H100, changes))).findings
    assert (found.rule[:5], found.severity, found.property) == ("spec-", "warning", f"CL_DEVICE_{name}")


def test_what_later_versions_add():
    findings = clparse.diagnose(report(text_of(H100).replace("OpenCL 3.0 CUDA", "OpenCL 3.1 CUDA"))).findings
    wanted = {"CL_DEVICE_IL_VERSION", "CL_DEVICE_MAX_NUM_SUB_GROUPS", "CL_DEVICE_OPENCL_C_ALL_VERSIONS"}
    assert wanted <= {found.property for found in findings}


BOTH = machine(("P", [gpu(name, IMAGE_SUPPORT=True, MAX_WORK_GROUP_SIZE=512) for name in ("a 100", "b 200")]))
LESSER = gpu("a 100", IMAGE_SUPPORT=True, MAX_WORK_GROUP_SIZE=256)


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        (machine(("P", [LESSER, BOTH.devices[1].properties])), "pass"),
        (machine(("P", [LESSER | {"CL_DEVICE_IMAGE_SUPPORT": False}, BOTH.devices[1].properties])), "fail"),
        (machine(("P", [gpu("a 100"), BOTH.devices[1].properties])), "inconclusive"),
        (machine(("P", [LESSER])), "fail"),
    ],
)
def test_a_gate_on_needs(new, verdict):
    result = clparse.compare(BOTH, new, require=["images"], gate="needs")
    assert result.verdict == verdict
    assert not [found for found in result.findings if found.rule == "limit-lowered" and found.fails]


def test_a_gate_on_needs_lists_other_losses_and_minds_no_cut_elsewhere():
    write("clparse.toml", 'gate = "needs"\nrequire = ["images"]')
    cut = write("cut.txt", edited(H100, {"Max compute units": 100}).partition("  Local memory type")[0])
    result = run_json("diff", FIXTURES / H100, cut, "-f", "json")
    assert (result["verdict"], [each["rule"] for each in result["findings"]]) == (
        "pass",
        ["limit-lowered", "log-incomplete"],
    )
    assert run("diff", FIXTURES / H100, cut, "--gate", "all").returncode == 1
    assert run("diff", FIXTURES / H100, cut, "--require", "CL_DEVICE_MAX_COMPUTE_UNITS>200").returncode == 1
    assert "has nothing to test" in run("diff", FIXTURES / H100, cut, "--no-config", "--gate", "needs").stderr


def test_github_gets_the_worst_ten_and_a_summary(tmp_path):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    logs = FIXTURES / "pocl-5.0/clinfo.txt", FIXTURES / "pocl-3.1-wg256/clinfo.txt"
    lines = run("diff", *logs, "-f", "github", env={"GITHUB_STEP_SUMMARY": str(summary)}).stdout.splitlines()
    total = sum(found["fails"] for found in run_json("diff", *logs, "-f", "json")["findings"])
    errors = [line for line in lines if line.startswith("::error")]
    assert (len(errors), len(lines)) == (10, total + 2)
    assert "work-" in errors[0] and f"and {total - 9} more" in errors[-1]
    assert summary.read_text().startswith("earlier\n## clparse diff: FAIL")


@pytest.mark.parametrize("change", [{"Device Available": "No"}, {"Compiler Available": "No"}])
def test_a_gate_on_needs_fails_when_the_device_cannot_be_used(change):
    new = report(edited(H100, change))
    assert clparse.compare(report(text_of(H100)), new, require=["fp64"], gate="needs").verdict == "fail"


def test_a_gate_on_needs_is_in_doubt_after_a_crash():
    crashed = text_of(H100).partition("  Preferred work group size multiple (kernel)")[0] + "Segmentation fault\n"
    result = clparse.compare(report(text_of(H100)), report(crashed), require=["type=GPU"], gate="needs")
    assert result.verdict == "inconclusive"


@pytest.mark.parametrize(("need", "verdict"), [("fp64", "fail"), ("images", "pass")])
def test_a_gate_on_needs_minds_the_validation_of_a_required_feature(need, verdict):
    def validated(status):
        whole = report(text_of(H100))
        outcome = {"fp64-math": clparse.Validation(status=status, advertised=True, detail="")}
        platform = replace(whole.platforms[0], devices=[replace(whole.devices[0], validation=outcome)])
        return replace(whole, platforms=[platform])

    assert clparse.compare(validated("pass"), validated("crash"), require=[need], gate="needs").verdict == verdict


def test_a_gate_on_needs_wants_one_device_for_them_all():
    several = report(text_of("multi-platform/clinfo.txt"))
    needs = {"require": ["CL_PLATFORM_NAME~clover"], "profiles": ["darktable"]}
    assert clparse.compare(several, several, gate="needs", **needs).verdict == "fail"


def test_ignoring_a_property_keeps_the_floor_on_it():
    policy = write(
        "p.toml", 'require = ["CL_DEVICE_MAX_COMPUTE_UNITS>=120"]\n[severity]\nCL_DEVICE_MAX_COMPUTE_UNITS = "ignore"'
    )
    result = clparse.compare(report(text_of(H100)), report(edited(H100, {"Max compute units": 100})), policy=policy)
    assert rules(result) == ["requirement-broken"]


@pytest.mark.parametrize(("waived", "verdict"), [([8], "fail"), ([8, 9, 10], "pass")])
def test_a_waiver_still_names_one_number_of_a_range(waived, verdict):
    policy = write("p.toml", "".join(f'[[waivers]]\nitem = "{size}"\nreason = "unused"\n' for size in waived))
    result = clparse.compare(one(SUB_GROUP_SIZES_INTEL=[8, 9, 10, 16]), one(SUB_GROUP_SIZES_INTEL=[16]), policy=policy)
    assert (result.verdict, "waiver-unused" in rules(result)) == (verdict, False)


def test_a_list_of_numbers_contains_whole_numbers():
    sizes = one(SUB_GROUP_SIZES_INTEL=[128, 512])
    verdicts = [clparse.diagnose(sizes, require=[f"CL_DEVICE_SUB_GROUP_SIZES_INTEL~{n}"]).verdict for n in (12, 128)]
    assert verdicts == ["fail", "pass"]


def test_what_a_log_does_not_show_is_no_reservation():
    assert "requirement-caveat" not in rules(clparse.diagnose(report(CUDA), profiles=["darktable"]))
