"""The GPUs that a post says the machine has, whether or not OpenCL offers them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clparse.causes.catalogue import MAKERS, seen
from clparse.causes.post import Post
from clparse.model import Remark
from clparse.model.facts import DeviceFacts
from clparse.model.hardware.families import PCI_VENDORS, Family, families, family_of
from clparse.model.hardware.identity import device_type, names_no_gpu, vendor, vendors_in

_CORPORATE = r"^(?:Advanced Micro Devices, Inc\. \[AMD/ATI\]|\w+ Corporation) | \((?:rev|prog-if) .*| driver:.*"
# People name their GPU near the start.
_MOST_PROSE = 20_000


class Card(NamedTuple):
    vendor: str
    name: str
    family: Family | None
    line: Remark

    @property
    def is_discrete(self) -> bool:
        return not self.family.integrated if self.family else self.vendor == "NVIDIA"


def on_the_bus(post: Post) -> list[Card]:
    return list(_cards(post, "gpu-on-the-bus"))


def cards_in(post: Post, bus: list[Card]) -> list[Card]:
    """For each maker, those that a program lists; failing that, those that are named; failing that, a nameless one."""
    listed = [*bus, *_cards(post, "gpu-listed")]
    named = list(_named(post))
    implied = [
        Card(maker, f"{maker} GPU", None, each.lines[0])
        for maker in MAKERS
        for each in seen(f"{maker.lower()}-driver-runs", post)[:1]
    ]
    found: list[Card] = []
    for maker in MAKERS:
        tiers = ([card for card in tier if card.vendor == maker] for tier in (listed, named, implied))
        found += next(filter(None, tiers), [])
    return found


def card_of(device: DeviceFacts) -> Card | None:
    """None for what is surely no GPU, or is nobody's that is known."""
    maker = vendor(device) or next((each.vendor for each in families() if family_of(each.vendor, device.name)), "")
    if device_type(device) not in ("GPU", "") or (not device_type(device) and names_no_gpu(device.name)):
        return None
    line = Remark(line=device.locate().line, text=device.name)
    return Card(maker, device.name, family_of(maker, device.name), line)


def _cards(post: Post, sign: str) -> Iterator[Card]:
    for each in seen(sign, post):
        description = each.values["card"]
        by_id = (maker for prefix, maker in PCI_VENDORS.items() if f"{prefix}:" in description)
        if maker := next(by_id, "") or next(iter(vendors_in(description)), ""):
            name = re.sub(_CORPORATE, "", description)[:100]
            yield Card(maker, name, family_of(maker, description), each.lines[0])


def _named(post: Post) -> Iterator[Card]:
    text = post.text[:_MOST_PROSE]
    for family in families():
        for found in re.finditer(rf"(?i)(?<![\w/.-])(?:{family.names or family.chips})[\w]*", text):
            row = post.rows[post.index_at(found.start())]
            yield Card(family.vendor, found[0], family, row.quoted(row.text.find(found[0])))
            break
