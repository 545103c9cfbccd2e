"""Writes what all of many machines offer as a profile for `check --profile`."""

from collections.abc import Iterator, Sequence

import tomli_w

from clparse.fleet.nodes import Node
from clparse.matrix.logs import logs_of
from clparse.model.errors import ClparseError
from clparse.model.facts import DeviceFacts
from clparse.model.hardware.capabilities import opencl_version
from clparse.model.hardware.identity import device_type
from clparse.model.hardware.placeholders import placeholders
from clparse.model.properties import CONSTANTS, EXTENSIONS, PROPERTIES, Property
from clparse.model.properties.values import counted, members
from clparse.policy import Policy


def common_profile(nodes: Sequence[Node], policy: Policy) -> str:
    """Return the profile as TOML. A profile is met by one device, so each machine counts with its main one."""
    logs = logs_of(nodes, policy)
    for index, report in logs.reports.items():
        if not report.devices:
            raise ClparseError(f"{logs.names[index]}: shows no device, so the logs have nothing in common")
    devices = [max(report.devices, key=_importance) for report in dict.fromkeys(logs.reports.values())]
    needs = list(_common_needs(devices)) if devices else []
    if not needs:
        raise ClparseError("the logs show no limit or feature in common")
    header = tomli_w.dumps({"format": 1, "name": f"the common denominator of {counted(len(logs.reports), 'log')}"})
    return header + "".join(f"\n[[requirements]]\n{tomli_w.dumps({'need': need})}" for need in needs)


def _importance(device: DeviceFacts) -> tuple[bool, int]:
    return device_type(device) == "GPU", device.number("CL_DEVICE_GLOBAL_MEM_SIZE") or 0


def _common_needs(devices: list[DeviceFacts]) -> Iterator[str]:
    versions = [version for device in devices if (version := opencl_version(device))]
    if len(versions) == len(devices):
        yield "opencl>={}.{}".format(*min(versions))
    for name, prop in PROPERTIES.items():
        if prop.better == "higher" and all(
            name in device.known and name not in placeholders(device) for device in devices
        ):
            yield from _needs(prop, devices)


def _needs(prop: Property, devices: list[DeviceFacts]) -> Iterator[str]:
    values = [device.known[prop.name] for device in devices]
    if prop.kind == "boolean" and all(values):
        yield prop.name
    elif prop.kind == "number" and (least := min(device.number(prop.name) or 0 for device in devices)):
        yield f"{prop.name}>={least}"
    elif prop.kind == "dimensions":
        columns = zip(*(value for value in values if isinstance(value, list)), strict=False)
        yield from (f"{prop.name}[{index}]>={min(sizes)}" for index, sizes in enumerate(columns))
    elif prop.kind == "flags":
        flags = [constant.name for constant in CONSTANTS[prop.of] if constant.name != "CL_FP_SOFT_FLOAT"]
        yield from (f"{prop.name}.{flag}" for flag in flags if all(device.has(prop.name, flag) for device in devices))
    elif prop.name in (EXTENSIONS, "CL_DEVICE_OPENCL_C_FEATURES"):
        shared = set.intersection(*(set(members(prop, value)) for value in values))
        yield from sorted(
            name for name in shared if name.isidentifier() and name.startswith(("cl_", "cles_", "__opencl_c_"))
        )
