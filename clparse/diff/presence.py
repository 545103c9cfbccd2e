"""Devices that came or went, and those of which a cut log cannot say."""

from collections import Counter

from clparse.diff.devices import finding
from clparse.diff.pairing import Matching, Slot
from clparse.hardware.identity import runtime
from clparse.model import Platform, Report
from clparse.model.findings import Finding, locate


class Roll:
    """What one report says of which platforms there are."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.by_runtime: dict[str, list[Platform]] = {}
        for platform in report.platforms:
            self.by_runtime.setdefault(runtime(platform), []).append(platform)
        # These tools say nothing of other makers' devices.
        self.nvidia_only = report.source.dialect in ("deviceQuery", "oclDeviceQuery")
        counted = report.platform_count == len(report.platforms) and "" not in self.by_runtime
        self.names_all = counted or (report.complete and not self.nvidia_only)

    def named(self, name: str) -> list[Platform]:
        return self.by_runtime.get(name, [])

    def would_show(self, slot: Slot) -> bool:
        return not self.nvidia_only or (slot.vendor == "NVIDIA" and "cuda" in (slot.runtime or "cuda"))


class Presence:
    def __init__(self, old: Roll, new: Roll, matching: Matching) -> None:
        self._old, self._new, self._matching = old, new, matching
        self._with_nameless = {slot.runtime for slot in matching.only_new if not slot.name}
        self._old_counts = Counter(runtime(each) for each in old.report.platforms for _ in each.devices)
        self._paired_cards = {_card(pair.old) for pair in matching.pairs}
        self._paired_names = {pair.old.name for pair in matching.pairs}

    def missing(self, slot: Slot) -> Finding | None:
        if not (self._new.would_show(slot) and slot.device.properties):
            return None
        place = {
            "old_location": locate(self._old.report, slot.device, "CL_DEVICE_NAME"),
            "location": locate(self._new.report),
        }
        has_fewer_platforms = len(self._old.named(slot.runtime)) > len(self._new.named(slot.runtime))
        if slot.addresses and _card(slot) in self._paired_cards and has_fewer_platforms and self._new.names_all:
            return finding("duplicate-removed", "change", "is no longer listed twice", **place)
        if self._is_sure(slot) and self._is_gone(slot, has_fewer_platforms):
            on = f" from {slot.platform.name}" if slot.platform.name else ""
            return finding("device-removed", "regression", f"device is gone{on}", **place)
        return finding("device-unconfirmed", "unknown", "cannot tell whether this device is still there", **place)

    def _is_sure(self, slot: Slot) -> bool:
        """A grep repeats names from the NULL-platform block, and a stray line is no device to look for."""
        is_counted = slot.platform.device_count is not None or self._old.report.complete
        return is_counted or not self._new.report.devices or bool(slot.name and slot.name not in self._paired_names)

    def _is_gone(self, slot: Slot, has_fewer_platforms: bool) -> bool:
        new = self._new.report
        if new.complete and (slot.name or not self._matching.only_new):
            return True
        own = self._new.named(slot.runtime) if slot.runtime else []
        if (has_fewer_platforms or not own) and not self._new.names_all:
            return False
        # Its own platform may have given way to a new one.
        places = own or [each for each in new.platforms if not slot.runtime or not self._old.named(runtime(each))]
        if any(platform.device_count is None for platform in places):
            return False
        # Past an elision, the device below a platform's name may be a later platform's.
        all_shown = not new.notes and all(each.device_count == len(each.devices) for each in places)
        if all_shown and not any(runtime(each) in self._with_nameless for each in places):
            return bool(slot.name) or not self._matching.only_new
        # A live report that shows fewer devices than it counts was filtered, so any of them may be the one left out.
        is_filtered = new.source.dialect == "live"
        return (
            bool(own)
            and not is_filtered
            and sum(platform.device_count or 0 for platform in own) < self._old_counts[slot.runtime]
        )

    def arrived(self, slot: Slot) -> Finding | None:
        old = self._old.report
        if not slot.name and old.devices:
            return None
        location = locate(self._new.report, slot.device, "CL_DEVICE_NAME")
        if old.complete and self._old.would_show(slot):
            return finding("device-added", "improvement", "new device", location=location)
        return finding("device-added", "change", "device that the old log does not show", location=location)


def _card(slot: Slot) -> tuple[object, ...]:
    return slot.runtime, slot.name, *slot.addresses.items()
