"""Gathers the entries of one platform or device into properties."""

from dataclasses import dataclass, field
from typing import Any

from lark import Tree

from clparse.base.grammars import children
from clparse.model import Device, Platform, Remark
from clparse.parse.entry import Entry
from clparse.paste.page import Page
from clparse.properties import PROPERTIES, Value
from clparse.properties.constants import CONSTANTS

Item = Entry | Tree[Any]


@dataclass(eq=False)
class Block:
    """A platform or a device while it is being read."""

    properties: dict[str, Value] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    ambiguous: dict[str, str] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)
    lines: dict[str, int] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    unrecognized: list[Remark] = field(default_factory=list)
    damaged: bool = False
    # Platforms only.
    devices: list["Block"] = field(default_factory=list)
    device_count: int | None = None
    has_roster: bool = False

    def set(self, name: str, value: Value, line: int) -> None:
        if name in self.properties and self.properties[name] != value:
            self.doubt(name, f"lines {self.lines[name]} and {line} disagree", line)
        elif name not in self.ambiguous:
            self.properties[name] = value
            self.failed.pop(name, None)
            self.lines.setdefault(name, line)

    def fail(self, name: str, error: str, line: int) -> None:
        if name not in self.properties:
            self.failed[name], self.lines[name] = error, line

    def doubt(self, name: str, reason: str, line: int | None = None) -> None:
        self.properties.pop(name, None)
        self.ambiguous[name] = reason
        if line is not None:
            self.lines.setdefault(name, line)

    def mentions(self, name: str) -> bool:
        return name in self.properties or name in self.failed

    def as_device(self, essentials: tuple[str, ...]) -> Device:
        whole = not self.damaged and all(map(self.mentions, essentials))
        return Device(**self._queries(), complete=whole, unrecognized=self.unrecognized)

    def as_platform(self, essentials: tuple[str, ...]) -> Platform:
        devices = [device.as_device(essentials) for device in self.devices]
        return Platform(**self._queries(), device_count=self.device_count, devices=devices)

    def _queries(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("properties", "failed", "ambiguous", "assumed", "lines")}


def head(item: Item) -> Entry:
    entry: Entry = children(item)[0] if isinstance(item, Tree) else item
    return entry


def read_block(items: list[Item], page: Page, is_device: bool) -> Block:
    block = Block()
    elements: list[Entry] = []
    for item in items:
        if isinstance(item, Tree):
            heading, *flags = children(item)
            block.entries += [heading, *flags]
            _read_bitfield(block, heading, flags, page)
            continue
        block.entries.append(item)
        if item.type == "FLAG":
            _leave_unread(block, [item], page)
        elif item.label.shape == "element":
            elements.append(item)
        elif item.type == "SHARED_FIELD":
            _read_entry(block, item, item.label.properties[is_device:][:1], page)
        else:
            _read_entry(block, item, item.label.properties, page)
    if elements:
        _read_elements(block, elements, page)
    return block


def _read_entry(block: Block, entry: Entry, names: tuple[str, ...], page: Page) -> None:
    line = page.numbers[entry.row]
    if entry.failure:
        for name in names:
            if name.startswith("CL_"):
                block.fail(name, entry.failure, line)
    elif entry.doubt or (entry.parts and len(entry.parts) != len(names)):
        for name in names:
            block.doubt(name, entry.doubt or "the value has the wrong number of parts", line)
        block.damaged |= not entry.doubt.startswith("the tool")
    else:
        for name, part in zip(names, entry.parts, strict=False):
            if part is not None:
                block.set(name, part, line)


def _read_bitfield(block: Block, heading: Entry, flags: list[Entry], page: Page) -> None:
    _read_entry(block, heading, heading.label.properties, page)
    name = heading.label.properties[0]
    own = {constant.name for constant in CONSTANTS[PROPERTIES[name].of]}
    values: dict[str, bool] = {}
    previous = heading
    for index, flag in enumerate(flags):
        flag_name, on = flag.label.properties[0], flag.parts == (True,)
        between = page.lines[previous.last_row + 1 : flag.row]
        # Past an elision or an unknown heading, the same label may be another bitfield's.
        if flag_name not in own or flag.failure or (between and (flag_name in values or _may_hide_heading(between))):
            _leave_unread(block, flags[index:], page)
            break
        if values.setdefault(flag_name, on) != on:
            block.doubt(name, f"{flag.label.text} is given twice", page.numbers[heading.row])
            return
        previous = flag
    # A heading marked (n/a) has no flags, unless clinfo was told to ask regardless.
    if values and not ("none" in heading.parts and any(values.values()) and len(values) < 6):
        block.set(name, values, page.numbers[heading.row])


def _may_hide_heading(lines: list[str]) -> bool:
    return any("..." in line or "\u2026" in line or "snip" in line for line in lines)


def _read_elements(block: Block, elements: list[Entry], page: Page) -> None:
    """Work-item sizes that are printed one to a line count only when all are there."""
    name, line = elements[0].label.properties[0], page.numbers[elements[0].row]
    indexes = [entry.label.text[-2] for entry in elements if entry.parts and not entry.doubt]
    if indexes == ["0", "1", "2"] and block.properties.get("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", 3) == 3:
        block.set(name, [entry.parts[0] for entry in elements], line)
    else:
        block.doubt(name, "not every dimension is shown", line)


def _leave_unread(block: Block, entries: list[Entry], page: Page) -> None:
    block.unrecognized += [remark(page, entry.row, page.text[entry.start : entry.end]) for entry in entries]


def remark(page: Page, row: int, text: str | None = None) -> Remark:
    return Remark(line=page.numbers[row], text=" ".join((page.lines[row] if text is None else text)[:500].split()))
