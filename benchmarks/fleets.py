"""Measures the figures in docs/fleets.md: one pdsh file of 1,000 nodes, and one of 10,000."""

import os
import sys
from tempfile import TemporaryDirectory

from run import LOG, cost

FANOUT = 32  # pdsh's default
LINES = LOG.splitlines()
UUID = next(line.split()[-1] for line in LINES if "Device UUID" in line)


def pdsh_file(count, own_uuids):
    """Line by line from each node of a batch in turn, which is the worst interleaving."""
    with open(name := f"pdsh{count}.txt", "w") as file:
        for first in range(0, count, FANOUT):
            for line in LINES:
                for node in range(first, min(first + FANOUT, count)):
                    is_own = own_uuids and "Device UUID" in line
                    file.write(f"gpu{node:05}: {line.replace(UUID, f'{node:08x}{UUID[8:]}') if is_own else line}\n")
    return name


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for own_uuids in (False, True):
            files = [pdsh_file(count, own_uuids) for count in map(int, sys.argv[1:] or (1000, 10_000))]
            for command, sides in (("check", 1), ("matrix", 1), ("diff", 2)):
                costs = [cost("clparse", command, *[file] * sides, rounds=1) for file in files]
                cells = " | ".join(f"{each.cpu:.1f} s, {each.megabytes:.0f} MB" for each in costs)
                print(f"| `{command}` | {'each its own UUID' if own_uuids else 'equal'} | {cells} |", flush=True)
