"""Decides what a log can be trusted for, from its gaps, its counts and what its tool always prints.

The rule throughout: damage may cost an answer, and must never change one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Any

from clparse.model import Device, Omission, OmissionKind, Platform, Report
from clparse.model.properties import PROPERTIES, Value
from clparse.model.properties.extensions import is_known
from clparse.parse.contradictions import doubt_contradictions, doubt_unrepeated_names
from clparse.parse.dialects import Dialect, Label
from clparse.parse.dialects.quirks import QUIRKS
from clparse.parse.draft import FILTERED, MERGED, MISSHAPEN, OPEN, Block, Doubt, Draft
from clparse.parse.odd_values import doubt_odd_values, is_rewritten
from clparse.parse.paste.page import GapKind

_NAMES = ("CL_DEVICE_NAME", "CL_PLATFORM_NAME")
_OMISSIONS: dict[GapKind, OmissionKind] = {
    GapKind.ELIDED: "elided",
    GapKind.UNMARKED: "unmarked",
    GapKind.FILTERED: "filtered",
    GapKind.SHORTENED: "shortened",
    GapKind.CLIPPED: "clipped",
}


def settle(draft: Draft) -> Report | None:
    """Turn a draft into a report. Return None for a log that tells nothing of any platform or device."""
    report = _Settlement(draft).report()
    if draft.dialect.lists == "agents" and report.devices:
        return replace(report, platforms=[], agents=report.devices)
    if draft.dialect.lists:
        return report if report.devices else None
    return report if report.platforms or report.platform_count is not None or draft.is_only_an_error else None


class _Settlement:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._dialect = draft, draft.dialect
        self._devices = [device for platform in draft.platforms for device in platform.devices]
        self._described = [platform for platform in draft.platforms if platform.is_described]
        self._blocks = sorted((*self._described, *self._devices), key=lambda block: block.start)
        self._missing = {block: _missing_labels(block, self._dialect) for block in self._blocks}
        self._elisions = [loss.at for loss in draft.losses if loss.kind is GapKind.ELIDED]
        self._is_filtered = any(loss.kind is GapKind.FILTERED for loss in draft.losses) or self._lacks_lines_unmarked()
        if not (self._dialect.counts or self._dialect.lists or self._is_filtered):
            self._count_what_is_enclosed()
        has_rosters = self._devices or any(each.device_count is not None for each in draft.platforms)
        self._has_only_descriptions = bool(self._dialect.counts) and not has_rosters
        self._spliced = {*self._spliced_descriptions(), *self._spliced_devices()}
        if draft.doubt:
            for block in (*draft.platforms, *self._devices):
                block.doubts |= dict.fromkeys([*block.values, *block.failed], draft.doubt)
                block.failed, block.device_count = {}, None
        was_rewritten = is_rewritten(draft)
        self._is_exact = draft.is_exact and not was_rewritten
        for block in draft.blocks:
            doubt_odd_values(block, self._is_exact, was_rewritten)
        for block in self._blocks:
            self._add_doubts(block)
        if not self._is_exact:
            doubt_unrepeated_names(draft)

    def report(self) -> Report:
        draft = self._draft
        platforms = [
            Platform(**self._queries(each), device_count=each.device_count, devices=[*map(self._device, each.devices)])
            for each in draft.platforms
            if each.values or each.doubts or each.devices or each.device_count is not None
        ]
        complete = self._is_complete(platforms)
        omissions = [] if complete else self._omissions()
        # Below a whole log, a crash that other text sets apart is another program's.
        crash = draft.crash.remark if draft.crash and (draft.crash.adjacent or not complete) else None
        return Report(
            source=draft.source,
            complete=complete and not crash,
            platform_count=draft.platform_count,
            platforms=platforms,
            loader={name: str(value) for name, value in draft.loader.items()},
            aborted=draft.aborted or crash,
            messages=draft.messages,
            notes=list(map(str, omissions)),
            omissions=omissions or None,
        )

    # What is missing, and where

    def _lacks_lines_unmarked(self) -> bool:
        """Return True if a block lacks a line that no marker beside it, and neither end of the text, accounts for."""
        fences = [-1, *(offset for block in self._blocks for offset in (block.start, block.end)), 1 << 62]
        for index, block in enumerate(self._blocks):
            if not self._missing[block] or self._is_elided(fences[2 * index], fences[2 * index + 3]):
                continue
            shown = [label.order for label in block.labels if label.order] or [0]
            is_first, is_last = index == 0, block is self._blocks[-1] and not self._goes_on_after(block)
            is_last |= any(label.token == "REFUSAL" for label in block.labels)
            for label in self._missing[block]:
                may_be_above = is_first and block.is_headless and (not label.order or label.order <= min(shown))
                may_be_below = is_last and (not label.order or label.order >= max(shown))
                if not (may_be_above or may_be_below):
                    return True
        return False

    def _goes_on_after(self, block: Block) -> bool:
        return self._draft.has_trailer or any(each.roster_at > block.end for each in self._draft.platforms)

    def _is_elided(self, start: int, end: int) -> bool:
        return any(start <= at <= end for at in self._elisions)

    def _count_what_is_enclosed(self) -> None:
        """Set the counts that a tool does not print, where the next heading or the shell's prompt ends a list."""
        draft = self._draft
        is_enclosed = draft.has_command and draft.has_first_heading and draft.has_prompt
        if is_enclosed and not (draft.losses or draft.aborted or draft.crash):
            draft.platform_count = len(draft.platforms)
            draft.platforms[-1].device_count = len(draft.platforms[-1].devices)
        # Headings with no device under any of them are what a filter leaves, too.
        for platform, following in pairwise(draft.platforms if self._devices or draft.platform_count else ()):
            has_gap = any(platform.start < loss.at <= following.start for loss in draft.losses)
            if platform.is_described and following.is_described and not has_gap:
                platform.device_count = len(platform.devices)

    # Missing text can join the start of one block to the end of another. Only the counts show that it has not.

    def _spliced_descriptions(self) -> list[Block]:
        count = self._draft.platform_count
        if count == len(self._described) or not self._described:
            return []
        is_short = len(self._described) < (count or 0) or self._is_filtered_unevenly
        goes_on = bool(self._devices) or self._goes_on_after(self._described[-1])
        return self._suspects(self._described, is_short, goes_on)

    @cached_property
    def _is_filtered_unevenly(self) -> bool:
        """Whether a filter left other lines of one block than of the next, so that it may have joined two."""
        platforms = [each for each in self._draft.platforms if each.labels]
        return self._is_filtered and any(
            len({_always_printed(each, self._dialect) for each in blocks}) > 1 for blocks in (platforms, self._devices)
        )

    def _spliced_devices(self) -> Iterator[Block]:
        platforms, count = self._draft.platforms, self._draft.platform_count
        rosters = sum(bool(each.roster_at) for each in platforms)
        in_order = count == len(self._described) == len(platforms) or self._is_one_uncounted_platform
        for platform, following in zip_longest(platforms, platforms[1:]):
            is_next_shown = rosters == count or (in_order and (following is None or bool(following.roster_at)))
            if platform.devices and not (is_next_shown and platform.device_count == len(platform.devices)):
                lacks_rosters = bool(platform.roster_at) and not is_next_shown and rosters < (count or 0)
                is_short = lacks_rosters or (platform.device_count or 0) > len(platform.devices)
                yield from self._suspects(platform.devices, is_short, self._goes_on_after(platform.devices[-1]))

    def _suspects(self, blocks: list[Block], is_short: bool, goes_on: bool) -> list[Block]:
        """Return the blocks that may hide a hole. With fewer than counted and no marker to place it, any may."""
        has_hole = is_short and (self._is_filtered or (goes_on and not self._elisions))
        return [each for each in blocks if has_hole or self._is_elided(each.start, each.end)]

    @property
    def _is_one_uncounted_platform(self) -> bool:
        draft = self._draft
        return self._dialect.counts == {"devices"} and draft.platform_count is None and len(draft.platforms) == 1

    # Values

    def _queries(self, block: Block) -> dict[str, Any]:
        doubts = block.doubts
        properties = {name: value for name, value in block.values.items() if name not in doubts}
        at_least = {
            name: _sure_part(block, name)
            for name, doubt in doubts.items()
            if doubt.is_partial and _is_lower_bound(name, block.values.get(name), doubt)
        }
        shown, assumed = {*block.values, *block.failed, *doubts}, []
        if block in self._spliced:
            assumed, at_least = [name for name in (*properties, *block.failed) if name not in _NAMES], {}
        return {
            "properties": properties,
            "failed": block.failed,
            "ambiguous": {name: doubt.reason for name, doubt in doubts.items()},
            "assumed": assumed,
            "at_least": at_least or None,
            "reformatted": not self._is_exact or None,
            "may_be_cut": sorted(block.may_be_cut & {*properties, *at_least}) or None,
            "extension_order": block.extension_order or None,
            # A quirk may have dropped a value.
            "lines": {name: line for name, line in block.lines.items() if name in shown},
        }

    def _add_doubts(self, block: Block) -> None:
        """Add the doubts that only a whole block, or the whole log, gives rise to."""
        values, doubts = block.values, block.doubts
        printed = {label.text for label in block.labels} | {label.shape_name for label in block.labels}
        if block.is_device:
            misprints = [each for quirk in self._dialect.quirks for each in QUIRKS[quirk](values, printed)]
            doubts |= {name: Doubt(reason, is_damage=False) for name, reason in misprints}
        for name in sorted(block.spread & values.keys()):
            # A filter can hide behind a marker, or pass for a cut of the block's start or of every device.
            may_be_filtered = (
                block.is_headless or self._has_only_descriptions or (self._elisions and self._missing[block])
            )
            if self._is_filtered or (may_be_filtered and PROPERTIES[name].is_set):
                doubts[name] = FILTERED
            elif PROPERTIES[name].is_set and any(loss.kind is GapKind.UNMARKED for loss in self._draft.losses):
                # Whatever took lines elsewhere, and left no mark, may have taken some here.
                doubts.setdefault(name, OPEN)
        sizes = values.get("CL_DEVICE_MAX_WORK_ITEM_SIZES")
        if isinstance(sizes, list) and len(sizes) != values.get("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", 3):
            doubts.setdefault("CL_DEVICE_MAX_WORK_ITEM_SIZES", MISSHAPEN)
        doubt_contradictions(block, self._is_exact)

    def _device(self, block: Block) -> Device:
        queries = self._queries(block)
        return Device(**queries, complete=self._is_whole(block), unrecognized=block.unrecognized)

    def _is_whole(self, block: Block) -> bool:
        """Return True if a block has all its lines, so that what it does not show, its tool does not print."""
        if self._is_filtered or block in self._spliced or self._missing[block] or not self._dialect.mandatory:
            return False
        needed = {label.properties[0] for label in self._dialect.mandatory if label.printed == "always"}
        return not self._is_elided(block.start, block.end) and not any(
            doubt.is_damage or (name in needed and name not in block.values) or name in _NAMES
            for name, doubt in block.doubts.items()
        )

    def _is_complete(self, platforms: list[Platform]) -> bool:
        draft = self._draft
        if draft.aborted or self._is_filtered or self._dialect.lists or not all(map(self._is_whole, self._blocks)):
            return False
        if draft.platform_count == 0:
            return not platforms
        if not self._dialect.counts:
            return (
                draft.has_first_heading
                and not (draft.losses or draft.crash)
                and all(each.devices for each in draft.platforms)
            )
        has_all = draft.platform_count == len(self._described) == len(platforms) or self._is_one_uncounted_platform
        return has_all and all(each.device_count == len(each.devices) for each in platforms)

    def _omissions(self) -> list[Omission]:
        draft = self._draft
        if losses := [loss for loss in draft.losses if loss.kind in _OMISSIONS]:
            return [Omission(kind=_OMISSIONS[loss.kind], line=loss.line) for loss in losses[:20]]
        if self._is_filtered:
            return [Omission(kind="lacks-lines")]
        if draft.has_prompt and not (draft.aborted or draft.crash) and any(self._missing.values()):
            return [Omission(kind="ends-early", line=draft.source.last_line)]
        return []


