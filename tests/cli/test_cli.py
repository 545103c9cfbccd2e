"""Exit statuses, bad input, files and the public API."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import COMMAND, FIXTURES, POCL, edited, run, text_of, write

import clparse
from clparse.cli import COMMANDS

GOOD, SMALLER = FIXTURES / POCL, FIXTURES / "pocl-3.1-wg256/clinfo.txt"
MEGABYTE = 1 << 20
BAD_INPUTS = {
    "empty": (b"", "is empty"),
    "binary": (random.Random(1).randbytes(50_000), "binary"),
    "prose": (b"My driver version is new.\n", "holds no"),
    "other JSON": (b'{"hello": [1]}', "is JSON, but"),
    "nested": (b'{"platforms":' + b"[" * 100_000, "is JSON, but"),
    "nested snapshot": (b'{"schema_version": 1, "reports":' + b"[" * 100_000, "damaged"),
    "newer": (b'{"schema_version": 99, "reports": []}', "newer"),
    "damaged": (b'{"schema_version": 1, "reports": [{"platforms": 7}]}', "damaged"),
    "wrong kind": (clparse.dumps(clparse.load_all(GOOD)).replace('UNITS": 2', 'UNITS": "2"').encode(), "COMPUTE_UNITS"),
    "long line": (b"Device Extensions with Version  " + b"a" * MEGABYTE, "holds no"),
    "long number": (b"Max compute units  " + b"9" * MEGABYTE, "holds no"),
    "quotes": (b"> " * MEGABYTE, "holds no"),
}


@pytest.mark.parametrize("kind", BAD_INPUTS)
def test_bad_input_is_one_line_that_names_the_file_and_the_cause(kind):
    content, cause = BAD_INPUTS[kind]
    Path("bad.txt").write_bytes(content)
    done = run("diff", GOOD, "bad.txt")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert line.startswith("clparse: bad.txt: ") and cause in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "missing.txt"], "missing.txt: no such file"),
        (["show", "."], ".: is an empty folder"),
        (["show", "/dev/zero"], "limit of 256 MiB"),
        (["show"], "give a FILE"),
        (["diff"], "Missing argument"),
        (["diff", GOOD], "only one log"),
        (["diff", GOOD, GOOD, "--live"], "not both"),
        (["diff", GOOD, GOOD, "--format", "htm"], "choose from text, json"),
        (["diff", GOOD, GOOD, "--write", "a.xml"], "FORMAT=FILE"),
        (["diff", GOOD, GOOD, "--output", "no/such/folder"], "does not exist"),
        (["dif"], "No such command"),
    ],
)
def test_wrong_usage(arguments, cause):
    done = run(*arguments)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and cause in line


def test_exit_statuses_of_diff():
    cut = text_of(POCL)[: text_of(POCL).index("  Image support")]
    assert [run("diff", *pair, stdin=cut).returncode for pair in ((SMALLER, GOOD), (GOOD, SMALLER), (GOOD, "-"))] == [
        0,
        1,
        3,
    ]


def test_threads():
    first, second, third = (
        edited(POCL, {"Max work group size": size, "Driver Version": f"v{size}"}) for size in (512, 256, 128)
    )
    quoted = "".join(f"> {line}\n" for line in first.splitlines())
    assert run("diff", write("two.txt", f"Before:\n{first}\nYou wrote:\n{quoted}\nAfter:\n{second}")).returncode == 1
    listed = run("diff", write("three.txt", f"{first}\n{second}\n{third}"))
    assert listed.returncode == 2
    assert "--old-log" in listed.stderr and "driver v128; pthread" in listed.stderr
    assert run("diff", "three.txt", "--old-log", 3, "--new-log", 1).returncode == 0
    assert [run("show", "three.txt", *choice).stdout.count("Driver") for choice in ([], ["--log", 2])] == [3, 1]


def test_parse_prints_the_readable_files():
    done = run("parse", "missing.txt", GOOD)
    assert (done.returncode, len(json.loads(done.stdout)["reports"])) == (2, 1)


def test_json_lines():
    rows = [
        json.loads(line)
        for line in run("parse", FIXTURES / "multi-platform/amd.txt", "--format", "jsonl").stdout.splitlines()
    ]
    assert [row["platform"]["CL_PLATFORM_NAME"] for row in rows][2:] == ["rusticl", "Clover"]
    assert rows[0]["properties"]["CL_DEVICE_NAME"] == "Oclgrind Simulator"


@pytest.mark.parametrize(
    "command", [["parse", "-o"], ["diff", GOOD, "-o"], ["check", "-o"], ["matrix", "--write-profile"]]
)
def test_an_output_never_overwrites_an_input(command):
    os.symlink(write("log.txt", text_of(POCL)), "link.txt")
    assert "also an input" in run(*command, "link.txt", "log.txt").stderr
    assert Path("log.txt").read_text() == text_of(POCL)


def test_a_failed_write_keeps_the_baseline():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    write("baseline.json", "precious")
    command = [sys.executable, "-B", "-m", "clparse", "parse", GOOD, "-o", "baseline.json"]
    assert subprocess.run(command, preexec_fn=small_disk, capture_output=True, check=False).returncode == 2
    assert run("parse", "missing.txt", "-o", "baseline.json").returncode == 2
    assert Path("baseline.json").read_text() == "precious"
    assert sorted(os.listdir()) == [".git", "baseline.json"]


def test_a_closed_pipe_ends_quietly():
    process = subprocess.Popen([*COMMAND, "parse", *[GOOD] * 50], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_ctrl_c_ends_quietly():
    os.mkfifo("slow")
    process = subprocess.Popen([*COMMAND, "parse", "slow"], stderr=subprocess.PIPE)
    with open("slow", "w"):
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == (b"", 130)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "deepdiff pyopencl lark"),
        (["parse", GOOD], "deepdiff pyopencl"),
    ],
)
def test_heavy_imports_stay_out(arguments, unwanted):
    imported = {line.split()[-1] for line in run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()}
    assert "typer" in imported and not imported & set(unwanted.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    assert run(command, "--help").stdout.startswith(f"Usage: clparse {command}")


def test_version():
    assert run("--version").stdout == f"clparse {clparse.__version__}\n"


@pytest.mark.parametrize("command", [("parse", "--format", "jsonl"), ("check", "--format", "json")])
def test_json_that_is_no_snapshot_is_not_called_damaged(command):
    done = run("show", write("saved.json", run(*command, FIXTURES / POCL).stdout))
    assert done.returncode == 2 and "not a snapshot" in done.stderr
