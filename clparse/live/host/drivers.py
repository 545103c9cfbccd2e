"""Each driver that is registered with the loader, and the variables that hide their devices."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from clparse.live.host.access import Answer, Host
from clparse.live.host.caches import cache_links
from clparse.live.host.loaders import LOADER, loader_link, other_loader_links, other_loaders
from clparse.live.host.releases import release_of
from clparse.live.host.vendors import vendors_of
from clparse.model import Link, LinkStatus
from clparse.model.properties.values import counted

_MAY_HIDE = (
    *("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_GFX_VERSION"),
    *("ZE_AFFINITY_MASK", "POCL_DEVICES"),
)
_MOST_LINES_SAID = 5
_MOST_AT_ONCE = 32


class Registration(NamedTuple):
    origin: str  # an .icd file, or a variable
    library: str | None  # None where the file cannot be read


class _Examined(NamedTuple):
    file: str  # the library, with symbolic links resolved
    links: list[Link]  # the driver's, then those of the variables that hide its devices


def driver_links(host: Host) -> Iterator[Link]:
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
    beside = " and OCL_ICD_FILENAMES" * any(each.origin == "OCL_ICD_FILENAMES" for each in registrations)
    text = f"{counted(len(registrations), 'driver')} registered in {place}{beside}"
    yield Link(step="loader", subject="folder", status="ok" if registrations else "fault", text=text, path=place)
    yield from other_loader_links(others)
    yield from drivers
    yield from cache_links(host, drivers)


def hung(links: Sequence[Link]) -> list[Link]:
    """The loader and the drivers that gave no answer."""
    return [link for link in links if link.failure == "timeout"]


def stopped(links: Sequence[Link]) -> list[Link]:
    """Those that hung, and those that crashed."""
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
        text = f"{origin}: the file {_flaw(library)}, so loaders skip it"
        return _Examined("", [Link(step="driver", subject=subject, status="fault", text=text)])
    answer = host.load(library, "driver")
    status, standing = _standing(library, answer, is_alone)
    text = "\n".join([f"{origin}: {standing}", *_clues(host, answer)])
    link = Link(
        step="driver",
        subject=subject,
        status=status,
        text=text,
        path=library,
        platforms=dict(answer.devices),
        failure=answer.failure,
    )
    variables = [] if answer.error or answer.is_late else _hiding(host, library, answer)
    return _Examined(os.path.realpath(host.path(answer.path)) if answer.path else library, [link, *variables])


def _flaw(first_line: str | None) -> str:
    if first_line is None:
        return "does not exist or cannot be read"
    return f"holds {first_line!a}" if first_line else "has an empty first line"


def _clues(host: Host, answer: Answer) -> list[str]:
    """To why a driver offers no device: its release, and its last words."""
    if any(answer.devices.values()):
        return []
    said = [line for line in answer.said.splitlines() if line.strip()][-_MOST_LINES_SAID:]
    release = release_of(answer.path, host)
    return [f"installed: {release}", *said] if release else said


def _standing(library: str, answer: Answer, is_alone: bool) -> tuple[LinkStatus, str]:
    """A 32-bit driver is harmless beside others: many packages register one next to their 64-bit driver."""
    if "ELFCLASS32" in answer.error and is_alone:
        return "fault", f"{library} is for 32-bit programs, and no other driver is registered"
    if "ELFCLASS32" in answer.error or (answer.error and not is_alone and re.search(r"32\.so|/lib32/|i386", library)):
        return "skipped", f"{library} is for 32-bit programs"
    if answer.error:
        return "fault", f"does not load: {answer.error}"
    if answer.death:
        return "fault", f"{library} ends the process with {answer.death}"
    if answer.is_late:
        return "fault", f"{library} gave no answer in time"
    if not answer.is_opencl:
        return "fault", f"{library} is no OpenCL driver"
    return "ok" if any(answer.devices.values()) else "warning", f"{library} offers {answer.offer}"


def _hiding(host: Host, library: str, answer: Answer) -> Iterator[Link]:
    """A variable hides a device only if the driver has more without it."""
    shown = sum(answer.devices.values())
    for name in (name for name in _MAY_HIDE if name in host.variables):
        total = sum(host.load(library, "driver", without=name).devices.values())
        if total > shown:
            amount = f"{total - shown} of {total} devices" if shown else "every device"
            text = f"setting {name}={host.variables[name]} hides {amount} of {library}"
            yield Link(step="variable", subject=name, status="warning" if shown else "fault", text=text, path=library)
