"""The options of `live`, which every command with `--live` takes too."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from clparse.api.live_options import Live
from clparse.cli.output import warn
from clparse.model.errors import ClparseError

Anonymous = Annotated[
    bool, typer.Option("--anonymous", help="Leave out the devices' UUIDs, as well as your name and the host's.")
]
Timeout = Annotated[
    float,
    typer.Option(metavar="SECONDS", min=0.01, max=86400, help="How long a driver may take for one check or query."),
]


class LiveOptions(NamedTuple):
    """Each field is one option."""

    validate: Annotated[
        bool,
        typer.Option("--validate/--no-validate", help="Run clparse's checks on live devices. Your kernels always run."),
    ] = True
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Also run the slower live checks, which sweep the built-in functions.")
    ] = False
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHECK",
            help="Only the live checks with this prefix, or one built-in, such as sin or 'sin(float4)'. Repeatable.",
        ),
    ] = None
    kernels: Annotated[
        list[Path] | None,
        typer.Option(
            "--kernel",
            metavar="FILE",
            help="Build this .cl file or folder, in place of the policy's. Repeatable.",
        ),
    ] = None
    build_options: Annotated[
        str | None, typer.Option(metavar="OPTIONS", help="The compiler's options for your own kernels.")
    ] = None
    reproducers: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write a C program into this folder for each defect found."),
    ] = None
    bench: Annotated[bool, typer.Option("--bench", help="Also measure live GFLOPS and memory bandwidth.")] = False
    max_allocation: Annotated[
        str, typer.Option(metavar="SIZE", help="The largest buffer that a live check may allocate.")
    ] = "256MiB"
    timeout: Timeout = 60
    platforms: Annotated[
        list[str] | None, typer.Option("--platform", metavar="N|NAME", help="Only this live platform. Repeatable.")
    ] = None
    devices: Annotated[
        list[str] | None, typer.Option("--device", metavar="N|NAME", help="Only this live device. Repeatable.")
    ] = None

    def as_input(self) -> Live:
        """Return this machine, with these options, as a command's input."""
        return Live(**{name: value for name, value in self._asdict().items() if value is not None})


def takes_live_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of `LiveOptions` in place of the command's parameter `probing`."""
    shared = inspect.signature(LiveOptions).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "probing"]

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        probing = LiveOptions(**{name: arguments.pop(name) for name in shared})
        if probing != LiveOptions() and not arguments.get("live", True):
            if probing.kernels:
                raise ClparseError("--kernel needs --live: only this machine's drivers can build your kernels")
            warn("the options of live mode have no effect without --live")
        command(**arguments, probing=probing)

    parameters = [*own, *shared.values()]
    gathered.__dict__["__signature__"] = inspect.Signature(parameters)
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
