"""Names what a new report lost, gained and changed."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from clparse.diff.devices import Comparer, finding
from clparse.diff.judge import Tolerances
from clparse.diff.pairing import BY_TRAITS, Matching, Pair, Slot, match, slots
from clparse.diff.platforms import platform_findings
from clparse.diff.presence import Presence, Roll
from clparse.model import Report
from clparse.model.findings import Finding, locate


class Comparison:
    """Two reports with their devices paired."""

    def __init__(self, old: Report, new: Report, by_hand: Mapping[int, int] | None = None) -> None:
        self.old, self.new = old, new
        self.matching: Matching = match(slots(old), slots(new), by_hand)
        self._name_counts = Counter(device.name for device in old.devices) | Counter(
            device.name for device in new.devices
        )

    def label(self, slot: Slot) -> str:
        """Twins are told apart by their number."""
        name = slot.device.name
        return f"{name} #{slot.number}" if self._name_counts[name] > 1 else name

    def pair_label(self, pair: Pair) -> str:
        return self.label(pair.new if pair.new.name else pair.old)

    def findings(self, tolerances: Tolerances) -> list[Finding]:
        rolls = Roll(self.old), Roll(self.new)
        comparer, presence = Comparer(self.old, self.new, tolerances), Presence(*rolls, self.matching)
        found: list[Finding] = []
        for pair in self.matching.pairs:
            of_pair = (*self._pairing_remarks(pair), *comparer.devices(pair.old.device, pair.new.device))
            found += [replace(each, device=self.pair_label(pair)) for each in of_pair]
        removed = []
        for slot in self.matching.only_old:
            if missing := presence.missing(slot):
                found.append(replace(missing, device=self.label(slot)))
                removed += [slot] if missing.kind == "regression" else []
        for slot in self.matching.only_new:
            if added := presence.arrived(slot):
                found.append(replace(added, device=self.label(slot)))
        # NVIDIA's and Intel's platforms repeat their devices' extensions.
        said = {(part.rule, part.item) for each in found for part in (each, *each.details) if part.item}
        of_platforms = platform_findings(*rolls, self.matching.pairs, removed, comparer)
        found += [each for each in of_platforms if (each.rule, each.item) not in said]
        if not self._has_common_ground() and not any(each.kind in ("regression", "unknown") for each in found):
            found.append(finding("nothing-compared", "unknown", "the logs have no device in common to compare"))
        return found

    def _has_common_ground(self) -> bool:
        if not self.old.devices:
            counts = {platform.device_count for platform in self.old.platforms}
            had_none = self.old.complete or self.old.aborted or counts == {0}
            return bool(had_none and self.new.devices)
        return any(
            pair.old.device.properties.keys() & pair.new.device.properties.keys() for pair in self.matching.pairs
        ) or (not any(device.properties for device in self.old.devices))

    def _pairing_remarks(self, pair: Pair) -> Iterator[Finding]:
        old, new = pair.old, pair.new
        location = locate(self.new, new.device, "CL_DEVICE_NAME")
        if pair.by == BY_TRAITS:
            message = f"compared with {old.device.name}, whose hardware looks the same"
            yield finding("paired-by-traits", "change", message, location=location)
        if old.runtime and new.runtime and old.runtime != new.runtime:
            message = f"moved from {old.platform.name} to {new.platform.name}"
            yield finding(
                "device-moved", "change", message, old=old.platform.name, new=new.platform.name, location=location
            )
