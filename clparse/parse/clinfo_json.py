"""Reads `clinfo --json`: as clinfo prints it, after another JSON tool, or cut."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from clparse.model import Remark, Source
from clparse.model.properties import ALIASES, KERNEL_MULTIPLE, PROPERTIES, Property, Value
from clparse.model.properties.constants import from_bits, versioned_names
from clparse.parse.dialects import FOLDER, Label, load_dialect
from clparse.parse.dialects.shapes import extension_list
from clparse.parse.draft import HIDDEN, MERGED, UNREADABLE, WRAPPED, Block, Doubt, Draft, Loss
from clparse.parse.json_text import JsonObject, JsonReport, json_reports, list_at, members_of, value_at
from clparse.parse.lines import Omitted, markers_in
from clparse.parse.paste.page import GapKind, Page

_DIALECT = load_dialect(FOLDER / "clinfo_json")
# clinfo starts with its platforms. A tool that sorts keys puts the devices first.
_OPENING = r'\{\s?"?(?:platforms"?\s?:\s?\[|devices"\s?:\s?\[\s?(?:\{\s?"o|\]))'
# clinfo's own spacing, which no JSON tool keeps.
_AS_PRINTED = '{ "platforms" : [ { "'
# In these, clinfo repeats a key for each version, and a JSON tool keeps only one of them.
_WITH_REPEATED_KEYS = ("CL_DEVICE_OPENCL_C_ALL_VERSIONS", "CL_DEVICE_ILS_WITH_VERSION")
# Some tools hold every number as a double.
_LARGEST_EXACT = 1 << 53


def json_drafts(page: Page, name: str) -> Iterator[tuple[Draft, range]]:
    """Yield each log in the page, and the rows that it takes up."""
    for report in json_reports(page, _OPENING):
        if draft := _Reader(page, report).draft(name):
            yield draft, report.rows


class _Reader:
    def __init__(self, page: Page, report: JsonReport) -> None:
        self._page, self._report = page, report
        self._is_as_printed = _AS_PRINTED in page.lines[report.rows[0]]
        # clinfo prints one line. A JSON tool may make it many, and changes no value.
        is_broken = report.cut or (self._is_as_printed and len(report.rows) > 1)
        self._is_exact = page.is_as_saved(report.rows) and not is_broken

    def draft(self, name: str) -> Draft | None:
        """Return None for other JSON that starts alike."""
        report, page, root = self._report, self._page, self._report.root
        described, rosters = list_at(root, "platforms"), list_at(root, "devices")
        platforms = [self._block(each, Block(is_described=True)) for each in described]
        are_counted = not report.cut or (bool(described) and report.is_whole(described))
        platforms += [Block() for _ in rosters[len(platforms) :]]
        for platform, roster in zip(platforms, rosters, strict=False):
            platform.devices = [self._block(each, Block(is_device=True)) for each in list_at(roster, "online")]
            if report.is_whole(roster):
                platform.device_count = len(platform.devices)
        is_empty = not (report.cut or platforms) and root.get("platforms") is not None
        if not (is_empty or any(block.values for each in platforms for block in (each, *each.devices))):
            return None
        first_line, last_line = page.numbers[report.rows[0]], page.numbers[report.rows[-1]]
        return Draft(
            dialect=_DIALECT,
            source=Source(name=name, dialect=_DIALECT.name, first_line=first_line, last_line=last_line),
            platforms=platforms,
            is_exact=self._is_exact,
            platform_count=len(platforms) if are_counted else None,
            loader=self._block(root.get("icd_loader"), Block()).values,
            losses=[Loss(GapKind.ELIDED, page.end_of(report.rows[-1]), last_line)] if report.cut else [],
        )

    def _block(self, section: Any, block: Block) -> Block:
        for key, given, row in members_of(section):
            name, line = ALIASES.get(key, key), self._page.numbers[row]
            if name not in _labels():
                block.unrecognized.append(Remark(line=line, text=_text(name)[:200]))
            elif self._report.is_whole(given):
                block.labels.append(_labels()[name])
                block.start, block.end = block.start or self._page.starts[row], self._page.starts[row]
                self._read(name, given, row, block)
        return block

    def _may_have_lost_keys(self, name: str, given: Any) -> bool:
        """Return True where a JSON tool may have kept only one of a list's versions."""
        if self._is_as_printed or name not in _WITH_REPEATED_KEYS:
            return False
        keys = [member.key for member in members_of(given)]
        return bool(keys) and len(set(keys)) == len(keys)

    def _read(self, name: str, given: Any, row: int, block: Block) -> None:
        line, text = self._page.numbers[row], _text(given) if isinstance(given, str) else None
        if text is not None and _is_an_error(name, text):
            block.fail(name, text, line)
        elif doubt := self._doubt_about(given, row):
            block.doubt(name, doubt, line)
        elif (value := _value(PROPERTIES[name], given, text)) is None:
            block.doubt(name, UNREADABLE, line)
        else:
            block.read(name, value, line)
            if PROPERTIES[name].kind == "extensions":
                block.extension_order = text or ""
            if self._may_have_lost_keys(name, given):
                block.doubt(name, MERGED, line)

    def _doubt_about(self, given: Any, row: int) -> Doubt | None:
        """Return the doubt about a string, or an object's keys, with a placeholder or a line break in it."""
        text = given if isinstance(given, str) else " ".join(member.key for member in members_of(given))
        if any(marker.omitted is Omitted.A_WORD for marker in markers_in(text)):
            return HIDDEN
        return WRAPPED if "\n" in text.strip() and not self._page.wrap_widths[row] else None


