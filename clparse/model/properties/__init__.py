"""The property table: what each query is, and which way is worse."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from clparse.model.errors import ClparseError, unknown_name
from clparse.model.tables import Check, anything, like, one_of, read_table

Value = bool | int | str | list[Any] | dict[str, bool]

KERNEL_MULTIPLE = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"
EXTENSIONS = "CL_DEVICE_EXTENSIONS"

_FOLDER = Path(__file__).parent
_SETS = ("extensions", "versioned", "words", "strings", "names", "sizes", "integers", "families")

# The headings of a comparison, in order.
SECTIONS = (
    *("Capabilities", "Device", "Memory", "Kernels", "Floating point", "Images", "Language", "Atomics"),
    *("Shared memory", "Queues", "Interop", "Partitioning", "Validation", "Extensions", "Vector widths", "Other"),
)


class Topic(NamedTuple):
    """One row of `topics.table`."""

    topic: str = ""
    section: str = "Other"
    words: str = ""
    matters: str = ""


_TOPIC_COLUMNS: dict[str, Check] = {
    "topic": like(r"[a-z\d-]+"),
    "section": one_of(*SECTIONS),
    "words": bool,
    "matters": bool,
}
TOPICS = {row["topic"]: Topic(**row) for row in read_table(_FOLDER / "topics.table", _TOPIC_COLUMNS, key=["topic"])}


class Constant(NamedTuple):
    """One of OpenCL's named constants, with the words that tools print for it."""

    name: str
    value: int
    words: list[str]


def _constants() -> dict[str, list[Constant]]:
    columns = {"set": bool, "name": like(r"\w+"), "value": like(r"\d+|0x[0-9A-F]+"), "words": anything}
    sets: dict[str, list[Constant]] = {}
    for row in read_table(_FOLDER / "constants.table", columns, key=["set", "name"]):
        words = row["words"].split("; ") if row["words"] else []
        sets.setdefault(row["set"], []).append(Constant(row["name"], int(row["value"], 0), words))
    return {name: sorted(members, key=lambda constant: constant.value) for name, members in sets.items()}


CONSTANTS = _constants()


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
    follows: str = ""

    @property
    def tolerant(self) -> bool:
        """Whether a tolerance applies, as it does to sizes and clocks, which vary between runs of one driver."""
        return self.kind == "number" and self.of in ("bytes", "MHz")

    @property
    def is_set(self) -> bool:
        """Whether the value is a collection whose members come and go one by one."""
        return self.kind in _SETS

    @property
    def is_numbers(self) -> bool:
        """Whether the value is a set of numbers, which can run to thousands."""
        return self.kind in ("sizes", "integers")


KINDS = ("number", "boolean", "text", "enumeration", "flags", "type", "dimensions", "uuid", "pci", *_SETS)
# The directions in which a difference can be a regression.
DIRECTED = ("higher", "lower", "nonzero", "ranked", "version", "revisions", "fixed")
_UNITS = ("", "bytes", "bits", "KiB", "MHz", "ns", "hex", "version")
_COLUMNS: dict[str, Check] = {
    "name": like(r"(CL|CLINFO|CUDA|HSA|ROUNDED)_\w+"),
    "query": like("(0x[0-9A-F]+)?"),
    "kind": one_of(*KINDS),
    "of": one_of(*_UNITS, *CONSTANTS),
    "better": one_of(*DIRECTED, "same", "identity", "mirror", "ignore"),
    "severity": one_of("", "error", "note"),
    "topic": one_of("", *TOPICS),
    "applies": like(r"((\d\.\d|cl_\w+(@[\d.]+)?) ?)*"),
    "title": bool,
    "follows": one_of("", "host"),
}
PROPERTIES = {row["name"]: Property(**row) for row in read_table(_FOLDER / "properties.table", _COLUMNS, key=["name"])}

_RANK_COLUMNS: dict[str, Check] = {"property": one_of(*PROPERTIES), "value": bool, "rank": like(r"\d")}
RANKS = {
    (row["property"], row["value"].lower()): int(row["rank"])
    for row in read_table(_FOLDER / "ranks.table", _RANK_COLUMNS, key=["property", "value"])
}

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


def spelling_key(name: str) -> str:
    """Return what all spellings of a name share: its letters and digits, in lower case."""
    return "".join(filter(str.isalnum, name.lower()))


@cache
def _by_spelling() -> dict[str, str]:
    constants = {name: name for name in PROPERTIES} | ALIASES
    titles = {prop.title: name for name, prop in PROPERTIES.items()}
    short = {spelling.removeprefix("CL_DEVICE_"): name for spelling, name in constants.items()}
    return {spelling_key(spelling): name for spelling, name in (*titles.items(), *short.items(), *constants.items())}


def property_named(name: str) -> Property | None:
    """Find a property by its constant, with or without CL_DEVICE_, or by its title. Letter case does not matter."""
    return PROPERTIES.get(_by_spelling().get(spelling_key(name), ""))


def canonical_name(name: str) -> str:
    """Return the constant of the property that a user named, or raise with the nearest."""
    if prop := property_named(name):
        return prop.name
    raise ClparseError(unknown_name("property", name, PROPERTIES))


def describe(name: str) -> Property:
    """Return a property's row. A name that the table lacks, as from a later release, gets a neutral one."""
    return PROPERTIES.get(name) or Property(name, title=name)
