"""Values that some tool is known to print wrongly. A dialect lists its own under the trait `quirks`.

Each takes a device's values, which it may put right, and the labels that were printed, by text and by shape. It yields
what cannot be put right: a property, and the reason.
"""

import re
from collections.abc import Callable, Iterator

from clparse.model.properties import CONSTANTS, PROPERTIES, Value

_NAME, _UNITS = "CL_DEVICE_NAME", "CL_DEVICE_MAX_COMPUTE_UNITS"
_AMD = "Advanced Micro Devices, Inc."

Values = dict[str, Value]
Misprints = Iterator[tuple[str, str]]


def _misprints_of_2014(values: Values, labels: set[str]) -> Misprints:
    """Swap image sizes back and doubt the type: through 2.0.14.10, clinfo prints height first, and one bit."""
    if "Max work item size[0]" not in labels:
        return
    for image in ("CL_DEVICE_IMAGE2D_MAX", "CL_DEVICE_IMAGE3D_MAX"):
        width, height = f"{image}_WIDTH", f"{image}_HEIGHT"
        if width in values and height in values:
            values[width], values[height] = values[height], values[width]
    if values.get("CL_DEVICE_TYPE") == ["CL_DEVICE_TYPE_DEFAULT"]:
        yield "CL_DEVICE_TYPE", "this clinfo shows only the type's lowest bit"


def _uninitialised_image_limits(values: Values, _: set[str]) -> Misprints:
    if values.get("CL_DEVICE_IMAGE_SUPPORT") is False:
        for name in values:
            if PROPERTIES[name].topic == "images" and name != "CL_DEVICE_IMAGE_SUPPORT":
                yield name, "without image support, Debian's old clinfo prints uninitialised limits"


def _host_queue_as_device_queue(_: Values, labels: set[str]) -> Misprints:
    on_device = "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"
    if on_device in labels and "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES" not in labels:
        yield on_device, "clinfo 2.1 prints the host queue's flags here"


def _queue_flags_on_lines(values: Values, labels: set[str]) -> Misprints:
    """Fill in the queue flags that are off. Each that is on has a line, so the lines around must be there."""
    queue = values.get("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES")
    if isinstance(queue, dict) and {"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", "CL_DEVICE_IMAGE_SUPPORT"} <= labels:
        values["CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"] = {flag.name: flag.name in queue for flag in CONSTANTS["queue"]}
    yield from ()


def _board_as_name(values: Values, _: set[str]) -> Misprints:
    """Keep the name as the device's or the board's. hashcat asks AMD for the board's, which has spaces."""
    name, vendor = str(values.get(_NAME, "")), values.get("CL_DEVICE_VENDOR")
    may_be_a_board = " " in name and values.get("CL_DEVICE_TYPE") != ["CL_DEVICE_TYPE_CPU"]
    values.pop(_NAME if may_be_a_board and vendor == _AMD else "CL_DEVICE_BOARD_NAME_AMD", None)
    if may_be_a_board and vendor is None and re.search("Radeon|Instinct|FirePro", name):
        yield _NAME, "hashcat may print the board's name here"


def _own_compute_units(values: Values, labels: set[str]) -> Misprints:
    """Doubt the compute units where hashcat puts a figure of its own. Those builds pad device numbers with a zero."""
    if _UNITS not in values or "unpadded-device" in labels:
        return
    vendor = str(values.get("CL_DEVICE_VENDOR", "Intel"))
    if values.get("CL_DEVICE_HOST_UNIFIED_MEMORY") is not False:
        yield _UNITS, "after 6.2.6, hashcat may put its own figure for a device that shares the host's memory"
    elif "Intel" in vendor and values.get("CL_DEVICE_TYPE") != ["CL_DEVICE_TYPE_CPU"]:
        yield _UNITS, "after 6.2.6, hashcat gives the execution units of one sub-slice of an Intel GPU"


def _capped_local_memory(values: Values, _: set[str]) -> Misprints:
    """Doubt 32 KiB for an AMD GPU under Apple's platform, which names the vendor "AMD"."""
    if values.get("ROUNDED_LOCAL_MEM_SIZE") == 32 << 10 and values.get("CL_DEVICE_VENDOR", "AMD") == "AMD":
        yield "ROUNDED_LOCAL_MEM_SIZE", "hashcat caps this at 32 KiB for AMD GPUs on Apple's platform"


def _address_by_vendor(values: Values, _: set[str]) -> Misprints:
    """Keep the PCI address under its own vendor's query. One label stands for AMD's and for NVIDIA's."""
    own = {_AMD: "_AMD", "NVIDIA Corporation": "_NV"}.get(str(values.get("CL_DEVICE_VENDOR")))
    for name in ("CL_DEVICE_TOPOLOGY_AMD", "CL_DEVICE_PCI_BUS_ID_NV", "CL_DEVICE_PCI_SLOT_ID_NV"):
        if not (own and name.endswith(own)):
            values.pop(name, None)
    yield from ()


def _units_in_pairs(values: Values, _: set[str]) -> Misprints:
    """Halve HSA's compute units on RDNA, where ROCm's OpenCL counts pairs of them."""
    units, chip = values.get(_UNITS), str(values.get("HSA_AGENT_NAME"))
    if not isinstance(units, int) or re.fullmatch(r"gfx[6-9]\w\w", chip):
        return
    if re.fullmatch(r"gfx(?:1[01]\d|120)\w", chip) and units % 2 == 0:
        values[_UNITS] = units // 2
    else:
        yield _UNITS, "OpenCL may count this chip's compute units in pairs"


def _unchecked_queries(values: Values, _: set[str]) -> Misprints:
    """Doubt the limits of absent features. Caps Viewer ignores errors, so a refused query holds stale memory."""
    extensions, enqueue = values.get("CL_DEVICE_EXTENSIONS"), values.get("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES")
    is_mandatory = str(values.get("CL_DEVICE_VERSION")).startswith("OpenCL 2.")
    offered = {
        "images": values.get("CL_DEVICE_IMAGE_SUPPORT") is True,
        "pipes": is_mandatory or values.get("CL_DEVICE_PIPE_SUPPORT") is True,
        "device-enqueue": is_mandatory or (isinstance(enqueue, dict) and enqueue["CL_DEVICE_QUEUE_SUPPORTED"]),
    }
    has_buffer_images = is_mandatory or (isinstance(extensions, list) and "cl_khr_image2d_from_buffer" in extensions)
    for name, value in values.items():
        topic, is_set = PROPERTIES[name].topic, any(value.values()) if isinstance(value, dict) else bool(value)
        is_alignment = topic == "images" and name.endswith("_ALIGNMENT")
        if is_set and (not offered.get(topic, True) or (is_alignment and not has_buffer_images)):
            yield name, "the feature is not shown to be there, and Caps Viewer does not check that a query succeeds"


QUIRKS: dict[str, Callable[[Values, set[str]], Misprints]] = {
    "misprints-of-2014": _misprints_of_2014,
    "uninitialised-image-limits": _uninitialised_image_limits,
    "host-queue-as-device-queue": _host_queue_as_device_queue,
    "queue-flags-on-lines": _queue_flags_on_lines,
    "board-as-name": _board_as_name,
    "own-compute-units": _own_compute_units,
    "capped-local-memory": _capped_local_memory,
    "address-by-vendor": _address_by_vendor,
    "units-in-pairs": _units_in_pairs,
    "unchecked-queries": _unchecked_queries,
}
