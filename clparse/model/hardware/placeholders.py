"""Figures that a driver gives and that do not mean what their query says, so that nothing may be made of a change."""

from clparse.model.facts import DeviceFacts
from clparse.model.hardware.identity import device_type, is_mesa_intel, vendor

_CLOCK, _SAMPLERS, _PACKET = "CL_DEVICE_MAX_CLOCK_FREQUENCY", "CL_DEVICE_MAX_SAMPLERS", "CL_DEVICE_PIPE_MAX_PACKET_SIZE"
_LOWEST_PCI_ID = 0x1000


def placeholders(device: DeviceFacts) -> dict[str, str]:
    """Return the properties of a device that hold a placeholder, each with the reason."""
    found = {}
    if device_type(device) == "CPU":
        found[_CLOCK] = found["ROUNDED_MAX_CLOCK_FREQUENCY"] = "a CPU may report its clock of the moment"
    elif is_mesa_intel(device) and device.number(_CLOCK) == 400:
        found[_CLOCK] = "Mesa gives 400 MHz for every Intel GPU"
    if (device.number(_SAMPLERS) or 0) >= _LOWEST_PCI_ID and vendor(device) in ("AMD", ""):
        found[_SAMPLERS] = "older ROCm gives the card's PCI id here"
    allocation = device.number("CL_DEVICE_MAX_MEM_ALLOC_SIZE") or 0
    if allocation >= 1 << 32 and allocation % (1 << 32) == device.number(_PACKET):
        found[_PACKET] = "the driver gives its largest allocation here, cut to 32 bits"
    return found
