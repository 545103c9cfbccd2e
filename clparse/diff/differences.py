"""Finds the values that differ between two sets of properties. What they mean is decided elsewhere."""

from typing import Any, NamedTuple

from clparse.model.facts import Facts
from clparse.model.properties import Property, Value, describe
from clparse.model.properties.values import format_ranges, members, versions_of


class Difference(NamedTuple):
    """`item` is a member of a set or a bitfield; `old` and `new` are its versions or say whether it is there."""

    prop: Property
    item: str | None
    old: Value
    new: Value


def differences(old: Facts, new: Facts) -> list[Difference]:
    """Only what both sides know is compared. Of a list that may go on, that is the members which it shows."""
    before: dict[str, Any] = {}
    after: dict[str, Any] = {}
    had, has = (
        facts.known | {name: part for name, part in facts.partial.items() if describe(name).is_set}
        for facts in (old, new)
    )
    for name, value in had.items():
        if name in has and value != has[name] and describe(name).better != "ignore":
            before[name], after[name] = _normalised(describe(name), value, has[name])
    if not before:
        return []
    from deepdiff import DeepDiff  # slow to load, and most runs of a gate find nothing changed

    found = []
    # By default DeepDiff skips keys such as __opencl_c_int64, which it takes for private.
    tree = DeepDiff(before, after, view="tree", threshold_to_diff_deeper=0, ignore_private_variables=False)
    for level in tree.get("values_changed", ()):
        name, *item = level.path(output_format="list")
        values = (level.t1, level.t2) if item else (had[name], has[name])
        if name in (new if level.t1 else old).known:
            found.append(Difference(describe(name), item[0] if item else None, *values))
    order = {name: index for index, name in enumerate(before)}
    return sorted(found, key=lambda difference: (order[difference.prop.name], difference.item or ""))


def _normalised(prop: Property, old: Value, new: Value) -> tuple[object, object]:
    """Two values with the same keys, so that every difference is a changed value."""
    if isinstance(old, dict) and isinstance(new, dict):
        common = old.keys() & new.keys()
        return {flag: old[flag] for flag in common}, {flag: new[flag] for flag in common}
    if prop.better == "revisions":
        before, after = versions_of(old), versions_of(new)
        common = before.keys() & after.keys()
        return {name: before[name] for name in common}, {name: after[name] for name in common}
    if prop.is_numbers and isinstance(old, list) and isinstance(new, list):
        # All that went is one difference, and so is all that came.
        lost, gained = format_ranges(sorted({*old} - {*new})), format_ranges(sorted({*new} - {*old}))
        keys = list(filter(None, (lost, gained)))
        return {key: key == lost for key in keys}, {key: key == gained for key in keys}
    if prop.is_set:
        had, has = ({member.lower(): member for member in members(prop, value)} for value in (old, new))
        spelt = has | had
        return {name: key in had for key, name in spelt.items()}, {name: key in has for key, name in spelt.items()}
    if prop.kind == "pci":
        return str(old).removeprefix("0000:"), str(new).removeprefix("0000:")
    return str(old).lower(), str(new).lower()
