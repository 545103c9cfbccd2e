"""Counts a GPU's fp32 lanes, which vendors call cores, from its compute units and architecture."""

import re
from typing import NamedTuple

from clparse.model.facts import DeviceFacts
from clparse.model.hardware.identity import amd_chip, device_type, is_mesa, is_mesa_intel, units_in_a_sub_slice, vendor
from clparse.model.hardware.placeholders import placeholders

# By compute capability, as in NVIDIA's helper_cuda.h.
_NVIDIA_LANES = {
    **dict.fromkeys(("1.0", "1.1", "1.2", "1.3"), 8),
    "2.0": 32,
    "2.1": 48,
    **dict.fromkeys(("3.0", "3.2", "3.5", "3.7"), 192),
    **dict.fromkeys(("6.0", "7.0", "7.2", "7.5", "8.0"), 64),
    **dict.fromkeys(("5.0", "5.2", "5.3", "6.1", "6.2", "8.6", "8.7", "8.9", "9.0"), 128),
    **dict.fromkeys(("10.0", "10.1", "10.3", "11.0", "12.0", "12.1"), 128),
}
_NOUVEAU_CHIPS = {
    "NV(?:50|[89A][0-9A-F])": "1.1",
    "NVC[08]": "2.0",
    "NV(?:C[134EF]|D[79])": "2.1",
    "NV(?:E[467A]|F[01]|10[68])": "3.0",
    "NV(?:11[78]|12[046B])": "5.0",
    "NV130": "6.0",
    "NV13[24678B]": "6.1",
    "NV(?:140|16[24678])": "7.5",
    "NV(?:17[234678]|19[23467])": "8.6",
}
# Only models that were sold with one architecture. The first match wins.
_NVIDIA_MODELS = {
    r"\b(?:GP100|P100)\b": "6.0",
    r"\b(?:A100|A800|A30)\b": "8.0",
    r"\b(?:V100S?|GV100|TITAN V|T4|T[46]00|T1000|GTX 16[356]0|RTX 20[678]0|TITAN RTX|Quadro RTX \d+)\b": "7.5",
    r"\b(?:RTX [345]0[5-9]0|RTX A\d{3,4}|RTX \d{4} Ada|A10G?|A40|A16|L4|L40S?|G?[HB][12]00)\b": "8.6",
    r"\b(?:GTX? 10[35678]0|TITAN Xp?|P4|P40|Quadro [MP]\d{3,4}|M[46]0|GTX 9[5-8]0M?|GTX 750|9[34]0MX?)\b": "5.0",
    r"\b(?:GTX (?:6[5-9]0|7[6-8]0|7[67][05]M|TITAN)|K[248]0[cmstX]{0,2}|GRID K\d+)\b": "3.0",
    r"\b(?:GTX (?:4[78]0|465|5[789]0)|[CM]20[579][05])\b": "2.0",
    r"\bGTX (?:460|550)\b": "2.1",
}
_AMD_LANES = {"VLIW5": 80, "VLIW4": 64, "GCN": 64, "RDNA": 64}
_INTEL_NARROW = r"HD Graphics|Iris|\bGen(?:8|9|11|12)|\bA[3-7]\d0M?\b|Flex 1[47]0"
_INTEL_WIDE = r"GPU Max|\bB[5-7]\d0?\b|\b1[34]0V\b"


class Cores(NamedTuple):
    """A count of cores, with the sum that gave it."""

    total: int
    working: str


def count_cores(device: DeviceFacts) -> Cores | None:
    """Count a GPU's cores, or return None for an unknown architecture.

    The preferred work-group multiple is no guide to the count.
    """
    units, stated = device.number("CL_DEVICE_MAX_COMPUTE_UNITS"), device.number("CUDA_CORES")
    lanes = _lanes(device) if device_type(device) in ("GPU", "") else None
    if units and lanes:
        count, unit, basis = lanes
        return Cores(units * count, f"{units} {unit} x {count} = {units * count} ({basis})")
    return Cores(stated, f"{stated} (as the tool reports)") if stated else None


def peak_gflops(device: DeviceFacts, cores: Cores) -> float | None:
    """Estimate the fp32 rate, as one fused multiply-add in every core at every tick."""
    clock = device.number("CL_DEVICE_MAX_CLOCK_FREQUENCY") or device.number("ROUNDED_MAX_CLOCK_FREQUENCY")
    is_real = clock and 100 <= clock <= 10_000 and "CL_DEVICE_MAX_CLOCK_FREQUENCY" not in placeholders(device)
    return cores.total * 2 * clock / 1000 if clock and is_real else None


def _lanes(device: DeviceFacts) -> tuple[int, str, str] | None:
    """Return the cores in a compute unit, what the unit is called, and how the architecture was told."""
    if (chip := amd_chip(device)).architecture:
        if chip.architecture != "RDNA" or is_mesa(device):
            return _AMD_LANES[chip.architecture], "compute units", chip.architecture
        # A work-group processor has four SIMDs. With any other figure, it is unclear what the runtime counted.
        if device.number("CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD") not in (None, 4):
            return None
        return 128, "work-group processors", "RDNA"
    name = vendor(device)
    if name == "NVIDIA":
        return _nvidia_lanes(device)
    if name == "Intel" and device_type(device) == "GPU":
        return _intel_lanes(device)
    if re.fullmatch(r"Apple M\d+(?: \w+)?", device.name) and device_type(device) == "GPU":
        return 128, "GPU cores", "Apple silicon"
    return None


def _nvidia_lanes(device: DeviceFacts) -> tuple[int, str, str] | None:
    major, minor = (device.number(f"CL_DEVICE_COMPUTE_CAPABILITY_{part}_NV") for part in ("MAJOR", "MINOR"))
    if major is not None and minor is not None:
        lanes = _NVIDIA_LANES.get(f"{major}.{minor}")
        return (lanes, "multiprocessors", f"compute capability {major}.{minor}") if lanes else None
    for chip, capability in _NOUVEAU_CHIPS.items():
        if re.fullmatch(chip, device.name):
            return _NVIDIA_LANES[capability], "multiprocessors", f"chip {device.name}"
    for model, capability in _NVIDIA_MODELS.items():
        if re.search(model, device.name):
            return _NVIDIA_LANES[capability], "multiprocessors", "by model name"
    return None


def _intel_lanes(device: DeviceFacts) -> tuple[int, str, str] | None:
    if is_mesa_intel(device):
        units = units_in_a_sub_slice(device)
        return (8 * units, "sub-slices", f"{units} execution units in each") if units else None
    # Older drivers put a plain generation number here; newer ones pack architecture, release and revision.
    version = device.number("CL_DEVICE_IP_VERSION_INTEL") or 0
    architecture, release = version >> 22, version >> 14 & 0xFF
    if architecture >= 8:
        is_wide = architecture >= 20 or (architecture == 12 and release in (60, 61))
        return 16 if is_wide else 8, "execution units", f"graphics IP {architecture}.{release}"
    for models, lanes in ((_INTEL_WIDE, 16), (_INTEL_NARROW, 8)):
        if re.search(models, device.name):
            return lanes, "execution units", "by model name"
    return None