@cache
def _labels() -> dict[str, Label]:
    return {label.text: label for label in _DIALECT.labels if label.text in PROPERTIES}


def _text(string: str) -> str:
    return " ".join(string.encode(errors="replace").decode().split())


def _is_an_error(name: str, text: str) -> bool:
    return bool(re.match(r"<.{0,300}(?:error|mismatch)", text)) or (name == KERNEL_MULTIPLE and not text.isdigit())


def _integer(given: Any) -> int | None:
    """Return a count or a size. Some converters write every number as a string, or with a fraction."""
    if isinstance(given, float) and given.is_integer() and given < _LARGEST_EXACT:
        given = int(given)
    if type(given) in (int, str) and re.fullmatch(r"(?i)0x[0-9a-f]{1,16}|[0-9]{1,20}", digits := str(given)):
        return int(digits, 16 if "x" in digits.lower() else 10)
    return None


def _value(prop: Property, given: Any, text: str | None) -> Value | None:
    """Return a property's value, or None if it is not of its kind. `text` is the given value, if that is a string."""
    raw = _integer(value_at(given, "raw"))
    match prop.kind:
        case "text" | "words":
            return text
        case "extensions":
            return None if text is None else extension_list(text.split())
        case "boolean" if isinstance(given, bool) or text in ("true", "false"):
            return given is True or text == "true"
        case "number" if text is None or text.isdigit():
            return _integer(given) if raw is None else raw
        case "flags" | "type" if raw is not None:
            return from_bits(prop, raw)
        case "versioned" if isinstance(given, JsonObject) or given == []:
            pairs = [(_text(key), _integer(value_at(entry, "raw"))) for key, entry, _ in members_of(given)]
            whole = [(name, packed) for name, packed in pairs if packed is not None]
            return versioned_names(whole) if len(whole) == len(pairs) else None
        case "dimensions" | "sizes" | "integers":
            numbers = list(map(_integer, given)) if isinstance(given, list) else [None]
            return None if None in numbers else numbers
        case "families":
            counts = (f"{_text(key)} {_integer(value_at(entry, 'count'))}" for key, entry, _ in members_of(given))
            return sorted(counts) or None
        case "names" if isinstance(given, list):
            text = " | ".join(_text(hex(each) if isinstance(each, int) else str(each)) for each in given)
    return None if text is None else _as_raw_dialect(prop, text)


def _as_raw_dialect(prop: Property, text: str) -> Value | None:
    """Read constants, addresses and UUIDs, which are spelt as `clinfo --raw` spells them."""
    shape = _labels()[prop.name].shape
    if not text:
        return shape.empty
    found = shape.regex.fullmatch(text)
    return shape.read(found)[0] if found else None
