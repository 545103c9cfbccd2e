"""Whether the user may open the GPU's device nodes, from `ls -l` and `groups` or `id`."""

import re
from collections.abc import Iterator

from clparse.causes.catalogue import seen
from clparse.causes.post import Post
from clparse.causes.signs import Sighting

SIGNS = (
    "outside-the-nodes-group",
    "may-open-the-nodes",
    "in-render-group",
    "in-no-gpu-group",
    "node-closed-to-users",
    "denied-no-more",
)


def observe(post: Post) -> Iterator[tuple[str, Sighting]]:
    nodes = seen("device-node", post)
    lists = [*seen("groups-by-shape", post), *seen("groups-by-command", post)]
    groups = {word for each in lists for word in re.findall(r"[\w-]+", each.values["groups"])}
    closed = [node for node in nodes if not _may_open(node, groups)]
    if nodes and not closed:
        yield "may-open-the-nodes", nodes[0]
    yield from _cured(post)
    hopeless = [node for node in closed if node.values["group"] == "root" or node.values["mode"][4:6] != "rw"]
    if hopeless and "root" not in groups:
        yield "node-closed-to-users", hopeless[0]
    if not lists:
        return
    if closed and not hopeless and "root" not in groups:
        yield "outside-the-nodes-group", Sighting([*closed[0].lines, *lists[0].lines], closed[0].values)
    if "render" in groups:
        yield "in-render-group", lists[0]
    # Debian and its kin, known by these groups, close /dev/kfd. Arch and Fedora leave it open to all.
    elif groups & {"sudo", "adm"} and not groups & {"video", "root"}:
        yield "in-no-gpu-group", lists[0]


def _may_open(node: Sighting, groups: set[str]) -> bool:
    """A plus stands for an access list, in which the desktop's user usually is."""
    mode = node.values["mode"]
    is_owner = node.values["owner"] in groups  # a user's own group has the user's name
    return is_owner or mode[7:9] == "rw" or mode.endswith("+") or (mode[4:6] == "rw" and node.values["group"] in groups)


def _cured(post: Post) -> Iterator[tuple[str, Sighting]]:
    """After the last refusal, the same user's rocminfo lists the GPU."""
    refusals, agents = (seen(name, post)[-1:] for name in ("denied", "rocminfo-lists-a-gpu"))
    for refusal, agent in zip(refusals, agents, strict=False):
        before, after = (post.row_numbered(each.lines[0].line) for each in (refusal, agent))
        if not (before and after and before.number < after.number):
            continue
        if before.prompt == after.prompt and "rocminfo" in after.heading and "sudo" not in after.heading:
            yield "denied-no-more", agent
