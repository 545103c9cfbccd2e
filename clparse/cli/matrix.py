"""`clparse matrix`"""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from clparse.base.errors import ClparseError
from clparse.cli import options
from clparse.cli.output import check_target, plan_outputs, progress, warn, write_pieces
from clparse.model import Report


def matrix(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Logs, snapshots, or folders of them.")],
    history: Annotated[
        bool,
        typer.Option(
            "--history", help="The logs are one machine's, in driver order: say when each thing went or came."
        ),
    ] = False,
    everything: Annotated[bool, typer.Option("--all", "-a", help="Also list what does not differ.")] = False,
    write_profile: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what all have in common, for check --profile.")
    ] = None,
    format_name: Annotated[str, options.format_option("matrix")] = "text",
    output: options.Output = None,
    write: options.Write = None,
    tolerance: options.Tolerance = None,
    config: options.Config = None,
    no_config: options.NoConfig = False,
) -> None:
    """Compare many machines, and find the odd ones out.

    Exit status: 0, or 2 if a file cannot be read. The other files are still compared.
    """
    from clparse.matrix import build_matrix
    from clparse.matrix.common import common_profile

    files = [file for path in paths for file in _files_in(path)]
    policy = options.policy_from(config, no_config, tolerance=tolerance)
    outputs = plan_outputs("matrix", format_name, output, write or (), [*files, policy.file])
    if write_profile:
        check_target(write_profile, [*files, policy.file])
    names, reports, unreadable = _read_all(files)
    for problem in unreadable:
        warn(problem)
    if reports:
        machines = [policy.view(report) for report in reports]
        # The page has a switch of its own for the rows that do not differ.
        for full in (False, True):
            targets = [target for target in outputs.targets if (everything or target[0] == "html") == full]
            if targets:
                outputs._replace(targets=targets).write(
                    build_matrix(names, machines, unreadable, policy, history, full)
                )
        if write_profile:
            write_pieces([common_profile(machines)], write_profile)
    raise typer.Exit(2 if unreadable else 0)


def _files_in(path: str) -> list[str]:
    """A folder's files, with numbers in their names in numerical order: 9.1 before 10.0."""
    if not os.path.isdir(path):
        return [path]
    folder = Path(path)
    files = [
        str(file)
        for file in folder.rglob("*")
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise ClparseError(f"{path}: is an empty folder")
    return sorted(files, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))


def _read_all(files: list[str]) -> tuple[list[str], list[Report], list[str]]:
    from clparse.inputs import read_reports
    from clparse.inputs.choice import every_run

    names, reports, unreadable = [], [], []
    with progress() as show:
        for number, (file, name) in enumerate(zip(files, _short_names(files), strict=True), 1):
            show(f"reading {number} of {len(files)}")
            try:
                found = read_reports(file)
            except ClparseError as error:
                unreadable.append(str(error))
                continue
            chosen = every_run(found)
            names += [
                f"{name}:{report.source.first_line or index}" if chosen[1:] else name
                for index, report in enumerate(chosen, 1)
            ]
            reports += chosen
    return names, reports, unreadable


def _short_names(files: list[str]) -> list[str]:
    """The file's stem, or its folder's name, whichever tells them all apart."""
    from clparse.base.text_files import display_name

    paths = [Path(display_name(file)) for file in files]
    for names in (
        [path.stem if path.suffix[1:].isalpha() else path.name for path in paths],
        [path.parent.name for path in paths],
    ):
        if max(Counter(names).values()) == 1:
            return names
    return list(map(str, paths))
