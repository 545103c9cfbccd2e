"""What is wrong with a node's output as a whole."""

from collections.abc import Sequence

from clparse.check.rules import diagnosis
from clparse.inputs.nodes import Node
from clparse.model.findings import Finding, Location
from clparse.trust.facts import Extent, Machine


def node_faults(node: Node, machines: Sequence[Machine]) -> list[Finding]:
    """`machines` are of the node's output, and the findings have the file's lines."""
    if node.lost:
        message = f"no log from {node.name}: {node.lost}"
        return [diagnosis("node-lost", message, item=node.name, host=node.name, location=node.location)]
    if cut := next(filter(_just_stops, machines), None):
        message = f"the log of {node.name} stops early" + f": {node.complaint}" * bool(node.complaint)
    elif machines and all(map(_shows_nothing, machines)):
        cut, message = machines[0], f"what is left of the log of {node.name} shows no device"
    else:
        return []
    location = Location(file=node.file, line=node.line(cut.source.last_line))
    return [diagnosis("node-cut", message, kind="unknown", item=node.name, host=node.name, location=location)]


def _shows_nothing(machine: Machine) -> bool:
    is_telling = machine.devices or machine.ignored or machine.agents or machine.aborted or machine.found_nothing
    return machine.extent is not Extent.WHOLE and not is_telling


def _just_stops(machine: Machine) -> bool:
    """No filter explains it, and no error that is a finding already."""
    is_explained = machine.gaps or machine.aborted or machine.stopped_at_its_kernel()
    return machine.extent is Extent.STARTED and not is_explained
