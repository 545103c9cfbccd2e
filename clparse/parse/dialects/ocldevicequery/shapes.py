"""The values that are particular to oclDeviceQuery."""

from clparse.model.properties import CONSTANTS
from clparse.parse.dialects.shapes import N, Shape, as_numbers

SHAPES = {
    "platforms-found": Shape(rf"{N}\sOpenCL\sPlatforms?\sfound", as_numbers),
    "devices-found": Shape(rf"{N}\sdevices?\sfound\ssupporting\sOpenCL(?:\son)?:", as_numbers, tail="any"),
    "device-banner": Shape(r"-{20,80}\sDevice\s[^\n]{1,100}?\s-{20,80}"),
    "repeated-queue-flags": Shape(
        r"CL_QUEUE_\w+(?:\sCL_DEVICE_QUEUE_PROPERTIES:\sCL_QUEUE_\w+)?",
        lambda m: ({flag.name: True for flag in CONSTANTS["queue"] if flag.name in m[0].upper()},),
        open_ended=True,
    ),
    "image-limits": Shape(
        rf"CL_DEVICE_IMAGE\s(?:<dim>\s)?2D_MAX_WIDTH\s{N}\s2D_MAX_HEIGHT\s{N}"
        rf"\s3D_MAX_WIDTH\s{N}\s3D_MAX_HEIGHT\s{N}\s3D_MAX_DEPTH\s{N}",
        as_numbers,
    ),
    "vector-widths": Shape(
        rf"CL_DEVICE_PREFERRED_VECTOR_WIDTH_(?:<t>)?\sCHAR\s{N},\sSHORT\s{N},\sINT\s{N},"
        rf"(?:\sLONG\s{N},)?\sFLOAT\s{N},\sDOUBLE\s{N}",
        as_numbers,
    ),
}
