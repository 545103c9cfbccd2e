"""Fleets and histories."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
from support import FIXTURES, H100, POCL, edited, gpu, machine, run, run_json, text_of, write

import clparse
from clparse.fleet.files import files_in, read_fleet
from clparse.fleet.nodes import Node, Output
from clparse.matrix import build_matrix
from clparse.model import ImageFormats
from clparse.render import render
from clparse.render.table_data import tabulate

TWINS = "pocl-3.1-twin-devices/clinfo.txt"


def fleet(logs):
    Path("fleet").mkdir()
    for name, text in logs.items():
        write(f"fleet/{name}.txt", text)
    return "fleet"


def matrix_of(logs, **options):
    return build_matrix(read_fleet(files_in([fleet(logs)])).nodes, **options)


def statuses(matrix):
    return {node.name: node.status for node in matrix.nodes}


def row(matrix, name, item=None):
    (only,) = [each for each in tabulate(matrix).rows if (each.property, each.item) == (name, item)]
    return only


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_three_odd_nodes_among_a_thousand():
    usual = text_of(H100)
    logs = {
        f"node{number:03}": edited(H100, {"Global memory size": 85017493504 - number * 4096}, usual)
        for number in range(1000)
    }
    logs["node042"] = usual.replace("cl_khr_fp64", "cl_nv_other")
    logs["node118"] = usual[: usual.index("Number of devices")] + "Number of devices  0\n"
    logs["node900"] = edited(H100, {"Max work group size": 256})
    assert run_json("matrix", fleet(logs), "--format", "json")["summary"] == [
        "997 nodes alike",
        "node118 has no device",
        "node042 lacks cl_khr_fp64; also has cl_nv_other",
        "node900 has work-group size 256, not 1024",
    ]


def test_one_configuration_in_many_dialects_is_one_group():
    logs = {
        name: text_of(f"pocl-3.1/{name}") for name in ("clinfo.txt", "amd.txt", "raw.txt", "clinfo.json", "simleb.txt")
    }
    assert matrix_of(logs).summary == ["5 nodes alike"]


def test_a_cut_log_is_not_taken_for_a_healthy_node():
    logs = {"a": text_of(POCL), "b": text_of(POCL), "cut": text_of(POCL)[: text_of(POCL).index("  Image support")]}
    assert "cut has an incomplete log" in run("matrix", fleet(logs)).stdout


def test_unreadable_files_are_listed_and_do_not_stop_the_rest():
    done = run("matrix", fleet({"a": text_of(POCL), "b": text_of(TWINS), "notes": "hello"}))
    assert done.returncode == 2
    assert "b has one CPU more" in done.stdout and "unreadable: fleet/notes.txt" in done.stdout


def test_history_gives_the_first_log_in_which_a_thing_went():
    logs = {
        "9.0": text_of(H100),
        "9.1": text_of("nvidia-h100/amd.txt"),
        "10.0": edited(H100, {"Registers per block (NV)": 1024, "Driver Version": "10.0"}),
        "10.1": edited(H100, {"Registers per block (NV)": 1024}),
    }
    (event,) = run_json("matrix", fleet(logs), "--history", "--format", "json")["events"]
    assert (event["log"], event["driver"], event["message"]) == (
        "10.0",
        "10.0",
        "registers in a block: 65536 -> 1024 (since 9.0)",
    )


def test_the_common_denominator_is_met_by_all_and_not_by_less():
    logs = [FIXTURES / name for name in (POCL, H100)]
    run("matrix", *logs, "--write-profile", "common.toml")
    lesser = write("lesser.txt", edited(H100, {"Max work group size": 512}))
    assert [run("check", log, "--profile", "common.toml").returncode for log in (*logs, lesser)] == [0, 0, 1]


def test_a_history_in_a_terminal_marks_each_step_against_the_one_before():
    logs = [FIXTURES / name / "clinfo.txt" for name in ("pocl-3.1", "pocl-3.1-wg256", "pocl-5.0")]
    printed = run("matrix", "--history", *logs).stdout
    assert max(map(len, printed.splitlines())) <= 80
    assert "work-item sizes 4096x4096x4096 ▼256x256x256 ▲4096x4096x4096" in words(printed)


def test_a_cut_log_is_not_the_reference():
    logs = {
        "a": text_of(H100).partition("  Max clock")[0],
        "b": text_of(H100),
        "c": edited(H100, {"Max work group size": 512}),
    }
    assert "c has work-group size 512, not 1024" in run_json("matrix", fleet(logs), "--format", "json")["summary"]


def test_small_steps_add_up_in_a_history():
    logs = {str(step): edited(H100, {"Max clock frequency": f"{1000 - 60 * step}MHz"}) for step in range(3)}
    (event,) = run_json("matrix", fleet(logs), "--history", "--format", "json")["events"]
    assert (event["log"], event["kind"]) == ("2", "regression")


@pytest.fixture
def pdsh():
    logs = {"gpu01": text_of(H100), "gpu02": text_of(H100), "gpu07": text_of(H100)}
    logs["gpu03"] = edited(H100, {"Driver Version": "570.1"})
    logs["gpu04"] = text_of(H100).partition("  Image support")[0]
    logs |= {name: f"ssh: connect to host {name} port 22: No route to host" for name in ("gpu05", "gpu06")}
    return write("pdsh.txt", "".join(f"{name}: {line}\n" for name, log in logs.items() for line in log.splitlines()))


def test_every_node_has_a_status_and_a_reason(pdsh):
    nodes = run_json("matrix", pdsh, "-f", "json")["nodes"]
    assert {node["name"]: (node["status"], node.get("reason")) for node in nodes} == {
        **dict.fromkeys(("gpu01", "gpu02", "gpu07"), ("alike", None)),
        "gpu03": ("differs", "has driver version 570.1, not 580.178.04"),
        "gpu04": ("unknown", "has an incomplete log"),
        **{name: ("lost", f"ssh: connect to host {name} port 22: No route to host") for name in ("gpu05", "gpu06")},
    }


@pytest.mark.parametrize("format_name", ["text", "markdown", "html", "csv"])
def test_lost_nodes_come_before_all_else(pdsh, format_name):
    printed = render(build_matrix(read_fleet([pdsh]).nodes), format_name).replace("\\", "")
    assert printed.index("No route to host") < printed.index("570.1")
    names = ("gpu05 gpu06", "gpu01 gpu02 gpu07") if format_name == "csv" else ("gpu[05-06]", "gpu[01-02,07]")
    assert all(name in printed for name in names)


@pytest.mark.parametrize(
    ("other", "status"),
    [
        (text_of(H100), 0),
        (edited(H100, {"Max work group size": 256}), 1),
        (text_of(H100).partition("  Image support")[0], 3),
    ],
    ids=["alike", "differs", "cut"],
)
def test_strict_gates(other, status):
    folder = fleet({"a": text_of(H100), "b": other})
    assert (run("matrix", folder, "--strict").returncode, run("matrix", folder).returncode) == (status, 0)


def test_a_lost_node_alone_fails():
    lines = [f"a1: {line}\n" for line in text_of(H100).splitlines()]
    text = "".join([*lines, "a2: bash: clinfo: command not found\n", "pdsh@login: a2: ssh exited with exit code 127\n"])
    assert run("matrix", write("pdsh.txt", text), "--strict").returncode == 1


def test_a_cut_log_keeps_its_gaps():
    whole = text_of(H100)
    logs = {"a": whole, "short": whole.partition("  Max clock")[0], "longer": whole.partition("  Image support")[0]}
    matrix = matrix_of(logs, everything=True)
    assert statuses(matrix) == {"a": "alike", "short": "unknown", "longer": "unknown"}
    clocks = dict(zip(tabulate(matrix).columns, row(matrix, "CL_DEVICE_MAX_CLOCK_FREQUENCY").values, strict=True))
    assert clocks == {"a": 1980, "longer": 1980, "short": None}


def test_logs_that_all_stop_are_not_alike():
    cut = text_of(H100).partition("  Image support")[0]
    matrix = matrix_of({"a": cut, "b": cut})
    assert (set(statuses(matrix).values()), matrix.verdict) == ({"unknown"}, "inconclusive")


def test_a_cut_log_that_shows_a_difference_differs():
    cut = edited(H100, {"Max compute units": 114}).partition("  Image support")[0]
    assert statuses(matrix_of({"a": text_of(H100), "b": cut}))["b"] == "differs"


def test_a_failed_query_is_not_alike():
    failed = edited(
        H100, {"Max clock frequency": "<printDeviceInfo:22: get CL_DEVICE_MAX_CLOCK_FREQUENCY : error -30>"}
    )
    matrix = matrix_of({"a": failed, "b": text_of(H100)})
    assert statuses(matrix) == {"a": "unknown", "b": "alike"}
    assert matrix.nodes[0].reason == "cannot be compared in clock: its query failed"
    assert row(matrix, "CL_DEVICE_MAX_CLOCK_FREQUENCY").cells == ["1980 MHz", "failed"]


def test_a_list_of_names_is_too_little_to_be_alike():
    matrix = matrix_of({"a": text_of("pocl-3.1/list.txt"), "b": text_of(POCL)})
    assert statuses(matrix) == {"a": "unknown", "b": "alike"}


def test_values_within_the_tolerance_are_each_node_s_own():
    sizes = {"a": 80_000_000_000, "b": 80_100_000_000, "c": 80_200_000_000}
    logs = {name: edited(H100, {"Global memory size": size}) for name, size in sizes.items()}
    logs["c"] = edited(H100, {"Max work group size": 256}, logs["c"])
    matrix = matrix_of(logs, everything=True)
    memory = row(matrix, "CL_DEVICE_GLOBAL_MEM_SIZE")
    assert (memory.values, memory.most) == ([sizes["a"], sizes["c"]], [sizes["b"], sizes["c"]])
    assert (memory.cells, memory.differs) == (["74.51 GiB to 74.6 GiB", "74.69 GiB"], False)
    assert ["80000000000 to 80100000000", "80200000000"] in [
        line[3:] for line in csv.reader(io.StringIO(render(matrix, "csv")))
    ]


def test_a_value_that_only_some_of_a_group_state_says_so():
    matrix = matrix_of({"a": text_of(H100), "b": text_of("nvidia-h100/amd.txt")}, everything=True)
    assert row(matrix, "CL_DEVICE_REGISTERS_PER_BLOCK_NV").cells == ["65536 (1 of 2)"]


DRIVERS = ("pocl-3.1", "pocl-5.0", "clover-22.3.6", "rusticl-22.3.6", "pocl-3.1-wg256", "nvidia-h100")


@pytest.fixture
def drivers():
    logs = [write(f"{name}.txt", text_of(f"{name}/clinfo.txt")) for name in DRIVERS]
    return build_matrix(read_fleet(logs).nodes)


def test_different_devices_share_one_row(drivers):
    assert tabulate(drivers).columns == list(DRIVERS)
    assert row(drivers, "fp64").values == [True, True, True, False, True, True]
    assert row(drivers, "CL_DEVICE_MAX_WORK_GROUP_SIZE").values == [4096, 4096, 1024, 1024, 256, 1024]
    assert row(drivers, "CL_DEVICE_MAX_NUM_SUB_GROUPS").cells[2] == "n/a"


def test_six_drivers_fit_eighty_columns_with_their_names_whole(drivers):
    printed = render(drivers)
    assert max(map(len, printed.splitlines())) <= 80
    assert "double precision yes yes yes *no yes yes" in words(printed)
    assert "F nvidia-h100: NVIDIA H100 80GB HBM3; 580.178.04, NVIDIA CUDA" in words(printed)
    assert "cl_nv_device_attribute_query" in words(printed)


def test_a_sentence_names_the_node_s_own_device():
    odd = edited(TWINS, {"Max work group size": 256}).replace("pthread-", "cpu-")
    reasons = matrix_of({"a": text_of(TWINS), "b": odd}).groups[1].differences
    assert "has work-group size 256, not 4096 on cpu-skylake-avx512-AMD EPYC #1" in reasons


def test_a_history_follows_a_device_that_goes_and_returns():
    logs = {"1": text_of(H100), "2": text_of("no-platform/clinfo.txt"), "3": text_of(H100)}
    matrix = matrix_of(logs, history=True)
    assert (row(matrix, "present").values, matrix.verdict) == ([True, False, True], "fail")


def test_a_node_with_fewer_image_formats_differs():
    def snapshot(*formats):
        report = machine(("P", [gpu("Card")]))
        devices = report.platforms[0].devices
        devices[0] = replace(devices[0], image_formats=[ImageFormats(uses=["read 2D"], formats=list(formats))])
        return clparse.dumps([report])

    matrix = matrix_of({"a": snapshot("CL_R CL_FLOAT", "CL_RG CL_FLOAT"), "b": snapshot("CL_R CL_FLOAT")})
    assert matrix.groups[1].differences == [
        "lacks image format CL_RG CL_FLOAT",
        "has image formats to read 2D 1, not 2",
    ]


def test_identical_cards_share_a_column_and_an_odd_one_has_its_own():
    def node(*units):
        return clparse.dumps([machine(("P", [gpu("Card", MAX_COMPUTE_UNITS=each) for each in units]))])

    logs = {"a": node(8, 8, 8, 8), "b": node(8, 8, 8, 8), "c": node(8, 4, 8, 8)}
    printed = words(render(matrix_of(logs, everything=True)))
    assert "differs c has compute units 4, not 8 on Card #2" in printed
    assert {"A a,b: 3 x Card; P", "D c: Card; P", "compute units 8 8 8 *4"} <= set(printed)


def test_the_worst_nodes_come_first():
    usual = text_of(H100)
    logs = {
        "a-driver": edited(H100, {"Driver Version": "590.1"}),
        "b-slow": edited(H100, {"Max clock frequency": "1500MHz"}),
        "c-slower": edited(H100, {"Max clock frequency": "900MHz"}),
        "d-cut": usual.partition("  Image support")[0],
        "e-memory": edited(H100, {"Global memory size": 40 << 30}),
        "f-doubles": usual.replace("cl_khr_fp64", "cl_nv_other"),
        "g-empty": text_of("no-platform/clinfo.txt"),
    }
    groups = matrix_of(logs | {"x": usual, "y": usual}).groups
    order = ["x", "g-empty", "f-doubles", "e-memory", "c-slower", "b-slow", "a-driver", "d-cut"]
    assert [group.members[0] for group in groups] == order
    assert groups[1].differences == ["has no OpenCL platform"]


def test_another_device_has_all_its_differences_counted(drivers):
    rusticl = drivers.groups[3]
    assert rusticl.differences[1] == "lacks cl_khr_fp64"
    assert "has work-group size 1024, not 4096" in rusticl.differences
    assert rusticl.reason.endswith(f"and {len(rusticl.differences) - 4} more")


def test_the_tolerance_does_not_hide_what_two_models_differ_in():
    logs = {"a": text_of(H100), "b": edited(H100, {"Max clock frequency": "1900MHz", "Device Name": "NVIDIA H200"})}
    assert row(matrix_of(logs), "CL_DEVICE_MAX_CLOCK_FREQUENCY").values == [1980, 1900]


def test_a_clock_that_is_not_compared_may_fail_on_one_node_of_a_group():
    failed = edited(
        POCL, {"Max clock frequency": "<printDeviceInfo:22: get CL_DEVICE_MAX_CLOCK_FREQUENCY : error -30>"}
    )
    assert matrix_of({"a": text_of(POCL), "b": failed}).summary == ["2 nodes alike"]


def test_a_terminal_marks_a_history_against_the_columns_that_it_shows():
    sizes = [1024, 512, 1024, 512, 1024, 512, 1024, 256]
    logs = {str(step): edited(H100, {"Max work group size": size}) for step, size in enumerate(sizes)}
    printed = words(render(matrix_of(logs, history=True)))
    assert "work-group size 1024 \u25bc512 \u25b21024 \u25bc512 \u25b21024 \u25bc512" in printed


def test_groups_beyond_the_first_few_are_still_named():
    outputs = [Output("", [machine(("P", [gpu(f"Card {number}")]))]) for number in range(230)]
    matrix = build_matrix([Node(name=f"gpu{n:03}", file="", output=output) for n, output in enumerate(outputs)])
    assert "differs also gpu[021-229]" in words(render(matrix))
    assert "The table also has gpu[216-229]." in render(matrix, "html")


def test_the_json_has_the_summary_the_groups_and_the_table():
    logs = {"a": text_of(H100), "b": text_of(H100), "c": edited(H100, {"Max work group size": 256})}
    found = run_json("matrix", fleet(logs), "--format", "json")
    assert found["summary"] == ["2 nodes alike", "c has work-group size 256, not 1024"]
    assert [(group["members"], group["differences"]) for group in found["groups"]] == [
        (["a", "b"], []),
        (["c"], ["has work-group size 256, not 1024"]),
    ]
    assert (len(found["table"]["columns"]), found["unreadable"]) == (2, [])
    assert found["table"]["rows"] == [
        {"device": "NVIDIA H100 80GB HBM3", "property": "CL_DEVICE_MAX_WORK_GROUP_SIZE", "title": "work-group size"}
        | {"values": [1024, 256], "cells": ["1024", "256"], "differs": True}
    ]


def test_a_fleet_without_any_device_does_not_pass():
    folder = fleet({"a": text_of("no-platform/clinfo.txt"), "b": text_of("rusticl-22.3.6-no-device/clinfo.txt")})
    done = run("matrix", folder, "--strict")
    assert (done.returncode, words(done.stdout)[0]) == (3, "2 nodes alike, but there is no device to compare")


@pytest.mark.parametrize(("label", "status"), [("Max compute units", "unknown"), ("Max clock frequency", "alike")])
def test_a_vital_query_that_fails_everywhere_leaves_doubt(label, status):
    failed = edited(H100, {label: "<printDeviceInfo:22: get CL_DEVICE_SOMETHING : error -30>"})
    assert statuses(matrix_of({"a": failed, "b": failed})) == {"a": status, "b": status}


def test_another_program_s_listing_is_not_called_cut():
    matrix = matrix_of({"a": text_of(H100), "b": text_of("written/rocminfo.txt")})
    assert (matrix.nodes[1].status, matrix.nodes[1].reason) == ("unknown", "has only a listing from rocminfo")


def test_missing_devices_of_several_types_are_named():
    matrix = matrix_of({"a": text_of("multi-platform/clinfo.txt"), "b": text_of(POCL)})
    assert matrix.groups[1].differences == ["lacks Oclgrind Simulator, 2 x llvmpipe (LLVM 15.0.6, 256 bits)"]


def test_a_history_finds_the_loss_of_each_card_past_a_cut_log():
    whole = text_of(TWINS)
    cut = whole[: whole.index("  Max work item dimensions", whole.index("Device Extensions"))]
    less = re.sub(r"(Max work group size +)4096", r"\g<1>256", whole)
    events = matrix_of({"1": whole, "2": cut, "3": less, "4": less}, history=True).events
    losses = [(event.log, event.device[-2:], event.since) for event in events if event.kind == "regression"]
    assert losses == [("3", "#1", "2"), ("3", "#2", "1")]


def test_a_terminal_that_is_short_of_room_keeps_the_columns_that_changed():
    logs = {str(step): edited(H100, {"Max work group size": 1024 if step < 9 else 256}) for step in range(1, 11)}
    assert "work-group size 1024 1024 1024 1024 1024 \u25bc256" in words(render(matrix_of(logs, history=True)))


def test_a_terminal_spends_its_room_on_devices_before_gaps():
    several = text_of("multi-platform/clinfo.txt")
    logs = {
        "a": several,
        "b": several,
        "c": text_of(POCL),
        "d": text_of(H100),
        "e": text_of("clover-22.3.6/clinfo.txt"),
    }
    assert any(line.startswith("compute units") and "*132" in line for line in words(render(matrix_of(logs))))
