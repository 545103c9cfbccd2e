"""Writes the benchmark's inputs, in which no two logs are equal. Each function returns the name of its file."""

import json
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from string import ascii_lowercase

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
H100 = FIXTURES / "nvidia-h100/clinfo.txt"
LOG = H100.read_text()
UUID = next(line.split()[-1] for line in LOG.splitlines() if "Device UUID" in line)
MEMORY = next(line.split()[3] for line in LOG.splitlines() if "Global memory size" in line)
FANOUT = 32  # pdsh's default
KERNEL_LINES = (
    "usb 1-4: new full-speed USB device number {}",
    "amdgpu 0000:03:00.0: amdgpu: ring gfx_0.0.{} uses VM inv eng 0 on hub 0",
    "audit: type=1400 pid={}",
)
_random = random.Random(1)


def _write(name: str, pieces: Iterable[str]) -> str:
    # In pieces, since a child's peak memory is at least its parent's.
    with open(name, "w") as file:
        file.writelines(pieces)
    return name


def log_of(node: int) -> str:
    """Return a node's log. As in a real fleet, each has its own UUID, and no two report quite the same memory."""
    return LOG.replace(UUID, f"{node:08x}{UUID[8:]}").replace(MEMORY, str(int(MEMORY) - node * 4096))


def log_of_another_model(node: int) -> str:
    """Return the log of a GPU that no other node has."""
    return log_of(node).replace("H100", f"H{100 + node}")


def pdsh_output(nodes: int, log: Callable[[int], str] = log_of) -> str:
    """Write a line from each node of a batch in turn, which is the worst interleaving."""

    def lines() -> Iterator[str]:
        for first in range(0, nodes, FANOUT):
            batch = range(first, min(first + FANOUT, nodes))
            for row in zip(*(log(node).splitlines() for node in batch), strict=True):
                yield from (f"gpu{node:05}: {line}\n" for node, line in zip(batch, row, strict=True))

    return _write(f"{log.__name__}-{nodes}.txt", lines())


def long_text(size: int, piece: Callable[[int], str], ending: str = "\n" + LOG) -> str:
    """Write numbered pieces up to a size, and then a log."""

    def pieces() -> Iterator[str]:
        left = size
        for text in map(piece, count()):
            if (left := left - len(text)) < 0:
                return
            yield text

    return _write("long.txt", chain(pieces(), [ending]))


def _kernel_line(number: int) -> str:
    return f"[{number / 100:12.6f}] {_random.choice(KERNEL_LINES).format(_random.randrange(9999))}\n"


def _random_word(_: int) -> str:
    return "".join(_random.choices(ascii_lowercase, k=11)) + "\n"


def _records(text: str) -> str:
    """Return a text as Docker stores it, with a JSON record for each line."""
    records = ({"log": f"{line}\n", "stream": "stdout", "time": "2026-03-01T10:20:30Z"} for line in text.splitlines())
    return "".join(f"{json.dumps(record, separators=(',', ':'))}\n" for record in records)


def _one_document(size: int) -> str:
    """Write a kernel log and then clinfo's, as one export of CloudWatch."""

    def event(line: str) -> str:
        return json.dumps({"timestamp": 1772619072000, "message": line.rstrip("\n")})

    ending = ", ".join(map(event, LOG.splitlines()))
    return long_text(size, lambda n: f"{event(_kernel_line(n))}, " if n else '{"events": [', f"{ending}]}}\n")


def _tagged_logs(nodes: int) -> str:
    return "".join(f"gpu{node}: {line}\n" for node in range(nodes) for line in log_of(node).splitlines())


# Each takes a size in bytes.
LONG_TEXTS: dict[str, Callable[[int], str]] = {
    "a kernel log": lambda size: long_text(size, _kernel_line),
    "lines of two letters": lambda size: long_text(size, lambda _: "ok\n"),
    "lines of one random word": lambda size: long_text(size, _random_word),
    "one line": lambda size: long_text(size, "word{} ".format),
    "JSON lines": lambda size: long_text(size, '{{"level": "info", "step": {}}}\n'.format),
    "a web page": lambda size: long_text(
        size, '<p class="post">Reply {} says that it works here.</p>\n'.format, f"<pre>\n{LOG}</pre>\n"
    ),
    "a fleet": lambda size: pdsh_output(size // (len(LOG) + len("gpu00000: ") * LOG.count("\n"))),
    "short lines with tags": lambda size: long_text(size, lambda n: f"gpu{n % 2}: {n}\n", _tagged_logs(2)),
    "logs without tags": lambda size: long_text(size, log_of, ""),
    "Docker's JSON records": lambda size: long_text(size, lambda n: _records(_kernel_line(n)), _records(LOG)),
    "one JSON document": _one_document,
    "one short label on every line": lambda size: long_text(size, "Max compute units  {}\n".format),
}
