"""The values that are particular to rocminfo."""

import re

from clparse.model.properties.constants import pci_address
from clparse.parse.dialects.shapes import HEX, N, Parts, Shape, as_numbers, as_texts, device_type

_FIGURE = rf"{N}(?:\({HEX}\))?"
_BELOW_A_NAME = r"\s(?:Uuid|Marketing\sName|Vendor\sName):"


def _pool(segment: str) -> Shape:
    return Shape(rf"Segment:\s{segment}\sSize:\s{_FIGURE}\s?KB", lambda m: (int(m[1]) << 10,))


def _address(found: re.Match[str]) -> Parts:
    packed = int(found[1])
    return (pci_address(None, packed >> 8, packed >> 3 & 0x1F, packed & 7),)


SHAPES = {
    "first-agent": Shape(r"Agent\s1(?=\s(?:\*\s)?Name:)"),
    "agent": Shape(r"Agent\s\d{1,3}(?=\s(?:\*\s)?Name:)"),
    # Only a GPU's name is a value. The label that follows tells this line from that of AMD's clinfo.
    "agent-name": Shape(rf"(?:(gfx\w{{3,5}})|(?!amdgcn-)[^\n]{{1,120}}?)(?={_BELOW_A_NAME})", as_texts),
    "agent-type": Shape(r"(GPU)|CPU|DSP|AIE", device_type),
    "figure": Shape(_FIGURE, as_numbers),
    "bdfid": Shape(N, _address),
    "global-pool": _pool(r"GLOBAL;\sFLAGS:\sCOARSE\sGRAINED"),
    "group-pool": _pool("GROUP"),
    # Neither a generic set, nor features in their old spelling, `+xnack`.
    "instruction-set": Shape(r"amdgcn-amd-amdhsa--(gfx[0-9a-f]{3,4}(?::[a-z]+[+-])*+)(?!\S)", as_texts),
    "done": Shape(r"(?<=\*\s)Done\s\*+"),
}
