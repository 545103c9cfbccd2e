"""Each driver that is registered with the loader, and the variables that hide their devices."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from clparse.live.host.access import Answer, Host
from clparse.live.host.caches import cache_links
from clparse.live.host.loaders import LOADER, loader_link, other_loader_links, other_loaders
from clparse.live.host.releases import release_of
from clparse.live.host.vendors import vendors_of
from clparse.model import Link, LinkStatus
from clparse.model.links import make_link
from clparse.model.properties.values import counted

_MAY_HIDE = (
    *("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_GFX_VERSION"),
    *("ZE_AFFINITY_MASK", "POCL_DEVICES"),
)
_MOST_STDERR_LINES = 5
_MOST_AT_ONCE = 32


class Registration(NamedTuple):
    """A driver as a loader comes to know of it."""

    origin: str  # an .icd file, or a variable
    library: str | None  # None where the file cannot be read


class _Examined(NamedTuple):
    file: str  # the library, with symbolic links resolved
    links: list[Link]  # the driver's, then those of the variables that hide its devices


def driver_links(host: Host) -> Iterator[Link]:
    """Yield the links of the loader, of each registered driver, and of the variables and caches that they use."""
    file = host.load(LOADER, "file").path
    place, registrations = _registrations(host, file)
    # All at once, so that a driver that hangs is waited for only once.
    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        loaders = pool.map(lambda each: host.load(each, "loader"), [LOADER, *other_loaders(host, file)])
        examined = list(pool.map(lambda each: _examine(host, each, len(registrations) == 1), registrations))
        own, *others = loaders
    drivers = [link for each in examined for link in each.links]
    # A loader may list a library once, however often it is registered.
    yield loader_link(own, list({each.file: each.links[0] for each in reversed(examined)}.values()))
    is_named_too = any(each.origin == "OCL_ICD_FILENAMES" for each in registrations)
    places, count = f"{place} and OCL_ICD_FILENAMES" if is_named_too else place, counted(len(registrations), "driver")
    yield replace(
        make_link("folder", "folder", "ok" if registrations else "fault", count=count, place=places), path=place
    )
    yield from other_loader_links(others)
    yield from drivers
    yield from cache_links(host, drivers)


def hung(links: Sequence[Link]) -> list[Link]:
    """Return the links of the loader and the drivers that gave no answer."""
    return [link for link in links if link.failure == "timeout"]


def stopped(links: Sequence[Link]) -> list[Link]:
    """Return the links of the loader and the drivers that hung or crashed."""
    return [link for link in links if link.failure in ("timeout", "crash")]


def _registrations(host: Host, loader: str) -> tuple[str, list[Registration]]:
    place, files = vendors_of(loader, host)
    if re.search(r"\.so[.\d]*$", place) and not host.path(os.path.abspath(place)).is_dir():
        return place, [Registration("OCL_ICD_VENDORS", place)]
    named = filter(None, host.variables.get("OCL_ICD_FILENAMES", "").split(":"))
    found = [Registration(str(file), _first_line(host.read(file))) for file in files]
    return place, [*found, *(Registration("OCL_ICD_FILENAMES", library) for library in named)]


def _first_line(text: str | None) -> str | None:
    return text and re.split("[\n\0]", text)[0]


def _examine(host: Host, registration: Registration, is_alone: bool) -> _Examined:
    origin, library = registration
    subject = origin if origin.endswith(".icd") else f"{origin} {library}"
    if not (library and library.isprintable() and library == library.strip()):
        return _Examined("", [make_link("icd-malformed", subject, "fault", origin=origin, flaw=_flaw(library))])
    answer = host.load(library, "driver")
    kind, status, values = _outcome(library, answer, is_alone)
    stderr = ""
    if not any(answer.devices.values()):
        # Its release and what it printed may show why it offers no device.
        values["installed"] = release_of(answer.path, host)
        stderr = "\n".join([line for line in answer.stderr.splitlines() if line.strip()][-_MOST_STDERR_LINES:])
    link = make_link(kind, subject, status, stderr, origin=origin, library=library, **values)
    link = replace(link, path=library, platforms=dict(answer.devices), failure=answer.failure)
    variables = [] if answer.error or answer.is_late else _hiding(host, library, answer)
    return _Examined(os.path.realpath(host.path(answer.path)) if answer.path else library, [link, *variables])


def _flaw(first_line: str | None) -> str:
    if first_line is None:
        return "does not exist or cannot be read"
    return f"holds {first_line!a}" if first_line else "has an empty first line"


def _outcome(library: str, answer: Answer, is_alone: bool) -> tuple[str, LinkStatus, dict[str, str]]:
    """Return the kind, status and values of a driver's link."""
    if "ELFCLASS32" in answer.error and is_alone:
        return "only-32-bit", "fault", {}
    # Many packages register a 32-bit driver next to their 64-bit one.
    if "ELFCLASS32" in answer.error or (answer.error and not is_alone and re.search(r"32\.so|/lib32/|i386", library)):
        return "driver-32-bit", "skipped", {}
    if answer.error:
        return "driver-unloadable", "fault", {"error": answer.error}
    if answer.death:
        return "driver-crashes", "fault", {"ending": answer.death}
    if answer.is_late:
        return "driver-hangs", "fault", {}
    if not answer.is_opencl:
        return "not-a-driver", "fault", {}
    return "driver", answer.status, {"offer": answer.offer}


def _hiding(host: Host, library: str, answer: Answer) -> Iterator[Link]:
    """Yield a link for each variable without which the driver offers more devices."""
    shown = sum(answer.devices.values())
    for name in (name for name in _MAY_HIDE if name in host.variables):
        total = sum(host.load(library, "driver", without=name).devices.values())
        values = {"setting": f"{name}={host.variables[name]}", "library": library}
        if shown and total > shown:
            link = make_link("hides-some", name, "warning", amount=f"{total - shown} of {total}", **values)
            yield replace(link, path=library)
        elif total > shown:
            yield replace(make_link("hides-all", name, "fault", **values), path=library)
