"""Shortens a long text, such as a whole kernel log, to the lines that can bear on a cause."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

_SHORT = 5000  # lines
_SAMPLES = 10  # of one shape, at each end
_MOST_KEPT = 20_000
_MOST_SAMPLED = 100_000  # lines held at once, which bounds the memory
_CHUNK = 1 << 16
_WITHOUT_NUMBERS = str.maketrans("", "", "0123456789abcdef ")
_STACK = (
    r"gpu|opencl|\bcl[a-z_]|icd|rocm|hsa|amd|radeon|kfd|nv|cuda|intel|i915|\bxe\b|mali|mesa|pocl|dkms|llvm|linux"
    r"|render|error|fail|fault|abort|\$ |\.so\b"
)


def shortened(text: str) -> dict[int, str]:
    """Return a text's lines by their numbers. Of a long text, most are left out.

    Of lines that differ only in their numbers, the first and last few stay. If that leaves too many, those stay that
    name a part of the stack or a failure, with their neighbours.
    """
    if text.count("\n") < _SHORT:
        return dict(enumerate(text.split("\n"), 1))
    kept = _samples(text)
    return _telling(kept) if len(kept) > _SHORT else kept


def _telling(lines: dict[int, str]) -> dict[int, str]:
    """Return the lines that name a part of the stack or a failure, with their neighbours."""
    telling = [number for number, line in lines.items() if re.search(_STACK, line[:300].lower())]
    if len(telling) > _MOST_KEPT // 3:
        telling = telling[: _MOST_KEPT // 6] + telling[-_MOST_KEPT // 6 :]
    return {near: lines[near] for number in telling for near in (number - 1, number, number + 1) if near in lines}


def _samples(text: str) -> dict[int, str]:
    kept: dict[int, str] = {}
    counts: dict[int, int] = {}
    latest: dict[int, deque[tuple[int, str]]] = {}
    for number, (line, shape) in enumerate(_lines_and_shapes(text), 1):
        if shape in latest:
            latest[shape].append((number, line))
            continue
        kept[number], counts[shape] = line, counts.get(shape, 0) + 1
        if counts[shape] == _SAMPLES:
            latest[shape] = deque(maxlen=_SAMPLES)
        if len(kept) > _MOST_SAMPLED:
            kept, counts, latest = _telling(_merged(kept, latest.values())), {}, {}
    return _merged(kept, latest.values())


def _merged(lines: dict[int, str], others: Iterable[Iterable[tuple[int, str]]]) -> dict[int, str]:
    return dict(sorted(chain(lines.items(), *others)))


def _lines_and_shapes(text: str) -> Iterator[tuple[str, int]]:
    for chunk in chunks_of(text):
        yield from zip(chunk.split("\n"), map(hash, chunk.translate(_WITHOUT_NUMBERS).split("\n")), strict=True)


def chunks_of(text: str) -> Iterator[str]:
    """Yield a text in parts that are small enough to split into lines. The newline between two parts is in neither."""
    start = 0
    while (end := text.find("\n", start + _CHUNK)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]
