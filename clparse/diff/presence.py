"""Devices that came or went, and those of which a log cannot say."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import inf

from clparse.diff.cuts import may_be_one_name
from clparse.diff.pairing import Matching
from clparse.diff.rules import finding
from clparse.diff.traits import Candidate, could_be_one_device
from clparse.model.facts import AtLeast, Known, PlatformFacts, ReportFacts
from clparse.model.findings import Finding
from clparse.model.hardware.identity import runtime
from clparse.model.properties.values import counted

_OF_ANOTHER_LOADER = {
    "why": "ICD loaders differ in where they look for drivers: conda's reads its environment's folder.",
    "advice": "Make both reports under one loader; `clparse doctor` shows which this is.",
}


def would_show(report: ReportFacts, candidate: Candidate) -> bool:
    """Return True if the report's tool would show such a device. NVIDIA's tools see only NVIDIA's driver."""
    return not report.scope or (
        candidate.vendor == report.scope and report.scope.lower() in (candidate.runtime or "nvidia")
    )


class _Search:
    """Looks for one side's unpaired devices on the other side."""

    def __init__(
        self, own: ReportFacts, unpaired: list[Candidate], other: ReportFacts, other_unpaired: list[Candidate]
    ) -> None:
        self._own, self._other, self._other_unpaired = own, other, other_unpaired
        self.real = {candidate for candidate in unpaired if self._is_real(candidate)}

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(device.name for device in self._own.devices)

    @cached_property
    def _runtimes(self) -> list[Counter[str]]:
        return [Counter(map(runtime, report.platforms)) for report in (self._own, self._other)]

    @cached_property
    def _runtimes_with_devices(self) -> set[str]:
        return {runtime(device.platform) for device in self._own.devices}

    def _is_real(self, candidate: Candidate) -> bool:
        """Return False for what may be a stray line, a name that a grep repeats, or a stretch that was pasted twice."""
        own, platform = self._own, candidate.device.platform
        if own.shows_more_than_it_counts and self._other.devices:
            return bool(candidate.name and candidate.runtime) and self._runtimes[0][candidate.runtime] == 1
        is_counted = platform in own.platforms and own.unshown_on(platform) == Known(0)
        return is_counted or not self._other.devices or bool(candidate.name and self._names[candidate.device.name] == 1)

    def possible_matches(self, candidate: Candidate) -> float:
        """Count the devices that the other side has, or may have, that could be this one."""
        other, platforms = self._other, self._other.platform_list()
        before, after = (counts[candidate.runtime] for counts in self._runtimes)
        shows_its_runtime = candidate.runtime and after >= before
        if isinstance(platforms, AtLeast) or not (isinstance(platforms, Known) or shows_its_runtime):
            return inf
        # It may have moved, but hardly to a platform that has devices of its own.
        possible_platforms = [
            each
            for each in other.platforms
            if not (candidate.runtime and each.name)
            or runtime(each) == candidate.runtime
            or runtime(each) not in self._runtimes_with_devices
        ]
        unshown = sum(
            fact.value if isinstance(fact, Known) else inf for fact in map(other.unshown_on, possible_platforms)
        )
        return unshown + sum(_may_be_the_same(candidate, each) for each in self._other_unpaired)

    def is_absent(self, candidate: Candidate) -> bool:
        return candidate in self.real and would_show(self._other, candidate) and not self.possible_matches(candidate)


