"""Loads the dialects. Each is a folder with `traits.table` and `labels.table`, and a grammar of the same name.

`docs/extending.md` describes every trait and column. No code outside this package names a dialect.
"""

import re
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

from clparse.model.properties import ALIASES, CONSTANTS, KINDS, PROPERTIES
from clparse.model.tables import Check, Row, TableError, anything, like, one_of, read_column, read_table, words_of
from clparse.model.tools import tool_of
from clparse.parse.dialects.quirks import QUIRKS
from clparse.parse.dialects.shapes import SHAPES, Shape, default_shape
from clparse.parse.grammars import declared_terminals

FOLDER = Path(__file__).parent

_STYLES = ("colons", "common-words", "every-fp-flag", "khronos-labels", "rounded-sizes", "summed-sizes")
_TRAITS: dict[str, Check] = {
    "name": like(r"[\w-]+"),
    "precedence": like(r"\d+"),
    "labels_of": lambda stem: (FOLDER / stem / "labels.table").is_file(),
    "signs": anything,
    "phrases": anything,
    "device_needs": words_of(PROPERTIES),
    "style": words_of(_STYLES),
    "tag": anything,
    "one_a_line": words_of(KINDS),
    "value_column": like(r"\d+"),
    "echo_width": like(r"\d+"),
    "shortens": words_of(PROPERTIES),
    "quirks": words_of(QUIRKS),
}
_COLUMNS: dict[str, Check] = {
    "order": like(r"\d*"),
    "label": bool,
    "properties": words_of({*PROPERTIES, *(flag.name for flags in CONSTANTS.values() for flag in flags)}),
    "printed": one_of("", "always", *PROPERTIES),
    "shape": anything,
    "token": like("[A-Z_]*"),
    "evidence": one_of("", "anywhere", "strong", "fair", "alone", "prompted", "weak"),
}


class Label:
    """One row of a label table."""

    def __init__(self, dialect: "Dialect", row: Row) -> None:
        self.dialect, self.text = dialect, row["label"]
        self.properties = tuple(row["properties"].split())
        if not (self.properties or (row["shape"] and row["token"])):
            raise TableError(f"{dialect.stem}: {self.text!r} needs a property, or a shape and a token")
        self.token = row["token"] or _field_token(self.properties[0])
        self.order = int(row["order"] or 0)
        self.printed, self.shape_name, self.evidence = row["printed"], row["shape"], row["evidence"]

    @cached_property
    def shape(self) -> Shape:
        """The shape of its value: the one that the row names, or else the one that suits its property."""
        named = self.dialect.shapes.get(self.shape_name)
        return named or default_shape(PROPERTIES[self.properties[0]], self.dialect.style)

    @cached_property
    def is_spread(self) -> bool:
        """Its value is a list that the tool prints one member a line."""
        is_a_list = bool(self.properties) and self.shape.open_ended
        return is_a_list and PROPERTIES[self.properties[-1]].kind in self.dialect.one_a_line


