"""`show`, bare values, and the table of devices."""

import csv
import io
import subprocess

import pytest
from markdown_it import MarkdownIt
from support import COMMAND, FIXTURES, H100, POCL, column, edited, gpu, machine, run, run_json, text_of, write

import clparse
from clparse.check.subjects import subject_named
from clparse.model.properties import PROPERTIES

SEVERAL = FIXTURES / "multi-platform/clinfo.txt"


def values(*names, log=FIXTURES / H100):
    return run("show", log, "-f", "value", *(word for name in names for word in ("-p", name)))


def test_a_bare_value_for_each_device():
    done = values("CL_DEVICE_MAX_COMPUTE_UNITS", log=SEVERAL)
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n2\n8\n8\n", "")


def test_several_values_stand_between_tabs_in_the_order_asked():
    done = values("global memory", "fp16", "name", "max_work_item_sizes", "max_work_item_sizes[2]", "FP16")
    assert done.stdout == "85017493504\tfalse\tNVIDIA H100 80GB HBM3\t1024 1024 64\t64\tfalse\n"


def test_an_unknown_value_keeps_its_line_and_says_why():
    done = values("language version", log=SEVERAL)
    assert (done.returncode, [bool(line) for line in done.stdout.splitlines()]) == (3, [False, True, True, False])
    assert "Oclgrind Simulator: CL_DEVICE_OPENCL_C_ALL_VERSIONS is unknown" in done.stderr


def test_a_list_that_is_cut_is_no_value():
    done = values("extensions", log=write("cut.txt", column({"Device Extensions": "cl_khr_spir cl_khr_f"})))
    assert (done.returncode, done.stdout) == (3, "\n")


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (text_of("no-platform/clinfo.txt"), ""),
        (edited(POCL, {"Number of devices": 2}).partition("  Image support")[0], "2\n"),
        (
            "".join(f"{host}: {line}\n" for host in ("n1", "n2") for line in text_of(H100).splitlines())
            + "n3: ssh: connect to host n3 port 22: No route to host\n",
            "132\n132\n",
        ),
    ],
    ids=["no device", "a device is cut off", "a node is lost"],
)
def test_a_missing_line_is_exit_3(text, printed):
    done = values("compute units", log=write("log.txt", text))
    assert (done.returncode, done.stdout) == (3, printed)


@pytest.mark.parametrize(("names", "message"), [((), "needs --property"), (("compute unit",), "'compute units'")])
def test_a_value_needs_a_name(names, message):
    done = values(*names)
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MAX_COMPUTE_UNITS", 132),
        ("compute units", 132),
        ("Compute-Units", 132),
        ("wavefront", 32),
        ("work-item sizes[2]", 64),
        ("vendor", "NVIDIA"),
        ("driver version", "580.178.04"),
        ("fp64", True),
        ("half precision", False),
        ("cl_khr_fp16", False),
        ("single_fp_config.CL_FP_FMA", True),
    ],
)
def test_a_name_means_the_same_everywhere(name, value):
    report = clparse.load(FIXTURES / H100)
    device, word = report.devices[0], str(value).lower() if isinstance(value, bool) else str(value)
    assert values(name).stdout == f"{word}\n"
    assert clparse.diagnose(report, require=f"{name}=={word}").verdict == "pass"
    assert clparse.diagnose(report, require=f"not {name}=={word}").verdict == "fail"
    assert {bool: device.has, int: device.number, str: device.text}[type(value)](name) == value


def test_every_title_names_its_own_property():
    other = {prop.title for prop in PROPERTIES.values() if subject_named(prop.title).prop != prop}
    assert other == {"vendor"}  # which is the short name, as in `vendor=NVIDIA`


def test_the_api_takes_short_names_for_lists_and_platforms_and_a_wrong_one_is_unknown():
    (platform,) = clparse.load(FIXTURES / H100).platforms
    assert platform.text("platform name") == "NVIDIA CUDA"
    assert platform.devices[0].has("extensions", "cl_khr_fp64")
    assert (platform.devices[0].number("nonsense"), platform.devices[0].has("nonsense")) == (None, None)


def test_csv_has_a_row_for_each_device_and_leaves_the_unknown_empty():
    fragment = write("fragment.txt", column({"Device Name": "=1+1", "Max compute units": 32}))
    rows = list(csv.DictReader(io.StringIO(run("parse", FIXTURES / H100, SEVERAL, fragment, "-f", "csv").stdout)))
    assert [row["CL_DEVICE_MAX_COMPUTE_UNITS"] for row in rows] == ["132", "1", "2", "8", "8", "32"]
    assert [row["device"] for row in rows] == ["1", "1", "2", "3", "4", "1"]
    whole = {"complete": "true", "CL_DEVICE_IMAGE_SUPPORT": "true", "CL_PLATFORM_NAME": "NVIDIA CUDA"}
    cut = {"complete": "false", "CL_DEVICE_IMAGE_SUPPORT": "", "CL_DEVICE_NAME": "'=1+1", "source": "fragment.txt"}
    assert whole.items() <= rows[0].items() and cut.items() <= rows[-1].items()


