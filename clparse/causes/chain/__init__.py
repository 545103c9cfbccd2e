"""Walks each GPU's chain from the platform to the job. The first broken link is the cause."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clparse.causes.advice import ADVICE
from clparse.causes.catalogue import Stage, Strength
from clparse.causes.chain import access, drivers, job, kernel, platform, releases, variables
from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.chain.proofs import is_overruled
from clparse.causes.chain.subjects import subjects_of
from clparse.causes.system import Gpu, System
from clparse.model.findings import Cause

# Each yields what is wrong in one link, for a GPU that is missed.
_LINK_CHECKS = (
    platform.faults,
    kernel.faults,
    access.faults,
    drivers.registration_faults,
    drivers.library_faults,
    releases.faults,
    variables.faults,
)
_MOST_LINES = 4


class Explanation(NamedTuple):
    """A cause, with the fault that it was made from."""

    cause: Cause
    fault: Fault


def explain(system: System) -> list[Explanation]:
    """Return the causes that the system shows, one for each id, with the best first."""
    subjects = subjects_of(system)
    faults = list(_machine_faults(system, subjects))
    by_subject = [list(_gpu_faults(subject)) for subject in subjects]
    for subject, own in zip(subjects, by_subject, strict=True):
        # What is wrong with one card may not be why its vendor's other card is missing too.
        has_sound_peer = any(
            not found and other.gpu.vendor == subject.gpu.vendor and other.is_missed and not other.gpu.is_integrated
            for other, found in zip(subjects, by_subject, strict=True)
        )
        faults += [each.as_a_guess() if has_sound_peer and each.strength is Strength.INFERRED else each for each in own]
    best: dict[str, Fault] = {}
    for fault in _ranked(faults):
        best.setdefault(fault.case.cause, fault)
    return [Explanation(_cause(fault, system), fault) for fault in best.values()]


def _gpu_faults(subject: Subject) -> Iterator[Fault]:
    """Yield what keeps one GPU from being listed. Without a failure, only what a line shows counts."""
    system, gpu = subject.system, subject.gpu
    found = [fault for check in _LINK_CHECKS for fault in check(subject)]
    for match in system.messages:
        pci_id = match.values.get("id", "").lower()
        is_its_own = match.vendor in ("", gpu.vendor) and (not (pci_id and gpu.pci_id) or pci_id == gpu.pci_id)
        is_harmless = (
            gpu.module.value == match.case.harmless_with_module
            if gpu.module
            else system.modules[match.case.harmless_with_module].value
        )
        if is_its_own and not is_harmless and not match.case.fatal and match.case.stage is not Stage.JOB:
            found.insert(0, Fault(match.case, match.rows, match.values, gpu, match.case.strength))
    is_rocm_down = any(run.vendor == "AMD" for run in subject.printed_failures)
    for fault in found:
        # WSL has no kernel module or device node of the GPU's.
        is_absent_link = Stage.MODULE <= fault.stage <= Stage.START and system.within["wsl"]
        # Where ROCm itself does not start, the break is not in OpenCL's own files.
        is_past_the_break = fault.stage in (Stage.REGISTRATION, Stage.LIBRARY) and is_rocm_down and not gpu.agents
        is_likely = subject.is_missed and not is_past_the_break
        if (is_likely or fault.is_shown) and not is_absent_link and not is_overruled(fault, subject):
            yield fault


def _machine_faults(system: System, subjects: list[Subject]) -> Iterator[Fault]:
    """Yield what counts whether or not a GPU is listed: fatal messages, broken drivers, and what stops a job."""
    missed = [each.gpu for each in subjects if each.is_missed]

    def gpu_of(vendor: str) -> Gpu:
        return next((gpu for gpu in (*missed, *system.gpus) if vendor in ("", gpu.vendor)), Gpu(vendor, "the GPU"))

    for match in system.messages:
        case = match.case
        is_about_another = match.vendor and missed and all(gpu.vendor not in ("", match.vendor) for gpu in missed)
        stops_a_job = case.stage is Stage.JOB and (case.certainty == "shown" or system.failures)
        if case.fatal or (stops_a_job and not is_about_another):
            yield Fault(case, match.rows, match.values, gpu_of(match.vendor), case.strength)
    whole = Subject(system, gpu_of(""), system.failures, is_missed=bool(missed))
    yield from drivers.examined_faults(whole)
    yield from job.faults(whole)


def _ranked(faults: list[Fault]) -> list[Fault]:
    """Return the firmest faults, in the order of the chain. A guess is named alone, and only if nothing else is."""
    last_consequence = max((each.stage for each in faults if each.strength is Strength.CONSEQUENCE), default=0)
    inferred = [each for each in faults if each.strength is Strength.INFERRED]
    firm = [each for each in faults if each.is_shown] + [each for each in inferred if each.stage <= last_consequence]
    # A module that is not loaded may follow from a GPU that did not start, so those two links rank as one.
    ranked = sorted(firm or inferred or faults, key=lambda each: (_position(each), each.strength, each.stage))
    if not (firm or inferred):
        return ranked[:1]
    # Past a GPU's first broken link, only what a line shows is worth telling.
    first = {each.gpu: each for each in reversed(ranked)}
    return [each for each in ranked if each is first[each.gpu] or each.strength is Strength.SHOWN or each.case.fatal]


def _position(fault: Fault) -> Stage:
    return Stage.MODULE if fault.stage is Stage.START else fault.stage


def _cause(fault: Fault, system: System) -> Cause:
    case, gpu = fault.case, fault.gpu
    advice = {name: ADVICE[name](system, gpu) for name in re.findall(r"\{(\w+)\}", case.fix) if name in ADVICE}
    values = {"gpu": gpu.name, **fault.values, **advice}
    rows = list(dict.fromkeys(row for row in fault.rows if row.text))[:_MOST_LINES]
    return Cause(
        id=case.cause,
        certainty="shown" if fault.is_shown else "likely",
        message=case.message.format_map(values),
        fix=case.fix.format_map(values).strip(),
        source=values.get("source", case.source),
        evidence=list(dict.fromkeys(row.quoted() for row in sorted(rows, key=lambda row: row.number))),
    )
