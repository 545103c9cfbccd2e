"""Compares what the validation checks found on a device, before and after."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clparse.diff.rules import finding
from clparse.model import Validation
from clparse.model.defects import Defect, worst_first
from clparse.model.facts import DeviceFacts
from clparse.model.findings import Finding, Kind, not_tested
from clparse.model.hardware.capabilities import builds_kernels

_MOST_NAMED = 3
_MILD_GRADES = {"edge": "only in edge cases", "not-demanded": "in behaviour that is not demanded"}


def validation_findings(old: DeviceFacts, new: DeviceFacts) -> list[Finding]:
    """Compare clparse's own checks, and return the findings with the worst defect first."""
    if not old.validation:
        return []
    findings = [
        found
        for name, after in new.validation.items()
        # Without a compiler every check fails, which is no news of those that the baseline lacks.
        if not after.program and (name in old.validation or builds_kernels(new) is not False)
        for found in check_findings(name, old.validation.get(name), after)
    ]
    defects = sorted((each for outcome in new.validation.values() for each in outcome.defects or ()), key=worst_first)
    order = [defect.identity for defect in defects]
    return sorted(findings, key=lambda found: order.index(found.defect) if found.defect else len(order))


def check_findings(name: str, before: Validation | None, after: Validation) -> Iterator[Finding]:
    """Yield what changed in one check, or in one of the user's files."""
    if after.limit:
        yield stopped_by_a_limit(name, after)
    elif before and not before.limit:
        # A device may have none of the chosen built-ins, which says nothing of the rest of the check.
        if (before.selected, after.selected) not in (([], None), (None, [])):
            yield from _CheckComparison(name, *_on_common_cases(before, after)).findings()
    elif after.has_failed:
        message = f"validation {name}: {after.status} ({after.detail}); the old report has no result of it"
        yield finding("value-changed", "change", message, item=name, new=after.status)


def stopped_by_a_limit(name: str, outcome: Validation) -> Finding:
    """Return the finding for a check that the user's own limit may have stopped."""
    message = not_tested(name, outcome)
    return finding("check-unconfirmed", "unknown", message, item=name, new=outcome.status)


def _on_common_cases(before: Validation, after: Validation) -> tuple[Validation, Validation]:
    """Allow for a side that ran only some built-ins: of the others it says nothing."""
    if after.selected and (before.status == "pass" or before.failures):
        chosen = set(after.selected)
        failures = {case: text for case, text in (before.failures or {}).items() if case in chosen}
        status = after.status if failures and after.failures else "fail" if failures else "pass"
        untested = [case for case in before.untested or () if case in chosen]
        before = replace(before, status=status, failures=failures or None, untested=untested or None)
    if before.selected is not None:
        others = [case for case in (*(after.failures or ()), *(after.untested or ())) if case not in before.selected]
        before = replace(before, untested=[*(before.untested or ()), *others] or None)
    return before, after


