"""Platforms that came, went or changed."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.diff.devices import Comparer, finding, lacks
from clparse.diff.grouping import drop_mirrors
from clparse.diff.pairing import Pair, Slot
from clparse.diff.presence import Roll
from clparse.hardware.identity import runtime
from clparse.model import Platform
from clparse.model.findings import Finding, Kind, locate

_BASICS = ("CL_PLATFORM_NAME", "CL_PLATFORM_VERSION", "CL_PLATFORM_EXTENSIONS")


def platform_findings(
    old: Roll, new: Roll, pairs: list[Pair], removed: list[Slot], comparer: Comparer
) -> Iterator[Finding]:
    hosts = {id(pair.old.platform): pair.new.platform for pair in reversed(pairs)}
    emptied = {id(slot.platform) for slot in removed}
    for platform in old.report.platforms:
        if partner := _partner(platform, hosts.get(id(platform)), old, new):
            yield from _changes(platform, partner, new, comparer)
        elif not platform.name or new.named(runtime(platform)):
            continue
        elif new.names_all:
            kind: Kind = "regression" if id(platform) in emptied else "change"
            places = {"old_location": locate(old.report, platform, "CL_PLATFORM_NAME"), "location": locate(new.report)}
            yield finding("platform-removed", kind, f"platform {platform.name} is gone", **places)
        elif not new.report.complete and id(platform) not in hosts:
            message = f"the new log does not show platform {platform.name}"
            yield finding("log-incomplete", "unknown", message, location=locate(new.report))
    for name, (platform, *_) in new.by_runtime.items():
        if name and old.names_all and not old.named(name):
            location = locate(new.report, platform, "CL_PLATFORM_NAME")
            yield finding("platform-added", "change", f"new platform {platform.name}", location=location)


def _partner(platform: Platform, host: Platform | None, old: Roll, new: Roll) -> Platform | None:
    """The same runtime in the new report. Among platforms of one name, only a paired device shows which is which."""
    name = runtime(platform)
    if host and (runtime(host) == name or not (name and host.name)):
        return host
    return (
        new.named(name)[0]
        if len(old.named(name)) == len(new.named(name)) == 1 and (name or not platform.devices)
        else None
    )


def _changes(old: Platform, new: Platform, roll: Roll, comparer: Comparer) -> Iterator[Finding]:
    old, new = old.without(old.assumed), new.without(new.assumed)
    for found in drop_mirrors(comparer.values(old, new)):
        # Nothing ran on a platform without devices, so it has nothing to lose.
        if found.kind == "regression" and old.device_count == 0:
            found = replace(found, kind="change", severity="note", why=None)
        yield replace(found, message=f"{found.message} ({old.name})" if old.name else found.message)
    lacking = [name for name in _BASICS if name in old.properties and name not in new.properties]
    if lacking and not roll.report.complete:
        yield replace(lacks(lacking), location=locate(roll.report, new))
