"""Other programs' listings: rocminfo, hashcat, darktable, clpeak and OpenCL Caps Viewer."""

import json
import os
import random
import re

import pytest
from damage import DAMAGES, unmarked_gap
from support import H100, POCL, device, gpu, machine, report, rules, run, run_json, text_of, write

import clparse
from clparse.model.facts import ReportFacts

ROCMINFO, HASHCAT, DARKTABLE, CLPEAK = (
    f"written/{name}.txt" for name in ("rocminfo", "hashcat-7", "darktable-5", "clpeak-2")
)
CAPS, CLINFO = "written/capsviewer.json", "applications/clinfo.json"
CAPTURES = [f"applications/{name}.txt" for name in ("hashcat-6.2.6", "darktable-4.2.1", "clpeak-1.1.2")]
# Of another day, with another amount of memory.
LATER = [f"applications/{name}.txt" for name in ("hashcat-7.1.2", "clpeak-2", "clpeak-2-list-devices")]
TEXTS = [*CAPTURES, *LATER, ROCMINFO, HASHCAT, DARKTABLE, CLPEAK]
WITH_TRUTH = [*((log, CLINFO) for log in CAPTURES), (CAPS, "nvidia-h100/clinfo.json")]
WITH_TRUTH += [(log, "applications/clinfo-pocl.txt") for log in LATER]
NAME, UNITS, DRIVER = "CL_DEVICE_NAME", "CL_DEVICE_MAX_COMPUTE_UNITS", "CL_DRIVER_VERSION"
NO_PLATFORM = "Number of platforms                               0\n"
MiB = 1 << 20


def read(log, *replaced):
    text = text_of(log)
    for old, new in replaced:
        assert old in text
        text = text.replace(old, new)
    return report(text)


def properties(found):
    """Of each device, with its platform's."""
    devices = [platform.properties | each.properties for platform in found.platforms for each in platform.devices]
    return devices or [each.properties for each in found.agents or ()]


def directed(old, new):
    return [
        found.message for found in clparse.compare(old, new).findings if found.kind in ("regression", "improvement")
    ]


@pytest.mark.parametrize(("log", "clinfo"), WITH_TRUTH)
def test_every_value_is_the_drivers(log, clinfo):
    for shown, truth in zip(properties(read(log)), properties(read(clinfo)), strict=True):
        assert {NAME, DRIVER, "CL_PLATFORM_NAME"} <= shown.keys()
        for name, value in shown.items():
            if name.startswith("ROUNDED_"):
                assert abs(value - truth[name.replace("ROUNDED_", "CL_DEVICE_")]) < MiB, name
            else:
                assert value == truth[name], name


@pytest.mark.parametrize(("log", "clinfo"), WITH_TRUTH)
def test_a_listing_and_clinfo_agree(log, clinfo):
    listing, truth = read(log), read(clinfo)
    assert directed(listing, truth) == directed(truth, listing) == []
    assert len(clparse.compare(truth, listing).pairs) == len(truth.devices)
    assert set(rules(clparse.diagnose(listing))) <= set(rules(clparse.diagnose(truth)))


@pytest.mark.parametrize("log", [*TEXTS, CAPS])
def test_a_listing_passes_against_itself_and_proves_no_device_absent(log):
    listing, other = read(log), machine(("Other", [gpu("Mali-G610")]))
    assert clparse.compare(listing, listing).verdict == "pass"
    assert clparse.compare(other, listing).verdict == "inconclusive"
    assert "improvement" not in {found.kind for found in clparse.compare(listing, other).findings}
    assert clparse.diagnose(listing, require=["CL_DEVICE_MAX_COMPUTE_UNITS>9000"]).verdict == "inconclusive"
    assert rules(clparse.diagnose(listing)) == []


@pytest.mark.parametrize("log", TEXTS)
def test_extensions_are_not_shown_and_never_lost(log):
    for need in ("cl_khr_fp64", "not fp64"):
        assert rules(clparse.diagnose(read(log), require=[need]))[0] == "requirement-unknown"


