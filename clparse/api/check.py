"""`check` and `doctor`: diagnose a log, a post, a fleet or this machine."""

from clparse.api.caller import Caller
from clparse.api.inputs import Input, mention_passed_over, read
from clparse.api.live_options import Live
from clparse.causes.reading import evidence_without_a_log, read_post
from clparse.inputs import is_fleet
from clparse.inputs.picking import pick
from clparse.model import Report
from clparse.policy import Policy
from clparse.policy.gate import run_check
from clparse.render.views import Outcome


def check(given: Input | Live, policy: Policy, caller: Caller, *, log: str | None = None) -> Outcome:
    """Name the faults and their causes, and test the policy's requirements."""
    if isinstance(given, Live):
        from clparse.api.live import probe_chosen_devices

        return _check_this_machine("check", probe_chosen_devices(given, policy, caller), policy)
    nodes = read(given, caller, is_a_gate=True, shows_a_fault=evidence_without_a_log)
    nodes = pick(nodes, log, caller.option("log"))
    if is_fleet(nodes):
        from clparse.policy.fleet_check import check_fleet

        return Outcome.of_fleet("check", check_fleet(nodes, policy), policy)
    chosen, evidence = read_post(nodes[0], policy.view)
    mention_passed_over(nodes[0], chosen, caller.option("log", "N"), caller)
    machines = [policy.view(report) for report in chosen]
    return Outcome("check", run_check(machines, policy, evidence), machines, policy.file)


def doctor(policy: Policy, caller: Caller, *, timeout: float, anonymous: bool = False) -> Outcome:
    """Examine this machine's set-up link by link, without the validation kernels."""
    from clparse.api.live import options_of, probe

    report = probe(options_of(Live(validate=False, timeout=timeout), Policy()), caller)
    return _check_this_machine("doctor", report, policy, anonymous)


def _check_this_machine(command: str, report: Report, policy: Policy, anonymous: bool = False) -> Outcome:
    """Diagnose the real report, and only then hide what is private."""
    from clparse.live.privacy import PrivateNames, without_uuids

    result = run_check([policy.view(report)], policy)
    if anonymous:
        result, report = without_uuids(result), without_uuids(report)
    names = PrivateNames.of_this_machine([report])
    return Outcome(command, names.hide(result), [policy.view(names.hide(report))], names.hide_in_path(policy.file))