class Dialect:
    """One tool's way of printing a log, from the tables in its folder."""

    def __init__(self, stem: str = "", **traits: str) -> None:
        self.stem, self.name = stem, traits.get("name", "")
        self.precedence = int(traits.get("precedence", 0))
        self.labels_of = traits.get("labels_of", stem)
        self.tag, self.device_needs = traits.get("tag", ""), frozenset(traits.get("device_needs", "").split())
        self.counts, self.lists = tool_of(self.name).counts, tool_of(self.name).lists
        self.signs = traits["signs"].split("; ") if "signs" in traits else []
        self.phrases = traits["phrases"].split("; ") if "phrases" in traits else []
        self.value_column, self.echo_width = int(traits.get("value_column", 0)), int(traits.get("echo_width", 0))
        self.style, self.one_a_line, self.shortens, self.quirks = (
            frozenset(traits.get(trait, "").split()) for trait in ("style", "one_a_line", "shortens", "quirks")
        )

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        """The common ones, and those in its own folder."""
        has_own = (FOLDER / self.labels_of / "shapes.py").is_file()
        return SHAPES | (import_module(f"{__name__}.{self.labels_of}.shapes").SHAPES if has_own else {})

    @cached_property
    def labels(self) -> list[Label]:
        """The rows of its table, and any Khronos names that it prints besides."""
        columns = _COLUMNS | {"shape": one_of("", *self.shapes)}
        rows = read_table(FOLDER / self.labels_of / "labels.table", columns, key=["label", "shape"])
        labels = [Label(self, row) for row in rows]
        # A dialect that is neither looked for nor signed is JSON, and has no grammar.
        has_grammar = self.precedence or self.signs
        tokens = {label.token for label in labels} - {"IGNORED"}
        if has_grammar and (unknown := tokens - declared_terminals(self.labels_of)):
            raise TableError(f"{self.labels_of}.lark declares no terminal {', '.join(unknown)}")
        listed = {label.text for label in labels}
        unlisted = ((text, name) for text, name in self._khronos_labels().items() if text not in listed)
        blank = dict.fromkeys(_COLUMNS, "")
        return labels + [Label(self, blank | {"label": text, "properties": name}) for text, name in unlisted]

    @cached_property
    def by_text(self) -> dict[str, list[Label]]:
        """The rows of each label, in lower case."""
        rows: dict[str, list[Label]] = {}
        for label in self.labels:
            rows.setdefault(label.text.lower(), []).append(label)
        return rows

    @cached_property
    def by_head(self) -> dict[str, Label]:
        """The first row of each label, by what the tool prints before the value's column."""
        colon = ":" if "colons" in self.style else ""
        return {rows[0].text + colon: rows[0] for text, rows in self.by_text.items() if not text.startswith("~")}

    @property
    def label_texts(self) -> set[str]:
        """The keys of `by_text`, at a fraction of its cost."""
        listed = read_column(FOLDER / self.labels_of / "labels.table", "label")
        return set(map(str.lower, (*listed, *self._khronos_labels())))

    def _khronos_labels(self) -> dict[str, str]:
        names = dict(zip(PROPERTIES, PROPERTIES, strict=True)) | ALIASES if "khronos-labels" in self.style else {}
        # Where sizes are rounded, their unit is unknown.
        unit = "bytes" if "rounded-sizes" in self.style else None
        return {text: name for text, name in names.items() if text.startswith("CL_") and PROPERTIES[name].of != unit}

    @cached_property
    def mandatory(self) -> list[Label]:
        """The labels whose absence shows that text is missing."""
        return [label for label in self.labels if label.printed]

    @cached_property
    def mandatory_in(self) -> dict[bool, list[Label]]:
        """The same, by whether the block is a device's or a platform's."""
        return {
            is_device: [
                label
                for label in self.mandatory
                if any(name.startswith("CL_PLATFORM_") != is_device for name in label.properties)
            ]
            for is_device in (False, True)
        }

    @cached_property
    def milestones(self) -> set[int]:
        """The places in its order at which the tool always prints something."""
        return {label.order for label in self.mandatory if label.printed == "always"} - {0}


def _field_token(name: str) -> str:
    if name.startswith("CL_PLATFORM_"):
        return "PLATFORM_FIELD"
    return "LOADER_FIELD" if name.startswith("CL_ICDL_") else "FIELD"


def load_dialect(folder: Path) -> Dialect:
    """Return the dialect in a folder. Only its traits are read yet."""
    rows = read_table(folder / "traits.table", {"trait": one_of(*_TRAITS), "value": bool}, key=["trait"])
    for row in rows:
        if not _TRAITS[row["trait"]](row["value"]):
            raise TableError(f"{folder / 'traits.table'}: {row['trait']} cannot be {row['value']!r}")
    return Dialect(folder.name, **{row["trait"]: row["value"] for row in rows})


@cache
def dialects() -> list[Dialect]:
    """Return every dialect, in order of precedence."""
    found = [load_dialect(path.parent) for path in FOLDER.glob("*/traits.table")]
    return sorted(found, key=lambda dialect: dialect.precedence)


def text_dialects() -> list[Dialect]:
    """Return the dialects whose labels are looked for in any text. The others have signs, or are JSON."""
    return [dialect for dialect in dialects() if dialect.precedence]


def dialects_signed_in(text: str) -> list[Dialect]:
    """Return the dialects whose tool a text shows signs of. Their labels are as common as `Name`."""
    return [dialect for dialect in dialects() if any(re.search(sign, text) for sign in dialect.signs)]
