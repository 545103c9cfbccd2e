"""The link of access: whether the user may open the GPU's device nodes."""

from collections.abc import Iterator

from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.chain.variables import compared_runs
from clparse.causes.system import Node, Statement, System

# Words in the names of the nodes that each vendor's driver opens.
_NODES = {"AMD": ("kfd", "dri"), "Intel": ("dri",), "NVIDIA": ("nvidia",), "Arm": ("mali", "dri")}
_UNMAPPED = ("nobody", "nogroup", "65534")


def faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults of access: a refusal that is printed, or else one that the modes and groups imply."""
    system = subject.system
    words = _NODES.get(subject.gpu.vendor, ("/",))
    nodes = {name: node for name, node in system.nodes.items() if any(word in name for word in words)}
    if denied := next((name for name, node in nodes.items() if node.error.value == "Permission denied"), None):
        yield _refusal(subject, denied, nodes)
    # sudo also drops the user's variables, and lets NVIDIA's driver load its module.
    has_another_reason = any(system.variables.values()) or system.within["conda"] or subject.gpu.vendor == "NVIDIA"
    for failed, worked in compared_runs(system):
        if worked.row.by_root and not failed.row.by_root and not has_another_reason:
            yield subject.fault("only-root-lists-it", failed.row, worked.row)
    kfd = system.nodes["/dev/kfd"].error
    if kfd.value == "Operation not permitted" and not system.within["container"]:
        yield subject.fault("device-filter", kfd.row)
    yield from _implied(subject, nodes)


def _refusal(subject: Subject, name: str, nodes: dict[str, Node]) -> Fault:
    """Return the fault for a node that was refused, with the advice that the rest of the post allows."""
    system, refused = subject.system, nodes[name].error.row
    node = nodes[name] if nodes[name].mode else next((each for each in nodes.values() if each.mode), nodes[name])
    members = [group for group, is_member in system.account_groups.items() if is_member.value]
    if node.group in _UNMAPPED or any(group in _UNMAPPED for group in system.account_groups):
        return subject.fault("denied-group-unmapped", refused)
    if node.mode and _is_closed_to_users(node):
        return subject.fault("denied-root-alone", refused, node.mode.row, node=name, name=name.rpartition("/")[2])
    if system.within["container"]:
        return subject.fault("denied-in-container", refused, node=name)
    group = node.group or next(iter(system.account_groups), "render")
    if group in system.groups.value:
        return subject.fault("denied-to-a-member", refused, system.groups.row, node=name, group=group)
    if group in members:
        return subject.fault("denied-until-login", refused, system.account_groups[group].row, node=name, group=group)
    if node.group or system.account_groups:
        rows = (node.mode.row, system.groups.row, system.account_groups.get(group, node.mode).row)
        return subject.fault("denied-outside-group", refused, *rows, node=name, group=group)
    return subject.fault("denied", refused, node=name)


def _implied(subject: Subject, nodes: dict[str, Node]) -> Iterator[Fault]:
    system = subject.system
    listed = {name: node for name, node in nodes.items() if node.mode and not node.error}
    for name, node in listed.items():
        if node.group in _UNMAPPED and node.owner in _UNMAPPED and node.mode.value[6:8] != "rw":
            yield subject.fault("node-unmapped", node.mode.row, node=name)
    # Where root fails too, or the node opens and fails otherwise, no group can help.
    if any(run.row.by_root for run in subject.printed_failures) or system.within["wsl"] or system.is_examined:
        return
    if any(node.error and node.error.value != "Permission denied" for node in nodes.values()):
        return
    closed = {name: node for name, node in listed.items() if not _may_open(node, system)}
    for name, node in closed.items():
        if _is_closed_to_users(node):
            yield subject.fault("root-alone", node.mode.row, node=name, name=name.rpartition("/")[2])
        elif system.groups and "root" not in system.groups.value:
            yield subject.fault("outside-group", node.mode.row, system.groups.row, node=name, group=node.group)
    if (listed and not closed) or "render" in system.groups.value:
        return
    if (told := system.statements.get(Statement.WORKS_AS_ROOT)) and subject.gpu.vendor != "NVIDIA":
        yield subject.fault("works-as-root", told)
    for group, is_member in system.account_groups.items():
        if is_member and not is_member.value:
            yield subject.fault("not-a-member", is_member.row, group=group)
    # Debian and its kin, known by these groups, close the nodes. Arch and Fedora leave them open to all.
    if subject.uses_rocm and system.groups.value & {"sudo", "adm"} and not system.groups.value & {"video", "root"}:
        yield subject.fault("in-no-gpu-group", system.groups.row)


def _is_closed_to_users(node: Node) -> bool:
    return node.group == "root" or node.mode.value[3:5] != "rw"


def _may_open(node: Node, system: System) -> bool:
    """Return True if the login may open a node. A plus stands for an access list, in which a desktop's user is."""
    mode, groups = node.mode.value, system.groups.value
    is_owner = node.owner in groups  # a user's own group has the user's name
    is_on_the_list = mode.endswith("+") and Statement.AWAY_FROM_THE_DESKTOP not in system.statements
    return is_owner or mode[6:8] == "rw" or is_on_the_list or (mode[3:5] == "rw" and node.group in groups)
