"""Reads the JSON report of OpenCL Caps Viewer, whole or cut."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from clparse.model import Source
from clparse.model.properties import ALIASES, CONSTANTS, PROPERTIES, Property, Value
from clparse.model.properties.constants import constant_name, constant_names, from_bits, pci_address, versioned_names
from clparse.model.properties.values import version_in
from clparse.parse.dialects import FOLDER, Label, load_dialect
from clparse.parse.dialects.shapes import extension_list
from clparse.parse.draft import HIDDEN, INTERRUPTED, Block, Doubt, Draft, Loss
from clparse.parse.json_text import JsonObject, JsonReport, json_reports, list_at, members_of, value_at
from clparse.parse.lines import markers_in
from clparse.parse.paste.page import GapKind, Page

_DIALECT = load_dialect(FOLDER / "capsviewer")
_OPENING = r'\{\s?"(?:device|environment|platform)"\s?:\s?\{'
_GARBAGE = Doubt("it is not a value of its kind, and Caps Viewer does not check that a query succeeds", is_damage=False)


def json_drafts(page: Page, name: str) -> Iterator[tuple[Draft, range]]:
    """Yield each report in the page, and the rows that it takes up."""
    if '"enumvalue"' in page.text:
        for report in json_reports(page, _OPENING):
            yield _Reader(page, report).draft(name), report.rows


class _Reader:
    def __init__(self, page: Page, report: JsonReport) -> None:
        self._page, self._report = page, report
        self._losses: list[Loss] = []

    def draft(self, name: str) -> Draft:
        report, page = self._report, self._page
        device = self._block(report.root.get("device"), Block(is_device=True), "CL_DEVICE")
        platform = self._block(report.root.get("platform"), Block(), "CL_PLATFORM")
        platform.devices = [device] if device.values else []
        first_line, last_line = page.numbers[report.rows[0]], page.numbers[report.rows[-1]]
        if report.cut:
            info = list_at(report.root.get("device"), "info")
            kind = GapKind.ELIDED if info and report.is_whole(info) else GapKind.UNMARKED
            self._losses.append(Loss(kind, len(page.text), last_line))
        return Draft(
            dialect=_DIALECT,
            source=Source(name=name, dialect=_DIALECT.name, first_line=first_line, last_line=last_line),
            platforms=[platform],
            losses=self._losses,
        )

    def _row(self, item: JsonObject) -> int:
        return item.members[0].row if item.members else self._report.rows[0]

    def _block(self, section: Any, block: Block, prefix: str) -> Block:
        for item in list_at(section, "info"):
            if not (isinstance(item, JsonObject) and self._report.is_whole(item)):
                continue
            row, name = self._row(item), item.get("name")
            if not (isinstance(name, str) and any(member.key == "value" for member in members_of(item))):
                self._losses.append(Loss(GapKind.UNMARKED, self._page.starts[row], self._page.numbers[row]))
            elif (label := _labels().get(name)) and label.text.startswith("CL_PLATFORM_") != block.is_device:
                self._read(item, label, block)
        self._read_extensions(list_at(section, "extensions"), block, prefix)
        return block

    def _read(self, item: JsonObject, label: Label, block: Block) -> None:
        prop, given, row = PROPERTIES[label.properties[0]], item.get("value"), self._row(item)
        block.labels.append(label)
        block.start, block.end = block.start or self._page.starts[row], self._page.starts[row]
        # A count of 0 is also what a failed query leaves, and what the viewer always gives for partition types.
        if prop.better == "ignore" or prop.kind == "families" or (prop.kind in ("names", "versioned") and not given):
            return
        line = self._page.numbers[row]
        if isinstance(given, str) and any(markers_in(given)):
            block.doubt(prop.name, HIDDEN, line)
        elif (value := _value(prop, given, _named_numbers(list_at(item, "details"), "value"))) is not None:
            block.read(prop.name, value, line)
        else:
            block.doubt(prop.name, _GARBAGE, line)

    def _read_extensions(self, items: list[Any], block: Block, prefix: str) -> None:
        name = f"{prefix}_EXTENSIONS"
        if not (items and isinstance(items[0], JsonObject)):
            return
        line = self._page.numbers[self._row(items[0])]
        pairs = _named_numbers(items, "version")
        if not (pairs and self._report.is_whole(items) and all(re.fullmatch(r"\w+", each) for each, _ in pairs)):
            block.doubt(name, INTERRUPTED, line)
            return
        block.labels.append(_labels()[name])
        block.read(name, extension_list([each for each, _ in pairs]), line)
        # Below OpenCL 3.0, the viewer makes up a version of 0.
        if (version_in(str(block.values.get(f"{prefix}_VERSION"))) or (0, 0)) >= (3, 0):
            block.read(f"{name}_WITH_VERSION", versioned_names(pairs), line)


@cache
def _labels() -> dict[str, Label]:
    """Return the labels by every name of their query, of which the viewer uses some from before it was core."""
    labels = {label.text: label for label in _DIALECT.labels if label.text in PROPERTIES}
    aliases = {alias: labels[name] for alias, name in ALIASES.items() if name in labels}
    return {f"{name}_KHR": label for name, label in labels.items()} | aliases | labels


def _natural(value: Any) -> int | None:
    """Return a count or a size. Qt 5 writes some sizes as strings."""
    return int(value) if type(value) in (int, str) and re.fullmatch(r"[0-9]{1,20}", str(value)) else None


def _named_numbers(items: list[Any], key: str) -> list[tuple[str, int]]:
    """Return each item's name and number, or nothing if any item lacks one."""
    pairs = [(value_at(each, "name"), _natural(value_at(each, key))) for each in items]
    whole = [(name, number) for name, number in pairs if isinstance(name, str) and number is not None]
    return whole if len(whole) == len(items) else []


def _value(prop: Property, given: Any, details: list[tuple[str, int]]) -> Value | None:
    number, parts = _natural(given), dict(details)
    constants = CONSTANTS.get(prop.of, [])
    match prop.kind:
        case "text" | "words" | "uuid" if isinstance(given, str):
            text = " ".join(given.split())
            is_text = text.isprintable() and "\ufffd" not in text
            return (text.lower() if prop.kind == "uuid" else text) if is_text else None
        case "number":
            return number
        case "boolean" if number in (0, 1):
            return bool(number)
        case "enumeration" if number is not None and any(each.value == number for each in constants):
            return constant_name(prop, number)
        case "flags" | "type" if number is not None:
            return None if number & ~sum({each.value for each in constants}) else from_bits(prop, number)
        case "flags" if list(parts) == [each.name for each in constants] and set(parts.values()) <= {0, 1}:
            return {flag: bool(on) for flag, on in details}
        case "dimensions" | "sizes" | "integers" if isinstance(given, list):
            numbers = list(map(_natural, given))
            return None if None in numbers else numbers
        # For these two, the value only counts the details.
        case "versioned" if number == len(details):
            return versioned_names(details)
        case "names" if number == len(details):
            return constant_names(prop, (each for _, each in details))
        case "pci" if list(parts) == ["pci_domain", "pci_bus", "pci_device", "pci_function"]:
            return pci_address(*parts.values())
    return None
