"""Joins a post's symptoms and causes to the findings of its logs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from clparse.causes.evidence import Evidence
from clparse.causes.ranking import matches, next_steps
from clparse.check.rules import RULES, diagnosis
from clparse.model import Remark
from clparse.model.findings import Finding, Location, steps_as_advice

# Findings that a cause explains. Their own advice is a guess, which the post may contradict.
_SYMPTOMS = {rule.id for rule in RULES.values() if rule.symptom}


class Triage:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self.causes = [match.cause for match in matches(evidence)]
        self._best = next(iter(self.causes), None)

    def with_the_post(self, findings: Sequence[Finding]) -> list[Finding]:
        """The logs' findings, with those that only the rest of the post shows."""
        found = list(findings)
        for symptom, sighting in self._evidence.symptoms:
            if not any(each.rule in _SYMPTOMS and each.severity == "error" for each in found):
                message = f"{symptom.message}: {sighting.lines[0].text[:120]}"
                found.append(diagnosis(symptom.rule, message, location=self._at(sighting.lines[0])))
        for card in self._evidence.gpus.unoffered_on_the_bus:
            found.append(diagnosis("gpu-not-offered", f"no platform offers {card.name}", location=self._at(card.line)))
        if not any(each.rule in _SYMPTOMS and each.severity == "error" for each in found):
            found += self._verdict_of_the_post()
        found += self._verdict_of_doctor(found)
        for doubt in self._evidence.doubts:
            found.append(diagnosis("setup-in-doubt", doubt.text, location=self._at(doubt), why=None))
        return [self._with_its_cause(each) if each.rule in _SYMPTOMS else each for each in found]

    def _verdict_of_the_post(self) -> Iterator[Finding]:
        if cause := self._best:
            rule = "setup-broken" if cause.certainty == "shown" else "setup-in-doubt"
            yield diagnosis(rule, cause.message, item=cause.id, location=self._at(cause.evidence[0]), why=None)
        elif card := self._evidence.gpus.idle(self._evidence.wanted):
            yield diagnosis(
                "setup-in-doubt", f"{card.name} seems not to be used", location=self._at(card.line), why=None
            )

    def _verdict_of_doctor(self, found: Sequence[Finding]) -> list[Finding]:
        """Keep the verdict that `doctor` printed, where the lines that led to it are missing."""
        verdict, place = self._evidence.doctor_verdict, Location(file=self._evidence.post.name)
        if verdict == "pass" or any(each.severity == "error" for each in found):
            return []
        if verdict == "fail":
            return [
                diagnosis("setup-broken", "doctor failed; its chain here does not show why", location=place, why=None)
            ]
        if any(each.rule == "setup-in-doubt" for each in found):
            return []
        return [diagnosis("setup-in-doubt", "doctor's output here shows no pass", location=place, why=None)]

    def _with_its_cause(self, found: Finding) -> Finding:
        if cause := self._best:
            return replace(found, why=f"The cause: {cause.message}.", advice=cause.fix, source=cause.source)
        is_open = found.rule in ("no-platforms", "no-devices")
        return replace(found, advice=steps_as_advice(self._steps)) if is_open else found

    def next_steps(self, findings: Sequence[Finding]) -> list[str]:
        is_broken = any(each.rule in _SYMPTOMS for each in findings)
        return self._steps if is_broken and not self.causes else []

    @cached_property
    def _steps(self) -> list[str]:
        return next_steps(self._evidence)

    def _at(self, line: Remark) -> Location:
        return Location(file=self._evidence.post.name, line=line.line)
