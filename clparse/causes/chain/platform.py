"""The first link: whether the machine has the GPU, and can use it for compute at all."""

import re
from collections.abc import Iterator

from clparse.causes.catalogue import Stage
from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.chain.subjects import cards_listed
from clparse.causes.extract.live import NO_SUCH_FILE
from clparse.causes.post import Row
from clparse.causes.support import support_of
from clparse.causes.system import Statement, System, Trust, version

_PASSES_A_DEVICE = r"--device|--gpus|--privileged|--runtime|/dev|--nv\b|--rocm\b|\\$|compose|exec"


def faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults of the place in which the program runs, and of the hardware."""
    system = subject.system
    if system.within["wsl"]:
        yield from _wsl(subject)
    elif system.within["vm"] and not _has_a_real_gpu(system):
        has_only_the_cpu_in_mind = "pocl.icd" in system.icd_files and not system.gpus
        if not has_only_the_cpu_in_mind:
            yield subject.fault("emulated-adapter", system.within["vm"].row)
    if system.within["container"]:
        yield from _container(subject)
    if subject.uses_rocm:
        yield from _rocm_hardware(subject)


def _has_a_real_gpu(system: System) -> bool:
    is_passed = Statement.GPU_IS_PASSED_THROUGH in system.statements or system.modules["amdgpu"].value
    return is_passed or any(gpu.slots or gpu.started for gpu in system.gpus)


def _absent(subject: Subject, *names: str) -> Row | None:
    errors = (node.error for name, node in subject.system.nodes.items() if name in names)
    return next((error.row for error in errors if error.value == NO_SUCH_FILE), None)


def _wsl(subject: Subject) -> Iterator[Fault]:
    system, gpu, wsl = subject.system, subject.gpu, subject.system.within["wsl"]
    if row := _absent(subject, "/dev/dxg"):
        yield subject.fault("container-without-dxg" if system.within["container"] else "wsl-without-dxg", row, wsl.row)
    elif gpu.vendor == "NVIDIA":
        yield subject.fault("nvidia-under-wsl", wsl.row, gpu.row)
    elif gpu.vendor == "AMD" and wsl.value != "ROCm for WSL":
        native = [match.rows[0] for match in system.messages if Stage.MODULE <= match.case.stage <= Stage.START]
        support = support_of("rocm", gpu, "wsl")
        if row := next(iter(native), None) or _absent(subject, "/dev/kfd", "/dev/dri"):
            name = "unlisted-card-under-wsl" if support and support.is_never else "native-rocm-under-wsl"
            yield subject.fault(name, row, wsl.row)


def _container(subject: Subject) -> Iterator[Fault]:
    system, gpu, container = subject.system, subject.gpu, subject.system.within["container"]
    has_no_module = any(
        match.case.stage is Stage.MODULE and match.case.certainty == "shown" for match in system.messages
    )
    kfd = system.nodes["/dev/kfd"].error
    if system.within["wsl"] or has_no_module:
        return
    if gpu.vendor in ("AMD", "") and kfd.value == NO_SUCH_FILE:
        if "custom device" not in kfd.row.text:
            yield subject.fault("container-without-kfd", kfd.row, container.row)
        elif system.os.value in ("Windows", "macOS") or "desktop" in container.value.lower():
            yield subject.fault("docker-in-a-vm", kfd.row, system.os.row)
    elif gpu.vendor in ("AMD", "") and kfd.value == "Operation not permitted":
        yield subject.fault("container-filters-kfd", kfd.row, container.row)
    if gpu.vendor != "NVIDIA" and (row := _absent(subject, "/dev/dri", "/dev/dri/renderD128", "/dev/mali0")):
        yield subject.fault(
            "container-without-node", row, container.row, node="/dev/mali0" if "mali" in row.text else "/dev/dri"
        )
    for match in (each for each in system.messages if each.case.name == "no-mali-node"):
        yield subject.fault("container-without-node", *match.rows, container.row, node="/dev/mali0")
    if gpu.vendor == "NVIDIA" and (row := _absent(subject, "/dev/nvidiactl", "/dev/nvidia-uvm")):
        yield subject.fault("container-without-gpu", row, container.row)
    if (
        gpu.vendor
        and re.search(r"\b(?:docker|podman) run", container.value)
        and not re.search(_PASSES_A_DEVICE, container.value)
    ):
        yield subject.fault("container-without-gpu", container.row)


def _rocm_hardware(subject: Subject) -> Iterator[Fault]:
    system, gpu = subject.system, subject.gpu
    support = support_of("rocm", gpu)
    if support and support.is_never:
        yield subject.fault("rocm-never", gpu.row, system.runtimes.get("AMD", gpu.row), source=support.source)
    is_bare_metal = not (system.within["vm"] or system.within["wsl"])
    is_not_on_the_bus = system.bus and gpu.trust is Trust.IMPLIED and not gpu.family and not system.is_examined
    if is_bare_metal and is_not_on_the_bus and system.runtimes.keys() <= {"AMD"}:
        yield subject.fault("rocm-without-amd-gpu", system.bus.row)
    needs_atomics = gpu.family and (
        gpu.family.atomics or (gpu.family.id == "amd-vega10" and system.releases["rocm"].value.is_before("1.9"))
    )
    if needs_atomics and system.lacks_atomics and not gpu.started:
        yield subject.fault("host-without-atomics", system.lacks_atomics.row, gpu.row, host=system.lacks_atomics.value)
    if needs_atomics and system.within["vm"] and _has_a_real_gpu(system) and not gpu.started:
        yield subject.fault("guest-without-atomics", system.within["vm"].row, gpu.row)
    # The kernel says the same of a chip that it is too old for, and of one that no module of its time knew.
    for match in (each for each in system.messages if each.case.name == "stock-kfd-too-old"):
        is_too_new = support and system.releases["rocm"].value.is_before(support.first)
        if is_too_new or version(system.kernel.value) >= (4, 19):
            yield subject.fault("chip-newer-than-kfd", *match.rows, gpu.row)
    if needs_atomics and len(gpu.slots) > cards_listed(gpu) > 0:
        yield subject.fault("fewer-agents-than-cards", gpu.row, cards=len(gpu.slots), listed=cards_listed(gpu))
