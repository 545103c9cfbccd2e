"""The extensions that are known by name."""

from bisect import bisect_left
from functools import cache
from pathlib import Path

from clparse.base.tables import like, read_table


@cache
def _names() -> list[str]:
    rows = read_table(Path(__file__).with_name("extensions.table"), {"name": like(r"cl(es)?_\w+")}, key=["name"])
    return sorted(row["name"].lower() for row in rows)


def is_part_of_a_name(word: str) -> bool:
    """Whether a word is the start of an extension's name, and no name itself."""
    names, word = _names(), word.lower()
    index = bisect_left(names, word)
    return index < len(names) and names[index] != word and names[index].startswith(word)
