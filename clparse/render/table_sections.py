"""Orders the rows of a comparison under headings, and gives the words that a filter finds them by."""

from functools import cache

from clparse.matrix.cells import HEADLINES, VALIDATION, Key, property_of
from clparse.model.hardware.capabilities import CAPABILITIES
from clparse.model.properties import SECTIONS, TOPICS, Topic

_IDENTITY = (
    *("CL_DEVICE_NAME", "CL_DEVICE_BOARD_NAME_AMD", "CL_DEVICE_TYPE", "CL_DEVICE_VENDOR", "CL_DEVICE_VENDOR_ID"),
    *("CL_PLATFORM_NAME", "CL_DRIVER_VERSION", "CUDA_DRIVER_VERSION"),
)
_LEADING = {name: rank for rank, name in enumerate((*HEADLINES, *_IDENTITY))}


@cache
def section_of(name: str) -> str:
    """Return the heading that a property stands under."""
    prop = property_of(name)
    if name in _LEADING:
        return "Capabilities" if name in HEADLINES else "Device"
    if name == VALIDATION:
        return "Validation"
    if name.startswith("CL_DEVICE_EXTENSIONS"):
        return "Extensions"
    return "Vector widths" if "_VECTOR_WIDTH_" in name else TOPICS.get(prop.topic, Topic()).section


def row_order(key: Key) -> tuple[object, ...]:
    """Sort by section. Within one, what matters most comes first, and a topic's rows stay together."""
    prop = property_of(key[0])
    section = SECTIONS.index(section_of(key[0]))
    return section, _LEADING.get(key[0], len(_LEADING)), prop.severity != "error", prop.topic, key


def words_for(key: Key) -> str:
    """Return the words of a row's topics. An extension or a check belongs to the capability that it names."""
    named = [each.topic for each in CAPABILITIES if any(word in key[1] for word in each.words)]
    return " ".join(TOPICS[topic].words for topic in dict.fromkeys([property_of(key[0]).topic, *named]) if topic)