class Presence:
    """Decides of each unpaired device whether it is gone, new, a duplicate or unknown."""

    def __init__(
        self, old: ReportFacts, new: ReportFacts, matching: Matching, out_of_sight: Mapping[PlatformFacts, str]
    ) -> None:
        self._old, self._new, self._matching, self._out_of_sight = old, new, matching, out_of_sight
        self._in_new = _Search(old, matching.only_old, new, matching.only_new)
        self._in_old = _Search(new, matching.only_new, old, matching.only_old)
        self._missing = [
            candidate for candidate in matching.only_old if would_show(new, candidate) and candidate.device.mentioned
        ]
        self._duplicates = _duplicates(self._missing, [pair.old for pair in matching.pairs], old, new)
        in_sight = (candidate for candidate in self._missing if candidate.device.platform not in out_of_sight)
        self.gone = [
            candidate
            for candidate in in_sight
            if self._in_new.is_absent(candidate) and candidate not in self._duplicates
        ]

    def findings(self) -> Iterator[tuple[Candidate | None, Finding]]:
        """Yield each unpaired device with its finding. A finding on a count alone has no device."""
        gone = set(self.gone)
        unsure: dict[str, list[Candidate]] = {}
        for candidate in self._missing:
            place = {"old_location": candidate.device.locate("CL_DEVICE_NAME"), "location": self._new.locate()}
            if candidate in self._duplicates:
                yield candidate, finding("duplicate-removed", "change", "is no longer listed twice", **place)
            elif candidate in gone:
                yield candidate, finding("device-removed", "regression", f"device is gone{_from(candidate)}", **place)
            elif reason := self._out_of_sight.get(candidate.device.platform):
                message = f"cannot be compared: {reason}"
                yield candidate, finding("device-unconfirmed", "unknown", message, **place, **_OF_ANOTHER_LOADER)
            else:
                of_its_runtime = unsure.setdefault(candidate.runtime, [])
                if candidate in self._in_new.real:
                    of_its_runtime.append(candidate)
                message = "cannot tell whether this device is still there"
                yield candidate, finding("device-unconfirmed", "unknown", message, **place)
        for candidates in filter(None, unsure.values()):
            yield from self._lost_by_count(candidates)
        yield from self._arrivals()

    def _lost_by_count(self, candidates: list[Candidate]) -> Iterator[tuple[None, Finding]]:
        """Yield a loss where the count shows that some devices are gone, and not which."""
        lost = len(candidates) - max(map(self._in_new.possible_matches, candidates))
        if lost > 0 and candidates[0].runtime and not self._matching.only_new:
            gone = f"at least {lost} of {counted(len(candidates), 'device')} gone{_from(candidates[0])}"
            message = f"{gone}, going by the log's device count"
            yield None, finding("device-removed", "regression", message, location=self._new.locate())

    def _arrivals(self) -> Iterator[tuple[Candidate, Finding]]:
        arrived = self._matching.only_new
        duplicates = _duplicates(arrived, [pair.new for pair in self._matching.pairs], self._new, self._old)
        for candidate in arrived:
            location = candidate.device.locate("CL_DEVICE_NAME")
            if candidate in duplicates:
                yield candidate, finding("duplicate-added", "change", "is now listed twice", location=location)
            elif self._in_old.is_absent(candidate):
                yield candidate, finding("device-added", "improvement", "new device", location=location)
            elif candidate.name or not self._old.devices:
                yield (
                    candidate,
                    finding("device-added", "change", "device that the old log does not show", location=location),
                )


def _may_be_the_same(first: Candidate, second: Candidate) -> bool:
    """Return True if damage to a log may be all that kept two devices from being paired."""
    is_unsure = first.is_vague or second.is_vague or first.name == second.name
    is_cut = may_be_one_name("CL_DEVICE_NAME", first.device, second.device)
    return is_cut or (is_unsure and could_be_one_device(first, second))


def _from(candidate: Candidate) -> str:
    return f" from {candidate.device.platform.name}" if candidate.runtime else ""


def _duplicates(
    unpaired: list[Candidate], paired: list[Candidate], own: ReportFacts, other: ReportFacts
) -> set[Candidate]:
    """Return the devices that are listed again, on a copy of their platform that the other side lacks."""
    if not unpaired or own.may_repeat_names or not isinstance(other.platform_list(), Known):
        return set()
    copies = Counter(map(runtime, own.platforms)) - Counter(map(runtime, other.platforms))
    identities = {_identity(candidate) for candidate in paired}
    return {
        candidate
        for candidate in unpaired
        if candidate.name and copies[candidate.runtime] and _identity(candidate) in identities
    }


def _identity(candidate: Candidate) -> tuple[object, ...]:
    return candidate.runtime, candidate.name, *candidate.addresses.items()
