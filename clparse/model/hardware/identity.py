"""Who made a device, which chip it is, and the part of its name that survives a driver upgrade."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from clparse.model.facts import DeviceFacts, PlatformFacts
from clparse.model.tables import Check, like, one_of, read_table


class Chip(NamedTuple):
    """An AMD chip. Several share one target: Fiji and Ellesmere are both gfx803."""

    codename: str = ""
    target: str = ""
    architecture: str = ""


_CHIP_COLUMNS: dict[str, Check] = {
    "names": bool,
    "target": like(r"(gfx\w+)?"),
    "architecture": one_of("", "VLIW5", "VLIW4", "GCN", "RDNA"),
}
_AMD_CHIPS = {
    name: Chip(row["names"].split()[0], row["target"], row["architecture"])
    for row in read_table(Path(__file__).with_name("amd_chips.table"), _CHIP_COLUMNS, key=["names"])
    for name in row["names"].split()
}
_VENDOR_IDS = {0x1002: "AMD", 0x10DE: "NVIDIA", 0x8086: "Intel", 0x13B5: "Arm", 0x5143: "Qualcomm"}
_VENDOR_WORDS = {
    "NVIDIA": r"nvidia|geforce|quadro|tesla",
    "AMD": r"amd|advanced micro|radeon|^gfx\d",
    "Intel": r"intel",
    "Apple": r"apple",
    "Arm": r"^arm\b|mali",
    "Qualcomm": r"qualcomm|adreno",
}
_POCL_NAME = re.compile(r"(cpu-minimal|basic|pthread|cpu)(?:-(?:(?:[a-z0-9_]+-)+(?=[A-Z]))?|$)")
_MESA_INTEL = re.compile(r"(Mesa Intel.*?)(?: \(([A-Z][\w .-]+)\))?")
_NAME_NOISE = re.compile(
    r"\s*\([^()]*(?:llvm|drm|aco|bits)[^()]*\)|[:+-](?:xnack|sram-?ecc)[+-]?|\((?:r|tm)\)|[®™]|^nvidia |^mesa "
)


def device_type(device: DeviceFacts) -> str:
    """Return GPU, CPU, Accelerator or Custom, or an empty string for an unknown type or several."""
    types = device.known.get("CL_DEVICE_TYPE")
    if not isinstance(types, list):
        return "GPU" if is_from_cuda(device) else ""
    names = [name.removeprefix("CL_DEVICE_TYPE_") for name in types if name != "CL_DEVICE_TYPE_DEFAULT"]
    return "" if len(names) != 1 else names[0] if len(names[0]) == 3 else names[0].title()


def names_no_gpu(name: str) -> bool:
    """Return True if a name is a CPU's or an FPGA's. Use it where the type is not shown."""
    return bool(re.search(r"(?i)^(?:basic|cpu)|pthread|llvmpipe|\b(?:CPU|Processor|Core|Xeon|FPGA)\b", name))


def is_from_cuda(device: DeviceFacts) -> bool:
    """Return True if the device was read from CUDA's deviceQuery."""
    return any(name in device.known for name in ("CUDA_CORES", "CUDA_DRIVER_VERSION", "CUDA_TEXTURE_ALIGNMENT"))


def vendor(device: DeviceFacts) -> str:
    """Return the hardware's vendor, such as "AMD", or an empty string."""
    if is_from_cuda(device):
        return "NVIDIA"
    # A CPU reports the id of whoever wrote its driver.
    known = None if device_type(device) == "CPU" else _VENDOR_IDS.get(device.number("CL_DEVICE_VENDOR_ID") or 0)
    return known or _vendor_in(device.text("CL_DEVICE_VENDOR")) or _vendor_in(device.name)


@lru_cache(maxsize=1024)
def _vendor_in(text: str) -> str:
    return next(iter(vendors_in(text)), "")


def vendors_in(text: str) -> list[str]:
    """Return the vendors that a text names, by a company's or a brand's name."""
    return [name for name, words in _VENDOR_WORDS.items() if re.search(words, text, re.IGNORECASE)]


