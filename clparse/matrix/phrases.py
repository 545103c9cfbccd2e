"""Puts a node's differences from the reference into words, and in order of importance."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from clparse.diff.traits import Candidate
from clparse.matrix.cells import BUILDS, HEADLINES, OPENCL, Key, Span, property_of
from clparse.model.hardware.capabilities import CAPABILITIES
from clparse.model.properties import EXTENSIONS, Property
from clparse.model.properties.values import format_pair, format_value

# For each capability, the rows of the extensions that stand for it.
EXTENSION_ROWS = {each.topic: [(EXTENSIONS, lead) for lead in each.leads] for each in CAPABILITIES}
_SAID_FIRST = (BUILDS, "CL_PLATFORM_NAME", "CL_DRIVER_VERSION", OPENCL)
_NUMBER_WORDS = {1: "one", 2: "two", 3: "three"}


def is_capability(key: Key) -> bool:
    """Return whether a row is a whole capability, or the extension that stands for one."""
    return key[0] in HEADLINES or any(key in rows for rows in EXTENSION_ROWS.values())


def sort_key(key: Key, value: Hashable) -> tuple[Any, ...]:
    """Sort what matters most first, and what is lacking before what is extra."""
    prop = property_of(key[0])
    rank = _SAID_FIRST.index(key[0]) if key[0] in _SAID_FIRST else len(_SAID_FIRST)
    is_serious = prop.severity == "error" and prop.kind != "text"
    return rank, not is_capability(key), not is_serious, prop.severity == "note", not prop.is_set, value is True, key


def difference(key: Key, value: Hashable, usual: Hashable) -> str:
    """Say that a row has `value` where the reference has `usual`."""
    prop = property_of(key[0])
    title = key[1] if prop.kind == "extensions" else f"{prop.title} {key[1]}".strip()
    if isinstance(value, bool):
        return f"also has {title}" if value else f"lacks {title}"
    if isinstance(value, Span) or isinstance(usual, Span):
        return f"has {title} {_range(prop, value)}, not {_range(prop, usual)}"
    pair: list[Any] = [list(each) if isinstance(each, tuple) else each for each in (value, usual)]
    return "has {} {}, not {}".format(title, *format_pair(prop, *pair))


def _range(prop: Property, value: Any) -> str:
    ends = value if isinstance(value, Span) else [value]
    return " to ".join(dict.fromkeys(format_value(prop, end) for end in ends))


def times(count: int, name: str) -> str:
    """Return a name with its count, as "2 x Tesla T4", or alone for one."""
    return f"{count} x {name}" if count > 1 else name


def device_names(candidates: Sequence[Candidate]) -> str:
    """List devices by name."""
    return ", ".join(
        times(count, name) for name, count in Counter(candidate.device.name for candidate in candidates).items()
    )


def count_in_words(candidates: Sequence[Candidate]) -> str:
    """Count devices of one type, as "two GPUs"."""
    noun = candidates[0].type or "device"
    return f"{_NUMBER_WORDS.get(len(candidates), len(candidates))} {noun if len(candidates) == 1 else f'{noun}s'}"


def not_comparable(names: Sequence[str], why: str) -> str:
    """Say that some properties cannot be compared."""
    titles = ", ".join(property_of(name).title for name in names[:3])
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return f"cannot be compared in {titles}{more}: {why}"
