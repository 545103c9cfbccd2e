"""Chooses the ICD loader, and lists platforms and devices through it.

Nothing here may load numpy or pyopencl first. They bring the system's libstdc++, and a driver that carries a newer one
then fails to load, in silence. clinfo is plain C, and gives the driver its own.
"""

import contextlib
import ctypes
import os
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from clparse.live.host.probe import list_devices, list_platforms


def pyopencl_libraries() -> Path | None:
    """Return the folder where pyopencl's Linux wheel keeps its own loader, and `pyopencl[pocl]` its driver."""
    package = find_spec("pyopencl")
    return Path(package.origin).with_name(".libs") if package and package.origin else None


@cache
def library() -> ctypes.CDLL:
    """Load the loader that applications get. Its symbols are global, so pyopencl's calls go to it too."""
    if sys.platform != "linux":
        # Elsewhere pyopencl cannot be redirected. Symbols are looked up through the libraries that it links.
        extension = import_module("pyopencl._cl")
        return ctypes.CDLL("OpenCL.dll" if sys.platform == "win32" else extension.__file__)
    folder = pyopencl_libraries()
    bundled = sorted(map(str, folder.glob("libOpenCL*"))) if folder else []
    # Only pyopencl's loader finds a driver that was installed into pyopencl.
    has_own_driver = folder and any(folder.glob("*.icd"))
    *preferred, last = [*bundled, "libOpenCL.so.1"] if has_own_driver else ["libOpenCL.so.1", *bundled]
    for name in preferred:
        with contextlib.suppress(OSError):
            return ctypes.CDLL(name, os.RTLD_GLOBAL)
    return ctypes.CDLL(last, os.RTLD_GLOBAL)


def library_path() -> str | None:
    """Return the loader's file, on Linux."""
    loader = library()
    if sys.platform != "linux":
        return None
    # A Dl_info is four pointers, of which the first is the file's name.
    info = (ctypes.c_char_p * 4)()
    ctypes.CDLL(None).dladdr(loader.clGetPlatformIDs, info)
    return os.path.realpath(os.fsdecode(name)) if (name := info[0]) else None


@cache
def platforms() -> list[int]:
    """Load the drivers, and return the handles of their platforms."""
    return list_platforms(library().clGetPlatformIDs)


@cache
def devices(platform: int) -> list[int]:
    """Return the handles of a platform's devices."""
    return list_devices(library().clGetDeviceIDs, platform)