@lru_cache(maxsize=1024)
def stable_name(name: str) -> str:
    """Strip from a name what drivers change: versions, target features, trade marks and prefixes."""
    if pocl := _POCL_NAME.match(name):
        name = ("basic " if pocl[1] in ("basic", "cpu-minimal") else "") + (name[pocl.end() :] or "cpu")
    if mesa := _MESA_INTEL.fullmatch(name):
        name = mesa[1]
    return " ".join(_NAME_NOISE.sub(" ", name.lower()).split())


def amd_chip(device: DeviceFacts) -> Chip:
    """Return the AMD chip that a device's name shows, or an empty `Chip`."""
    is_other = device_type(device) == "CPU" or vendor(device) not in ("AMD", "")
    return Chip() if is_other else _chip_named(device.text("CL_DEVICE_NAME") or device.text("HSA_AGENT_NAME"))


@lru_cache(maxsize=1024)
def _chip_named(name: str) -> Chip:
    for word in re.findall(r"\w+", name.lower()):
        if word in _AMD_CHIPS:
            return _AMD_CHIPS[word]
        if target := re.fullmatch(r"gfx(?:([6-9])|1[0-2])[0-9a-f]{2}", word):
            return Chip("", word.replace("gfx804", "gfx803"), "GCN" if target[1] else "RDNA")
    return Chip()


def is_mesa(device: DeviceFacts) -> bool:
    """Return True if one of Mesa's drivers runs the device."""
    described = f"{device.name} {device.text('CL_DEVICE_VERSION')}"
    return bool(re.search(r"mesa|radeonsi|\bDRM \d|llvmpipe", described, re.IGNORECASE))


def is_mesa_intel(device: DeviceFacts) -> bool:
    """Return True for an Intel GPU under Mesa."""
    return device.name.startswith("Mesa Intel")


def units_in_a_sub_slice(device: DeviceFacts) -> int | None:
    """Return the execution units in each sub-slice of an Intel GPU under Mesa, which names the chip."""
    found = _MESA_INTEL.fullmatch(device.name)
    chip = ((found and found[2]) or "").replace(" ", "_")
    names = [name for name in _intel_chips() if chip.startswith(name)]
    return _intel_chips()[max(names, key=len)] if names else None


@cache
def _intel_chips() -> dict[str, int]:
    rows = read_table(Path(__file__).with_name("intel_chips.table"), {"chips": bool, "units": like(r"\d+")}, ["chips"])
    return {chip: int(row["units"]) for row in rows for chip in row["chips"].split()}


def runtime(platform: PlatformFacts) -> str:
    """Return the platform's name without the words that Intel adds and drops between releases."""
    return platform.name.lower().replace(" hd graphics", " graphics")


def addresses(device: DeviceFacts) -> dict[str, str]:
    """Return the device's UUID and PCI addresses. Queries give one GPU different addresses, so each has a key."""
    found = {}
    if (uuid := device.text("CL_DEVICE_UUID_KHR")).strip("0-"):
        found["UUID"] = uuid
    for name in ("CL_DEVICE_PCI_BUS_INFO_KHR", "CL_DEVICE_TOPOLOGY_AMD"):
        if address := device.text(name):
            found[name] = address.removeprefix("0000:")
    for prefix, suffix, slot in (("CL_DEVICE", "_NV", "SLOT"), ("CUDA", "", "LOCATION")):
        domain, bus, place = (device.number(f"{prefix}_PCI_{part}_ID{suffix}") for part in ("DOMAIN", "BUS", slot))
        if bus is not None and place is not None:
            found[prefix] = f"{domain or 0}:{bus}:{place}"
    return found


def driver_version(device: DeviceFacts) -> str:
    """Return the version of the OpenCL or CUDA driver, or an empty string."""
    cuda = device.text("CUDA_DRIVER_VERSION")
    return device.text("CL_DRIVER_VERSION") or (cuda and f"CUDA {cuda}")
