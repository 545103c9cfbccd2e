"""The links beneath the drivers: GPUs on the bus, their device nodes, and any container."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clparse.live.host.access import Host
from clparse.model import Link, LinkStatus
from clparse.model.hardware.families import PCI_VENDORS

_CLASSES = {"0300": "VGA compatible controller", "0302": "3D controller", "0380": "Display controller"}
# Each kind of node, and by maker the drivers that need it.
_NODES = (
    ("/dev", "kfd", {"AMD": "amdocl"}),
    ("/dev/dri", "renderD*", {"AMD": "amdocl|Mesa|Rusticl", "Intel": "igdrcl|Rusticl"}),
    ("/dev", "nvidiactl", {"NVIDIA": "nvidia"}),
    ("/dev", "nvidia-uvm", {"NVIDIA": "nvidia"}),
    ("/dev", "mali0", {"Arm": "(?i)mali"}),
)
_CONTAINER_FILES = ("/.dockerenv", "/run/.containerenv", "/.singularity.d")


def gpu_links(host: Host) -> Iterator[Link]:
    has_gpu = False
    for device in host.find("/sys/bus/pci/devices", "*"):
        kind, maker, model = ((host.read(device / name) or "")[2:6] for name in ("class", "vendor", "device"))
        if kind in _CLASSES and maker in PCI_VENDORS:
            has_gpu, bound = True, host.path(device / "driver")
            module = bound.resolve().name if bound.is_symlink() else "none"
            text = f"{device.name} {_CLASSES[kind]}: {PCI_VENDORS[maker]} GPU [{maker}:{model}]"
            status: LinkStatus = "warning" if module == "none" else "ok"
            yield Link(step="GPU", subject=device.name, status=status, text=f"{text}\nKernel driver in use: {module}")
    if not has_gpu:
        yield Link(step="GPU", subject="", status="skipped", text="the PCI bus shows none from AMD, Intel or NVIDIA")
    if version := host.read("/proc/driver/nvidia/version"):
        yield Link(step="GPU", subject="nvidia", status="ok", text=" ".join(version.partition("\n")[0].split()[:10]))


def node_links(host: Host, gpus: Sequence[Link], failing: str) -> Iterator[Link]:
    """A node is at fault only if a driver that needs it offers no device, though its maker's GPU may be there."""
    makers = " ".join(link.text for link in gpus if link.status != "skipped")
    for folder, pattern, drivers in _NODES:
        is_needed = any(re.search(words, failing) and maker in (makers or maker) for maker, words in drivers.items())
        present = host.find(folder, pattern)
        yield from (_node(host, path, is_needed) for path in present)
        if is_needed and makers and not present:
            name = folder if "*" in pattern else f"{folder}/{pattern}"
            text = f"cannot access '{name}': No such file or directory"
            yield Link(step="node", subject=name, status="warning", text=text)


def _node(host: Host, path: Path, is_needed: bool) -> Link:
    node = host.node(path)
    if node is None or not node.error:
        return Link(step="node", subject=str(path), status="ok", text=f"{path} opens")
    if not is_needed:
        return Link(step="node", subject=str(path), status="skipped", text=f"{path} is closed, and no driver misses it")
    lines = [f"Unable to open {path} read-write: {node.error}", f"{node.mode} 1 {node.owner} {node.group} 0, 0 {path}"]
    # Only the group that matters: the others would give the user's name away.
    lines.append(f"login groups: {node.group if node.group in host.groups() else 'others'}")
    return Link(step="node", subject=str(path), status="fault", text="\n".join(lines))


def place_links(host: Host) -> Iterator[Link]:
    release = (host.read("/proc/sys/kernel/osrelease") or "").strip()
    is_container = any(host.path(name).exists() for name in _CONTAINER_FILES) or "container" in host.variables
    yield Link(step="system", subject="kernel", status="ok", text=f"Linux {release}")
    if is_container:
        yield Link(step="system", subject="container", status="ok", text="inside a container")
