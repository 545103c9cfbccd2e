"""Where a loader looks for `.icd` files."""

import os
from pathlib import Path
from typing import NamedTuple

from clparse.live.host.access import Host

_FOLDER = "etc/OpenCL/vendors"


class Vendors(NamedTuple):
    """The place that a loader reads, and the `.icd` files in it."""

    place: str
    files: list[Path]


def vendors_of(loader: str, host: Host) -> Vendors:
    """Return what a loader reads. conda's reads its environment's folder, and the folders within it."""
    prefix = Path(os.path.normpath(loader or "/")).parent.parent
    is_conda = host.path(prefix / "conda-meta").is_dir()
    default = host.variables.get("OPENCL_VENDOR_PATH") or str((prefix if is_conda else Path("/")) / _FOLDER)
    place = host.variables.get("OCL_ICD_VENDORS") or default
    chosen = Path(os.path.abspath(place))
    if chosen.suffix == ".icd" and not host.path(chosen).is_dir():
        # A bare name is tried in the default folder first.
        beside = Path(default, place)
        return Vendors(place, [beside if "/" not in place and host.path(beside).is_file() else chosen])
    return Vendors(place, [*host.find(chosen, "*.icd"), *(host.find(chosen, "*/*.icd") if is_conda else ())])
