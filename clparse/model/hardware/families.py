"""Finds a GPU's family from its PCI id, its chip, its name or its CPU's. Drivers add and drop support by family."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

PCI_VENDORS = {"1002": "AMD", "10de": "NVIDIA", "8086": "Intel"}
Clue = Literal["chips", "names", "cpus"]


class Family(NamedTuple):
    """One table of `families.toml`, which describes the fields."""

    id: str
    vendor: str
    chips: str
    names: str = ""
    cpus: str = ""
    ids: str = ""
    integrated: bool = False
    mesa: str = ""
    atomics: bool = False


@cache
def families() -> list[Family]:
    """Return every family."""
    tables = tomllib.loads(Path(__file__).with_name("families.toml").read_text(encoding="utf-8"))
    return [Family(name, **table) for name, table in tables.items()]


def families_in(text: str, clue: Clue) -> Iterator[tuple[Family, re.Match[str]]]:
    """Yield each family that a text names by one kind of clue, with the word that names it."""
    for found in _pattern(clue).finditer(text):
        yield families()[int((found.lastgroup or "")[1:])], found


@cache
def _pattern(clue: Clue) -> re.Pattern[str]:
    groups = (f"(?P<f{index}>{words})" for index, family in enumerate(families()) if (words := getattr(family, clue)))
    return re.compile(rf"(?<![\w/.=])(?=\w)(?:{'|'.join(groups)})\w*", re.IGNORECASE)


def pci_id_in(description: str) -> str:
    """Return the four digits of the PCI device id that a description holds, or ""."""
    found = re.search(rf"\b(?:{'|'.join(PCI_VENDORS)}):([0-9a-f]{{4}})\b|\bDevice ([0-9a-f]{{4}})\b", description)
    return found[1] or found[2] if found else ""


@lru_cache(maxsize=1024)
def family_of(vendor: str, description: str) -> Family | None:
    """Return the one family that fits. An id outweighs a chip, and a chip a name, which several chips may share."""
    if pci_id := pci_id_in(description):
        for family in families():
            if family.vendor == vendor and family.ids and re.fullmatch(family.ids, pci_id):
                return family
    for clue in ("chips", "names"):
        if found := {family for family, _ in families_in(description, clue) if vendor in (family.vendor, "")}:
            return found.pop() if len(found) == 1 else None
    return None
