"""Measures the figures in docs/fleets.md, on pdsh's output from nodes that all differ a little."""

import os
import sys
from tempfile import TemporaryDirectory

from run import LOG, cost, write

FANOUT = 32  # pdsh's default
UUID = next(line.split()[-1] for line in LOG.splitlines() if "Device UUID" in line)
MEMORY = next(line.split()[3] for line in LOG.splitlines() if "Global memory size" in line)


def log_of(node):
    """As in a real fleet, each card has its own UUID, and no two report quite the same memory."""
    return LOG.replace(UUID, f"{node:08x}{UUID[8:]}").replace(MEMORY, str(int(MEMORY) - node * 4096))


def pdsh_file(count):
    """Line by line from each node of a batch in turn, which is the worst interleaving."""
    with open(name := f"pdsh{count}.txt", "w") as file:
        for first in range(0, count, FANOUT):
            nodes = range(first, min(first + FANOUT, count))
            for lines in zip(*(log_of(node).splitlines() for node in nodes), strict=True):
                file.writelines(f"gpu{node:05}: {line}\n" for node, line in zip(nodes, lines, strict=True))
    return name


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        files = [pdsh_file(count) for count in map(int, sys.argv[1:] or (100, 1000))]
        for command in (["check"], ["matrix"], ["diff", write("good.txt", LOG)]):
            costs = [cost("clparse", *command, file, rounds=1) for file in files]
            cells = " | ".join(f"{each.cpu:.1f} s, {each.megabytes:.0f} MB" for each in costs)
            print(f"| `{' '.join(command)}` | {cells} |", flush=True)
