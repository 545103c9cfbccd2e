"""Sentences of advice that fit the system: its distribution's packages, and only drivers that support its GPU."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from clparse.causes.catalogue import DATA
from clparse.causes.support import support_of
from clparse.causes.system import Gpu, Release, System
from clparse.model.tables import anything, like, read_table


class Package(NamedTuple):
    """A package's name, and the release in it where that is fixed."""

    name: str
    release: Release


@cache
def _packages() -> dict[tuple[str, str], Package]:
    columns = {"distribution": anything, "role": anything, "package": anything, "release": like(r"[\d.]*")}
    rows = read_table(DATA / "packages.table", columns, ["distribution", "role"])
    return {(row["distribution"], row["role"]): Package(row["package"], Release(row["release"])) for row in rows}


def package(system: System, role: str) -> Package:
    """Return the package for a role in the system's distribution, or else the general one."""
    name = system.distribution.value
    return next(filter(None, (_packages().get((each, role)) for each in (name, name.split(" ")[0], "any"))))


def _runtime_package(system: System, gpu: Gpu, runtime: str) -> str:
    """Return the distribution's package of a runtime if its release supports the GPU, and else the vendor's."""
    own, support = package(system, runtime), support_of(runtime, gpu)
    return own.name if not support or support.allows(own.release) else _packages()["any", runtime].name


def mesa_release(system: System) -> Release:
    """Return the release of Mesa that is installed, or that the distribution has."""
    return system.releases["mesa"].value if system.releases["mesa"] else package(system, "rusticl").release


def use_mesa(system: System, gpu: Gpu) -> str:
    """Return how to compute without the vendor's runtime: by rusticl where that drives the GPU, or else on the CPU."""
    on_the_cpu = f"install {package(system, 'pocl').name} to compute on the CPU"
    if system.within["wsl"]:
        return "Run on Windows itself or on native Linux."
    if not gpu.family:
        driver = {"AMD": "radeonsi", "Intel": "iris"}.get(gpu.vendor)
        return f"Mesa's rusticl (23.1 or later, with RUSTICL_ENABLE={driver}) may serve instead." if driver else ""
    if not (support := support_of("rusticl", gpu)):
        return f"Mesa's rusticl cannot drive it either: {on_the_cpu}."
    setting, mesa = f"RUSTICL_ENABLE={gpu.family.mesa}", mesa_release(system)
    if mesa.is_before(support.first):
        return f"rusticl drives it from Mesa {support.first}, and this system has {mesa}: update Mesa, or {on_the_cpu}."
    caveat = " Mesa calls that driver experimental." if gpu.family.mesa == "r600" else ""
    from_release = "" if mesa.name else f", from Mesa {support.first} on,"
    return f"Install {package(system, 'rusticl').name}{from_release} and set {setting}.{caveat}"


def install_driver(system: System, gpu: Gpu) -> str:
    """Return which OpenCL driver to install for the GPU."""
    if system.os.value == "Windows":
        return "Install the display driver from the GPU's vendor, which includes OpenCL."
    if gpu.vendor == "NVIDIA":
        branch = (system.releases["nvidia"] or system.releases["nvidia-module"]).value.name[:3]
        return f"Install {package(system, 'nvidia').name.replace('BRANCH', branch or 'NNN')}, in the driver's version."
    if gpu.vendor not in ("AMD", "Intel"):
        return f"Install the OpenCL driver of the GPU's vendor, or {package(system, 'pocl').name} for the CPU."
    runtime = "rocm" if gpu.vendor == "AMD" else "intel"
    support = support_of(runtime, gpu)
    if support and (support.is_never or (support.last and runtime == "rocm")):
        return use_mesa(system, gpu).replace(" either", "")
    if (
        support
        and support.last
        and not (package(system, runtime).release.name and support.allows(package(system, runtime).release))
    ):
        return f"Install {package(system, 'intel-legacy').name}."
    return f"Install {_runtime_package(system, gpu, runtime)}."


def _install_loader(system: System, _: Gpu) -> str:
    if system.os.value == "Windows":
        return "Install the display driver from the GPU's vendor, which brings OpenCL.dll."
    if system.os.value == "Android":
        return 'Declare <uses-native-library android:name="libOpenCL.so" android:required="false"/> in the manifest.'
    return f"Install {package(system, 'loader').name}, and the GPU's OpenCL driver."


def _cpu_driver(system: System, _: Gpu) -> str:
    """Return what computes on the CPU. Only Linux has PoCL as a package."""
    if system.os.value == "Windows":
        return "Intel's CPU Runtime for OpenCL"
    return package(system, "pocl").name if system.os.value in ("", "Linux") else "PoCL"


def _install_firmware(system: System, gpu: Gpu) -> str:
    name = package(system, "intel-firmware" if gpu.vendor == "Intel" else "amd-firmware").name
    return f"Install or update {name}, rebuild the initramfs and reboot."


def _replace_driver(system: System, _: Gpu) -> str:
    if system.os.value == "Windows":
        return "Install another release of the display driver."
    return "Update the system." if system.os.value in ("macOS", "Android") else "Try another release of the driver."


# What a case's fix may name in braces.
ADVICE: dict[str, Callable[[System, Gpu], str]] = {
    "use_mesa": use_mesa,
    "install_driver": install_driver,
    "install_loader": _install_loader,
    "install_firmware": _install_firmware,
    "replace_driver": _replace_driver,
    "loader_link_package": lambda system, _: package(system, "loader-link").name,
    "cpu_driver": _cpu_driver,
}
