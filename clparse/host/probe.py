"""A script that loads one library, as a loader would, and prints what it offers. It imports nothing of clparse's.

pyopencl cannot do this: it reaches drivers only through a loader, and brings other libraries in first.
"""

import ctypes
import json
import os
import sys
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

_GET_PLATFORMS = CFUNCTYPE(c_int, c_uint, POINTER(c_void_p), POINTER(c_uint))
_GET_INFO = CFUNCTYPE(c_int, c_void_p, c_uint, c_size_t, c_char_p, c_void_p)
_GET_DEVICES = CFUNCTYPE(c_int, c_void_p, c_uint64, c_uint, c_void_p, POINTER(c_uint))
_PLATFORM_NAME, _ALL_DEVICES, _ORIGIN, _MOST_PLATFORMS = 0x0902, 0xFFFFFFFF, 6, 64


def _probe(kind: str, library: str) -> dict[str, Any]:
    linker = ctypes.CDLL(None)
    linker.dlopen.restype = linker.dlsym.restype = c_void_p
    linker.dlerror.restype = c_char_p
    # ctypes would bind every symbol at once, and so refuse drivers that ocl-icd takes.
    if not (handle := c_void_p(linker.dlopen(os.fsencode(library), os.RTLD_LAZY))):
        return {"error": linker.dlerror().decode(errors="replace")}
    origin = ctypes.create_string_buffer(4096)
    linker.dlinfo(handle, _ORIGIN, origin)
    path = os.path.join(origin.value.decode(errors="replace"), os.path.basename(library))
    if kind == "loader":
        entry = linker.dlsym(handle, b"clGetPlatformIDs")
    else:
        look_up = linker.dlsym(handle, b"clGetExtensionFunctionAddress")
        entry = look_up and CFUNCTYPE(c_void_p, c_char_p)(look_up)(b"clIcdGetPlatformIDsKHR")
    return {"path": path, "devices": _devices(entry)} if entry else {"path": path, "is_opencl": False}


def _devices(get_platforms: int) -> dict[str, int]:
    platforms, count = (c_void_p * _MOST_PLATFORMS)(), c_uint()
    if _GET_PLATFORMS(get_platforms)(_MOST_PLATFORMS, platforms, byref(count)):
        return {}
    found: dict[str, int] = {}
    for platform in filter(None, platforms[: count.value]):
        # Every ICD object starts with a pointer to its driver's table of functions.
        dispatch = ctypes.cast(platform, POINTER(POINTER(c_void_p)))[0]
        name, devices = ctypes.create_string_buffer(256), c_uint()
        _GET_INFO(dispatch[1])(platform, _PLATFORM_NAME, 255, name, None)
        failed = _GET_DEVICES(dispatch[2])(platform, _ALL_DEVICES, 0, None, byref(devices))
        title = name.value.decode(errors="replace")
        found[title] = found.get(title, 0) + (0 if failed else devices.value)
    return found


if __name__ == "__main__":
    # Drivers print to stdout too, and some crash on their way out.
    answer = os.dup(1)
    os.dup2(2, 1)
    os.write(answer, json.dumps(_probe(*sys.argv[1:])).encode())
    os._exit(0)
