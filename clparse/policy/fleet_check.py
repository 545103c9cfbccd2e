"""`check`, for each node of a fleet."""

from collections.abc import Sequence
from dataclasses import replace

from clparse.causes.reading import evidence_without_a_log, read_post
from clparse.check.nodes import node_faults
from clparse.check.rules import RULES
from clparse.fleet.names import fold
from clparse.inputs.nodes import Node
from clparse.model import Source
from clparse.model.findings import Result
from clparse.policy import Policy
from clparse.policy.fleet import FleetResult, asks_for_a_uuid, joined, placed, roll_call
from clparse.policy.gate import run_check
from clparse.policy.verdicts import decide
from clparse.trust.facts import Machine


def check_fleet(nodes: Sequence[Node], policy: Policy) -> FleetResult:
    results: dict[str, Result] = {}
    sources: list[Source] = []
    done: dict[object, tuple[Result, list[Machine]]] = {}
    by_uuid = asks_for_a_uuid(policy)
    for node in nodes:
        key = node.output if by_uuid else node.output.form, node.log, bool(node.lost)
        result, machines = done[key] = done.get(key) or _check_output(node, policy)
        result = placed(result, node)
        if faults := node_faults(node, machines):
            result = joined([decide(faults, policy, policy.check_fail_on, RULES), result])
        results[node.name] = result
        sources += [node.source(machine.source) for machine in machines]
    verdicts = {name: result.verdict for name, result in results.items()}
    unexplained = fold(name for name, result in results.items() if result.next)
    return FleetResult(joined(list(results.values())), verdicts, sources, [roll_call(verdicts)], unexplained)


def _check_output(node: Node, policy: Policy) -> tuple[Result, list[Machine]]:
    if node.lost:
        # It shows no device that could meet a requirement, but its last words may show a cause.
        return run_check([], replace(policy, profiles=()), evidence_without_a_log(node)), []
    chosen, evidence = read_post(node, policy.view)
    machines = [policy.view(report) for report in chosen]
    return run_check(machines, policy, evidence), machines
