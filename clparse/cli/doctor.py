"""`clparse doctor`"""

from typing import Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import Anonymous, LiveOptions, Timeout
from clparse.cli.output import plan_outputs


def doctor(
    format_name: Annotated[str, options.format_option("outcome")] = "text",
    output: options.Output = None,
    write: options.Write = None,
    timeout: Timeout = 20,
    is_anonymous: Anonymous = False,
) -> None:
    """Examine this machine's OpenCL set-up link by link, and name the cause of what is broken. It changes nothing.

    Exit status: 0 no error, 1 an error, 2 bad usage, 3 cannot tell.
    """
    from clparse.live.anonymity import anonymous
    from clparse.policy import Policy
    from clparse.policy.gate import run_check
    from clparse.render.views import Outcome
    from clparse.trust.facts import Machine

    outputs = plan_outputs("outcome", format_name, output, write or (), [])
    report = LiveOptions(validate=False, timeout=timeout).report()
    machines = [Machine(anonymous(report) if is_anonymous else report)]
    result = run_check(machines, Policy())
    outputs.write(Outcome("doctor", result, machines))
    raise typer.Exit(options.EXIT_STATUS[result.verdict])
