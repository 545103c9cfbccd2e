"""Lines the devices of a fleet's groups up against the reference's."""

from collections.abc import Iterator

from clparse.diff.slots import Slot
from clparse.matrix.cells import PRESENT
from clparse.matrix.columns import ABSENT, Column
from clparse.matrix.grouping import GroupResult
from clparse.matrix.node_group import NodeGroup


def group_columns(results: list[GroupResult]) -> Iterator[Column]:
    """Yield each group's columns. The reference's devices give the positions, and those that it lacks share more."""
    if not results:
        return
    usual = results[0].group
    positions = {slot: position for position, slot in enumerate(usual.slots)}
    yield from (_column(usual, slot, 0, position) for slot, position in positions.items())
    extra_positions: set[int] = set()
    for side, (group, diff, *_) in enumerate(results):
        if diff is None:
            continue
        placed = diff.partners | diff.replacements
        yield from (_column(group, slot, side, positions[theirs]) for slot, theirs in placed.items())
        for slot in positions.keys() - placed.values():
            cells = ABSENT if slot in diff.gone else {}
            yield Column(side=side, position=positions[slot], cells=cells, compared=cells)
        for position, slot in enumerate((slot for slot in group.slots if slot not in placed), len(positions)):
            yield _column(group, slot, side, position, is_unplaced=slot not in diff.extra)
            if slot in diff.extra:
                extra_positions.add(position)
    yield from (Column(side=0, position=position, cells=ABSENT, compared=ABSENT) for position in extra_positions)


def _column(group: NodeGroup, slot: Slot, side: int, position: int, is_unplaced: bool = False) -> Column:
    """Return a device's column. One that is unplaced may be any of the reference's, so its presence says nothing."""
    compared = group.compared[slot] | {(PRESENT, ""): None} if is_unplaced else group.compared[slot]
    return Column(
        side=side,
        position=position,
        device=slot.device,
        cells=group.cells[slot],
        compared=compared,
        shown_by=group.shown_by(slot),
    )
