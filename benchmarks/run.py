"""Measures the figures in docs/performance.md. Needs an ordinary (not editable) install with the `dev` extra."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
PROGRAMS = Path(sys.executable).parent
POCL_ICD = Path("/etc/OpenCL/vendors/pocl.icd")
LOG = (FIXTURES / "nvidia-h100/clinfo.txt").read_text()
BUILD_LINE = "2026-03-01T10:20:30.1234567Z [ 42%] Building CXX object src/a.dir/b.cpp.o\n"
KERNEL_LINE = "[    2.604119] usb 1-4: new high-speed USB device number 3 using xhci_hcd\n"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def cost(program, *arguments, rounds=5, expected_exit=0, **variables):
    """The least of several runs, which is the steadiest figure on a shared machine."""
    samples = []
    for _ in range(rounds):
        started = time.perf_counter()
        child = subprocess.Popen(
            [PROGRAMS / program, *arguments], stdout=subprocess.DEVNULL, env=os.environ | variables
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != expected_exit:
            sys.exit(f"{program} {arguments[0]} exited with {child.returncode}")
        samples.append((usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024))
    return Cost(*map(min, zip(*samples, strict=True)))


def cpu_in_turns(*commands, rounds=15):
    """Commands take turns, so that a busy spell of the machine cannot fall on one side of a ratio alone."""
    samples = [[cost(*command, rounds=1).cpu for command in commands] for _ in range(rounds)]
    return [min(times) for times in zip(*samples, strict=True)]


def write(name, text):
    Path(name).write_text(text)
    return name


def with_clock(number):
    return (FIXTURES / "pocl-3.1/clinfo.txt").read_text().replace("2596MHz", f"{1000 + number}MHz")


def after(line, mebibytes=20):
    """Written in pieces, since a child's peak memory is at least its parent's."""
    with open("long.txt", "w") as file:
        file.writelines(line * ((1 << 20) // len(line)) for _ in range(mebibytes))
        file.write(with_clock(0))
    return file.name


def fleet(count):
    folder = Path(f"fleet{count}")
    folder.mkdir(exist_ok=True)
    return [write(f"{folder}/node{number}.txt", LOG) for number in range(count)]


def snapshot(count, name):
    """One platform with `count` devices that nothing but their names tells apart."""
    document = json.loads((FIXTURES / "nvidia-h100/amd.txt.expected.json").read_text())
    platform = document["reports"][0]["platforms"][0]
    (device,) = platform["devices"]
    platform["device_count"] = count
    platform["devices"] = [
        device | {"properties": device["properties"] | {"CL_DEVICE_NAME": f"NVIDIA X{number}"}}
        for number in range(count)[:: 1 if name == "old" else -1]
    ]
    return write(f"{name}{count}.json", json.dumps(document))


def diff_of_devices(count):
    return cost("clparse", "diff", snapshot(count, "old"), snapshot(count, "new"))


def figures():
    old, new = FIXTURES / "pocl-3.1", FIXTURES / "pocl-5.0"
    # No two logs are alike, so that none is read for another.
    unlike = [write(f"{number}.txt", with_clock(number)) for number in range(1000)]
    deep, diff, parse = cpu_in_turns(
        ["deep", "diff", old / "clinfo.json", new / "clinfo.json"],
        ["clparse", "diff", old / "clinfo.txt", new / "clinfo.txt"],
        ["clparse", "parse", *unlike],
    )
    yield "diff / deep diff", f"{diff / deep:.2f} ({diff:.3f} s / {deep:.3f} s)"
    yield "logs parsed in one deep diff", f"{1000 * deep / parse:.0f}"

    unit = cost("clparse", "parse", write("page.txt", "\n".join(map(with_clock, range(100))))).cpu
    yield "log after 20 MiB of build log / 100 logs", f"{cost('clparse', 'parse', after(BUILD_LINE)).cpu / unit:.1f}"
    short_lines = cost("clparse", "parse", after("ok\n"))
    yield "log after 20 MiB of short lines / 100 logs", f"{short_lines.cpu / unit:.1f}"
    yield "peak memory, 20 MiB of short lines", f"{short_lines.megabytes:.0f} MB"
    yield "check, a megabyte of kernel log", f"{cost('clparse', 'check', after(KERNEL_LINE, mebibytes=1)).cpu:.2f} s"

    hundred, thousand = (cost("clparse", "parse", *fleet(count)).cpu for count in (100, 1000))
    yield "1,000 files / 100 files", f"{thousand / hundred:.1f}"
    short, long = (cost("clparse", "parse", write("page.txt", LOG * count)).cpu for count in (100, 1000))
    yield "1,000 logs in a file / 100", f"{long / short:.1f}"
    yield "diff of 1,000 devices / 100", f"{diff_of_devices(1000).cpu / diff_of_devices(100).cpu:.1f}"
    yield "diff of 256 devices with 256", f"{diff_of_devices(256).cpu:.2f} s"
    yield "matrix / parse, 1,000 logs", f"{cost('clparse', 'matrix', 'fleet1000').cpu / thousand:.2f}"

    streamed = cost("clparse", "parse", "--format", "jsonl", *fleet(10_000), rounds=1)
    yield "peak memory, 10,000 files", f"{streamed.megabytes:.0f} MB"
    if POCL_ICD.exists():
        for command in (("show", "--live", "-p", "CL_DEVICE_MAX_COMPUTE_UNITS"), ("doctor",)):
            quick = cost("clparse", *command, OCL_ICD_VENDORS=str(POCL_ICD))
            yield f"{command[0]} on PoCL, wall time", f"{quick.wall:.1f} s"
        # Live mode gives every run empty caches of its own.
        default = cost("clparse", "live", OCL_ICD_VENDORS=str(POCL_ICD))
        yield "validation on PoCL, wall time", f"{default.wall:.1f} s"
        # PoCL 3.1 has defects that the thorough checks find.
        thorough = cost("clparse", "live", "--thorough", rounds=1, expected_exit=1, OCL_ICD_VENDORS=str(POCL_ICD))
        yield "thorough validation on PoCL, wall time", f"{thorough.wall:.0f} s"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for title, figure in figures():
            print(f"{title:45}{figure}", flush=True)
