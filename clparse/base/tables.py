"""Reads the `.table` data files: columns split by `|`, comments after `#` and a space."""

import csv
from pathlib import Path


def read_table(path: Path) -> list[dict[str, str]]:
    """The rows, keyed by the header's names. Cells left off the end of a row are empty."""
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line and line[:2] not in ("# ", "#")]
    header, *rows = ([cell.strip() for cell in row] for row in csv.reader(lines, delimiter="|", quoting=csv.QUOTE_NONE))
    return [dict(zip(header, row + [""] * (len(header) - len(row)), strict=True)) for row in rows]
