"""The last link: what stops a job on a GPU that is listed, and what is left when no other link is broken."""

import re
from collections.abc import Iterator

from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.system import Outcome, Statement, Trust

_DRIVER_LIBRARIES = (
    r"(?i)amdocl|hsa-|hsakmt|amd_comgr|igdrcl|libigc|igc\d|igdfcl|intelocl|nvidia-(?:opencl|compiler|nvvm|ptx)|nvopencl"
    r"|nvcompiler|pocl|MesaOpenCL|Rusticl|mali"
)
# Microsoft's OpenCL on Direct3D 12, which a Store package installs.
_COMPATIBILITY_PACK = r"(?i)CLOn12|CLGLOn12"


def faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults that crashes, failed builds and the circumstances of a failure point at."""
    system = subject.system
    if not system.failures:
        return
    yield from _crash(subject)
    rocm, fast_math = system.releases["rocm"], system.statements.get(Statement.USES_FAST_MATH)
    if subject.crashes and fast_math and rocm.value.name == "6.3":
        yield subject.fault("fast-math-crash", fast_math, rocm.row)
    nvvm = next((seen for name, seen in system.missing_libraries.items() if "nvvm" in name), None)
    if nvvm and any(run.outcome is Outcome.BUILD_FAILED for run in system.failures):
        yield subject.fault("nvvm-missing", nvvm.row)
    if (uvm := system.nodes["/dev/nvidia-uvm"].error).value == "Input/output error":
        yield subject.fault("uvm-is-wedged", uvm.row)
    kfd = system.nodes["/dev/kfd"].error
    interruption = system.statements.get(Statement.AFTER_UNPLUGGING) or system.statements.get(Statement.AFTER_SUSPEND)
    if interruption and kfd.value in ("Invalid argument", "Resource temporarily unavailable"):
        yield subject.fault("kfd-stays-locked", kfd.row, interruption)
    if told := system.statements.get(Statement.AFTER_SUSPEND):
        yield subject.fault("nvidia-after-suspend" if subject.gpu.vendor == "NVIDIA" else "after-suspend", told)
    # A failure that is only told may be a framework's.
    is_the_stack = (
        subject.printed_failures
        or system.backtrace
        or re.search(r"(?i)open ?cl|clinfo|rocminfo|darktable", " ".join(run.row.text for run in system.failures))
    )
    if is_the_stack and (told := system.statements.get(Statement.OLDER_RELEASE_WORKS)):
        yield subject.fault("older-release-works", told, system.failures[0].row)


def _crash(subject: Subject) -> Iterator[Fault]:
    system = subject.system
    frames = system.backtrace if subject.crashes else []
    llvms = {found[1]: each.row for each in frames if (found := re.match(r"libLLVM(?:-|\.so\.)(\d+)", each.value))}
    # A program that passes a bad pointer also dies inside the driver, and one that only lists devices passes none.
    is_no_bad_call = system.os.value == "Windows" or any(run.trust is Trust.PRINTED for run in subject.crashes)
    if len(llvms) > 1:
        yield subject.fault("two-llvms", *llvms.values())
    elif frames and re.search(_COMPATIBILITY_PACK, frames[0].value):
        yield subject.fault("compatibility-pack-crashes", frames[0].row, library=frames[0].value)
    elif frames and re.search(_DRIVER_LIBRARIES, frames[0].value) and is_no_bad_call:
        rows = (frames[0].row, subject.crashes[0].row)
        yield subject.fault("crash-inside-the-driver", *rows, library=frames[0].value)
