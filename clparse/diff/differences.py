"""Finds what differs between two devices or platforms, with DeepDiff. `judge.py` says what each difference means."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from clparse.model.facts import Facts
from clparse.model.properties import Property, Value, describe
from clparse.model.properties.values import format_ranges, members, versions_of


class Difference(NamedTuple):
    """One changed value. For an `item` of a set or a bitfield, `old` and `new` are its presence or its version."""

    prop: Property
    item: str | None
    old: Value
    new: Value


def differences(old: Facts, new: Facts) -> list[Difference]:
    """Return the differences among the values that both sides know, in the old side's order."""
    had, has = _comparable_values(old), _comparable_values(new)
    names = [name for name, value in had.items() if has.get(name, value) != value and describe(name).better != "ignore"]
    found, before, after = [], {}, {}
    for name in names:
        prop = describe(name)
        was, now = _without_shared(_as_data(prop, had[name]), _as_data(prop, has[name]))
        if not (isinstance(was, str) and isinstance(now, str)):
            before[name], after[name] = was, now
        elif was != now:
            found.append(Difference(prop, None, had[name], has[name]))
    if before:
        found += _changed_members(before, after, old, new)
    return sorted(found, key=lambda difference: (names.index(difference.prop.name), difference.item or ""))


def _changed_members(before: dict[str, object], after: dict[str, object], old: Facts, new: Facts) -> list[Difference]:
    """Return the differences within some sets, bitfields and lists of versions."""
    from deepdiff import DeepDiff  # slow to load, and most runs of a gate find no such change

    had, has = _comparable_values(old), _comparable_values(new)
    # By default DeepDiff skips keys such as __opencl_c_int64, which it takes for private.
    changes = DeepDiff(before, after, view="tree", threshold_to_diff_deeper=0, ignore_private_variables=False)
    # Keys that DeepDiff finds added or removed are flags that only one tool prints, which settle nothing.
    found = [_changed_item(change) for change in changes.get("values_changed", ())]
    # A member is missing only from a list that is whole.
    for name, lost in _members_by_property(changes.get("set_item_removed", ()), had).items():
        if name in new.known:
            found += _came_or_went(describe(name), lost, is_there_now=False)
    for name, gained in _members_by_property(changes.get("set_item_added", ()), has).items():
        if name in old.known:
            found += _came_or_went(describe(name), gained, is_there_now=True)
    return found


def _comparable_values(facts: Facts) -> dict[str, Value]:
    """Return the known values, and the members that are shown of each set that may go on."""
    return facts.known | {name: part for name, part in facts.partial.items() if describe(name).is_set}


def _as_data(prop: Property, value: Value) -> object:
    """Return a value as the kind of data that it is: flags, versions by name, a set, or a text in lower case."""
    if isinstance(value, dict):
        return value
    if prop.better == "revisions":
        return versions_of(value)
    if prop.is_set:
        return {member.lower() for member in members(prop, value)}
    text = str(value).lower()
    return text.removeprefix("0000:") if prop.kind == "pci" else text


def _without_shared(old: object, new: object) -> tuple[object, object]:
    """Return two values without the members that both have, on which DeepDiff would spend most of its time."""
    if isinstance(old, set) and isinstance(new, set):
        return old - new, new - old
    if isinstance(old, dict) and isinstance(new, dict):
        return dict(old.items() - new.items()), dict(new.items() - old.items())
    return old, new


def _changed_item(change: Any) -> Difference:
    name, item = change.path(output_format="list")
    return Difference(describe(name), item, change.t1, change.t2)


def _members_by_property(changes: Any, side: dict[str, Value]) -> dict[str, list[str]]:
    """Group DeepDiff's added or removed members by their property, spelt as their own side spells them."""
    folded: dict[str, set[str]] = {}
    for change in changes:
        member = change.t1 if isinstance(change.t1, str) else change.t2
        folded.setdefault(change.up.path(output_format="list")[0], set()).add(member)
    return {
        name: list({each.lower(): each for each in members(describe(name), side[name]) if each.lower() in own}.values())
        for name, own in folded.items()
    }


def _came_or_went(prop: Property, items: list[str], is_there_now: bool) -> Iterator[Difference]:
    """Yield a difference for each member. Numbers, of which there may be thousands, make one."""
    if prop.is_numbers:
        items = [format_ranges(sorted(map(int, items)))]
    return (Difference(prop, item, not is_there_now, is_there_now) for item in items)
