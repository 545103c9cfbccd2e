"""Turns the numbers behind enumerations, bitfields and versions into the schema's values."""

from collections.abc import Iterable

from clparse.model.properties import CONSTANTS, Property, Value


def from_bits(prop: Property, bits: int) -> Value:
    """The value of a bitfield or a device type."""
    flags = {constant.name: bool(bits & constant.value) for constant in CONSTANTS[prop.of]}
    return [name for name, on in flags.items() if on] if prop.kind == "type" else flags


def constant_names(prop: Property, numbers: Iterable[int]) -> list[str]:
    """A list of constants. Zero only ends or pads such a list; a number without a name stays in hexadecimal."""
    return sorted({constant_name(prop, number) for number in numbers if number})


def constant_name(prop: Property, number: int) -> str:
    return next((constant.name for constant in CONSTANTS[prop.of] if constant.value == number), hex(number))


def unpack_version(packed: int) -> str:
    return f"{packed >> 22}.{packed >> 12 & 0x3FF}.{packed & 0xFFF}"


def versioned_names(pairs: Iterable[tuple[str, int]]) -> list[str]:
    return sorted({f"{name} {unpack_version(packed)}" for name, packed in pairs})


def pci_address(domain: int | None, bus: int, device: int, function: int) -> str:
    """Tools widen the bus as a signed byte, so only its low eight bits count."""
    address = f"{bus & 0xFF:02x}:{device & 0xFF:02x}.{function:x}"
    return address if domain is None else f"{domain:04x}:{address}"
