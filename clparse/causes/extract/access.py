"""Extractors for the GPU's device nodes and the user's groups."""

import re

from clparse.causes.extract.live import NO_SUCH_FILE
from clparse.causes.post import Post
from clparse.causes.system import System

_NODE = r"/dev/(?:kfd|dxg|mali0|nvidia[\w-]*|dri(?:/renderD\d+|/by-path(?:/\S+-render)?)?)"
_ERRORS = (
    rf"Permission denied|(?i:{NO_SUCH_FILE})|Operation not permitted|Cannot allocate memory|Invalid argument"
    r"|Bad address"
    r"|Resource temporarily unavailable|Input/output error"
)
_COMMON_GROUPS = {
    "adm",
    "cdrom",
    "sudo",
    "dip",
    "plugdev",
    "wheel",
    "users",
    "audio",
    "video",
    "render",
    "docker",
    "lp",
}


def listed_nodes(post: Post, system: System) -> None:
    """Read `crw-rw---- 1 root render 226, 128 May 5 08:00 renderD128`, and listings of /dev/dri without such a node."""
    pattern = r"c([-r][-w][-rwxT]{7}[+.]?) 1 (\S+) ([\w-]+) \d+, \d+.{1,40}?(kfd|renderD\d+|mali0)\b"
    for row, found in post.printed(pattern, "crw"):
        node = system.nodes[f"/dev/dri/{found[4]}" if found[4].startswith("render") else f"/dev/{found[4]}"]
        node.mode.learn(found[1], row)
        node.owner, node.group = found[2], found[3]
    for _, rows, _ in post.outputs_of(r"\bl[sl](?: -\w+)* /dev/dri/?\*? $"):
        cards = [row for row in rows if "card0" in row.text]
        if cards and not any("renderD" in row.text for row in rows):
            system.nodes["/dev/dri/renderD128"].error.learn(NO_SUCH_FILE, cards[0])


def opened_nodes(post: Post, system: System) -> None:
    """Read the errors that programs, strace and Docker get from a node: `Unable to open /dev/kfd read-write: ...`."""
    for row, found in post.printed(rf"({_NODE})/?(?![\w/]).{{0,60}}?({_ERRORS})", "/dev/"):
        name, error = found[1], found[2].capitalize()
        # Runtimes probe for further nodes, and do without the links in by-path.
        is_a_probe = re.search(r"renderD(?!128)|nvidia(?!-uvm$|ctl)|by-path", name)
        if error != NO_SUCH_FILE or not is_a_probe:
            system.nodes[name].error.learn(error, row)


def groups(post: Post, system: System) -> None:
    """Read the output of `id` and `groups`, and rocminfo's `kim is not member of "render" group`."""
    for row, found in post.printed(r"uid=\d+\S* gid=\d+\S* group\w*=(\S+)", "uid="):
        system.groups.learn(frozenset(re.findall(r"[\w-]+", found[1])), row)
    typed = [rows[0] for _, rows, _ in post.outputs_of(r"^(?:groups|id -[nG]{2})\b") if rows]
    for row in (*typed, *post.rows_with(" sudo", " wheel", " video", " adm")):
        names = re.fullmatch(r"(?:[\w-]+ : )?([a-z_][\w-]*(?: [a-z_][\w-]*)*)", row.text)
        words = frozenset(names[1].split() if names else ())
        is_a_sentence = words & {"the", "is", "and", "it", "not", "to", "in", "of", "my", "usermod", "adduser"}
        if words and not is_a_sentence and (row in typed or len(words & _COMMON_GROUPS) > 2):
            system.groups.learn(words, row)
    for row, found in post.printed(r'\S+ is (not )?member of "?([\w-]+)"? group', "member of"):
        system.account_groups[found[2]].learn(not found[1], row)


EXTRACTORS = (listed_nodes, opened_nodes, groups)
