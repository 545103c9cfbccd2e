"""`clparse check`"""

from dataclasses import replace
from typing import Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import plan_outputs


@takes_live_options
def check(
    file: options.File = None,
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
    """Diagnose a log or a whole bug report: name the cause and the fix, and test requirements.

    Exit status: 0 no error, 1 an error or an unmet requirement, 2 bad input, 3 cannot tell.
    """
    from clparse.base.text_files import display_name, read_text
    from clparse.causes.reading import read_post
    from clparse.policy.gate import run_check
    from clparse.render.views import Outcome

    policy = options.policy_from(config, no_config, require, profiles)
    outputs = plan_outputs("outcome", format_name, output, write or (), [file or "", policy.file, *(profiles or ())])
    if file is None or live:
        chosen = options.subject_reports(file, log, live, probing, policy.kernels)
        evidence = None
    else:
        reports, chosen, evidence = read_post(read_text(file), display_name(file), policy.view, log)
        options.mention_passed_over(reports, chosen, log, "--log N")
    machines = [policy.view(report) for report in chosen]
    result = run_check(machines, replace(policy, check_fail_on=fail_on or policy.check_fail_on), evidence)
    outputs.write(Outcome("check", result, machines, policy.file))
    raise typer.Exit(options.EXIT_STATUS[result.verdict])
