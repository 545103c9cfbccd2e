"""What sets each dialect apart. Its structure is in `grammars/NAME.lark`, its labels in `labels/NAME.table`."""

from typing import NamedTuple

_DEVICE_BASICS = (
    "CL_DEVICE_NAME",
    "CL_DEVICE_GLOBAL_MEM_SIZE",
    "CL_DEVICE_MAX_WORK_GROUP_SIZE",
    "CL_DEVICE_MAX_WORK_ITEM_SIZES",
    "CL_DEVICE_VERSION",
)
_CLINFO_DEVICE = (
    *_DEVICE_BASICS,
    "CL_DEVICE_MAX_COMPUTE_UNITS",
    "CL_DEVICE_MAX_CLOCK_FREQUENCY",
    "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
    "CL_DEVICE_SINGLE_FP_CONFIG",
    "CL_DEVICE_IMAGE_SUPPORT",
    "CL_DEVICE_LOCAL_MEM_TYPE",
    "CL_DEVICE_COMPILER_AVAILABLE",
    "CL_DRIVER_VERSION",
    "CL_DEVICE_EXTENSIONS",
)
_NVIDIA_DEVICE = ("CL_DEVICE_NAME", "CL_DEVICE_MAX_COMPUTE_UNITS", "CL_DEVICE_MAX_WORK_GROUP_SIZE")


class Dialect(NamedTuple):
    stem: str  # of its grammar and its label table
    name: str  # in `source.dialect`
    colon: bool  # a colon follows each label
    essentials: tuple[str, ...]  # what the tool prints for every device, so a block without one is not whole
    counts: bool = True  # the tool announces how many devices it found
    khronos_labels: bool = False  # the property names themselves are labels
    tag: str = ""  # a pattern for what numbers each line
    summed_sizes: bool = False  # sizes read "1 GB 512 MB"
    tall_lists: bool = False  # lists are printed one member a line


COLUMN = Dialect("column", "clinfo", False, _CLINFO_DEVICE)
RAW = Dialect("raw", "clinfo-raw", False, _CLINFO_DEVICE, khronos_labels=True, tag=r"\[\w*/(?:\*|-?\d+)\]")
LIST = Dialect("list", "clinfo-list", True, _CLINFO_DEVICE)
AMD = Dialect("amd", "amd", True, _CLINFO_DEVICE)
SIMLEB = Dialect("simleb", "simleb", True, _DEVICE_BASICS, counts=False, summed_sizes=True, tall_lists=True)
SIMLEB_RAW = Dialect(
    "simleb_raw", "simleb-raw", False, _DEVICE_BASICS, False, True, r"\d{1,2}(?::\d{0,2})?(?=\sCL_)", summed_sizes=True
)
OCL_DEVICE_QUERY = Dialect(
    "ocldevicequery",
    "oclDeviceQuery",
    True,
    (*_NVIDIA_DEVICE, "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE"),
    khronos_labels=True,
    tall_lists=True,
)
DEVICE_QUERY = Dialect("devicequery", "deviceQuery", True, (*_NVIDIA_DEVICE, "CUDA_TEXTURE_ALIGNMENT"))
LISTING = Dialect("listing", "listing", False, _CLINFO_DEVICE)
JSON = Dialect("clinfo_json", "clinfo-json", True, _CLINFO_DEVICE)

# Where a label fits several, the dialect of the lines before it wins, and then the first of these.
TEXT_DIALECTS = (COLUMN, AMD, RAW, LIST, SIMLEB, SIMLEB_RAW, DEVICE_QUERY, OCL_DEVICE_QUERY, LISTING)
