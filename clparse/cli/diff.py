"""`clparse diff`"""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from clparse.base.errors import ClparseError
from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import plan_outputs, warn
from clparse.model import Report

if TYPE_CHECKING:
    from clparse.inputs import Input


@takes_live_options
def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The earlier log or snapshot, or a thread with both logs.")],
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
    from clparse.inputs import read_input
    from clparse.inputs.choice import choose_two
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
    inputs = [old, new or "", policy.file, *(profiles or ())]
    outputs = plan_outputs("outcome", format_name, output, write or (), inputs)
    by_hand = dict(map(_parse_pair, pair or ()))
    around = None
    if live:
        before, _ = _one_report(old, old_log, "--old-log N")
        before, after = probing.beside(before, policy.kernels)
    elif new is None:
        around = read_input(old)
        before, after = choose_two(around.reports, around.name, old_log, new_log)
        if old_log is None:
            warn("the first log is taken as the old one; --old-log N --new-log N choose otherwise")
    else:
        before, _ = _one_report(old, old_log, "--old-log N")
        after, around = _one_report(new, new_log, "--new-log N")
    machines = policy.view(before), policy.view(after)
    result = run_diff(*machines, policy, by_hand, around)
    outputs.write(Outcome("diff", result, machines, policy.file, verbose, policy.gate))
    raise typer.Exit(options.EXIT_STATUS[result.verdict])


def _one_report(file: str, number: int | None, option: str) -> tuple[Report, "Input"]:
    from clparse.inputs import read_input
    from clparse.inputs.choice import choose_one

    source = read_input(file)
    chosen = choose_one(source.reports, source.name, number, option)
    options.mention_passed_over(source.reports, [chosen], number, option)
    if chosen.environment:
        # Every live snapshot records the same name.
        chosen = replace(chosen, source=replace(chosen.source, name=source.name))
    return chosen, source


def _parse_pair(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,6})[=:](\d{1,6})", text)):
        raise ClparseError(f"--pair {text}: expected two device numbers, such as 1=2")
    return int(found[1]), int(found[2])
