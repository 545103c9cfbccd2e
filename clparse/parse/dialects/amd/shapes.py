"""The values that are particular to AMD's clinfo."""

from clparse.model.properties.constants import pci_address
from clparse.parse.dialects.shapes import Shape

SHAPES = {
    # A type with several bits prints nothing at all.
    "amd-type": Shape(
        r"CL_DEVICE_TYPE_(CPU|GPU|DEFAULT|ACC[ER]LERATOR)|\(unknown\)|(?=Vendor\sID:)",
        lambda m: ([f"CL_DEVICE_TYPE_{m[1].upper().replace('CCR', 'CCE')}"] if m[1] else None,),
    ),
    "amd-vendor": Shape(r"([0-9a-f]{1,8})h", lambda m: (int(m[1], 16),)),
    "amd-pci": Shape(
        r"PCI\[\s?B#(-?\d{1,3}),\sD#(-?\d{1,3}),\sF#(\d{1,3})\s?\]",
        lambda m: (pci_address(None, int(m[1]), int(m[2]), int(m[3])),),
    ),
    "amd-float-heading": Shape(r"Single\sprecision\sfloating\spoint\scapability"),
    "endianness": Shape(r"(Little)|Big", lambda m: (bool(m[1]),)),
    "amd-passed": Shape(r"Passed!"),
    "amd-no-devices": Shape(r"ERROR:\sclGetDeviceIDs\(-1\)"),
    "amd-abort": Shape(
        r"ERROR:\s(?!clGetDeviceIDs\(-1\)|clGetPlatformIDs\s?\(-1001|\S*build)cl[\w:()]{1,60}\s?\(-\d{1,4}\)"
    ),
    "amd-build-abort": Shape(r"ERROR:\scl[\w:]{0,30}build[\w:()]{0,30}\s?\(-\d{1,4}\)"),
    # rocminfo has this label too, above lines of its own or for an instruction set.
    "amd-name": Shape(r"(?!amdgcn-|[^\n]*\n(?:Uuid|Marketing\sName|Vendor\sName):)", tail="text", empty=""),
}
