"""What `diff` and `check` find, and the rules that they find it by."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from clparse.model import Remark, Validation
from clparse.model.properties import Value
from clparse.model.properties.values import counted

Severity = Literal["error", "warning", "note"]
Verdict = Literal["pass", "fail", "inconclusive"]
Certainty = Literal["shown", "likely"]
Kind = Literal["regression", "improvement", "change", "unknown", "diagnosis", "policy"]

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Rule(NamedTuple):
    """One kind of finding: its texts for the user, and the traits that the rest of clparse acts on."""

    id: str
    severity: Severity
    summary: str
    why: str  # why it matters, or the likely cause
    advice: str = ""
    source: str = ""
    inconclusive: bool = False  # it keeps the verdict from being a pass
    symptom: bool = False  # a cause may explain it
    stops_use: bool = False  # nothing can be run on its device
    always_gated: bool = False  # it counts under `--gate needs`, whichever device it is about
    notable: bool = False  # a change that is shown in full, and not folded with the others
    priority: int = 0  # within one severity, the highest is listed first


# A rule of both `diff` and `check`.
CHECK_UNCONFIRMED = Rule(
    "check-unconfirmed",
    "warning",
    "A short `--timeout` or a `ulimit` may have stopped a check. The verdict is inconclusive.",
    "That limit could stop a working driver too.",
    "Run it again without that limit.",
    inconclusive=True,
)


@dataclass(frozen=True, kw_only=True)
class Location:
    """A line of one of the user's files, or the whole file."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that `diff` or `check` found. `details` are the findings that follow from it.

    The verdict is decided by the findings that are marked `fails` or, if there is none, `inconclusive`.
    """

    rule: str
    kind: Kind
    severity: Severity
    device: str | None = None
    property: str | None = None
    item: str | None = None
    old: Value | float | None = None
    new: Value | float | None = None
    message: str
    why: str | None = None
    advice: str | None = None
    source: str | None = None
    location: Location | None = None
    old_location: Location | None = None
    details: list["Finding"] = field(default_factory=list)
    waived: str | None = None
    fails: bool = False
    inconclusive: bool = False
    gated: bool = True  # False where `--gate needs` leaves it out of the verdict
    capability: str | None = None  # of a finding about a whole one that came or went, such as "fp64"
    platform: str | None = None  # of a finding about one that came or went
    host: str | None = None  # the node, in a fleet
    reason: str | None = None  # of a finding about a whole node: what the text says went wrong there
    defect: str | None = None  # equal for the findings of validation checks that show the same defect


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """Two devices that were compared. The numbers count a report's devices from 1."""

    old: str
    new: str
    old_number: int
    new_number: int
    by: str
    host: str | None = None


@dataclass(frozen=True, kw_only=True)
class Cause:
    """Why a set-up is broken, with the lines that show it."""

    id: str
    certainty: Certainty
    message: str
    fix: str
    source: str
    evidence: list[Remark]
    host: str | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of a comparison or a diagnosis, with the worst finding and the best cause first.

    `next` lists commands whose output would settle the cause.
    """

    verdict: Verdict
    findings: list[Finding]
    pairs: list[Pairing] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    next: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        first = f", first {self.findings[0].rule}" if self.findings else ""
        cause = f"; cause {self.causes[0].id}" if self.causes else ""
        return f"<Result {self.verdict}: {counted(len(self.findings), 'finding')}{first}{cause}>"


def not_tested(name: str, outcome: Validation) -> str:
    """Return the message for a check that the user's own limit may have stopped."""
    return f"{name} was not tested under {outcome.limit}: {outcome.detail}"


def steps_as_advice(commands: list[str]) -> str:
    """Word a list of commands as a finding's advice."""
    return f"Read the output of: {'; '.join(commands)}"


def at_its_errors(found: Finding, outcome: Validation) -> Finding:
    """Point a finding on a user's kernel at the compiler's first error, with the later ones beneath."""
    if not outcome.program:
        return found
    errors = [
        replace(found, message=str(error), location=Location(file=error.file, line=error.line), why=None, advice=None)
        for error in outcome.program.errors
    ]
    return replace(
        found, location=errors[0].location if errors else Location(file=outcome.program.file), details=errors[1:]
    )


def one_for_each_defect(findings: Iterable[Finding]) -> list[Finding]:
    """Put the findings that show one defect beneath the first of them, unless a policy treated them differently."""
    kept: dict[object, Finding] = {}
    for number, found in enumerate(findings):
        treatment = found.rule, found.severity, found.waived, found.fails, found.gated
        key = (found.defect, found.device, found.location, treatment) if found.defect else number
        if first := kept.get(key):
            kept[key] = replace(first, details=[*first.details, replace(found, why=None, advice=None, source=None)])
        else:
            kept[key] = found
    return list(kept.values())