def _missing_labels(block: Block, dialect: Dialect) -> list[Label]:
    """Return the mandatory labels that a block lacks. Any spelling for the same property will do."""
    shown = {name for label in block.labels for name in label.properties} | block.doubts.keys()
    return [
        label
        for label in dialect.mandatory_in[block.is_device]
        if label.properties[0] not in shown
        and (label.printed == "always" or block.values.get(label.printed) not in (None, False, "CL_NONE"))
    ]


def _always_printed(block: Block, dialect: Dialect) -> frozenset[str]:
    """Return the properties that a block shows, of those that its tool prints for every block."""
    always = {label.properties[0] for label in dialect.mandatory_in[block.is_device] if label.printed == "always"}
    return frozenset(name for label in block.labels for name in label.properties if name in always)


def _sure_part(block: Block, name: str) -> Value:
    """Return the part that is shown of a value. The name at which a list stops counts only if it is a known one."""
    value, last = block.values[name], block.extension_order.rpartition(" ")[2]
    if PROPERTIES[name].kind == "extensions" and isinstance(value, list) and not is_known(last):
        return [each for each in value if each != last]
    return value


def _is_lower_bound(name: str, value: Value | None, doubt: Doubt) -> bool:
    """Return True for the first digits of a limit, or for the members of a list that were read whole."""
    prop = PROPERTIES[name]
    if value is None or prop.better not in ("higher", "revisions", "mirror"):
        return False
    if prop.kind == "number":
        return prop.of != "version"
    return prop.kind == "extensions" or (prop.kind == "versioned" and doubt in (OPEN, MERGED))
