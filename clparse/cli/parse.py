"""`clparse parse` and `clparse schema`"""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Annotated, Literal

import typer

from clparse.cli import options
from clparse.cli.output import CommandLine, check_target, print_pieces, warn, write_pieces
from clparse.model import LostNode, Report
from clparse.model.errors import ClparseError


def parse(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE...", help="Logs, pages with logs in them, snapshots, cluster output, or - for stdin."
        ),
    ] = None,
    format_name: Annotated[
        Literal["json", "jsonl", "csv"],
        typer.Option("--format", "-f", help="jsonl and csv have a line for each device."),
    ] = "json",
    show_lines: Annotated[
        bool,
        typer.Option(
            "--show-lines", help="Print the text instead, with each line marked as used, skipped or not understood."
        ),
    ] = False,
    output: options.Output = None,
) -> None:
    """Convert logs to JSON or CSV.

    It prints every log that it finds, as one document. With no FILE, it reads a pipe.

    Exit status: 0, or 2 if a file cannot be read. The other files are still printed.
    """
    from clparse.api.parse import parse as read
    from clparse.fleet.nodes import all_lost, each_report
    from clparse.fleet.progress import Show, show_nothing, with_progress
    from clparse.model.document import write_device_lines, write_document
    from clparse.render import csv_format
    from clparse.render.annotated_lines import annotated_lines

    paths = options.or_a_pipe(files)
    if not paths:
        raise ClparseError("give a FILE or a pipe")
    if output:
        check_target(output, options.every_file(paths))
    caller = CommandLine()
    lost: list[LostNode] = []

    # A status line would garble a result that is being printed on the same terminal.
    is_on_screen = (output is None or str(output) == "-") and sys.stdout.isatty()

    def readable(show: Show) -> Iterator[tuple[str, Iterator[Report]]]:
        for path in with_progress(options.every_file(paths) if show_lines else paths, "reading file", show):
            try:
                text, nodes = read(path, caller)
            except ClparseError as error:
                caller.bad_input(str(error))
                continue
            caller.has_bad_input |= bool(all_lost(nodes))
            lost.extend(filter(None, (node.as_lost for node in nodes)))
            yield text, each_report(nodes)

    with nullcontext(show_nothing) if is_on_screen else caller.progress() as show:
        parsed = readable(show)
        # With nothing to say, an existing output file is left as it is.
        if first := next(parsed, None):
            parsed = chain([first], parsed)
            every_report = (report for _, reports in parsed for report in reports)
            if show_lines:
                lines = (line for text, reports in parsed for line in annotated_lines(text, list(reports)))
                write_pieces(lines, output)
            elif format_name == "csv":
                write_pieces([csv_format.devices(every_report)], output)
            elif format_name == "jsonl":
                write_pieces(write_device_lines(every_report), output)
            else:
                write_pieces(write_document(every_report, lost), output)
    if lost:
        from clparse.model.host_names import fold

        warn(f"no log from {fold(node.host for node in lost)}")
    caller.exit()


def schema() -> None:
    """Print the JSON Schema of what parse and live write."""
    from clparse.model.document import encode, json_schema

    print_pieces([encode(json_schema()), "\n"])
