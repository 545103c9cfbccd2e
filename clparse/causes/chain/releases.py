"""The link of the runtime: whether this release supports the GPU, and has no known defect here."""

import re
from collections.abc import Iterator

from clparse.causes.advice import mesa_release, package
from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.chain.variables import compared_runs
from clparse.causes.support import Support, support_of
from clparse.causes.system import Fact, Release, Statement, System, Trust, version

_NAMES = {"rocm": "ROCm", "intel": "Intel's runtime", "nvidia": "NVIDIA's driver"}
# Builds that have the fix for Linux 6.8, though their number is older.
_INTEL_BACKPORTS = (
    r"23\.43\.27642\.(?:5[5-9]|[6-9]\d|40-1ubuntu[3-9])|24\.09\.28717\.1[4-9]|(?:23\.43\.27642|24\.09\.28717)$"
)


def faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults of the release that is installed."""
    system, gpu = subject.system, subject.gpu
    if system.os.value not in ("", "Linux") and not (system.within["wsl"] or system.within["container"]):
        return
    if subject.uses_rocm:
        yield from _rocm(subject)
    elif gpu.vendor in ("Intel", "") and "Intel" in system.runtimes:
        yield from _intel(subject)
    elif gpu.vendor == "NVIDIA" and not gpu.started and (support := support_of("nvidia", gpu)):
        yield from _out_of_range(subject, support, system.releases["nvidia"])
    only_beignet = [
        each.row for name, each in system.icd_files.items() if "beignet" in name and len(system.icd_files) == 1
    ]
    if only_beignet and not (gpu.family and gpu.family.id in ("intel-gen7", "intel-braswell", "intel-gen8-to-9")):
        yield subject.fault("beignet-lacks-the-gpu", *only_beignet, gpu.row)
    if (empty := system.idle_rusticl) and not subject.uses_rocm and gpu.vendor in ("AMD", "Intel") and gpu.family:
        support, mesa = support_of("rusticl", gpu), mesa_release(system)
        if not support:
            yield subject.fault("rusticl-never", gpu.row, empty)
        elif mesa.is_before(support.first):
            rows = (gpu.row, system.releases["mesa"].row, empty)
            yield subject.fault("mesa-too-old", *rows, mesa=mesa, first=support.first, source=support.source)


def _out_of_range(subject: Subject, support: Support, release: Fact[Release]) -> Iterator[Fault]:
    values = {**support._asdict(), "runtime": _NAMES[support.runtime], "release": release.value}
    if support.is_never:
        name = "never-under-wsl" if support.platform == "wsl" else f"{support.runtime}-never"
        yield subject.fault(name, subject.gpu.row, subject.system.within["wsl"].row, **values)
    elif release.value.is_before(support.first):
        yield subject.fault("release-too-old", subject.gpu.row, release.row, **values)
    elif release.value.is_after(support.last):
        yield subject.fault(f"{support.runtime}-dropped", subject.gpu.row, release.row, **values)


def _rocm(subject: Subject) -> Iterator[Fault]:
    system, gpu, rocm = subject.system, subject.gpu, subject.system.releases["rocm"]
    support = support_of("rocm", gpu, "wsl" if system.within["wsl"] else "linux")
    if support and support.last == "4.3" and support.platform == "linux":
        yield from _gfx8(subject, support)
    # A card that rocminfo lists is known to this release, whatever number the post gives.
    elif support and not (gpu.agents and (rocm.value.is_before(support.first) or support.platform == "wsl")):
        yield from _out_of_range(subject, support, rocm)
    # A GPU outside AMD's list often works, so it is blamed only where ROCm itself does not start.
    does_not_start = subject.printed_failures or (subject.failures and not gpu.agents)
    is_unofficial = support and (support.official == "no" or rocm.value.is_before(support.official))
    if support and is_unofficial and does_not_start and Statement.OLDER_RELEASE_WORKS not in system.statements:
        yield subject.fault("unofficial-gpu", gpu.row, source=support.source)
    if (told := system.statements.get(Statement.GPU_IS_UNLISTED)) and (subject.crashes or not gpu.agents):
        yield subject.fault("gpu-said-to-be-unlisted", told)
    is_vague = any("OUT_OF_RESOURCES" in run.row.text or run.vendor == "AMD" for run in subject.printed_failures)
    dkms = [each.row for each in system.dkms] or [
        each.row for name, each in system.packages.items() if name == "amdgpu-dkms"
    ]
    if is_vague and dkms and gpu.family and gpu.family.id in ("amd-strix", "amd-krackan"):
        yield subject.fault("dkms-misfits-apu", dkms[0], gpu.row)


def _gfx8(subject: Subject, support: Support) -> Iterator[Fault]:
    """Yield the fault for a gfx8 GPU that this ROCm does not enable.

    ROCm 4.5 put gfx8 behind a variable, which 6.0 took away. Debian 13's build sets it.
    """
    system, gpu, rocm = subject.system, subject.gpu, subject.system.releases["rocm"]
    is_enabled = (
        system.variables["ROC_ENABLE_PRE_VEGA"].value in ("1", "true") or system.distribution.value == "Debian 13"
    )
    if rocm.value.is_after("5.7"):
        yield subject.fault("gfx8-dropped", gpu.row, rocm.row, release=rocm.value)
    elif rocm.value.is_after(support.last) and not is_enabled:
        yield subject.fault("gfx8-switched-off", gpu.row, rocm.row, release=rocm.value)
    elif rocm.value.is_before(support.first):
        yield from _out_of_range(subject, support, rocm)
    elif not rocm and not is_enabled and not _is_from_before_2021(system):
        yield subject.fault("gfx8-likely-off", gpu.row)


def _is_from_before_2021(system: System) -> bool:
    is_old_ubuntu = system.distribution.value.startswith("Ubuntu 1")
    return is_old_ubuntu or bool(system.kernel and version(system.kernel.value) < (5, 8))


def _intel(subject: Subject) -> Iterator[Fault]:
    system, gpu, release = subject.system, subject.gpu, subject.system.releases["intel"]
    support = support_of("intel", gpu, "wsl" if system.within["wsl"] else "linux")
    has_legacy = any("legacy" in name for name in (*system.packages, *system.icd_files))
    if support and not (has_legacy and support.last):
        # Intel's own build of 24.35 left these GPUs out, and a distribution's may have them.
        is_intels_own = release.value.name.startswith("24.35.30872.22") and not re.search(
            "deb|ubuntu|fc|arch", release.row.text
        )
        yield from _out_of_range(
            subject, support._replace(last="24.31") if is_intels_own and support.last else support, release
        )
    # Where the post names the package and not its release, that is most likely the distribution's.
    packaged = Fact(package(system, "intel").release, system.distribution.row)
    if support and not release and packaged.value.is_before(support.first):
        yield from (fault.as_a_guess() for fault in _out_of_range(subject, support, packaged))
    for failed, worked in compared_runs(system):
        if "OverrideGpuAddressSpace=48" in worked.row.heading and "OverrideGpuAddressSpace" not in failed.row.heading:
            yield subject.fault("intel-needs-address-space", failed.row, worked.row)
    is_tried = any("OverrideGpuAddressSpace=48" in run.row.heading for run in subject.failures)
    has_no_gpu = system.bus and gpu.trust is Trust.IMPLIED and not gpu.family
    kernel = system.kernel
    is_spared = is_tried or has_no_gpu or re.match(_INTEL_BACKPORTS, release.value.name) or system.within["wsl"]
    if release.value.is_before("24.13") and version(kernel.value) >= (6, 8) and not is_spared:
        yield subject.fault("intel-on-linux-6-8", release.row, kernel.row, release=release.value, kernel=kernel.value)
    is_on_xe = gpu.module.value == "xe" or (system.modules["xe"].value and not gpu.module)
    if gpu.family and gpu.family.id == "intel-alchemist" and is_on_xe and release.value.is_after("26.01"):
        yield subject.fault("arc-a-on-xe", gpu.row, release.row, release=release.value)
