"""The ROCm release behind a build number."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clparse.model.facts import DeviceFacts
from clparse.model.hardware.identity import driver_version
from clparse.model.tables import like, read_table


class Releases(NamedTuple):
    """The first and last ROCm releases that have one build number."""

    earliest: str
    latest: str  # empty where it is still in use


@cache
def _builds() -> dict[str, Releases]:
    columns = {"build": like(r"\d+"), "earliest": like(r"\d+\.\d+"), "latest": like(r"(\d+\.\d+)?")}
    rows = read_table(Path(__file__).with_name("rocm_builds.table"), columns, key=["build"])
    return {row["build"]: Releases(row["earliest"], row["latest"]) for row in rows}


def rocm_releases(version: str) -> Releases | None:
    """Return the ROCm releases behind a platform's or a driver's version.

    AMD's other runtimes count alike, but say PAL or have a minor number.
    """
    found = re.search(r"AMD-APP\S* \((\d{4})\.0\)|^(\d{4})\.0 \(HSA", version)
    return _builds().get(found[1] or found[2]) if found else None


def driver_releases(devices: Iterable[DeviceFacts]) -> str:
    """Return the different driver releases of some devices, as one text."""
    return ", ".join(dict.fromkeys(filter(None, map(driver_release, devices))))


def driver_release(device: DeviceFacts) -> str:
    """Return a driver's version, with the ROCm release where that is certain."""
    version = driver_version(device)
    releases = rocm_releases(version)
    if not (releases and releases.latest):
        return version
    return f"{version} [ROCm {' or '.join(dict.fromkeys(releases))}]"