@pytest.mark.parametrize(
    ("log", "before", "after"),
    [
        (HASHCAT, "11911 MB (", "8000 MB ("),
        (DARKTABLE, "2978 MB", "1024 MB"),
        (CLPEAK, ": 28", ": 14"),
        (ROCMINFO, "16760832(", "8380416("),
        (CAPS, "cl_khr_fp64", "cl_old_fp64"),
    ],
)
def test_a_loss_between_two_listings_is_a_regression(log, before, after):
    assert clparse.compare(read(log), read(log, (before, after))).verdict == "fail"


@pytest.mark.parametrize("log", TEXTS)
@pytest.mark.parametrize(
    "paste",
    [
        lambda text: re.sub(r"(?m)^", "> ", text),
        lambda text: re.sub(r"(?m)^", "2025-03-01T10:00:00.123Z ", text),
        lambda text: re.sub(r"(?m)^ +", "", re.sub(" +", " ", text)),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("\n", "\r\n\r\n"),
        lambda text: re.sub(r"(?m)^(.*:)", "\x1b[37m\\1\x1b[0m", text),
        lambda text: f"This is what I get:\n```\n{text}```\nIs that right?\n",
    ],
)
def test_pasting_changes_no_value(log, paste):
    assert properties(report(paste(text_of(log)))) == properties(read(log))


@pytest.mark.parametrize(
    "damage", [each for each in DAMAGES if each is not unmarked_gap], ids=lambda each: each.__name__
)
@pytest.mark.parametrize("log", [*TEXTS, CAPS])
def test_what_survives_damage_is_true_of_one_device(log, damage):
    truths = properties(read(log))
    for seed in range(int(os.environ.get("CLPARSE_ROUNDS", 4))):
        try:
            found = clparse.loads(damage(text_of(log), random.Random(seed)) or "")
        except clparse.ClparseError:
            continue
        for each in map(ReportFacts, found):
            for shown in (*each.devices, *each.agents):
                said = shown.platform.known | shown.known
                assert any(said.items() <= truth.items() for truth in truths), (seed, said)


@pytest.mark.parametrize("log", TEXTS)
def test_two_runs_are_two_logs(log):
    found = clparse.loads(f"{text_of(log)}\nAnd this is after the upgrade:\n{text_of(log)}")
    assert [properties(each) for each in found] == [properties(read(log))] * 2


@pytest.mark.parametrize("log", [*TEXTS, CAPS])
@pytest.mark.parametrize(
    "clinfo",
    [text_of(POCL), NO_PLATFORM, text_of("rusticl-22.3.6-no-device/clinfo.txt"), "  Max compute units    16\n"],
    ids=["whole", "no-platform", "no-device", "fragment"],
)
def test_clinfo_is_chosen_before_any_listing(log, clinfo):
    for page in (f"{text_of(log)}\n$ clinfo\n{clinfo}", f"$ clinfo\n{clinfo}$ other\n{text_of(log)}"):
        chosen = clparse.load(write("post.txt", page))
        assert (chosen.source.dialect, properties(chosen)) == ("clinfo", properties(report(clinfo)))


def test_commands_judge_clinfo_and_not_the_listing_beside_it():
    post = write("post.txt", f"{text_of(HASHCAT)}\n{text_of(ROCMINFO)}\n$ clinfo\n{NO_PLATFORM}")
    checked = run("check", post)
    assert (checked.returncode, "no OpenCL platform" in checked.stdout) == (1, True)
    assert "holds only one log;" in run("diff", post).stderr
    assert run("check", post, "--log", 2).returncode == 0


def test_listings_of_unlike_machines_are_no_group_in_a_matrix():
    logs = [write(f"{name}.txt", text_of(log)) for name, log in (("a", ROCMINFO), ("b", HASHCAT), ("c", CAPTURES[0]))]
    groups = run_json("matrix", *logs, "-f", "json")["groups"]
    assert sorted(group["members"] for group in groups) == [["a"], ["b"], ["c"]]


