"""Compares the user's own kernels, and blames the driver only for what differs under the same source and options."""

from collections.abc import Iterator
from dataclasses import replace

from clparse.diff.rules import finding
from clparse.diff.tolerances import Tolerances
from clparse.diff.validation import check_findings, stopped_by_a_limit
from clparse.model import Validation
from clparse.model.facts import DeviceFacts
from clparse.model.findings import Finding, at_its_errors
from clparse.model.programs import BUILD, LIMITS, KernelUse, Output, Program
from clparse.model.properties.values import format_size

_WHY = "Your own code worked on the old driver. Its source and options are the same."


def own_kernel_findings(old: DeviceFacts | None, new: DeviceFacts, tolerances: Tolerances) -> Iterator[Finding]:
    """Compare each kernel that either side has. One that was not built and run now never passes in silence."""
    had = {name: each for name, each in old.validation.items() if each.program} if old else {}
    has = {name: each for name, each in new.validation.items() if each.program}
    for name, after in has.items():
        before = had.get(name)
        if after.limit:
            found = [stopped_by_a_limit(name, after)]
        elif before and before.program and after.program and not before.limit:
            found = _FileComparison(name, before, after, before.program, after.program, tolerances).findings()
        elif after.status == "pass":
            found = [_note(name, "it passes; the old report has no result of it to compare with")]
        else:
            message = f"{name}: {after.detail}; the old report has no result of it"
            found = [finding("kernel-unconfirmed", "unknown", message, item=name, new=after.status)]
        yield from (at_its_errors(each, after) for each in found)
    yield from (not_run(name) for name in had if name not in has)


def not_run(name: str) -> Finding:
    """Return the finding for a kernel that the baseline holds or the policy names, and the new side lacks."""
    return finding(
        "kernel-unconfirmed", "unknown", f"{name}: it was not run; name it with --kernel or in the policy", item=name
    )


def _note(name: str, text: str) -> Finding:
    return finding("value-changed", "change", f"{name}: {text}", item=name)


