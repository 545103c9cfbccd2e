"""Chooses what `diff` is to compare: two reports, or pairs of nodes."""

from clparse.api.caller import Caller
from clparse.api.inputs import Input, mention_passed_over, read
from clparse.fleet.nodes import Node, is_fleet, reports_of
from clparse.fleet.pairs import NodePair, paired_by_name, paired_by_run, paired_with
from clparse.fleet.picking import as_node_of, pick
from clparse.model import Report
from clparse.model.errors import ClparseError
from clparse.parse.choice import choose_side, choose_two
from clparse.parse.files import LogFile
from clparse.parse.order import order_of


class Sides:
    """The old and the new side of a diff. Without `new`, both logs are in `old`, as in a forum thread."""

    def __init__(self, old: Input, new: Input | None, old_log: str | None, new_log: str | None, caller: Caller) -> None:
        self._is_a_thread, self._old_log, self._new_log, self._caller = new is None, old_log, new_log, caller
        self._all_old = read(old, caller, is_a_gate=True)
        all_new = self._all_old if new is None else as_node_of(self._all_old, read(new, caller, is_a_gate=True))
        self._old = pick(self._all_old, old_log, caller.option("old_log"))
        self._new = pick(all_new, new_log, caller.option("new_log"))

    def node_pairs(self) -> list[NodePair]:
        """Pair the nodes of a fleet. Return nothing where one report is to be compared with one."""
        old, new = self._old, self._new
        if not is_fleet(new):
            return []
        if self._is_a_thread and self._old_log is None:
            if pairs := paired_by_run(new):
                self._caller.warn("each node's first log is taken as the old one")
            return pairs
        has_one_baseline = not is_fleet(old) or (len(old) == 1 and (self._old_log or len(new) == 1))
        if has_one_baseline:
            self.baseline()  # raises, if it is not one log
            if self._is_a_thread and self._new_log is None and len(new) > 1:
                new = [node for node in new if node.name != old[0].name]
            return paired_with(old[0], new)
        pairs = paired_by_name(old, new)
        if not (self._old_log or self._new_log):
            return pairs
        wanted = {node.name for node in (old if self._new_log is None else new)}
        return [pair for pair in pairs if pair.name in wanted or (pair.old and pair.old.name in wanted)]

    def baseline(self) -> Report:
        """Return the old side's one report."""
        return self._one_report(self._old, "old_log")

    def two_reports(self) -> tuple[Report, Report, LogFile | None]:
        """Return the old report, the new one, and the text around the new one."""
        if not self._is_a_thread:
            return self.baseline(), self._one_report(self._new, "new_log"), self._new[0].log_file
        nodes, option = self._all_old, self._caller.option
        reports, name = reports_of(nodes), nodes[0].file
        both = f"{option('old_log', 'N')} {option('new_log', 'N')}"
        if not is_fleet(nodes):
            before, after = choose_two(reports, name, self._old[0].log, self._new[0].log, both)
            if self._old_log is None:
                before, after = self._in_order(before, after, nodes[0], both)
            return before, after, LogFile(name, nodes[0].output.text, reports)
        baseline = option("old_log", "NODE")
        if self._new_log or any(node.lost for node in nodes):
            raise ClparseError(
                f"{name}: holds one log for each node; name a second file, or compare all with one by {baseline}"
            )
        before, after = choose_two(reports, name, None, None, both)
        self._caller.warn(f"{before.source.host or name} is taken as the old side; {baseline} chooses another")
        return before, after, None

    def _in_order(self, first: Report, second: Report, thread: Node, options: str) -> tuple[Report, Report]:
        order = order_of(first, second, thread.output.text)
        if order is None:
            places = f"lines {first.source.first_line} and {second.source.first_line}"
            raise ClparseError(
                f"{thread.file}: cannot tell which of the logs at {places} is the old one; use {options}"
            )
        which = f"going by {order.shown_by}, the second" if order.shown_by else "the first"
        self._caller.warn(f"{which} log is taken as the old one; to choose, use {options}")
        return order.old, order.new

    def _one_report(self, nodes: list[Node], option_name: str) -> Report:
        option = self._caller.option(option_name, "N")
        chosen = choose_side(reports_of(nodes), nodes[0].file, nodes[0].log, option)
        if not (is_fleet(nodes) or chosen.environment):
            mention_passed_over(nodes[0], [chosen], option, self._caller)
        return chosen
