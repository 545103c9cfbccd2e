"""Takes the reports that `parse` found into a `System`: clinfo's logs, other programs' listings and live runs."""

import re

from clparse.causes.catalogue import case_named
from clparse.causes.post import Kind, Post, Row
from clparse.causes.signatures import Match
from clparse.causes.system import VENDORS, Device, Fact, Outcome, Release, Run, System, Trust
from clparse.model.facts import DeviceFacts, Known, PlatformFacts, ReportFacts
from clparse.model.hardware.capabilities import build_error, builds_kernels
from clparse.model.hardware.identity import device_type, names_no_gpu, vendor, vendors_in
from clparse.model.hardware.releases import rocm_releases
from clparse.parse.lines import is_crash


def read_report(report: ReportFacts, post: Post, system: System) -> None:
    """Add a report as a run, with the releases that it names. One from another machine is left out."""
    row = post.row_at(report.source.first_line, _first_words(report))
    if row.kind is Kind.ELSEWHERE:
        return
    run = Run(Outcome.LISTED, row, vendor=report.scope, report=report)
    run.devices = [device_of(device) for device in report.devices]
    run.is_whole = isinstance(report.device_list(), Known) and not (report.scope or report.ignored)
    for platform in report.platforms:
        place = post.row_at(platform.locate("CL_PLATFORM_NAME").line, platform.name)
        run.platforms[platform.name] = Fact(not report.is_empty(platform), place, Trust.PRINTED)
        _read_platform(platform, post, system)
    unshown = [report.unshown_on(platform) for platform in report.platforms]
    if report.found_nothing:
        run.outcome = Outcome.NO_DEVICE if report.platforms else Outcome.NO_PLATFORM
    has_unshown = bool(report.ignored) or any(isinstance(count, Known) and count.value for count in unshown)
    if report.found_nothing or report.devices or has_unshown:
        system.runs.append(run)
    if report.aborted and not report.found_nothing and (is_crash(report.aborted.text) or not report.devices):
        ending = post.row_at(report.aborted.line, report.aborted.text)
        system.runs.append(Run(Outcome.CRASHED, ending, platforms=run.platforms, report=report))
    for device in report.devices:
        _read_device(device, report, post, system)
    if report.loader:
        system.loader.learn(report.loader, row)


def device_of(device: DeviceFacts) -> Device:
    """Return what a diagnosis needs of a report's device."""
    is_gpu = device_type(device) == "GPU" or not (device_type(device) or names_no_gpu(device.name))
    platform, driver = device.platform.name, device.text("CL_DRIVER_VERSION")
    is_legacy = platform.startswith("AMD Accelerated") and re.fullmatch(r"[\d.]+(?: \((?:VM|PAL).*)?", driver)
    is_a_stand_in = platform in ("Clover", "rusticl") or bool(is_legacy)
    return Device(device.name, vendor(device), is_gpu, device.locate("CL_DEVICE_NAME").line, platform, is_a_stand_in)


def _first_words(report: ReportFacts) -> str:
    return "no platform" if not report.platforms else report.platforms[0].name


def _read_platform(platform: PlatformFacts, post: Post, system: System) -> None:
    version = platform.text("CL_PLATFORM_VERSION")
    row = post.row_at(platform.locate("CL_PLATFORM_VERSION").line, version or platform.name)
    # Intel's runtime for CPUs has nothing to do with its GPUs.
    if not platform.name.startswith("Intel") or "Graphics" in platform.name:
        for each in set(vendors_in(platform.name)) & set(VENDORS):
            system.runtimes.setdefault(each, row)
    if releases := rocm_releases(version):
        system.uses_rocm = True
        # One build number has stood for many releases, so a release that is told outweighs it.
        trust = Trust.PRINTED if releases.latest else Trust.PAST
        system.releases["rocm"].learn(Release(releases.earliest, releases.latest or "99"), row, trust)
    if mesa := re.search(r"Mesa (\d\d\.\d+)", version):
        system.releases["mesa"].learn(Release(mesa[1]), row)


def _read_device(device: DeviceFacts, report: ReportFacts, post: Post, system: System) -> None:
    if device.platform.name == "rusticl" and (mesa := re.match(r"\d\d\.\d+", device.text("CL_DRIVER_VERSION"))):
        system.releases["mesa"].learn(Release(mesa[0]), Row(device.locate("CL_DRIVER_VERSION").line or 0, mesa[0]))
    if builds_kernels(device) is not False:
        return
    row = post.row_at(device.locate("CL_DEVICE_NAME").line, device.name)
    system.runs.append(Run(Outcome.BUILD_FAILED, row, summary=device.name, report=report))
    if device.platform.name == "Clover" and "invalid source" in build_error(device):
        system.messages.append(Match(case_named("clover-has-no-compiler"), [row], {"gpu": device.name}, ""))
    elif device.platform.name == "Clover" and re.search(r"(?i)gfx1\d{3}|navi|RX [5-9]\d{3}", device.name):
        system.messages.append(Match(case_named("clover-on-rdna"), [row], {}, "AMD"))
