"""`clparse live`"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import Anonymous, LiveOptions, takes_live_options
from clparse.cli.output import CommandLine, check_target, has_colour, print_aside, print_pieces, warn, write_pieces
from clparse.model import Report
from clparse.model.facts import ReportFacts
from clparse.model.findings import SEVERITIES, Verdict, one_for_each_defect


@takes_live_options
def live(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the snapshot here. - is stdout.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace FILE even if a driver failed or a device is gone.")
    ] = False,
    is_anonymous: Anonymous = False,
    record_host: Annotated[
        bool, typer.Option("--record-host", help="Record the host's name and the time in the snapshot.")
    ] = False,
    config: options.Config = None,
    no_config: options.NoConfig = False,
    *,
    probing: LiveOptions,
) -> None:
    """Test this machine's drivers, and take a snapshot.

    It runs kernels to test what each device claims. A terminal gets a summary; a pipe or FILE gets the snapshot, as
    JSON.

    Exit status: 0 pass; 1 an advertised feature is wrong on ordinary inputs, a driver crashed or hung, or FILE was not
    replaced; 2 bad usage; 3 no device, or a short --timeout or a ulimit stopped a check.
    """
    from clparse.api.live import live as run
    from clparse.api.live import why_not_replace
    from clparse.model.document import write_document

    policy = options.policy_from(config, no_config)
    is_to_a_file = output is not None and str(output) != "-"
    if output:
        check_target(
            output, [policy.file, *map(str, probing.kernels or ()), *(str(each.path) for each in policy.kernels)]
        )
    caller = CommandLine()
    report = run(probing.as_input(), policy, caller, anonymous=is_anonymous, record_host=record_host)
    is_for_a_person = output is None and sys.stdout.isatty()
    why_kept = why_not_replace(output, report) if output and is_to_a_file and not force else None
    if not (is_for_a_person or why_kept):
        write_pieces(write_document([report]), output)
    # The summary names the faults itself, so each is said once either way.
    if report.devices and is_for_a_person:
        print_pieces([_summary(report, colour=has_colour())])
        warn("nothing was saved; -o FILE writes the snapshot, and -o - prints it")
    elif report.devices and is_to_a_file:
        print_aside(_summary(report))
    else:
        for fault in _faults(report):
            warn(fault)
    for driver in _skipped_drivers(report):
        warn(driver)
    if not (report.messages or report.devices):
        warn(_why_no_device(probing))
    if why_kept:
        warn(f"{output} was not replaced, since {why_kept}; --force replaces it")
    verdict = _verdict(report)
    caller.exit("fail" if why_kept and verdict == "pass" else verdict)


def _verdict(report: Report) -> Verdict:
    outcomes = [outcome for device in report.devices for outcome in (device.validation or {}).values()]
    if report.messages or any(outcome.broken for outcome in outcomes):
        return "fail"
    return "pass" if report.devices and not any(outcome.limit for outcome in outcomes) else "inconclusive"


def _summary(report: Report, *, colour: bool = False) -> str:
    from clparse.api.inputs import Reports
    from clparse.api.show import show
    from clparse.policy import Policy
    from clparse.render import render

    return render(show(Reports([report]), Policy(), CommandLine()), colour=colour)


def _faults(report: Report) -> Iterator[str]:
    """Yield a line for each crash, each defect, each check that was stopped, and each compiler error, worst first."""
    from clparse.check.validation import validation_findings
    from clparse.model.hardware.capabilities import build_error, builds_kernels

    yield from (message.text for message in report.messages)
    for device in ReportFacts(report).devices:
        if device.validation and builds_kernels(device) is False:
            yield f"{device.name}: a test kernel does not build: {build_error(device)}"
        findings = one_for_each_defect(validation_findings(device))
        for found in sorted(findings, key=lambda each: SEVERITIES.index(each.severity)):
            yield f"{device.name}: {found.message}"
            yield from (f"  and {detail.message}" for detail in found.details)


def _skipped_drivers(report: Report) -> list[str]:
    """Name the drivers that the loader passes over in silence, whose devices the report therefore lacks."""
    broken = ReportFacts(report).driver_faults
    return [f"{link.text.splitlines()[0]}; `clparse doctor` says more" for link in broken]


def _why_no_device(probing: LiveOptions) -> str:
    from clparse.live.machine import how_to_install_a_driver

    if probing.platforms or probing.devices:
        return "no device matches --platform and --device"
    return f"no OpenCL device; `clparse doctor` says why. If no driver is installed: {how_to_install_a_driver()}"
