"""Reads a log from an earlier one that differs only in a few numbers, as the logs of a cluster's nodes do.

The two have the same lines in the same places, so the scanner and the grammar would do the same with both. Only the
lines that differ are read again. The result is a draft like any other, which `settle` still judges in full.
"""

from dataclasses import replace
from functools import lru_cache
from string import hexdigits

from clparse.parse.draft import Block, Draft
from clparse.parse.paste.page import squeezed
from clparse.parse.scanner import read_in_columns

_HIDE_DIGITS = bytes.maketrans(hexdigits.encode(), b"0" * len(hexdigits))
# These bound the memory that is held. A node with eight GPUs prints about 100,000 characters.
_LONGEST_TEXT = 250_000
_MOST_GROUPS = 16


class Siblings:
    """The texts that are the same but for their digits. It keeps the first that is one log in its exact layout."""

    def __init__(self) -> None:
        self._first: tuple[str, Draft] | None = None

    def keep(self, text: str, drafts: list[Draft]) -> None:
        """Keep a text and its drafts, which are not yet settled, if others can be read from them."""
        is_one_plain_log = len(drafts) == 1 and drafts[0].is_exact and not (drafts[0].losses or drafts[0].doubt)
        if is_one_plain_log and not self._first:
            self._first = text, drafts[0].copy()

    def read(self, text: str, name: str) -> Draft | None:
        """Return the draft of one of these texts, or None if it has to be parsed."""
        if not self._first:
            return None
        lines, first = self._first[0].split("\n"), self._first[1]
        changes = [
            (number, old, new)
            for number, (old, new) in enumerate(zip(lines, text.split("\n"), strict=True), 1)
            if old != new
        ]
        draft = first.copy()
        for number, old, new in changes:
            devices = (block for block in draft.blocks if block.is_device and number in block.lines.values())
            device = next(devices, None)
            if not (device and _is_outrun(new, device, lines) and _read_again(device, draft, old, new)):
                return None
        draft.source = replace(draft.source, name=name)
        return draft


def _is_outrun(line: str, device: Block, lines: list[str]) -> bool:
    """Return True if a device has a longer line. A crop is told by the longest lines, and by how they end."""
    return any(len(lines[number - 1]) > len(line) + 1 for number in device.lines.values())


def _read_again(device: Block, draft: Draft, old: str, new: str) -> bool:
    """Give a device the values of a changed line. Return False if the change could bear on more than those values."""
    before, after = (read_in_columns(squeezed(line), draft.dialect) for line in (old, new))
    if not (before and after and before.parts and after.parts and before.label is after.label):
        return False
    names = before.label.properties
    is_the_only_source = all(sum([name in label.properties for label in device.labels]) == 1 for name in names)
    is_in_doubt = any(name in device.doubts or name in device.may_be_cut for name in names)
    was_read_so = tuple(map(device.values.get, names)) == before.parts and None not in (*before.parts, *after.parts)
    if before.label.token != "FIELD" or is_in_doubt or not (is_the_only_source and was_read_so):
        return False
    device.values.update((name, part) for name, part in zip(names, after.parts, strict=True) if part is not None)
    return True


def siblings_of(text: str) -> Siblings:
    """Return the group that a text belongs to. One that is long, or whose lines end oddly, has no siblings."""
    if len(text) > _LONGEST_TEXT or ("\r" in text and text.count("\r") != text.count("\r\n")):
        return Siblings()
    return _group(hash(text.encode(errors="replace").translate(_HIDE_DIGITS)))


@lru_cache(maxsize=_MOST_GROUPS)
def _group(_: int) -> Siblings:
    return Siblings()
