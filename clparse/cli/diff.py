"""`clparse diff`"""

import re
from dataclasses import replace
from typing import Annotated, Literal

import typer

from clparse.base.errors import ClparseError
from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import plan_outputs


@takes_live_options
def diff(
    old: Annotated[
        str, typer.Argument(metavar="OLD", help="The earlier log, snapshot or fleet, or a thread with both.")
    ],
    new: Annotated[str | None, typer.Argument(metavar="NEW", help="The later one. - is stdin.")] = None,
    live: options.Live = False,
    format_name: Annotated[str, options.format_option("outcome")] = "text",
    output: options.Output = None,
    write: options.Write = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List every improvement and change.")] = False,
    fail_on: Annotated[
        options.Bar | None, typer.Option(help="The least severe regression that fails. Default: note, so any.")
    ] = None,
    gate: Annotated[
        Literal["all", "needs"] | None,
        typer.Option(help="needs: only requirements and profiles can fail; other losses are listed. Default: all."),
    ] = None,
    tolerance: options.Tolerance = None,
    bench_tolerance: Annotated[
        float | None, typer.Option(metavar="PERCENT", min=0, max=100, help="The same for measured rates. Default: 30.")
    ] = None,
    require: options.Require = None,
    profiles: options.Profiles = None,
    pair: Annotated[
        list[str] | None,
        typer.Option(metavar="N=M", help="Compare old device N with new device M, as `show` numbers them."),
    ] = None,
    old_log: options.Log = None,
    new_log: options.Log = None,
    config: options.Config = None,
    no_config: options.NoConfig = False,
    *,
    probing: LiveOptions,
) -> None:
    """Name what NEW lost, gained and changed.

    Exit status: 0 no regression, 1 regression, 2 bad input, 3 cannot tell.
    """
    from clparse.cli.diff_sides import Sides
    from clparse.policy.gate import run_diff
    from clparse.render.views import Outcome

    if live and new is not None:
        raise ClparseError("give NEW or --live, not both")
    if old == new == "-":
        raise ClparseError("stdin can be only one of OLD and NEW")
    policy = options.policy_from(config, no_config, require, profiles, tolerance)
    policy = replace(policy, fail_on=fail_on or policy.fail_on, gate=gate or policy.gate)
    if bench_tolerance is not None:
        policy = replace(policy, tolerances=replace(policy.tolerances, benchmark=bench_tolerance))
    inputs = [*options.every_file([old, new or ""]), policy.file, *(profiles or ())]
    outputs = plan_outputs("outcome", format_name, output, write or (), inputs)
    by_hand = dict(map(_parse_pair, pair or ()))
    sides = Sides(old, new, old_log, new_log)
    if not live and (pairs := sides.node_pairs()):
        from clparse.policy.fleet_diff import diff_fleet

        fleet = diff_fleet(pairs, policy, by_hand)
        outputs.write(Outcome.of_fleet("diff", fleet, policy, verbose))
        raise typer.Exit(2 if sides.has_bad_input else options.EXIT_STATUS[fleet.result.verdict])
    around = None
    if live:
        before, after = probing.beside(sides.baseline(), policy.kernels)
    else:
        before, after, around = sides.two_reports()
    machines = policy.view(before), policy.view(after)
    result = run_diff(*machines, policy, by_hand, around)
    outputs.write(Outcome("diff", result, machines, policy.file, verbose, policy.gate))
    raise typer.Exit(2 if sides.has_bad_input else options.EXIT_STATUS[result.verdict])


def _parse_pair(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,6})[=:](\d{1,6})", text)):
        raise ClparseError(f"--pair {text}: expected two device numbers, such as 1=2")
    return int(found[1]), int(found[2])
