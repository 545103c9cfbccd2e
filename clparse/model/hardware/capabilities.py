"""Whole capabilities, each read from whichever properties a log shows. None means that it shows none of them."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from clparse.model.facts import DeviceFacts
from clparse.model.properties import EXTENSIONS, KERNEL_MULTIPLE, PROPERTIES
from clparse.model.properties.values import version_in

Doubles = Literal["khr", "amd", "none", "unknown"]
FEATURES = "CL_DEVICE_OPENCL_C_FEATURES"


def opencl_version(device: DeviceFacts) -> tuple[int, int] | None:
    """Return the OpenCL version that a device claims, as (1, 2)."""
    return version_in(device.text("CL_DEVICE_VERSION"))


def opencl_number(device: DeviceFacts) -> str | None:
    """Return the OpenCL version that a device claims, as "1.2"."""
    return "{}.{}".format(*version) if (version := opencl_version(device)) else None


def doubles(device: DeviceFacts) -> Doubles:
    """Return through which extension a device has double precision, if any."""
    heading = device.text("CLINFO_DOUBLE_EXTENSION")
    listed = device.has(EXTENSIONS, "cl_khr_fp64")
    if listed or (listed is None and heading in ("cl_khr_fp64", "core")):
        return "khr"
    if (listed is False and device.has(EXTENSIONS, "cl_amd_fp64")) or (listed is None and heading == "cl_amd_fp64"):
        return "amd"
    # Some drivers offer doubles without either extension; the log then does not settle how far they go.
    is_other = device.has(EXTENSIONS, "cl_APPLE_fp64_basic_ops") or device.has(FEATURES, "__opencl_c_fp64")
    return "none" if not is_other and (listed is False or heading == "none") else "unknown"


def has_fp64(device: DeviceFacts) -> bool | None:
    """Return whether a device has double precision, through any extension."""
    support = doubles(device)
    return (device.has(EXTENSIONS, "cl_amd_fp64") or None) if support == "unknown" else support != "none"


def has_fp16(device: DeviceFacts) -> bool | None:
    """Return whether a device has half precision."""
    listed, heading = device.has(EXTENSIONS, "cl_khr_fp16"), device.text("CLINFO_HALF_EXTENSION")
    return heading != "none" if listed is None and heading else listed


def has_images(device: DeviceFacts) -> bool | None:
    """Return whether a device supports images."""
    return _positive(device, "CL_DEVICE_IMAGE_SUPPORT")


def has_svm(device: DeviceFacts) -> bool | None:
    """Return whether a device has shared virtual memory."""
    return device.has("CL_DEVICE_SVM_CAPABILITIES", "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER")


def has_sub_groups(device: DeviceFacts) -> bool | None:
    """Return whether a device has sub-groups, by an extension or in the core."""
    extensions = [device.has(EXTENSIONS, name) for name in ("cl_khr_subgroups", "cl_intel_subgroups")]
    return True if any(extensions) else _positive(device, "CL_DEVICE_MAX_NUM_SUB_GROUPS")


def builds_kernels(device: DeviceFacts) -> bool | None:
    """Return whether a test kernel built. `<detection failed>` is a bug of clinfo 1.2.14, and says nothing."""
    if (compiled := device.validation.get("compiler")) and compiled.advertised and not compiled.limit:
        return compiled.status == "pass"
    if KERNEL_MULTIPLE in device.known:
        return True
    error = device.failure(KERNEL_MULTIPLE)
    # "get kernel info" fails after the build, on drivers that lack the query.
    return None if error is None or "detection failed" in error or "get kernel info" in error else False


def build_error(device: DeviceFacts) -> str:
    """Return why a device built no test kernel."""
    compiled = device.validation.get("compiler")
    return device.failure(KERNEL_MULTIPLE) or (compiled.detail if compiled else "")


def _positive(device: DeviceFacts, name: str) -> bool | None:
    number = device.number(name)
    return None if number is None else number > 0


class Capability(NamedTuple):
    """A whole feature of a device, such as double precision.

    `topic` is its name in the property table. `words` pick out its extensions and OpenCL C features.
    """

    topic: str
    title: str
    supported: Callable[[DeviceFacts], bool | None]
    words: tuple[str, ...]
    # The property or item that stands for it in a finding, best first.
    leads: tuple[str, ...]

    @property
    def shown_by(self) -> str:
        return self.leads[-1] if self.leads[-1] in PROPERTIES else EXTENSIONS


CAPABILITIES = (
    Capability("fp64", "double precision", has_fp64, ("fp64",), ("cl_khr_fp64", "cl_amd_fp64")),
    Capability("fp16", "half precision", has_fp16, ("fp16",), ("cl_khr_fp16",)),
    Capability(
        "images", "image support", has_images, ("image", "planar_yuv", "packed_yuv"), ("CL_DEVICE_IMAGE_SUPPORT",)
    ),
    Capability("svm", "shared virtual memory", has_svm, ("_svm",), ("CL_DEVICE_SVM_COARSE_GRAIN_BUFFER",)),
    Capability(
        "sub-groups",
        "sub-group support",
        has_sub_groups,
        ("subgroup",),
        ("cl_khr_subgroups", "CL_DEVICE_MAX_NUM_SUB_GROUPS"),
    ),
    Capability(
        "pipes",
        "pipe support",
        lambda device: _positive(device, "CL_DEVICE_MAX_PIPE_ARGS"),
        ("_pipes",),
        ("CL_DEVICE_PIPE_SUPPORT", "CL_DEVICE_MAX_PIPE_ARGS"),
    ),
    Capability(
        "device-enqueue",
        "device-side enqueue",
        lambda device: _positive(device, "CL_DEVICE_MAX_ON_DEVICE_QUEUES"),
        ("device_enqueue",),
        ("CL_DEVICE_QUEUE_SUPPORTED", "CL_DEVICE_MAX_ON_DEVICE_QUEUES"),
    ),
)
