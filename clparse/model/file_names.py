"""Names of files, as reports and messages show them."""

import os


def display_name(path: str | os.PathLike[str]) -> str:
    """Return a path as text that can be printed."""
    return os.fspath(path).encode(errors="replace").decode()
