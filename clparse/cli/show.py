"""`clparse show` and `clparse explain`"""

from typing import Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import CommandLine, has_colour, plan_outputs, print_pieces


def _property_names() -> list[str]:
    from clparse.model.properties import PROPERTIES

    return list(PROPERTIES)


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
            "--property", "-p", metavar="NAME", help="List this property. Repeatable.", autocompletion=_property_names
        ),
    ] = None,
    format_name: Annotated[str, options.format_option("summaries")] = "text",
    output: options.Output = None,
    log: options.Log = None,
    config: options.Config = None,
    no_config: options.NoConfig = False,
    *,
    probing: LiveOptions,
) -> None:
    """Summarise each device: driver, cores, memory, doubles, images and faults."""
    from clparse.api.show import show as run
    from clparse.policy import Policy

    paths = [] if file is None else [file]
    outputs = plan_outputs("summaries", format_name, output, (), options.every_file(paths))
    policy = options.policy_from(config, no_config) if live else Policy()
    given, caller = options.files_or_live(paths, live, probing), CommandLine()
    outputs.write(run(given, policy, caller, log=log, properties=names or (), everything=everything))
    caller.exit()


def explain(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME",
            help="A rule, a cause, an error code, an extension, a property or a profile. Without it, lists the rules.",
            autocompletion=_explained_names,
        ),
    ] = None,
) -> None:
    """Say what a rule, a cause, an OpenCL error, an extension, a property or a profile means, and what to do."""
    from clparse.api import explain as explanations
    from clparse.render.terminal import Screen

    screen = Screen()
    for index, (title, rows) in enumerate(explanations.explain(name) if name else explanations.rule_index()):
        if index:
            screen.add()
        screen.add(title, bold=True)
        screen.rows(rows)
    print_pieces([screen.coloured() if has_colour() else str(screen)])
