"""Drivers that a live report may lack only because it was made under another ICD loader than the old one."""

import os
from collections.abc import Container, Sequence

from clparse.diff.pairing import Basis, Matching
from clparse.model import Link
from clparse.model.facts import Known, PlatformFacts, ReportFacts
from clparse.model.hardware.drivers import has_one_installation, is_driver_of
from clparse.model.hardware.identity import runtime
from clparse.model.properties.values import dotted


def out_of_sight(old: ReportFacts, new: ReportFacts) -> dict[PlatformFacts, str]:
    """Return the old platforms that the new run's loader may not see, each with the reason.

    Loaders look for drivers in different places, so only the old loader can show a loss.
    """
    if not isinstance(new.platform_list(), Known):
        return {}
    candidates, reasons = _candidate_loaders(old, new), {}
    for platform in (each for each in old.platforms if each.name):
        namesakes = [_version(each) for each in new.platforms if runtime(each) == runtime(platform)]
        if namesakes and (_version(platform) in ("", *namesakes) or has_one_installation(platform.name)):
            continue
        if path := next((each.path for each in candidates if _still_offers(each, platform, bool(namesakes))), None):
            reasons[platform] = f"{path} still offers its driver, and live mode ran under another loader"
        elif not candidates and _may_be_elsewhere(platform, namesakes, old, new):
            reasons[platform] = f"the old report's loader was {_described(old)}, and this is {_described(new)}"
    return reasons


def within_sight(matching: Matching, unseen: Container[PlatformFacts]) -> Matching:
    """Undo the pairs whose old device is out of sight, unless the user made them.

    The same chip under another driver must not stand in for one that may still be there.
    """
    parted = [pair for pair in matching.pairs if pair.old.device.platform in unseen and pair.by is not Basis.HAND]
    return Matching(
        [pair for pair in matching.pairs if pair not in parted],
        [*matching.only_old, *(pair.old for pair in parted)],
        [*matching.only_new, *(pair.new for pair in parted)],
    )


def _version(platform: PlatformFacts) -> str:
    return platform.text("CL_PLATFORM_VERSION")


def _still_offers(link: Link, platform: PlatformFacts, has_namesake: bool) -> bool:
    """Return True if a loader offers the platform. A namesake is a second installation of its driver."""
    return (
        _version(platform) in (link.versions or ()) if has_namesake else bool((link.platforms or {}).get(platform.name))
    )


def _may_be_elsewhere(platform: PlatformFacts, namesakes: Sequence[str], old: ReportFacts, new: ReportFacts) -> bool:
    """Return True if the old loader is not here, and this driver is neither its upgrade nor broken."""
    is_upgraded = any(dotted(version) >= dotted(_version(platform)) for version in namesakes)
    failing = (link for link in new.links if link.step == "driver" and link.status in ("fault", "warning"))
    # An .icd file that cannot be read has only its own name to go by.
    is_broken = any(is_driver_of(link.path or link.subject, platform.name) for link in failing)
    is_another = _is_another_installation(old, new) or (old.loader and not _follows(new.loader, old.loader))
    return bool(is_another) and not (is_upgraded or is_broken)


def _candidate_loaders(old: ReportFacts, new: ReportFacts) -> Sequence[Link]:
    """Return the links of the new side that may be the old loader: by its file, its release or a later one."""
    if any(link.subject == "pyopencl" for link in old.links):
        # pyopencl's ocl-icd reads OCL_ICD_FILENAMES, and the same files as any other.
        reads_alike = _name(new.loader) == _name(old.loader)
        return [link for link in new.links if not (reads_alike and link.subject.endswith(".icd"))]
    loaders = [link for link in new.links if link.step == "loader" and link.subject != "folder" and link.path]
    file = _path(old, "library")
    if by_file := [link for link in loaders if os.path.expanduser(link.path or "") == file]:
        return by_file
    if _is_another_installation(old, new):
        return []
    by_release = [link for link in loaders if not old.loader or link.release == old.loader]
    return by_release or [link for link in loaders if _follows(link.release or "", old.loader)]


def _is_another_installation(old: ReportFacts, new: ReportFacts) -> bool:
    """Return True if both the loader's file and the folder that it reads differ, as in two conda environments."""
    paths = [(_path(old, subject), _path(new, subject)) for subject in ("library", "folder")]
    return all(before and after and before != after for before, after in paths)


def _path(report: ReportFacts, subject: str) -> str | None:
    """Return the loader's file ("library") or the place that it reads ("folder")."""
    links = (link for link in report.links if link.subject == subject)
    # Where live mode fell back on pyopencl's loader, the link is about a loader that was not used.
    used = (link for link in links if subject == "folder" or (link.release or "") == report.loader)
    return next((os.path.expanduser(link.path) for link in used if link.path), None)


def _described(report: ReportFacts) -> str:
    return " at ".join(filter(None, (report.loader, _path(report, "library")))) or "another"


def _follows(release: str, earlier: str) -> bool:
    return _name(release) == _name(earlier) and dotted(release) >= dotted(earlier)


def _name(release: str) -> str:
    return release.rpartition(" ")[0]
