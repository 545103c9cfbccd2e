"""`clparse doctor`"""

from typing import Annotated

from clparse.cli import options
from clparse.cli.live_options import Anonymous, Timeout
from clparse.cli.output import CommandLine, plan_outputs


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
    from clparse.api.check import doctor as run
    from clparse.policy import Policy

    outputs = plan_outputs("outcome", format_name, output, write or (), [])
    caller = CommandLine()
    outcome = run(Policy(), caller, timeout=timeout, anonymous=is_anonymous)
    outputs.write(outcome)
    caller.exit(outcome.result.verdict)
