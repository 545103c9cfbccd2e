"""Exit 1 means a regression, so no accident may give it, and none may lose what the user has."""

import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import COMMAND, FIXTURES, POCL, edited, report, run, text_of, write

import clparse

GOOD = FIXTURES / POCL


def shell(line, **variables):
    prelude = f'clparse() {{ {shlex.join(COMMAND)} "$@"; }}; A={shlex.quote(str(GOOD))}; '
    done = subprocess.run(["sh", "-c", prelude + line], capture_output=True, text=True, env=os.environ | variables)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("line", "status", "complaint"),
    [
        ('clparse diff "$A" "$A" 2>&-', 0, ""),
        ('clparse diff "$A" "$A" >&-', 0, ""),
        ('clparse diff "$A" smaller.txt <&- >&- 2>&-', 1, ""),
        ('clparse diff "$A" "$A" >/dev/full', 2, "clparse: stdout: no space left on device\n"),
        ('clparse diff "$A" missing 2>/dev/full', 2, ""),
        ('cat smaller.txt "$A" | clparse diff - 2>/dev/full', 0, ""),
        ('clparse diff "$A" - <&-', 2, "clparse: -: is empty\n"),
        ("clparse --help >/dev/full 2>&1", 2, ""),
        ('ulimit -v 100000; clparse show "$A"', 0, ""),
        ("truncate -s 4G a; ulimit -v 100000; clparse show a", 2, "clparse: a: larger than the limit of 256 MiB\n"),
        ("ulimit -v 100000; head -c 60000000 /dev/zero | clparse show -", 2, "clparse: out of memory\n"),
    ],
)
def test_streams_and_memory(line, status, complaint):
    write("smaller.txt", edited(POCL, {"Max work group size": 1}))
    done = shell(line)
    assert (done.returncode, done.stderr) == (status, complaint)


def test_help_into_a_pipe_that_nobody_reads():
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*COMMAND, "--help"], stdout=writer).returncode == 2
    os.close(writer)


@pytest.mark.parametrize("library", ["typer", "deepdiff"])
@pytest.mark.parametrize("accident", ["ImportError", "BaseException", "SystemExit(1)", "SystemExit('no')"])
def test_a_broken_library(library, accident):
    write(f"{library}.py", f"raise {accident}")
    assert shell('clparse diff "$A" "$B"', PYTHONPATH=".", B=str(FIXTURES / "pocl-5.0/clinfo.txt")).returncode == 2


@pytest.mark.parametrize(
    "line",
    [
        'clparse diff "$A" "$A" -o /dev/stdout >> f; echo bye >> f',
        'clparse diff "$A" "$A" -o /dev/stderr 2>> f; echo bye >> f',
        'clparse diff "$A" "$A" -o /dev/fd/3 3>> f; echo bye >> f',
        '{ echo hello; clparse diff "$A" "$A" --write csv=/dev/stdout; echo bye; } > f',
    ],
)
def test_a_file_that_the_shell_has_open_is_added_to(line):
    shell(f"echo hello > f; {line}")
    text = Path("f").read_text()
    assert text.startswith("hello\nPASS") and text.endswith("\nbye\n") and ("csv" in line) == ("rule," in text)


def test_a_damaged_cache_is_built_again(tmp_path):
    home = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    expected = run("parse", GOOD, env=home).stdout
    (tables,) = tmp_path.glob("cache/clparse/*")
    whole = tables.read_bytes()
    for damaged in (b"", whole[:100], whole[: len(whole) // 2]):
        tables.write_bytes(damaged)
        done = run("parse", GOOD, env=home)
        assert (done.stdout, done.stderr) == (expected, "") and tables.read_bytes() != damaged


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_signal_leaves_no_scratch_folder(number, pocl, tmp_path):
    process = subprocess.Popen(
        [*COMMAND, "live"],
        env=os.environ | pocl | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    while not list(tmp_path.glob("clparse-*/*")) and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(number)
    assert process.wait() == 128 + number and not list(tmp_path.glob("clparse-*"))


def test_nohup_is_respected():
    os.mkfifo("slow")
    process = subprocess.Popen(["nohup", *COMMAND, "parse", "slow"], stdout=subprocess.DEVNULL)
    with open("slow", "w") as fifo:
        process.send_signal(signal.SIGHUP)
        fifo.write(text_of(POCL))
    assert process.wait() == 0


def test_a_file_name_is_no_command():
    assert not any(line.startswith("::") for line in run("show", "a\n::error::x").stderr.splitlines())


def test_a_snapshot_holds_no_control_character():
    stored = json.loads(clparse.dumps([report(text_of(POCL))]))
    stored["reports"][0]["platforms"][0]["devices"][0]["properties"]["CL_DEVICE_NAME"] = "a\x9b31m #1 ##[error]"
    printed = run("parse", write("odd.json", json.dumps(stored))).stdout
    assert r'"a\u009b31m #1 \u0023#[error]"' in printed and json.loads(printed) == stored


@pytest.mark.parametrize("fence", ["```", "```json"])
def test_a_snapshot_in_a_fence(fence):
    reports = [report(text_of(POCL))]
    assert clparse.loads(f"{fence}\n{clparse.dumps(reports)}```\n") == reports


def test_a_number_given_as_text_is_named_with_its_key():
    done = run("check", GOOD, "--config", write("policy.toml", 'format = "1"'))
    assert done.returncode == 2 and "`int`" in done.stderr and "format" in done.stderr


def test_output_that_the_shell_puts_into_a_fleets_folder_is_no_node():
    Path("nodes").mkdir()
    for name in ("a", "b"):
        write(f"nodes/{name}.txt", text_of(POCL))
    with open("nodes/report.txt", "w") as report:
        assert subprocess.run([*COMMAND, "check", "nodes"], stdout=report).returncode == 0
    assert "2 nodes" in Path("nodes/report.txt").read_text()
