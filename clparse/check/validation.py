"""Reports what a device's validation checks found: a finding for each defect, worst first, with advice that fits."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from clparse.check.rules import diagnosis
from clparse.model import Validation
from clparse.model.defects import Defect, Grade, worst_first
from clparse.model.facts import DeviceFacts
from clparse.model.findings import Finding, at_its_errors, not_tested
from clparse.model.hardware.capabilities import builds_kernels

_RULES: dict[Grade, str] = {
    "ordinary": "validation-failed",
    "edge": "validation-edge",
    "not-demanded": "validation-not-demanded",
}
_WAYS_ROUND = {
    "struct-arguments": "Pass a pointer, and copy the struct yourself.",
    "private-initialiser": "Initialise every element yourself.",
    "arguments of a waiting launch": "Give each launch that may have to wait a kernel object of its own.",
    "relaxed-math-linked": "Give the option only to the compiler, or build in one step with clBuildProgram.",
    "profiling": "Time kernels with the host's clock.",
    "printf": "Print vectors lane by lane, and do not rely on printf's output here.",
    "dimension out of range": "Pass only dimensions below get_work_dim().",
    "duplicate definitions": "Do not count on this linker to find a function that is defined twice.",
    "blank-source": "Do not build a source that has no code.",
    "convert_*_sat": "Replace NaN before you convert, if your data can hold one.",
    "lgamma_r": "Work out the sign from the argument yourself.",
    "relaxed accuracy": "Build without -cl-fast-relaxed-math where accuracy matters.",
}


def validation_findings(device: DeviceFacts) -> Iterator[Finding]:
    """Yield a finding for each defect of each check, and for each check that a limit stopped."""
    defects: list[tuple[Defect, str]] = []
    for name, outcome in device.validation.items():
        if outcome.limit:
            message = not_tested(name, outcome)
            yield diagnosis("check-unconfirmed", message, kind="unknown", item=name)
        elif outcome.has_failed and outcome.program:
            yield _user_kernel_finding(name, outcome)
        # Where no kernel builds, that one finding stands for all of clparse's checks.
        elif outcome.has_failed and builds_kernels(device) is not False:
            if outcome.defects:
                from clparse.live.checks.demands import with_demand  # only a live report has defects

                defects += [(with_demand(name, defect), name) for defect in outcome.defects]
            else:
                yield diagnosis("validation-failed", f"{name}: {outcome.status}: {outcome.detail}", item=name)
    defects.sort(key=lambda each: worst_first(each[0]))
    features: dict[str, dict[str, None]] = {}
    for defect, _ in defects:
        features.setdefault(defect.identity, {})[defect.feature] = None
    for defect, name in defects:
        # The worst finding of a defect names its other features, for the formats that show no details.
        _, *others = features.pop(defect.identity, [defect.feature])
        yield _defect_finding(name, defect, others)


def _user_kernel_finding(name: str, outcome: Validation) -> Finding:
    found = replace(
        diagnosis("validation-failed", f"{name}: {outcome.status}: {outcome.detail}", item=name),
        why="One of your own kernels does not build, fit or run on this device. The fault may be its own.",
        advice="Run it on another driver, or `clparse diff` against a snapshot in which it passed.",
        source=None,
    )
    return at_its_errors(found, outcome)


def _defect_finding(name: str, defect: Defect, other_features: list[str]) -> Finding:
    status = defect.kind if defect.kind in ("crash", "timeout") else "fail"
    heading = {"ordinary": status, "edge": "wrong in an edge case", "not-demanded": "not demanded"}
    message = f"{name}: {heading[defect.grade]}: {defect.example}"
    if len(defect.cases) > 1:
        message += f"; {len(defect.cases)} overloads of {defect.feature} fail"
    if other_features:
        message += f"; also in {', '.join(other_features)}"
    found = diagnosis(_RULES[defect.grade], message, item=name, advice=_advice(name, defect), defect=defect.identity)
    if not defect.demanded_by:
        return found
    demand = "Not demanded:" if defect.grade == "not-demanded" else "Demanded by"
    return replace(found, why=f"{demand} {defect.demanded_by}. The Khronos conformance suite {defect.cts}.")


def _advice(name: str, defect: Defect) -> str:
    from clparse.live.checks.catalogue import CHECKS  # only a live report has defects

    wanted = shlex.quote(defect.cases[0] if defect.cases else name)
    command = f"`clparse live --only {wanted} --reproducers FOLDER` writes a C program that shows it"
    if defect.grade == "not-demanded" or (name in CHECKS and not CHECKS[name].has_reproducer):
        return _workaround(defect)
    return f"{_workaround(defect)} {command}, for the driver's vendor."


def _workaround(defect: Defect) -> str:
    """Say what a user of this driver can do until it is mended."""
    is_known = defect.feature in _WAYS_ROUND and (defect.kind == "result" or not defect.cases)
    # The note on conversions is about NaN, which is no ordinary input.
    if is_known and not (defect.cases and defect.grade == "ordinary"):
        return _WAYS_ROUND[defect.feature]
    if defect.grade == "edge":
        return "If your kernels meet such values, test for them before the call."
    if defect.is_only_in_vectors:
        return "Call the scalar form on each lane, since only vector forms are known to fail."
    if defect.kind == "timeout":
        return "If the machine was busy, try again with a larger --timeout."
    if defect.kind == "result":
        return "Do not use this feature on this driver: it gives wrong results with no error."
    return "Rewrite the code that uses this feature, or use another driver."
