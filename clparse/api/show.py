"""`show`: summarises each device, or lists its properties."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter

from clparse.api.caller import Caller
from clparse.api.inputs import Input, mention_passed_over, read
from clparse.api.live_options import Live
from clparse.check.setup import setup_faults
from clparse.check.subjects import needs_the_test_kernel, subject_named
from clparse.fleet.grouping import finding_key, group_by_host, grouped_findings
from clparse.fleet.node_findings import is_about_a_node, node_faults
from clparse.fleet.nodes import Node, is_fleet, map_nodes, reports_of
from clparse.fleet.picking import pick
from clparse.fleet.progress import with_progress
from clparse.model.errors import ClparseError
from clparse.model.facts import AtLeast, ReportFacts
from clparse.model.findings import Finding
from clparse.parse.choice import choose_each
from clparse.policy import Policy
from clparse.render.overview import Overview
from clparse.render.summary import DeviceSummary, list_properties, summarise


def show(
    given: Input | Live,
    policy: Policy,
    caller: Caller,
    *,
    log: str | None = None,
    properties: Sequence[str] = (),
    everything: bool = False,
) -> Overview:
    """Summarise each device. With `properties` or `everything`, list those values instead."""
    try:
        subjects = [subject_named(name) for name in properties]
    except ValueError as error:
        raise ClparseError(str(error)) from error
    names = [subject.prop.name for subject in subjects]
    is_a_list = everything or bool(names)
    describe = partial(list_properties, subjects=subjects) if is_a_list else summarise
    if isinstance(given, Live):
        from clparse.api.live import probe_chosen_devices, probe_properties
        from clparse.live.privacy import PrivateNames

        if is_a_list and given.reproducers is None:
            needs_a_build = not subjects or any(map(needs_the_test_kernel, subjects))
            report = probe_properties(given, policy, caller, test_kernel=needs_a_build)
        else:
            report = probe_chosen_devices(given, policy, caller)
        reports = [PrivateNames.of_this_machine([report]).hide(report)]
    else:
        nodes = pick(read(given, caller), log, caller.option("log"))
        if is_fleet(nodes):
            with caller.progress() as show_progress:
                in_turn = with_progress(nodes, "summarising node", show_progress)
                return _show_fleet(in_turn, describe)._replace(names=names)
        reports = choose_each(reports_of(nodes), nodes[0].file, nodes[0].log)
        mention_passed_over(nodes[0], reports, caller.option("log", "N"), caller)
    facts = [ReportFacts(report) for report in reports]
    faults = [] if is_a_list else [found for each in facts for found in setup_faults(each)]
    devices = describe(facts)
    return Overview(devices, faults, facts, names=names, missing=_why_devices_are_missing(facts, devices))


def _why_devices_are_missing(reports: Sequence[ReportFacts], devices: Sequence[DeviceSummary]) -> list[str]:
    """Say why one machine's logs give no device, or may not give all."""
    reasons = [each.reason for report in reports if isinstance(each := report.device_list(), AtLeast)]
    return reasons if devices else [*reasons, "there is no device"]


def _show_fleet(nodes: Iterable[Node], describe: Callable[[Sequence[ReportFacts]], list[DeviceSummary]]) -> Overview:
    """Summarise every node's devices and faults, and say once what is equal on many."""

    def summarise_node(node: Node) -> tuple[list[ReportFacts], list[DeviceSummary], list[Finding]]:
        reports = (
            [] if node.lost else [ReportFacts(each) for each in choose_each(node.output.reports, node.file, node.log)]
        )
        return reports, describe(reports), [found for each in reports for found in setup_faults(each)]

    devices: list[DeviceSummary] = []
    faults: list[Finding] = []
    missing: list[tuple[str, str]] = []  # a node's name and a reason
    summaries = map_nodes(nodes, summarise_node, lambda node: (node.output, node.log, bool(node.lost)))
    for node, (reports, own_devices, own_faults) in summaries:
        for device in own_devices:
            findings = [node.finding(found) for found in device.findings]
            devices.append(replace(device, host=node.name, location=node.place(device.location), findings=findings))
        lost_or_cut = node_faults(node, reports)
        faults += [*lost_or_cut, *map(node.finding, own_faults)]
        if not lost_or_cut:
            missing += [(node.name, reason) for reason in _why_devices_are_missing(reports, own_devices)]
    groups = group_by_host(devices, _appearance, lambda device: device.host)
    grouped = [replace(device, host=hosts, name=f"{device.name} on {hosts}") for device, hosts in groups]
    findings = grouped_findings(faults)
    reasons = [found.message for found in findings if is_about_a_node(found)]
    reasons += [f"{hosts}: {reason}" for (_, reason), hosts in group_by_host(missing, itemgetter(1), itemgetter(0))]
    return Overview(grouped, findings, [], by_node=(devices, faults), missing=reasons)


def _appearance(device: DeviceSummary) -> Hashable:
    """Return all that a person is told of a device, apart from its node."""
    return device.name, device.number, device.type, *device.rows.items(), *map(finding_key, device.findings)
