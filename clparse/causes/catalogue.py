"""Loads `data/`: a file of cases for each cause, and the symptoms that programs print."""

import tomllib
from enum import IntEnum, auto
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from clparse.model.findings import Certainty

DATA = Path(__file__).with_name("data")
Vendor = Literal["", "AMD", "Intel", "NVIDIA", "Arm", "Qualcomm"]
T = TypeVar("T")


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


class Case(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """One way in which a cause shows. `docs/extending.md` describes the fields."""

    name: str = ""
    cause: str = ""
    link: str
    evidence: Literal["shown", "inferred", "consequence", "guess"]
    vendor: Vendor = ""
    prints: tuple[str, ...] = ()
    harmless_with: tuple[str, ...] = ()
    harmless_with_module: str = ""
    of_a_driver: bool = False
    fatal: bool = False
    message: str
    fix: str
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


class CauseFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a cause id means, and its cases by name."""

    means: str
    case: dict[str, Case]


class Symptom(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Messages that show that a run failed, and not why. `summary` says it in words."""

    rule: Literal["no-platforms", "no-devices", "kernel-build-failed", "call-failed"]
    summary: str
    prints: tuple[str, ...]
    vendor: Vendor = ""
    of_one_platform: bool = False  # a program prints it for an empty platform, and goes on to the next


class Symptoms(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The symptoms, and the lines that look like one and are printed where all is well."""

    harmless: tuple[str, ...]
    symptom: list[Symptom]


def _load(path: Path, into: type[T]) -> T:
    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), into)


@cache
def cause_files() -> dict[str, CauseFile]:
    """Return each cause's file, by the cause's id."""
    return {path.stem: _load(path, CauseFile) for path in sorted((DATA / "causes").glob("*.toml"))}


@cache
def cases() -> dict[str, Case]:
    """Return every case by its name, with the id of its cause filled in."""
    return {
        name: msgspec.structs.replace(case, name=name, cause=cause)
        for cause, file in cause_files().items()
        for name, case in file.case.items()
    }


@cache
def symptoms() -> Symptoms:
    """Return the contents of `symptoms.toml`."""
    return _load(DATA / "symptoms.toml", Symptoms)
