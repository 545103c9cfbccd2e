"""`clparse live`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import Anonymous, LiveOptions, takes_live_options
from clparse.cli.output import check_target, print_aside, print_pieces, warn, write_pieces
from clparse.model import Report


@takes_live_options
def live(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the snapshot here. - is stdout.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace FILE even with a run that would make a worse baseline.")
    ] = False,
    is_anonymous: Anonymous = False,
    config: options.Config = None,
    no_config: options.NoConfig = False,
    *,
    probing: LiveOptions,
) -> None:
    """Read this machine's drivers, and test their claims with kernels.

    A terminal gets a summary; a pipe or a file gets the snapshot, as JSON.

    Exit status: 0, 1 an advertised feature failed or a driver crashed or hung, 2 bad usage, 3 no device.
    """
    from clparse.live.anonymity import anonymous
    from clparse.live.machine import how_to_install_a_driver
    from clparse.model.document import write_document

    policy = options.policy_from(config, no_config)
    if output:
        check_target(
            output, [policy.file, *map(str, probing.kernels or ()), *(str(each.path) for each in policy.kernels)]
        )
    report = probing.report(policy.kernels)
    report = anonymous(report) if is_anonymous else report
    is_for_a_person = output is None and sys.stdout.isatty()
    shortfall = _shortfall(report) if output and not force and _holds_something(output) else None
    if not (is_for_a_person or shortfall):
        write_pieces(write_document([report]), output)
    if report.devices and is_for_a_person:
        print_pieces([_summary(report)])
    elif report.devices and output and str(output) != "-":
        print_aside(_summary(report))
    problems = [message.text for message in report.messages] + [
        f"{device.name}: {name}: {line}"
        for device in report.devices
        for name, outcome in (device.validation or {}).items()
        if outcome.broken
        for line in [f"{outcome.status}: {outcome.detail}", *(outcome.program.errors[1:] if outcome.program else ())]
    ]
    for problem in (*problems, *_skipped_drivers(report)):
        warn(problem)
    if not (problems or report.devices):
        warn(
            "no device matches --platform and --device"
            if probing.is_filtered
            else f"no OpenCL device; `clparse doctor` says why. If none is installed: {how_to_install_a_driver()}"
        )
    if shortfall:
        warn(f"{output} is left as it was, since {shortfall}; --force replaces it")
    elif is_for_a_person and report.devices:
        warn("nothing was saved; -o FILE writes the snapshot, and -o - prints it")
    raise typer.Exit(1 if problems else 0 if report.devices else 3)


def _summary(report: Report) -> str:
    from clparse.render import render
    from clparse.render.overview import overview
    from clparse.trust.facts import Machine

    return render(overview([Machine(report)]), colour=True)


def _skipped_drivers(report: Report) -> list[str]:
    """The loader passes over these in silence, and so the report lacks their devices."""
    from clparse.trust.facts import Machine

    broken = [link for link in Machine(report).links if link.step in ("driver", "variable") and link.status == "fault"]
    return [f"{link.text.splitlines()[0]}; `clparse doctor` says more" for link in broken]


def _holds_something(path: Path) -> bool:
    return str(path) != "-" and path.is_file() and path.stat().st_size > 0


def _shortfall(report: Report) -> str | None:
    """Why this run would make a worse baseline than the one that is there."""
    outcomes = [outcome for device in report.devices for outcome in (device.validation or {}).values()]
    if report.messages or any(outcome.status in ("crash", "timeout") for outcome in outcomes):
        return "a driver crashed or hung"
    if any(outcome.program and outcome.program.errors for outcome in outcomes):
        return "one of your kernels does not build"
    return None if report.devices else "no device was found"
