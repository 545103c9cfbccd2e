"""What the machine is, apart from its drivers' answers."""

import os
import platform
import sys
from pathlib import Path

from clparse.live.host import Host, examine
from clparse.model import Environment
from clparse.model.variables import DRIVER_VARIABLES

_INSTALL_COMMANDS = {
    "debian": "sudo apt-get install pocl-opencl-icd",
    "fedora": "sudo dnf install pocl",
    "arch": "sudo pacman -S pocl",
    "suse": "sudo zypper install pocl",
}


def environment(timeout: float) -> Environment:
    """Return the system, the drivers' variables, and each link of the set-up."""
    return Environment(
        host="",
        time="",
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        variables={
            name: value.encode(errors="replace").decode()
            for name, value in sorted(os.environ.items())
            if name in DRIVER_VARIABLES
        },
        timeout=timeout,
        links=examine(Host(timeout=timeout)),
    )


def how_to_install_a_driver() -> str:
    """Say how to get a driver. pip's pyopencl and conda's look in different places, so their packages do not mix."""
    if Path(sys.prefix, "conda-meta").is_dir():
        return "for the CPU, `conda install -c conda-forge pocl`; for the system's drivers, ocl-icd-system"
    if sys.platform != "linux":
        return "install your GPU vendor's driver"
    release = Path("/etc/os-release")
    described = release.read_text(errors="replace").lower() if release.exists() else ""
    command = next(
        (each for family, each in _INSTALL_COMMANDS.items() if family in described), "pip install 'pyopencl[pocl]'"
    )
    return f"install your GPU vendor's driver, or one for the CPU with: {command}"