class _CheckComparison:
    def __init__(self, name: str, before: Validation, after: Validation) -> None:
        self._name, self._before, self._after = name, before, after
        self._title = name if after.program else f"validation {name}"
        self._change = f"{before.status} -> {after.status}"

    def findings(self) -> list[Finding]:
        before, after = self._before, self._after
        if self._is_told_by_case() and (found := list(self._cases())):
            return found
        if before.has_failed and not before.broken and after.broken and not after.failures:
            return self._regressions("now wrong on ordinary inputs too", only_ordinary=True)
        if after.status == before.status:
            return list(self._language_standards())
        change = f"{self._change} ({after.detail})" if after.detail else self._change
        if not (before.advertised or after.advertised):
            return [self._finding("value-changed", "change", f"{change}; the feature is not advertised")]
        if self._is_told_by_case():
            return [self._finding("value-changed", "change", change)]
        if after.has_failed and not after.failures and self._may_be_old():
            return [self._finding("value-unknown", "unknown", f"{change}; no case that passed is known to fail")]
        if before.status == "pass" or (before.failures and after.has_failed):
            return self._regressions(self._change) or [self._finding("validation-regressed", "regression", change)]
        if after.status == "pass":
            return [self._finding("validation-fixed", "improvement", change)]
        return [self._finding("value-changed", "change", change)]

    def _finding(self, rule: str, kind: Kind, text: str) -> Finding:
        message = f"{self._title}: {text}"
        return finding(rule, kind, message, item=self._name, old=self._before.status, new=self._after.status)

    def _regressions(self, heading: str, only_ordinary: bool = False) -> list[Finding]:
        """Return a regression for each defect that the check has now."""
        defects = [each for each in self._after.defects or () if each.grade == "ordinary" or not only_ordinary]
        return [self._regression(heading, defect, defect.example, len(defect.cases)) for defect in defects]

    def _regression(self, heading: str, defect: Defect, example: str, cases: int) -> Finding:
        """Return the regression for a defect. Only one on ordinary inputs is an error."""
        if defect.grade != "ordinary":
            heading += f", {_MILD_GRADES[defect.grade]}"
        if cases > 1:
            example += f"; {cases} overloads of {defect.feature}"
        found = self._finding("validation-regressed", "regression", f"{heading}: {example}")
        severity = found.severity if defect.grade == "ordinary" else "warning"
        return replace(found, severity=severity, defect=defect.identity)

    def _is_told_by_case(self) -> bool:
        """Return True if both sides say which cases passed, and the statuses alone would mislead."""
        before, after = self._before, self._after
        if after.failures:
            return bool(before.failures or before.untested)
        return after.status == "pass" and bool(after.untested) and (before.status == "pass" or bool(before.failures))

    def _may_be_old(self) -> bool:
        """Return True if a fault that no case shows is a lack of time, or may lie in cases that never passed."""
        before, after = self._before, self._after
        return bool(before.untested or (after.untested and (before.failures or after.status == "timeout")))

    def _cases(self) -> Iterator[Finding]:
        """Compare case by case, so that an old failure hides no new one, and a wrong edge no wrong function."""
        before, after = self._before, self._after
        was, now = before.failures or {}, after.failures or {}
        unreached, skipped = before.untested or [], after.untested or []
        had, has = {*was, *unreached}, {*now, *skipped}
        broken = {case: text for case, text in now.items() if case not in had}
        yield from self._by_defect("newly failing", broken)
        worse = _cases_graded(before, ordinary=False) & _cases_graded(after, ordinary=True)
        yield from self._by_defect("now wrong on ordinary inputs too", {c: now[c] for c in now if c in worse})
        if fixed := [case for case in was if case not in has]:
            yield self._finding("validation-fixed", "improvement", f"now passing: {_some(fixed)}")
        if first_seen := [now[case] for case in unreached if case in now]:
            yield self._finding("value-changed", "change", f"failing, and not reached before: {_some(first_seen)}")
        if not broken and (lost := [case for case in skipped if case not in had]):
            yield self._finding("value-unknown", "unknown", f"passed before, and now not reached: {_some(lost)}")

    def _by_defect(self, heading: str, failures: dict[str, str]) -> Iterator[Finding]:
        if failures and not self._after.defects:
            yield self._finding("validation-regressed", "regression", f"{heading}: {_some([*failures.values()])}")
        for defect in self._after.defects or ():
            if cases := [case for case in defect.cases if case in failures]:
                yield self._regression(heading, defect, failures[cases[0]], len(cases))

    def _language_standards(self) -> Iterator[Finding]:
        """Compare the values of -cl-std. Where a query promised one, its loss is a regression of that query."""
        had, has = self._before.standards, self._after.standards
        if had is None or has is None or had == has:
            return
        if lost := [standard for standard in had if standard not in has]:
            message = f"the compiler no longer takes {' or '.join(f'-cl-std={each}' for each in lost)}"
            yield finding("cl-std-lost", "change", message, item=self._name, old=had, new=has)
        else:
            message = f"the compiler's -cl-std values: {', '.join(had)} -> {', '.join(has)}"
            yield finding("value-changed", "change", message, item=self._name, old=had, new=has)


def _cases_graded(outcome: Validation, ordinary: bool) -> set[str]:
    """Return the failing cases that are wrong on ordinary inputs, or else those that are not."""
    return {case for each in outcome.defects or () if (each.grade == "ordinary") == ordinary for case in each.cases}


def _some(texts: Sequence[str]) -> str:
    named = "; ".join(texts[:_MOST_NAMED])
    return named if len(texts) <= _MOST_NAMED else f"{named}; and {len(texts) - _MOST_NAMED} more"
