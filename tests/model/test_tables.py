"""A slip in a table is an error, and moving a row changes nothing."""

import shutil
import subprocess
import sys

import pytest
from support import FIXTURES, LOGS, ROOT


@pytest.fixture
def copy(tmp_path):
    for folder in ("clparse", "grammars"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def run_in(folder, *arguments):
    return subprocess.run([sys.executable, "-m", "clparse", *arguments], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("table", "before", "after", "complaint"),
    [
        (
            "model/properties/properties.table",
            "|higher|error|launch",
            "|higer|error|launch",
            "better cannot be 'higer'",
        ),
        ("model/properties/properties.table", "|higher|error|launch", "|higher|error|lunch", "topic cannot be 'lunch'"),
        ("model/properties/properties.table", "CL_DEVICE_VENDOR|", "CL_DEVICE_NAME|", "repeats the name"),
        ("model/properties/constants.table", "set|name|value", "set|value|name", "the columns must be"),
        (
            "parse/dialects/amd/labels.table",
            "|CL_DEVICE_ADDRESS_BITS",
            "|CL_DEVICE_ADRESS_BITS",
            "properties cannot be",
        ),
        ("parse/dialects/amd/labels.table", "|endianness", "|endianess", "shape cannot be"),
        ("parse/dialects/amd/labels.table", "Address bits|", "Max compute units|", "repeats the label"),
        ("parse/dialects/amd/labels.table", "|DEVICE_TYPE", "|DEVICE_TYPE||x", "too many cells"),
        ("parse/dialects/amd/labels.table", "|DEVICE_TYPE", "|DEVICE_TIPE", "no terminal DEVICE_TIPE"),
        ("parse/dialects/amd/traits.table", "style|", "stile|", "trait cannot be 'stile'"),
        ("parse/dialects/amd/traits.table", "colons", "colon", "style cannot be"),
        ("check/minima.table", "|16KiB", "|16KiBs", "full cannot be '16KiBs'"),
        ("model/hardware/amd_chips.table", "|GCN", "|GNC", "architecture cannot be 'GNC'"),
    ],
)
def test_a_slip_is_an_error(copy, table, before, after, complaint):
    path = copy / "clparse" / table
    assert before in path.read_text()
    path.write_text(path.read_text().replace(before, after, 1))
    done = run_in(copy, "check", FIXTURES / "nvidia-h100/amd.txt")
    assert done.returncode and complaint in done.stderr


def test_the_order_of_rows_means_nothing(copy):
    commands = [
        ["parse", *(FIXTURES / log for log in LOGS)],
        ["check", FIXTURES / "multi-platform/clinfo.txt", "-f", "json"],
        ["matrix", "--all", FIXTURES / "pocl-3.1/clinfo.txt", FIXTURES / "pocl-5.0/clinfo.txt", "-f", "csv"],
    ]
    before = [run_in(copy, *command).stdout for command in commands]
    for path in (copy / "clparse").rglob("*.table"):
        header, *rows = (line for line in path.read_text().splitlines() if line and line[:2] not in ("# ", "#"))
        path.write_text("\n".join([header, *reversed(rows)]))
    assert all(before) and [run_in(copy, *command).stdout for command in commands] == before
