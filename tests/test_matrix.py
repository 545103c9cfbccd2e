"""Fleets and histories."""

from pathlib import Path

from support import FIXTURES, H100, POCL, edited, run, run_json, text_of, write

TWINS = "pocl-3.1-twin-devices/clinfo.txt"


def fleet(logs):
    Path("fleet").mkdir()
    for name, text in logs.items():
        write(f"fleet/{name}.txt", text)
    return "fleet"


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
        "node042 lacks cl_khr_fp64; also has cl_nv_other",
        "node118 has one GPU fewer",
        "node900 has work-group size 256, not 1024",
    ]


def test_one_configuration_in_many_dialects_is_one_group():
    logs = {
        name: text_of(f"pocl-3.1/{name}") for name in ("clinfo.txt", "amd.txt", "raw.txt", "clinfo.json", "simleb.txt")
    }
    assert run("matrix", fleet(logs)).stdout == "5 nodes alike\n"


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


def test_a_narrow_table_crops_no_cell():
    logs = [FIXTURES / name / "clinfo.txt" for name in ("pocl-3.1", "pocl-3.1-wg256", "pocl-5.0")]
    lines = run("matrix", "--history", *logs).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert "work-item sizes 4096x4096x4096 256x256x256 4096x4096x4096" in [" ".join(line.split()) for line in lines]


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
