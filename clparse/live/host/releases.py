"""The release of a GPU's driver, from its file. One that offers no device cannot be asked for it."""

import os
import re
from contextlib import suppress

from clparse.live.host.access import Host

_NVIDIA_FILE = re.compile(r"libnvidia-opencl\.so\.(\d{3}\.\d+(?:\.\d+)?)")
# What it would answer to CL_DRIVER_VERSION: a year, a week, a build that some pad with a zero, and perhaps a hotfix.
_INTEL_STRING = re.compile(rb"\0([12]\d\.\d\d\.)0?(\d{5}(?:\.\d+)?)(?=\0)")


def release_of(library: str, host: Host) -> str:
    """Return a driver's release, such as "compute-runtime 24.35.30872", or "" if its file does not show it."""
    file = host.path(library or "/")
    if found := _NVIDIA_FILE.fullmatch(os.path.basename(os.path.realpath(file))):
        return found[0]
    if file.name.startswith("libigdrcl"):
        with suppress(OSError):
            releases = {b"".join(parts).decode() for parts in _INTEL_STRING.findall(file.read_bytes())}
            return f"compute-runtime {releases.pop()}" if len(releases) == 1 else ""
    return ""
