"""Finds why the drivers do not load, or a device is gone or builds no kernel, where a diff's new side shows it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from clparse.causes.catalogue import Stage
from clparse.causes.chain import Explanation, explain
from clparse.causes.extract.logs import device_of
from clparse.causes.post import NO_ROW
from clparse.causes.reading import read_around
from clparse.causes.system import Gpu, Outcome, Run, System
from clparse.diff.comparison import Comparison
from clparse.live.host import stopped
from clparse.model import Link, Remark
from clparse.model.facts import DeviceFacts, ReportFacts
from clparse.model.findings import Cause, Finding, Result
from clparse.model.hardware.drivers import is_driver_of
from clparse.parse.files import LogFile

_ENABLED_BY = {"rusticl": "RUSTICL_ENABLE", "Clover": "LP_CL"}
_HOW_DRIVERS_ARE_REGISTERED = "https://github.com/OCL-dev/ocl-icd"


def explain_losses(comparison: Comparison, result: Result, around: LogFile | None) -> Result:
    """Add to a comparison's result the causes of its losses. `around` is the file that holds the new log.

    A cause counts only if it explains a loss: the new side may have had other faults all along.
    """
    old, new = comparison.old, comparison.new
    lost = {comparison.label(slot): slot.device for slot in comparison.matching.only_old}
    devices = lost | {comparison.pair_label(pair): pair.new.device for pair in comparison.matching.pairs}
    found = explain(_with_losses(read_around([new], around).system, list(lost.values())))
    was_there = {remark.text for remark in old.remarks} | {link.text.partition("\n")[0] for link in old.links}
    found = [each for each in found if not was_there.issuperset(line.text for line in each.cause.evidence)]
    causes: dict[tuple[str, str], Cause] = {}

    def causes_of(finding: Finding, platform: str, device: DeviceFacts | None) -> Iterator[Cause]:
        if finding.rule == "loading-failed":
            said = {line for link in stopped(new.links) for line in link.text.split("\n")}
            yield from (each.cause for each in found if any(line.text in said for line in each.cause.evidence))
        if finding.rule == "device-removed":
            yield from _unregistered(platform, old, new)
            yield from _no_longer_enabled(platform, old, new)
        candidates = (each for each in found if _explains(each, finding, device_of(device).vendor if device else ""))
        yield from (each.cause for each in candidates if _may_be_of(each, platform, old, new))

    def explained(finding: Finding) -> Finding:
        device = devices.get(finding.device or "")
        platform = device.platform.name if device else ""
        if (cause := next(causes_of(finding, platform, device), None)) is None:
            return replace(finding, details=list(map(explained, finding.details)))
        causes[platform, cause.id] = cause
        reason = f"likely because {cause.message}" if cause.certainty == "likely" else cause.message
        message = f"{finding.message}: {reason}"
        return replace(finding, message=message, advice=cause.fix, source=cause.source)

    told = list(map(explained, result.findings))
    # That rule's own guess, a driver that is no longer installed, must not stand beside a known cause.
    reasons = {platform: f"The cause: {cause.message}." for (platform, _), cause in causes.items()}
    told = [replace(each, why=reasons[each.platform]) if each.platform in reasons else each for each in told]
    return replace(result, findings=told, causes=list({cause.id: cause for cause in causes.values()}.values()))


def _with_losses(system: System, lost: Sequence[DeviceFacts]) -> System:
    """Return the new side's system, told that it should have listed the lost devices."""
    for device in map(device_of, lost):
        gpu = Gpu.described(device.name, NO_ROW, vendor=device.vendor)
        is_known_gpu = device.is_gpu and bool(gpu.vendor)
        if is_known_gpu and not any(each.may_be(gpu) and not each.offers for each in system.gpus):
            system.gpus.append(gpu)
        system.runs.append(Run(Outcome.NO_DEVICE, NO_ROW, vendor=gpu.vendor if is_known_gpu else ""))
    return system


