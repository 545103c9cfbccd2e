"""Parse, diff and validate OpenCL device reports.

The names in `__all__` are the public API. The modules beneath are not.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from clparse.base.errors import ClparseError
from clparse.model import Device, Environment, Link, Platform, Remark, Report, Source, Validation
from clparse.model.findings import Cause, Finding, Location, Pairing, Result

__version__ = "0.1.0"
__all__ = [
    "Cause",
    "ClparseError",
    "Device",
    "Environment",
    "Finding",
    "Link",
    "Location",
    "Pairing",
    "Platform",
    "Remark",
    "Report",
    "Result",
    "Source",
    "Validation",
    "compare",
    "diagnose",
    "dumps",
    "load",
    "load_all",
    "loads",
    "probe",
    "triage",
]

_Path = str | os.PathLike[str]


def loads(text: str, *, name: str = "<text>") -> list[Report]:
    """Every report in a log, a page or a snapshot. Raises `ClparseError` if there is none."""
    from clparse.inputs import reports_in

    return reports_in(text, name)


def load_all(path: _Path) -> list[Report]:
    """Every report in a file. Raises `ClparseError` if there is none."""
    from clparse.inputs import read_reports

    return read_reports(path)


def load(path: _Path, *, log: int | None = None) -> Report:
    """The file's only full report, or the one numbered `log`, from 1."""
    from clparse.inputs.choice import choose_one

    return choose_one(load_all(path), os.fspath(path), log, "log=N")


def dumps(reports: Iterable[Report]) -> str:
    """The JSON document, which `loads` reads back unchanged."""
    from clparse.model.document import write_document

    return "".join(write_document(reports))


def compare(
    old: Report,
    new: Report,
    *,
    pairs: Mapping[int, int] | None = None,
    require: Sequence[str] = (),
    profiles: Sequence[_Path] = (),
    policy: _Path | None = None,
    gate: Literal["all", "needs"] | None = None,
) -> Result:
    """What `new` lost, gained and changed. `pairs` maps old device numbers to new ones, from 1.

    With `gate="needs"`, only the requirements and profiles can fail.
    """
    from clparse.policy import build_policy
    from clparse.policy.gate import run_diff

    rules = build_policy(policy, require, profiles, gate)
    return run_diff(rules.view(old), rules.view(new), rules, pairs)


def diagnose(
    report: Report, *, require: Sequence[str] = (), profiles: Sequence[_Path] = (), policy: _Path | None = None
) -> Result:
    """The report's faults, and whether one of its devices meets the requirements."""
    from clparse.policy import build_policy
    from clparse.policy.gate import run_check

    rules = build_policy(policy, require, profiles)
    return run_check([rules.view(report)], rules)


def triage(text: str, *, name: str = "<text>") -> Result:
    """The faults and causes that a whole bug report shows. Raises `ClparseError` if it shows nothing of OpenCL."""
    from clparse.causes.reading import read_post
    from clparse.inputs import is_fleet, nodes_in
    from clparse.inputs.fleets import told_apart
    from clparse.policy import Policy
    from clparse.policy.fleet_check import check_fleet
    from clparse.policy.gate import run_check

    policy, nodes = Policy(), nodes_in(text, name)
    if is_fleet(nodes):
        return check_fleet(told_apart(nodes), policy).result
    chosen, evidence = read_post(nodes[0], policy.view)
    return run_check([policy.view(report) for report in chosen], policy, evidence)


def probe(
    *,
    validate: bool = True,
    thorough: bool = False,
    bench: bool = False,
    timeout: float = 60,
    kernels: Sequence[_Path] | _Path = (),
    build_options: str = "",
    policy: _Path | None = None,
) -> Report:
    """This machine's drivers, read in child processes. `timeout` is the seconds allowed for each step.

    `kernels` are your own `.cl` files or folders, and take the place of those in the `policy` file.
    """
    from clparse.live import probe_machine
    from clparse.live.options import Options
    from clparse.policy import build_policy
    from clparse.user_kernels import kernel_files

    paths = [kernels] if isinstance(kernels, str | os.PathLike) else kernels
    own = kernel_files(paths, build_policy(policy, (), ()).kernels, build_options)
    return probe_machine(Options(validate=validate, thorough=thorough, bench=bench, timeout=timeout, kernels=own))
