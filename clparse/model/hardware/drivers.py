"""Which library is behind a platform."""

import re

# By the start of the platform's name.
_LIBRARIES = {
    "NVIDIA": "nvidia",
    "AMD Accelerated": "amdocl",
    r"Intel\(R\) OpenCL (?:HD )?Graphics": "igdrcl",
    r"Intel\(R\) (?:OpenCL$|CPU|FPGA)": "intelocl",
    "Portable Computing": "pocl",
    "Clover": "MesaOpenCL",
    "rusticl": "RusticlOpenCL",
    "ARM": "mali",
}


def is_driver_of(library: str, platform: str) -> bool:
    """Return True if a library's name shows that it is a platform's driver."""
    file = library.rpartition("/")[2].lower()
    return any(re.match(name, platform) and word.lower() in file for name, word in _LIBRARIES.items())


def has_one_installation(platform: str) -> bool:
    """Return True for NVIDIA, whose library needs its own kernel module, so no second release runs."""
    return platform.startswith("NVIDIA")
