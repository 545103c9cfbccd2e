"""`clparse check`"""

from dataclasses import replace
from typing import Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import plan_outputs


@takes_live_options
def check(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE...", help="A log, a post, a snapshot or - for stdin; or a fleet's output, files or folder."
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
    config: options.Config = None,
    no_config: options.NoConfig = False,
    *,
    probing: LiveOptions,
) -> None:
    """Diagnose a log, a bug report or a fleet: name the cause and the fix, and test requirements.

    Exit status: 0 no error, 1 an error or an unmet requirement, 2 bad input, 3 cannot tell.
    """
    from clparse.causes.reading import evidence_without_a_log, read_post
    from clparse.inputs import is_fleet
    from clparse.policy.gate import run_check
    from clparse.render.views import Outcome

    policy = options.policy_from(config, no_config, require, profiles)
    policy = replace(policy, check_fail_on=fail_on or policy.check_fail_on)
    inputs = [*options.every_file(files or ()), policy.file, *(profiles or ())]
    outputs = plan_outputs("outcome", format_name, output, write or (), inputs)
    if report := options.live_report(bool(files), live, probing, policy.kernels):
        chosen, evidence = [report], None
    else:
        nodes, unreadable = options.chosen_nodes(files or (), log, "--log", evidence_without_a_log, is_a_gate=True)
        if is_fleet(nodes):
            from clparse.policy.fleet_check import check_fleet

            fleet = check_fleet(nodes, policy)
            outputs.write(Outcome.of_fleet("check", fleet, policy))
            raise typer.Exit(2 if unreadable else options.EXIT_STATUS[fleet.result.verdict])
        chosen, evidence = read_post(nodes[0], policy.view)
        options.mention_passed_over(nodes[0], chosen, "--log N")
    machines = [policy.view(report) for report in chosen]
    result = run_check(machines, policy, evidence)
    outputs.write(Outcome("check", result, machines, policy.file))
    raise typer.Exit(options.EXIT_STATUS[result.verdict])
