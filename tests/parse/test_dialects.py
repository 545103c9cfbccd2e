"""Clean logs of each dialect."""

import gc
import json
import random

import jsonschema
import pytest
from generated import GENERATED
from lark import Token
from support import FIXTURES, H100, H100_AMD, LOGS, POCL, ROOT, column, device, edited, report, text_of

import clparse
from clparse.parse.dialects import dialects, text_dialects
from clparse.parse.grammars import grammar
from clparse.parse.logs import REPEATED

MULTIPLE = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: str(path.relative_to(ROOT)))
def test_generated_file_is_current(path):
    assert path.read_text(encoding="utf-8") == GENERATED[path]()


@pytest.mark.parametrize("log", [*LOGS, "snapshots/v1-nvidia-live.json"])
def test_output_fits_the_published_schema_and_reads_back(log):
    reports = clparse.load_all(FIXTURES / log)
    document = clparse.dumps(reports)
    jsonschema.validate(json.loads(document), json.loads((ROOT / "docs/schema.json").read_text()))
    assert clparse.loads(document) == reports


def test_the_schema_rejects_a_value_of_the_wrong_kind():
    document = json.loads(clparse.dumps([report(text_of(POCL))]))
    document["reports"][0]["platforms"][0]["devices"][0]["properties"]["CL_DEVICE_MAX_COMPUTE_UNITS"] = "2"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, json.loads((ROOT / "docs/schema.json").read_text()))


@pytest.mark.parametrize("log", [log for log in LOGS if log.split("/")[0] in ("pocl-3.1", "nvidia-h100")])
def test_every_tool_agrees_with_the_drivers_own_json(log):
    truth = json.loads(text_of(f"{log.split('/')[0]}/clinfo.json"))["devices"][0]["online"][0]
    found = device(text_of(log))
    assert found.name == truth["CL_DEVICE_NAME"]
    assert not found.unrecognized
    for name in found.properties.keys() & truth.keys():
        said, value = truth[name], found.properties[name]
        if isinstance(said, int):
            assert value == said, name
        elif name == "CL_DEVICE_EXTENSIONS":
            assert value == sorted(said.split())
        elif name == "CL_DEVICE_SINGLE_FP_CONFIG":
            assert value == {flag: flag in said["config"] for flag in value}


@pytest.mark.parametrize("dialect", text_dialects(), ids=lambda dialect: dialect.stem)
def test_every_label_has_a_shape(dialect):
    assert all(label.shape.regex for label in dialect.labels)


def test_not_printed_failed_and_reported_are_three_things():
    found = device(text_of(H100))
    assert found.properties["CL_DEVICE_PIPE_SUPPORT"] is False
    assert "error -30" in found.failed["CL_DEVICE_SEMAPHORE_TYPES_KHR"]
    assert not {"CL_DEVICE_SEMAPHORE_TYPES_KHR", "CL_DEVICE_HALF_FP_CONFIG"} & found.properties.keys()


def test_each_value_keeps_its_line():
    lines = text_of(H100).splitlines()
    assert lines[device(text_of(H100)).lines["CL_DEVICE_MAX_COMPUTE_UNITS"] - 1].split() == [
        "Max",
        "compute",
        "units",
        "132",
    ]


def test_names_in_the_null_platform_block_are_not_devices():
    assert text_of(POCL).count("Device Name") > 1
    assert len(report(text_of(POCL)).devices) == 1


@pytest.mark.parametrize(
    "line",
    [
        "Some future label   3",
        "Max compute units (future)   9",
        "Device Name Extra   other",
        "Queue properties (future)",
    ],
)
@pytest.mark.parametrize("before", ["  Max clock", "  Device Vendor  ", "    Round to zero"])
def test_an_unknown_label_is_kept_and_harms_nothing(line, before):
    found = device(text_of(POCL).replace(before, f"  {line}\n{before}", 1))
    assert found.properties == device(text_of(POCL)).properties
    assert [remark.text for remark in found.unrecognized] == [" ".join(line.split())]


