"""The public functions, which `clparse` exports. Each checks its arguments and runs one command."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from clparse.api.caller import Caller
from clparse.api.live_options import Live
from clparse.api.results import Report, Result, Summary

if TYPE_CHECKING:
    from clparse.api.matrix import Matrix
    from clparse.policy import Policy

_Path = str | os.PathLike[str]
_Paths = _Path | Iterable[_Path]
_Logs = Report | _Path | Iterable[Report | _Path]
_Strings = str | Iterable[str]
_Bar = Literal["error", "warning", "note", "never"]
_Gate = Literal["all", "needs"]

# Each function imports its command when it runs, so that a program loads only the libraries that it needs.


def loads(text: str, *, name: str = "<text>") -> list[Report]:
    """Return every report in the text of a log, a page or a snapshot. Raise `ClparseError` if there is none."""
    from clparse.api.arguments import as_text
    from clparse.fleet.reading import reports_in

    with as_text(text):
        return [Report._of(report) for report in reports_in(text, name)]


def load_all(path: _Path) -> list[Report]:
    """Return every report in a file or a folder. Raise `ClparseError` if there is none."""
    from clparse.api.arguments import path_of
    from clparse.api.parse import parse
    from clparse.fleet.nodes import reports_of

    _, nodes = parse(path_of(path), Caller())
    return [Report._of(report) for report in reports_of(nodes)]


def load(path: _Path, *, log: int | None = None) -> Report:
    """Return a file's only full report, or the one numbered `log`, from 1."""
    from numbers import Integral

    from clparse.api.arguments import expect
    from clparse.parse.choice import choose_one

    expect(log, "a log's number", Integral, type(None))
    return Report._of(choose_one(load_all(path), os.fsdecode(path), log, "log=N"))


def dumps(reports: Report | Iterable[Report]) -> str:
    """Return the JSON document of some reports, which `loads` reads back unchanged."""
    from clparse.api.arguments import expect, listed
    from clparse.model.document import write_document

    given = listed(expect(reports, "reports", Report, Iterable))
    return "".join(write_document([expect(each, "reports", Report) for each in given]))


def summarise(logs: _Logs, *, log: int | str | None = None) -> Summary:
    """Summarise each device of a log, a page or a fleet, as `clparse show` does. A string is a path."""
    from clparse.api.arguments import input_of, log_of
    from clparse.api.show import show

    return Summary(show(input_of(logs), _policy(None), Caller(), log=log_of(log)))


def compare(
    old: _Logs,
    new: _Logs | Live | None = None,
    *,
    pairs: Mapping[int, int] | None = None,
    require: _Strings = (),
    profiles: _Paths = (),
    policy: _Path | None = None,
    gate: _Gate | None = None,
    fail_on: _Bar | None = None,
    tolerance: float | None = None,
    bench_tolerance: float | None = None,
    old_log: int | str | None = None,
    new_log: int | str | None = None,
) -> Result:
    """Name what `new` lost, gained and changed, as `clparse diff` does. A string is a path.

    Without `new`, `old` holds both logs. `pairs` maps old device numbers to new ones, from 1.
    """
    from clparse.api.arguments import expect, input_of, log_of, one_of
    from clparse.api.diff import diff

    expect(pairs or {}, "pairs such as {1: 2}", Mapping)
    rules = _policy(policy, require, profiles).overridden(
        gate=one_of(gate, "gate", _Gate),
        fail_on=one_of(fail_on, "severity", _Bar),
        tolerance=tolerance,
        bench_tolerance=bench_tolerance,
    )
    after = new if new is None or isinstance(new, Live) else input_of(new)
    return Result._of(
        diff(input_of(old), after, rules, Caller(), pairs=pairs, old_log=log_of(old_log), new_log=log_of(new_log))
    )


def diagnose(
    report: _Logs | Live,
    *,
    require: _Strings = (),
    profiles: _Paths = (),
    policy: _Path | None = None,
    fail_on: _Bar | None = None,
    log: int | str | None = None,
) -> Result:
    """Name the faults and their causes, and test requirements, as `clparse check` does.

    A string is a path, and its file may be a whole bug report.
    """
    from clparse.api.arguments import input_of, log_of, one_of
    from clparse.api.check import check

    rules = _policy(policy, require, profiles).overridden(check_fail_on=one_of(fail_on, "severity", _Bar))
    return Result._of(check(report if isinstance(report, Live) else input_of(report), rules, Caller(), log=log_of(log)))


def triage(
    text: str, *, name: str = "<text>", require: _Strings = (), profiles: _Paths = (), policy: _Path | None = None
) -> Result:
    """Diagnose the text of a bug report. Raise `ClparseError` if it shows nothing of OpenCL."""
    from clparse.api.arguments import as_text
    from clparse.api.check import check
    from clparse.api.inputs import Text

    with as_text(text):
        return Result._of(check(Text(text, name), _policy(policy, require, profiles), Caller()))


def doctor(*, require: _Strings = (), profiles: _Paths = (), timeout: float = 20, anonymous: bool = False) -> Result:
    """Examine this machine's set-up link by link, as `clparse doctor` does."""
    from clparse.api import check

    return Result._of(check.doctor(_policy(None, require, profiles), Caller(), timeout=timeout, anonymous=anonymous))


def compare_all(
    logs: _Logs,
    *,
    history: bool = False,
    everything: bool = False,
    policy: _Path | None = None,
    tolerance: float | None = None,
) -> "Matrix":
    """Set many machines side by side or, with `history`, one machine's logs from the oldest on. A string is a path."""
    from clparse.api.arguments import input_of
    from clparse.api.matrix import matrix

    rules = _policy(policy).overridden(tolerance=tolerance)
    result, _ = matrix(input_of(logs), rules, Caller(), history=history, everything=everything, is_a_gate=True)
    return result


def probe(
    *,
    validate: bool = True,
    thorough: bool = False,
    bench: bool = False,
    timeout: float = 60,
    kernels: _Paths = (),
    build_options: str = "",
    policy: _Path | None = None,
    only: _Strings = (),
    platforms: str | int | Iterable[str | int] = (),
    devices: str | int | Iterable[str | int] = (),
    max_allocation: str = "256MiB",
    reproducers: _Path | None = None,
    anonymous: bool = False,
    record_host: bool = False,
) -> Report:
    """Take a snapshot of this machine's drivers, as `clparse live` does. They run in child processes.

    `kernels` are your own `.cl` files or folders, and take the place of those in the `policy` file.
    """
    from clparse.api.live import live

    options = Live(
        validate=validate,
        thorough=thorough,
        bench=bench,
        timeout=timeout,
        kernels=kernels,
        build_options=build_options,
        only=only,
        platforms=platforms,
        devices=devices,
        max_allocation=max_allocation,
        reproducers=reproducers,
    )
    return Report._of(live(options, _policy(policy), Caller(), anonymous=anonymous, record_host=record_host))


def _policy(file: _Path | None, require: _Strings = (), profiles: _Paths = ()) -> "Policy":
    from clparse.api.arguments import expect, listed, path_of, paths_of
    from clparse.policy import build_policy

    texts = [expect(each, 'a requirement such as "fp64"', str) for each in listed(require)]
    return build_policy(None if file is None else path_of(file), texts, paths_of(profiles))