@pytest.mark.parametrize("command", ["show", "check", "parse"])
def test_a_pipe_needs_no_dash(command):
    piped = run(command, stdin=text_of(H100))
    assert (piped.returncode, piped.stdout) == (0, run(command, "-", stdin=text_of(H100)).stdout)
    alone = subprocess.run([*COMMAND, command], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert alone.returncode == 2 and "give a FILE" in alone.stderr


def test_markdown_has_a_pragma_to_paste_and_links_to_follow():
    text = edited(POCL, {"Global memory size": 1 << 40, "Device Type": "GPU"}).replace("cl_khr_fp64", "cl_amd_fp64")
    (report,) = clparse.loads(text)
    tokens = MarkdownIt("commonmark").enable("table").parse(report.render("markdown"))
    pragma = "#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n"
    assert [token.content for token in tokens if token.type == "fence"] == [pragma]
    assert f"    {pragma}" in report.render()
    links = [child.attrs["href"] for token in tokens for child in token.children or () if child.type == "link_open"]
    assert "https://redirect.github.com/intel/compute-runtime/issues/624" in links


def test_the_devices_of_several_fragments_are_numbered_once():
    fragments = [column({"Device Name": name, "Max compute units": 4}) for name in ("Tahiti", "Hawaii", "Tonga")]
    post = write("post.txt", "\nAnd this is what my other machine says about it:\n\n".join(fragments))
    assert len(clparse.load_all(post)) == 3
    assert [device["number"] for device in run_json("show", post, "-f", "json")["devices"]] == [1, 2, 3]


@pytest.mark.parametrize("format_name", ["text", "markdown"])
def test_twins_are_said_once(format_name):
    cards = [gpu("Card", MAX_COMPUTE_UNITS=units) for units in (8, 8, 4, 8)]
    printed = machine(("P", cards)).render(format_name)
    assert printed.count("Card") == 2 and "1, 2, 4. Card" in printed


def test_a_bitfield_that_is_cut_is_no_value_though_the_flags_shown_are():
    cut = write("cut.txt", text_of(H100).partition("    Round to nearest")[0])
    done = values("single_fp_config", "single_fp_config.CL_FP_DENORM", "single_fp_config.CL_FP_FMA", log=cut)
    assert (done.returncode, done.stdout) == (3, "\ttrue\t\n")
    cut_row, whole_row = csv.DictReader(io.StringIO(run("parse", cut, FIXTURES / H100, "-f", "csv").stdout))
    assert cut_row["CL_DEVICE_SINGLE_FP_CONFIG"] == "" and "CL_FP_FMA" in whole_row["CL_DEVICE_SINGLE_FP_CONFIG"]
    verdicts = [
        clparse.diagnose(cut, require=f"single_fp_config{test}").verdict for test in ("~DENORM", "~FMA", "!~FMA")
    ]
    assert verdicts == ["pass", "inconclusive", "inconclusive"]


@pytest.mark.parametrize("folder", ["no-platform", "rusticl-22.3.6-no-device"])
def test_a_node_without_a_device_is_a_missing_line(folder):
    log = text_of(f"{folder}/clinfo.txt")
    logs = {"n1": text_of(H100), "n2": log, "n3": log}
    fleet = write("pdsh.txt", "".join(f"{host}: {line}\n" for host in logs for line in logs[host].splitlines()))
    done = values("compute units", log=fleet)
    assert (done.returncode, done.stdout, done.stderr) == (3, "132\n", "clparse: n[2-3]: there is no device\n")


def test_flags_and_extensions_are_found_in_any_letter_case():
    done = values("single_fp_config.cl_fp_fma", "CL_KHR_FP64", "__OPENCL_C_IMAGES", "cl_acme_unheard_of")
    assert done.stdout == "true\ttrue\ttrue\tfalse\n"


@pytest.mark.parametrize("name", ["cl_max_compute_units", "cl_image_support", "cl_fp_fma", "CL_NO_SUCH_QUERY"])
def test_a_misspelt_constant_is_not_taken_for_an_extension_that_is_missing(name):
    done = values(name)
    assert (done.returncode, done.stdout) == (2, "")
