"""The chain that `doctor` prints, and the way back from it to a report.

It has the links of the set-up, then one for each platform and device, and a last one for the listing as a whole.
That is all that a diagnosis needs. Users post it, so the forms below are a format: extend them, and do not reword them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from clparse.model import Device, Environment, Link, LinkStatus, Platform, Remark, Report, Source
from clparse.model.facts import DeviceFacts, Extent, PlatformFacts, ReportFacts
from clparse.model.hardware.capabilities import build_error, builds_kernels
from clparse.model.hardware.identity import device_type, vendor
from clparse.model.links import recognised
from clparse.model.properties import KERNEL_MULTIPLE, Value
from clparse.model.properties.values import counted

STEPS = ("GPU", "node", "system", "loader", "driver", "variable", "cache", "platform", "device", "listing")

_BUILDS: dict[bool | None, tuple[LinkStatus, str]] = {
    True: ("ok", "builds a kernel"),
    False: ("fault", "builds no kernel"),
    None: ("skipped", "has no compiler"),
}
_PLATFORM = r"(?P<name>.*?) ?\((?P<count>\d{1,4}|\?) devices?\)(?:: (?P<version>.*))?"
_KIND = r"\[(?:(?P<vendor>[^][]+) )?(?P<type>GPU|CPU|Accelerator|Custom|device)\]"
_DEVICE = rf"(?P<name>.*?)(?: {_KIND})? (?:{'|'.join(words for _, words in _BUILDS.values())})"
_WHOLE = r"(?P<platforms>\d{1,4}) platforms?, (?P<devices>\d{1,4}) devices?"


def chain_of(report: ReportFacts) -> Iterator[Link]:
    """Yield every link of a live report, from the GPU to each device's test kernel."""
    yield from report.links
    for platform in report.platforms:
        yield _platform_link(platform, report)
        yield from map(_device_link, report.devices_on(platform))
    counts = f"{counted(len(report.platforms), 'platform')}, {counted(len(report.devices), 'device')}"
    if report.aborted:
        yield Link(step="listing", subject="", status="fault", text=f"at least {counts}\n{report.aborted.text}")
    elif report.extent is not Extent.WHOLE:
        yield Link(step="listing", subject="", status="warning", text=f"at least {counts}")
    else:
        yield Link(step="listing", subject="", status="ok", text=counts)


def _platform_link(platform: PlatformFacts, report: ReportFacts) -> Link:
    count = len(report.devices_on(platform))
    devices = counted(count, "device") if count or report.is_empty(platform) else "? devices"
    text = ": ".join(filter(None, (f"{platform.name} ({devices})", platform.text("CL_PLATFORM_VERSION"))))
    return Link(step="platform", subject=platform.name, status="ok" if count else "skipped", text=text)


def _device_link(device: DeviceFacts) -> Link:
    status, words = _BUILDS[builds_kernels(device)]
    kind = f"{vendor(device)} {device_type(device) or 'device'}".strip()
    text = f"{device.name} [{kind}] {words}"
    if status == "fault":
        text += f"\n{build_error(device)}"
    return Link(step="device", subject=device.name, status=status, text=text)


def report_of(chain: Sequence[Link], source: Source) -> Report:
    """Rebuild a report from a printed chain. It is complete only if the last link's counts bear it out."""
    links: list[Link] = []
    platforms: list[Platform] = []
    counts = aborted = None
    for link in chain:
        first, _, rest = link.text.partition("\n")
        if link.step == "platform":
            platforms.append(_platform(first))
        elif link.step == "device":
            platforms = platforms or [_platform("")]
            platforms[-1].devices.append(_device(first, link.status, rest))
        elif link.step == "listing":
            counts = re.match(_WHOLE, first)
            aborted = Remark(text=rest or first) if link.status == "fault" else None
        else:
            links.append(recognised(link))
    environment = Environment(host="", time="", system="", variables={}, links=links)
    report = Report(source=source, complete=False, platforms=platforms, aborted=aborted, environment=environment)
    if counts and tuple(map(int, counts.groups())) == (len(platforms), len(report.devices)):
        return replace(report, complete=True, platform_count=len(platforms))
    return report


def _platform(line: str) -> Platform:
    if not (found := re.fullmatch(_PLATFORM, line)):
        return Platform(properties={}, devices=[])
    shown = {"CL_PLATFORM_NAME": found["name"], "CL_PLATFORM_VERSION": found["version"]}
    count = None if found["count"] == "?" else int(found["count"])
    return Platform(properties={key: text for key, text in shown.items() if text}, device_count=count, devices=[])


def _device(line: str, status: LinkStatus, error: str) -> Device:
    found = re.fullmatch(_DEVICE, line)
    properties: dict[str, Value] = {"CL_DEVICE_NAME": found["name"]} if found else {}
    if found and found["vendor"]:
        properties["CL_DEVICE_VENDOR"] = found["vendor"]
    if found and found["type"] not in (None, "device"):
        properties["CL_DEVICE_TYPE"] = [f"CL_DEVICE_TYPE_{found['type'].upper()}"]
    return Device(properties=properties, failed={KERNEL_MULTIPLE: error or line} if status == "fault" else {})
