"""Examines the chain from a GPU to an application's OpenCL on this machine, link by link."""

from dataclasses import replace

from clparse.live.host.access import Host
from clparse.live.host.drivers import driver_links, hung, stopped
from clparse.live.host.hardware import gpu_links, node_links, system_links
from clparse.model import Link
from clparse.model.file_names import display_name
from clparse.model.links import make_link

__all__ = ["Host", "examine", "hung", "stopped"]


def examine(host: Host) -> list[Link]:
    """Return every link of the set-up, from the GPUs up to the registered drivers."""
    if host.system != "Linux":
        return [make_link("not-examined", host.system, "skipped", os=host.system)]
    gpus, drivers = list(gpu_links(host)), list(driver_links(host))
    failing = [link for link in drivers if link.step == "driver" and link.status in ("warning", "fault")]
    links = (*gpus, *node_links(host, gpus, failing), *system_links(host), *drivers)
    return list(map(_displayable, links))


def _displayable(link: Link) -> Link:
    """Return the link with printable file names, since a name may be any bytes."""
    path = link.path and display_name(link.path)
    values = link.values and {name: display_name(value) for name, value in link.values.items()}
    return replace(link, subject=display_name(link.subject), text=display_name(link.text), path=path, values=values)
