"""Measures the figures in docs/performance.md. Needs clparse with its `dev` extra, beside this Python."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from inputs import FIXTURES, H100, LONG_TEXTS, log_of_another_model, pdsh_output

PROGRAMS = Path(sys.executable).parent
OLD, NEW = FIXTURES / "pocl-3.1", FIXTURES / "pocl-5.0"
MIB = 1 << 20
LARGEST = {"one short label on every line": 1}  # in MiB; a longer one takes gigabytes


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost(program: str, *arguments: object, rounds: int = 1) -> Cost:
    """Return a command's CPU time and peak memory. The least of several runs is steadiest on a shared machine."""
    # `deep` loads numpy, whose idle threads would count as its work.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    samples = []
    for _ in range(rounds):
        command = [PROGRAMS / program, *map(str, arguments)]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1, 3):  # the verdicts
            sys.exit(f"{program} {arguments[0]} exited with {child.returncode}")
        samples.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return Cost(*map(min, zip(*samples, strict=True)))


def commands() -> Iterator[tuple[str, int, list[object]]]:
    """Yield a title, the number of runs and the arguments of each command to time."""
    yield "`diff` of two logs", 15, ["diff", OLD / "clinfo.txt", NEW / "clinfo.txt"]
    yield "`check` of one log", 15, ["check", H100]
    fleet = pdsh_output(1000)
    for command in ("parse", "show", "check", "matrix"):
        yield f"`{command}` of 1,000 nodes", 2, [command, fleet]
    yield "`diff` of 1,000 nodes with one baseline", 2, ["diff", H100, fleet]
    yield "`matrix` of 1,000 nodes with 1,000 different GPUs", 2, ["matrix", pdsh_output(1000, log_of_another_model)]
    models = pdsh_output(200, log_of_another_model)
    yield "`matrix --format html` of 200 different GPUs", 2, ["matrix", "--format", "html", models]


def print_times() -> None:
    """Print each command's time, in seconds and in runs of `deep diff`."""
    unit = cost("deep", "diff", OLD / "clinfo.json", NEW / "clinfo.json", rounds=15).seconds
    print(f"| `deep diff` | {unit:.2f} s | 1 |")
    for title, rounds, arguments in commands():
        seconds = cost("clparse", *arguments, rounds=rounds).seconds
        print(f"| {title} | {seconds:.2g} s | {seconds / unit:.2g} |", flush=True)


def print_memory(mebibytes: int, shapes: list[str]) -> None:
    """Print what `check` needs for long texts, beyond the memory that it needs for one log."""
    least = cost("clparse", "check", H100).mebibytes
    print(f"one log takes {least:.0f} MiB")
    for shape in shapes:
        size = min(mebibytes, LARGEST.get(shape, mebibytes))
        seconds, peak = cost("clparse", "check", LONG_TEXTS[shape](size * MIB))
        print(f"| {shape} | {size} MiB | {seconds:.1f} s | {peak:.0f} MiB | {(peak - least) / size:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["time", "memory"])
    parser.add_argument("--size", type=int, default=20, help="of each long text, in MiB")
    parser.add_argument("--shape", action="append", choices=list(LONG_TEXTS), help="default: all")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, chdir(scratch):
        if options.table == "time":
            print_times()
        else:
            print_memory(options.size, options.shape or list(LONG_TEXTS))
