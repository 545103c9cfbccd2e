"""Sorts all the lines of a text into streams: first by headings, then by tags."""

from clparse.fleet.split.crops import with_crops_marked
from clparse.fleet.split.detection import has_headings, has_other_signs, numbered_heading, samples_in
from clparse.fleet.split.glued import rejoin, tags_within_lines, unglued
from clparse.fleet.split.loops import sort_by_loop_headings
from clparse.fleet.split.sections import SectionSorter, without_margin
from clparse.fleet.split.streams import SortedLines
from clparse.fleet.split.tagged import TagSorter
from clparse.fleet.split.tags import HOST_PREFIX, Layout, learn_layouts
from clparse.parse.paste.page import Line


def sort_lines(text: str) -> SortedLines:
    """Sort a text's lines, in time that is linear in its length."""
    if has_headings(text):
        sorted_lines = SortedLines(without_margin(with_crops_marked(_lines(text), []), text))
        left = SectionSorter(sorted_lines.lines, sorted_lines).sort()
        if sorted_lines.streams:
            TagSorter(_layouts_in("\n".join([line for _, line in left])), sorted_lines).sort(left)
            return sorted_lines
    if (heading := numbered_heading(text)) and (by_heading := sort_by_loop_headings(_lines(text), heading)):
        return by_heading
    layouts = _layouts_in(text)
    if layouts == [HOST_PREFIX] and not has_other_signs(text):
        return SortedLines([])  # what stands before the labels is a timestamp or a quotation mark
    sorted_lines = SortedLines(with_crops_marked(_lines(text), layouts))
    TagSorter(layouts, sorted_lines).sort(enumerate(sorted_lines.lines, 1))
    streams = list(sorted_lines.streams.values())
    tags = tags_within_lines(streams, sorted_lines.lines)
    pieces, glued = unglued(sorted_lines.lines, streams, tags) if tags else ([], set())
    return _sorted_again(sorted_lines.lines, pieces, glued, layouts) if glued else sorted_lines


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def _layouts_in(text: str) -> list[Layout]:
    return [*learn_layouts(samples_in(text)), HOST_PREFIX]


def _sorted_again(lines: list[str], pieces: list[Line], glued: set[int], layouts: list[Layout]) -> SortedLines:
    """Sort the pieces of a text in which some lines held several sources' output."""
    sorted_lines = SortedLines(lines)
    TagSorter(layouts, sorted_lines).sort(pieces)
    for stream in sorted_lines.streams.values():
        rejoin(stream, glued)
    return sorted_lines
