"""`diff`, where a side is this machine or a live snapshot."""

from collections.abc import Mapping
from dataclasses import replace

from clparse.api.caller import Caller
from clparse.api.live import options_of, probe, refuse_if_nothing_matches
from clparse.api.live_options import Live
from clparse.fleet.comparing import compare_reports
from clparse.live.limits import with_timeouts_excused
from clparse.live.options import Options
from clparse.live.privacy import PrivateNames
from clparse.live.selection import with_devices
from clparse.model import Report
from clparse.model.programs import OWN_KERNEL
from clparse.parse.files import LogFile
from clparse.policy import Policy
from clparse.render.views import Outcome


def diff_snapshots(
    old: Report, new: Report, policy: Policy, pairs: Mapping[int, int] | None, page: LogFile | None = None
) -> Outcome:
    """Compare two reports on this machine's real paths, and hide its private names in the outcome."""
    names = PrivateNames.of_this_machine([old, new])
    old, new = names.restore(old), names.restore(new)
    if old.environment and old.environment.timeout:
        new = with_timeouts_excused(new, old.environment.timeout)
    result = compare_reports(policy.view(old), policy.view(new), policy, pairs, page)
    reports = policy.view(names.hide(old)), policy.view(names.hide(new))
    return Outcome("diff", names.hide(result), reports, names.hide_in_path(policy.file), gate=policy.gate)


def diff_with_this_machine(
    baseline: Report, given: Live, policy: Policy, caller: Caller, pairs: Mapping[int, int] | None
) -> Outcome:
    """Read this machine as the baseline was read, and compare the two."""
    options = _options_like(baseline, options_of(given, policy, caller), caller)
    policy = replace(policy, kernels=options.kernels)
    now = probe(options, caller)
    chosen = with_devices(baseline, options.platforms, options.devices)
    if not chosen.devices:
        refuse_if_nothing_matches(options, now)
    if 0 < len(chosen.devices) <= len(now.devices):
        return diff_snapshots(chosen, now, policy, pairs)
    if options.is_filtered and chosen.devices:
        # A chosen device is gone or renamed, and only the list of all devices can tell which.
        others = {device.name for device in baseline.devices} - {device.name for device in chosen.devices}
        everything = probe(Options(validate=False, timeout=options.timeout), Caller())
        of_chosen = replace(policy, ignored_devices=[*policy.ignored_devices, *others])
        outcome = diff_snapshots(baseline, everything, of_chosen, None)
        if any(found.rule == "device-removed" and found.fails for found in outcome.result.findings):
            return outcome
    return diff_snapshots(baseline, now, policy, pairs)


def _options_like(baseline: Report, options: Options, caller: Caller) -> Options:
    """Add the checks and rates that the baseline has, and leave out checks if it has none to compare."""
    checks = _checks_of(baseline)
    has_rates = any(device.benchmark for device in baseline.devices)
    asks_for_checks = options.thorough or any(not prefix.startswith(OWN_KERNEL) for prefix in options.only)
    if asks_for_checks and not checks:
        caller.warn("the baseline holds no results of checks to compare with")
    if options.bench and not has_rates:
        caller.warn("the baseline holds no rates to compare with those of --bench")
    return replace(
        options,
        validate=options.validate and bool(checks or asks_for_checks),
        also=checks,
        bench=options.bench or has_rates,
    )


def _checks_of(baseline: Report) -> dict[str, list[str]]:
    """Return clparse's checks in a baseline, each with the cases that `--only` limited it to on every device."""
    outcomes = [each for device in baseline.devices for each in (device.validation or {}).items()]
    checks: dict[str, list[str]] = {}
    for name, outcome in outcomes:
        checks.setdefault(name, []).extend(outcome.selected or ())
    whole = {name: list[str]() for name, outcome in outcomes if outcome.selected is None}
    return {name: cases for name, cases in (checks | whole).items() if not name.startswith(OWN_KERNEL)}
