"""A script that loads one library, as a loader would, and prints what it offers. It imports nothing of clparse's.

pyopencl cannot do this: it reaches drivers only through a loader, and brings other libraries in first.
"""

import contextlib
import ctypes
import json
import os
import sys
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

_GET_PLATFORMS = CFUNCTYPE(c_int, c_uint, POINTER(c_void_p), POINTER(c_uint))
_GET_DEVICES = CFUNCTYPE(c_int, c_void_p, c_uint64, c_uint, POINTER(c_void_p), POINTER(c_uint))
_GET_INFO = CFUNCTYPE(c_int, c_void_p, c_uint, c_size_t, c_char_p, c_void_p)
_GET_LOADER_INFO = CFUNCTYPE(c_int, c_uint, c_size_t, c_char_p, c_void_p)
_LOOK_UP = CFUNCTYPE(c_void_p, c_char_p)
_PLATFORM_NOT_FOUND, _DEVICE_NOT_FOUND = -1001, -1
_PLATFORM_VERSION, _PLATFORM_NAME, _LOADER_VERSION, _LOADER_NAME = 0x0901, 0x0902, 2, 3
_ALL_DEVICES, _ORIGIN = 0xFFFFFFFF, 6


class CallError(Exception):
    """An OpenCL call answered with an error."""


def list_platforms(call: Callable[..., int]) -> list[int]:
    """Return the handles that a clGetPlatformIDs gives."""
    return _handles("clGetPlatformIDs", call, _PLATFORM_NOT_FOUND)


def list_devices(call: Callable[..., int], platform: int) -> list[int]:
    """Return the handles that a clGetDeviceIDs gives for a platform."""
    return _handles("clGetDeviceIDs", call, _DEVICE_NOT_FOUND, c_void_p(platform), c_uint64(_ALL_DEVICES))


def _handles(name: str, call: Callable[..., int], none_found: int, *selector: Any) -> list[int]:
    count = c_uint()
    status = call(*selector, 0, None, byref(count))
    if status == none_found or not (status or count.value):
        return []
    handles = (c_void_p * (0 if status else count.value))()
    if status := status or call(*selector, count, handles, None):
        raise CallError(f"{name} failed: error {status}")
    return list(handles)


def _probe(kind: str, library: str) -> dict[str, Any]:
    linker = ctypes.CDLL(None)
    linker.dlopen.restype = linker.dlsym.restype = c_void_p
    linker.dlerror.restype = c_char_p
    # ctypes would bind every symbol at once, and so refuse drivers that ocl-icd takes.
    if not (handle := c_void_p(linker.dlopen(os.fsencode(library), os.RTLD_LAZY))):
        return {"error": linker.dlerror().decode(errors="replace")}
    origin = ctypes.create_string_buffer(4096)
    linker.dlinfo(handle, _ORIGIN, origin)
    answer = {"path": os.path.join(origin.value.decode(errors="replace"), os.path.basename(library))}
    if kind == "file":
        return answer
    look_up = linker.dlsym(handle, b"clGetExtensionFunctionAddress")
    if kind == "loader":
        entry = linker.dlsym(handle, b"clGetPlatformIDs")
        if get_info := look_up and _LOOK_UP(look_up)(b"clGetICDLoaderInfoOCLICD"):
            answer["release"] = " ".join(
                _text(_GET_LOADER_INFO(get_info), it) for it in (_LOADER_NAME, _LOADER_VERSION)
            )
    else:
        entry = look_up and _LOOK_UP(look_up)(b"clIcdGetPlatformIDsKHR")
    return {**answer, **_offer(entry)} if entry else {**answer, "is_opencl": False}


def _offer(get_platforms: int) -> dict[str, Any]:
    found: dict[str, int] = {}
    versions = []
    with contextlib.suppress(CallError):
        for platform in filter(None, list_platforms(_GET_PLATFORMS(get_platforms))):
            # Every ICD object starts with a pointer to its driver's table of functions.
            dispatch = ctypes.cast(platform, POINTER(POINTER(c_void_p)))[0]
            name = _text(_GET_INFO(dispatch[1]), platform, _PLATFORM_NAME)
            versions.append(_text(_GET_INFO(dispatch[1]), platform, _PLATFORM_VERSION))
            found.setdefault(name, 0)
            with contextlib.suppress(CallError):
                found[name] += len(list_devices(_GET_DEVICES(dispatch[2]), platform))
    return {"devices": found, "versions": versions}


def _text(get_info: Callable[..., int], *selector: int) -> str:
    text = ctypes.create_string_buffer(256)
    get_info(*selector, 255, text, None)
    return " ".join(text.value.decode(errors="replace").split())


if __name__ == "__main__":
    # Drivers print to stdout too, and some crash on their way out.
    answer = os.dup(1)
    os.dup2(2, 1)
    os.write(answer, json.dumps(_probe(*sys.argv[1:])).encode())
    os._exit(0)
