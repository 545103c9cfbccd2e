"""Reads `clparse.toml`, or `[tool.clparse]` in `pyproject.toml`."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from clparse.check.needs import bare_requirements
from clparse.check.profiles import built_in_names, load_profile
from clparse.check.rules import RULES as CHECK_RULES
from clparse.diff.rules import RULES as DIFF_RULES
from clparse.diff.tolerances import Tolerances
from clparse.live.user_kernels import KernelFile, Run
from clparse.live.user_kernels.arguments import parse_argument
from clparse.model.errors import ClparseError, unknown_name
from clparse.model.properties import ALIASES, PROPERTIES
from clparse.model.properties.values import parse_size
from clparse.parse.toml_files import Place, convert, read_toml
from clparse.policy import Bar, Gate, Policy
from clparse.policy.waivers import Waiver


class _Waiver(msgspec.Struct, rename="kebab"):
    reason: Annotated[str, msgspec.Meta(min_length=1)]
    rule: str = ""
    property: str = ""
    item: str = ""
    device: str = ""
    expires: date | None = None
    floor: int | float | str | None = msgspec.field(default=None, name="at-least")
    ceiling: int | float | str | None = msgspec.field(default=None, name="at-most")


_Sizes = Annotated[list[Annotated[int, msgspec.Meta(ge=1, le=1 << 40)]], msgspec.Meta(max_length=3)]


class _Run(msgspec.Struct):
    kernel: str
    size: Annotated[_Sizes, msgspec.Meta(min_length=1)]
    group: _Sizes = []
    args: list[str] = []
    tolerance: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None


class _Kernels(msgspec.Struct):
    file: str
    options: str = ""
    name: str = ""
    runs: list[_Run] = []


class _File(msgspec.Struct, rename="kebab"):
    format: Literal[1] = 1
    fail_on: Bar = "note"
    check_fail_on: Bar = "error"
    gate: Gate = "all"
    severity: dict[str, Literal["error", "warning", "note", "ignore"]] = {}
    tolerance: dict[str, Annotated[float, msgspec.Meta(ge=0, le=100)]] = {}
    ignore_devices: list[str] = []
    require: list[str] = []
    profiles: list[str] = []
    waivers: list[_Waiver] = []
    kernels: list[_Kernels] = []


def load_policy(path: Path) -> Policy:
    """Return the policy that a file holds. Any fault in it is an error that names the file."""
    table = read_toml(path)
    at: Place = ()
    if path.name == "pyproject.toml" or "clparse" in table.get("tool", ()):
        table, at = table.get("tool", {}).get("clparse"), ("tool", "clparse")
        if table is None:
            raise ClparseError(f"{path}: has no [tool.clparse] table")
    file = convert(table, _File, path, at)
    try:
        return _policy(file, path)
    except ClparseError as error:
        raise ClparseError(f"{path}: {error}") from error


def _known(what: str, name: str, valid: Iterable[str]) -> str:
    name = ALIASES.get(name, name)
    if name not in valid:
        raise ClparseError(unknown_name(what, name, valid))
    return name


def _policy(file: _File, path: Path) -> Policy:
    rules = [*DIFF_RULES, *CHECK_RULES]
    numbers = ["default", "benchmark", *(name for name, prop in PROPERTIES.items() if prop.kind == "number")]
    tolerance = {_known("tolerance", name, numbers): percent for name, percent in file.tolerance.items()}
    default, benchmark = tolerance.pop("default", None), tolerance.pop("benchmark", Tolerances.benchmark)
    profiles = [
        load_profile(name if name.lower() in built_in_names() or "." not in name else path.parent / name)
        for name in file.profiles
    ]
    return Policy(
        file=str(path),
        fail_on=file.fail_on,
        check_fail_on=file.check_fail_on,
        gate=file.gate,
        severities={
            name
            if re.fullmatch(r"cl_[a-z]+_\w+", name)
            else _known("rule or property", name, [*rules, *PROPERTIES]): severity
            for name, severity in file.severity.items()
        },
        tolerances=Tolerances(benchmark=benchmark, by_property=tolerance).with_default(default),
        ignored_devices=file.ignore_devices,
        profiles=[*bare_requirements(file.require, str(path)), *profiles],
        waivers=[_waiver(entry, rules) for entry in file.waivers],
        kernels=[_kernel_file(entry, path.parent) for entry in file.kernels],
    )


def _waiver(entry: _Waiver, rules: list[str]) -> Waiver:
    if not (entry.rule or entry.property or entry.item or entry.device):
        raise ClparseError(f"the waiver {entry.reason!r} needs a rule, property, item or device to match")
    rule = entry.rule and _known("rule", entry.rule, rules)
    name = entry.property and _known("property", entry.property, PROPERTIES)
    least, most = (_bound(given, name, entry) for given in (entry.floor, entry.ceiling))
    if least is not None and most is not None and least > most:
        raise ClparseError(f"the waiver {entry.reason!r} has an at-least that is above its at-most")
    return Waiver(entry.reason, rule, name, entry.item, entry.device, entry.expires, least, most)


def _bound(given: float | str | None, name: str, entry: _Waiver) -> float | None:
    """Return a waiver's bound in the unit of the property that it names."""
    if given is None:
        return None
    whose = f"the waiver {entry.reason!r}"
    if not (PROPERTIES[name].kind in ("number", "dimensions") if name else entry.item):
        raise ClparseError(f"{whose} has a bound, so it needs a property that is a number, or a measured rate as item")
    if not isinstance(given, str):
        return given
    is_size = bool(name) and PROPERTIES[name].of == "bytes"
    if not is_size or (size := parse_size(given)) is None:
        raise ClparseError(
            f"{whose}: {given!r} is not a {'size such as 19GiB' if is_size else 'number without quotes'}"
        )
    return size


def _kernel_file(entry: _Kernels, folder: Path) -> KernelFile:
    runs = [_run(each) for each in entry.runs]
    return KernelFile(path=folder / entry.file, options=entry.options, base=folder, name=entry.name, runs=runs)


def _run(entry: _Run) -> Run:
    if entry.group and (len(entry.group) != len(entry.size) or any(map(int.__mod__, entry.size, entry.group))):
        raise ClparseError(f"the run of {entry.kernel}: group {entry.group} does not divide size {entry.size}")
    arguments = [parse_argument(text) for text in entry.args]
    return Run(kernel=entry.kernel, size=entry.size, group=entry.group, arguments=arguments, tolerance=entry.tolerance)
