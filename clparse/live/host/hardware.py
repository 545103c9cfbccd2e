"""The links beneath the drivers: GPUs on the bus, their device nodes, and the system."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clparse.live.host.access import Host
from clparse.model import Link, LinkStatus
from clparse.model.hardware.families import PCI_VENDORS
from clparse.model.links import make_link

_CLASSES = {"0300": "VGA compatible controller", "0302": "3D controller", "0380": "Display controller"}
# Each kind of node, and by vendor the drivers that need it.
_NODES = (
    ("/dev", "kfd", {"AMD": "amdocl"}),
    ("/dev/dri", "renderD*", {"AMD": "amdocl|Mesa|Rusticl", "Intel": "igdrcl|Rusticl"}),
    ("/dev", "nvidiactl", {"NVIDIA": "nvidia"}),
    ("/dev", "nvidia-uvm", {"NVIDIA": "nvidia"}),
    ("/dev", "mali0", {"Arm": "(?i)mali"}),
)
_CONTAINER_FILES = ("/.dockerenv", "/run/.containerenv", "/.singularity.d")


def gpu_links(host: Host) -> Iterator[Link]:
    """Yield a link for each GPU on the PCI bus, and one for the version of NVIDIA's module."""
    has_gpu = False
    for device in host.find("/sys/bus/pci/devices", "*"):
        role, vendor, model = ((host.read(device / name) or "")[2:6] for name in ("class", "vendor", "device"))
        if role in _CLASSES and vendor in PCI_VENDORS:
            has_gpu, bound = True, host.path(device / "driver")
            module = bound.resolve().name if bound.is_symlink() else "none"
            status: LinkStatus = "warning" if module == "none" else "ok"
            values = {"role": _CLASSES[role], "vendor": PCI_VENDORS[vendor], "id": f"{vendor}:{model}"}
            yield make_link("gpu", device.name, status, slot=device.name, module=module, **values)
    if not has_gpu:
        yield make_link("no-gpu", "", "skipped")
    if version := host.read("/proc/driver/nvidia/version"):
        yield make_link("nvidia-module", "nvidia", "ok", banner=" ".join(version.partition("\n")[0].split()[2:10]))


def node_links(host: Host, gpus: Sequence[Link], failing: Sequence[Link]) -> Iterator[Link]:
    """Yield a link for each device node. One is at fault only if a `failing` driver needs it for a GPU here."""
    vendors = {link.values["vendor"] for link in gpus if link.kind == "gpu" and link.values}
    libraries = " ".join(f"{link.subject} {link.path}" for link in failing)
    for folder, pattern, drivers in _NODES:
        needed_by = {vendor for vendor, words in drivers.items() if re.search(words, libraries)}
        is_needed = bool(needed_by & vendors if vendors else needed_by)
        present = host.find(folder, pattern)
        yield from (_node_link(host, path, is_needed) for path in present)
        if is_needed and vendors and not present:
            name = folder if "*" in pattern else f"{folder}/{pattern}"
            yield make_link("node-absent", name, "warning", node=name)


def _node_link(host: Host, path: Path, is_needed: bool) -> Link:
    name, node = str(path), host.node(path)
    if node is None or not node.error:
        return make_link("node-open", name, "ok", node=name)
    if not is_needed:
        return make_link("node-unused", name, "skipped", node=name)
    # Only the group that matters: the others would give the user's name away.
    membership = "in" if node.group in host.groups() else "not in"
    return make_link("node-closed", name, "fault", node=name, membership=membership, **node._asdict())


def system_links(host: Host) -> Iterator[Link]:
    """Yield the kernel's release, the distribution and any container."""
    yield make_link("kernel", "kernel", "ok", release=(host.read("/proc/sys/kernel/osrelease") or "").strip())
    if named := re.search(r'(?m)^PRETTY_NAME="?([^"\n]+)', host.read("/etc/os-release") or ""):
        yield make_link("distribution", "distribution", "ok", name=named[1])
    if any(host.path(name).exists() for name in _CONTAINER_FILES) or "container" in host.variables:
        yield make_link("container", "container", "ok")
