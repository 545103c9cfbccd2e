"""The command line: arguments, files and exit statuses.

Commands import what they need when they run, so that `--help` and `parse` load neither deepdiff nor pyopencl.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from clparse import __version__
from clparse.cli.output import warn
from clparse.model.errors import ClparseError

# Each command, and the module that holds it.
COMMANDS = {
    "diff": "diff",
    "parse": "parse",
    "show": "show",
    "check": "check",
    "doctor": "doctor",
    "live": "live",
    "matrix": "matrix",
    "explain": "show",
    "schema": "parse",
    "completion": "completion",
}


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Build the typer application. Only the commands that are named are imported."""
    app = typer.Typer(
        rich_markup_mode=None,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_before_any_command)
    for name in names:
        # An error code such as -1001 is an argument, and no option.
        app.command(context_settings={"ignore_unknown_options": name == "explain"})(
            getattr(import_module(f"clparse.cli.{COMMANDS[name]}"), name)
        )
    return app


def _before_any_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Compare OpenCL drivers, diagnose broken set-ups, and read any clinfo log."""
    if version:
        typer.echo(f"clparse {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(2)


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status. Bad input or usage is 2, with a message."""
    try:
        app = build_app(COMMANDS.keys() & arguments[:1] or COMMANDS)
        return int(app(arguments, prog_name="clparse", standalone_mode=False) or 0)
    except typer.Abort:
        return 130
    except ClparseError as error:
        warn(str(error))
    except typer.TyperException as error:
        warn(f"{' '.join(error.format_message().split())} (see --help)")
    except OSError as error:
        warn(f"{error.filename or 'system'}: {error.strerror}")
    return 2
