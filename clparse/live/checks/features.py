"""What a device advertises, as far as it decides which checks apply."""

import re
import sys
from collections.abc import Callable

from clparse.model.facts import DeviceFacts
from clparse.model.hardware.capabilities import FEATURES, opencl_version
from clparse.model.properties import EXTENSIONS
from clparse.model.properties.values import version_in

Condition = Callable[[DeviceFacts], object]
Version = tuple[int, int]

STANDARDS = ((1, 1), (1, 2), (2, 0), (3, 0), (3, 1))


def advertised_standards(device: DeviceFacts) -> list[Version]:
    """Return the versions of OpenCL C from 1.1 on that the device promises, oldest first."""
    listed = device.known.get("CL_DEVICE_OPENCL_C_ALL_VERSIONS")
    if isinstance(listed, list):
        return [version for version in STANDARDS if version in map(version_in, listed)]
    newest = version_in(device.text("CL_DEVICE_OPENCL_C_VERSION")) or (1, 0)
    return [version for version in STANDARDS if version <= newest and (version != (2, 0) or newest < (3, 0))]


def newest_standard(device: DeviceFacts) -> Version:
    """Return the newest version of OpenCL C that the device promises."""
    return max(advertised_standards(device), default=(1, 0))


def standard_option(version: Version) -> str:
    """Return the build option that chooses a version of OpenCL C."""
    return "-cl-std=CL{}.{}".format(*version)


def newest_standard_options(device: DeviceFacts) -> list[str]:
    """Return the build options for the device's newest OpenCL C. Version 1.0 has none."""
    return [standard_option(version) for version in advertised_standards(device)[-1:]]


def spirv_versions(device: DeviceFacts) -> list[int]:
    """Return the minor numbers of the SPIR-V versions that the device takes, oldest first."""
    return sorted(map(int, re.findall(r"SPIR-V_1\.(\d)\b", device.text("CL_DEVICE_IL_VERSION"))))


def always(_: DeviceFacts) -> bool:
    """Hold for every device."""
    return True


def all_of(*conditions: Condition) -> Condition:
    """Return a condition that holds where all of these do."""
    return lambda device: all(condition(device) for condition in conditions)


def since(major: int, minor: int) -> Condition:
    """Return the condition that the device has at least this version of OpenCL."""
    return lambda device: (opencl_version(device) or (1, 0)) >= (major, minor)


def lists(*extensions: str) -> Condition:
    """Return the condition that the device lists all these extensions."""
    return lambda device: all(device.has(EXTENSIONS, name) for name in extensions)


def flag(name: str, member: str) -> Condition:
    """Return the condition that a bitfield has a flag set."""
    return lambda device: device.has(name, member)


def nonzero(name: str) -> Condition:
    """Return the condition that a property is true, or above zero."""
    return lambda device: device.number(name)


def language_feature(name: str) -> Condition:
    """Return the condition for a feature that OpenCL C 2.0 has, and that is optional from 3.0 on."""

    def is_there(device: DeviceFacts) -> bool | None:
        newest = newest_standard(device)
        return device.has(FEATURES, name) if newest >= (3, 0) else newest == (2, 0)

    return is_there


has_compiler = nonzero("CL_DEVICE_COMPILER_AVAILABLE")
has_linker = all_of(since(1, 2), nonzero("CL_DEVICE_LINKER_AVAILABLE"))
has_local_memory = nonzero("CL_DEVICE_LOCAL_MEM_SIZE")
has_int32_atomics = lists(
    "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics", "cl_khr_local_int32_base_atomics"
)


def has_byte_stores(device: DeviceFacts) -> bool:
    """Return True if a kernel may write single bytes."""
    return bool(since(1, 1)(device) or device.has(EXTENSIONS, "cl_khr_byte_addressable_store"))


def has_int64(device: DeviceFacts) -> bool | None:
    """Return True if the device has `long`."""
    return device.text("CL_DEVICE_PROFILE") == "FULL_PROFILE" or device.has(EXTENSIONS, "cles_khr_int64")


def has_printf(device: DeviceFacts) -> bool:
    """Return True if `printf` can be tested. On Windows a driver prints through its own C runtime, out of reach."""
    return bool(since(1, 2)(device) and device.number("CL_DEVICE_PRINTF_BUFFER_SIZE")) and sys.platform != "win32"


def has_c11_atomics(device: DeviceFacts) -> bool:
    """Return True from OpenCL C 2.0 on, where at least relaxed atomics within a work-group are required."""
    return newest_standard(device) >= (2, 0)


def has_non_uniform_groups(device: DeviceFacts) -> bool:
    """Return True if a launch's size need not be a multiple of its work-group's."""
    newest = newest_standard(device)
    return bool(device.number("CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT")) if newest >= (3, 0) else newest == (2, 0)