@pytest.mark.parametrize(
    "text",
    ["ERROR: clGetPlatformIDs(-1001)", "clGetPlatformIDs(-1001)", "main:693: number of platforms : error -1001",
     "I: ICD loader reports no usable platforms", "{ platforms: [] }", "#PLATFORMS   0"],
)  # fmt: skip
def test_a_bare_error_is_a_report_of_no_platform(text):
    found = report(text + "\n")
    assert (found.platform_count, found.platforms, found.complete) == (0, [], True)


@pytest.mark.parametrize(
    ("label", "printed", "name", "value"),
    [
        ("Device Topology (AMD)", "PCI-E, 0000:ffffff83:00.0", "CL_DEVICE_TOPOLOGY_AMD", "0000:83:00.0"),
        ("Device Topology (NV)", "PCI-E, 04:02.1", "CL_DEVICE_PCI_SLOT_ID_NV", 17),
        ("Available core IDs", "0-2, 16", "CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM", 0x10007),
        ("Sub-group sizes (Intel)", "8x16x32", "CL_DEVICE_SUB_GROUP_SIZES_INTEL", [8, 16, 32]),
        ("Sub-group sizes (Intel)", "1, 2, 3...", "CL_DEVICE_SUB_GROUP_SIZES_INTEL", None),
        ("Max planar YUV image size", "16384x16128 pixels", "CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL", None),
        ("Local memory syze per CU (AMD)", "65536 (64KiB)", "CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD", 65536),
        ("Global free memory (AMD)", "8 (8KiB) 4 (4KiB)", "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", [8, 4]),
        ("Supported partition types", "None, None", "CL_DEVICE_PARTITION_PROPERTIES", []),
        ("Global memory size", "8 GB", "CL_DEVICE_GLOBAL_MEM_SIZE", None),
        ("Global memory size", "4,294,967,296", "CL_DEVICE_GLOBAL_MEM_SIZE", None),
        ("Global memory size", "9" * 30, "CL_DEVICE_GLOBAL_MEM_SIZE", None),
        ("Max compute units", "36   <--- too few", "CL_DEVICE_MAX_COMPUTE_UNITS", 36),
        (
            "Device queue families",
            "ccs (1)\n Queue properties  Profiling\n Capabilities  create single-queue events\n bcs (2)",
            "CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL",
            ["bcs 2", "ccs 1"],
        ),
    ],
)
def test_column_value(label, printed, name, value):
    found = device(column({"Device Name": "card", label: printed, "Image support": "Yes"}))
    assert found.properties.get(name) == value


def test_2014_clinfo_prints_image_height_first():
    found = device(edited("pocl-3.1/clinfo-1.2.txt", {"Max 2D image size": "100x200 pixels"}))
    assert (found.number("CL_DEVICE_IMAGE2D_MAX_WIDTH"), found.number("CL_DEVICE_IMAGE2D_MAX_HEIGHT")) == (200, 100)


def test_raw_2_1_gives_the_host_queue_for_the_devices():
    assert "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES" in device(text_of("pocl-3.1/raw-2.1.txt")).ambiguous


def test_amd_image_limits_mean_nothing_without_images():
    assert (
        "CL_DEVICE_IMAGE2D_MAX_WIDTH"
        not in device(edited("pocl-3.1/old-debian.txt", {"Image support": "No"})).properties
    )


def test_amd_bitfields_are_partial_and_its_bus_is_signed():
    found = device(
        text_of(H100_AMD).replace("  Max compute", "  Device Topology:\t PCI[ B#-125, D#0, F#0 ]\n  Max compute")
    )
    assert "CL_FP_SOFT_FLOAT" not in found.properties["CL_DEVICE_SINGLE_FP_CONFIG"]
    assert found.text("CL_DEVICE_TOPOLOGY_AMD") == "83:00.0"


def test_an_aborted_amd_run_leaves_a_nameless_device():
    found = report(text_of("pocl-1.3/amd-aborted.txt"))
    assert not found.complete
    assert "CL_DEVICE_NAME" not in found.devices[0].properties
    assert found.devices[0].failed[MULTIPLE] == found.aborted.text == "ERROR: clBuildProgram(-11)"


def test_stderr_in_the_middle_of_a_word_is_taken_out():
    found = report(text_of("multi-platform/clinfo-1.2-with-stderr.txt"))
    assert [each.properties["CL_DEVICE_MAX_WORK_ITEM_SIZES"][2] for each in found.devices] == [1024, 4096, 1024, 1024]


