"""Finds the nodes that printed nothing, from the commands, ranks and lists that show that they exist."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clparse.fleet.split.commands import Command
from clparse.fleet.split.lines import Lines
from clparse.fleet.split.names import family
from clparse.model.host_names import short
from clparse.parse.lines import may_be_prose
from clparse.parse.paste.page import Line

NO_ANSWER = "the command names it, and it printed nothing"
_NUMBER_OF_RANKS = re.compile(r"\b(?:srun|mpirun|mpiexec)\b[^|;]*? (?:-np?|--np|--ntasks)[= ]?(\d{1,4})\b")


class SilentNode(NamedTuple):
    """A node that printed nothing. It is surely lost only if a command asked it for a whole log."""

    name: str
    named_at: int
    is_surely_lost: bool = False


def silent_nodes(
    heard: set[str], runs: Sequence[tuple[int, Command]], untagged: Lines, first_line: int
) -> list[SilentNode]:
    """Return the nodes that are not among those `heard` from. `first_line` is the first that any of those printed."""
    above = [(number, line[:2000]) for number, line in untagged.numbered() if number < first_line]
    found = (*_listed(heard, above), *_skipped_ranks(heard, above, first_line), *_asked(heard, runs))
    return list({each.name: each for each in found}.values())


def _asked(heard: set[str], runs: Sequence[tuple[int, Command]]) -> Iterator[SilentNode]:
    """Yield the nodes that only a command names. pdsh prints names without their domain."""
    known = {*heard, *map(short, heard)}
    is_filtered = any(command.is_filtered for _, command in runs)
    for at, command in reversed(runs):
        for name in command.names:
            if name not in known and short(name) not in heard:
                yield SilentNode(name, at, is_surely_lost=not is_filtered)


def _skipped_ranks(heard: set[str], above: Sequence[Line], first_line: int) -> list[SilentNode]:
    """Return the ranks that are missing. Ranks count from 0, up to the highest one or to the command's count."""
    ranks = {int(name) for name in heard if re.fullmatch(r"0|[1-9][0-9]{0,4}", name)}
    if 0 not in ranks or max(ranks) > 2 * len(ranks):
        return []
    counts = [int(found[1]) for _, line in above if (found := _NUMBER_OF_RANKS.search(line))]
    return [SilentNode(str(rank), first_line) for rank in range(max([*ranks, *counts[-1:]])) if rank not in ranks]


def _listed(heard: set[str], above: Sequence[Line]) -> Iterator[SilentNode]:
    """Yield the like names in a line that lists all the nodes, such as compose's "Attaching to gpu-1, gpu-2"."""
    if not above:
        return
    families = set(map(family, heard)) - {"", "0"}
    for number, line in above:
        words = set(re.findall(r"[\w.-]*\w", line))
        if heard <= words and not may_be_prose(line):
            yield from (SilentNode(word, number) for word in words - heard if family(word) in families)
