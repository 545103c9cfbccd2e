"""Turns a log's parse tree into platforms and the devices on them."""

import re
from collections.abc import Iterator
from typing import Any

from lark import Tree

from clparse.parse.blocks import Block, Item, head, read_block
from clparse.parse.entry import Entry
from clparse.parse.logs import DEVICE_OPENERS, count_in
from clparse.paste.page import Page

# In the NULL-platform block the names are indented further, which narrows the gap to the value column by two.
_ECHO = re.compile(r"(?:Device Name {35}|Platform Name {33})\S")
_SHORT_FRAGMENT = 12


class Layout:
    """One method for each rule that the grammars share."""

    def __init__(self, tree: Tree[Any], page: Page) -> None:
        self._page = page
        self.platforms: list[Block] = []
        self.icd_loader = Block()
        self.loose: dict[str, Entry] = {}  # what stands outside every block, by token
        self._by_name: dict[object, list[Block]] = {}
        for child in tree.children:
            if isinstance(child, Entry):
                self.loose[child.type] = child
            elif child.data not in ("null_platform", "offline"):
                getattr(self, f"_{child.data}")(child.children)

    def _description(self, entries: list[Item]) -> None:
        for group in _split_at_repeats(entries):
            block = read_block(group, self._page, is_device=False)
            if block.properties.keys() == {"CL_PLATFORM_NAME"} and self._is_named_again(block):
                self._roster(group)
            else:
                self._add(block)

    def _is_named_again(self, block: Block) -> bool:
        """A bare name after its platform's description is a roster that was cut or filtered."""
        return block.properties["CL_PLATFORM_NAME"] in self._by_name

    def _roster(self, children: list[Item]) -> None:
        name, *rest = children
        if self._is_echo(head(name)):
            return
        named = read_block([name], self._page, is_device=False)
        waiting = self._by_name.get(named.properties.get("CL_PLATFORM_NAME"), [])
        if waiting:
            self._fill(waiting.pop(0), rest)
        elif rest:
            self.platforms.append(named)
            self._fill(named, rest)

    def _unplaced(self, children: list[Item]) -> None:
        count = self.loose.get("PLATFORM_COUNT")
        only = self.platforms[0] if len(self.platforms) == 1 and (count is None or count_in(count) == 1) else None
        if only is None or (only.has_roster and head(children[0]).type == "DEVICE_COUNT"):
            self.platforms.append(only := Block())
        self._fill(only, children)

    def _platform(self, children: list[Item]) -> None:
        """For tools that nest devices in their platform."""
        own = [child for child in children if isinstance(child, Entry) and child.type != "DEVICE_COUNT"]
        self.platforms.append(read_block(list(own), self._page, is_device=False))
        self._fill(self.platforms[-1], children[len(own) :])

    def _loader(self, entries: list[Item]) -> None:
        self.icd_loader = read_block(entries, self._page, is_device=False)

    def _add(self, platform: Block) -> None:
        self.platforms.append(platform)
        self._by_name.setdefault(platform.properties.get("CL_PLATFORM_NAME"), []).append(platform)

    def _fill(self, platform: Block, children: list[Item]) -> None:
        platform.has_roster = True
        for child in children:
            if isinstance(child, Entry):
                platform.device_count = count_in(child)
            elif not self._is_echo(head(child.children[0])):
                for group in _split_at_repeats(child.children):
                    self._place(read_block(group, self._page, is_device=True), platform)

    def _place(self, device: Block, platform: Block) -> None:
        """A stray line or a device beyond the count is not this platform's."""
        if not (device.properties or device.failed or device.ambiguous or device.entries[0].type in DEVICE_OPENERS):
            return
        if platform.device_count is None or len(platform.devices) < platform.device_count:
            platform.devices.append(device)
        elif device.entries[0].type in DEVICE_OPENERS:
            if self.platforms[-1].properties or self.platforms[-1].device_count is not None:
                self.platforms.append(Block(has_roster=True))
            self.platforms[-1].devices.append(device)

    def _is_echo(self, entry: Entry) -> bool:
        """A grep keeps the NULL-platform block's names and drops the heading that marks them."""
        return bool(_ECHO.search(self._page.originals[entry.row][:300])) and entry.start == self._page.starts[entry.row]


def _split_at_repeats(items: list[Item]) -> Iterator[list[Item]]:
    """Where a grep or an elision dropped the lines that open blocks, a label that comes again opens the next."""
    group: list[Item] = []
    seen: set[str] = set()
    filtered = len(items) > 1 and head(items[0]).type not in (*DEVICE_OPENERS, "PLATFORM_NAME") and _repeats(items)
    for item in items:
        entry = head(item)
        if group and entry.type != "FLAG":
            previous = head(group[-1])
            if entry.label is previous.label and entry.parts == previous.parts and len(group) > _SHORT_FRAGMENT:
                continue
            goes_back = filtered and len(group) < _SHORT_FRAGMENT and entry.label.rank < previous.label.rank
            if entry.label.text in seen or entry.tag != previous.tag or goes_back:
                yield group
                group, seen = [], set()
        group.append(item)
        seen.add(entry.label.text if entry.label.text[0] != "~" else entry.label.shape)
    yield group


def _repeats(items: list[Item]) -> bool:
    labels = [head(item).label for item in items if head(item).type != "FLAG"]
    return len(set(labels)) < len(labels)
