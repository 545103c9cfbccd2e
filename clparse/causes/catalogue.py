"""The data in `data/`: a file for each cause, and those for signs, symptoms and next steps."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar, get_args

import msgspec

from clparse.causes.post import Post
from clparse.causes.signs import Sighting, Sign, sightings
from clparse.model.findings import Certainty

_DATA = Path(__file__).with_name("data")
Vendor = Literal["", "AMD", "Intel", "NVIDIA", "Arm", "Qualcomm"]
MAKERS: tuple[str, ...] = get_args(Vendor)[1:]
T = TypeVar("T")


class _Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """`docs/causes.md` describes every field."""


class Case(_Data, frozen=True, kw_only=True):
    says: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    vendor: Vendor = ""
    of_a_driver: bool = False
    breaks: Literal["listing", "work"] = "listing"
    strength: Literal["proves", "suggests", "follows", "hints"]
    message: str
    fix: str
    source: str

    @property
    def certainty(self) -> Certainty:
        return "shown" if self.strength in ("proves", "follows") else "likely"


class Kind(_Data, frozen=True, kw_only=True):
    """One cause id."""

    means: str
    depth: int
    cases: tuple[Case, ...] = msgspec.field(name="case")


class Symptom(_Data, frozen=True, kw_only=True):
    says: tuple[str, ...]
    after: str = ""
    unless: tuple[str, ...] = ()
    vendor: Vendor = ""
    rule: Literal["no-platforms", "no-devices", "run-aborted", "kernel-build-failed", "call-failed"]
    message: str


class Step(_Data, frozen=True, kw_only=True):
    run: str
    needs: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    ran: str = ""


def _load(path: Path, into: type[T]) -> T:
    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), into)


@cache
def kinds() -> dict[str, Kind]:
    """By id, with those that lie deepest first."""
    found = {path.stem: _load(path, Kind) for path in (_DATA / "causes").glob("*.toml")}
    return dict(sorted(found.items(), key=lambda item: item[1].depth))


@cache
def signs() -> dict[str, Sign]:
    return _load(_DATA / "signs.toml", dict[str, Sign])


def seen(sign: str, post: Post) -> list[Sighting]:
    """Each sign is looked for once in a post. One that no pattern can show is never seen."""
    if sign not in post.sightings:
        post.sightings[sign] = sightings(signs()[sign], post) if sign in signs() else []
    return post.sightings[sign]


@cache
def symptoms() -> list[Symptom]:
    return _load(_DATA / "symptoms.toml", dict[str, list[Symptom]])["symptom"]


@cache
def steps() -> list[Step]:
    return _load(_DATA / "steps.toml", dict[str, list[Step]])["step"]
