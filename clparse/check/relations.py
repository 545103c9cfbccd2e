"""The comparisons of the requirement language, each with the words for its outcome."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from clparse.model.errors import unknown_name
from clparse.model.hardware.identity import vendors_in
from clparse.model.properties import CONSTANTS, Property
from clparse.model.properties.values import format_value, members, parse_size

# How each compares, and the words for when it holds and when it does not.
_ORDERINGS = {
    ">=": (operator.ge, "is at least", "is less than"),
    "<=": (operator.le, "is at most", "is more than"),
    ">": (operator.gt, "is more than", "is at most"),
    "<": (operator.lt, "is less than", "is at least"),
    "==": (operator.eq, "is", "is not"),
    "!=": (operator.ne, "is not", "is"),
}
_TYPES = ("gpu", "cpu", "accelerator", "custom")
_DOTTED = r"\d{1,9}(?:\.\d{1,9})*"
_VERSION_TEXTS = ("CL_DRIVER_VERSION", "CUDA_DRIVER_VERSION", "CUDA_RUNTIME_VERSION")


class Clause(NamedTuple):
    """A fact about a device, in words. Clauses that start with the same `lead` can be joined under it."""

    lead: str
    tail: str = ""


class Relation(NamedTuple):
    """One comparison: its test, and the words for its outcome."""

    holds: Callable[[Any], bool | None]
    words: Callable[[Any, bool], Clause]  # given the value, and whether it holds
    # The answer that more digits or more members cannot change.
    lasting: bool | None = None


def relation(prop: Property, sign: str | None, wanted: str) -> Relation:
    """Build the comparison of a property with a wanted value. Raise `ValueError` if it makes no sense."""
    if prop.kind == "boolean" and sign in (None, "=", "==", "!="):
        if sign and wanted.lower() not in ("true", "yes", "false", "no"):
            raise ValueError(f"{prop.name} is true or false")
        expected = not sign or (wanted.lower() in ("true", "yes")) == (sign != "!=")
        return Relation(
            lambda value: value == expected, lambda value, _: Clause("has" if value else "lacks", prop.title)
        )
    if sign is None:
        if prop.kind != "number":
            raise ValueError(f"{prop.name} needs a comparison, such as {prop.name}~TEXT")
        sign, wanted = "!=", "0"
    if sign in ("~", "!~"):
        return _containment(prop, wanted, is_wanted=sign == "~")
    sign = "==" if sign == "=" else sign
    if prop.kind == "number":
        number = _number(prop, wanted)
        lasting = None if sign in ("==", "!=") else sign[0] == ">"
        return _ordering(prop, sign, int, number, format_value(prop, number))._replace(lasting=lasting)
    if prop.better == "version" or prop.name in _VERSION_TEXTS:
        return _version_ordering(prop, sign, wanted)
    if sign not in ("==", "!=") or prop.is_set or prop.kind in ("flags", "dimensions", "type", "boolean"):
        other = {"type": "type=GPU", "boolean": f"{prop.name}==true"}.get(prop.kind, f"{prop.name}~TEXT")
        raise ValueError(f"{prop.name} cannot be compared with {sign}; write {other}, for example")
    if prop.kind == "enumeration" and wanted not in (names := [constant.name for constant in CONSTANTS[prop.of]]):
        raise ValueError(unknown_name("value", wanted, names))
    if prop.name == "type" and wanted.lower() not in _TYPES:
        raise ValueError(unknown_name("type", wanted, _TYPES))
    if wanted.count(")") > wanted.count("("):
        raise ValueError(f"{wanted!r} closes a parenthesis that is not open")
    if prop.name == "vendor":
        if len(vendors := vendors_in(wanted)) > 1:
            raise ValueError(f"{wanted!r} names several vendors; join a comparison for each with `and` or `or`")
        wanted = vendors[0] if vendors else wanted
    return _ordering(prop, sign, str.lower, wanted.lower(), wanted)


def _ordering(prop: Property, sign: str, key: Callable[[Any], Any], wanted: Any, shown: str) -> Relation:
    compare, if_so, if_not = _ORDERINGS[sign]

    def words(value: Any, holds: bool) -> Clause:
        actual, limit = format_value(prop, value), shown
        if actual == limit and key(value) != wanted:
            actual, limit = f"{value} {prop.of}", f"{wanted} {prop.of}"
        verb = if_so if holds else if_not
        if verb == "is":
            return Clause(f"{prop.title} is {actual}")
        return Clause(f"{prop.title} is {actual}, not" if verb == "is not" else f"{prop.title} {actual} {verb}", limit)

    return Relation(lambda value: None if key(value) is None else compare(key(value), wanted), words)


def _containment(prop: Property, wanted: str, is_wanted: bool) -> Relation:
    def contains(value: Any) -> bool:
        if prop.is_numbers:
            return wanted in map(str, value)
        return wanted.lower() in (" ".join(members(prop, value)) if prop.is_set else format_value(prop, value)).lower()

    def words(value: Any, _: bool) -> Clause:
        if prop.is_set:
            return Clause(f"{'some' if contains(value) else 'no'} {prop.title} matches", f"'{wanted}'")
        verb = "contains" if contains(value) else "does not contain"
        return Clause(f"{prop.title} '{format_value(prop, value)}' {verb}", f"'{wanted}'")

    can_grow = prop.is_set or prop.kind == "flags"
    return Relation(lambda value: contains(value) == is_wanted, words, is_wanted if can_grow else None)


def _number(prop: Property, wanted: str) -> int:
    if prop.of == "version" and (parts := re.fullmatch(r"(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?", wanted)):
        return int(parts[1]) << 22 | int(parts[2]) << 12 | int(parts[3] or 0)
    if prop.of == "bytes" and (size := parse_size(wanted)) is not None:
        return size
    if plain := re.fullmatch(rf"(0x[0-9a-f]{{1,16}}|\d{{1,20}})\s?(?:{prop.of})?", wanted, re.IGNORECASE):
        return int(plain[1], 16 if "x" in plain[1].lower() else 10)
    raise ValueError(f"{wanted!r} is not a {'size such as 2GiB' if prop.of == 'bytes' else 'whole number'}")


def _version_ordering(prop: Property, sign: str, wanted: str) -> Relation:
    """Build a comparison of versions by as many parts as are asked for, so that 580.178 is 580."""
    if not re.fullmatch(_DOTTED, wanted):
        raise ValueError(f"{wanted!r} is not a version such as 1.2")
    parts = tuple(map(int, wanted.split(".")))

    def leading(text: str) -> tuple[int, ...] | None:
        found = re.match(rf"(?i)(?:OpenCL (?:C )?)?({_DOTTED})", text)
        return (*map(int, found[1].split(".")), *[0] * len(parts))[: len(parts)] if found else None

    return _ordering(prop, sign, leading, parts, wanted)
