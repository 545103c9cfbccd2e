"""Asks a device which image formats it has for each use."""

from collections import defaultdict

import pyopencl as cl

from clparse.live.harness import Harness
from clparse.model import ImageFormats
from clparse.model.hardware.capabilities import opencl_version
from clparse.model.properties import CONSTANTS

# With the version of OpenCL that brought each.
_SHAPES = {
    "1D": (cl.mem_object_type.IMAGE1D, (1, 2)),
    "1D array": (cl.mem_object_type.IMAGE1D_ARRAY, (1, 2)),
    "1D buffer": (cl.mem_object_type.IMAGE1D_BUFFER, (1, 2)),
    "2D": (cl.mem_object_type.IMAGE2D, (1, 0)),
    "2D array": (cl.mem_object_type.IMAGE2D_ARRAY, (1, 2)),
    "3D": (cl.mem_object_type.IMAGE3D, (1, 0)),
}


def image_formats(harness: Harness) -> list[ImageFormats]:
    """Return the device's formats. Those that serve the same uses are listed together, to keep a snapshot small."""
    accesses = {"read": cl.mem_flags.READ_ONLY, "write": cl.mem_flags.WRITE_ONLY}
    if harness.device.number("CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS"):
        accesses["read-write"] = cl.mem_flags.KERNEL_READ_AND_WRITE
    names = {constant.value: constant.name for constant in CONSTANTS["image"]}
    version = opencl_version(harness.device) or (1, 0)
    shapes = {shape: kind for shape, (kind, since) in _SHAPES.items() if version >= since}
    uses: dict[str, dict[str, None]] = defaultdict(dict)
    for access, flags in accesses.items():
        for shape, kind in shapes.items():
            for each in cl.get_supported_image_formats(harness.context, flags, kind):
                parts = (names.get(number, hex(number)) for number in (each.channel_order, each.channel_data_type))
                uses[" ".join(parts)][f"{access} {shape}"] = None
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in sorted(uses):
        alike[tuple(uses[name])].append(name)
    return [ImageFormats(uses=list(served), formats=formats) for served, formats in alike.items()]
