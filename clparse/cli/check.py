"""`clparse check`"""

from typing import Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import CommandLine, plan_outputs

Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="List every finding, and the facts found about the machine.")
]


@takes_live_options
def check(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE...", help="A log, a post, a snapshot or - for stdin; or a cluster's output, files or folder."
        ),
    ] = None,
    live: options.Live = False,
    require: options.Require = None,
    profiles: options.Profiles = None,
    format_name: Annotated[str, options.format_option("outcome")] = "text",
    output: options.Output = None,
    write: options.Write = None,
    fail_on: Annotated[
        options.Bar | None, typer.Option(help="The least severe finding that fails. Default: error.")
    ] = None,
    log: options.Log = None,
    verbose: Verbose = False,
    config: options.Config = None,
    no_config: options.NoConfig = False,
    *,
    probing: LiveOptions,
) -> None:
    """Diagnose a log, a bug report or a cluster.

    It names the cause of a broken set-up and its fix, and tests any requirements. With no FILE, it reads a pipe.

    Exit status: 0 no error, 1 an error or an unmet requirement, 2 bad input, 3 cannot tell.
    """
    from clparse.api.check import check as run

    policy = options.policy_from(config, no_config, require, profiles).overridden(check_fail_on=fail_on)
    files = options.or_a_pipe(files, live)
    inputs = [*options.every_file(files), policy.file, *(profiles or ())]
    outputs = plan_outputs("outcome", format_name, output, write or (), inputs)
    caller = CommandLine()
    outcome = run(options.files_or_live(files, live, probing), policy, caller, log=log)
    outputs.write(outcome._replace(verbose=verbose))
    caller.exit(outcome.result.verdict)
