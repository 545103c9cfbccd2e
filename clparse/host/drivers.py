"""Each driver that is registered with the loader, and the variables that hide their devices."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from clparse.hardware.drivers import ALL_TOGETHER
from clparse.host.access import Answer, Host
from clparse.host.loaders import LOADER, NO_ANSWER, loader_link, other_loader_links, other_loaders
from clparse.host.releases import release_of
from clparse.host.vendors import vendors_of
from clparse.model import Link, LinkStatus
from clparse.properties.values import counted

_MAY_HIDE = (
    *("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_GFX_VERSION"),
    *("ZE_AFFINITY_MASK", "POCL_DEVICES"),
)
_CRASHES = "ends the process with"
_MOST_LINES_SAID = 5
_MOST_AT_ONCE = 32


class Registration(NamedTuple):
    origin: str  # an .icd file, or a variable
    library: str | None  # None where the file cannot be read


def driver_links(host: Host) -> Iterator[Link]:
    file = host.load(LOADER, "file").path
    place, registrations = _registrations(host, file)
    # All at once, so that a driver that hangs is waited for only once.
    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        loaders = pool.map(lambda each: host.load(each, "loader"), [LOADER, *other_loaders(host, file)])
        drivers = [link for links in pool.map(lambda each: _examine(host, each), registrations) for link in links]
        own, *others = loaders
    working = {name: link.subject for link in drivers for name, count in (link.platforms or {}).items() if count}
    yield loader_link(own, working)
    beside = " and OCL_ICD_FILENAMES" * any(each.origin == "OCL_ICD_FILENAMES" for each in registrations)
    text = f"{counted(len(registrations), 'driver')} registered in {place}{beside}"
    yield Link(step="loader", subject="folder", status="ok" if registrations else "fault", text=text, path=place)
    yield from other_loader_links(others)
    yield from drivers


def hung(links: Sequence[Link]) -> list[Link]:
    """The loader and the drivers that gave no answer."""
    return [link for link in links if link.text.partition("\n")[0].endswith(NO_ANSWER)]


def stopped(links: Sequence[Link]) -> list[Link]:
    """Those that hung, and those that crashed."""
    return [link for link in links if link.text.startswith(ALL_TOGETHER) or _CRASHES in link.text or hung([link])]


def _registrations(host: Host, loader: str) -> tuple[str, list[Registration]]:
    place, files = vendors_of(loader, host)
    if re.search(r"\.so[.\d]*$", place) and not host.path(os.path.abspath(place)).is_dir():
        return place, [Registration("OCL_ICD_VENDORS", place)]
    named = filter(None, host.variables.get("OCL_ICD_FILENAMES", "").split(":"))
    found = [Registration(str(file), _first_line(host.read(file))) for file in files]
    return place, [*found, *(Registration("OCL_ICD_FILENAMES", library) for library in named)]


def _first_line(text: str | None) -> str | None:
    return text and re.split("[\n\0]", text)[0]


def _examine(host: Host, registration: Registration) -> list[Link]:
    origin, library = registration
    subject = origin if origin.endswith(".icd") else f"{origin} {library}"
    if not (library and library.isprintable() and library == library.strip()):
        text = f"{origin}: the file {_flaw(library)}, so loaders skip it"
        return [Link(step="driver", subject=subject, status="fault", text=text)]
    answer = host.load(library, "driver")
    status, standing = _standing(library, answer)
    text = "\n".join([f"{origin}: {standing}", *_clues(host, answer)])
    link = Link(step="driver", subject=subject, status=status, text=text, path=library, platforms=dict(answer.devices))
    return [link] if answer.error or answer.is_late else [link, *_hiding(host, library, answer)]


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


def _standing(library: str, answer: Answer) -> tuple[LinkStatus, str]:
    if answer.error and ("ELFCLASS32" in answer.error or re.search(r"32\.so|/lib32/|i386", library)):
        return "skipped", f"{library} is for 32-bit programs"
    if answer.error:
        return "fault", f"does not load: {answer.error}"
    if answer.death:
        return "fault", f"{library} {_CRASHES} {answer.death}"
    if answer.is_late:
        return "fault", f"{library} gave {NO_ANSWER}"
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
