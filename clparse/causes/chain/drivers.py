"""The links of registration and of the libraries: whether the loader finds the driver, and can load it."""

import re
from collections.abc import Iterator

from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.chain.variables import compared_runs
from clparse.causes.signatures import vendor_of_files
from clparse.causes.system import Outcome, Statement

# Words in the name of an .icd file or a package that can serve each vendor's GPUs.
_SERVED_BY = {
    "AMD": r"amd(?!64|gpu-(?:dkms|core|install))|rocm-(?:opencl|ocl)|mesa|rusticl",
    "Intel": r"intel(?!64|ocl|-cpu|-oneapi)|neo|igdrcl|beignet|rusticl|mesa-(?:opencl|libOpenCL)|opencl-mesa",
    "NVIDIA": r"nvidia|cuda",
    "Arm": r"mali|arm|rusticl",
    "Qualcomm": r"adreno|qcom|qualcomm|rusticl|vendor",
    "": r"amd(?!64)|rocm|mesa|rusticl|intel|beignet|nvidia|cuda|mali|pocl|clvk|oclgrind",
}
# The kinds of link that `doctor` finds and that are a case of the same name.
_FAULTY_LINKS = (
    *("loader-misses", "drivers-clash", "icd-malformed", "only-32-bit", "not-a-driver", "driver-crashes"),
    *("driver-hangs", "hides-all", "cache-unwritable"),
)


def registration_faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults of a GPU for which no driver is registered."""
    system, gpu, folder = subject.system, subject.gpu, subject.system.icd_folder
    if system.within["wsl"] and gpu.vendor == "NVIDIA":
        return
    names = " ".join(f"{name} {library.value}" for name, library in system.icd_files.items())
    serving = _SERVED_BY.get(gpu.vendor, _SERVED_BY[""])
    is_served = re.search(serving if gpu.vendor else r"\S", names, re.IGNORECASE)
    looks_elsewhere = system.distribution.value == "NixOS" or system.os.value == "Android"
    is_nvidia_container = gpu.vendor == "NVIDIA" and system.within["container"]
    if folder and not is_served:
        if folder.value.startswith("/run/opengl-driver"):
            yield subject.fault("nixos-registers-nothing", folder.row)
        elif not folder.value.startswith("/etc"):
            yield subject.fault("conda-folder-empty", folder.row)
        elif is_nvidia_container:
            yield subject.fault("nvidia-container-without-icd", folder.row, system.within["container"].row)
        elif names and not looks_elsewhere:
            yield subject.fault("no-icd-for-the-gpu", next(iter(system.icd_files.values())).row, gpu.row)
        elif not looks_elsewhere:
            yield subject.fault("vendors-folder-empty", folder.row, folder="/etc/OpenCL/vendors")
    if is_served:
        yield from _loader_of_its_own(subject)
        return
    # NVIDIA's package for Ubuntu has neither "opencl" nor "icd" in its name, and comes with the driver.
    escapes_search = gpu.vendor == "NVIDIA" and not system.distribution.value.startswith(("Debian", "Arch"))
    has_package = re.search(serving, " ".join(system.packages), re.IGNORECASE)
    if system.package_search and not has_package and not (escapes_search and gpu.started):
        rows = (each.row for each in system.packages.values())
        yield subject.fault("no-driver-package", system.package_search.row, *rows)
    if is_nvidia_container and not system.platforms("NVIDIA") and not system.is_examined:
        yield subject.fault("nvidia-container-likely-without-icd", system.within["container"].row, *gpu.started[:1])
    yield from _loader_of_its_own(subject)


def _loader_of_its_own(subject: Subject) -> Iterator[Fault]:
    """Yield a fault where the system lists the GPU, and a program that brings its own loader does not."""
    system, gpu = subject.system, subject.gpu
    empty = [run for run in subject.failures if run.outcome is not Outcome.CRASHED]
    failed = min(empty, key=lambda run: run.outcome is not Outcome.NO_PLATFORM, default=None)
    if failed and gpu.offers and system.within["conda"] and failed.outcome is Outcome.NO_PLATFORM:
        yield subject.fault("conda-hides-drivers", failed.row, system.within["conda"].row)
    elsewhere = system.statements.get(Statement.ANOTHER_PROGRAM_LISTS_IT) or (gpu.offers and gpu.offers[0][0].row)
    if failed and failed.outcome is Outcome.NO_PLATFORM and elsewhere and system.os.value == "Windows":
        yield subject.fault("program-has-its-own-loader", failed.row, elsewhere)
    if failed and system.within["sandbox"]:
        yield subject.fault("sandbox-without-driver", failed.row, system.within["sandbox"].row)


def library_faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults of a driver that is registered and does not load."""
    system, gpu = subject.system, subject.gpu
    for name, seen in system.missing_libraries.items():
        if vendor_of_files(name) not in ("", gpu.vendor) and gpu.vendor:
            continue
        naming = [each.row for each in system.icd_files.values() if each.value == name]
        if seen.value == "absent" and naming:
            yield subject.fault("icd-names-no-file", *naming, seen.row, library=name)
        elif seen.value == "needed":
            yield subject.fault("dependency-missing", seen.row, library=name)
        elif seen.value == "searched for" and "nvvm" not in name:
            yield subject.fault("library-never-opened", seen.row, library=name)
    yield from _off_the_search_path(subject)
    if system.within["termux"] and gpu.vendor == "Qualcomm":
        yield subject.fault("termux-loader", system.within["termux"].row, gpu.row)


