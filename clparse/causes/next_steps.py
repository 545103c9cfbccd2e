"""The commands whose output would settle the links of the chain that are still unknown."""

from collections.abc import Iterator

from clparse.causes.catalogue import Stage
from clparse.causes.chain.faults import Subject
from clparse.causes.chain.proofs import proofs
from clparse.causes.chain.subjects import subjects_of
from clparse.causes.post import Post
from clparse.causes.system import Gpu, Outcome, System

_MOST = 4
_KERNEL_LOG = "sudo dmesg | grep -iE 'amdgpu|kfd|i915|xe 0000|nvrm|nouveau|mali'"
_OTHER_SYSTEMS = {
    "Windows": [
        "pnputil /enum-devices /class Display",
        "where OpenCL.dll",
        r"reg query HKLM\SOFTWARE\Khronos\OpenCL\Vendors",
    ],
    "Android": [
        "adb shell ls -l /vendor/lib64/libOpenCL.so",
        "adb shell cat /vendor/etc/public.libraries.txt",
        "adb logcat -d",
    ],
    "macOS": ["system_profiler SPDisplaysDataType", "sw_vers"],
}


def next_steps(system: System, post: Post) -> list[str]:
    """Return a few commands that suit the system, and whose output the post does not have yet."""
    steps = [] if system.is_examined or system.os.value == "Android" else ["clparse doctor"]
    if system.os.value in _OTHER_SYSTEMS and not (system.within["wsl"] or system.within["termux"]):
        return [*steps, *_OTHER_SYSTEMS[system.os.value]][:_MOST]
    missed = [subject for subject in subjects_of(system) if subject.is_missed]
    subject = missed[0] if missed else Subject(system, next(iter(system.gpus), Gpu("", "")), [], is_missed=False)
    steps += [command for command, program in _for_linux(subject) if not post.outputs_of(program)]
    return steps[:_MOST]


def _for_linux(subject: Subject) -> Iterator[tuple[str, str]]:
    """Yield commands in the order of the chain, each with a pattern for one that would have shown the same."""
    system, gpu = subject.system, subject.gpu
    has_a_bus = not (system.within["wsl"] or system.within["termux"] or gpu.vendor in ("Arm", "Qualcomm"))

    def is_unknown(stage: Stage) -> bool:
        return subject.is_missed and not proofs(stage, subject)

    if any(
        (run.report and run.outcome is Outcome.CRASHED) or run in subject.printed_failures for run in subject.crashes
    ):
        yield "gdb -batch -ex run -ex bt clinfo", "gdb"
    elif not any(run.report and not run.report.is_listing for run in system.runs):
        yield "clinfo", "(?!)"
    if (
        gpu.vendor == "AMD"
        and "AMD" in system.runtimes
        and is_unknown(Stage.START)
        and not any(run.vendor == "AMD" for run in system.failures)
    ):
        yield "rocminfo", "rocminfo"
    if gpu.vendor == "NVIDIA" and is_unknown(Stage.START):
        yield "nvidia-smi", "nvidia-smi"
    if is_unknown(Stage.REGISTRATION) and not (system.icd_files or system.icd_folder or system.is_examined):
        yield "grep -H . /etc/OpenCL/vendors/*", "OpenCL/vendors"
    if has_a_bus and is_unknown(Stage.MODULE) and not (gpu.module or system.is_examined):
        yield "lspci -nnk -d ::0300; lspci -nnk -d ::0302; lspci -nnk -d ::0380", r"lspci -\w*k"
    is_access_shown = "render" in system.groups.value or any(run.row.by_root for run in subject.failures)
    if has_a_bus and is_unknown(Stage.ACCESS) and not (is_access_shown or system.is_examined):
        yield "id; ls -l /dev/dri /dev/kfd", "(?!)"
    if not system.within["wsl"] and not system.within["termux"] and (is_unknown(Stage.START) or not subject.is_missed):
        yield _KERNEL_LOG, "dmesg|journalctl"
    if gpu.vendor == "AMD":
        yield "AMD_LOG_LEVEL=4 clinfo -l", "AMD_LOG_LEVEL"
    if gpu.vendor == "Intel":
        yield "NEOReadDebugKeys=1 PrintDebugMessages=1 clinfo -l", "PrintDebugMessages"
    yield "env | grep -E 'OCL_|OPENCL|VISIBLE|ORDINAL|RUSTICL|LD_'", "(?!)"
    yield "strace -f -e trace=openat clinfo -l", "(?!)"
