"""The loader that applications get, and the others that some programs on this machine get in its place."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from clparse.live.host.access import Answer, Host
from clparse.model import Link, LinkStatus

LOADER = "libOpenCL.so.1"
_SYSTEM_FOLDERS = ("lib", "lib64", "lib/*-linux-gnu*")


def other_loaders(host: Host, own: str) -> list[str]:
    """The system's, the active conda environment's, and that of each clinfo on the path."""
    programs = (Path(os.path.abspath(each), "clinfo") for each in host.variables.get("PATH", "").split(":") if each)
    prefixes = [each.parent.parent for each in programs if os.path.isfile(host.path(each))]
    prefixes += map(Path, filter(None, [host.variables.get("CONDA_PREFIX")]))
    found = [file for folder in _SYSTEM_FOLDERS for file in host.find("/usr", f"{folder}/{LOADER}")]
    found += [file for prefix in prefixes for file in host.find(prefix, f"lib/{LOADER}")]
    by_file = {host.path(file).resolve(): str(file) for file in reversed(found)}
    by_file.pop(host.path(own or "/").resolve(), None)
    return sorted(by_file.values())


def loader_link(loader: Answer, drivers: Sequence[Link]) -> Link:
    """Set what the loader offers against what `drivers`, each a different library, offer when loaded alone."""
    alone = sum((Counter(link.platforms) for link in drivers), Counter[str]())
    status: LinkStatus = "warning"
    if loader.error:
        text = f"applications find no loader ({loader.error.rpartition(': ')[2]}); install ocl-icd"
    elif loader.death:
        status, text = "fault", f"with all drivers together, the process ends with {loader.death}\n{loader.said}"
    elif loader.is_late:
        text = "with all drivers together, there was no answer in time"
    elif lacking := sorted(alone - Counter(loader.devices)):
        # A loader that reads other files of the same folder has found this one too.
        origins = (link.subject for link in drivers if any((link.platforms or {}).get(name) for name in lacking))
        is_found = loader.devices and all(origin.endswith(".icd") for origin in origins)
        how = "which does not load beside the other drivers" if is_found else "which loads alone"
        names = (f"a device of {name}" if loader.devices.get(name) else name for name in lacking)
        status, text = "fault", f"{loader.path} lacks {' and '.join(names)}, {how}"
    else:
        status, text = "ok", f"{loader.path} offers {loader.offer}"
    return _link(loader, "library", status, text.strip())


def other_loader_links(answers: list[Answer]) -> Iterator[Link]:
    """They are no part of the chain, so what is wrong with them is no fault."""
    for each in answers:
        if each.path and each.is_opencl:
            yield _link(each, "other library", "ok", f"other programs may get {each.path}, which offers {each.offer}")


def _link(loader: Answer, subject: str, status: LinkStatus, text: str) -> Link:
    return Link(
        step="loader",
        subject=subject,
        status=status,
        text=text,
        path=os.path.normpath(loader.path) if loader.path else None,
        release=loader.release or None,
        platforms=dict(loader.devices),
        versions=list(loader.versions),
        failure=loader.failure,
    )