def _explains(found: Explanation, finding: Finding, vendor: str) -> bool:
    """Return True if a cause fits a finding. What stops work can also hide a device, but not the reverse."""
    case, gpu = found.fault.case, found.fault.gpu
    stops_work = case.fatal or case.stage is Stage.JOB
    is_of_its_kind = finding.rule == "device-removed" or (finding.rule == "kernel-build-failed" and stops_work)
    return (
        is_of_its_kind
        and bool(found.cause.evidence)
        and (gpu.vendor in ("", vendor) or (stops_work and not case.vendor))
    )


def _may_be_of(found: Explanation, platform: str, old: ReportFacts, new: ReportFacts) -> bool:
    """Return False where `doctor` found the fault in a driver that does not offer this platform, and never did."""
    line = found.cause.evidence[0].text
    blamed = [link for link in new.links if link.step in ("driver", "variable", "cache") and link.text.startswith(line)]
    offering = [*_drivers_of(platform, old), *_drivers_of(platform, new)]
    return not blamed or any(
        link.subject == each.subject or link.path == each.path for link in blamed for each in offering
    )


def _drivers_of(platform: str, report: ReportFacts) -> list[Link]:
    return [link for link in report.links if link.step == "driver" and platform in (link.platforms or ())]


def _unregistered(platform: str, old: ReportFacts, new: ReportFacts) -> Iterator[Cause]:
    """Yield a cause if the platform's driver was registered, and nothing that is registered now can be it."""
    before, now = _drivers_of(platform, old), [link for link in new.links if link.step == "driver"]
    folders = [next((link for link in side.links if link.subject == "folder"), None) for side in (old, new)]
    if not (before and folders[0] and folders[1]) or any(_may_replace(link, before, platform) for link in now):
        return
    gone = before[0]
    if gone.subject.startswith("OCL_ICD_FILENAMES"):
        message, fix = f"OCL_ICD_FILENAMES no longer names {gone.path}", "Put it back, or register it by an .icd file."
    elif folders[0].path != folders[1].path:
        message = f"the loader now looks in {folders[1].path}, and no longer reads {gone.subject}"
        fix = "Set OCL_ICD_VENDORS and OPENCL_VENDOR_PATH as they were, or register the driver in the new place."
    else:
        message = f"{gone.subject}, which registered {platform}, was removed"
        fix = f"Install the driver's package again. If {gone.path} is still there, write its name into that file."
    evidence = [Remark(text=f"before: {gone.text.splitlines()[0]}"), Remark(text=f"now: {folders[1].text}")]
    source = _HOW_DRIVERS_ARE_REGISTERED
    yield Cause(id="icd-missing", certainty="shown", message=message, fix=fix, source=source, evidence=evidence)


def _no_longer_enabled(platform: str, old: ReportFacts, new: ReportFacts) -> Iterator[Cause]:
    """Yield a cause if the variable is gone without which Mesa offers no device."""
    variable = _ENABLED_BY.get(platform, "")
    is_there = any(each.name == platform for each in new.platforms)
    if new.is_live and is_there and (was := old.variables.get(variable)) and variable not in new.variables:
        yield Cause(
            id="device-hidden",
            certainty="likely",
            message=f"{variable} is no longer set",
            fix=f"Set {variable}={was} again.",
            source="https://docs.mesa3d.org/envvars.html",
            evidence=[Remark(text=f"before: {variable}={was}"), Remark(text=f"now: {variable} is unset")],
        )


def _may_replace(link: Link, drivers: Sequence[Link], platform: str) -> bool:
    """Return True if a link may be one of the drivers. An upgrade may rename both the .icd file and the library."""
    is_alike = any(link.subject == each.subject or _stem(link) == _stem(each) for each in drivers)
    is_unreadable = link.path is None
    return is_alike or is_unreadable or platform in (link.platforms or ()) or is_driver_of(link.path or "", platform)


def _stem(driver: Link) -> str:
    return PurePosixPath(driver.path or "").name.partition(".")[0]
