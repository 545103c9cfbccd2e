"""Writes workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.model.findings import Finding
from clparse.model.programs import OWN_KERNEL
from clparse.render.escaping import inert, printable
from clparse.render.views import Outcome, explanation, headline

# GitHub keeps this many annotations of each level for a step, and drops the rest in silence.
_MOST_OF_A_LEVEL = 10


def _data(text: object) -> str:
    return inert(printable(text)).replace("%", "%25")


def _property(text: object) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _level(found: Finding) -> str:
    is_bad = found.kind in ("regression", "unknown") or found.severity != "note"
    return "error" if found.fails else "warning" if is_bad and not found.waived else "notice"


def _annotation(found: Finding) -> str:
    # A live report has no file to point into, but its baseline may.
    where = next((place for place in (found.location, found.old_location) if place and place.line), None)
    properties = {"file": where.file, "line": where.line} if where else {}
    settings = ",".join(
        f"{key}={_property(value)}" for key, value in (properties | {"title": f"clparse {found.rule}"}).items()
    )
    lines = [headline(found), *([f"Waived: {found.waived}"] if found.waived else explanation(found))]
    return f"::{_level(found)} {settings}::{'%0A'.join(map(_data, lines))}"


def _of_level(level: str, worst_first: list[Finding]) -> Iterator[str]:
    shown = worst_first if len(worst_first) <= _MOST_OF_A_LEVEL else worst_first[: _MOST_OF_A_LEVEL - 1]
    yield from map(_annotation, shown)
    if rest := worst_first[len(shown) :]:
        yield f"::{level} title=clparse::and {len(rest)} more, listed in the job summary and in this step's log"
        yield from (inert(f"  {printable(headline(found))}") for found in rest)


def outcome(view: Outcome) -> str:
    """Return an annotation for each finding, and a line with the verdict."""
    shown = [found for section in view.sections if view.verbose or not section.minor for found in section.findings]
    # Each of a compiler's errors belongs on its own line of the user's file.
    shown += [
        replace(error, fails=found.fails, waived=found.waived)
        for found in shown
        if (found.item or "").startswith(OWN_KERNEL)
        for error in found.details
    ]
    levels = ("error", "warning", "notice")
    lines = [line for level in levels for line in _of_level(level, [each for each in shown if _level(each) == level])]
    return "\n".join([*lines, f"clparse {view.command}: {view.result.verdict}: {view.tally}\n"])
