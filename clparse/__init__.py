"""Parse, diff and validate OpenCL device reports.

The names in `__all__` are the public API. The modules beneath are not.
"""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from clparse.base.errors import ClparseError
from clparse.model import Device, Environment, Link, Platform, Remark, Report, Source, Validation
from clparse.model.findings import Cause, Finding, Location, Pairing, Result

if TYPE_CHECKING:
    from clparse.matrix import Matrix

__version__ = "0.2.0"
__all__ = [
    "Cause",
    "ClparseError",
    "Device",
    "Environment",
    "Finding",
    "Link",
    "Location",
    "Matrix",
    "Pairing",
    "Platform",
    "Remark",
    "Report",
    "Result",
    "Source",
    "Validation",
    "compare",
    "compare_all",
    "diagnose",
    "dumps",
    "load",
    "load_all",
    "loads",
    "probe",
    "triage",
]

_Path = str | os.PathLike[str]
_Paths = _Path | Iterable[_Path]
_Logs = Report | _Path | Iterable[Report | _Path]
_Strings = str | Iterable[str]


def loads(text: str, *, name: str = "<text>") -> list[Report]:
    """Every report in a log, a page or a snapshot. Raises `ClparseError` if there is none."""
    from clparse.inputs import reports_in
    from clparse.library.arguments import as_text

    with as_text(text):
        return reports_in(text, name)


def load_all(path: _Path) -> list[Report]:
    """Every report in a file. Raises `ClparseError` if there is none."""
    from clparse.inputs import read_reports
    from clparse.library.arguments import path_of

    return read_reports(path_of(path))


def load(path: _Path, *, log: int | None = None) -> Report:
    """The file's only full report, or the one numbered `log`, from 1."""
    from numbers import Integral

    from clparse.inputs.choice import choose_one
    from clparse.library.arguments import expect

    expect(log, "a log's number", Integral, type(None))
    return choose_one(load_all(path), os.fsdecode(path), log, "log=N")


def dumps(reports: Report | Iterable[Report]) -> str:
    """The JSON document, which `loads` reads back unchanged."""
    from clparse.library.arguments import expect, listed
    from clparse.model.document import write_document

    given = listed(expect(reports, "reports", Report, Iterable))
    return "".join(write_document([expect(each, "reports", Report) for each in given]))


def compare(
    old: _Logs,
    new: _Logs,
    *,
    pairs: Mapping[int, int] | None = None,
    require: _Strings = (),
    profiles: _Paths = (),
    policy: _Path | None = None,
    gate: Literal["all", "needs"] | None = None,
) -> Result:
    """What `new` lost, gained and changed. A string is a path. `pairs` maps old device numbers to new ones, from 1.

    With `gate="needs"`, only the requirements and profiles can fail.
    """
    from clparse.library import runs

    return runs.diff(old, new, runs.policy_of(policy, require, profiles, gate), pairs)


def diagnose(report: _Logs, *, require: _Strings = (), profiles: _Paths = (), policy: _Path | None = None) -> Result:
    """The faults and their causes, and whether a device meets the requirements.

    A string is a path, and its file may be a whole bug report.
    """
    from clparse.library import runs

    return runs.check(report, runs.policy_of(policy, require, profiles))


def triage(
    text: str, *, name: str = "<text>", require: _Strings = (), profiles: _Paths = (), policy: _Path | None = None
) -> Result:
    """As `diagnose`, for the text of a bug report. Raises `ClparseError` if it shows nothing of OpenCL."""
    from clparse.library import runs
    from clparse.library.arguments import as_text

    with as_text(text):
        return runs.check_text(text, name, runs.policy_of(policy, require, profiles))


def compare_all(
    logs: _Logs, *, history: bool = False, everything: bool = False, policy: _Path | None = None
) -> "Matrix":
    """Many machines side by side or, with `history`, one machine's logs from the oldest on. A string is a path."""
    from clparse.library.arguments import machines_of
    from clparse.library.runs import policy_of
    from clparse.matrix import build_matrix

    return build_matrix(machines_of(logs), policy_of(policy), history=history, everything=everything)


def probe(
    *,
    validate: bool = True,
    thorough: bool = False,
    bench: bool = False,
    timeout: float = 60,
    kernels: _Paths = (),
    build_options: str = "",
    policy: _Path | None = None,
) -> Report:
    """This machine's drivers, read in child processes. `timeout` is the seconds allowed for each step.

    `kernels` are your own `.cl` files or folders, and take the place of those in the `policy` file.
    """
    from numbers import Real

    from clparse.library.arguments import expect, paths_of
    from clparse.library.runs import policy_of
    from clparse.live import probe_machine
    from clparse.live.options import LONGEST_TIMEOUT, Options
    from clparse.user_kernels import kernel_files

    files = paths_of(kernels)
    if files and not validate:
        raise ClparseError("`kernels` are checks, which validate=False would leave out")
    if not expect(timeout, "a timeout in seconds", Real) > 0:
        raise ClparseError(f"timeout={timeout}: expected seconds above 0")
    own = kernel_files(files, policy_of(policy).kernels, build_options)
    seconds = float(min(timeout, LONGEST_TIMEOUT))
    return probe_machine(Options(validate=validate, thorough=thorough, bench=bench, timeout=seconds, kernels=own))


if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        """`Matrix` brings the whole of diff with it, so it is loaded when it is asked for."""
        if name != "Matrix":
            raise AttributeError(f"module 'clparse' has no attribute {name!r}")
        from clparse.matrix import Matrix

        return Matrix
