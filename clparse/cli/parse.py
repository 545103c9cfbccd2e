"""`clparse parse` and `clparse schema`"""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Literal

import typer

from clparse.base.errors import ClparseError
from clparse.cli import options
from clparse.cli.output import check_target, print_pieces, warn, write_pieces
from clparse.model import Report


def parse(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Logs, pages with logs in them, snapshots, or - for stdin.")
    ],
    format_name: Annotated[
        Literal["json", "jsonl"], typer.Option("--format", "-f", help="jsonl streams one device a line.")
    ] = "json",
    show_lines: Annotated[
        bool, typer.Option("--show-lines", help="Show which lines were used, skipped or not understood.")
    ] = False,
    output: options.Output = None,
) -> None:
    """Print every report found, as one JSON document.

    Exit status: 0, or 2 if a file cannot be read. The other files are still printed.
    """
    from clparse.base.text_files import display_name, read_text
    from clparse.inputs import reports_in
    from clparse.model.document import write_device_lines, write_document
    from clparse.render.reading import annotated_lines

    if output:
        check_target(output, files)
    unreadable = []

    def readable() -> Iterator[tuple[str, list[Report]]]:
        for file in files:
            try:
                yield (text := read_text(file)), reports_in(text, display_name(file))
            except ClparseError as error:
                unreadable.append(file)
                warn(str(error))

    # With nothing to say, an existing output file is left as it is.
    parsed = readable()
    if first := next(parsed, None):
        parsed = chain([first], parsed)
        if show_lines:
            write_pieces((line for text, reports in parsed for line in annotated_lines(text, reports)), output)
        else:
            write = write_device_lines if format_name == "jsonl" else write_document
            write_pieces(write(report for _, reports in parsed for report in reports), output)
    raise typer.Exit(2 if unreadable else 0)


def schema() -> None:
    """Print the JSON Schema of the document that parse and live print."""
    from clparse.model.document import encode, json_schema

    print_pieces([encode(json_schema()), "\n"])
