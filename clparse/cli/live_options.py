"""The options of `live`, which every command with `--live` takes too."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from clparse.base.errors import ClparseError
from clparse.base.records import record
from clparse.cli.output import progress, warn
from clparse.model import Report
from clparse.model.programs import OWN_KERNEL

if TYPE_CHECKING:
    from clparse.user_kernels import KernelFile

Anonymous = Annotated[
    bool, typer.Option("--anonymous", help="Leave out the host's name, the user's name and UUIDs, for posting.")
]
Timeout = Annotated[
    float, typer.Option(metavar="SECONDS", min=0.01, max=86400, help="How long a live driver may take over one step.")
]


@record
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
    kernels: Annotated[
        list[Path] | None,
        typer.Option(
            "--kernel", metavar="FILE", help="Build your own .cl file, or a folder's, on live devices. Repeatable."
        ),
    ] = None
    build_options: Annotated[
        str | None, typer.Option(metavar="OPTIONS", help="The compiler's options for your own kernels.")
    ] = None
    reproducers: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write each failed live check there, as a C program.")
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

    def beside(self, baseline: Report, of_policy: Sequence["KernelFile"]) -> tuple[Report, Report]:
        """The baseline without what the options leave out, and this machine with what can be compared."""
        from clparse.live.selection import with_devices, with_kernels

        checks = {name for device in baseline.devices for name in device.validation or ()}
        measured = any(device.benchmark for device in baseline.devices)
        for option, is_idle in {
            "--only": self.only and not checks,
            "--thorough": self.thorough and not checks,
            "your kernels": (self.kernels or of_policy) and not any(name.startswith(OWN_KERNEL) for name in checks),
            "--bench": self.bench and not measured,
        }.items():
            if is_idle:
                warn(f"{baseline.source.name} holds no results to compare with those of {option}")
        validate = self.validate and bool(checks or self.only or self.kernels or self.thorough)
        now = replace(self, validate=validate, bench=self.bench or measured).report(of_policy, checks)
        chosen = with_devices(baseline, self.platforms or (), self.devices or ())
        if not chosen.devices:
            self.refuse_if_nothing_matches(now)
        # Where a device was renamed or is gone, the others show what became of it.
        are_all_there = 0 < len(chosen.devices) <= len(now.devices)
        return with_kernels(chosen if are_all_there else baseline, self.only or ()), now

    def refuse_if_nothing_matches(self, report: Report) -> None:
        from clparse.trust.facts import Extent, Machine

        if self.is_filtered and not (report.devices or Machine(report).extent is Extent.WHOLE):
            raise ClparseError("no device matches --platform and --device")

    def report(self, of_policy: Sequence["KernelFile"] = (), also: Collection[str] = ()) -> Report:
        from clparse.live import probe_machine
        from clparse.live.options import Options
        from clparse.properties.values import parse_size
        from clparse.trust.facts import Machine
        from clparse.user_kernels import kernel_files

        if self.kernels and not self.validate:
            raise ClparseError("--kernel is a check, which --no-validate would leave out; --only kernel: runs it alone")
        if not (cap := parse_size(self.max_allocation)):
            raise ClparseError(f"--max-allocation {self.max_allocation}: expected a size such as 1GiB")
        options = Options(
            validate=self.validate,
            thorough=self.thorough,
            only=self.only or (),
            also=also,
            kernels=kernel_files(self.kernels or (), of_policy, self.build_options or ""),
            reproducers=self.reproducers,
            bench=self.bench,
            allocation_cap=cap,
            timeout=self.timeout,
            platforms=self.platforms or (),
            devices=self.devices or (),
        )
        only_allows_them = not self.only or any(each.startswith(OWN_KERNEL[: len(each)]) for each in self.only)
        if options.kernels and not (self.validate and only_allows_them):
            warn(f"your kernels are left out, {'like every check' if only_allows_them else 'since --only names none'}")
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
