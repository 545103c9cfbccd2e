"""What `diff` is to compare: two reports, or pairs of nodes."""

from typing import TYPE_CHECKING

from clparse.base.errors import ClparseError
from clparse.base.text_files import display_name
from clparse.cli import options
from clparse.cli.output import warn
from clparse.inputs import Input, is_fleet, reports_of
from clparse.inputs.choice import choose_side, choose_two
from clparse.inputs.nodes import Node
from clparse.inputs.picking import as_last_of, pick
from clparse.model import Report

if TYPE_CHECKING:
    from clparse.policy.fleet_diff import NodePair


class Sides:
    """Without a second path, both sides are in the first."""

    def __init__(self, old: str, new: str | None, old_log: str | None, new_log: str | None) -> None:
        self._is_a_thread, self._old_log, self._new_log = new is None, old_log, new_log
        first = options.chosen_nodes([old], None, "", is_a_gate=True)
        second = first if new is None else options.chosen_nodes([new], None, "", is_a_gate=True)
        second = second._replace(nodes=as_last_of(first.nodes, second.nodes))
        self.has_bad_input = bool(first.unreadable or second.unreadable)
        self._paths, self._all = (old, new or old), first.nodes
        self._old, self._new = pick(first.nodes, old_log, "--old-log"), pick(second.nodes, new_log, "--new-log")

    def node_pairs(self) -> list["NodePair"]:
        """Empty, where one report is to be compared with one."""
        old, new = self._old, self._new
        if not is_fleet(new):
            return []
        from clparse.policy.fleet_diff import paired_by_name, paired_by_run, paired_with

        if self._is_a_thread and self._old_log is None:
            if pairs := paired_by_run(new):
                warn("each node's first log is taken as the old one")
            return pairs
        if is_fleet(old) and not (len(old) == 1 and (self._old_log or len(new) == 1)):
            pairs = paired_by_name(old, new)
            is_narrowed = self._old_log or self._new_log
            wanted = {node.name for node in (old if self._new_log is None else new)}
            return [pair for pair in pairs if not is_narrowed or wanted & {pair.name, pair.old and pair.old.name}]
        # Raises, if the baseline is not one log.
        self.baseline()
        is_itself = self._is_a_thread and self._new_log is None
        return paired_with(old[0], [node for node in new if not (is_itself and node.name == old[0].name and new[1:])])

    def baseline(self) -> Report:
        return _one_report(self._old, self._paths[0], "--old-log N")

    def two_reports(self) -> tuple[Report, Report, Input | None]:
        """With the file that holds the new one."""
        if not self._is_a_thread:
            before, after = self.baseline(), _one_report(self._new, self._paths[1], "--new-log N")
            return before, after, Input(self._new[0].file, self._new[0].output.text, self._new[0].output.reports)
        reports, name = reports_of(self._all), display_name(self._paths[0])
        if not is_fleet(self._all):
            before, after = choose_two(reports, name, self._old[0].log, self._new[0].log)
            if self._old_log is None:
                warn("the first log is taken as the old one; --old-log N --new-log N choose otherwise")
            return before, after, Input(name, self._all[0].output.text, reports)
        if self._new_log or any(node.lost for node in self._all):
            raise ClparseError(f"{name}: is one run of a fleet; name a second file, or a baseline with --old-log NODE")
        before, after = choose_two(reports, name, None, None)
        warn(f"{before.source.host or name} is taken as old; --old-log NODE compares every node with one")
        return before, after, None


def _one_report(nodes: list[Node], path: str, option: str) -> Report:
    chosen = choose_side(reports_of(nodes), display_name(path), nodes[0].log, option)
    if not (is_fleet(nodes) or chosen.environment):
        options.mention_passed_over(nodes[0], [chosen], option)
    return chosen
