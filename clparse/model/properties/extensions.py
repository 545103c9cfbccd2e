"""The extensions that are known by name."""

from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clparse.model.properties import PROPERTIES
from clparse.model.tables import Check, like, one_of, read_table

# The most characters of a list that fit beside its label in the widest window. A longer one was not cropped to one.
LONGEST_IN_A_WINDOW = 250
_SHORT_NAME = 15  # new ones, such as cl_khr_int4, are much like the old
_SHORTEST_END = 3  # a shorter one ends some name by chance


class Extension(NamedTuple):
    """One row of `extensions.table`."""

    name: str
    core: str = ""
    shown_by: str = ""


@cache
def _extensions() -> dict[str, Extension]:
    columns: dict[str, Check] = {
        "name": like(r"cl(es)?_\w+"),
        "core": like(r"(\d\.\d)?"),
        "shown_by": one_of("", *PROPERTIES),
    }
    rows = read_table(Path(__file__).with_name("extensions.table"), columns, key=["name"])
    return {row["name"].lower(): Extension(**row) for row in rows}


@cache
def _names() -> list[str]:
    return sorted(_extensions())


def extension(name: str) -> Extension:
    """Return an extension's row. One that the table lacks gets an empty one."""
    return _extensions().get(name.lower()) or Extension(name)


def is_known(name: str) -> bool:
    """Return True if the table has an extension, in any letter case."""
    return name.lower() in _extensions()


def is_part_of_a_name(word: str) -> bool:
    """Return True if a word is the start of an extension's name, and no name itself."""
    names, word = _names(), word.lower()
    index = bisect_left(names, word)
    return index < len(names) and names[index] != word and names[index].startswith(word)


def is_spliced(word: str) -> bool:
    """Return True if a word is one name's start and a name's end, joined inside a word, as lost characters leave it."""
    word, names = word.lower(), _names()
    if (
        not word.startswith("cl")
        or len(word) > LONGEST_IN_A_WINDOW
        or all(part in _words() for part in word.split("_"))
    ):
        return False
    starts = (word[:length] for length in range(len(word), 0, -1))
    start = next((each for each in starts if is_known(each) or is_part_of_a_name(each)), "")
    end = word.removeprefix(start)
    ending_alike = [name for name in names if end and name.endswith(end)]
    is_within_one = any(name.startswith(start) and len(name) > len(word) for name in ending_alike)
    return (is_within_one and len(word) > _SHORT_NAME) or (bool(ending_alike) and len(end) >= _SHORTEST_END)


@cache
def _words() -> frozenset[str]:
    return frozenset("_".join(_names()).split("_"))
