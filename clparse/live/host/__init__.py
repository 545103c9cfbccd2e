"""Walks the chain from a GPU to an application's OpenCL, and says how each link stands.

The links' words are read by the catalogue of causes, and are stored in snapshots. Where a usual tool has words for the
same thing, they are that tool's.
"""

from dataclasses import replace

from clparse.live.host.access import Host
from clparse.live.host.drivers import driver_links, hung, stopped
from clparse.live.host.hardware import gpu_links, node_links, place_links
from clparse.model import Link
from clparse.parse.text_files import display_name

__all__ = ["Host", "examine", "hung", "stopped"]


def examine(host: Host) -> list[Link]:
    if host.system != "Linux":
        text = f"not examined on {host.system}: GPUs, device nodes, the loader and its drivers"
        return [Link(step="system", subject=host.system, status="skipped", text=text)]
    gpus, drivers = list(gpu_links(host)), list(driver_links(host))
    failing = " ".join(link.text for link in drivers if link.step == "driver" and link.status in ("warning", "fault"))
    links = (*gpus, *node_links(host, gpus, failing), *place_links(host), *drivers)
    return list(map(_displayable, links))


def _displayable(link: Link) -> Link:
    """A file's name may be any bytes."""
    path = link.path and display_name(link.path)
    return replace(link, subject=display_name(link.subject), text=display_name(link.text), path=path)
