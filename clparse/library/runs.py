"""The commands, for a caller's arguments."""

from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from clparse.base.errors import ClparseError, not_among
from clparse.inputs import Input, is_fleet, nodes_in, reports_of
from clparse.inputs.choice import choose_side
from clparse.inputs.nodes import Node
from clparse.library.arguments import Logs, Path, Paths, expect, listed, nodes_of, path_of, paths_of
from clparse.library.display import with_its_context
from clparse.model import Report
from clparse.model.findings import Result
from clparse.policy import Gate, Policy, build_policy
from clparse.policy.gate import run_check, run_diff
from clparse.render.views import Outcome


def policy_of(
    file: Path | None, require: str | Iterable[str] = (), profiles: Paths = (), gate: Gate | None = None
) -> Policy:
    if gate and gate not in get_args(Gate):
        raise ClparseError(not_among("gate", gate, get_args(Gate)))
    texts = [expect(each, 'a requirement such as "fp64"', str) for each in listed(require)]
    return build_policy(None if file is None else path_of(file), texts, paths_of(profiles), gate)


def diff(old: Logs, new: Logs, policy: Policy, by_hand: Mapping[int, int] | None) -> Result:
    expect(by_hand or {}, "pairs such as {1: 2}", Mapping)
    before, after = nodes_of(old), nodes_of(new)
    if is_fleet(after):
        from clparse.policy.fleet_diff import diff_fleet, paired_by_name, paired_with

        if is_fleet(before) and (before[1:] or after[1:]):
            pairs = paired_by_name(before, after)
        else:
            _one_report(before)  # raises, if the baseline is not one log
            pairs = paired_with(before[0], after)
        return with_its_context(Outcome.of_fleet("diff", diff_fleet(pairs, policy, by_hand), policy))
    machines = policy.view(_one_report(before)), policy.view(_one_report(after))
    around = Input(after[0].file, after[0].output.text, after[0].output.reports)
    result = run_diff(*machines, policy, by_hand, around)
    return with_its_context(Outcome("diff", result, machines, policy.file, gate=policy.gate))


def _one_report(nodes: Sequence[Node]) -> Report:
    return choose_side(reports_of(nodes), nodes[0].file, None, "load(path, log=N)")


def check(logs: Logs, policy: Policy) -> Result:
    from clparse.causes.reading import evidence_without_a_log

    return _check(nodes_of(logs, evidence_without_a_log), policy)


def check_text(text: str, name: str, policy: Policy) -> Result:
    from clparse.inputs.fleets import told_apart

    return _check(told_apart(nodes_in(text, name)), policy)


def _check(nodes: Sequence[Node], policy: Policy) -> Result:
    from clparse.causes.reading import read_post

    if is_fleet(nodes):
        from clparse.policy.fleet_check import check_fleet

        return with_its_context(Outcome.of_fleet("check", check_fleet(nodes, policy), policy))
    chosen, evidence = read_post(nodes[0], policy.view)
    machines = list(map(policy.view, chosen))
    return with_its_context(Outcome("check", run_check(machines, policy, evidence), machines, policy.file))
