"""`clparse matrix`"""

from pathlib import Path
from typing import Annotated

import typer

from clparse.cli import options
from clparse.cli.output import CommandLine, check_target, plan_outputs, warn, write_pieces


def matrix(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="Logs, snapshots, folders of them, or what pdsh, clush or Ansible printed."
        ),
    ],
    history: Annotated[
        bool,
        typer.Option("--history", help="The logs are one machine's, oldest first: show what each lost and gained."),
    ] = False,
    everything: Annotated[bool, typer.Option("--all", "-a", help="Also list what does not differ.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if a node differs or is lost.")] = False,
    write_profile: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what all nodes offer, as a profile for check --profile.")
    ] = None,
    format_name: Annotated[str, options.format_option("matrix")] = "text",
    output: options.Output = None,
    write: options.Write = None,
    tolerance: options.Tolerance = None,
    config: options.Config = None,
    no_config: options.NoConfig = False,
) -> None:
    """Compare many machines, and find the odd ones out.

    Exit status: 0, or 2 if a file cannot be read; the others are still compared. With --strict, 1 if a node differs or
    is lost, and 3 if one shows too little to tell or none has a device.
    """
    from clparse.api.inputs import Files
    from clparse.api.matrix import matrix as run
    from clparse.matrix.common import common_profile
    from clparse.model.host_names import fold

    files = options.every_file(paths)
    policy = options.policy_from(config, no_config).overridden(tolerance=tolerance)
    outputs = plan_outputs("matrix", format_name, output, write or (), [*files, policy.file])
    if write_profile:
        check_target(write_profile, [*files, policy.file])
    caller = CommandLine()
    result, nodes = run(Files(paths), policy, caller, history=history, everything=everything, is_a_gate=strict)
    outputs.write(result)
    if write_profile:
        write_pieces([common_profile(nodes, policy)], write_profile)
        if lost := [node.name for node in nodes if node.lost]:
            warn(f"{write_profile} leaves out {fold(lost)}, which gave no log")
    caller.exit(result.verdict if strict else "pass")
