"""`clparse show` and `clparse explain`"""

from typing import TYPE_CHECKING, Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import CommandLine, has_colour, plan_outputs, print_pieces, warn
from clparse.model.errors import ClparseError

if TYPE_CHECKING:
    from clparse.render.overview import Overview


def _property_names() -> list[str]:
    from clparse.check.subjects import DERIVED
    from clparse.model.properties import PROPERTIES

    return [*PROPERTIES, *DERIVED]


def _explained_names() -> list[str]:
    from clparse.api.explain import explained_names

    return explained_names()


@takes_live_options
def show(
    file: options.File = None,
    live: options.Live = False,
    everything: Annotated[bool, typer.Option("--all", "-a", help="List every property.")] = False,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--property",
            "-p",
            metavar="NAME",
            help="List this property, by any name that --require takes. Repeatable.",
            autocompletion=_property_names,
        ),
    ] = None,
    format_name: Annotated[str, options.format_option("values")] = "text",
    output: options.Output = None,
    log: options.Log = None,
    config: options.Config = None,
    no_config: options.NoConfig = False,
    *,
    probing: LiveOptions,
) -> None:
    """Summarise each device, or print its properties.

    The summary has the driver, cores, memory, doubles, images and faults. With --property and --format value, it prints
    bare values, a line for each device. The exit status is then 3 if one is unknown.
    """
    from clparse.api.show import show as run
    from clparse.policy import Policy

    if format_name == "value" and not names:
        raise ClparseError("--format value needs --property NAME")
    paths = options.or_a_pipe([] if file is None else [file], live)
    outputs = plan_outputs("values", format_name, output, (), options.every_file(paths))
    policy = options.policy_from(config, no_config) if live else Policy()
    given, caller = options.files_or_live(paths, live, probing), CommandLine()
    overview = run(given, policy, caller, log=log, properties=names or (), everything=everything)
    outputs.write(overview)
    gaps = _gaps_in_values(overview) if format_name == "value" else []
    for gap in gaps:
        warn(gap)
    caller.exit("inconclusive" if gaps else "pass")


def _gaps_in_values(overview: "Overview") -> list[str]:
    """Say why a bare value is empty, or a line is missing."""
    gaps = [
        f"{device.name}: {name} is {device.rows[name]}"
        for device in overview.devices
        for name, value in (device.values or {}).items()
        if value is None
    ]
    return [*gaps, *overview.missing]


def explain(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME",
            help="A rule, a cause, a check, an error code, an extension, a property or a profile. "
            "Without it, lists the rules, causes and checks.",
            autocompletion=_explained_names,
        ),
    ] = None,
) -> None:
    """Explain a rule, a cause, an error code or another name."""
    from clparse.api import explain as explanations
    from clparse.render.terminal import Screen

    screen = Screen()
    for index, (title, rows) in enumerate(explanations.explain(name) if name else explanations.rule_index()):
        if index:
            screen.add()
        screen.add(title, bold=True)
        screen.rows(rows)
    print_pieces([screen.coloured() if has_colour() else str(screen)])
