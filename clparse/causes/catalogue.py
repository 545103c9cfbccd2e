"""Loads `data/`: a file of cases for each cause, and the symptoms that programs print."""

import re
import tomllib
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from clparse.model.findings import Certainty

DATA = Path(__file__).with_name("data")
Vendor = Literal["", "AMD", "Intel", "NVIDIA", "Arm", "Qualcomm"]


class Stage(IntEnum):
    """The links of a GPU's chain, in order. Each needs those before it."""

    PLATFORM = auto()  # the machine has the GPU, and can use it for compute at all
    MODULE = auto()  # a kernel module has it
    START = auto()  # that module started it
    ACCESS = auto()
    REGISTRATION = auto()
    LIBRARY = auto()  # the loader and the driver load
    RUNTIME = auto()  # this release starts, and supports the GPU
    VARIABLES = auto()
    JOB = auto()


class Strength(IntEnum):
    """How firmly a case's evidence points at its cause."""

    SHOWN = auto()
    INFERRED = auto()
    CONSEQUENCE = auto()  # shown, though a fault in the same link or an earlier one may lie behind it
    GUESS = auto()  # named only if nothing else is


class Case(NamedTuple):
    """One way in which a cause shows. `docs/extending.md` describes the fields."""

    name: str
    cause: str
    link: str
    evidence: Literal["shown", "inferred", "consequence", "guess"]
    message: str
    fix: str
    vendor: Vendor = ""
    prints: Sequence[str] = ()
    harmless_with: Sequence[str] = ()
    harmless_with_module: str = ""
    of_a_driver: bool = False
    fatal: bool = False
    source: str = ""

    @property
    def stage(self) -> Stage:
        """The link that it breaks."""
        return Stage[self.link.upper()]

    @property
    def strength(self) -> Strength:
        """How firm its evidence is."""
        return Strength[self.evidence.upper()]

    @property
    def certainty(self) -> Certainty:
        """The strength, as a result gives it."""
        return "shown" if self.evidence in ("shown", "consequence") else "likely"


class CauseFile(NamedTuple):
    """What a cause id means, and its cases by name."""

    means: str
    case: dict[str, Case]


class Symptom(NamedTuple):
    """Messages that show that a run failed, and not why. `summary` says it in words."""

    rule: Literal["no-platforms", "no-devices", "kernel-build-failed", "call-failed"]
    summary: str
    prints: Sequence[str]
    vendor: Vendor = ""
    of_one_platform: bool = False  # a program prints it for an empty platform, and goes on to the next


class Symptoms(NamedTuple):
    """The symptoms, and the lines that look like one and are printed where all is well."""

    harmless: Sequence[str]
    symptom: list[Symptom]


@cache
def _texts() -> dict[str, str]:
    """Return the text of each cause's file, by the cause's id."""
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted((DATA / "causes").glob("*.toml"))}


@cache
def cause_files() -> dict[str, CauseFile]:
    """Return each cause's file, by the cause's id."""
    files = {cause: tomllib.loads(text) for cause, text in _texts().items()}
    return {
        cause: CauseFile(file["means"], {name: Case(name, cause, **fields) for name, fields in file["case"].items()})
        for cause, file in files.items()
    }


@cache
def _tables() -> dict[str, tuple[str, str]]:
    """Return each case's cause and its unparsed table. A post needs only a few, and parsing them all is slow."""
    parts = {cause: re.split(r"\n\[case\.([\w-]+)\]\n", text) for cause, text in _texts().items()}
    return {
        name: (cause, table) for cause, own in parts.items() for name, table in zip(own[1::2], own[2::2], strict=True)
    }


@cache
def case_named(name: str) -> Case:
    """Return a case."""
    cause, table = _tables()[name]
    return Case(name, cause, **tomllib.loads(table))


def prints_by_case() -> dict[str, list[str]]:
    """Return the signatures of each case that has any, by its name."""
    found = {name: re.search(r"(?ms)^prints = \[.*?\]$", table) for name, (_, table) in _tables().items()}
    return {name: tomllib.loads(prints[0])["prints"] for name, prints in found.items() if prints}


@cache
def symptoms() -> Symptoms:
    """Return the contents of `symptoms.toml`."""
    file = tomllib.loads((DATA / "symptoms.toml").read_text(encoding="utf-8"))
    return Symptoms(file["harmless"], [Symptom(**fields) for fields in file["symptom"]])
