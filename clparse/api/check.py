"""`check` and `doctor`: diagnose a log, a post, a fleet or this machine."""

from collections.abc import Sequence
from dataclasses import replace

from clparse.api.caller import Caller
from clparse.api.inputs import Input, mention_passed_over, read
from clparse.api.live_options import Live
from clparse.causes.describe import describe
from clparse.causes.reading import Reading, read_post, read_reports, read_without_a_log
from clparse.causes.triage import Triage
from clparse.check.diagnosis import diagnose_report, disagreement
from clparse.check.rules import RULES
from clparse.fleet.node_findings import node_faults
from clparse.fleet.nodes import Node, is_fleet, map_nodes
from clparse.fleet.picking import pick
from clparse.fleet.progress import Show, show_nothing, with_progress
from clparse.fleet.results import FleetResult, join_results, result_for
from clparse.model import Report, Source
from clparse.model.facts import ReportFacts
from clparse.model.findings import Result
from clparse.model.host_names import fold
from clparse.policy import Policy
from clparse.policy.diagnosis import judge_diagnosis
from clparse.policy.verdicts import decide
from clparse.render.views import Outcome


def check(given: Input | Live, policy: Policy, caller: Caller, *, log: str | None = None) -> Outcome:
    """Name the faults and their causes, and test the policy's requirements."""
    if isinstance(given, Live):
        from clparse.api.live import probe_chosen_devices

        return _check_this_machine("check", probe_chosen_devices(given, policy, caller), policy)
    nodes = read(given, caller, is_a_gate=True, shows_a_fault=lambda node: read_without_a_log(node.log_file))
    nodes = pick(nodes, log, caller.option("log"))
    if is_fleet(nodes):
        with caller.progress() as show:
            return Outcome.of_fleet("check", check_fleet(nodes, policy, show), policy)
    chosen, reading = read_post(nodes[0].log_file, policy.view)
    mention_passed_over(nodes[0], chosen, caller.option("log", "N"), caller)
    reports = [policy.view(report) for report in chosen]
    result = check_reports(reports, policy, reading)
    return Outcome("check", result, reports, policy.file, machine=describe(reading.system))


def doctor(policy: Policy, caller: Caller, *, timeout: float, anonymous: bool = False) -> Outcome:
    """Examine this machine's set-up link by link, without the validation kernels."""
    from clparse.api.live import options_of, probe

    report = probe(options_of(Live(validate=False, timeout=timeout), Policy(), caller), caller)
    return _check_this_machine("doctor", report, policy, anonymous)


def _check_this_machine(command: str, report: Report, policy: Policy, anonymous: bool = False) -> Outcome:
    """Diagnose the real report, and only then hide what is private."""
    from clparse.live.privacy import PrivateNames, without_uuids

    reports = [policy.view(report)]
    reading = read_reports(reports)
    result, machine = check_reports(reports, policy, reading), describe(reading.system)
    if anonymous:
        result, report, machine = without_uuids(result), without_uuids(report), without_uuids(machine)
    names = PrivateNames.of_this_machine([report])
    shown, file = policy.view(names.hide(report)), names.hide_in_path(policy.file)
    return Outcome(command, names.hide(result), [shown], file, machine=names.hide(machine))


def check_reports(reports: Sequence[ReportFacts], policy: Policy, reading: Reading | None = None) -> Result:
    """Diagnose the logs of one page, and judge them. Without a `reading` of the page, they are all that there is."""
    triage = Triage(reading or read_reports(reports))
    reports = [report for report in reports if not triage.is_cured(report)]
    findings = []
    if any(report.devices for report in reports):
        # A lone "0 platforms" may be a quotation, where another log shows a device.
        findings = [disagreement(report) for report in reports if not report.platforms and not report.aborted]
        reports = [report for report in reports if report.platforms or report.aborted]
    findings += [found for report in reports for found in diagnose_report(report)]
    findings = triage.with_the_post(findings)
    result = judge_diagnosis(findings, reports, policy)
    return replace(result, causes=triage.causes, next=triage.next_steps(findings))


def check_fleet(nodes: Sequence[Node], policy: Policy, show: Show = show_nothing) -> FleetResult:
    """Diagnose each node by its own lines, and join the results."""

    def key(node: Node) -> tuple[object, ...]:
        return node.output, node.log, bool(node.lost)

    results: dict[str, Result] = {}
    sources: list[Source] = []
    in_turn = with_progress(nodes, "checking node", show)
    for node, (result, reports) in map_nodes(in_turn, lambda node: _check_node(node, policy), key):
        results[node.name] = result_for(result, node)
        if faults := node_faults(node, reports):
            results[node.name] = join_results([decide(faults, policy, policy.check_fail_on, RULES), results[node.name]])
        sources += [node.source(report.source) for report in reports]
    verdicts = {name: result.verdict for name, result in results.items()}
    unexplained = fold(name for name, result in results.items() if result.next)
    return FleetResult(join_results(list(results.values())), verdicts, sources, [], unexplained)


def _check_node(node: Node, policy: Policy) -> tuple[Result, list[ReportFacts]]:
    if node.lost:
        # It shows no device that could meet a requirement, but its error may show a cause.
        reading = read_without_a_log(node.log_file)
        bare = replace(policy, profiles=())
        return check_reports([], bare, reading) if reading else judge_diagnosis([], [], bare), []
    chosen, reading = read_post(node.log_file, policy.view)
    reports = [policy.view(report) for report in chosen]
    return check_reports(reports, policy, reading), reports
