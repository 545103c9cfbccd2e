"""Asks a platform or device every query in the property table.

pyopencl's `get_info` knows only some queries and mishandles a few, so these go straight to the loader.
"""

import ctypes
import struct
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from clparse.live.host.probe import CallError
from clparse.live.loader import library
from clparse.live.protocol import Asking, Queried, QueryFailed, QueryProperties
from clparse.model import Queries
from clparse.model.properties import KERNEL_MULTIPLE, PROPERTIES, Property, Value
from clparse.model.properties.constants import constant_name, constant_names, from_bits, pci_address, versioned_names
from clparse.model.properties.values import dotted, version_in, versions_of

_GET_INFO = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_void_p, ctypes.c_uint, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p
)
_GET_LOADER_INFO = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p)
_AMD_PCIE_TOPOLOGY = 1


def _raw(get_info: Any, *selector: int) -> bytes:
    size = ctypes.c_size_t()
    if status := get_info(*selector, 0, None, ctypes.byref(size)):
        raise CallError(f"error {status}")
    if size.value > 1 << 24:
        raise CallError(f"the driver gives an impossible size for its answer, {size.value} bytes")
    answer = ctypes.create_string_buffer(size.value)
    if size.value and (status := get_info(*selector, size.value, answer, None)):
        raise CallError(f"error {status}")
    return answer.raw


def ask_all(handle: int, request: QueryProperties) -> Iterator[Asking | Queried | QueryFailed]:
    """Ask every query that applies. Each is announced first, so that the parent knows which one a crash belongs to."""
    is_platform, known, skip = request.place.device is None, request.known, request.skip
    scope = "CL_PLATFORM" if is_platform else "CL_DEVICE"
    get_info = _GET_INFO(("clGetPlatformInfo" if is_platform else "clGetDeviceInfo", library()))
    own = [
        prop
        for prop in PROPERTIES.values()
        if prop.query and prop.name != KERNEL_MULTIPLE and prop.name.replace("CL_DRIVER", "CL_DEVICE").startswith(scope)
    ]
    answers = Queries(properties=dict(known))
    # The version and the extensions are unconditional, and decide the rest.
    for prop in sorted(own, key=lambda prop: (bool(prop.applies), "@" in prop.applies)):
        if prop.name in skip or prop.name in known or not _applies(prop, answers, scope):
            continue
        yield Asking(prop.name)
        try:
            answers.properties[prop.name] = value = decode(prop, _raw(get_info, handle, int(prop.query, 16)))
            yield Queried(prop.name, value)
        except (CallError, struct.error) as error:
            yield QueryFailed(prop.name, str(error))


def _applies(prop: Property, answers: Queries, scope: str) -> bool:
    version = "{}.{}".format(*version_in(answers.text(f"{scope}_VERSION")) or (1, 0))
    revisions = versions_of(answers.properties.get(f"{scope}_EXTENSIONS_WITH_VERSION"))

    def is_there(source: str) -> bool | None:
        name, _, revision = source.partition("@")
        if revision:
            return dotted(revisions.get(name, "")) >= dotted(revision)
        return source <= version if source[0].isdigit() else answers.has(f"{scope}_EXTENSIONS", source)

    return not prop.applies or any(map(is_there, prop.applies.split()))


def loader_properties() -> dict[str, str]:
    """Return the name and versions of the ICD loader, if it tells them."""
    find = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(("clGetExtensionFunctionAddress", library()))
    address = find(b"clGetICDLoaderInfoOCLICD")
    rows = [prop for prop in PROPERTIES.values() if address and prop.name.startswith("CL_ICDL")]
    return {prop.name: _text(_raw(_GET_LOADER_INFO(address), int(prop.query, 16))) for prop in rows}


def _text(data: bytes) -> str:
    return " ".join(data.partition(b"\0")[0].decode(errors="replace").split())


def _array(data: bytes, code: str) -> list[int]:
    return [number for (number,) in struct.iter_unpack(code, data)]


def decode(prop: Property, data: bytes) -> Value:
    """Convert the bytes of a driver's answer to the property's value in the schema."""
    number = int.from_bytes(data, sys.byteorder)
    if prop.kind in ("number", "boolean", "enumeration", "type") and len(data) not in (1, 4, 8):
        raise CallError(f"the driver answers with {len(data)} bytes")
    match prop.kind:
        case "number":
            return number
        case "boolean":
            return bool(number)
        case "enumeration":
            return constant_name(prop, number)
        case "flags" | "type":
            return from_bits(prop, number)
        case "extensions":
            return sorted(set(_text(data).split()))
        case "versioned":
            return versioned_names((_text(name), packed) for packed, name in struct.iter_unpack("I64s", data))
        case "dimensions" | "sizes":
            return _array(data, "N")
        case "integers":
            return _array(data, "I")
        case "names":
            return constant_names(
                prop, _array(data, {"partition": "N", "partition-ext": "Q", "affinity-ext": "Q"}.get(prop.of, "I"))
            )
        case "strings":
            return sorted(_text(ctypes.string_at(pointer)) for pointer in _array(data, "P") if pointer)
        case "families":
            return sorted(f"{_text(name)} {count}" for _, _, count, name in struct.iter_unpack("QQI64s0Q", data))
        case "uuid":
            cuts = (0, 4, 6, 8, 10, 16) if len(data) == 16 else (0, 2, 8)
            return "-".join(data[start:end].hex() for start, end in pairwise(cuts))
        case "pci":
            return _pci(prop, data)
    return _text(data)


def _pci(prop: Property, data: bytes) -> str:
    if prop.name == "CL_DEVICE_PCI_BUS_INFO_KHR":
        return pci_address(*struct.unpack("4I", data))
    kind, bus, device, function = struct.unpack("I17x3B", data)
    if kind != _AMD_PCIE_TOPOLOGY:
        raise CallError("the device is not on PCI Express")
    return pci_address(None, bus, device, function)
