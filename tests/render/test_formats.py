"""Each format is read back by an independent reader, and text from a log stays text in it."""

import csv
import io
import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from junitparser import Error, Failure, JUnitXml
from markdown_it import MarkdownIt
from support import COMMAND, FIXTURES, HOSTILE, POCL, edited, gpu, machine, run, run_json, text_of, write

import clparse


@pytest.fixture
def logs():
    old = edited(POCL, {"Device Name": HOSTILE})
    return write("old.txt", old), write("new.txt", edited(POCL, {"Max work group size": 256}, old))


def test_the_terminal_report_leads_with_the_verdict_and_the_driver():
    new = write("new.txt", edited(POCL, {"Global memory size": "1073741824 (1GiB)", "Driver Version": "4.0"}))
    lines = run("diff", write("old.txt", text_of(POCL)), new).stdout.splitlines()
    number = next(number for number, line in enumerate(text_of(POCL).splitlines(), 1) if "Global memory size" in line)
    assert lines[:2] == ["FAIL: 1 regression, 1 change", "  driver 3.1+debian -> 4.0"]
    assert f"  error    global memory: 4 GiB -> 1 GiB  (new.txt:{number})" in lines
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal_only(logs, variables, coloured):
    reader, terminal = pty.openpty()
    environment = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"} | variables
    )
    subprocess.run([*COMMAND, "diff", *logs], stdout=terminal, env=environment, check=False)
    assert (b"\x1b[" in os.read(reader, 4096)) == coloured
    assert "\x1b" not in run("diff", *logs).stdout


@pytest.mark.parametrize("command", [["show"], ["show", "--all"], ["check", "--require", "fp64"], ["matrix", "--all"]])
def test_escape_codes_in_a_snapshot_never_reach_the_terminal(command):
    snapshot = clparse.dumps(clparse.loads(text_of(POCL))).replace("pthread-", "\\u001b]0;x\\u0007\\n::error::")
    printed = run(*command, write("saved.json", snapshot)).stdout
    assert "EPYC" in printed
    assert not re.search(r"[\x1b\x07]|^\s*::", printed, re.MULTILINE)


def test_a_property_named_like_a_command_starts_no_line():
    snapshot = clparse.dumps(clparse.loads(text_of(POCL))).replace("CL_DEVICE_VENDOR_ID", "::error::x")
    saved = write("saved.json", snapshot)
    for command in (["show"], ["matrix"], ["matrix", "-f", "csv"], ["matrix", "-f", "markdown"]):
        printed = run(*command, "--all", saved).stdout
        assert "::error::x" in printed and not re.search(r"^\s*::", printed, re.MULTILINE)


def test_json_escapes_what_a_terminal_would_act_on():
    name = "a\u009b31m ##[error]b"
    printed = run("show", write("a.json", clparse.dumps([machine(("P", [gpu(name)]))])), "-f", "json").stdout
    assert printed.isascii() and "##[" not in printed
    assert json.loads(printed)["devices"][0]["name"] == name


def test_json(logs):
    (found,) = run_json("diff", *logs, "--format", "json")["findings"]
    assert found | {"rule": "limit-lowered", "device": HOSTILE, "item": None, "old": 4096, "new": 256} == found


@pytest.mark.parametrize(
    "command", [["diff", "old.txt", "new.txt"], ["show", "new.txt"], ["matrix", "old.txt", "new.txt"]]
)
def test_markdown(logs, command):
    tokens = MarkdownIt("commonmark").enable("table").parse(run(*command, "--format", "markdown").stdout)
    inline = [child for token in tokens for child in token.children or ()]
    assert HOSTILE in [child.content.replace("\u2060", "") for child in inline if child.type == "text"]
    assert not [child for child in inline if child.type in ("link_open", "em_open") or "<script" in child.markup]
    assert not [child for child in inline if child.type == "html_inline" and child.content != "<br>"]


def test_github_annotations(logs):
    annotation, summary = run("diff", *logs, "--format", "github").stdout.splitlines()
    assert re.match(r"::error file=new.txt,line=\d+,title=clparse limit-lowered::=1\+1", annotation)
    assert "%250A" in annotation and "##[" not in annotation
    assert summary == "clparse diff: fail: 1 regression"


def test_junit(logs):
    (suite,) = JUnitXml.fromstring(run("diff", *logs, "--format", "junit").stdout.encode())
    (failed,) = [case for case in suite if case.result]
    assert (suite.failures, failed.classname, type(failed.result[0])) == (1, HOSTILE, Failure)


def test_junit_is_not_green_when_inconclusive():
    empty = FIXTURES / "no-platform/clinfo.txt"
    (suite,) = JUnitXml.fromstring(run("diff", empty, empty, "--format", "junit").stdout.encode())
    assert Error in [type(result) for case in suite for result in case.result]


@pytest.mark.parametrize("command", ["diff", "matrix"])
def test_csv_has_no_formulas(logs, command):
    _, row = csv.reader(io.StringIO(run(command, *logs, "--format", "csv").stdout))
    assert "'" + HOSTILE.replace("##[", "##\\[") in row


def test_one_run_prints_text_and_writes_other_formats(logs):
    done = run("diff", *logs, "--write", "junit=a.xml", "--write", "text=a.txt")
    assert (done.returncode, Path("a.txt").read_text()) == (1, done.stdout)
    assert Path("a.xml").read_text().startswith("<?xml")


COMMANDS_IN_A_NAME = "Card ##[error]a ##teamcity[b] ##vso[c] ;=1+1"


@pytest.mark.parametrize("format_name", ["text", "json", "markdown", "github", "junit", "html", "csv"])
def test_no_format_holds_a_command_to_a_ci_runner(format_name):
    old, new = (machine(("P", [gpu(COMMANDS_IN_A_NAME, MAX_COMPUTE_UNITS=units)])) for units in (8, 4))
    printed = clparse.compare(old, new).render(format_name)
    assert "teamcity" in printed and not re.search(r"##\w*\[", printed)


@pytest.mark.parametrize("name", ["Card;=1+1", 'Card; "@SUM(1)"', " +1"])
@pytest.mark.parametrize("delimiter", [",", ";"])
def test_csv_has_no_formula_under_either_delimiter(name, delimiter):
    old, new = (machine(("P", [gpu(name, MAX_COMPUTE_UNITS=units)])) for units in (8, 4))
    _, row = csv.reader(io.StringIO(clparse.compare(old, new).render("csv")), delimiter=delimiter)
    assert [cell for cell in row if re.match(r'[\s"]*[-=+@]', cell)] == []
