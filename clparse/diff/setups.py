"""What changed in a live set-up: whether it loads, its loader, variables, registered drivers and kernel modules."""

from collections.abc import Iterator, Mapping

from clparse.diff.rules import finding
from clparse.model import Link
from clparse.model.facts import ReportFacts
from clparse.model.findings import Finding

# These only name the link.
_NOT_STATE = ("slot", "role", "vendor", "origin")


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
            before, after = _by_subject(old, step), _by_subject(new, step)
            yield from _changes(step, _states(before, after), _states(after, before), "absent")


def _was_examined(report: ReportFacts) -> bool:
    """Return True if the report says which drivers are registered."""
    return any(link.subject == "folder" for link in report.links)


def _loading_failure(report: ReportFacts) -> str | None:
    """Return how loading all drivers together crashed or hung, if the run itself met that too."""
    failed = (link for link in report.links if link.step == "loader" and link.failure in ("crash", "timeout"))
    return next((link.text.partition("\n")[0] for link in failed), None) if report.aborted else None


def _by_subject(report: ReportFacts, step: str) -> dict[str, Link]:
    return {link.subject: link for link in report.links if link.step == step and link.subject}


def _states(links: Mapping[str, Link], others: Mapping[str, Link]) -> dict[str, str]:
    """Return each link's kind and values. Older snapshots have fewer values, so one that a side lacks is left out."""
    states = {}
    for subject, link in links.items():
        values, other = link.values or {}, others.get(subject)
        shared = (other.values or {}) if other and other.kind == link.kind else values
        named = (f"{name} {values[name]}" for name in sorted(values) if name in shared and name not in _NOT_STATE)
        states[subject] = ", ".join([link.kind or link.status, *named])
    return states


def _changes(what: str, old: Mapping[str, str], new: Mapping[str, str], nothing: str) -> Iterator[Finding]:
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            before, after = (repr(side[name]) if name in side else nothing for side in (old, new))
            message = f"{what} {name}: {before} -> {after}"
            yield finding("setup-changed", "change", message, item=name, old=old.get(name), new=new.get(name))
