"""`parse`: reads every report of a file or a folder."""

import os

from clparse.api.caller import Caller
from clparse.api.inputs import report_bad_input
from clparse.fleet.files import read_nodes
from clparse.fleet.nodes import Node, is_fleet, no_log_error
from clparse.fleet.reading import nodes_in
from clparse.model.file_names import display_name
from clparse.parse.text_files import read_text


def parse(path: str, caller: Caller) -> tuple[str, list[Node]]:
    """Return a file's text and its nodes, lost ones included. A folder has no text of its own."""
    if os.path.isdir(path):
        with caller.progress() as show:
            nodes, problems = read_nodes([path], show)
        report_bad_input(problems, caller, can_go_on=bool(nodes))
        return "", nodes
    text = read_text(path)
    with caller.progress() as show:
        nodes = nodes_in(text, display_name(path), show)
    if not (is_fleet(nodes) or nodes[0].output.reports):
        raise no_log_error(nodes)
    return text, nodes
