"""The summaries of a fleet's nodes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from clparse.check.nodes import node_faults
from clparse.check.setup import setup_faults
from clparse.fleet.grouping import alike, meaning
from clparse.inputs.choice import choose_each
from clparse.inputs.nodes import Node
from clparse.model.findings import Finding
from clparse.show.summary import DeviceSummary
from clparse.trust.facts import Machine

Describe = Callable[[Sequence[Machine]], list[DeviceSummary]]


def summarise_nodes(nodes: Sequence[Node], describe: Describe) -> tuple[list[DeviceSummary], list[Finding]]:
    """Every node's devices, and the faults that are no one device's."""
    devices: list[DeviceSummary] = []
    faults: list[Finding] = []
    done: dict[object, tuple[list[Machine], list[DeviceSummary], list[Finding]]] = {}
    for node in nodes:
        if (key := (node.output, node.log)) not in done:
            machines = [] if node.lost else [*map(Machine, choose_each(node.output.reports, node.file, node.log))]
            done[key] = machines, describe(machines), [found for each in machines for found in setup_faults(each)]
        machines, own_devices, own_faults = done[key]
        devices += [
            replace(
                each, host=node.name, location=node.place(each.location), findings=[*map(node.finding, each.findings)]
            )
            for each in own_devices
        ]
        faults += [*node_faults(node, machines), *map(node.finding, own_faults)]
    return devices, faults


def grouped_devices(devices: Sequence[DeviceSummary]) -> list[DeviceSummary]:
    def look(device: DeviceSummary) -> object:
        return device.name, device.number, device.type, *device.rows.items(), *map(meaning, device.findings)

    groups = alike(devices, look, lambda device: device.host)
    return [replace(device, host=hosts, name=f"{device.name} on {hosts}") for device, hosts in groups]
