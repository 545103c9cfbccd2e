"""Lists that look whole and are not, because a filter kept only some of their lines or columns."""

from functools import cache

from clparse.parse.blocks import Block
from clparse.parse.dialects import COLUMN, Dialect
from clparse.parse.entry import Entry
from clparse.parse.shapes import SHAPES, shape_of
from clparse.parse.vocabulary import labels_of
from clparse.properties import PROPERTIES
from clparse.properties.values import members

_PLATFORM_ESSENTIALS = ("CL_PLATFORM_NAME", "CL_PLATFORM_VENDOR", "CL_PLATFORM_VERSION", "CL_PLATFORM_PROFILE")


def doubt_partial_lists(block: Block, dialect: Dialect, is_device: bool, elided: bool) -> None:
    if not elided and _has_gaps(block, dialect, dialect.essentials if is_device else _PLATFORM_ESSENTIALS):
        for entry in block.entries:
            if _is_one_a_line(entry):
                for name in block.properties.keys() & entry.label.properties:
                    block.doubt(name, "the log is filtered, so lines of this list may be missing")
    _compare_extension_lists(block, "CL_DEVICE_EXTENSIONS" if is_device else "CL_PLATFORM_EXTENSIONS")


@cache
def _ranks(dialect: Dialect) -> dict[str, int]:
    return {name: label.rank for label in reversed(list(labels_of(dialect))) for name in label.properties}


def _has_gaps(block: Block, dialect: Dialect, essentials: tuple[str, ...]) -> bool:
    """Something that the tool always prints is missing from the middle, where no cut could have taken it."""
    missing = [name for name in essentials if not block.mentions(name) and name not in block.ambiguous]
    if not (missing and block.entries):
        return False
    shown = [entry.label.rank for entry in block.entries if entry.type != "FLAG"] or [0]
    return any(min(shown) < _ranks(dialect).get(name, -1) < max(shown) for name in missing)


def _is_one_a_line(entry: Entry) -> bool:
    shape, dialect = shape_of(entry.label)[0], entry.label.dialect
    is_list = shape.open_ended and shape.empty is not None
    return (dialect is COLUMN and shape is SHAPES["versioned"]) or (dialect.tall_lists and is_list)


def _compare_extension_lists(block: Block, name: str) -> None:
    """Extensions are listed twice. A line that was cropped between two names holds only the first few."""
    plain, versioned = block.properties.get(name), block.properties.get(f"{name}_WITH_VERSION")
    if not (isinstance(plain, list) and isinstance(versioned, list) and len(plain) < len(versioned)):
        return
    if set(plain) < set(members(PROPERTIES[f"{name}_WITH_VERSION"], versioned)):
        block.doubt(name, "the list with versions is longer, so this line may be cropped")
