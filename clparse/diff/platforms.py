"""Platforms that came, went or changed."""

from collections.abc import Container, Iterator
from dataclasses import replace

from clparse.diff.devices import changed_values, missing_from_the_log
from clparse.diff.grouping import drop_mirrors
from clparse.diff.pairing import Pair
from clparse.diff.rules import finding
from clparse.diff.tolerances import Tolerances
from clparse.diff.traits import Candidate, differ
from clparse.model.facts import AtLeast, Extent, Known, PlatformFacts, ReportFacts
from clparse.model.findings import Finding, Kind
from clparse.model.hardware.identity import runtime

_BASICS = ("CL_PLATFORM_NAME", "CL_PLATFORM_VERSION", "CL_PLATFORM_EXTENSIONS")


class _Platforms:
    """One report's platforms, by runtime."""

    def __init__(self, report: ReportFacts) -> None:
        described = [platform for platform in report.platforms if platform.known]
        self.by_runtime: dict[str, list[PlatformFacts]] = {}
        for platform in described:
            self.by_runtime.setdefault(runtime(platform), []).append(platform)
        listed = report.platform_list()
        self.names_all = isinstance(listed, Known) and not report.scope and all(each.name for each in report.platforms)
        counts = [each for each in report.platforms if isinstance(report.unshown_on(each), Known)]
        is_alone = len(described) == 1 and len(counts) < 2 and not isinstance(listed, AtLeast)
        self.only = described[0] if is_alone else None

    def named(self, name: str) -> list[PlatformFacts]:
        return self.by_runtime.get(name, [])


def platform_findings(
    old: ReportFacts,
    new: ReportFacts,
    pairs: list[Pair],
    gone: list[Candidate],
    out_of_sight: Container[PlatformFacts],
    tolerances: Tolerances,
) -> Iterator[Finding]:
    """Yield the platforms that came or went, and the changed properties of those that stayed."""
    before, after = _Platforms(old), _Platforms(new)
    hosts = {pair.old.device.platform: pair.new.device.platform for pair in reversed(pairs)}
    emptied = {candidate.device.platform for candidate in gone}
    for platform in (each for each in old.platforms if each not in out_of_sight):
        if partner := _partner(platform, hosts.get(platform), before, after):
            yield from _changes(platform, partner, old.is_empty(platform), tolerances)
        elif not platform.known or (platform.name and after.named(runtime(platform))):
            continue
        elif platform.name and after.names_all:
            kind: Kind = "regression" if platform in emptied else "change"
            places = {"old_location": platform.locate("CL_PLATFORM_NAME"), "location": new.locate()}
            yield finding(
                "platform-removed", kind, f"platform {platform.name} is gone", platform=platform.name, **places
            )
        elif new.extent is not Extent.WHOLE:
            message = f"the new log does not show {f'platform {platform.name}' if platform.name else 'the platform'}"
            yield finding("log-incomplete", "unknown", message, location=new.locate())
    for name, (platform, *_) in after.by_runtime.items():
        if name and before.names_all and not before.named(name):
            location = platform.locate("CL_PLATFORM_NAME")
            yield finding(
                "platform-added", "change", f"new platform {platform.name}", platform=platform.name, location=location
            )


def _partner(
    platform: PlatformFacts, host: PlatformFacts | None, old: _Platforms, new: _Platforms
) -> PlatformFacts | None:
    """Find the same runtime in the new report. Among namesakes, only a paired device shows which is which."""
    name = runtime(platform)
    if host and host.known and not differ(name, runtime(host)):
        return host
    if name and len(old.named(name)) == len(new.named(name)) == 1:
        return new.named(name)[0]
    return new.only if new.only and platform is old.only and not (name and new.only.name) else None


def _changes(old: PlatformFacts, new: PlatformFacts, was_empty: bool, tolerances: Tolerances) -> Iterator[Finding]:
    for found in drop_mirrors(changed_values(old, new, tolerances)):
        # Nothing ran on a platform without devices, so it has nothing to lose.
        if found.kind == "regression" and was_empty:
            found = replace(found, kind="change", severity="note", why=None)
        yield replace(found, message=f"{found.message} ({old.name})" if old.name else found.message)
    if lacking := [name for name in _BASICS if name in old.known and new.is_damaged(name)]:
        yield replace(missing_from_the_log(lacking), location=new.locate())
