"""Turns the numbers behind enumerations, bitfields and versions into the schema's values."""

from collections.abc import Iterable

from clparse.model.properties import CONSTANTS, Property, Value


def from_bits(prop: Property, bits: int) -> Value:
    """Return the value of a bitfield or a device type."""
    flags = {constant.name: bool(bits & constant.value) for constant in CONSTANTS[prop.of]}
    return [name for name, on in flags.items() if on] if prop.kind == "type" else flags


def constant_names(prop: Property, numbers: Iterable[int]) -> list[str]:
    """Return the sorted names of some constants. A 0 only ends or pads such a list."""
    return sorted({constant_name(prop, number) for number in numbers if number})


def constant_name(prop: Property, number: int) -> str:
    """Return a constant's name, or its number in hexadecimal if it has none."""
    return next((constant.name for constant in CONSTANTS[prop.of] if constant.value == number), hex(number))


def unpack_version(packed: int) -> str:
    """Return a `cl_version` as major.minor.patch."""
    return f"{packed >> 22}.{packed >> 12 & 0x3FF}.{packed & 0xFFF}"


def versioned_names(pairs: Iterable[tuple[str, int]]) -> list[str]:
    """Return `cl_name_version` pairs as a sorted list of "name 1.0.0"."""
    return sorted({f"{name} {unpack_version(packed)}" for name, packed in pairs})


def pci_address(domain: int | None, bus: int, device: int, function: int) -> str:
    """Format a PCI address. Tools widen the bus as a signed byte, so only its low eight bits count."""
    address = f"{bus & 0xFF:02x}:{device & 0xFF:02x}.{function:x}"
    return address if domain is None else f"{domain:04x}:{address}"
