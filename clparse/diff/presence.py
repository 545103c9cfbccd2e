"""Platforms and devices that came or went, and those of which a cut log cannot say."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from clparse.diff.devices import Comparer, finding, lacks
from clparse.diff.grouping import drop_mirrors
from clparse.diff.pairing import Matching, Slot
from clparse.findings import Finding, Kind, locate
from clparse.hardware.identity import runtime
from clparse.model import Platform, Report

_NVIDIA_ONLY = ("deviceQuery", "oclDeviceQuery")
_PLATFORM_BASICS = ("CL_PLATFORM_NAME", "CL_PLATFORM_VERSION", "CL_PLATFORM_EXTENSIONS")


class Presence:
    def __init__(self, old: Report, new: Report, matching: Matching) -> None:
        self._old, self._new, self._matching = old, new, matching
        self._new_platforms: dict[str, list[Platform]] = {}
        for platform in new.platforms:
            self._new_platforms.setdefault(runtime(platform), []).append(platform)
        self._old_runtimes = {runtime(platform) for platform in old.platforms}
        self._names_all_platforms = new.platform_count == len(new.platforms) and "" not in self._new_platforms
        self._nameless_new = {slot.runtime for slot in matching.only_new if not slot.name}
        self._old_counts = Counter(runtime(platform) for platform in old.platforms for _ in platform.devices)
        self._paired_cards = {_card(pair.old) for pair in matching.pairs}
        self._paired_names = {pair.old.name for pair in matching.pairs}

    def missing_device(self, slot: Slot) -> Finding | None:
        place = {"old_location": locate(self._old, slot.device, "CL_DEVICE_NAME"), "location": locate(self._new)}
        if self._new.source.dialect in _NVIDIA_ONLY and (
            slot.vendor != "NVIDIA" or "cuda" not in (slot.runtime or "cuda")
        ):
            return None
        if slot.addresses and _card(slot) in self._paired_cards and self._is_duplicate_platform(slot):
            return finding("duplicate-removed", "change", "is no longer listed twice", **place)
        on = f" from {slot.platform.name}" if slot.platform.name else ""
        if self._is_gone(slot):
            return finding("device-removed", "regression", f"device is gone{on}", **place)
        return finding("device-unconfirmed", "unknown", "cannot tell whether this device is still there", **place)

    def _is_duplicate_platform(self, slot: Slot) -> bool:
        return sum(runtime(platform) == slot.runtime for platform in self._old.platforms) > len(
            self._new_platforms.get(slot.runtime, [])
        )

    def _is_gone(self, slot: Slot) -> bool:
        own = self._new_platforms.get(slot.runtime, []) if slot.runtime else []
        listed = self._new.complete or self._names_all_platforms
        if not (own or listed):
            return False
        if not self._new.devices and (self._new.complete or (own and all(each.device_count == 0 for each in own))):
            return True
        # A grep repeats names from the NULL-platform block, and a stray line is no device that can be looked for.
        if (
            slot.platform.device_count is None
            and not self._old.complete
            and (not slot.name or slot.name in self._paired_names)
        ):
            return False
        # Its own platform may have given way to another one.
        places = own or [
            each for each in self._new.platforms if not slot.runtime or runtime(each) not in self._old_runtimes
        ]
        if self._new.complete and slot.name:
            return True
        if any(platform.device_count is None for platform in places):
            return False
        if own and not listed and sum(runtime(platform) == slot.runtime for platform in self._old.platforms) > len(own):
            return False
        all_shown = all(platform.device_count == len(platform.devices) for platform in places)
        if all_shown and not any(runtime(platform) in self._nameless_new for platform in places):
            return bool(slot.name) or not self._matching.only_new
        return bool(own) and sum(platform.device_count or 0 for platform in own) < self._old_counts[slot.runtime]

    def new_device(self, slot: Slot) -> Finding | None:
        if not slot.name and self._old.devices:
            return None
        location = locate(self._new, slot.device, "CL_DEVICE_NAME")
        if self._old.complete and (self._old.source.dialect not in _NVIDIA_ONLY or slot.vendor == "NVIDIA"):
            return finding("device-added", "improvement", "new device", location=location)
        return finding("device-added", "change", "device that the old log does not show", location=location)

    def platforms(self, comparer: Comparer, removed: list[Slot]) -> Iterator[Finding]:
        partners = {id(pair.old.platform): pair.new.platform for pair in reversed(self._matching.pairs)}
        emptied = {id(slot.platform) for slot in removed}
        for platform in self._old.platforms:
            partner = partners.get(id(platform))
            namesakes = self._new_platforms.get(runtime(platform), [])
            if not platform.name:
                continue
            if namesakes:
                is_namesake = partner is not None and runtime(partner) == runtime(platform)
                yield from self._compare(
                    comparer, platform, partner if partner and is_namesake else namesakes[0], len(namesakes)
                )
            elif self._names_all_platforms or (self._new.complete and self._new.source.dialect not in _NVIDIA_ONLY):
                kind: Kind = "regression" if id(platform) in emptied else "change"
                old_location = locate(self._old, platform, "CL_PLATFORM_NAME")
                message = f"platform {platform.name} is gone"
                yield finding("platform-removed", kind, message, old_location=old_location, location=locate(self._new))
            elif not self._new.complete and (partner is None or not partner.name):
                message = f"the new log does not show platform {platform.name}"
                yield finding("log-incomplete", "unknown", message, location=locate(self._new))
        if self._old.platform_count == len(self._old.platforms) and "" not in self._old_runtimes:
            for name, (platform, *_) in self._new_platforms.items():
                if name and name not in self._old_runtimes:
                    location = locate(self._new, platform, "CL_PLATFORM_NAME")
                    yield finding("platform-added", "change", f"new platform {platform.name}", location=location)

    def _compare(self, comparer: Comparer, old: Platform, new: Platform, namesakes: int) -> Iterator[Finding]:
        # Among platforms of one name, only a paired device shows which is which.
        is_certain = any(pair.old.platform is old and pair.new.platform is new for pair in self._matching.pairs) or (
            namesakes == 1 and sum(runtime(platform) == runtime(old) for platform in self._old.platforms) == 1
        )
        if not is_certain:
            return
        for found in drop_mirrors(comparer.values(old, new)):
            harmless = found.kind == "regression" and old.device_count == 0
            found = replace(found, kind="change", severity="note", why=None) if harmless else found
            yield replace(found, message=f"{old.name}: {found.message}")
        lacking = [name for name in _PLATFORM_BASICS if name in old.properties and name not in new.properties]
        if lacking and not self._new.complete:
            yield replace(lacks(lacking), location=locate(self._new, new))


def _card(slot: Slot) -> tuple[object, ...]:
    return slot.runtime, slot.name, *slot.addresses.items()
