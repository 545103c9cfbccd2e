"""The property table: what each query is, and which way is worse."""

from pathlib import Path
from typing import Any, NamedTuple

from clparse.base.errors import ClparseError, unknown_name
from clparse.base.tables import read_table

Value = bool | int | str | list[Any] | dict[str, bool]

KERNEL_MULTIPLE = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"
EXTENSIONS = "CL_DEVICE_EXTENSIONS"


class Property(NamedTuple):
    """One row of `properties.table`, whose header describes the columns."""

    name: str
    query: str = ""
    kind: str = "text"
    of: str = ""
    better: str = "same"
    severity: str = ""
    topic: str = ""
    applies: str = ""
    title: str = ""

    @property
    def tolerant(self) -> bool:
        """Sizes and clocks wobble between runs of one driver."""
        return self.kind == "number" and self.of in ("bytes", "MHz")

    @property
    def is_set(self) -> bool:
        """The value is a collection whose members come and go one by one."""
        return self.kind in ("extensions", "versioned", "words", "strings", "names", "sizes", "integers", "families")


PROPERTIES = {row["name"]: Property(**row) for row in read_table(Path(__file__).with_name("properties.table"))}

# Other names of the same queries.
ALIASES = {
    "CL_DEVICE_QUEUE_PROPERTIES": "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES",
    "CL_DEVICE_MAX_WORK_GROUP_SIZES": "CL_DEVICE_MAX_WORK_ITEM_SIZES",
    "CL_DEVICE_TERMINATE_CAPABILITY_KHR_1x": "CL_DEVICE_TERMINATE_CAPABILITY_KHR",
    "CL_DEVICE_TERMINATE_CAPABILITY_KHR_2x": "CL_DEVICE_TERMINATE_CAPABILITY_KHR",
    "CL_DEVICE_COMPUTE_UNITS_BITFIELD": "CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM",
    "CL_DEVICE_UUID": "CL_DEVICE_UUID_KHR",
    "CL_DRIVER_UUID": "CL_DRIVER_UUID_KHR",
    "CL_DEVICE_LUID": "CL_DEVICE_LUID_KHR",
    "CL_DEVICE_LUID_VALID": "CL_DEVICE_LUID_VALID_KHR",
    "CL_DEVICE_NODE_MASK": "CL_DEVICE_NODE_MASK_KHR",
} | {f"{name}_KHR": name for name in PROPERTIES if "_SPIRV_" in name or "_DOT_PRODUCT_" in name}


def canonical_name(name: str) -> str:
    """A property's name as a user typed it: in any letter case, under any of its names, with or without CL_DEVICE_."""
    known = {spelling.upper(): ALIASES.get(spelling, spelling) for spelling in (*PROPERTIES, *ALIASES)}
    if found := known.get(name.upper()) or known.get(f"CL_DEVICE_{name.upper()}"):
        return found
    raise ClparseError(unknown_name("property", name, PROPERTIES))


def describe(name: str) -> Property:
    """The row for a name. One that the table lacks, as from a later release's snapshot, is a hint."""
    return PROPERTIES.get(name) or Property(name, title=name)
