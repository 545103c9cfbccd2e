"""The completion scripts, in the shells themselves."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import run

# Each prints what the shell would offer for $LINE. zsh's function ends in a call of _arguments or _files.
ASK = {
    "bash": 'source ./script; read -ra COMP_WORDS <<< "$LINE"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); '
    '_clparse_completion clparse; echo "${COMPREPLY[@]}"',
    "fish": 'source ./script; complete -C "$LINE"',
    "zsh": "compdef() {}; _arguments() { echo $@ }; source ./script; words=(${=LINE}); CURRENT=$#words; "
    "_clparse_completion",
}


def offered(shell, line):
    program = shutil.which(shell) or pytest.skip(f"needs {shell}")
    Path("script").write_text(run("completion", shell).stdout)
    variables = {"LINE": line, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.check_output([program, "-c", ASK[shell]], env=os.environ | variables, text=True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("clparse d", "diff doctor"),
        ("clparse diff a b --tol", "--tolerance"),
        ("clparse diff a b --format j", "json junit"),
        ("clparse check --profile dark", "darktable"),
        ("clparse explain fp64-l", "fp64-lost"),
        ("clparse show -p CL_DEVICE_MAX_COMP", "CL_DEVICE_MAX_COMPUTE_UNITS"),
        ("clparse diff old", ""),
    ],
)
def test_bash(line, words):
    assert offered("bash", line).split() == words.split()


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells(shell):
    assert "permission-denied" in offered(shell, "clparse explain perm")