class _FileComparison:
    def __init__(
        self, name: str, before: Validation, after: Validation, old: Program, new: Program, tolerances: Tolerances
    ) -> None:
        self._name, self._before, self._after = name, before, after
        self._old, self._new, self._tolerances = old, new, tolerances

    def findings(self) -> list[Finding]:
        name, old, new = self._name, self._old, self._new
        outcomes = [*self._outcomes(), *self._results(), *self._missing_runs()]
        is_worse = any(each.kind in ("regression", "unknown") for each in (*outcomes, *self._new_runs()))
        still_failing = []
        if self._after.status != "pass" and not is_worse:
            message = f"{name}: {self._after.detail}; it failed in the old report too"
            still_failing = [finding("kernel-still-failing", "change", message, item=name, new=self._after.status)]
        edits = ["its source"] if old.source != new.source else []
        if not old.has_the_options_of(new):
            edits.append(f"its options ({old.options!r} -> {new.options!r})")
        if not edits:
            outcomes = [self._unless_a_header_changed(each) for each in outcomes]
            return [*outcomes, *still_failing, *self._resources(), *self._new_runs()]
        edited = f"{' and '.join(edits)} changed since the old report"
        doubts = [
            finding("kernel-unconfirmed", "unknown", f"{each.message}; but {edited}", item=name)
            for each in (*outcomes, *self._new_runs())
            if each.kind in ("regression", "unknown")
        ]
        return doubts or still_failing or [_note(name, f"{edited}; its status is {self._after.status}")]

    def _unless_a_header_changed(self, found: Finding) -> Finding:
        """Turn a regression into a doubt if the source's digest may lack a header."""
        if found.kind != "regression" or not self._new.unfollowed:
            return found
        doubt = f"the file behind `#include {self._new.unfollowed}` is not known, and may have changed"
        return finding("kernel-unconfirmed", "unknown", f"{found.message}; but {doubt}", item=self._name)

    def _outcomes(self) -> Iterator[Finding]:
        """Compare the outcomes of the cases that both sides have."""
        common = {BUILD, LIMITS, *(self._before.untested or ()), *self._old.runs}
        common &= {BUILD, LIMITS, *(self._after.untested or ()), *self._new.runs}
        for each in check_findings(self._name, _narrowed(self._before, common), _narrowed(self._after, common)):
            yield replace(each, why=_WHY) if each.kind == "regression" else each

    def _missing_runs(self) -> Iterator[Finding]:
        """Yield a doubt for each run of the baseline that was not asked for now."""
        for run in self._old.runs:
            if run not in self._new.runs and run not in (self._after.untested or ()):
                message = f"{self._name}: the old report's run {run} was not made, so its results are not compared"
                yield finding("kernel-unconfirmed", "unknown", message, item=self._name)

    def _new_runs(self) -> Iterator[Finding]:
        for run in self._new.runs:
            if run in self._old.runs or run in (self._before.untested or ()):
                continue
            if failure := (self._after.failures or {}).get(run):
                message = f"{self._name}: {failure}; the old report does not have this run"
                yield finding("kernel-unconfirmed", "unknown", message, item=self._name)
            else:
                yield _note(
                    self._name, f"{run}: the old report does not have this run, so its results are not compared"
                )

    def _results(self) -> Iterator[Finding]:
        for run, outputs in self._new.runs.items():
            for before, after in zip(self._old.runs.get(run, ()), outputs, strict=False):
                if not (how := how_outputs_differ(before, after)):
                    continue
                message = f"{self._name}: {run}: other results in argument {after.argument}: {how}"
                if doubt := _doubt(before, after):
                    yield finding("kernel-unconfirmed", "unknown", f"{message}; but {doubt}", item=self._name)
                else:
                    yield finding("kernel-results-changed", "regression", message, item=self._name)

    def _resources(self) -> Iterator[Finding]:
        """Yield each kernel that needs more than before.

        What an empty kernel shows too is left out: that is the device's change, or the driver's way of counting.
        """
        old, new = self._old, self._new
        for kernel, after in new.kernels.items():
            if (before := old.kernels.get(kernel)) and old.empty and new.empty:
                for message, was, now in self._worse(before, old.empty, after, new.empty):
                    text = f"{self._name}: {kernel}: {message}"
                    yield finding("kernel-resources-worse", "change", text, item=self._name, old=was, new=now)

    def _worse(
        self, before: KernelUse, old_empty: KernelUse, after: KernelUse, new_empty: KernelUse
    ) -> Iterator[tuple[str, int, int]]:
        was, now = before.work_group_size, after.work_group_size
        if now < min(was, new_empty.work_group_size):
            yield f"its largest work-group fell from {was} to {now}", was, now
        for what, was, now, more_overhead in (
            ("local", before.local_memory, after.local_memory, new_empty.local_memory - old_empty.local_memory),
            (
                "private",
                before.private_memory,
                after.private_memory,
                new_empty.private_memory - old_empty.private_memory,
            ),
        ):
            if (now - was - max(more_overhead, 0)) * 100 > was * self._tolerances.sizes:
                yield f"its {what} memory rose from {format_size(was)} to {format_size(now)}", was, now


def _narrowed(outcome: Validation, cases: set[str]) -> Validation:
    if not outcome.failures:
        return outcome
    failures = {case: detail for case, detail in outcome.failures.items() if case in cases}
    return (
        replace(outcome, failures=failures) if failures else replace(outcome, status="pass", detail="", failures=None)
    )


def _doubt(before: Output, after: Output) -> str | None:
    """Say why a sound driver may give these other results, or return None."""
    if not before.repeats:
        return "they also differed from launch to launch on the old driver"
    if before.sorted and after.sorted:
        if not how_outputs_differ(before.sorted, after.sorted):
            return "they are the same values in another order, and the order of atomics is the driver's choice"
        if not after.repeats:
            return "they now differ from launch to launch, and the order of atomics is the driver's choice"
    return None


def how_outputs_differ(before: Output, after: Output) -> str | None:
    """Say how two runs' buffers differ, or return None if they agree within the tolerance."""
    if before.digest == after.digest:
        return None
    if before.special != after.special:
        return "its infinities and NaNs differ"
    if not after.tolerance:
        return "they must be exactly the same"
    stretches = zip(before.sums, after.sums, before.scales, after.scales, strict=False)
    errors = [abs(now - was) / max(*scales, 5e-324) for was, now, *scales in stretches]
    if not (off := [error for error in errors if error > after.tolerance]):
        return None
    return f"{len(off)} of its {len(errors)} parts are off; some by {max(off):.2g} or more, limit {after.tolerance:g}"
