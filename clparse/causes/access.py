"""Whether the user may open the GPU's device nodes, from `ls -l` and `groups` or `id`."""

import re
from collections.abc import Iterator

from clparse.causes.catalogue import signs
from clparse.causes.post import Post
from clparse.causes.signs import Sighting, sightings

SIGNS = ("outside-the-nodes-group", "may-open-the-nodes", "in-render-group", "in-no-gpu-group")


def observe(post: Post) -> Iterator[tuple[str, Sighting]]:
    nodes = sightings(signs()["device-node"], post)
    lists = [*sightings(signs()["groups-by-shape"], post), *sightings(signs()["groups-by-command"], post)]
    groups = {word for each in lists for word in re.findall(r"[\w-]+", each.values["groups"])}
    closed = [node for node in nodes if not _may_open(node, groups)]
    if nodes and not closed:
        yield "may-open-the-nodes", nodes[0]
    if not lists:
        return
    if closed and "root" not in groups:
        yield "outside-the-nodes-group", Sighting([*closed[0].lines, *lists[0].lines], closed[0].values)
    if "render" in groups:
        yield "in-render-group", lists[0]
    # Debian and its kin, known by these groups, close /dev/kfd. Arch and Fedora leave it open to all.
    elif groups & {"sudo", "adm"} and not groups & {"video", "root"}:
        yield "in-no-gpu-group", lists[0]


def _may_open(node: Sighting, groups: set[str]) -> bool:
    """A plus stands for an access list, in which the desktop's user usually is."""
    mode = node.values["mode"]
    return mode[7:9] == "rw" or mode.endswith("+") or (mode[4:6] == "rw" and node.values["group"] in groups)
