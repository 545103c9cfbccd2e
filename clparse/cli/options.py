"""The options that several commands share, and the settings that they stand for."""

import os
import sys
from collections.abc import Sequence
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer

from clparse.cli.live_options import LiveOptions
from clparse.model.errors import ClparseError
from clparse.render import FORMATS

if TYPE_CHECKING:
    from clparse.api.inputs import Files
    from clparse.api.live_options import Live as LiveInput
    from clparse.policy import Policy


def format_option(what: str) -> Any:
    """Return the `--format` option for one kind of result."""
    names = FORMATS[what]
    return typer.Option(
        "--format", "-f", metavar="FORMAT", help=f"One of {', '.join(names)}.", autocompletion=lambda: names
    )


def _profile_names() -> list[str]:
    from clparse.check.profiles import built_in_names

    return built_in_names()


File = Annotated[
    str | None,
    typer.Argument(
        metavar="FILE", help="A log, a page with a log in it, a snapshot, a cluster's output, or - for stdin."
    ),
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file, not stdout.")]
Write = Annotated[
    list[str] | None, typer.Option(metavar="FORMAT=FILE", help="Also write this format to a file. Repeatable.")
]
Log = Annotated[
    str | None,
    typer.Option(metavar="N|NODE", help="Use the file's log number N, from 1, or these nodes of a cluster."),
]
Live = Annotated[bool, typer.Option("--live", help="Use this machine's drivers in place of a file.")]
Require = Annotated[
    list[str] | None,
    typer.Option(
        metavar="EXPR",
        help="What a device must have: fp64, images, an extension, CL_NAME>=VALUE and so on. Repeatable.",
    ),
]
Profiles = Annotated[
    list[str] | None,
    typer.Option(
        "--profile",
        metavar="NAME|FILE",
        help="An application's needs: darktable, hashcat, gromacs, openmm, clblast or a TOML file. Repeatable.",
        autocompletion=_profile_names,
    ),
]
Config = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The policy file. Default: the nearest clparse.toml or pyproject.toml."),
]
NoConfig = Annotated[bool, typer.Option("--no-config", help="Ignore any policy file.")]
Bar = Literal["error", "warning", "note", "never"]
Tolerance = Annotated[
    float | None,
    typer.Option(
        metavar="PERCENT",
        min=0,
        max=100,
        help="How far a size in bytes or a clock may fall and still pass. Default: 1 for sizes, 10 for clocks.",
    ),
]


def _nearest_policy_file() -> Path | None:
    """Look for a policy file from here upwards, as far as the top of the repository."""
    for folder in (Path(), *Path.cwd().parents):
        own, shared = folder / "clparse.toml", folder / "pyproject.toml"
        if own.is_file():
            return own
        if shared.is_file() and b"[tool.clparse" in shared.read_bytes():
            return shared
        if (folder / ".git").exists():
            break
    return None


def policy_from(
    config: Path | None,
    no_config: bool,
    require: list[str] | None = None,
    profiles: list[str] | None = None,
) -> "Policy":
    """Read the policy that the options name, or else the nearest one."""
    from clparse.policy import build_policy

    return build_policy(config or (None if no_config else _nearest_policy_file()), require or (), profiles or ())


def or_a_pipe(paths: Sequence[str] | None, live: bool = False) -> list[str]:
    """Return the paths that were given or, with none, stdin if something is piped or redirected into it."""
    if paths or live:
        return list(paths or ())
    return [] if sys.stdin.isatty() or not cast(BufferedReader, sys.stdin.buffer).peek(1) else ["-"]


def files_or_live(paths: Sequence[str], live: bool, probing: LiveOptions) -> "Files | LiveInput":
    """Return the input of `show` or `check`: the files, or this machine."""
    from clparse.api.inputs import Files

    if live and paths:
        raise ClparseError("give a FILE (- for stdin) or --live, not both")
    if not (live or paths):
        raise ClparseError("give a FILE, a pipe or --live")
    return probing.as_input() if live else Files(paths)


def every_file(paths: Sequence[str]) -> list[str]:
    """Return the paths with each folder's files in its place. No output may replace one of them."""
    if not any(map(os.path.isdir, paths)):
        return list(paths)
    from clparse.fleet.files import files_in

    return files_in(paths)
