"""`matrix`: sets many machines side by side."""

import clparse.matrix as model
from clparse.api.caller import Caller
from clparse.api.inputs import Files, Reports, named_nodes, report_bad_input, split_by_file
from clparse.api.results import Renders, fields_of
from clparse.fleet.files import read_fleet
from clparse.fleet.nodes import Node
from clparse.fleet.progress import MANY_NODES
from clparse.policy import Policy


class Matrix(Renders, model.Matrix):
    """Many machines side by side, or one machine's history. It is true if its verdict is `pass`."""

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def _subject(self) -> model.Matrix:
        return self


def matrix(
    given: Files | Reports,
    policy: Policy,
    caller: Caller,
    *,
    history: bool = False,
    everything: bool = False,
    is_a_gate: bool = False,
) -> tuple[Matrix, list[Node]]:
    """Compare machines, one for each file, host or report. Return the nodes too."""
    problems: list[str] = []
    if isinstance(given, Reports):
        nodes = named_nodes([[report] for report in given.reports])
    else:
        with caller.progress() as show:
            nodes, problems = read_fleet(given.paths, show, is_a_gate=is_a_gate)
        report_bad_input(problems, caller, can_go_on=not problems or any(each.host or not each.lost for each in nodes))
        nodes = split_by_file(nodes)
    with caller.progress() as show:
        if len(nodes) >= MANY_NODES:
            show(f"comparing {len(nodes):,} nodes")
        built = model.build_matrix(nodes, policy, history=history, everything=everything, unreadable=problems)
    return Matrix(**fields_of(built)), nodes
