"""Parse, diff and validate OpenCL device reports.

The names in `__all__` are the public API. The modules beneath are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clparse.api.devices import Device, Platform
    from clparse.api.functions import (
        compare,
        compare_all,
        diagnose,
        doctor,
        dumps,
        load,
        load_all,
        loads,
        probe,
        summarise,
        triage,
    )
    from clparse.api.live_options import Live
    from clparse.api.matrix import Matrix
    from clparse.api.results import Report, Result, Summary
    from clparse.model import Environment, Link, Remark, Source, Validation
    from clparse.model.errors import ClparseError
    from clparse.model.findings import Cause, Finding, Location, Pairing

__version__ = "0.3.0"
__all__ = [
    "Cause",
    "ClparseError",
    "Device",
    "Environment",
    "Finding",
    "Link",
    "Live",
    "Location",
    "Matrix",
    "Pairing",
    "Platform",
    "Remark",
    "Report",
    "Result",
    "Source",
    "Summary",
    "Validation",
    "compare",
    "compare_all",
    "diagnose",
    "doctor",
    "dumps",
    "load",
    "load_all",
    "loads",
    "probe",
    "summarise",
    "triage",
]

# Where those names are, in the order to search. The command line needs none of them, so they are loaded on first use.
_MODULES = ("model.errors", "api.results", "api.functions", "model", "model.findings", "api.matrix")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'clparse' has no attribute {name!r}")
        modules = (import_module(f"clparse.{each}") for each in _MODULES)
        globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
