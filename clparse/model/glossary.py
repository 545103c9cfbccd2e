"""OpenCL's own words: its error codes, and what its common extensions are for."""

from functools import cache
from pathlib import Path

from clparse.model.tables import Check, Row, like, read_table


@cache
def error_codes() -> dict[str, Row]:
    """Return OpenCL's error codes, by name and by number."""
    columns: dict[str, Check] = {"code": like(r"-?\d+"), "name": like(r"CL_\w+"), "means": bool}
    rows = read_table(Path(__file__).with_name("errors.table"), columns, key=["code"])
    return {row[key]: row for row in rows for key in ("code", "name")}


@cache
def purposes() -> dict[str, str]:
    """Return what each common extension is for, by its name in lower case."""
    rows = read_table(Path(__file__).with_name("purposes.table"), {"extensions": bool, "purpose": bool}, ["extensions"])
    return {name.lower(): row["purpose"] for row in rows for name in row["extensions"].split()}
