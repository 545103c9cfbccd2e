"""The folder in which PoCL compiles kernels. Without one that it can write, it lists no device or builds nothing."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from clparse.live.host.access import Host
from clparse.model import Link
from clparse.model.hardware.drivers import is_driver_of
from clparse.model.links import make_link

_POCL = "Portable Computing Language"


def cache_links(host: Host, drivers: Sequence[Link]) -> Iterator[Link]:
    """Yield a faulty link if PoCL loads and cannot write its folder."""
    loaded = (link for link in drivers if link.platforms or link.status == "warning" or link.failure == "crash")
    pocl = next((link for link in loaded if _is_pocl(link)), None)
    if pocl and not host.can_write(folder := os.path.abspath(_folder(host))):
        yield replace(make_link("cache-unwritable", folder, "fault", folder=folder), path=pocl.path)


def _is_pocl(link: Link) -> bool:
    return link.step == "driver" and (_POCL in (link.platforms or ()) or is_driver_of(link.path or "", _POCL))


def _folder(host: Host) -> Path:
    """Return the folder that PoCL's `pocl_cache_init_topdir` chooses."""
    if chosen := host.variables.get("POCL_CACHE_DIR"):
        return Path(chosen)
    home = host.variables.get("HOME")
    caches = host.variables.get("XDG_CACHE_HOME") or ("/tmp" if home is None else f"{home}/.cache")
    return Path(caches, "pocl", "uncached" if host.variables.get("POCL_KERNEL_CACHE") == "0" else "kcache")
