"""The options of `live`, which every command with `--live` takes too."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

import typer

from clparse.base.errors import ClparseError
from clparse.cli.output import progress, warn
from clparse.model import Report

Anonymous = Annotated[
    bool, typer.Option("--anonymous", help="Leave out the host's name, the user's name and UUIDs, for posting.")
]
Timeout = Annotated[
    float, typer.Option(metavar="SECONDS", min=0.01, max=86400, help="How long a live driver may take over one step.")
]


@dataclass(frozen=True, kw_only=True)
class LiveOptions:
    """Each field is one option."""

    validate: Annotated[
        bool, typer.Option("--validate/--no-validate", help="Run the validation kernels on live devices.")
    ] = True
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Also run the slower live checks, which sweep the built-in functions.")
    ] = False
    only: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Only the live checks whose ids start so. Repeatable.")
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

    @property
    def is_filtered(self) -> bool:
        return bool(self.platforms or self.devices)

    def report(self) -> Report:
        from clparse.live import Options, probe_machine
        from clparse.properties.values import parse_size
        from clparse.trust.facts import Machine

        if not (cap := parse_size(self.max_allocation)):
            raise ClparseError(f"--max-allocation {self.max_allocation}: expected a size such as 1GiB")
        options = Options(
            validate=self.validate,
            thorough=self.thorough,
            only=self.only or (),
            bench=self.bench,
            allocation_cap=cap,
            timeout=self.timeout,
            platforms=self.platforms or (),
            devices=self.devices or (),
        )
        with progress() as show:
            report = probe_machine(options, show)
        for note in Machine(report).gaps:
            warn(note)
        return report


def takes_live_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer the fields of `LiveOptions` in place of the command's parameter `probing`."""
    shared = inspect.signature(LiveOptions).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "probing"]

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        probing = LiveOptions(**{name: arguments.pop(name) for name in shared})
        if probing != LiveOptions() and not arguments.get("live", True):
            warn("the options of live mode have no effect without --live")
        command(**arguments, probing=probing)

    parameters = [*own, *shared.values()]
    gathered.__dict__["__signature__"] = inspect.Signature(parameters)
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
