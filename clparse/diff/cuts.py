"""Uses one side of a diff as evidence that a value of the other was cut short, or has stray text after it."""

from itertools import pairwise

from clparse.diff.differences import Difference
from clparse.model.facts import Facts
from clparse.model.properties import EXTENSIONS, Property, Value, describe
from clparse.model.properties.extensions import LONGEST_IN_A_WINDOW, is_known
from clparse.model.properties.values import members
from clparse.parse.forms import is_one_off

_DOUBLES = "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE"


def is_left_by_a_cut(difference: Difference, cut: Facts, whole: Facts) -> bool:
    """Return True if cutting the line of `whole` would give `cut` this difference from it."""
    prop, item = difference.prop, difference.item
    if prop.name not in cut.known:
        return False
    if item and cut.is_reformatted and _is_respelt(item, prop, cut, whole):
        return True
    if item and prop.kind == "words" and _has_other_separators(prop.name, cut, whole):
        return True
    if prop.kind == "extensions":
        return (item or "").lower() in _extensions_past_the_cut(prop, cut, whole)
    if prop.name not in cut.may_be_cut:
        return False
    short, full = cut.known[prop.name], whole.known.get(prop.name, whole.partial.get(prop.name, ""))
    if isinstance(short, dict) and isinstance(full, dict):
        flags = [short.get(flag) for flag, is_set in full.items() if is_set]
        return not short.get(item or "") and all(first or not second for first, second in pairwise(flags))
    if isinstance(short, list) and prop.kind != "dimensions" and not prop.is_numbers:
        # The last member may have lost the end of its version.
        return len({*short} - {*full}) <= (prop.kind == "versioned") if isinstance(full, list) else False
    return _printed(full).startswith(_printed(short))


def _is_respelt(item: str, prop: Property, first: Facts, second: Facts) -> bool:
    """Return True if only one side has a member, and only the other has it with other punctuation or a letter off."""
    one, other = ({*members(prop, side.known.get(prop.name, []))} for side in (first, second))
    spellings = other - one if item in one else one - other
    is_on_one_side = (item in one) != (item in other)
    return is_on_one_side and any(_letters(item) == _letters(each) or is_one_off(item, each) for each in spellings)


def _has_other_separators(name: str, first: Facts, second: Facts) -> bool:
    """Return True if two lists have the same letters in the same order, so that names were only joined or split."""
    return _letters(first.text(name)) == _letters(second.text(name))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _printed(value: Value) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _extensions_past_the_cut(prop: Property, cut: Facts, whole: Facts) -> set[str]:
    """Return the names that differ only because the list of `cut` stops early: a part of one, and those after it."""
    shown = cut.extension_order.lower().split()
    full = whole.extension_order.lower().split()
    others = {name.lower() for name in members(prop, whole.known.get(prop.name) or whole.partial.get(prop.name, []))}
    if not shown:
        return set()
    missing, may_be_cut = others - {*shown}, prop.name in cut.may_be_cut
    starts_a_name = shown[-1] not in others and any(name.startswith(shown[-1]) for name in missing)
    stub = {shown[-1]} if starts_a_name and (may_be_cut or not is_known(shown[-1])) else set()
    if not (stub or may_be_cut):
        return set()
    if full:
        tail = _tail_after([name for name in shown if name not in stub], full)
    else:
        # A live report keeps no order.
        is_short = len(cut.extension_order) <= LONGEST_IN_A_WINDOW
        tail = missing if stub or (is_short and {*shown} <= others) else set()
    if stub:
        return stub | tail
    # Drivers do drop their last extension, and a cut rarely takes just that.
    is_likely = len(tail) > 1 or _has_a_cut_text(cut, whole)
    lost_doubles = "cl_khr_fp64" in tail and cut.number(_DOUBLES) == 0 and whole.number(_DOUBLES)
    return tail if is_likely and not lost_doubles else set()


def _has_a_cut_text(cut: Facts, whole: Facts) -> bool:
    """Return True if a text on one of the longest lines stops early too."""
    texts = ((cut.text(name), whole.text(name)) for name in cut.may_be_cut)
    return any(short and short != full and full.startswith(short) for short, full in texts)


def extensions_past_a_cut(old: Facts, new: Facts) -> set[str]:
    """Return the extensions that one side seems to lack only because its list stops early."""
    prop = describe(EXTENSIONS)
    return _extensions_past_the_cut(prop, old, new) | _extensions_past_the_cut(prop, new, old)


def lost_before_a_cut(old: Facts, new: Facts) -> list[Difference]:
    """Return the extensions that are missing from the middle of a list of which only the end is in doubt."""
    name, shown, full = EXTENSIONS, new.extension_order.split(), old.extension_order.split()
    part = new.partial.get(name)
    # A list with a marker in it may have been abridged anywhere. Its part then lacks the last name.
    if not (shown and name in old.known and name in new.may_be_cut and part == sorted({*shown}) and shown[-1] in full):
        return []
    above = full[: full.index(shown[-1])]
    if [each for each in above if each in shown] != [each for each in shown[:-1] if each in full]:
        return []
    lost = [each for each in above if each not in shown and not new.has(f"{name}_WITH_VERSION", each)]
    return [Difference(describe(name), each, True, False) for each in lost]


def _tail_after(shown: list[str], full: list[str]) -> set[str]:
    """Return the names that follow the shown ones in the full list, if the two lists go in the same order."""
    places = {name: place for place, name in reversed(list(enumerate(full)))}
    shared = [places[name] for name in dict.fromkeys(shown) if name in places]
    if shared != sorted(shared) or (shown and shown[-1] not in places):
        return set()
    return {*full[max(shared, default=-1) + 1 :]} - {*shown}


def may_be_one_name(name: str, first: Facts, second: Facts) -> bool:
    """Return True if one side's name is the other's with a cut or a tail, and its log does not rule that out."""
    shorter, longer = sorted((first, second), key=lambda facts: len(facts.text(name)))
    start, whole = shorter.text(name), longer.text(name)
    if not start or start == whole:
        return False
    is_cut = (name in shorter.may_be_cut or shorter.is_reformatted) and whole.startswith(start)
    return is_cut or (longer.is_reformatted and _letters(start) in _letters(whole))
