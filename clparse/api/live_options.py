"""`Live`: this machine as an input, with the options of live mode."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

_Path = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Live:
    """This machine's drivers, in place of a file, as `--live` is on the command line.

    Each field is the option of `clparse live` that has its name. Those that are lists take one value too.
    """

    validate: bool = True
    thorough: bool = False
    only: str | Iterable[str] = ()
    kernels: _Path | Iterable[_Path] = ()
    build_options: str = ""
    reproducers: _Path | None = None
    bench: bool = False
    max_allocation: str = "256MiB"
    timeout: float = 60
    platforms: str | int | Iterable[str | int] = ()
    devices: str | int | Iterable[str | int] = ()
