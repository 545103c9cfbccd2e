"""Reads `clparse.toml`, or `[tool.clparse]` in `pyproject.toml`."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from clparse.base.errors import ClparseError, unknown_name
from clparse.base.toml_files import convert, read_toml
from clparse.check.needs import bare_requirements
from clparse.check.profiles import built_in_names, load_profile
from clparse.check.rules import RULES as CHECK_RULES
from clparse.diff.judge import Tolerances
from clparse.diff.rules import RULES as DIFF_RULES
from clparse.policy import Bar, Gate, Policy, Waiver
from clparse.properties import ALIASES, PROPERTIES
from clparse.user_kernels import KernelFile, Run
from clparse.user_kernels.arguments import parse_argument


class _Waiver(msgspec.Struct):
    reason: Annotated[str, msgspec.Meta(min_length=1)]
    rule: str = ""
    property: str = ""
    item: str = ""
    device: str = ""
    expires: date | None = None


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
    table = read_toml(path)
    if path.name == "pyproject.toml" or "clparse" in table.get("tool", ()):
        table = table.get("tool", {}).get("clparse")
        if table is None:
            raise ClparseError(f"{path}: has no [tool.clparse] table")
    file = convert(table, _File, path)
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
        profiles=[*bare_requirements(file.require), *profiles],
        waivers=[_waiver(entry, rules) for entry in file.waivers],
        kernels=[_kernel_file(entry, path.parent) for entry in file.kernels],
    )


def _waiver(entry: _Waiver, rules: list[str]) -> Waiver:
    if not (entry.rule or entry.property or entry.item or entry.device):
        raise ClparseError(f"the waiver {entry.reason!r} needs a rule, property, item or device to match")
    rule = entry.rule and _known("rule", entry.rule, rules)
    name = entry.property and _known("property", entry.property, PROPERTIES)
    return Waiver(entry.reason, rule, name, entry.item, entry.device, entry.expires)


def _kernel_file(entry: _Kernels, folder: Path) -> KernelFile:
    runs = [_run(each) for each in entry.runs]
    return KernelFile(path=folder / entry.file, options=entry.options, base=folder, name=entry.name, runs=runs)


def _run(entry: _Run) -> Run:
    if entry.group and (len(entry.group) != len(entry.size) or any(map(int.__mod__, entry.size, entry.group))):
        raise ClparseError(f"the run of {entry.kernel}: group {entry.group} does not divide size {entry.size}")
    arguments = [parse_argument(text) for text in entry.args]
    return Run(kernel=entry.kernel, size=entry.size, group=entry.group, arguments=arguments, tolerance=entry.tolerance)
