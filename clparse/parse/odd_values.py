"""Doubts the texts and lists that do not look like a driver's, in a log of any dialect."""

from clparse.model.properties import PROPERTIES, Value
from clparse.parse import forms
from clparse.parse.draft import ODD, Block, Draft


def is_rewritten(draft: Draft) -> bool:
    """Return True if some value shows that a carrier changed the log's characters, as a word processor does."""
    return draft.has_lost_underscores or any(
        forms.shows_rewriting(name, block.values[name])
        for block in draft.blocks
        for name in forms.WORDED.intersection(block.values)
    )


def doubt_odd_values(block: Block, is_exact: bool, was_rewritten: bool) -> None:
    """Add a doubt for each value of an odd form. In an exact log, only the longest lines can have been harmed."""
    suspects = [name for name in block.may_be_cut if not PROPERTIES[name].is_set] if is_exact else block.values
    for name in suspects:
        doubt = block.doubts.get(name)
        if name not in forms.WORDED or name not in block.values or (doubt and not doubt.is_partial):
            continue
        value = block.values[name]
        if not forms.has_its_form(name, value) or (was_rewritten and _may_hide_rewriting(name, value)):
            block.doubts[name] = ODD


def _may_hide_rewriting(name: str, value: Value) -> bool:
    """Return True for the values that are so free in form that a rewritten one still has it."""
    return bool(value) and ("_KERNELS" in name or (name in forms.DEVICE_NAMES and not str(value).isascii()))
