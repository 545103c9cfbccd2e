"""Groups machines that are alike, and says how the others differ from most."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from clparse.diff.judge import Tolerances
from clparse.matrix.cells import COMPLETE, NO_SEAT, PRESENT, Cells, Key, Seating, row_of
from clparse.properties.values import format_pair

# Logs of one configuration in different dialects are looked for among this many of the largest groups.
_MERGE_CANDIDATES = 20
_NUMBER_WORDS = {1: "one", 2: "two", 3: "three"}


@dataclass(frozen=True, kw_only=True)
class Group:
    """`differences` are from the largest group of whole logs, which has none."""

    members: list[str]
    differences: list[str]


def group_alike(
    names: Sequence[str], cells: list[Cells], seating: Seating, tolerances: Tolerances
) -> tuple[list[Group], list[Cells]]:
    _even_out(cells, tolerances)
    identical: dict[Hashable, tuple[Cells, list[int]]] = {}
    for index, own in enumerate(cells):
        identical.setdefault(frozenset(own.items()), (own, []))[1].append(index)
    merged: list[tuple[Cells, list[int]]] = []
    for own, indexes in sorted(identical.values(), key=lambda group: -len(group[1])):
        for known, others in merged[:_MERGE_CANDIDATES]:
            if _are_alike(known, own):
                known.update(own)
                others += indexes
                break
        else:
            merged.append((dict(own), indexes))
    # A cut log would hide, as the reference, whatever it does not show.
    merged.sort(key=lambda group: (not group[0][NO_SEAT, COMPLETE, ""], -len(group[1])))
    groups = [
        Group(
            members=[names[index] for index in sorted(indexes)],
            differences=list(_differences(own, merged[0][0], seating)),
        )
        for own, indexes in merged
    ]
    return groups, [own for own, _ in merged]


def _are_alike(known: Cells, own: Cells) -> bool:
    """Logs that may leave devices out contradict nothing, so they must also show the same ones."""
    shown = [{key for key, value in cells.items() if key[1] == PRESENT and value} for cells in (known, own)]
    is_whole = bool(own[NO_SEAT, COMPLETE, ""])
    return (is_whole or shown[0] == shown[1]) and all(known.get(key, value) == value for key, value in own.items())


def _even_out(cells: list[Cells], tolerances: Tolerances) -> None:
    """Sizes and clocks within the tolerance of a more common value become that value."""
    for key in {key for own in cells for key in own}:
        share = tolerances.of(row_of(key[1])) / 100
        if not share:
            continue
        counts: Counter[Any] = Counter(own[key] for own in cells if key in own)
        if len(counts) == 1:
            continue
        usual: list[int] = []
        stands_for = {}
        for value, _ in counts.most_common():
            stands_for[value] = next((other for other in usual if abs(value - other) < other * share), value)
            if stands_for[value] == value:
                usual.append(value)
        for own in cells:
            if key in own:
                own[key] = stands_for[own[key]]


def _differences(own: Cells, usual: Cells, seating: Seating) -> Iterator[str]:
    odd = [key for key, value in own.items() if usual.get(key, value) != value]
    yield from _head_count([key for key in odd if key[1] == PRESENT], own, seating)
    names = seating.names() if odd else []
    said: dict[str, list[str]] = {}
    for key in sorted(odd, key=lambda key: (row_of(key[1]).severity != "error", not row_of(key[1]).is_set)):
        if key[1] == COMPLETE:
            yield "has a whole log" if own[key] else "has an incomplete log"
        elif key[1] != PRESENT:
            for phrase in _phrases(key, own[key], usual[key]):
                said.setdefault(phrase, []).append(names[key[0]])
    devices = sum(key[1] == PRESENT and value is True for key, value in own.items())
    for phrase, where in said.items():
        yield phrase if len(where) == devices else f"{phrase} on {', '.join(where)}"


def _head_count(keys: list[Key], own: Cells, seating: Seating) -> Iterator[str]:
    gone = [seating.seats[key[0]] for key in keys if not own[key]]
    extra = [seating.seats[key[0]] for key in keys if own[key]]
    if gone and extra:
        yield "has {} in place of {}".format(*(", ".join(slot.device.name for slot in side) for side in (extra, gone)))
        return
    for kind, count in Counter(slot.type or "device" for slot in gone or extra).items():
        yield f"has {_NUMBER_WORDS.get(count, count)} {kind}{'s' * (count > 1)} {'fewer' if gone else 'more'}"


def _phrases(key: Key, value: Any, usual: Any) -> Iterator[str]:
    prop = row_of(key[1])
    title = f"{prop.title} {key[2]}".strip()
    if isinstance(value, frozenset):
        lead = "" if prop.kind == "extensions" else f"{title} "
        yield from (f"lacks {lead}{member}" for member in sorted(usual - value))
        yield from (f"also has {lead}{member}" for member in sorted(value - usual))
    elif isinstance(value, bool):
        yield f"{'also has' if value else 'lacks'} {title}"
    else:
        shown = format_pair(prop, *(list(each) if isinstance(each, tuple) else each for each in (value, usual)))
        yield "has {} {}, not {}".format(title, *shown)
