"""`clparse show` and `clparse explain`"""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from clparse.cli import options
from clparse.cli.live_options import LiveOptions, takes_live_options
from clparse.cli.output import plan_outputs, print_pieces

if TYPE_CHECKING:
    from clparse.inputs.nodes import Node
    from clparse.render.views import Overview
    from clparse.show.fleet import Describe


def _property_names() -> list[str]:
    from clparse.properties import PROPERTIES

    return list(PROPERTIES)


def _explained_names() -> list[str]:
    from clparse.show.explain import explained_names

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
    from clparse.inputs import is_fleet, reports_of
    from clparse.inputs.choice import choose_each
    from clparse.properties import canonical_name
    from clparse.render.overview import overview
    from clparse.render.views import Overview
    from clparse.show.summary import list_properties, summarise
    from clparse.trust.facts import Machine

    paths = [] if file is None else [file]
    outputs = plan_outputs("summaries", format_name, output, (), options.every_file(paths))
    wanted = [canonical_name(name) for name in names or ()]
    describe = partial(list_properties, names=wanted) if everything or wanted else summarise
    kernels = options.policy_from(config, no_config).kernels if live else ()
    if report := options.live_report(bool(paths), live, probing, kernels):
        reports = [report]
    else:
        nodes, unreadable = options.chosen_nodes(paths, log, "--log")
        if is_fleet(nodes):
            outputs.write(_fleet_overview(nodes, describe))
            raise typer.Exit(2 if unreadable else 0)
        reports = choose_each(reports_of(nodes), nodes[0].file, nodes[0].log)
        options.mention_passed_over(nodes[0], reports, "--log N")
    machines = [Machine(report) for report in reports]
    outputs.write(Overview(describe(machines), [], machines) if everything or wanted else overview(machines))


def _fleet_overview(nodes: list["Node"], describe: "Describe") -> "Overview":
    from clparse.fleet.grouping import grouped_findings
    from clparse.render.views import Overview
    from clparse.show.fleet import grouped_devices, summarise_nodes

    devices, faults = summarise_nodes(nodes, describe)
    return Overview(grouped_devices(devices), grouped_findings(faults), [], by_node=(devices, faults))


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
    from clparse.render.terminal import Screen
    from clparse.show import explain as explanations

    screen = Screen()
    for index, (title, rows) in enumerate(explanations.explain(name) if name else explanations.rule_index()):
        if index:
            screen.add()
        screen.add(title, bold=True)
        screen.rows(rows)
    print_pieces([str(screen)])
