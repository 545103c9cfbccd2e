"""Joins a post's failures and causes to the findings of its logs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from clparse.causes.chain import explain
from clparse.causes.chain.subjects import failures_of, is_idle
from clparse.causes.next_steps import next_steps
from clparse.causes.post import NO_ROW, Row
from clparse.causes.reading import Reading
from clparse.causes.system import Run, Trust
from clparse.check.rules import RULES, diagnosis
from clparse.model.facts import ReportFacts
from clparse.model.findings import Finding, Location, steps_as_advice


def _is_symptom(found: Finding) -> bool:
    return found.rule in RULES and RULES[found.rule].symptom


def _has_error(findings: Sequence[Finding]) -> bool:
    return any(_is_symptom(each) and each.severity == "error" for each in findings)


class Triage:
    """The causes of what a post shows, and the findings that only the text around its logs gives."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._system = reading, reading.system
        self.causes = [each.cause for each in explain(reading.system)]

    def is_cured(self, report: ReportFacts) -> bool:
        """Return True if a later run shows that this log's failure is over."""
        return any(run.report and run.report.source == report.source for run in self._system.cured)

    def with_the_post(self, findings: Sequence[Finding]) -> list[Finding]:
        """Return the logs' findings with those of the rest of the post, each symptom pointing at its cause."""
        found = list(findings)
        if not _has_error(found) and (run := next(self._printed_failures(), None)):
            found.append(
                diagnosis(run.outcome.value, f"{run.summary}: {run.row.text[:120]}", location=self._at(run.row))
            )
        found += self._unoffered_gpus()
        if cured := self._system.cured:
            found.append(
                diagnosis(
                    "failure-cured", "an earlier run failed, and a later one works", location=self._at(cured[0].row)
                )
            )
        if not _has_error(found):
            found += list(self._verdicts(found))[:1]
        found += [self._doubt(each.value, each.row) for each in self._system.doubts]
        return [self._with_its_cause(each) if _is_symptom(each) else each for each in found]

    def next_steps(self, findings: Sequence[Finding]) -> list[str]:
        """Return the commands to ask for, where there is a symptom and no cause."""
        return self._steps if any(map(_is_symptom, findings)) and not self.causes else []

    def _printed_failures(self) -> Iterator[Run]:
        """Yield the failures outside the logs. One vendor's tool fails on every other's machine, which is none."""
        system = self._system
        for run in system.failures:
            own = [gpu for gpu in system.gpus if gpu.vendor == run.vendor]
            is_void = run.vendor and (
                not any(run in failures_of(gpu, system) for gpu in own) if own else system.listings
            )
            if run.trust is Trust.PRINTED and not run.report and not is_void:
                yield run

    def _unoffered_gpus(self) -> Iterator[Finding]:
        if any(run.is_whole for run in self._system.listings):
            for gpu in self._system.gpus:
                if gpu.slots and not gpu.offers:
                    yield diagnosis("gpu-not-offered", f"no platform offers {gpu.name}", location=self._at(gpu.row))

    def _verdicts(self, found: Sequence[Finding]) -> Iterator[Finding]:
        """Yield what keeps a post without an error from a pass, the gravest first."""
        system, verdict = self._system, self._reading.doctor_verdict
        cause = next(iter(self.causes), None)
        place = cause and Location(file=system.file, line=cause.evidence[0].line)
        if cause and cause.certainty == "shown":
            yield diagnosis("setup-broken", cause.message, item=cause.id, location=place, why=None)
        if verdict == "fail" and not any(each.severity == "error" for each in found):
            yield diagnosis(
                "setup-broken",
                "doctor failed, and the pasted part does not show why",
                location=self._at(NO_ROW),
                why=None,
            )
        if cause:
            yield diagnosis("setup-in-doubt", cause.message, item=cause.id, location=place, why=None)
        if verdict == "inconclusive" and not any(is_idle(gpu, system) for gpu in system.gpus):
            yield self._doubt("doctor's verdict was inconclusive", NO_ROW)
        has_another = any(device.is_gpu for device in system.devices) and not system.is_examined
        for gpu in system.gpus:
            is_named = gpu.trust >= Trust.TOLD and not (gpu.is_integrated or system.is_examined) and system.devices
            is_surely_absent = is_named or (any(run.is_whole for run in system.listings) and gpu.slots)
            if is_idle(gpu, system) and (system.empty_platform(gpu.vendor) if has_another else is_surely_absent):
                yield self._doubt(f"{gpu.name} seems not to be used", gpu.row)
        for run in system.failures:
            if run.trust is Trust.TOLD:
                yield self._doubt(f"{run.summary}: {run.row.text[:120]}", run.row)
        if not self._shows_that_it_works() and not any(_is_symptom(each) or each.severity == "error" for each in found):
            yield self._doubt("nothing here shows that OpenCL works", NO_ROW)

    def _shows_that_it_works(self) -> bool:
        """Return True if OpenCL lists a device, or the text is a log or a listing with no trouble told beside it."""
        system, post = self._system, self._reading.post
        if system.listings or system.is_examined:
            return True
        is_troubled = any(
            row.is_prose or re.search(r"(?i)\berror\b(?! corr)|traceback", row.text)
            for row in post.rows_with("error", "traceback", "fail", "n't", "problem")
        )
        return system.has_logs and not is_troubled

    def _doubt(self, message: str, row: Row) -> Finding:
        return diagnosis("setup-in-doubt", message, location=self._at(row), why=None)

    def _with_its_cause(self, found: Finding) -> Finding:
        """Reword a symptom's reason and advice by what the post shows. Its own are a guess."""
        if self.causes:
            cause = self.causes[0]
            return replace(found, why=f"The cause: {cause.message}.", advice=cause.fix, source=cause.source)
        return (
            replace(found, advice=steps_as_advice(self._steps))
            if found.rule in ("no-platforms", "no-devices")
            else found
        )

    @cached_property
    def _steps(self) -> list[str]:
        return next_steps(self._system, self._reading.post)

    def _at(self, row: Row) -> Location:
        return Location(file=self._system.file, line=row.number or None)
