"""`clparse doctor`"""

from typing import Annotated

from clparse.cli import options
from clparse.cli.check import Verbose
from clparse.cli.live_options import Anonymous, Timeout
from clparse.cli.output import CommandLine, plan_outputs


def doctor(
    require: options.Require = None,
    profiles: options.Profiles = None,
    format_name: Annotated[str, options.format_option("outcome")] = "text",
    output: options.Output = None,
    write: options.Write = None,
    timeout: Timeout = 20,
    is_anonymous: Anonymous = False,
    verbose: Verbose = False,
) -> None:
    """Find out why OpenCL does not work on this machine.

    It examines the GPUs, the device nodes, the loader and each driver, and changes nothing. With --profile or
    --require, it also says whether a device suits an application.

    Exit status: 0 no error, 1 an error, 2 bad usage, 3 cannot tell.
    """
    from clparse.api.check import doctor as run

    policy = options.policy_from(None, True, require, profiles)
    outputs = plan_outputs("outcome", format_name, output, write or (), profiles or [])
    caller = CommandLine()
    outcome = run(policy, caller, timeout=timeout, anonymous=is_anonymous)
    outputs.write(outcome._replace(verbose=verbose))
    caller.exit(outcome.result.verdict)