def test_an_applications_listing_is_chosen_before_rocminfo():
    assert clparse.load(write("post.txt", text_of(ROCMINFO) + text_of(CLPEAK))).source.dialect == "clpeak"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[opencl:gpu][opencl:0] Intel(R) OpenCL Graphics, Intel(R) Arc(TM) A770 OpenCL 3.0 NEO [24.1]\n", "sycl-ls"),
        ("[ext_oneapi_level_zero:gpu:0] Intel(R) Level-Zero, Intel(R) UHD Graphics 1.3 [1.3.26241]\n", "sycl-ls"),
        ("hashcat (v6.2.6) starting in backend information mode\n\nNo devices found/left.\n", "hashcat"),
        (text_of(HASHCAT).partition("OpenCL Info")[0], "hashcat"),
        (text_of(HASHCAT).partition("  Backend Device ID #02")[0], "hashcat"),
        ("[opencl_init] found 0 device\n[opencl_init] FINALLY: opencl is NOT AVAILABLE on this system.\n", "darktable"),
        ("ROCk module is NOT loaded, possibly no GPU devices\n", "rocminfo"),
        ("hsa api call failure at: rocminfo.cc:1148\nCall returned HSA_STATUS_ERROR_OUT_OF_RESOURCES\n", "rocminfo"),
        (text_of(ROCMINFO).partition("Agent 2")[0], "rocminfo"),
        ("Backend: Vulkan" + text_of(CLPEAK).partition("Backend: Vulkan")[2], "clpeak"),
        (text_of(CAPS)[5000:], "Caps Viewer"),
        ('{ "OpenCLInfo": { "Platforms": [ { "PlatformID": "1", "Name": "rusticl" } ] } }', "hashcat"),
        ("Platform #0 name: NVIDIA CUDA, version: OpenCL 3.0\n    Device #0 (1) name:     GTX 1650\n", "John"),
        ("| Device ID      | 0    |\n| Device Name    | A310 |\n| Device Driver  | 24.3 |\n", "OpenCL-Benchmark"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_not_read_is_named(text, named):
    with pytest.raises(clparse.ClparseError, match=rf"holds (an OpenCL )?{named}.*run clinfo"):
        clparse.loads(text)


# rocminfo


def test_rocminfo_gives_its_gpu_agents_in_opencls_terms():
    navi, vega = (each.properties for each in read(ROCMINFO).agents)
    assert navi == {
        "HSA_AGENT_NAME": "gfx1030",
        NAME: "gfx1030",
        "CL_DEVICE_BOARD_NAME_AMD": "AMD Radeon RX 6800",
        "CL_DEVICE_TYPE": ["CL_DEVICE_TYPE_GPU"],
        "CL_DEVICE_PCIE_ID_AMD": 0x73BF,
        "CL_DEVICE_MAX_CLOCK_FREQUENCY": 2475,
        "CL_DEVICE_TOPOLOGY_AMD": "0b:00.0",
        UNITS: 30,
        "CL_DEVICE_WAVEFRONT_WIDTH_AMD": 32,
        "CL_DEVICE_GLOBAL_MEM_SIZE": 16760832 * 1024,
        "CL_DEVICE_LOCAL_MEM_SIZE": 65536,
    }
    assert (vega[NAME], vega[UNITS]) == ("gfx906:sramecc+:xnack-", 60)
    assert (vega["CL_DEVICE_BOARD_NAME_AMD"], vega["CL_DEVICE_TOPOLOGY_AMD"]) == ("", "43:01.1")


def test_rocminfo_on_one_line_keeps_its_names():
    found = clparse.loads(" ".join(text_of(ROCMINFO).split()))
    assert [each.properties for one in found for each in one.agents] == [
        {"HSA_AGENT_NAME": name} for name in ("gfx1030", "gfx906")
    ]


def test_lines_that_share_a_width_by_chance_cost_rocminfo_nothing():
    sizes = [len(line) for line in text_of(ROCMINFO).splitlines() if "16760832(" in line]
    alike = re.sub(
        r"(?m)^(.{40,}?) *$", lambda line: line[1].ljust(sizes[0], "x" if "Uuid" in line[0] else " "), text_of(ROCMINFO)
    )
    assert properties(report(alike)) == properties(read(ROCMINFO))


def test_the_units_of_an_unknown_chip_are_unknown():
    assert UNITS in read(ROCMINFO, ("gfx1030", "gfx1300")).agents[0].ambiguous


def test_a_grep_of_rocminfo_names_the_gpus():
    found = report("".join(line for line in text_of(ROCMINFO).splitlines(keepends=True) if "Name" in line))
    assert [each.name for each in found.agents] == ["gfx1030", "gfx906:sramecc+:xnack-"]


@pytest.mark.parametrize("need", ["type==GPU", "vendor==AMD", "CL_DEVICE_GLOBAL_MEM_SIZE>=1GiB", "type==CPU"])
def test_an_agent_meets_and_fails_no_requirement(need):
    assert rules(clparse.diagnose(read(ROCMINFO), require=[need])) == ["requirement-unknown"]


@pytest.mark.parametrize("devices", [[], [gpu("gfx1030", MAX_COMPUTE_UNITS=30, LOCAL_MEM_SIZE=32768)]])
def test_an_agent_says_nothing_of_an_opencl_device(devices):
    opencl, agents = machine(("AMD Accelerated Parallel Processing", devices)), read(ROCMINFO)
    for old, new in ((opencl, agents), (agents, opencl)):
        assert (clparse.compare(old, new).verdict, directed(old, new)) == ("inconclusive", [])


def test_an_agent_that_is_not_shown_again_is_unconfirmed():
    fewer = report(text_of(ROCMINFO).partition("Agent 3")[0])
    assert rules(clparse.compare(read(ROCMINFO), fewer)) == ["device-unconfirmed"]


def test_a_listing_adds_no_device_and_renumbers_no_log():
    first, second = clparse.loads(f"{text_of(ROCMINFO)}$ clinfo\n{NO_PLATFORM}")
    assert (first.source.dialect, second.devices, len(second.agents)) == ("clinfo", [], 2)


# hashcat


def test_hashcat_gives_only_its_opencl_section_and_none_of_its_own_figures():
    nvidia, amd = properties(read(HASHCAT))
    assert (nvidia["ROUNDED_LOCAL_MEM_SIZE"], nvidia["ROUNDED_GLOBAL_MEM_SIZE"]) == (48 << 10, 11911 * MiB)
    assert (nvidia[UNITS], nvidia["CL_DEVICE_PCI_BUS_ID_NV"], amd["CL_DEVICE_TOPOLOGY_AMD"]) == (28, 1, "0e:00.0")
    assert not [name for name in nvidia | amd if re.search("VENDOR_ID|ALLOC|DEVICE_GLOBAL_MEM", name)]
    assert not {"CL_DEVICE_TOPOLOGY_AMD", "CL_DEVICE_BOARD_NAME_AMD"} & nvidia.keys()
    assert UNITS not in amd


def test_hashcat_names_amds_board_and_pairs_by_address():
    listing = read(HASHCAT)
    assert (listing.devices[1].name, NAME in listing.devices[1].properties) == ("AMD Radeon Graphics", False)
    card = gpu("gfx1036", TOPOLOGY_AMD="0000:0e:00.0", MAX_COMPUTE_UNITS=1)
    truth = machine(("NVIDIA CUDA", [gpu("NVIDIA GeForce RTX 3060")]), ("AMD Accelerated Parallel Processing", [card]))
    assert len(clparse.compare(truth, listing).pairs) == 2
    assert directed(truth, listing) == directed(listing, truth) == []


def test_a_platform_that_hashcat_leaves_bare_is_not_empty():
    listing = report(text_of(HASHCAT).partition("  Backend Device ID #03")[0] + "me@pc:~$\n")
    assert (len(listing.platforms), rules(clparse.diagnose(listing))) == (2, [])


def test_hashcats_own_figures_for_intels_and_apples_gpus_are_unknown():
    gpu_lines = (": CPU", ": GPU"), ("Unified.: 1", "Unified.: 0"), ("1024 KB", "32 KB")
    intel, apple = (read(LATER[0], *gpu_lines, ("AuthenticAMD", name)) for name in ("Intel(R) Corporation", "AMD"))
    assert list(intel.devices[0].ambiguous) == [UNITS]
    assert list(apple.devices[0].ambiguous) == ["ROUNDED_LOCAL_MEM_SIZE"]


# darktable


def test_darktables_own_words_are_no_part_of_a_value():
    nvidia, cpu, amd = properties(read(DARKTABLE))
    assert (nvidia["CL_DEVICE_VERSION"], nvidia["CL_DEVICE_VENDOR_ID"]) == ("OpenCL 3.0 CUDA", 0x10DE)
    assert (nvidia["CL_DEVICE_IMAGE2D_MAX_WIDTH"], nvidia["CL_DEVICE_IMAGE2D_MAX_HEIGHT"]) == (32768, 16384)
    assert (nvidia["CL_DEVICE_TYPE"], nvidia["CL_DEVICE_HOST_UNIFIED_MEMORY"]) == (["CL_DEVICE_TYPE_GPU"], False)
    assert (cpu[NAME], cpu["CL_PLATFORM_VENDOR"]) == ("llvmpipe (LLVM 19.1.7, 256 bits)", "Mesa/X.org")
    assert amd["CL_PLATFORM_NAME"] == "AMD Accelerated Parallel Processing"
    assert amd["CL_PLATFORM_VENDOR"] == "Advanced Micro Devices, Inc."
    assert (amd["ROUNDED_GLOBAL_MEM_SIZE"], amd["ROUNDED_MAX_MEM_ALLOC_SIZE"]) == (2048 * MiB, 1741 * MiB)


def test_a_device_that_darktable_refuses_is_still_there():
    found = read(DARKTABLE, ("is AVAILABLE and ENABLED", "is NOT AVAILABLE and NOT ENABLED"))
    assert ([each.complete for each in found.devices], found.notes) == ([True, False, True], [])
    assert rules(clparse.diagnose(found)) == []
    assert "/home/" not in clparse.dumps([found])


def test_a_platform_that_splits_in_two_ways_is_unknown():
    assert "CL_PLATFORM_NAME" not in properties(read(DARKTABLE, ("NVIDIA CUDA,", "One, Two,")))[0]


def test_a_device_of_several_types_has_none():
    found = read(DARKTABLE, ("GPU, dedicated", "CPUGPU, Accelerator, dedicated")).devices[0].properties
    assert ("CL_DEVICE_TYPE" in found, found["CL_DEVICE_HOST_UNIFIED_MEMORY"]) == (False, False)


# clpeak


@pytest.mark.parametrize("system", ["Linux x64", "Linux ARM64", "Win64", "Macintosh", "Android"])
def test_clpeak_appends_the_system_to_the_driver(system):
    found = read(CAPTURES[2], ("22.3.6 (Linux x64)", f"3635.0 (HSA1.1,LC) ({system})"))
    assert found.devices[0].properties[DRIVER] == "3635.0 (HSA1.1,LC)"


def test_clpeak_2_gives_only_its_opencl_section():
    for found in (read(CLPEAK), read(CLPEAK, ("Backend: Vulkan\n", ""))):
        assert [[each.properties[DRIVER] for each in one.devices] for one in found.platforms] == [["570.133.07"] * 2]
    vulkan = "=== Vulkan backend ===\n\nVulkan Device: llvmpipe\n  Driver version: 0.0.1\n  Compute units : 2\n"
    both = report(f"=== OpenCL backend ===\n{text_of(CAPTURES[2])}{vulkan}")
    assert properties(both) == properties(read(CAPTURES[2]))


def test_the_first_clpeak_prints_only_a_driver():
    text = "Platform: NVIDIA CUDA\n  Device: GTX 580\n    Driver version: 319.37 (Linux x64)\n\n    Bandwidth (GBPS)\n"
    assert properties(report(text)) == [{"CL_PLATFORM_NAME": "NVIDIA CUDA", NAME: "GTX 580", DRIVER: "319.37"}]


# Vivante


def test_vivantes_clinfo_has_its_platform():
    (found,) = properties(read("written/vivante.txt"))
    assert (found["CL_PLATFORM_NAME"], "CL_DEVICE_PLATFORM" in found) == ("Vivante OpenCL Platform", False)


# Caps Viewer


def test_a_real_report_agrees_with_clinfo():
    (shown,), (truth,) = (properties(read(f"applications/{name}")) for name in ("capsviewer.json", "clinfo-pocl.txt"))
    common = [name for name in shown.keys() & truth.keys() if not isinstance(truth[name], dict)]
    assert len(common) > 80 and [name for name in common if shown[name] != truth[name]] == []


def caps(**changed):
    """Keyword arguments are property names without CL_DEVICE_."""
    document = json.loads(text_of(CAPS))
    info = {item["name"]: item for item in document["device"]["info"]}
    for key, value in changed.items():
        name = f"CL_DEVICE_{key}"
        info[name] = info.get(name, {"name": name, "enumvalue": 0}) | {"value": value}
    document["device"]["info"] = list(info.values())
    document["device"]["identifier"]["devicename"] = "Some phone"
    return device(json.dumps(document))


def test_caps_viewers_packed_values_are_unpacked():
    found = caps(GLOBAL_MEM_SIZE="4294967296", ILS_WITH_VERSION_KHR=0)
    assert (found.name, found.complete, found.ambiguous) == (device(text_of(H100)).name, True, {})
    assert found.properties["CL_DEVICE_GLOBAL_MEM_SIZE"] == 1 << 32
    assert "OpenCL C 3.0.0" in found.properties["CL_DEVICE_OPENCL_C_ALL_VERSIONS"]
    assert "cl_khr_fp64 1.0.0" in found.properties["CL_DEVICE_EXTENSIONS_WITH_VERSION"]
    assert found.properties["CL_DEVICE_PCI_BUS_INFO_KHR"] == "0000:00:06.0"
    assert not {"CL_DEVICE_PARTITION_PROPERTIES", "CL_DEVICE_ILS_WITH_VERSION"} & found.properties.keys()


@pytest.mark.parametrize(
    ("key", "garbage"),
    [
        ("PIPE_SUPPORT", 32767),
        ("SVM_CAPABILITIES", 140736198450112),
        ("LOCAL_MEM_TYPE", 77),
        ("MAX_PIPE_ARGS", 21845),
        ("MAX_ON_DEVICE_QUEUES", 21845),
        ("IMAGE_PITCH_ALIGNMENT", 32767),
        ("PRINTF_BUFFER_SIZE", 1.8e19),
        ("BUILT_IN_KERNELS", "\ufffd\x01"),
        ("OPENCL_C_FEATURES", 99),
    ],
)
def test_garbage_from_an_unchecked_query_is_no_value(key, garbage):
    assert list(caps(**{key: garbage}).ambiguous) == [f"CL_DEVICE_{key}"]


def test_extensions_have_no_versions_below_opencl_3():
    assert "CL_DEVICE_EXTENSIONS_WITH_VERSION" not in caps(VERSION="OpenCL 1.2 CUDA").properties
