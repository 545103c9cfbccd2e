"""`clparse live`"""

from typing import Annotated

import typer

from clparse.base.errors import ClparseError
from clparse.cli import options
from clparse.cli.output import check_target, warn, write_pieces


def live(
    output: options.Output = None,
    validate: options.Validate = True,
    only: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Only the checks whose ids start so. Repeatable.")
    ] = None,
    bench: Annotated[bool, typer.Option("--bench", help="Also measure GFLOPS and memory bandwidth.")] = False,
    max_allocation: Annotated[
        str, typer.Option(metavar="SIZE", help="The largest buffer that a check may allocate.")
    ] = "256MiB",
    timeout: options.Timeout = 60,
    platforms: options.Platforms = None,
    devices: options.Devices = None,
) -> None:
    """Read this machine's drivers, and test their claims with kernels.

    Exit status: 0, 1 an advertised feature failed or a driver crashed or hung, 2 bad usage, 3 no device.
    """
    from clparse.live.machine import how_to_install_a_driver
    from clparse.model.document import write_document
    from clparse.properties.values import parse_size

    if not (cap := parse_size(max_allocation)):
        raise ClparseError(f"--max-allocation {max_allocation}: expected a size such as 1GiB")
    if output:
        check_target(output, ())
    report = options.live_report(
        validate=validate,
        only=only,
        bench=bench,
        allocation_cap=cap,
        timeout=timeout,
        platforms=platforms,
        devices=devices,
    )
    if report.devices or not (output and output.is_file()):
        write_pieces(write_document([report]), output)
    else:
        warn(f"{output} is left as it was")
    problems = [message.text for message in report.messages] + [
        f"{device.name}: {name}: {outcome.status}: {outcome.detail}"
        for device in report.devices
        for name, outcome in (device.validation or {}).items()
        if outcome.broken
    ]
    for problem in problems:
        warn(problem)
    if not (problems or report.devices):
        warn(
            "no device matches --platform and --device"
            if platforms or devices
            else f"no OpenCL device; {how_to_install_a_driver()}"
        )
    raise typer.Exit(1 if problems else 0 if report.devices else 3)
