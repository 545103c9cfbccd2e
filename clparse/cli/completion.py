"""`clparse completion`"""

from typing import Annotated, Literal

import typer
from typer._completion_classes import completion_init
from typer._completion_shared import get_completion_script

from clparse.cli.output import print_pieces

# A shell asks for words by running clparse with no command, which imports this. Other commands never do.
completion_init()


def completion(shell: Annotated[Literal["bash", "zsh", "fish"], typer.Argument(metavar="bash|zsh|fish")]) -> None:
    """Print a completion script for bash, zsh or fish."""
    print_pieces([get_completion_script(prog_name="clparse", complete_var="_CLPARSE_COMPLETE", shell=shell), "\n"])
