"""Values that some tool is known to print wrongly. A dialect lists its own under the trait `quirks`.

Each takes a device's values, which it may put right, and the labels that were printed. It yields what cannot be put
right: a property, and the reason.
"""

from collections.abc import Callable, Iterator

from clparse.properties import CONSTANTS, PROPERTIES, Value

Values = dict[str, Value]
Misprints = Iterator[tuple[str, str]]


def _misprints_of_2014(values: Values, labels: set[str]) -> Misprints:
    """Through clinfo 2.0.14.10, image sizes are height first, and the type shows only its lowest bit."""
    if "Max work item size[0]" not in labels:
        return
    for image in ("CL_DEVICE_IMAGE2D_MAX", "CL_DEVICE_IMAGE3D_MAX"):
        width, height = f"{image}_WIDTH", f"{image}_HEIGHT"
        if width in values and height in values:
            values[width], values[height] = values[height], values[width]
    if values.get("CL_DEVICE_TYPE") == ["CL_DEVICE_TYPE_DEFAULT"]:
        yield "CL_DEVICE_TYPE", "this clinfo shows only the type's lowest bit"


def _uninitialised_image_limits(values: Values, _: set[str]) -> Misprints:
    if values.get("CL_DEVICE_IMAGE_SUPPORT") is False:
        for name in values:
            if PROPERTIES[name].topic == "images" and name != "CL_DEVICE_IMAGE_SUPPORT":
                yield name, "without image support, Debian's old clinfo prints uninitialised limits"


def _host_queue_as_device_queue(_: Values, labels: set[str]) -> Misprints:
    on_device = "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"
    if on_device in labels and "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES" not in labels:
        yield on_device, "clinfo 2.1 prints the host queue's flags here"


def _queue_flags_on_lines(values: Values, labels: set[str]) -> Misprints:
    """Each flag that is set has a line of its own, so the list is full only between its neighbours."""
    queue = values.get("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES")
    if isinstance(queue, dict) and {"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", "CL_DEVICE_IMAGE_SUPPORT"} <= labels:
        values["CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"] = {flag.name: flag.name in queue for flag in CONSTANTS["queue"]}
    yield from ()


QUIRKS: dict[str, Callable[[Values, set[str]], Misprints]] = {
    "misprints-of-2014": _misprints_of_2014,
    "uninitialised-image-limits": _uninitialised_image_limits,
    "host-queue-as-device-queue": _host_queue_as_device_queue,
    "queue-flags-on-lines": _queue_flags_on_lines,
}
