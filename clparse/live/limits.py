"""Marks the checks that the user's own limits may have stopped, so that the driver is not blamed for them."""

from collections.abc import Callable
from dataclasses import replace

from clparse.live.shortages import tight_limit
from clparse.model import Device, Report, Validation, map_devices


def with_timeouts_excused(report: Report, fair_seconds: float) -> Report:
    """Mark the checks that timed out, if the run allowed less than `fair_seconds` for a step."""
    allowed = report.environment and report.environment.timeout
    if not allowed or allowed >= fair_seconds:
        return report
    return _marked(report, f"--timeout {allowed:g}", lambda outcome: outcome.status == "timeout")


def with_ulimit_excused(report: Report) -> Report:
    """Mark the checks that gave no result under a tight `ulimit`. A wrong result still counts."""

    def gave_no_result(outcome: Validation) -> bool:
        return outcome.status in ("crash", "timeout") or (outcome.status == "fail" and outcome.error is not None)

    limit = tight_limit()
    return _marked(report, limit, gave_no_result) if limit else report


def _marked(report: Report, limit: str, may_be_stopped: Callable[[Validation], bool]) -> Report:
    def mark(device: Device) -> Device:
        if not device.validation:
            return device
        validation = {
            name: replace(outcome, limit=limit) if may_be_stopped(outcome) else outcome
            for name, outcome in device.validation.items()
        }
        return replace(device, validation=validation)

    return map_devices(report, mark)
