"""What changed in a live set-up: whether it loads, its loader, variables, registered drivers and kernel modules."""

from collections.abc import Iterator, Mapping

from clparse.diff.rules import finding
from clparse.model import Link
from clparse.model.facts import ReportFacts
from clparse.model.findings import Finding

# These name the link, or are recorded only where it fails.
_NOT_STATE = ("slot", "role", "vendor", "id", "origin", "installed")


def setup_changes(old: ReportFacts, new: ReportFacts) -> Iterator[Finding]:
    """Yield what changed in the set-up, for a new side that is live."""
    # Live mode goes on to load each driver alone, so it may list devices that no application reaches.
    if (failure := _loading_failure(new)) and old.devices and not _loading_failure(old):
        message = "applications no longer get past loading the drivers"
        yield finding("loading-failed", "regression", message, new=failure, location=new.locate())
    if old.loader and new.loader:
        yield from _changes("ICD", {"loader": old.loader}, {"loader": new.loader}, "")
    if old.is_live:
        yield from _changes("variable", old.variables, new.variables, "unset")
    if _was_examined(old) and _was_examined(new):
        for step in ("GPU", "driver"):
            yield from _changes(step, _by_subject(old, step), _by_subject(new, step), "absent")


def _was_examined(report: ReportFacts) -> bool:
    """Return True if the report says which drivers are registered."""
    return any(link.subject == "folder" for link in report.links)


def _loading_failure(report: ReportFacts) -> str | None:
    """Return how loading all drivers together crashed or hung, if the run itself met that too."""
    failed = (link for link in report.links if link.step == "loader" and link.failure in ("crash", "timeout"))
    return next((link.text.partition("\n")[0] for link in failed), None) if report.aborted else None


def _by_subject(report: ReportFacts, step: str) -> dict[str, str]:
    """Return the state of each link of a step: its kind, and the values that tell one state from another."""
    return {link.subject: _state(link) for link in report.links if link.step == step and link.subject}


def _state(link: Link) -> str:
    values = sorted((name, value) for name, value in (link.values or {}).items() if name not in _NOT_STATE)
    return ", ".join([link.kind or link.status, *(f"{name} {value}" for name, value in values)])


def _changes(what: str, old: Mapping[str, str], new: Mapping[str, str], nothing: str) -> Iterator[Finding]:
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            before, after = (repr(side[name]) if name in side else nothing for side in (old, new))
            message = f"{what} {name}: {before} -> {after}"
            yield finding("setup-changed", "change", message, item=name, old=old.get(name), new=new.get(name))