def test_a_rounded_size_never_passes_for_the_drivers():
    found = device(text_of("written/ocldevicequery.txt"))
    assert found.number("CL_DEVICE_GLOBAL_MEM_SIZE") is None
    assert found.number("ROUNDED_GLOBAL_MEM_SIZE") == 1535 << 20


def test_devicequery_of_2010():
    found = device(
        'There is 1 device supporting CUDA\nDevice 0: "GeForce 9600 GT"\n  CUDA Driver Version:  3.20\n'
        "  Multiprocessors x Cores/MP = Cores:  8 (MP) x 8 (Cores/MP) = 64 (Cores)\n  Clock rate:  1.63 GHz\n"
    )
    assert found.properties == {
        "CL_DEVICE_NAME": "GeForce 9600 GT",
        "CUDA_DRIVER_VERSION": "3.2",
        "CL_DEVICE_MAX_COMPUTE_UNITS": 8,
        "CUDA_CORES_PER_MULTIPROCESSOR": 8,
        "CUDA_CORES": 64,
        "ROUNDED_MAX_CLOCK_FREQUENCY": 1630,
    }


def test_invalid_json_with_bare_hexadecimal_and_a_control_character():
    broken = '"CL_DEVICE_P2P_DEVICES_AMD" : [ 0x55d0, 0x10 ], "CL_DEVICE_BOARD_NAME_AMD" : "a\tb", "CL_DEVICE_VENDOR" :'
    found = device(text_of("pocl-3.1/clinfo.json").replace('"CL_DEVICE_VENDOR" :', broken))
    assert found.properties["CL_DEVICE_P2P_DEVICES_AMD"] == [0x55D0, 16]
    assert found.text("CL_DEVICE_BOARD_NAME_AMD") == "a b"
    assert len(found.properties["CL_DEVICE_OPENCL_C_ALL_VERSIONS"]) == 4


def test_cut_json_keeps_only_whole_values():
    text = text_of("pocl-3.1/clinfo.json")
    found = report(text[: text.index('"CL_DEVICE_MAX_WORK_ITEM_SIZES"') + 50])
    assert not found.complete
    assert found.devices[0].number("CL_DEVICE_MAX_COMPUTE_UNITS") == 2
    assert "CL_DEVICE_MAX_WORK_ITEM_SIZES" not in found.devices[0].properties


def test_offline_devices_are_not_in_the_machine():
    offline = "Number of offine devices (AMD)   1\n" + column({"Device Name": "Tahiti", "Max compute units": 32})
    assert len(report(text_of(POCL).replace("NULL platform", f"{offline}\nNULL platform")).devices) == 1


def test_parsing_leaves_nothing_for_the_cycle_collector():
    """The command rarely runs it, so a cycle would keep thousands of pages in memory."""
    text = text_of(H100)
    report(text)
    gc.collect()
    gc.disable()
    try:
        report(text)
        assert gc.collect() == 0
    finally:
        gc.enable()


@pytest.mark.parametrize("stem", [dialect.stem for dialect in dialects() if dialect.precedence or dialect.signs])
def test_where_a_grammar_takes_one_field_it_takes_any_number(stem):
    """So the first of a stretch can stand for all."""
    rng, repeats = random.Random(stem), 0
    for _ in range(40):
        parser = grammar(stem).parse_interactive()
        while len(parser.parser_state.value_stack) < 12 and (accepted := sorted(parser.accepts() - {"$END"})):
            parser.feed_token(token := Token(rng.choice(accepted), ""))
            if token.type in REPEATED:
                before = parser.accepts()
                parser.feed_token(token)
                assert parser.accepts() == before
                repeats += 1
            if rng.random() < 0.1:
                break
    assert repeats or stem in ("list", "listing")  # those name devices, and have no field


def test_reports_of_the_same_text_share_no_value_that_can_be_changed():
    first, second = (clparse.load(FIXTURES / "nvidia-h100/clinfo.txt").devices[0].properties for _ in range(2))
    assert first == second
    assert not [name for name, value in first.items() if isinstance(value, list | dict) and value is second[name]]
