"""Sorts all the lines of a text into streams: first by headings, then by tags."""

from itertools import islice

from clparse.fleet.split.crops import with_crops_marked
from clparse.fleet.split.detection import begins_a_log, has_headings, has_other_signs, numbered_heading, samples_in
from clparse.fleet.split.glued import glued_lines, rejoined, unglued
from clparse.fleet.split.lines import Lines, lines_of
from clparse.fleet.split.loops import sort_by_loop_headings
from clparse.fleet.split.sections import SectionSorter, without_margin
from clparse.fleet.split.streams import SortedLines
from clparse.fleet.split.tagged import TagSorter
from clparse.fleet.split.tags import HOST_PREFIX, Layout, learn_layouts

_FIRST_SAMPLES = 500  # those of about thirty logs
_FEW_LABELS = 3


def sort_lines(text: str) -> SortedLines:
    """Sort a text's lines, in time that is linear in its length."""
    if has_headings(text):
        sorted_lines = SortedLines(without_margin(with_crops_marked(text, [])))
        left = SectionSorter(sorted_lines).sort()
        if sorted_lines.streams:
            TagSorter([*learn_layouts(samples_in(left.text)), HOST_PREFIX], sorted_lines).sort(left.numbered())
            return sorted_lines
    if (heading := numbered_heading(text)) and (by_heading := sort_by_loop_headings(text, heading)):
        return by_heading
    samples = samples_in(text)
    first = list(islice(samples, _FIRST_SAMPLES))
    # A large fleet's first logs show how all are tagged, if they reach far enough to tell a name from a counter.
    later_labels = {sample.label for sample in first if not begins_a_log(sample.label)}
    if len(first) == _FIRST_SAMPLES and len(later_labels) > _FEW_LABELS:
        layouts = learn_layouts(first)
        if layouts and _keeps_logs_whole(sorted_lines := _sort_by_tags(text, layouts)):
            return sorted_lines
    layouts = learn_layouts([*first, *samples])
    # Otherwise, what stands before the labels is a timestamp or a quotation mark.
    return _sort_by_tags(text, layouts) if layouts or has_other_signs(text) else SortedLines("")


def _keeps_logs_whole(lines: SortedLines) -> bool:
    """Return True if each stream with a log has it from the start, and no other line looks like a tagged log's."""
    streams = lines.streams.values()
    others = (lines.untagged, lines.far_away, *(stream.lines for stream in streams if not stream.first_label))
    starts = [stream.first_label for stream in streams if stream.first_label]
    return all(map(begins_a_log, starts)) and not any(any(samples_in(each.text)) for each in others)


def _sort_by_tags(text: str, learnt: list[Layout]) -> SortedLines:
    layouts = [*learnt, HOST_PREFIX]
    sorted_lines = SortedLines(text := with_crops_marked(text, layouts))
    TagSorter(layouts, sorted_lines).sort(enumerate(lines_of(text), 1))
    if pieces := glued_lines(sorted_lines):
        sorted_lines = SortedLines(text)
        TagSorter(layouts, sorted_lines).sort(unglued(text, pieces))
        for stream in sorted_lines.streams.values():
            stream.lines = Lines(rejoined(stream.lines, pieces))
    return sorted_lines
