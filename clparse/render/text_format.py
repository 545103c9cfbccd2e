"""Lays results out for a person at a terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from clparse.model.findings import Finding
from clparse.render.overview import Overview
from clparse.render.terminal import COLOURS, Screen, terminal_width
from clparse.render.views import Outcome, Section, cause_title

if TYPE_CHECKING:
    from clparse.matrix import Matrix

_MARGIN = 9
_FEW_DETAILS = 4
_FEW_MINOR = 4


def outcome(view: Outcome) -> Screen:
    """Lay out the result of `diff`, `check` or `doctor`."""
    screen, verdict = Screen(), view.result.verdict
    screen.add(view.tally, label=f"{verdict.upper()}: ", colour=COLOURS[verdict], bold=True)
    if view.command == "doctor":
        _chain(screen, view)
        _answer(screen, view)
    else:
        if view.machine:
            for line in view.machine.summary:
                screen.add(line, 2)
        _answer(screen, view)
        if view.context and (view.result.causes or view.result.next):
            screen.add()
        for index, line in enumerate(view.context):
            screen.add(line, 2, dim=index > 0 or view.command != "diff")
    is_shortened = False
    for section in view.sections_after_the_answer:
        screen.add()
        if section.count_only:
            screen.add(section.count_only)
            continue
        if section.minor and not view.verbose:
            is_shortened |= _brief(screen, section)
            continue
        for index, (device, findings) in enumerate(_by_device(section.findings).items()):
            if index:
                screen.add()
            screen.add(f"{section.heading}: {device}" if device else section.heading, bold=True)
            is_shortened |= _in_full(screen, findings, view.verbose, section.minor)
    if view.verbose and view.machine and view.machine.facts:
        screen.add()
        screen.add("What was read of this machine", bold=True)
        for line in view.machine.facts:
            screen.add(line, 2)
    if is_shortened:
        screen.add()
        screen.add("--verbose lists everything.", dim=True)
    return screen


def _chain(screen: Screen, view: Outcome) -> None:
    screen.add()
    for link in view.chain:
        first, *others = link.text.split("\n")
        screen.add(first, 2, f"{link.status:<9}{link.step:<10}", COLOURS.get(link.status))
        for line in others:
            screen.add(line, 21, "| ", dim=True)


def _answer(screen: Screen, view: Outcome) -> None:
    for index, cause in enumerate(view.result.causes):
        screen.add()
        screen.add(f"{cause.message} [{cause.id}]", label=f"{'Also' if index else cause_title(cause)}: ", bold=True)
        for line in view.evidence(cause)[: 1 if index else None]:
            screen.add(line.text, 2, f"{line.line:>5} | " if line.line else "| ", dim=True)
        screen.add(cause.fix, 2, "Fix: ", "green")
        screen.add(cause.source, 2, dim=True)
    if view.result.next:
        screen.add()
        screen.add(view.request, bold=True)
        for command in view.result.next:
            screen.verbatim(f"  {command}")  # wrapped, it could not be pasted


def _by_device(findings: Iterable[Finding]) -> dict[str | None, list[Finding]]:
    grouped: dict[str | None, list[Finding]] = {}
    for found in findings:
        grouped.setdefault(found.device, []).append(found)
    return grouped


def _in_full(screen: Screen, findings: list[Finding], verbose: bool, minor: bool = False) -> bool:
    """Add findings with their reasons. Return whether anything was left out."""
    is_shortened, indent = False, 2 + _MARGIN
    for found, following in zip(findings, [*findings[1:], None], strict=True):
        where = found.old_location if found.rule in ("device-removed", "platform-removed") else found.location
        place = f"  ({where})" if where else ""
        if minor:
            screen.add(found.message + place, 2)
        else:
            label = "met" if found.rule == "requirement-met" else found.severity
            screen.add(found.message + place, 2, label.ljust(_MARGIN), COLOURS.get(label, "green"))
        shown = found.details if verbose else found.details[:_FEW_DETAILS]
        for detail in shown:
            screen.add(detail.message, 4 if minor else indent, label="- ")
        if hidden := len(found.details) - len(shown):
            screen.add(f"and {hidden} more", indent, label="- ")
            is_shortened = True
        if found.waived:
            screen.add(f"Waived: {found.waived}", indent)
        # A run of findings with one reason gives it once, at its end.
        elif (
            not minor
            and found.rule != "requirement-met"
            and not (following and (following.rule, following.why) == (found.rule, found.why))
        ):
            screen.add(f"{found.why or ''} [{found.rule}]".lstrip(), indent, dim=True)
            if found.advice:
                screen.add(f"Try: {found.advice}", indent)
            if found.source:
                screen.add(found.source, indent, dim=True)
    return is_shortened


def _brief(screen: Screen, section: Section) -> bool:
    """Add a section's first few findings, a line each. Return whether anything was left out."""
    screen.add(f"{section.heading} ({len(section.findings)})", bold=True)
    several = len({found.device for found in section.findings} - {None}) > 1
    # The driver's change leads the report already.
    ordered = sorted(
        section.findings, key=lambda found: (found.rule == "value-changed", found.property == "CL_DRIVER_VERSION")
    )
    for found in ordered[:_FEW_MINOR]:
        is_about_presence = found.rule in ("device-added", "duplicate-added", "duplicate-removed")
        text = f"{found.device}: {found.message}" if found.device and (several or is_about_presence) else found.message
        room = terminal_width() - 2
        screen.add(text if len(text) <= room or found.host else f"{text[: room - 3]}...", 2)
    if hidden := len(ordered[_FEW_MINOR:]):
        screen.add(f"and {hidden} more", 2, dim=True)
    return bool(hidden)


def summaries(view: Overview) -> Screen:
    """Lay out the result of `show`."""
    screen = Screen()
    for index, (device, numbers, about, findings) in enumerate(view.twins):
        if index:
            screen.add()
        screen.add(f"{device.name} ({about})", label=numbers, bold=True)
        screen.rows(device.rows)
        if device.pragma:
            screen.add("To use doubles, start each kernel file with:", 2)
            screen.verbatim(f"    {device.pragma}")  # wrapped, it could not be pasted
        _faults(screen, findings)
    if not view.devices:
        screen.add("No device.", bold=True)
    elif view.findings:
        screen.add()
    _faults(screen, view.findings)
    if view.caveat:
        screen.add()
        screen.add(view.caveat, dim=True)
    return screen


def _faults(screen: Screen, findings: list[Finding]) -> None:
    for found in findings:
        cause = f" {found.why}" if found.why and found.severity != "note" and not found.rule.startswith("spec-") else ""
        advice = f" Try: {found.advice}" if found.advice and found.severity == "error" else ""
        screen.add(
            f"{found.message}.{cause}{advice} [{found.rule}]", 2, found.severity.ljust(_MARGIN), COLOURS[found.severity]
        )


def matrix(view: "Matrix") -> Screen:
    """Lay out the result of `matrix`."""
    from clparse.render.text_matrix import matrix_text  # a diff has no use for the matrix

    return matrix_text(view)
