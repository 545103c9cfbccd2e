"""Host names, and lists of them such as gpu[01-02,07].

ClusterShell's RangeSet reads and writes the numbers. Its NodeSet is not used: that reads the machine's configuration,
and takes quadratic time to fold names with several numbers.
"""

import re
from collections.abc import Iterable
from itertools import product
from math import prod

from ClusterShell.RangeSet import RangeSet, RangeSetException

from clparse.model.errors import ClparseError

MOST_NODES = 100_000
_RANGE = r"\d{1,12}(?:-\d{1,12}(?:/\d{1,6})?)?"
_RANGES = rf"\[{_RANGE}(?:,{_RANGE})*+\]"
_ITEM = rf"(?:[\w.-]{{1,64}}+@)?(?:[A-Za-z0-9]|{_RANGES})(?:[\w.-]|{_RANGES}|:(?=[\da-f:\[])){{0,253}}+"
# One name or a folded list, as a pattern.
NAMES = rf"{_ITEM}(?:,{_ITEM})*+"


def expand(names: str) -> list[str]:
    """Return the names in a list such as gpu[01-02], without any `user@`, or nothing for any other text."""
    if not re.fullmatch(NAMES, names):
        return []
    items = [re.split(r"[\[\]]", item.rpartition("@")[2]) for item in re.findall(_ITEM, names)]
    if sum(prod(map(_size, parts[1::2])) for parts in items) > MOST_NODES:
        raise ClparseError(f"{names[:80]} names more than {MOST_NODES:,} nodes")
    try:
        choices = [[list(RangeSet(part)) if at % 2 else [part] for at, part in enumerate(parts)] for parts in items]
    except RangeSetException:
        return []
    return ["".join(parts) for each in choices for parts in product(*each)]


def _size(ranges: str) -> int:
    bounds = [each.partition("/")[0].split("-") for each in ranges.split(",")]
    return sum(abs(int(ends[-1]) - int(ends[0])) + 1 for ends in bounds)


def fold(names: Iterable[str]) -> str:
    """Return names as one list such as gpu[01-02]. Several numbers fold on the one that leaves the fewest parts."""
    split = [re.split(r"([0-9]{1,12})", name) for name in sorted(set(names), key=natural_order)]
    families: dict[tuple[str, ...], list[list[str]]] = {}
    for parts in split:
        families.setdefault(tuple(parts[::2]), []).append(parts)
    return ",".join(map(_fold_family, families.values()))


def _fold_family(family: list[list[str]]) -> str:
    """Fold names that differ only in their numbers."""
    foldings = []
    for place in range(len(family[0]) - 2, 0, -2):
        numbers: dict[tuple[str, str], list[str]] = {}
        for parts in family:
            numbers.setdefault(("".join(parts[:place]), "".join(parts[place + 1 :])), []).append(parts[place])
        foldings.append(numbers)
    if not foldings:
        return family[0][0]
    return ",".join(
        f"{head}[{RangeSet(','.join(digits))}]{tail}" if digits[1:] else f"{head}{digits[0]}{tail}"
        for (head, tail), digits in min(foldings, key=len).items()
    )


def natural_order(name: str) -> str:
    """Return a key that sorts 9.1 before 10.0."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def shape(name: str) -> str:
    """Return what the names of one rack have in common: the name with 0 for each number."""
    return short(re.sub(r"(?:\[.*?\]|\d)+", "0", name.rpartition("@")[2]))


def short(name: str) -> str:
    """Return a name without its domain. An IP address stays whole."""
    return name if re.fullmatch(r"[\d.]+", name) else name.partition(".")[0]
