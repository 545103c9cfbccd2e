"""The public API gives what the commands give, for the arguments that people write."""

import dataclasses
import json
import pickle
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support import FIXTURES, H100, POCL, edited, rules, run, text_of, write

import clparse
from clparse.render import FORMATS

GOOD, SMALLER = FIXTURES / POCL, FIXTURES / "pocl-3.1-wg256/clinfo.txt"
POST = "$ rocminfo\nUnable to open /dev/kfd read-write: Permission denied\n"


@pytest.mark.parametrize("form", [str, Path, clparse.load, clparse.load_all])
def test_a_log_may_be_a_path_a_report_or_a_list_of_one(form):
    assert clparse.compare(form(GOOD), form(SMALLER)) == clparse.compare(clparse.load(GOOD), clparse.load(SMALLER))
    assert clparse.diagnose(form(GOOD), require="CL_DEVICE_MAX_WORK_GROUP_SIZE>9999").verdict == "fail"


def test_summarise_chooses_the_logs_that_show_chooses():
    quoted = write("quoted.txt", text_of(POCL) + text_of(H100) + text_of(POCL))
    summary = clparse.summarise(quoted).render("json")
    assert summary == run("show", quoted, "--format", "json").stdout
    assert len(json.loads(summary)["devices"]) == 2
    assert clparse.summarise(quoted, log=2).render().startswith("NVIDIA H100")


def test_reports_of_several_files_are_a_fleet_as_their_paths_are():
    cut = write("cut.txt", "\n".join(SMALLER.read_text().splitlines()[:60]))
    for paths in ([GOOD, SMALLER], [GOOD, cut]):
        reports = list(map(clparse.load, paths))
        assert clparse.compare(GOOD, reports) == clparse.compare(GOOD, paths)
        by_report, by_path = (
            clparse.diagnose(each, require="CL_DEVICE_MAX_WORK_GROUP_SIZE>=1024") for each in (reports, paths)
        )
        assert by_report == by_path and by_report.verdict != "pass"


def test_a_snapshot_of_several_files_gives_what_the_files_and_its_reports_give():
    files = [str(FIXTURES / name) for name in (POCL, "pocl-3.1-wg256/clinfo.txt", "no-platform/clinfo.txt")]
    snapshot = write("three.json", run("parse", *files).stdout)
    for function in (clparse.summarise, clparse.diagnose, clparse.compare_all):
        assert function(snapshot).render() == function(clparse.load_all(snapshot)).render() == function(files).render()
    assert clparse.diagnose(snapshot).verdict == "fail"
    assert "4096 -> 256" in clparse.compare(snapshot, old_log=1, new_log=2).render()


def test_a_path_may_start_at_home(monkeypatch):
    monkeypatch.setenv("HOME", str(FIXTURES))
    assert clparse.load(f"~/{POCL}") == clparse.load(GOOD)
    profile = "snapshots/v1-profile.toml"
    assert clparse.diagnose(f"~/{POCL}", profiles=f"~/{profile}") == clparse.diagnose(GOOD, profiles=FIXTURES / profile)


