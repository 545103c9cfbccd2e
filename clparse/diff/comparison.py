"""Pairs the devices of two reports, and gathers the findings on each subject."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from clparse.diff.aborted import aborted_run
from clparse.diff.devices import compare_devices
from clparse.diff.loaders import out_of_sight, within_sight
from clparse.diff.own_kernels import own_kernel_findings
from clparse.diff.pairing import Basis, Pair, match, match_agents
from clparse.diff.platforms import platform_findings
from clparse.diff.presence import Presence
from clparse.diff.rules import finding
from clparse.diff.setups import setup_changes
from clparse.diff.tolerances import Tolerances
from clparse.diff.traits import Candidate
from clparse.model.facts import Known, PlatformFacts, ReportFacts
from clparse.model.findings import Finding, Pairing


class Comparison:
    """An old and a new report, with their devices paired."""

    def __init__(self, old: ReportFacts, new: ReportFacts, by_hand: Mapping[int, int] | None = None) -> None:
        self.old, self.new = old, new
        self.matching = match(old, new, by_hand or {})
        self.out_of_sight: dict[PlatformFacts, str] = {}
        if new.links:
            self.out_of_sight = out_of_sight(old, new)
            self.matching = within_sight(self.matching, self.out_of_sight)
        self._agents = match_agents(old, new)
        self._name_counts = Counter(each.name for each in old.devices) | Counter(each.name for each in new.devices)

    def label(self, candidate: Candidate) -> str:
        """Return a device's name for a finding. Twins get the number that `show` gives them and `--pair` takes."""
        name = candidate.device.name
        return f"{name} #{candidate.device.ordinal}" if self._name_counts[name] > 1 else name

    def pair_label(self, pair: Pair) -> str:
        """Return a pair's name for a finding: the new device's, if it has one."""
        return self.label(pair.new if pair.new.name else pair.old)

    def findings(self, tolerances: Tolerances) -> list[Finding]:
        """Return every difference of the devices, the platforms and the set-up, before any policy."""
        found: list[Finding] = []
        for pair in (*self.matching.pairs, *self._agents.pairs):
            of_pair = (*_pairing_remarks(pair), *compare_devices(pair.old.device, pair.new.device, tolerances))
            found += [replace(each, device=self.pair_label(pair)) for each in of_pair]
        if self.new.agents:
            message, location = "the new log does not show this agent", self.new.locate()
            found += [
                finding("device-unconfirmed", "unknown", message, device=candidate.device.name, location=location)
                for candidate in self._agents.only_old
            ]
        for candidate in self.matching.only_new:
            of_kernels = own_kernel_findings(None, candidate.device, tolerances)
            found += [replace(each, device=self.label(candidate)) for each in of_kernels if each.kind == "unknown"]
        presence = Presence(self.old, self.new, self.matching, self.out_of_sight)
        found += [
            replace(each, device=self.label(candidate) if candidate else None)
            for candidate, each in presence.findings()
        ]
        # NVIDIA's and Intel's platforms repeat their devices' extensions.
        said = {(part.item, str(part.old)) for each in found for part in (each, *each.details) if part.item}
        of_platforms = platform_findings(
            self.old, self.new, self.matching.pairs, presence.gone, self.out_of_sight, tolerances
        )
        found += [each for each in of_platforms if not each.item or (each.item, str(each.old)) not in said]
        if not self._has_common_ground() and not any(each.kind in ("regression", "unknown") for each in found):
            found.append(finding("nothing-compared", "unknown", "the logs have no device in common to compare"))
        if self.new.is_live:
            found += setup_changes(self.old, self.new)
        else:
            found += aborted_run(self.new)
        return found

    def pairings(self) -> list[Pairing]:
        """Return which devices were compared with which, and by what they were paired."""
        devices = [(old.device, new.device, by) for old, new, by in self.matching.pairs]
        return [
            Pairing(old=old.name, new=new.name, old_number=old.ordinal, new_number=new.ordinal, by=by.value)
            for old, new, by in devices
        ]

    def _has_common_ground(self) -> bool:
        """Return True if the two reports show anything that can be compared."""
        old = self.old
        if old.agents:
            return bool(self._agents.pairs)
        if not old.devices:
            shows_none = old.aborted or (old.platforms and all(map(old.is_empty, old.platforms)))
            return bool((shows_none or isinstance(old.device_list(), Known)) and self.new.devices)
        shared = (pair.old.device.known.keys() & pair.new.device.known.keys() for pair in self.matching.pairs)
        return any(shared) or not any(device.mentioned for device in old.devices)


def _pairing_remarks(pair: Pair) -> Iterator[Finding]:
    old, new = pair.old, pair.new
    location = new.device.locate("CL_DEVICE_NAME")
    if pair.by is Basis.TRAITS:
        reason = "the same runtime's CPU device" if old.type == "CPU" else "whose hardware looks the same"
        message = f"compared with {old.device.name}, {reason}"
        yield finding("paired-by-traits", "change", message, location=location)
    if old.runtime and new.runtime and old.runtime != new.runtime:
        was, now = old.device.platform.name, new.device.platform.name
        yield finding("device-moved", "change", f"moved from {was} to {now}", old=was, new=now, location=location)
