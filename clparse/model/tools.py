"""What the output of each tool can be relied on to show, from `tools.table`."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from clparse.model.properties import PROPERTIES
from clparse.model.tables import like, one_of, read_table, words_of


class Tool(NamedTuple):
    """The columns of `tools.table`, which describes them."""

    counts: frozenset[str] = frozenset()
    sees: str = ""
    lists: str = ""
    builds_after: frozenset[str] = frozenset()


def tool_of(dialect: str) -> Tool:
    """Return the traits of the tool that prints a dialect. A live report has none."""
    return _tools().get(dialect, Tool())


@cache
def _tools() -> dict[str, Tool]:
    columns = {
        "dialect": like(r"[\w-]+"),
        "counts": words_of(("platforms", "devices")),
        "sees": like(r"\w*"),
        "lists": one_of("", "some-devices", "agents"),
        "builds_after": words_of(PROPERTIES),
    }
    return {
        row["dialect"]: Tool(
            frozenset(row["counts"].split()), row["sees"], row["lists"], frozenset(row["builds_after"].split())
        )
        for row in read_table(Path(__file__).with_name("tools.table"), columns, key=["dialect"])
    }