def test_a_lone_value_is_a_list_of_one():
    profile = FIXTURES / "snapshots/v1-profile.toml"
    for name, value in (("require", "fp16"), ("profiles", "darktable"), ("profiles", profile)):
        lone, wrapped = (clparse.diagnose(GOOD, **{name: each}) for each in (value, [value]))
        assert lone == wrapped != clparse.diagnose(GOOD)
    assert clparse.compare(GOOD, SMALLER, require="fp64", gate="needs").verdict == "pass"
    assert clparse.triage(text_of(POCL), require="fp16").verdict == "fail"
    assert clparse.dumps(clparse.load(GOOD)) == clparse.dumps(clparse.load_all(GOOD))


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        (lambda: clparse.compare(text_of(POCL), GOOD), "`loads` and `triage` take text"),
        (lambda: clparse.diagnose(POST), "`loads` and `triage` take text"),
        (lambda: clparse.load(text_of(POCL)), "`loads` and `triage` take text"),
        (lambda: clparse.compare_all([text_of(POCL)]), "`loads` and `triage` take text"),
        (lambda: clparse.loads(str(GOOD)), "take a path"),
        (lambda: clparse.triage(str(GOOD)), "take a path"),
        (lambda: clparse.triage(GOOD), "take a path"),
        (lambda: clparse.compare("gone.txt", GOOD), "gone.txt: no such file"),
        (lambda: clparse.compare(FIXTURES / "written/thread.txt", GOOD), "old_log=N"),
        (lambda: clparse.compare(None, GOOD), "expected paths or reports"),
        (lambda: clparse.compare(GOOD, GOOD, gate="need"), "choose from all, needs"),
        (lambda: clparse.compare(GOOD, GOOD, tolerance=-1), "from 0 to 100"),
        (lambda: clparse.probe(timeout=0), "above 0"),
        (lambda: clparse.compare_all([]), "expected paths or reports"),
        (lambda: clparse.diagnose(GOOD).render("htm"), "choose from text, json"),
        (lambda: clparse.dumps("some/path"), "expected reports"),
        (lambda: clparse.diagnose(GOOD, require={"CL_DEVICE_MAX_COMPUTE_UNITS": 9999}), "expected a requirement"),
        (lambda: clparse.load(GOOD, log=""), "expected a log's number"),
        (lambda: clparse.dumps(None), "expected reports"),
        (lambda: clparse.load(sys.stdin), "expected a path"),
        (lambda: clparse.load(GOOD, log="1"), "expected a log's number"),
        (lambda: clparse.compare(GOOD, GOOD, pairs=[(1, 1)]), "expected pairs"),
        (lambda: clparse.compare(GOOD, GOOD, policy={"gate": "all"}), "expected a path"),
        (lambda: clparse.compare(GOOD, GOOD, require=[1]), "expected a requirement"),
        (lambda: clparse.probe(timeout="5"), "expected a timeout"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_guessed(call, hint):
    with pytest.raises(clparse.ClparseError) as raised:
        call()
    assert hint in str(raised.value) and len(str(raised.value)) < 500


def test_text_is_read_as_text_even_where_a_file_has_that_name():
    assert clparse.loads(write("Number of platforms  0", text_of(POCL)))[0].devices == []


def test_a_path_brings_the_lines_around_its_log():
    assert clparse.diagnose(write("post.txt", POST)) == clparse.triage(POST, name="post.txt")
    gone = write("new.txt", "$ clinfo\nNumber of platforms  0\n$ nvidia-smi\nNVRM: API mismatch\n")
    assert [cause.id for cause in clparse.compare(FIXTURES / H100, gone).causes] == ["kernel-driver-mismatch"]


def fleet(name, *logs):
    lines = (f"gpu{number}: {line}\n" for number, log in enumerate(logs, 1) for line in log.read_text().splitlines())
    return write(name, "".join(lines))


CALLS = {
    "diff": ("outcome", clparse.compare, lambda: (GOOD, SMALLER)),
    "diff of fleets": ("outcome", clparse.compare, lambda: (fleet("a", GOOD, GOOD), fleet("b", GOOD, SMALLER))),
    "diff of a thread": ("outcome", clparse.compare, lambda: (FIXTURES / "written/thread.txt",)),
    "diff of a fleet that lost a node": (
        "outcome",
        clparse.compare,
        lambda: (fleet("a", GOOD, GOOD), fleet("b", GOOD)),
    ),
    "diff of a fleet asked twice": (
        "outcome",
        clparse.compare,
        lambda: (write("twice", "".join(Path(fleet("a", GOOD, log)).read_text() for log in (GOOD, SMALLER))),),
    ),
    "check": ("outcome", clparse.diagnose, lambda: (write("post.txt", POST),)),
    "check of a fleet": ("outcome", clparse.diagnose, lambda: (fleet("a", GOOD, FIXTURES / "no-platform/clinfo.txt"),)),
    "show": ("summaries", clparse.load, lambda: (GOOD,)),
    "matrix": ("matrix", clparse.compare_all, lambda: (fleet("a", GOOD, GOOD, SMALLER),)),
}


@pytest.mark.parametrize("name", CALLS)
def test_every_format_is_what_the_command_prints(name):
    what, function, make = CALLS[name]
    paths, formats = make(), FORMATS[what]
    result = function(*paths)
    if name == "show":
        printed = [run("show", *paths, "-f", each).stdout for each in formats]
    else:
        run(name.split()[0], *paths, *(f"--write={each}=out.{each}" for each in formats))
        printed = [Path(f"out.{each}").read_bytes().decode() for each in formats]
    assert [result.render(each) for each in formats] == printed
    assert len(repr(result)) < 150


def test_only_a_pass_is_true():
    assert clparse.compare(GOOD, GOOD) and clparse.compare_all([GOOD, GOOD])
    assert not clparse.compare(GOOD, SMALLER) and not clparse.compare_all([GOOD, SMALLER])
    assert not clparse.compare(fleet("a", GOOD, GOOD), fleet("b", GOOD))


def test_a_folder_is_loaded_as_parse_reads_it():
    Path("logs").mkdir()
    write("logs/a.txt", text_of(POCL)), write("logs/b.txt", text_of(H100))
    assert clparse.dumps(clparse.load_all("logs")) == run("parse", "logs").stdout


def test_a_matrix_of_reports_and_a_history():
    reports = [
        clparse.loads(log.read_text(), name=name)[0] for name, log in {"a": GOOD, "b": GOOD, "c": SMALLER}.items()
    ]
    matrix = clparse.compare_all(reports)
    assert isinstance(matrix, clparse.Matrix) and matrix.verdict == "fail"
    assert [(node.name, node.status) for node in matrix.nodes] == [("a", "alike"), ("b", "alike"), ("c", "differs")]
    assert [clparse.compare_all(logs, history=True).verdict for logs in ([GOOD, SMALLER], [SMALLER, GOOD])] == [
        "fail",
        "pass",
    ]
    with pytest.raises(clparse.ClparseError, match=r"gone\.txt"):
        clparse.compare_all([GOOD, "gone.txt"])


def test_a_result_is_still_plain_data_and_a_copy_of_it_renders():
    result = clparse.compare(GOOD, SMALLER)
    assert list(vars(result)) == list(dataclasses.asdict(result))
    for copy in (pickle.loads(pickle.dumps(result)), dataclasses.replace(result)):
        assert copy == result
        assert all("256" in copy.render(each) for each in FORMATS["outcome"])
        assert [found["rule"] for found in json.loads(copy.render("json"))["findings"]] == rules(result)


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.text = {}, ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found[tag] = dict(attributes)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("function", [clparse.load, lambda log: clparse.compare(log, SMALLER), clparse.compare_all])
def test_a_notebook_gets_no_style_sheet_and_no_script(function):
    hostile = '"></pre><script>x</script>'
    page = Elements(function(write("log.txt", edited(POCL, {"Device Name": hostile})))._repr_html_())
    assert page.found.keys() <= {"div", "pre", "span", "details", "summary", "iframe"}
    assert hostile in page.text + Elements(page.found.get("iframe", {}).get("srcdoc", "")).text
    assert function is clparse.load or page.found["iframe"]["sandbox"] == "allow-scripts"


def test_importing_the_package_loads_no_library():
    loaded = subprocess.check_output([sys.executable, "-c", "import clparse, sys; print(*sys.modules)"], text=True)
    heavy = {"typer", "rich", "lark", "deepdiff", "msgspec", "jinja2", "clparse.matrix", "clparse.parse"}
    assert not heavy & set(loaded.split())


@pytest.mark.parametrize("log", ["pocl-3.1/clinfo.txt", "pocl-3.1/raw.txt", "nvidia-h100/amd.txt"])
def test_editing_a_report_changes_no_later_one(log):
    clean = clparse.dumps(clparse.load(FIXTURES / log))
    for value in clparse.load(FIXTURES / log).devices[0].properties.values():
        if isinstance(value, list):
            value.append("mine")
        elif isinstance(value, dict):
            value["mine"] = True
    assert clparse.dumps(clparse.load(FIXTURES / log)) == clean


@pytest.mark.parametrize(
    ("name", "there", "absent"),
    [
        ("CL_DEVICE_OPENCL_C_FEATURES", "__opencl_c_fp64", "__opencl_c_pipes"),
        ("CL_DEVICE_EXTENSIONS_WITH_VERSION", "cl_khr_fp64", "cl_khr_fp16"),
        ("CL_DEVICE_EXTENSIONS_WITH_VERSION", "cl_khr_fp64 1.0.0", "cl_khr_fp64 2.0.0"),
        ("CL_DEVICE_TYPE", "GPU", "CPU"),
        ("CL_DEVICE_MAX_WORK_ITEM_SIZES", 1024, 7),
        ("CL_DEVICE_TYPE", "CL_DEVICE_TYPE_GPU", "CL_DEVICE_TYPE_CPU"),
    ],
)
def test_a_member_is_found_as_people_spell_it(name, there, absent):
    gpu = clparse.load(FIXTURES / H100).devices[0]
    assert (gpu.has(name, there), gpu.has(name, absent)) == (True, False)


def test_a_value_that_may_be_another_devices_is_unknown():
    lines = text_of("multi-platform/clinfo.txt").splitlines(keepends=True)
    joined = clparse.loads("".join([*lines[:130], "...\n", *lines[290:]]))[0].devices[1]
    assert {"CL_DEVICE_MAX_COMPUTE_UNITS", "CL_DEVICE_EXTENSIONS"} <= joined.properties.keys()
    assert joined.number("CL_DEVICE_MAX_COMPUTE_UNITS") is joined.has("CL_DEVICE_EXTENSIONS", "cl_khr_fp64") is None
