"""Decides which fields of a tag name a source, and which only count, time or grade its lines.

Each source runs a program from its start, and sources may take turns. A counter or a clock does neither: it changes
anywhere in a log, and never comes back to an earlier value. The threads of a logger do take turns, but within one log.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from clparse.fleet.split.detection import begins_a_log

# One source's lines differ in these.
_STREAM_OR_LEVEL = re.compile(
    r"(?i)std(?:out|err|diag)|out(?:put)?|err(?:or)?|inf(?:o|ormation)?|debug|dbg|trace|warn(?:ing)?|wrn|note|notice"
    r"|fatal|crit(?:ical)?|log|(?-i:[DEFIOPW](?:\d{4})?)|(?:user|daemon|local\d)\.\w+"
)
_THREAD = re.compile(r"(?i)thread|pool|executor|-exec-")


class Row(NamedTuple):
    """The fields of one line's tag, and the label after it. `process_ids` are the places of fields such as sh[4242]."""

    values: tuple[str, ...]
    label: str
    process_ids: frozenset[int]


def is_stream_or_level(word: str) -> bool:
    """Return True for `stderr`, `INFO` and their like."""
    return bool(_STREAM_OR_LEVEL.fullmatch(word))


def source_fields(rows: Sequence[Row]) -> list[int]:
    """Return the places of the fields that stay the same within one source's lines."""
    columns = [set(column) for column in zip(*(row.values for row in rows), strict=True)]
    candidates = [place for place, values in enumerate(columns) if not all(map(is_stream_or_level, values))]
    # The surest go first, since a counter of one node's lines shows only within that node.
    candidates.sort(
        key=lambda place: (
            _are_threads(columns[place]),
            -_share_of_fresh_starts(rows, place),
            _are_numbers(columns[place]),
        )
    )
    chosen: list[int] = []
    for place in candidates:
        if _tells_sources_apart(rows, chosen, place, columns[place]):
            chosen.append(place)
    return sorted(chosen)


def _are_numbers(values: set[str]) -> bool:
    return all(value[0].isdigit() and value.count(".") < 3 for value in values)


def _are_threads(values: set[str]) -> bool:
    return any(map(_THREAD.search, values))


def _mostly_begin_logs(labels: Sequence[str]) -> bool:
    return sum(map(begins_a_log, labels)) * 2 > len(labels)


def _share_of_fresh_starts(rows: Sequence[Row], place: int) -> float:
    """Return the share of a field's values whose first line is the first of a log."""
    first_labels = {row.values[place]: row.label for row in reversed(rows)}
    return sum(map(begins_a_log, first_labels.values())) / len(first_labels)


def _tells_sources_apart(rows: Sequence[Row], chosen: Sequence[int], place: int, values: set[str]) -> bool:
    """Return True if the field parts the sources that are known so far only where another source starts."""
    first_labels: dict[tuple[tuple[str, ...], str], str] = {}
    latest: dict[tuple[str, ...], str] = {}
    added, resumed, parted = [], set(), set()
    for row in rows:
        source, value = tuple([row.values[each] for each in chosen]), row.values[place]
        if (source, value) not in first_labels:
            first_labels[source, value] = row.label
            if source in latest:
                added.append(row.label)
                parted.add(source)
        elif latest[source] != value and first_labels[source, value] != row.label:
            resumed.add((source, value))
        latest[source] = value
    take_turns = bool(resumed) and len(resumed) * 2 >= len(added)
    if any(place in row.process_ids for row in rows):
        # Processes that follow one another are runs on one machine.
        return take_turns or (bool(resumed) and all(map(begins_a_log, added)))
    has_one_start = added and not any(map(begins_a_log, added))
    if has_one_start and (_are_threads(values) or (take_turns and _share_logs(rows, chosen, place, parted))):
        return False
    parts = [label for (source, _), label in first_labels.items() if source in parted]
    # The text's own start may be cut off, and so may that of one source among several.
    if not added or take_turns or _mostly_begin_logs(added) or _mostly_begin_logs(parts):
        return True
    if _are_numbers(values):
        return False
    # What is left of logs that were filtered alike, or that lost their starts.
    most_alike = max(Counter(first_labels.values()).values())
    return most_alike * 2 > len(first_labels) or len(rows) >= 3 * len(first_labels)


def _share_logs(rows: Sequence[Row], chosen: Sequence[int], place: int, parted: set[tuple[str, ...]]) -> bool:
    """Return True if each source shows the start of its log, and none of the field's values has all the rest."""
    labels: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for row in rows:
        if (source := tuple([row.values[each] for each in chosen])) in parted:
            labels.setdefault(source, {}).setdefault(row.values[place], []).append(row.label)
    for first, *others in (by_value.values() for by_value in labels.values()):
        later = {label for own in (first, *others) for label in own if not begins_a_log(label)}
        if not begins_a_log(first[0]) or any(later.issubset(own) for own in (first, *others)):
            return False
    return True
