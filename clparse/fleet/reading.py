"""Reads a text into nodes: the hosts of a fleet's output or of a snapshot, or else one machine."""

from dataclasses import replace

from clparse.fleet.nodes import Node, Output, reports_of
from clparse.fleet.progress import LONG_TEXT, Show, show_nothing
from clparse.fleet.split.detection import may_be_a_fleet
from clparse.model import Report
from clparse.parse.files import is_snapshot, logs_in
from clparse.parse.paste.characters import clean_characters
from clparse.parse.paste.markup import unfenced


def nodes_in(text: str, name: str, show: Show = show_nothing) -> list[Node]:
    """Return the hosts that a text names, then one node for whatever is no host's. There is always at least one."""
    if len(text) >= LONG_TEXT:
        show(f"reading {name}")
    text = text.removeprefix("\ufeff")
    if is_snapshot(text):
        return _stored_nodes(text, name)
    if may_be_a_fleet(clean := clean_characters(text)):
        from clparse.fleet.from_text import nodes_of_a_fleet  # most texts are one machine's
        from clparse.fleet.split.tags import without_names_of_parts

        if nodes := nodes_of_a_fleet(clean, name, show):
            return nodes
        if bare := without_names_of_parts(clean):
            return [Node(name=name, file=name, output=Output(text, logs_in(bare, name)))]
    return [Node(name=name, file=name, output=Output(text, logs_in(text, name)))]


def _stored_nodes(text: str, name: str) -> list[Node]:
    """Return the nodes of a snapshot, lost ones included."""
    from clparse.model.document import read_document  # msgspec is not needed to compare two logs

    document = read_document(unfenced(text), name)
    by_host: dict[tuple[str, str | None], list[Report]] = {}
    for report in document.reports:
        host = report.source.host
        by_host.setdefault((report.source.name if host else name, host), []).append(report)
    nodes = [
        Node(name=host or name, host=host, file=file, output=Output(text, reports))
        for (file, host), reports in by_host.items()
    ]
    lost = {(each.file, each.host): Node.of_lost(each) for each in document.lost or ()}
    # A node that a later run lost has logs too.
    nodes = [
        replace(node, lost=later.lost, named_at=later.named_at)
        if node.host and (later := lost.pop((node.file, node.host), None))
        else node
        for node in nodes
    ]
    nodes += lost.values()
    return nodes or [Node(name=name, file=name, output=Output(text, []))]


def reports_in(text: str, name: str) -> list[Report]:
    """Return the reports in a log, a page, a fleet's output or a snapshot, or raise if there is none."""
    return reports_of(nodes_in(text, name))
