"""`diff`, for each node of a fleet."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clparse.check.needs import requirement_findings
from clparse.diff.rules import RULES, finding
from clparse.fleet.names import fold, short
from clparse.hardware.releases import driver_releases
from clparse.inputs import Input
from clparse.inputs.choice import choose_one, every_run, main_reports
from clparse.inputs.nodes import Node
from clparse.model import Source
from clparse.model.copies import CARD_UUID
from clparse.model.findings import Finding, Kind, Result
from clparse.policy import Policy
from clparse.policy.fleet import FleetResult, asks_for_a_uuid, joined, placed, roll_call
from clparse.policy.gate import run_diff
from clparse.policy.verdicts import decide
from clparse.properties.values import counted
from clparse.trust.facts import Machine


class NodePair(NamedTuple):
    name: str
    old: Node | None
    new: Node | None


def paired_by_name(old: Sequence[Node], new: Sequence[Node]) -> list[NodePair]:
    """gpu01 is gpu01.example.org, where no other node could be."""
    unpaired = {node.name: node for node in new}
    partners = {node.name: unpaired.pop(node.name) for node in old if node.name in unpaired}
    old_counts, new_counts = (Counter(short(node.name) for node in side) for side in (old, new))
    by_short_name = {short(name): name for name in unpaired}
    for name in (node.name for node in old if node.name not in partners):
        other = by_short_name.get(short(name))
        if other and short(name) in (name, other) and old_counts[short(name)] == new_counts[short(name)] == 1:
            partners[name] = unpaired.pop(other)
    pairs = [NodePair(partners.get(node.name, node).name, node, partners.get(node.name)) for node in old]
    return pairs + [NodePair(name, None, node) for name, node in unpaired.items()]


def paired_with(baseline: Node, nodes: Sequence[Node]) -> list[NodePair]:
    return [NodePair(node.name, baseline, node) for node in nodes]


def paired_by_run(nodes: Sequence[Node]) -> list[NodePair]:
    """For a text in which the fleet was asked twice. Empty, if nothing shows that it was."""
    runs = {output: every_run(output.reports) for output in {node.output for node in nodes} if output.reports}
    second_starts = [
        node.line(own[1].source.first_line) or 0 for node in nodes if len(own := runs.get(node.output, [])) == 2
    ]
    if not (second_starts or any(node.lost and node.output.reports for node in nodes)):
        return []
    second_run = min(second_starts, default=0)
    pairs: list[NodePair] = []
    for node in nodes:
        own = runs.get(node.output, [])
        numbers = [at for at, report in enumerate(node.output.reports, 1) if any(report is run for run in own)]
        if len(numbers) == 2:
            pairs.append(NodePair(node.name, replace(node, log=numbers[0]), replace(node, log=numbers[1])))
        elif len(own) == 1 and not node.lost and 0 < second_run < (node.line(own[0].source.first_line) or 0):
            pairs.append(NodePair(node.name, None, node))
        else:
            reason = node.lost or f"it gave {counted(len(numbers), 'log')}, where others gave two"
            pairs.append(NodePair(node.name, node, replace(node, lost=reason)))
    return pairs


class _Compared(NamedTuple):
    result: Result
    sources: tuple[Source, Source]
    drivers: str


def diff_fleet(pairs: Sequence[NodePair], policy: Policy, by_hand: Mapping[int, int] | None = None) -> FleetResult:
    results: dict[str, Result] = {}
    sources: dict[Source, None] = {}
    drivers: dict[str, list[str]] = {}
    done: dict[object, _Compared | None] = {}
    by_uuid = asks_for_a_uuid(policy)
    for name, old, new in pairs:
        compared = None
        if old and new and old.output.reports and not new.lost:
            key = (
                old.log,
                new.log,
                (old.output, new.output) if by_uuid else _likeness(old, new),
                _is_one_machine(old, new),
            )
            compared = done[key] = done[key] if key in done else _compare(old, new, policy, by_hand)
        if old and new and compared:
            results[name] = placed(compared.result, new, old)
            sources |= dict.fromkeys((old.source(compared.sources[0]), new.source(compared.sources[1])))
            drivers.setdefault(compared.drivers, []).append(name)
        else:
            results[name] = decide(list(_uncompared(name, old, new, policy)), policy, policy.fail_on, RULES)
    parts = list(results.values())
    if not drivers:
        nothing = finding("nothing-compared", "unknown", "no node has a log on both sides")
        parts.append(decide([nothing], policy, policy.fail_on, RULES))
    verdicts = {name: result.verdict for name, result in results.items()}
    context = [*(f"driver {change} on {fold(names)}" for change, names in drivers.items()), roll_call(verdicts)]
    return FleetResult(joined(parts), verdicts, list(sources), context)


def _is_one_machine(old: Node, new: Node) -> bool:
    """And not a node and the baseline for all."""
    return old.host is not None and short(old.name) == short(new.name)


def _likeness(old: Node, new: Node) -> object:
    """Equal for pairs that compare alike. UUIDs pair cards, and one that is replaced is named in a finding."""
    before, after = _uuids(old), _uuids(new)
    if before != after and _is_one_machine(old, new):
        return old.output, new.output
    return old.output.form, new.output.form, tuple(before.index(uuid) if uuid in before else None for uuid in after)


def _uuids(node: Node) -> list[str]:
    return [device.text(CARD_UUID) for report in node.output.reports for device in report.devices]


def _machine(node: Node, policy: Policy) -> Machine | None:
    """None, if the node has several different logs."""
    reports = node.output.reports
    if node.log is None and len(main_reports(reports)) > 1:
        return None
    return policy.view(choose_one(reports, node.file, node.log, ""))


def _compare(old: Node, new: Node, policy: Policy, by_hand: Mapping[int, int] | None) -> _Compared | None:
    before, after = _machine(old, policy), _machine(new, policy)
    if not (before and after):
        return None
    if not _is_one_machine(old, new):
        # Of course another machine has other cards.
        policy = replace(policy, severities={**policy.severities, CARD_UUID: "ignore"})
    result = run_diff(before, after, policy, by_hand, Input(new.file, new.output.text, new.output.reports))
    was, now = driver_releases(before.devices), driver_releases(after.devices)
    change = f"{was or 'unknown'} -> {now or 'unknown'}" if was != now else f"{now} (unchanged)" if now else "unknown"
    return _Compared(result, (before.source, after.source), change)


def _uncompared(name: str, old: Node | None, new: Node | None, policy: Policy) -> Iterator[Finding]:
    """A node that does not answer may be switched off, so its silence is no regression of the driver's."""

    def about(rule: str, kind: Kind, message: str) -> Finding:
        places = {"location": new and new.location, "old_location": old and old.location}
        return finding(rule, kind, message, item=name, host=name, **places)

    if new is None:
        yield about("node-absent", "unknown", f"no word of {name} on the new side")
    elif new.lost:
        yield about("node-lost", "unknown", f"no log from {name}: {new.lost}")
    elif old and old.output.reports:
        yield about("nothing-compared", "unknown", f"one side has several logs of {name} that differ")
    else:
        yield about("node-added", "change", f"no old log of {name} to compare with")
        if policy.gate == "needs" and policy.profiles:
            # Where nothing else can fail, a profile must be met now, whatever was so before.
            machines = [policy.view(report) for report in every_run(new.output.reports)]
            yield from map(new.finding, requirement_findings(machines, policy.profiles))
