"""Recognises two drivers that count one GPU's compute units in different ways."""

from clparse.model.facts import DeviceFacts
from clparse.model.hardware.identity import amd_chip, device_type, is_mesa_intel, units_in_a_sub_slice, vendor


def _counts(*devices: DeviceFacts) -> list[int]:
    return [device.number("CL_DEVICE_MAX_COMPUTE_UNITS") or 0 for device in devices]


def other_unit(first: DeviceFacts, second: DeviceFacts) -> str:
    """Say why two counts of compute units are not in one unit, or return an empty string."""
    fewer, more = sorted(_counts(first, second))
    if more == 2 * fewer and any(amd_chip(each).architecture == "RDNA" for each in (first, second)):
        return "on RDNA, one driver counts compute units and the other pairs of them"
    are_intel_gpus = all(vendor(each) == "Intel" and device_type(each) != "CPU" for each in (first, second))
    if are_intel_gpus and is_mesa_intel(first) != is_mesa_intel(second):
        return "Intel's driver counts execution units, and Mesa sub-slices of them"
    return ""


def are_same_units(first: DeviceFacts, second: DeviceFacts) -> bool:
    """Return True if two counts in different units can be those of one GPU."""
    if not other_unit(first, second):
        return False
    if is_mesa_intel(first) == is_mesa_intel(second):
        return True
    mesa, intel = (first, second) if is_mesa_intel(first) else (second, first)
    (sub_slices, units), each = _counts(mesa, intel), units_in_a_sub_slice(mesa)
    # A fused part has fewer units than its chip's figure.
    return (sub_slices - 1) * each < units <= sub_slices * each if each else 4 * sub_slices <= units <= 16 * sub_slices
