"""The link of the variables: whether one hides the GPU, or must switch it on."""

import re
from collections.abc import Iterator

from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.post import Kind
from clparse.causes.system import Fact, Run, System

_LISTER = r"(?<!\S)[^\s=]{0,200}(?:clinfo|clpeak|hashcat|cltest)"
_CHOOSES_DEVICES = (
    r"\b(?:\w+_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|OCL_ICD_[VF]\w+|OPENCL_\w+|RUSTICL_ENABLE|POCL_DEVICES)=\S*"
)
_OPENS_A_SHELL = r"[ /](?:(?:ba|z|c|tc|k|da|fi)?sh|\S*shell|tmux|screen|srun|salloc|su|docker|podman) "
_FOR_ONE_COMMAND = r"(?:(?:sudo|env) )?(?:\w+=[^\s;]* )++[\w./~][^;&]*$"
# The variables that each vendor's OpenCL obeys, with the values that leave out the first card.
_MASKS = (
    ("AMD", "ROCR_VISIBLE_DEVICES", r"|-1|[1-9]\d*(?:,[1-9]\d*)*"),
    ("AMD", "GPU_DEVICE_ORDINAL", r"-1|[1-9]\d*(?:,[1-9]\d*)*"),
    ("NVIDIA", "CUDA_VISIBLE_DEVICES", r"|-1|[1-9]\d*|none|NoDevFiles"),
)
_MASK_DOCS = {
    "AMD": "https://rocm.docs.amd.com/en/docs-6.1.2/conceptual/gpu-isolation.html",
    "NVIDIA": "https://developer.nvidia.com/blog/cuda-pro-tip-control-gpu-visibility-cuda_visible_devices/",
}
_MESA_DRIVERS = r"radeonsi|iris|r600|llvmpipe|swrast|nouveau|panfrost|zink|asahi|freedreno|msm|v3d|\blp\b"


def compared_runs(system: System) -> Iterator[tuple[Run, Run]]:
    """Yield each run that found nothing, with a run of the same program that found a device."""
    for failed in (run for run in system.runs if run.found_nothing and run.report):
        program = _program(failed)
        same = [run for run in system.listings if program and _program(run) == program]
        # Where the very same command both fails and works, something else has changed.
        if not any(run.row.heading == failed.row.heading and run.row.by_root == failed.row.by_root for run in same):
            yield from ((failed, worked) for worked in same)


def _program(run: Run) -> str:
    found = re.search(_LISTER, run.row.heading) if run.row.is_under_a_command else None
    return found[0] if found else ""


def faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults of variables that hide the GPU."""
    system, gpu = subject.system, subject.gpu
    for failed, worked in compared_runs(system):
        settings = re.findall(_CHOOSES_DEVICES, failed.row.heading)
        if (
            settings
            and not re.search(_CHOOSES_DEVICES, worked.row.heading)
            and failed.row.by_root == worked.row.by_root
        ):
            yield subject.fault("fails-with-a-variable", failed.row, worked.row, setting=" ".join(settings))
    # doctor has tried each variable, and knows.
    if not system.is_examined:
        yield from _masks(subject)
    if (empty := system.idle_rusticl) and gpu.vendor != "NVIDIA" and not system.within["wsl"]:
        yield from (fault._replace(rows=[*fault.rows, empty]) for fault in _rusticl(subject))


def _masks(subject: Subject) -> Iterator[Fault]:
    system = subject.system
    for vendor, name, hiding in _MASKS:
        variable = _in_force(name, system)
        if variable and subject.gpu.vendor in (vendor, "") and re.fullmatch(hiding, variable.value):
            setting = f"{name}={variable.value}"
            yield subject.fault("index-hides-the-gpu", variable.row, setting=setting, source=_MASK_DOCS[vendor])
    has_a_platform = any(run.platforms for run in subject.failures)
    for name in ("OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"):
        variable = _in_force(name, system)
        if variable.value.endswith(".icd") and "Khronos" in system.loader.value:
            yield subject.fault("khronos-loader-takes-no-file", variable.row, setting=f"{name}={variable.value}")
        elif variable.value.rstrip("/") not in ("", "/etc/OpenCL/vendors") and not has_a_platform:
            yield subject.fault("vendors-folder-replaced", variable.row, setting=f"{name}={variable.value}")
    capabilities = system.variables["NVIDIA_DRIVER_CAPABILITIES"]
    if subject.gpu.vendor == "NVIDIA" and capabilities and not re.search("compute|all", capabilities.value):
        yield subject.fault("container-without-compute", capabilities.row)


def _in_force(name: str, system: System) -> Fact[str]:
    """Return a variable, unless it was set for one command and the runs that found nothing were other commands'."""
    variable = system.variables[name]
    row = variable.row
    is_for_one = row.kind is Kind.COMMAND and re.match(_FOR_ONE_COMMAND, row.heading)
    if is_for_one and not re.search(f"{_LISTER}|{_OPENS_A_SHELL}", row.heading):
        others = [run for run in system.failures if _program(run)]
        if others and all(run.row.block != row.block for run in others):
            return Fact("")
    return variable


def _rusticl(subject: Subject) -> Iterator[Fault]:
    system, gpu, variable = subject.system, subject.gpu, subject.system.variables["RUSTICL_ENABLE"]
    driver = gpu.family.mesa if gpu.family else {"AMD": "radeonsi", "Intel": "iris"}.get(gpu.vendor)
    right = driver or "radeonsi for AMD, or iris for Intel"
    # Clover needs no variable, so where it is empty too, something else keeps Mesa from an AMD card.
    is_kept_from_mesa = system.empty_platform("Clover") and gpu.vendor in ("AMD", "")
    if variable.value and not re.search(_MESA_DRIVERS, variable.value):
        yield subject.fault("rusticl-misnamed", variable.row, value=variable.value, driver=right)
    elif variable.value and driver and driver not in variable.value and not re.search("zink|llvmpipe", variable.value):
        yield subject.fault("rusticl-for-another-gpu", variable.row, value=variable.value, driver=right)
    elif not variable.value and not is_kept_from_mesa and not system.empty_platform("AMD"):
        yield subject.fault("rusticl-not-enabled", driver=right)
