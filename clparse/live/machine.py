"""What the machine is, apart from its drivers' answers."""

import os
import platform
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

from clparse.host import Host, examine
from clparse.model import Environment

_OPENCL_VARIABLE = re.compile(
    r"(OCL_|OPENCL_|PYOPENCL_|POCL_|RUSTICL_|CLOVER_|OCLGRIND_|LP_|GPU_(MAX|FORCE|SINGLE|USE|DEVICE|ENABLE|NUM)|ROCR?_|HSA_|AMD_OCL|NEO|CL_CONFIG_|MESA_)"
    r"|(CUDA_VISIBLE_DEVICES|CUDA_DEVICE_ORDER|ZE_AFFINITY_MASK|LD_PRELOAD|LD_LIBRARY_PATH)$"
)
# Baselines get committed.
_SECRET = re.compile(r"TOKEN|SECRET|PASSW|_KEY$")
_INSTALL_COMMANDS = {
    "debian": "sudo apt-get install pocl-opencl-icd",
    "fedora": "sudo dnf install pocl",
    "arch": "sudo pacman -S pocl",
    "suse": "sudo zypper install pocl",
}


def environment(timeout: float) -> Environment:
    return Environment(
        host=platform.node(),
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        variables={
            name: value.encode(errors="replace").decode()
            for name, value in sorted(os.environ.items())
            if _OPENCL_VARIABLE.match(name) and not _SECRET.search(name)
        },
        links=examine(Host(timeout=timeout)),
    )


def how_to_install_a_driver() -> str:
    """pip's pyopencl and conda's look for drivers in different places, so their packages must not be mixed."""
    if Path(sys.prefix, "conda-meta").is_dir():
        return "for the CPU, `conda install -c conda-forge pocl`; for the system's drivers, ocl-icd-system"
    if sys.platform != "linux":
        return "install your GPU maker's driver"
    release = Path("/etc/os-release")
    described = release.read_text(errors="replace").lower() if release.exists() else ""
    command = next(
        (each for family, each in _INSTALL_COMMANDS.items() if family in described), "pip install 'pyopencl[pocl]'"
    )
    return f"install your GPU maker's driver, or one for the CPU with: {command}"
