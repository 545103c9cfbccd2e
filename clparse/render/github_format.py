"""Workflow commands, which GitHub Actions shows as annotations."""

from clparse.model.findings import Finding
from clparse.render.terminal import inert
from clparse.render.views import Outcome, explanation, headline, printable


def _data(text: object) -> str:
    return inert(printable(text)).replace("%", "%25")


def _property(text: object) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _annotation(found: Finding) -> str:
    is_bad = found.kind in ("regression", "unknown") or found.severity != "note"
    level = "error" if found.fails else "warning" if is_bad and not found.waived else "notice"
    # A live report has no file to point into, but its baseline may.
    where = next((place for place in (found.location, found.old_location) if place and place.line), None)
    properties = {"file": where.file, "line": where.line} if where else {}
    settings = ",".join(
        f"{key}={_property(value)}" for key, value in (properties | {"title": f"clparse {found.rule}"}).items()
    )
    lines = [headline(found), *([f"Waived: {found.waived}"] if found.waived else explanation(found))]
    return f"::{level} {settings}::{'%0A'.join(map(_data, lines))}\n"


def outcome(view: Outcome) -> str:
    shown = [found for section in view.sections if view.verbose or not section.minor for found in section.findings]
    return "".join(map(_annotation, shown)) + f"clparse {view.command}: {view.result.verdict}: {view.tally}\n"
