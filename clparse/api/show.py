"""`show`: summarises each device, or lists its properties."""

from collections.abc import Sequence
from functools import partial

from clparse.api.caller import Caller
from clparse.api.inputs import Input, mention_passed_over, read
from clparse.api.live_options import Live
from clparse.check.setup import setup_faults
from clparse.fleet.grouping import grouped_findings
from clparse.inputs import is_fleet, reports_of
from clparse.inputs.choice import choose_each
from clparse.inputs.picking import pick
from clparse.policy import Policy
from clparse.properties import canonical_name
from clparse.render.views import Overview
from clparse.show.fleet import grouped_devices, summarise_nodes
from clparse.show.summary import list_properties, summarise
from clparse.trust.facts import Machine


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
    names = [canonical_name(name) for name in properties]
    is_a_list = everything or bool(names)
    describe = partial(list_properties, names=names) if is_a_list else summarise
    if isinstance(given, Live):
        from clparse.api.live import probe_chosen_devices
        from clparse.live.privacy import PrivateNames

        report = probe_chosen_devices(given, policy, caller)
        reports = [PrivateNames.of_this_machine([report]).hide(report)]
    else:
        nodes = pick(read(given, caller), log, caller.option("log"))
        if is_fleet(nodes):
            devices, faults = summarise_nodes(nodes, describe)
            return Overview(grouped_devices(devices), grouped_findings(faults), [], by_node=(devices, faults))
        reports = choose_each(reports_of(nodes), nodes[0].file, nodes[0].log)
        mention_passed_over(nodes[0], reports, caller.option("log", "N"), caller)
    machines = [Machine(report) for report in reports]
    faults = [] if is_a_list else [found for machine in machines for found in setup_faults(machine)]
    return Overview(describe(machines), faults, machines)
