"""Takes the links that `doctor` or a live run found into a `System`."""

from clparse.causes.extract.software import learn_distribution, learn_kernel, learn_nvidia_module, learn_release
from clparse.causes.post import Post, Row
from clparse.causes.signatures import vendor_of_files
from clparse.causes.system import Gpu, System
from clparse.model import Link
from clparse.model.facts import ReportFacts

NO_SUCH_FILE = "No such file or directory"


def read_links(report: ReportFacts, post: Post, system: System) -> None:
    """Add a live report's links and variables."""
    system.is_examined |= report.is_live
    for link in report.links:
        first = link.text.partition("\n")[0]
        _read_link(link, Row(post.line_of_link.get(first, 0), first), system)
    for name, value in report.variables.items():
        system.variables[name].learn(value, Row(0, f"{name}={value}"))


def _read_link(link: Link, row: Row, system: System) -> None:
    values = link.values or {}
    match link.kind, values:
        case "gpu", {"vendor": vendor, "id": pci_id, "slot": slot, "module": module}:
            gpu = system.add_gpu(Gpu.described(f"{vendor} GPU [{pci_id}]", row))
            gpu.slots.add(slot)
            gpu.module.learn(module, row._replace(text=link.text.replace("\n", ", ")))
            system.bus.learn("whole", row)
        case "no-gpu", _:
            system.bus.learn("whole", row)
        case "nvidia-module", {"banner": banner}:
            learn_nvidia_module(banner, row, system)
        case "node-open", {"node": name}:
            system.nodes[name].error.learn("", row)
        case "node-absent", {"node": name}:
            system.nodes[name].error.learn(NO_SUCH_FILE, row)
        case "node-closed", {"node": name, "error": error, "mode": mode, "owner": owner, "group": group}:
            node, is_member = system.nodes[name], values.get("membership") == "in"
            node.error.learn(error, row)
            node.mode.learn(mode, row)
            node.owner, node.group = owner, group
            system.groups.learn(system.groups.value | {group} if is_member else system.groups.value, row)
        case "not-examined", {"os": name}:
            system.os.learn("macOS" if name == "Darwin" else name, row)
        case "kernel", {"release": release}:
            learn_kernel(release, row, system)
        case "distribution", {"name": name}:
            learn_distribution(name, row, system)
        case "container", _:
            system.within["container"].learn("container", row)
        case _ if link.step in ("loader", "driver", "variable", "cache"):
            system.links.append((link, row))
            _read_driver(link, row, system)


def _read_driver(link: Link, row: Row, system: System) -> None:
    values = link.values or {}
    if link.step != "driver" or link.status == "skipped":
        return
    if vendor := vendor_of_files(f"{values.get('origin')} {values.get('library')}"):
        system.runtimes.setdefault(vendor, row)
    if installed := values.get("installed"):
        release = row._replace(text=f"installed: {installed}")
        learn_release("nvidia" if "nvidia" in installed else "intel", installed, release, system)
