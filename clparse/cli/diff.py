"""`clparse diff`"""

import re
from typing import Annotated, Literal

import typer

from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import CommandLine, plan_outputs
from clparse.model.errors import ClparseError


@takes_live_options
def diff(
    old: Annotated[
        str,
        typer.Argument(metavar="OLD", help="The earlier log, snapshot or cluster output, or one file with both logs."),
    ],
    new: Annotated[str | None, typer.Argument(metavar="NEW", help="The later one. - is stdin.")] = None,
    live: options.Live = False,
    format_name: Annotated[str, options.format_option("outcome")] = "text",
    output: options.Output = None,
    write: options.Write = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List every improvement, change and loss.")] = False,
    fail_on: Annotated[
        options.Bar | None, typer.Option(help="The least severe regression that fails. Default: note, so any.")
    ] = None,
    gate: Annotated[
        Literal["all", "needs"] | None,
        typer.Option(
            help="What can fail: all regressions (the default), or only your needs: --require, --profile, --kernel."
        ),
    ] = None,
    tolerance: options.Tolerance = None,
    bench_tolerance: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", min=0, max=100, help="How far the rates of --bench may fall. Default: 30."),
    ] = None,
    require: options.Require = None,
    profiles: options.Profiles = None,
    pair: Annotated[
        list[str] | None,
        typer.Option(metavar="N=M", help="Compare old device N with new device M, as `show` numbers them."),
    ] = None,
    old_log: Annotated[
        str | None, typer.Option(metavar="N|NODE", help="Use OLD's log number N, from 1, or these of its nodes.")
    ] = None,
    new_log: Annotated[str | None, typer.Option(metavar="N|NODE", help="The same for the new side.")] = None,
    config: options.Config = None,
    no_config: options.NoConfig = False,
    *,
    probing: LiveOptions,
) -> None:
    """Compare two logs: what was lost, gained and changed.

    Exit status: 0 no regression, 1 regression, 2 bad input, 3 cannot tell.
    """
    from clparse.api.diff import diff as run
    from clparse.api.inputs import Files

    if live and new is not None:
        raise ClparseError("give NEW or --live, not both")
    if live and new_log is not None:
        raise ClparseError("--new-log picks a log in NEW, and --live reads none")
    if old == new == "-":
        raise ClparseError("stdin can be only one of OLD and NEW")
    policy = options.policy_from(config, no_config, require, profiles).overridden(
        gate=gate, fail_on=fail_on, tolerance=tolerance, bench_tolerance=bench_tolerance
    )
    inputs = [*options.every_file([old, new or ""]), policy.file, *(profiles or ())]
    outputs = plan_outputs("outcome", format_name, output, write or (), inputs)
    after = probing.as_input() if live else None if new is None else Files([new])
    caller, pairs = CommandLine(), dict(map(_parse_pair, pair or ()))
    outcome = run(Files([old]), after, policy, caller, pairs=pairs, old_log=old_log, new_log=new_log)
    outputs.write(outcome._replace(verbose=verbose))
    caller.exit(outcome.result.verdict)


def _parse_pair(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,6})[=:](\d{1,6})", text)):
        raise ClparseError(f"--pair {text}: expected two device numbers, such as 1=2")
    return int(found[1]), int(found[2])
