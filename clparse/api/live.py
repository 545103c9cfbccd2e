"""`live`: reads this machine's drivers, for a snapshot or for another command."""

import platform
from dataclasses import replace
from datetime import UTC, datetime
from numbers import Real
from pathlib import Path

from clparse.api.arguments import expect, listed, path_of, paths_of
from clparse.api.caller import Caller
from clparse.api.live_options import Live
from clparse.api.parse import parse
from clparse.fleet.comparing import compare_reports
from clparse.fleet.nodes import reports_of
from clparse.live.options import LONGEST_TIMEOUT, Options
from clparse.live.privacy import PrivateNames, without_uuids
from clparse.live.probing import probe_machine
from clparse.live.user_kernels import kernel_files
from clparse.model import Report
from clparse.model.errors import ClparseError
from clparse.model.facts import Extent, ReportFacts
from clparse.model.properties.values import parse_size
from clparse.policy import Policy


def live(given: Live, policy: Policy, caller: Caller, *, anonymous: bool = False, record_host: bool = False) -> Report:
    """Take a snapshot of this machine that can be committed or posted."""
    if anonymous and record_host:
        raise ClparseError(f"{caller.option('anonymous')} and {caller.option('record_host')} contradict each other")
    real = probe(options_of(given, policy, caller), caller)
    report = PrivateNames.of_this_machine([real]).hide(without_uuids(real) if anonymous else real)
    if not (record_host and report.environment):
        return report
    time = datetime.now(UTC).isoformat(timespec="seconds")
    return replace(report, environment=replace(report.environment, host=platform.node(), time=time))


def options_of(given: Live, policy: Policy, caller: Caller) -> Options:
    """Check the user's options, and join them with the policy's kernels."""
    if not expect(given.timeout, "a timeout in seconds", Real) > 0:
        raise ClparseError(f"timeout={given.timeout}: expected seconds above 0")
    if not (allocation_cap := parse_size(str(given.max_allocation))):
        raise ClparseError(f"--max-allocation {given.max_allocation}: expected a size such as 1GiB")
    kernels = paths_of(given.kernels)
    if kernels and policy.kernels:
        caller.warn("--kernel replaces the policy's [[kernels]], so their files, options and runs are not used")
    return Options(
        validate=given.validate,
        thorough=given.thorough,
        only=list(map(str, listed(given.only))),
        kernels=kernel_files(kernels, policy.kernels, given.build_options),
        reproducers=None if given.reproducers is None else Path(path_of(given.reproducers)),
        bench=given.bench,
        allocation_cap=allocation_cap,
        timeout=float(min(given.timeout, LONGEST_TIMEOUT)),
        platforms=list(map(str, listed(given.platforms))),
        devices=list(map(str, listed(given.devices))),
    )


def probe(options: Options, caller: Caller) -> Report:
    """Read this machine. The report still holds private names: decide on it, then hide them."""
    try:
        with caller.progress() as show:
            report = probe_machine(options, show)
    except ClparseError as error:
        raise ClparseError(PrivateNames.of_this_machine([]).hide(str(error))) from None
    for note in PrivateNames.of_this_machine([report]).hide(ReportFacts(report).gaps):
        caller.warn(note)
    return report


def probe_chosen_devices(given: Live, policy: Policy, caller: Caller) -> Report:
    """Read this machine for `show` or `check`, and refuse options that choose no device."""
    options = options_of(given, policy, caller)
    report = probe(options, caller)
    refuse_if_nothing_matches(options, report)
    return report


def probe_properties(given: Live, policy: Policy, caller: Caller, *, test_kernel: bool) -> Report:
    """Read only this machine's properties. No check and no kernel of the user's is run, since none would be shown."""
    asked = options_of(given, policy, Caller())
    options = Options(
        queries_only=not test_kernel,
        validate=False,
        timeout=asked.timeout,
        platforms=asked.platforms,
        devices=asked.devices,
    )
    report = probe(options, caller)
    refuse_if_nothing_matches(options, report)
    return report


def refuse_if_nothing_matches(options: Options, report: Report) -> None:
    """Raise if the machine may have devices, and `--platform` or `--device` chose none of them."""
    if options.is_filtered and not (report.devices or ReportFacts(report).extent is Extent.WHOLE):
        raise ClparseError("no device matches --platform and --device")


def why_not_replace(path: Path, report: Report) -> str | None:
    """Say why a run would make a worse baseline than the file that is there, or return None."""
    if not (path.is_file() and path.stat().st_size):
        return None
    facts = ReportFacts(report)
    outcomes = [outcome for device in facts.devices for outcome in device.validation.values()]
    if any(outcome.limit for outcome in outcomes):
        return "a short --timeout or a ulimit stopped a check"
    if report.messages or any(outcome.status in ("crash", "timeout") for outcome in outcomes):
        return "a driver crashed or hung"
    if any(outcome.program and outcome.program.errors for outcome in outcomes):
        return "one of your kernels does not build"
    if not report.devices:
        return "no device was found"
    if facts.driver_faults:
        return "a registered driver does not work"
    return _lost_since(path, facts)


def _lost_since(path: Path, report: ReportFacts) -> str | None:
    """Name a device of the stored baseline that is gone or builds no kernel: its driver may load and yet be broken."""
    try:
        stored = ReportFacts(reports_of(parse(str(path), Caller())[1])[0])
    except ClparseError:
        return None  # the file is no baseline
    for found in compare_reports(stored, report, Policy()).findings:
        if found.rule == "device-removed":
            return f"it lists {found.device}, which is gone"
        if found.rule == "kernel-build-failed":
            return f"{found.device} no longer builds kernels"
    dropped = stored.own_kernels - report.own_kernels
    return f"it holds {min(dropped)}, which was not run this time" if dropped else None
