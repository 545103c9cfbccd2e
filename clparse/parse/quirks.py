"""Values that a tool is known to print wrongly."""

from clparse.parse.blocks import Block
from clparse.parse.dialects import AMD, COLUMN, OCL_DEVICE_QUERY, RAW, SIMLEB, Dialect
from clparse.properties import EXTENSIONS, PROPERTIES
from clparse.properties.constants import CONSTANTS


def correct(device: Block, dialect: Dialect) -> None:
    labels = {entry.label.text for entry in device.entries}
    values = device.properties
    if dialect is COLUMN and "Max work item size[0]" in labels:
        _correct_2014_clinfo(device)
    if dialect is AMD and values.get("CL_DEVICE_IMAGE_SUPPORT") is False:
        for name in [name for name in values if PROPERTIES[name].topic == "images" and not name.endswith("SUPPORT")]:
            device.doubt(name, "without image support, Debian's old clinfo prints uninitialised limits")
    queues = labels & {"CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"}
    if dialect is RAW and "CL_DEVICE_QUEUE_PROPERTIES" in labels and queues == {"CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"}:
        device.doubt("CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES", "clinfo 2.1 prints the host queue's flags here")
    if dialect is SIMLEB and "Vendor" in labels and EXTENSIONS not in values:
        device.damaged = True
    queue = values.get("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES")
    neighbours = {"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", "CL_DEVICE_IMAGE_SUPPORT"}
    if dialect is OCL_DEVICE_QUERY and isinstance(queue, dict) and neighbours <= labels and not device.damaged:
        # Each flag that is set has a line of its own, so the list is full only between its neighbours.
        values["CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"] = {flag.name: flag.name in queue for flag in CONSTANTS["queue"]}
    sizes, dimensions = values.get("CL_DEVICE_MAX_WORK_ITEM_SIZES"), values.get("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS", 3)
    if isinstance(sizes, list) and len(sizes) != dimensions:
        device.doubt("CL_DEVICE_MAX_WORK_ITEM_SIZES", "not every dimension is shown")


def _correct_2014_clinfo(device: Block) -> None:
    """Through 2.0.14.10, image sizes are height first, and the type shows only its lowest bit."""
    values = device.properties
    for image in ("CL_DEVICE_IMAGE2D_MAX", "CL_DEVICE_IMAGE3D_MAX"):
        width, height = f"{image}_WIDTH", f"{image}_HEIGHT"
        if width in values and height in values:
            values[width], values[height] = values[height], values[width]
    if values.get("CL_DEVICE_TYPE") == ["CL_DEVICE_TYPE_DEFAULT"]:
        device.doubt("CL_DEVICE_TYPE", "this clinfo shows only the type's lowest bit")
