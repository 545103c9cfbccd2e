"""The command line: arguments, files and exit statuses.

Commands import what they need when they run, so that `--help` and `parse` load neither deepdiff nor pyopencl.
"""

from typing import Annotated

import typer

from clparse import __version__
from clparse.cli.check import check
from clparse.cli.diff import diff
from clparse.cli.live import live
from clparse.cli.matrix import matrix
from clparse.cli.output import warn
from clparse.cli.parse import parse, schema
from clparse.cli.show import explain, show
from clparse.errors import ClparseError

app = typer.Typer(
    rich_markup_mode=None,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (diff, parse, show, check, live, matrix, explain, schema):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _before_any_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Parse, diff and validate OpenCL device reports."""
    if version:
        typer.echo(f"clparse {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(2)


def run(arguments: list[str]) -> int:
    """The exit status. No failure of clparse's own may give 1, which means a regression."""
    try:
        return int(app(arguments, prog_name="clparse", standalone_mode=False) or 0)
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except ClparseError as error:
        warn(str(error))
    except typer.TyperException as error:
        warn(f"{' '.join(error.format_message().split())} (see --help)")
    except OSError as error:
        warn(f"{error.filename or 'system'}: {error.strerror}")
    except Exception as error:
        warn(f"internal error, please report it with the input: {error!r}"[:500])
    return 2
