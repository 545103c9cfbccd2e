"""What an application needs of a device, as a TOML file."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from clparse.check.needs import Need, Profile
from clparse.check.requirements import parse_requirement
from clparse.model.errors import ClparseError, unknown_name
from clparse.parse.toml_files import convert, read_toml

_BUILT_IN = Path(__file__).with_name("applications")


class _Entry(msgspec.Struct):
    need: str
    when: str = ""
    reason: str = ""
    optional: bool = False
    override: str = ""


class _File(msgspec.Struct):
    requirements: list[_Entry]
    format: Literal[1] = 1
    name: str = ""
    release: str = ""
    source: str = ""


def built_in_names() -> list[str]:
    """Return the names of the profiles that come with clparse."""
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_profile(name_or_path: str | os.PathLike[str]) -> Profile:
    """Read a built-in profile by its name, or a user's by its path."""
    given = os.fspath(name_or_path)
    if given.lower() in built_in_names():
        path = _BUILT_IN / f"{given.lower()}.toml"
    elif not (path := Path(given)).suffix and not path.exists():
        raise ClparseError(f"{unknown_name('profile', given, built_in_names())}; or give the path of a TOML file")
    file = convert(read_toml(path), _File, path)
    if not file.requirements:
        raise ClparseError(f"{path}: the profile has no requirements")
    try:
        needs = [
            Need(
                parse_requirement(entry.need),
                parse_requirement(entry.when) if entry.when else None,
                entry.reason,
                entry.optional or bool(entry.override),
                entry.override,
            )
            for entry in file.requirements
        ]
    except ClparseError as error:
        raise ClparseError(f"{path}: {error}") from error
    return Profile(file.name or path.stem, needs, file.release, file.source)
