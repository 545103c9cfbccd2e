"""Values that cannot be true, or that are easily misread."""

import re
from collections.abc import Iterator

from clparse.check.rules import diagnosis
from clparse.model.facts import DeviceFacts
from clparse.model.findings import Finding
from clparse.model.hardware.capabilities import doubles
from clparse.model.hardware.identity import device_type, vendor
from clparse.model.properties import EXTENSIONS
from clparse.model.properties.values import format_size

_MEMORY, _ALLOCATION = "CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"
_CLOCK, _UNITS = "CL_DEVICE_MAX_CLOCK_FREQUENCY", "CL_DEVICE_MAX_COMPUTE_UNITS"
_ARC_CARD = re.compile(r"Arc\b.*\b[AB][3-7]\d0|\[0x56[9ab][0-9a-f]\]", re.IGNORECASE)


def implausible_values(device: DeviceFacts) -> Iterator[Finding]:
    """Yield a finding for each value of a device that cannot be true or is easily misread."""
    kind, memory, allocation = device_type(device), device.number(_MEMORY), device.number(_ALLOCATION)
    if kind == "GPU" and memory is not None:
        yield from _memory(device, memory)
    if memory and allocation and allocation > memory * 1.01:
        message = f"the largest allocation, {format_size(allocation)}, exceeds the memory, {format_size(memory)}"
        yield diagnosis("implausible-allocation", message, property=_ALLOCATION, new=allocation)
    # Zero is the usual way to say "unknown", and simulators and FPGAs have no clock to speak of.
    clock = device.number(_CLOCK)
    if kind in ("GPU", "CPU") and clock and not 10 <= clock <= 10_000:
        yield diagnosis("implausible-clock", f"a clock of {clock} MHz cannot be real", property=_CLOCK, new=clock)
    units = device.number(_UNITS)
    if units is not None and units >= 8192:
        yield diagnosis(
            "implausible-compute-units", f"{units} compute units cannot be real", property=_UNITS, new=units
        )
    if kind == "CPU" and device.text("CL_DEVICE_GLOBAL_MEM_CACHE_TYPE") not in ("", "CL_NONE"):
        parts = {"CL_DEVICE_GLOBAL_MEM_CACHE_SIZE": "cache size", "CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE": "cache line"}
        if zero := [name for name in parts if device.number(name) == 0]:
            message = f"the driver reports 0 bytes for this CPU's {' and '.join(parts[name] for name in zero)}"
            yield diagnosis("zero-cache", message, property=zero[0], new=0)
    if doubles(device) == "amd":
        message = "doubles are available, but only through cl_amd_fp64"
        yield diagnosis("fp64-vendor-only", message, property=EXTENSIONS, item="cl_amd_fp64")


def _memory(device: DeviceFacts, memory: int) -> Iterator[Finding]:
    if memory >= 1 << 40:
        yield diagnosis(
            "implausible-memory", f"{format_size(memory)} of memory cannot be real", property=_MEMORY, new=memory
        )
    elif memory <= 256 << 20 and vendor(device) == "Intel" and _ARC_CARD.search(device.name):
        yield diagnosis(
            "implausible-memory",
            f"an Arc card has gigabytes of memory, and this one shows {format_size(memory)}",
            property=_MEMORY,
            new=memory,
            why="Without resizable BAR, the driver reports only the window that the CPU can see.",
            advice="Turn on resizable BAR in the firmware, or use a newer kernel.",
        )
