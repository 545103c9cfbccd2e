"""The loader that applications get, and the others that some programs on this machine get in its place."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from clparse.live.host.access import Answer, Host
from clparse.model import Link
from clparse.model.links import make_link

LOADER = "libOpenCL.so.1"
_SYSTEM_FOLDERS = ("lib", "lib64", "lib/*-linux-gnu*")


def other_loaders(host: Host, own: str) -> list[str]:
    """Return the other loaders: the system's, the active conda environment's, and that of each clinfo on the path."""
    programs = (Path(os.path.abspath(each), "clinfo") for each in host.variables.get("PATH", "").split(":") if each)
    prefixes = [each.parent.parent for each in programs if os.path.isfile(host.path(each))]
    prefixes += map(Path, filter(None, [host.variables.get("CONDA_PREFIX")]))
    found = [file for folder in _SYSTEM_FOLDERS for file in host.find("/usr", f"{folder}/{LOADER}")]
    found += [file for prefix in prefixes for file in host.find(prefix, f"lib/{LOADER}")]
    by_file = {host.path(file).resolve(): str(file) for file in reversed(found)}
    by_file.pop(host.path(own or "/").resolve(), None)
    return sorted(by_file.values())


def loader_link(loader: Answer, drivers: Sequence[Link]) -> Link:
    """Compare what the loader offers with what `drivers`, each a different library, offer when loaded alone."""
    alone = sum((Counter(link.platforms) for link in drivers), Counter[str]())
    if loader.error:
        link = make_link("loader-absent", "library", "warning", error=loader.error.rpartition(": ")[2])
    elif loader.death:
        link = make_link("loader-crashes", "library", "fault", loader.stderr, ending=loader.death)
    elif loader.is_late:
        link = make_link("loader-hangs", "library", "warning")
    elif lacking := sorted(alone - Counter(loader.devices)):
        # A loader that reads other files of the same folder has found this one too.
        origins = (link.subject for link in drivers if any((link.platforms or {}).get(name) for name in lacking))
        is_found = loader.devices and all(origin.endswith(".icd") for origin in origins)
        names = " and ".join(f"a device of {name}" if loader.devices.get(name) else name for name in lacking)
        kind = "drivers-clash" if is_found else "loader-misses"
        link = make_link(kind, "library", "fault", loader=loader.path, platform=names)
    else:
        link = make_link("loader", "library", loader.status, loader=loader.path, offer=loader.offer)
    return _with_answer(link, loader)


def other_loader_links(answers: list[Answer]) -> Iterator[Link]:
    """Yield a link for each other loader. They are no part of the chain, so what is wrong with them is no fault."""
    for each in answers:
        if each.path and each.is_opencl:
            link = make_link("other-loader", "other library", each.status, loader=each.path, offer=each.offer)
            yield _with_answer(link, each)


def _with_answer(link: Link, loader: Answer) -> Link:
    return replace(
        link,
        path=os.path.normpath(loader.path) if loader.path else None,
        release=loader.release or None,
        platforms=dict(loader.devices),
        versions=list(loader.versions),
        failure=loader.failure,
    )
