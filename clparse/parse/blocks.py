"""Reads the entries of one platform or device into its block."""

from typing import Any

from lark import Tree

from clparse.model import Remark
from clparse.model.properties import CONSTANTS, PROPERTIES
from clparse.parse.draft import MISSHAPEN, Block
from clparse.parse.entry import Entry
from clparse.parse.grammars import children
from clparse.parse.paste.page import Page
from clparse.parse.vocabulary import vocabulary

Item = Entry | Tree[Any]


def read_into(block: Block, items: list[Item], page: Page) -> None:
    """Read the entries of a grammar rule into a platform or a device."""
    elements: list[Entry] = []
    for item in items:
        leader, *others = children(item) if isinstance(item, Tree) else (item,)
        entries = [leader, *leader.followers]
        flags = [flag for other in others for flag in (other, *other.followers)]
        block.start, block.end = block.start if block.end else leader.start, (flags or entries)[-1].end
        if leader.type == "FLAG":
            _leave_unread(block, entries, page)
            continue
        for entry in entries:
            block.labels.append(entry.label)
            if entry.label.shape_name == "element":
                elements.append(entry)
            else:
                _read_entry(block, entry, page)
        if flags:
            _read_flags(block, leader, flags, page)
    if elements:
        _read_elements(block, elements, page.numbers[elements[0].row])


def _read_entry(block: Block, entry: Entry, page: Page) -> None:
    names, parts, line = entry.label.properties, entry.parts, page.numbers[entry.row]
    if entry.type == "SHARED_FIELD":
        names = names[block.is_device :][:1]
    if entry.failure:
        for name in names:
            if name.startswith("CL_"):
                block.fail(name, entry.failure, line)
        return
    for name, part in zip(names, parts):  # noqa: B905 - with `strict`, zip takes twice as long
        if part is not None:
            block.read(name, part, line)
    if doubt := MISSHAPEN if parts and len(parts) != len(names) else entry.doubt:
        for name in names:
            block.doubt(name, doubt, line)
    if entry.label.is_spread:
        block.spread.update(names)
    if entry.may_be_cut:
        block.may_be_cut.update(names)
    if entry.label.shape.tail == "extensions" and parts and parts[0] and PROPERTIES[names[0]].kind == "extensions":
        block.extension_order = " ".join(page.text[entry.value_start : entry.end].replace(",", " ").split())


def _read_flags(block: Block, heading: Entry, flags: list[Entry], page: Page) -> None:
    name = heading.label.properties[0]
    own = {constant.name for constant in CONSTANTS[PROPERTIES[name].of]}
    values: dict[str, bool] = {}
    for index, flag in enumerate(flags):
        flag_name, on = flag.label.properties[0], flag.parts == (True,)
        # clinfo 3.0.25 prints some flags twice. One that comes again with another value has another heading.
        is_anothers = flag_name not in own or (not index and _has_a_heading_between(heading, flag, page))
        if is_anothers or flag.failure or values.setdefault(flag_name, on) != on:
            _leave_unread(block, flags[index:], page)
            break
    # A heading marked (n/a) has no flags, unless clinfo was told to ask regardless.
    if values and not ("none" in heading.parts and any(values.values()) and len(values) < 6):
        block.read(name, values, page.numbers[heading.row])
        block.spread.add(name)


def _has_a_heading_between(above: Entry, flag: Entry, page: Page) -> bool:
    """Return True if a line that could not be read, and may be another heading, stands above a flag."""
    if flag.row <= above.last_row + 1:
        return False
    dialect = flag.label.dialect
    labels = (vocabulary(dialect).leading(line) for line in page.lines[above.last_row + 1 : flag.row])
    return any(label.token == "HEADING" for text in labels for label in dialect.by_text.get(text, ()))


def _read_elements(block: Block, elements: list[Entry], line: int) -> None:
    """Read work-item sizes that are printed one to a line. They count only when all three are there."""
    name = elements[0].label.properties[0]
    if [entry.label.text[-2] for entry in elements if entry.parts and not entry.doubt] == ["0", "1", "2"]:
        block.read(name, [entry.parts[0] for entry in elements], line)
    else:
        block.doubt(name, MISSHAPEN, line)


def _leave_unread(block: Block, entries: list[Entry], page: Page) -> None:
    block.unrecognized += [remark(page, entry.row, page.text[entry.start : entry.end]) for entry in entries]


def remark(page: Page, row: int, text: str | None = None) -> Remark:
    """Return a row, or the given text of it, as a remark with its line number."""
    return Remark(line=page.numbers[row], text=" ".join((page.lines[row] if text is None else text)[:500].split()))
