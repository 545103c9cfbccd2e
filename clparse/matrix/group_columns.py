"""Lines the devices of a fleet's groups up against the reference's."""

from collections.abc import Iterator

from clparse.diff.traits import Candidate
from clparse.matrix.cells import PRESENT
from clparse.matrix.columns import ABSENT, Column
from clparse.matrix.grouping import GroupResult
from clparse.matrix.node_group import NodeGroup


def group_columns(results: list[GroupResult]) -> Iterator[Column]:
    """Yield each group's columns. The reference's devices give the positions, and those that it lacks share more."""
    if not results:
        return
    usual = results[0].group
    positions = {candidate: position for position, candidate in enumerate(usual.candidates)}
    yield from (_column(usual, candidate, 0, position) for candidate, position in positions.items())
    extra_positions: set[int] = set()
    for side, (group, diff, *_) in enumerate(results):
        if diff is None:
            continue
        placed = diff.partners | diff.replacements
        yield from (_column(group, candidate, side, positions[theirs]) for candidate, theirs in placed.items())
        for candidate in positions.keys() - placed.values():
            cells = ABSENT if candidate in diff.gone else {}
            yield Column(side=side, position=positions[candidate], cells=cells, compared=cells)
        for position, candidate in enumerate(
            (candidate for candidate in group.candidates if candidate not in placed), len(positions)
        ):
            yield _column(group, candidate, side, position, is_unplaced=candidate not in diff.extra)
            if candidate in diff.extra:
                extra_positions.add(position)
    yield from (Column(side=0, position=position, cells=ABSENT, compared=ABSENT) for position in extra_positions)


def _column(group: NodeGroup, candidate: Candidate, side: int, position: int, is_unplaced: bool = False) -> Column:
    """Return a device's column. One that is unplaced may be any of the reference's, so its presence says nothing."""
    compared = group.compared[candidate] | {(PRESENT, ""): None} if is_unplaced else group.compared[candidate]
    return Column(
        side=side,
        position=position,
        device=candidate.device,
        cells=group.cells[candidate],
        compared=compared,
        shown_by=group.shown_by(candidate),
    )
