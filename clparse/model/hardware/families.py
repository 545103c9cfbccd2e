"""The family of a GPU, by its PCI id, its chip or its name. Drivers add and drop support by family."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

PCI_VENDORS = {"1002": "AMD", "10de": "NVIDIA", "8086": "Intel"}


class Family(NamedTuple):
    """One table of `families.toml`."""

    id: str
    vendor: str
    chips: str
    names: str = ""
    ids: str = ""
    integrated: bool = False


@cache
def families() -> list[Family]:
    tables = tomllib.loads(Path(__file__).with_name("families.toml").read_text(encoding="utf-8"))
    return [Family(name, **table) for name, table in tables.items()]


def family_of(vendor: str, description: str) -> Family | None:
    """A PCI id outweighs a chip, and a chip a name, since makers sell several chips under one name."""
    own = [family for family in families() if family.vendor == vendor]
    pci = re.search(rf"\b(?:{'|'.join(PCI_VENDORS)}):([0-9a-f]{{4}})\b|\bDevice ([0-9a-f]{{4}})\b", description)
    by_id = [family for family in own if pci and re.fullmatch(family.ids, pci[1] or pci[2])]
    by_chip = [family for family in own if re.search(rf"(?i)\b(?:{family.chips})", description)]
    by_name = [family for family in own if family.names and re.search(rf"(?i)\b(?:{family.names})", description)]
    candidates = by_id or by_chip or by_name
    return candidates[0] if len(candidates) == 1 else None
