"""Every label of every dialect, found by longest match.

The columns of `labels/*.table`:

label       The text before the value, in any letter case. `~word` instead names the first word (`~0` any number) of
            an entry that has no fixed label; its shape then matches the whole entry.
properties  What the value's parts are, in order; for a FLAG, the flag's name.
shape       A name from `shapes.py`. Empty: the one that suits the property's kind.
token       The terminal that the grammar sees. Empty: FIELD, PLATFORM_FIELD or LOADER_FIELD. IGNORED is never fed.
evidence    How surely the entry shows that this is a log and not prose or another program's listing.
            strong    by itself; the default for a typed value
            fair      in the tool's own spelling, in columns or with another like it; the default for free text
            alone     among its own kind only
            prompted  as the whole input, or below a clinfo command
            weak      never
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clparse.base.tables import read_table
from clparse.parse.dialects import OCL_DEVICE_QUERY, TEXT_DIALECTS, Dialect
from clparse.paste.page import fold
from clparse.properties import ALIASES, PROPERTIES

WORD = re.compile(r"[a-z]+|\d+|[(\[#+`-]")


@dataclass(slots=True, eq=False)
class Label:
    """One row of a label table. `rank` is its place in the order that the tool prints."""

    dialect: Dialect
    text: str
    properties: tuple[str, ...]
    shape: str = ""
    token: str = "FIELD"
    evidence: str = ""
    rank: int = 0


class Vocabulary:
    def __init__(self) -> None:
        self._by_text: dict[str, list[Label]] = {}
        self._by_first_word: dict[str, list[Label]] = {}
        for dialect in TEXT_DIALECTS:
            for label in labels_of(dialect):
                if label.text.startswith("~"):
                    self._by_first_word.setdefault(label.text[1:], []).append(label)
                else:
                    self._by_text.setdefault(label.text.lower(), []).append(label)
        self._lengths: dict[str, list[int]] = {}
        for text in sorted(self._by_text, key=len, reverse=True):
            lengths = self._lengths.setdefault(_first_word(text), [])
            if len(text) not in lengths:
                lengths.append(len(text))
        self.first_words = self._lengths.keys() | self._by_first_word.keys()

    def fixed(self, folded: str, start: int, word: str, gap: int = -1) -> tuple[int, list[Label]]:
        """The longest label at `start`: where it ends, and its row in each dialect that has it.

        In a clean log the label ends at the next wide `gap`, which spares the search.
        """
        if gap > 0 and (labels := self._by_text.get(folded[start:gap])):
            return gap, labels
        for length in self._lengths.get(word, ()):
            end = start + length
            if (labels := self._by_text.get(folded[start:end])) and folded[end : end + 1] in " :":
                return start + len(labels[0].text), labels
        return start, []

    def patterned(self, word: str) -> list[Label]:
        return self._by_first_word.get("0" if word.isdigit() else word, [])

    def leading(self, text: str) -> list[Label]:
        """The rows of the label that a line starts with."""
        folded = fold(" ".join(text.lstrip()[:150].split()))
        return self.fixed(folded, 0, _first_word(folded))[1]

    def starts_with_label(self, text: str) -> bool:
        return bool(self.leading(text))


def _first_word(text: str) -> str:
    return found[0] if (found := WORD.match(text)) else ""


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary()


def labels_of(dialect: Dialect) -> Iterator[Label]:
    rows = read_table(Path(__file__).parent / "labels" / f"{dialect.stem}.table")
    for rank, row in enumerate(rows):
        properties = tuple(row["properties"].split())
        token = row["token"] or _field_token(properties[0])
        yield Label(dialect, row["label"], properties, row["shape"], token, row["evidence"], rank)
    if dialect.khronos_labels:
        listed = {row["label"] for row in rows}
        for text in (*PROPERTIES, *ALIASES):
            name = ALIASES.get(text, text)
            unit_unknown = dialect is OCL_DEVICE_QUERY and PROPERTIES[name].of == "bytes"
            if text.startswith("CL_") and text not in listed and not unit_unknown:
                yield Label(dialect, text, (name,), "", _field_token(name))


def _field_token(name: str) -> str:
    if name.startswith("CL_PLATFORM_"):
        return "PLATFORM_FIELD"
    return "LOADER_FIELD" if name.startswith("CL_ICDL_") else "FIELD"
