"""Finds runs that wrote into one stream at once with no tag, as MPI ranks do. No line of theirs has a known owner."""

from collections.abc import Iterator, Sequence

from clparse.model import Report
from clparse.parse.draft import CONTRADICTED, Draft
from clparse.parse.paste.page import GapKind


def interleaved(drafts: Sequence[Draft], reports: Sequence[Report]) -> Iterator[int]:
    """Yield the indexes of the reports whose lines may be two runs'.

    One run breaks off right where another starts, and more follows than the second accounts for: the first went on.
    """
    starts = [index for index, report in enumerate(reports) if report.platform_count is not None]
    is_mixed = False
    for index, end in zip(starts, [*starts[1:], len(reports)], strict=False):
        report = reports[index]
        if index == 0 or not _breaks_off_at(reports[index - 1], report):
            is_mixed = False
            continue
        has_a_rest = not report.complete and index + 1 < end and _touch(report, reports[index + 1])
        is_mixed = is_mixed or has_a_rest or _shows_more_than_one_run(drafts[index])
        if is_mixed:
            yield from range(index, end)


def _breaks_off_at(earlier: Report, later: Report) -> bool:
    return not (earlier.complete or earlier.aborted) and _touch(earlier, later)


def _touch(earlier: Report, later: Report) -> bool:
    """Return True if at most two blank lines stand between two logs of one dialect. A diff's two sides overlap."""
    first, second = earlier.source, later.source
    return first.dialect == second.dialect and 0 <= (second.first_line or 0) - (first.last_line or 0) <= 3


def _shows_more_than_one_run(draft: Draft) -> bool:
    """Return True if a log has more blocks than it counts, two values for one label, or lines out of turn."""
    return (
        len(draft.platforms) > (draft.platform_count or 0)
        or any(len(platform.devices) > (platform.device_count or 0) for platform in draft.platforms)
        or any(CONTRADICTED in block.doubts.values() for block in draft.blocks)
        or any(loss.kind is GapKind.UNMARKED for loss in draft.losses)
    )