def _off_the_search_path(subject: Subject) -> Iterator[Fault]:
    system, gpu = subject.system, subject.gpu
    for failed, worked in compared_runs(system):
        if "LD_LIBRARY_PATH=" in worked.row.heading and "LD_LIBRARY_PATH=" not in failed.row.heading:
            yield subject.fault("needs-library-path", failed.row, worked.row)
    if told := system.statements.get(Statement.WORKS_WITH_LIBRARY_PATH):
        yield subject.fault("needs-library-path", told)
    registered = [each for name, each in system.icd_files.items() if "amdocl" in f"{name} {each.value}"]
    # From ROCm 3.5 on, a runtime that loads shows its platform even without a GPU.
    would_be_listed = gpu.agents or system.releases["rocm"].value.is_after("3.4")
    is_absent = any(run.outcome is Outcome.NO_PLATFORM or run.is_whole for run in system.runs)
    if gpu.vendor != "AMD" or not registered or system.platforms("AMD"):
        return
    fault = subject.fault("amd-driver-does-not-load", registered[-1].row, *gpu.agents[:1])
    if would_be_listed and is_absent:
        yield fault
    elif any(each.value == "libamdocl64.so" for each in registered):
        yield fault.as_a_guess()


def examined_faults(subject: Subject) -> Iterator[Fault]:
    """Yield the faults that `doctor` found in loaders, drivers, variables and caches."""
    system = subject.system
    has_no_driver_to_get = system.within["wsl"] and subject.gpu.vendor == "NVIDIA"
    kinds = {link.kind for link, _ in system.links}
    for link, row in system.links:
        values = link.values or {}
        if link.kind in _FAULTY_LINKS:
            yield subject.fault(link.kind, row, **values)
        elif link.kind == "driver-unloadable":
            name, words = _why_unloadable(values["error"], bool(system.within["container"]))
            yield subject.fault(name, row, origin=values["origin"], what=words)
        elif link.kind == "loader-crashes" and "driver-crashes" not in kinds:
            yield subject.fault("drivers-crash-together", row)
        elif link.kind == "hides-some" and subject.printed_failures:
            yield subject.fault("hides-some", row, **values)
        elif link.kind == "folder" and link.status == "fault" and subject.is_missed and not has_no_driver_to_get:
            is_chosen = not values["place"].endswith("etc/OpenCL/vendors")
            name = "chosen-folder-empty" if is_chosen else "nothing-registered"
            yield subject.fault(name, row, folder=values["place"])


def _why_unloadable(error: str, in_a_container: bool) -> tuple[str, str]:
    """Return the case for one of the dynamic linker's errors, and the words that it blames."""
    library = error.partition(": ")[0]
    if misfit := re.search(r"undefined symbol: \w+|version .[\w.]+. not found", error):
        return "driver-misfits", misfit[0]
    if re.search(r": (?:failed to map|cannot map|[Cc]annot allocate(?! memory in static TLS))", error):
        return "driver-cannot-be-mapped", library
    if in_a_container and library == "libnvidia-opencl.so.1":
        return "container-without-nvidia-libraries", library
    return "driver-unloadable", library
