"""The traits by which a device is recognised, and whether two devices could be the same hardware."""

import re
from functools import cached_property

from clparse.model.facts import DeviceFacts
from clparse.model.hardware import identity
from clparse.model.hardware.units import are_same_units
from clparse.model.properties import describe

_TRAITS = ("CL_DEVICE_NAME", "CL_DEVICE_TYPE", "CL_DEVICE_MAX_COMPUTE_UNITS")


class Candidate:
    """A device that is to be paired, with the traits that pairing goes by."""

    def __init__(self, device: DeviceFacts) -> None:
        self.device = device
        self.runtime = identity.runtime(device.platform)
        self.name = identity.stable_name(device.text("CL_DEVICE_NAME"))
        self.board = identity.stable_name(device.text("CL_DEVICE_BOARD_NAME_AMD"))
        self.type = identity.device_type(device)
        self.vendor = identity.vendor(device)
        self.chip = identity.amd_chip(device)
        self.addresses = identity.addresses(device)
        self.units = device.number("CL_DEVICE_MAX_COMPUTE_UNITS")
        self.pci_id = device.number("CL_DEVICE_PCIE_ID_AMD") or device.number("CL_DEVICE_ID_INTEL")
        # Its log may have lost the very trait that would pair it.
        self.is_vague = any(map(device.is_damaged, _TRAITS))

    @cached_property
    def values(self) -> str:
        return repr(self.device.known)


def differ(first: object, second: object) -> bool:
    """Return True if both values are known and they differ."""
    return bool(first and second and first != second)


def agree(old: Candidate, new: Candidate) -> bool:
    """Return True if no value that both devices show differs."""
    others = new.device.known
    for name, value in old.device.known.items():
        other = others.get(name, value)
        if isinstance(value, dict) and isinstance(other, dict):
            value, other = other | value, value | other
        if value != other and describe(name).better != "ignore":
            return False
    return True


def same_units(old: Candidate, new: Candidate) -> bool:
    """Return True if the counts of compute units do not contradict each other."""
    return not differ(old.units, new.units) or are_same_units(old.device, new.device)


def could_be_one_device(old: Candidate, new: Candidate) -> bool:
    """Return True unless the traits show two different pieces of hardware."""
    if differ(old.type, new.type) or differ(old.pci_id, new.pci_id) or differ(old.chip.codename, new.chip.codename):
        return False
    if old.name and old.name == new.name:
        # Many boards share a name such as gfx803.
        return same_units(old, new) or not differ(old.board, new.board)
    if "CPU" in (old.type, new.type):
        # A runtime offers whichever CPU the host has, and CI runners come with several models.
        if not differ(old.runtime, new.runtime):
            return True
        models = [re.sub(r"^basic ", "", candidate.name) for candidate in (old, new)]
        return not all(re.search(r"\d", model) for model in models) or models[0] in models[1] or models[1] in models[0]
    if differ(old.vendor, new.vendor):
        return False
    if not (old.name and new.name):
        return same_units(old, new) or not differ(old.board, new.board)
    sold_as = [
        re.findall(r"\b[a-z]{0,2}\d{3,4}[a-z]{0,2}\b", re.sub(r"\[.*|^nv\w+", "", candidate.name))
        for candidate in (old, new)
    ]
    both_nvidia_models = old.vendor == "NVIDIA" and not any(
        re.fullmatch(r"nv\w+", candidate.name) for candidate in (old, new)
    )
    return same_units(old, new) and not differ(*sold_as) and not both_nvidia_models
