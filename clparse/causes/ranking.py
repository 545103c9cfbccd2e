"""The causes that a post's evidence bears out, best first, and the commands that would settle what it leaves open."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clparse.causes.catalogue import Case, kinds, steps
from clparse.causes.evidence import Evidence
from clparse.causes.signs import Sighting, Sign, sightings
from clparse.model.findings import Cause

# What only follows from a deeper fault yields even to a guess at that fault.
_STRENGTHS = ("proves", "suggests", "follows", "hints")
# A message that any driver can cause is about the maker whose files it names.
_FILES = {
    "AMD": r"AMD GPU|amdocl|amdgpu|amd_comgr|rocm|libhsa",
    "NVIDIA": r"nvidia|NVIDIA GPU|libcuda\.so",
    "Intel": r"Intel GPU|igdrcl|libigc|libigd|i915|\bxe\b|intel-opencl",
    "Arm": r"mali",
}
_OF_A_DRIVER = "|".join((*_FILES.values(), r"(?i:opencl|clinfo|pocl|mesa|pipe_|icd\b|IDL|dlerror|clpeak)"))
_MOST_LINES = 4
_MOST_STEPS = 4


class Match(NamedTuple):
    cause: Cause
    case: Case
    maker: str


def matches(evidence: Evidence) -> list[Match]:
    """One for each id. Guesses are left out beside a proof."""
    found = [
        min(held, key=_weakness)
        for name, kind in kinds().items()
        if (held := [match for case in kind.cases for match in _holds(name, case, evidence)])
    ]
    ranked = sorted(found, key=_weakness)
    return [each for each in ranked if each.cause.certainty == "shown" or _weakness(each) == _weakness(ranked[0])]


def _weakness(match: Match) -> int:
    return _STRENGTHS.index(match.case.strength)


def _holds(name: str, case: Case, evidence: Evidence) -> Iterator[Match]:
    said = sightings(Sign(case.says), evidence.post) if case.says else [Sighting([])]
    if case.of_a_driver:
        said = [each for each in said if _is_of_a_driver(each, evidence)]
    if not said or not all(map(evidence.find, case.needs)) or any(map(evidence.find, case.unless)):
        return
    for sighting in said:
        seen = [sighting, *filter(None, map(evidence.find, case.needs))]
        lines = list(dict.fromkeys(line for each in seen for line in each.lines))[:_MOST_LINES]
        maker: str = case.vendor or next(
            (each for each, files in _FILES.items() if re.search(files, lines[0].text)), ""
        )
        if evidence.matters(case, maker):
            values = {key: value for each in reversed(seen) for key, value in each.values.items()}
            cause = Cause(
                id=name,
                certainty=case.certainty,
                message=case.message.format_map(values),
                fix=case.fix.format_map(values),
                source=case.source,
                evidence=sorted(lines, key=lambda line: line.line or 0),
            )
            yield Match(cause, case, maker)
            return


def _is_of_a_driver(sighting: Sighting, evidence: Evidence) -> bool:
    """The dynamic linker complains alike of every program's libraries."""
    row = evidence.post.row_numbered(sighting.lines[0].line)
    is_by_clinfo = row is not None and "clinfo" in row.heading
    return is_by_clinfo or bool(re.search(_OF_A_DRIVER, row.text if row else sighting.lines[0].text))


def next_steps(evidence: Evidence) -> list[str]:
    """Those that suit the machine, and whose output the post does not have yet."""
    return [
        step.run
        for step in steps()
        if all(map(evidence.find, step.needs))
        and not any(map(evidence.find, step.unless))
        and not (step.ran and any(evidence.post.outputs_of(step.ran)))
    ][:_MOST_STEPS]
