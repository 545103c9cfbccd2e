"""Picks the most useful line from what a driver printed before it died."""

import re

from clparse.live.host.stderr import stable

_LLVM_CLASH = "registered more than once"
# Best first.
_USEFUL = (r"assert|panicked|unreachable|fatal|LLVM ERROR|what\(\)", r"\berror\b", r"\w")
_NOISE = re.compile(r"warning|^\d+ errors? generated|^#?\d+[.:]?\s|^note:|^Stack dump|^PLEASE submit", re.IGNORECASE)
_MOST_CHARACTERS = 300


def crash_summary(stderr: str) -> str:
    """Return the assertion or last error, without the paths, addresses and thread numbers that vary between runs."""
    if _LLVM_CLASH in stderr:
        return f"LLVM options {_LLVM_CLASH}"
    # Rust puts a panic's message on the line after its place.
    stderr = re.sub(r"(panicked at \S+:)\r?\n", r"\1 ", stderr)
    lines = [line for line in (" ".join(each.split()) for each in stderr.splitlines()) if not _NOISE.search(line)]
    found = (line for pattern in _USEFUL for line in reversed(lines) if re.search(pattern, line, re.IGNORECASE))
    line = re.sub(r"^\S*python[\d.]*: |(?<=') \(\d+\)(?= panicked)", "", next(found, ""))
    # An assertion names its function in full, which for a template is longer than all the rest.
    line = re.sub(r"^(?:\S*/)?(\S+:\d+): .*: (?=Assertion )", r"\1: ", line)
    return "".join(filter(str.isprintable, stable(line)))[:_MOST_CHARACTERS].rstrip(".")  # more text may follow it
