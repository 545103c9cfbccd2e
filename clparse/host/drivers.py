"""The loader, each driver that is registered with it, and the variables that hide their devices."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from clparse.host.access import Answer, Host
from clparse.host.vendors import vendors_of
from clparse.model import Link, LinkStatus
from clparse.properties.values import counted

_MAY_HIDE = (
    *("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_GFX_VERSION"),
    *("ZE_AFFINITY_MASK", "POCL_DEVICES"),
)
_MOST_LINES_SAID = 5


class Registration(NamedTuple):
    origin: str  # an .icd file, or a variable
    library: str | None  # None where the file cannot be read


def driver_links(host: Host) -> Iterator[Link]:
    loader = host.load("libOpenCL.so.1", "loader")
    place, registrations = _registrations(host, loader)
    with ThreadPoolExecutor() as pool:
        examined = list(pool.map(lambda each: _examine(host, each), registrations))
    answers = list(zip(registrations, (answer for answer, _ in examined), strict=True))
    yield _loader_link(
        loader, {name: each.origin for each, answer in answers for name in answer.devices if answer.devices[name]}
    )
    text = f"{counted(len(registrations), 'driver')} registered in {place}"
    yield Link(step="loader", subject="folder", status="ok" if registrations else "fault", text=text)
    yield from (link for _, links in examined for link in links)


def _registrations(host: Host, loader: Answer) -> tuple[str, list[Registration]]:
    place, files = vendors_of(loader.path, host)
    if re.search(r"\.so[.\d]*$", place) and not host.path(os.path.abspath(place)).is_dir():
        return place, [Registration("OCL_ICD_VENDORS", place)]
    named = filter(None, host.variables.get("OCL_ICD_FILENAMES", "").split(":"))
    found = [Registration(str(file), _first_line(host.read(file))) for file in files]
    return place, [*found, *(Registration("OCL_ICD_FILENAMES", library) for library in named)]


def _first_line(text: str | None) -> str | None:
    return text and re.split("[\n\0]", text)[0]


def _examine(host: Host, registration: Registration) -> tuple[Answer, list[Link]]:
    origin, library = registration

    def link(status: LinkStatus, text: str) -> Link:
        subject = origin if origin.endswith(".icd") else f"{origin} {library}"
        return Link(step="driver", subject=subject, status=status, text=f"{origin}: {text}")

    if not library or not library.isprintable() or library != library.strip():
        fault = (
            "does not exist or cannot be read"
            if library is None
            else f"holds {library!a}"
            if library
            else "has an empty first line"
        )
        return Answer(), [link("fault", f"the file {fault}, so loaders skip it")]
    answer = host.load(library, "driver")
    status, text = _standing(library, answer)
    has_device = any(answer.devices.values())
    said = [] if has_device else [line for line in answer.said.splitlines() if line.strip()][-_MOST_LINES_SAID:]
    links = [link(status, "\n".join([text, *said]))]
    return answer, links if answer.error or answer.is_late else [*links, *_hiding(host, library, answer)]


def _standing(library: str, answer: Answer) -> tuple[LinkStatus, str]:
    if answer.error and ("ELFCLASS32" in answer.error or re.search(r"32\.so|/lib32/|i386", library)):
        return "skipped", f"{library} is for 32-bit programs"
    if answer.error:
        return "fault", f"does not load: {answer.error}"
    if answer.death:
        return "fault", f"{library} ends the process with {answer.death}"
    if answer.is_late:
        return "fault", f"{library} gave no answer in time"
    if not answer.is_opencl:
        return "fault", f"{library} is no OpenCL driver"
    return "ok" if any(answer.devices.values()) else "warning", f"{library} offers {_offer(answer)}"


def _hiding(host: Host, library: str, answer: Answer) -> Iterator[Link]:
    """A variable hides a device only if the driver has more without it."""
    shown = sum(answer.devices.values())
    for name in (name for name in _MAY_HIDE if name in host.variables):
        total = sum(host.load(library, "driver", without=name).devices.values())
        if total > shown:
            amount = f"{total - shown} of {total} devices" if shown else "every device"
            text = f"setting {name}={host.variables[name]} hides {amount} of {library}"
            yield Link(step="variable", subject=name, status="warning" if shown else "fault", text=text)


def _loader_link(loader: Answer, working: dict[str, str]) -> Link:
    """`working` has the platforms that offer a device when loaded alone, each with its registration."""
    status: LinkStatus = "warning"
    if loader.error:
        text = f"applications find no loader ({loader.error.rpartition(': ')[2]}); install ocl-icd"
    elif loader.death:
        status, text = "fault", f"with all drivers together, the process ends with {loader.death}\n{loader.said}"
    elif loader.is_late:
        text = "with all drivers together, there was no answer in time"
    elif lacking := sorted(working.keys() - loader.devices.keys()):
        # A loader that reads other files of the same folder has found this one too.
        is_found = loader.devices and all(working[name].endswith(".icd") for name in lacking)
        how = "which does not load beside the other drivers" if is_found else "which loads alone"
        status, text = "fault", f"{loader.path} lacks {' and '.join(lacking)}, {how}"
    else:
        status, text = "ok", f"{loader.path} offers {_offer(loader)}"
    return Link(step="loader", subject="library", status=status, text=text.strip())


def _offer(answer: Answer) -> str:
    return ", ".join(f"{name} ({counted(count, 'device')})" for name, count in answer.devices.items()) or "no platform"
