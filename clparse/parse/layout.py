"""Turns a log's parse tree into platforms and the devices on them."""

from typing import Any

from lark import Tree

from clparse.parse.blocks import Item, read_into
from clparse.parse.draft import Block
from clparse.parse.entry import Entry, GapToken
from clparse.parse.paste.page import Gap, GapKind, Page


class Layout:
    """One method for each rule that the grammars share."""

    def __init__(self, tree: Tree[Any], page: Page, device_needs: frozenset[str]) -> None:
        self.platforms: list[Block] = []
        self.icd_loader = Block()
        self.loose: dict[str, Entry] = {}  # what stands outside every block, by token
        self.gaps: list[Gap] = []  # where numbered headings skip a number
        self.has_trailer = False
        self._page, self._device_needs = page, device_needs
        self._undecided: dict[object, list[Block]] = {}  # platforms whose devices are yet to come, by name
        self.current_platform: Block | None = None  # the platform that the next device is on, where that is sure
        self._latest: Block | None = None
        self._joins = self._is_elided = False
        self._unplaced_counts = sum(
            isinstance(child, Tree) and child.data == "unplaced" and isinstance(child.children[0], Entry)
            for child in tree.children
        )
        for child in tree.children:
            if isinstance(child, GapToken):
                self._gap(child)
            elif isinstance(child, Entry):
                self.loose[child.type] = child
            elif child.data not in ("offline", "stray"):
                getattr(self, f"_{child.data}")(child.children)

    @property
    def platform_count(self) -> int | None:
        """The number of platforms that the tool announced."""
        return self.loose["PLATFORM_COUNT"].count if "PLATFORM_COUNT" in self.loose else None

    def _gap(self, token: GapToken) -> None:
        self._joins = token.joins
        # A filter treats every platform's lines alike. An elision may hide the next platform's name.
        if token.gap.kind is GapKind.ELIDED:
            self._is_elided = True
            is_last = self.platform_count == len(self.platforms) and [self.current_platform] == self.platforms[-1:]
            self.current_platform = self.current_platform if is_last or self._has_no_platforms() else None

    def _has_no_platforms(self) -> bool:
        return self.platform_count is None and len(self.platforms) == 1 and not self.platforms[0].labels

    def _description(self, items: list[Item]) -> None:
        block = self._read(Block(is_described=True), items)
        name = block.values.get("CL_PLATFORM_NAME")
        is_bare = [label.token for label in block.labels] == ["PLATFORM_NAME"]
        if is_bare and self._undecided.get(name) and len(self.platforms) >= (self.platform_count or 0):
            # A name again, above its devices, without the count that a filter or a cut took.
            self.current_platform, self._latest = self._undecided[name].pop(0), None
            self.current_platform.roster_at = block.end
            return
        self.current_platform = block if is_bare and self.platform_count is None else None
        self.platforms.append(block)
        self._undecided.setdefault(name, []).append(block)

    def _platform_rest(self, items: list[Item]) -> None:
        if self._joins and self._latest and not self._latest.is_device:
            self._read(self._latest, items)
        else:
            self._description(items)
            self.platforms[-1].is_headless = True

    def _roster(self, children: list[Item]) -> None:
        named = self._read(Block(), children[:1])
        if not (waiting := self._undecided.get(named.values.get("CL_PLATFORM_NAME"))):
            self.platforms.append(named)
        platform = waiting.pop(0) if waiting else named
        platform.roster_at = named.end
        self._fill(platform, children[1:])

    def _platform(self, children: list[Item]) -> None:
        """Read a platform with its devices, for tools that nest them."""
        own = [child for child in children if isinstance(child, Entry) and child.type != "DEVICE_COUNT"]
        self._check_number(own[0], len(self.platforms))
        self.platforms.append(self._read(Block(is_described=True), list(own)))
        self._fill(self.platforms[-1], children[len(own) :])

    def _hosted(self, items: list[Item]) -> None:
        """Read a device, for tools that name the platform again with each one."""
        device, named = self._read(Block(is_device=True), items), Block()
        for name in [name for name in device.lines if name.startswith("CL_PLATFORM_")]:
            named.lines[name] = device.lines.pop(name)
            if name in device.values:
                named.values[name] = device.values.pop(name)
            if name in device.doubts:
                named.doubts[name] = device.doubts.pop(name)
        if not self._is_a_device(device):
            return
        if not self.platforms or (self.platforms[-1].values, self.platforms[-1].doubts) != (named.values, named.doubts):
            self.platforms.append(named)
        self.platforms[-1].devices.append(device)

    def _is_a_device(self, block: Block) -> bool:
        """Return False for what some tools list in the same form: CPUs that run no OpenCL, or CUDA's view of a GPU."""
        return not self._device_needs or bool(self._device_needs & block.values.keys())

    def _unplaced(self, children: list[Item]) -> None:
        platform, is_counted = self.current_platform, isinstance(children[0], Entry)
        is_only = len(self.platforms) == 1 and self.platform_count in ((1,) if self._is_elided else (1, None))
        # Each platform counts its devices, so several counts show that a filter has hidden a platform.
        if platform is None and is_only and self._unplaced_counts < 2:
            platform = self.platforms[0]
        first, latest = children[0], self._latest
        if isinstance(first, Tree) and first.data == "device_rest" and self._joins and latest and latest.is_device:
            self._read(latest, first.children)
            children = children[1:]
        if children and (platform is None or (is_counted and (platform.devices or platform.device_count is not None))):
            self.platforms.append(platform := Block())
        if platform:
            self._fill(platform, children)

    def _null_platform(self, _: list[Item]) -> None:
        self.has_trailer = True

    def _loader(self, items: list[Item]) -> None:
        self.has_trailer = True
        read_into(self.icd_loader, [item for item in items if isinstance(item, Entry)], self._page)

    def _fill(self, platform: Block, children: list[Item]) -> None:
        self.current_platform = platform
        for child in children:
            if isinstance(child, Entry):
                platform.device_count, platform.roster_at, self._latest = child.count, child.end, None
            else:
                self._place(child, platform)

    def _place(self, tree: Tree[Any], platform: Block) -> None:
        """Put a device on a platform, unless it is a stray line or lies beyond the platform's count."""
        device = self._read(Block(is_device=True, is_headless=tree.data == "device_rest"), tree.children)
        if (device.is_headless and not device.lines) or not self._is_a_device(device):
            self._latest = None
        elif platform.device_count is None or len(platform.devices) < platform.device_count:
            self._check_number(tree.children[0], len(platform.devices))
            platform.devices.append(device)
            if device.labels[0].token == "LAST_DEVICE" and platform.is_described:
                platform.device_count = len(platform.devices)
        elif not device.is_headless:
            if self.platforms[-1].labels or self.platforms[-1].roster_at:
                self.platforms.append(Block())
            self.platforms[-1].devices.append(device)

    def _check_number(self, heading: Item, expected: int) -> None:
        """Note a gap where a numbered heading is not the next one."""
        is_numbered = isinstance(heading, Entry) and heading.type.endswith("_HEADING") and not self._is_elided
        if is_numbered and isinstance(heading, Entry) and heading.count not in (None, expected):
            self.gaps.append(Gap(heading.start, GapKind.UNMARKED))

    def _read(self, block: Block, items: list[Item]) -> Block:
        read_into(block, items, self._page)
        self._latest, self._joins = block, False
        return block
