"""The links of the kernel driver: whether the right module has the GPU, and has started it."""

import re
from collections.abc import Iterator

from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.chain.proofs import MODULES
from clparse.causes.extract.live import NO_SUCH_FILE
from clparse.causes.system import Statement, version


def faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults of the GPU's kernel module."""
    yield from _binding(subject)
    yield from _boot_options(subject)
    yield from _dkms(subject)
    yield from _releases(subject)
    yield from _absent_nodes(subject)


def _binding(subject: Subject) -> Iterator[Fault]:
    system, gpu, module = subject.system, subject.gpu, subject.gpu.module
    own = MODULES.get(gpu.vendor, ())
    if module.value == "none":
        yield subject.fault("no-module-bound", module.row, gpu.row, module=" or ".join(own))
    elif module.value in ("vfio-pci", "pci-stub"):
        # Beside a card that the host keeps, that is on purpose.
        if not any(each.module.value in own and not each.is_integrated for each in system.gpus):
            yield subject.fault("bound-to-vfio", module.row, module=module.value)
    elif gpu.vendor == "Arm" and (mesa := system.modules["panthor"] or system.modules["panfrost"]).value:
        yield subject.fault("libmali-on-mesas-module", mesa.row, system.runtimes.get("Arm", mesa.row))
    elif module.value == "nouveau" and "nouveau" not in system.variables["RUSTICL_ENABLE"].value:
        yield subject.fault("bound-to-nouveau", module.row)
    elif subject.uses_rocm and (module.value == "radeon" or (not module and system.modules["radeon"].value)):
        yield subject.fault("bound-to-radeon", module.row if module else system.modules["radeon"].row)
    elif (
        gpu.vendor == "NVIDIA" and not module and not system.modules["nvidia"].value and system.modules["nouveau"].value
    ):
        yield subject.fault("bound-to-nouveau", system.modules["nouveau"].row)
    elif own and all(system.modules[name] and not system.modules[name].value for name in own[:1]):
        yield subject.fault("not-in-lsmod", system.modules[own[0]].row, module=own[0])


def _boot_options(subject: Subject) -> Iterator[Fault]:
    options = subject.system.boot_options
    if subject.gpu.vendor != "NVIDIA" and re.search(r"""[\s"]nomodeset\b""", options.value):
        yield subject.fault("nomodeset", options.row)
    if subject.gpu.vendor in ("AMD", "") and re.search(r"blacklist=\S*amdgpu", options.value):
        yield subject.fault("amdgpu-blacklisted", options.row)


def _dkms(subject: Subject) -> Iterator[Fault]:
    """Compare what DKMS has built with the kernel that runs."""
    system, kernel = subject.system, subject.system.kernel
    own = [each for each in system.dkms if each.name in MODULES.get(subject.gpu.vendor, (each.name,))]
    installed = [each for each in own if each.state == "installed"]
    if own and not installed:
        yield subject.fault("dkms-not-installed", own[-1].row, module=own[-1].name, state=own[-1].state)
    elif (
        installed
        and re.search(r"\d-\d", kernel.value)
        and not any(each.kernel.startswith(kernel.value) for each in installed)
    ):
        last = installed[-1]
        yield subject.fault(
            "dkms-for-another-kernel", last.row, kernel.row, module=last.name, built=last.kernel, kernel=kernel.value
        )


def _releases(subject: Subject) -> Iterator[Fault]:
    """Compare the module's release with that of the libraries."""
    system, gpu = subject.system, subject.gpu
    loaded, libraries, rocm = (system.releases[each] for each in ("nvidia-module", "nvidia", "rocm"))
    if gpu.vendor == "NVIDIA" and loaded and "." in libraries.value.name and loaded.value != libraries.value:
        yield subject.fault(
            "nvidia-versions-differ", loaded.row, libraries.row, loaded=loaded.value, installed=libraries.value
        )
    if not subject.uses_rocm:
        return
    # Up to ROCm 4 the module had the release's number.
    for module in (each for each in system.dkms if each.name == "amdgpu" and version(each.version) < (5,)):
        number = ".".join(map(str, version(module.version)[:2]))
        if rocm.value.is_before(number) or rocm.value.is_after(number):
            yield subject.fault("rocm-module-of-another-release", module.row, rocm.row, module=number, rocm=rocm.value)
    yield from _stock_module(subject)


def _stock_module(subject: Subject) -> Iterator[Fault]:
    """Yield a fault where ROCm does not start, and the amdgpu module that runs is not the one that it needs."""
    system, kernel = subject.system, subject.system.kernel
    if not any(run.vendor == "AMD" for run in subject.failures):
        return
    absent = next((each for name in ("amdkcl", "amdkfd") if (each := system.modules[name]) and not each.value), None)
    is_before_kfd = (4,) <= version(kernel.value) < (4, 17) and "kfd" not in kernel.value
    if absent and is_before_kfd:
        yield subject.fault("kernel-before-kfd", kernel.row, absent.row)
    # Up to 1.6, ROCm came with a kernel of its own.
    elif is_before_kfd and system.releases["rocm"].value.is_before("1.7"):
        yield subject.fault("kernel-before-kfd", kernel.row, system.releases["rocm"].row)
    elif system.dkms and absent is system.modules["amdkcl"] and absent:
        yield subject.fault("dkms-module-not-running", absent.row, system.dkms[-1].row)
    if pro := system.statements.get(Statement.HAS_AMDGPU_PRO):
        yield subject.fault("amdgpu-pro-beside-rocm", pro)


def _absent_nodes(subject: Subject) -> Iterator[Fault]:
    system, gpu = subject.system, subject.gpu
    absent = {name: node.error.row for name, node in system.nodes.items() if node.error.value == NO_SUCH_FILE}
    if gpu.vendor in ("AMD", "") and "/dev/kfd" in absent:
        yield subject.fault("no-kfd", absent["/dev/kfd"])
    if gpu.vendor in ("AMD", "Intel", "") and (row := absent.get("/dev/dri") or absent.get("/dev/dri/renderD128")):
        yield subject.fault("no-render-node", row)
    if gpu.vendor == "Arm" and (row := absent.get("/dev/mali0")):
        yield subject.fault("no-mali-node", row)
    if gpu.vendor in ("NVIDIA", "") and not (system.within["container"] or system.within["wsl"]):
        uvm = system.modules["nvidia_uvm"]
        if row := absent.get("/dev/nvidia-uvm") or (
            uvm.row if uvm and not uvm.value and system.modules["nvidia"].value else None
        ):
            yield subject.fault("no-uvm", row)
