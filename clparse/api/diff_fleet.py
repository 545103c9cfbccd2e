"""The steps of `diff` for each node of a fleet."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.diff.rules import RULES, finding
from clparse.fleet.comparing import compare_reports
from clparse.fleet.node_findings import why_not_compared
from clparse.fleet.nodes import map_nodes
from clparse.fleet.pairs import NodePair
from clparse.fleet.progress import Show, show_nothing, with_progress
from clparse.fleet.results import FleetResult, join_results, result_for
from clparse.model import Source
from clparse.model.facts import ReportFacts
from clparse.model.findings import Result
from clparse.model.hardware.releases import driver_releases
from clparse.model.host_names import fold
from clparse.policy import Policy
from clparse.policy.verdicts import decide


class _Compared(NamedTuple):
    result: Result
    old: Source
    new: Source
    driver_change: str


def diff_fleet(
    pairs: Sequence[NodePair], policy: Policy, by_hand: Mapping[int, int] | None = None, show: Show = show_nothing
) -> FleetResult:
    """Compare each node with its earlier self or its baseline, and join the results."""
    results: dict[str, Result] = {}
    sources: dict[Source, None] = {}
    drivers: dict[str, list[str]] = {}
    in_turn = with_progress(pairs, "comparing node", show)
    for pair, compared in map_nodes(in_turn, lambda each: _compare(each, policy, by_hand), NodePair.key):
        name, old, new = pair
        if old and new and compared:
            results[name] = result_for(compared.result, new, old)
            sources |= dict.fromkeys((old.source(compared.old), new.source(compared.new)))
            drivers.setdefault(compared.driver_change, []).append(name)
        else:
            results[name] = decide(list(why_not_compared(pair, policy)), policy, policy.fail_on, RULES)
    parts = list(results.values())
    if not drivers:
        nothing = finding("nothing-compared", "unknown", "no node has a log on both sides")
        parts.append(decide([nothing], policy, policy.fail_on, RULES))
    verdicts = {name: result.verdict for name, result in results.items()}
    context = [f"driver {change} on {fold(names)}" for change, names in drivers.items()]
    return FleetResult(join_results(parts), verdicts, list(sources), context)


def _compare(pair: NodePair, policy: Policy, by_hand: Mapping[int, int] | None) -> _Compared | None:
    if not (pair.new and (sides := pair.reports())):
        return None
    old, new = map(policy.view, sides)
    if not pair.is_one_machine:
        # Of course another machine has other GPUs.
        policy = replace(policy, severities={**policy.severities, "CL_DEVICE_UUID_KHR": "ignore"})
    result = compare_reports(old, new, policy, by_hand, pair.new.log_file)
    return _Compared(result, old.source, new.source, _driver_change(old, new))


def _driver_change(old: ReportFacts, new: ReportFacts) -> str:
    was, now = driver_releases(old.devices), driver_releases(new.devices)
    if was != now:
        return f"{was or 'unknown'} -> {now or 'unknown'}"
    return f"{now} (unchanged)" if now else "unknown"
