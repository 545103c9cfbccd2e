"""What the logs in a post show as a whole: which runs failed, which GPUs are offered, and who ran them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clparse.causes.cards import card_of
from clparse.causes.post import Post, Voice
from clparse.causes.signs import Sighting
from clparse.model import Remark
from clparse.model.facts import Known, PlatformFacts, ReportFacts
from clparse.model.hardware.capabilities import builds_kernels
from clparse.model.hardware.identity import vendors_in
from clparse.model.hardware.releases import rocm_releases
from clparse.parse.lines import is_crash

# By a word in the platform's name.
_RUNTIMES = {"amd accelerated": "amd", "rusticl": "rusticl", "clover": "clover", "nvidia": "nvidia"}
SIGNS = (
    *(f"empty-{runtime}-platform" for runtime in _RUNTIMES.values()),
    *("no-platform", "only-root-sees-it", "fails-as-root", "fails-with-a-variable", "build-failed"),
    *("clover-on-rdna", "rocm", "clinfo-log", "works-with-address-space-override"),
)
_PROGRAM = r"(?<!\S)[^\s=]{0,200}(?:clinfo|clpeak|hashcat|cltest)"
_CHOOSES_DEVICES = (
    r"\b(?:\w+_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|OCL_ICD_[VF]\w+|OPENCL_\w+|RUSTICL_ENABLE|POCL_DEVICES)=\S*"
)
_OPENS_A_SHELL = r"[ /](?:(?:ba|z|c|tc|k|da|fi)?sh|\S*shell|tmux|screen|srun|salloc|su|docker|podman) "
_FOR_ONE_COMMAND = r"(?:(?:sudo|env) )?(?:\w+=[^\s;]* )++[\w./~][^;&]*$"


class _Call(NamedTuple):
    program: str
    settings: str
    by_root: bool


def found_something(report: ReportFacts) -> bool:
    unshown = map(report.unshown_on, report.platforms)
    return bool(report.devices) or any(isinstance(count, Known) and count.value for count in unshown)


class Runs:
    def __init__(self, post: Post, reports: Sequence[ReportFacts]) -> None:
        self._post, self._reports = post, reports
        self.empty = [report for report in reports if report.found_nothing]
        self.has_crashed = any(
            report.aborted and is_crash(report.aborted.text) and report not in self.empty for report in reports
        )
        self.is_live = any(report.is_live for report in reports)
        self.has_broken_link = any(link.status == "fault" for report in reports for link in report.links)
        self.stopped_early = any(report.aborted and not report.devices for report in reports)
        self.empty_makers = {
            maker
            for report in reports
            for each in filter(report.is_empty, report.platforms)
            for maker in vendors_in(each.name)
        }
        self.shows_every_device = any(
            isinstance(each.device_list(), Known) and not (each.scope or each.ignored) for each in reports
        )
        self.has_devices = any(map(found_something, reports))
        self.gpus = [card for report in reports for device in report.devices if (card := card_of(device))]

    def observe(self) -> Iterator[tuple[str, Sighting]]:
        for report in self._reports:
            if not (report.scope or report.is_listing):
                yield "clinfo-log", Sighting([])
            is_the_one_that_works = self.empty and report.platforms and report not in self.empty
            if is_the_one_that_works and "OverrideGpuAddressSpace=48" in self._command(report):
                yield "works-with-address-space-override", self._run(report)
            if report.platform_list() == Known([]):
                yield "no-platform", self._at(report.locate().line, "no platform")
            for platform in filter(report.is_empty, report.platforms):
                yield from self._empty_platform(platform)
            for device in report.devices:
                if builds_kernels(device) is False:
                    sighting = self._at(device.locate("CL_DEVICE_NAME").line, device.name)
                    yield "build-failed", sighting
                    if device.platform.name == "Clover" and re.search(r"(?i)gfx1\d{3}|navi|RX [5-9]\d{3}", device.name):
                        yield "clover-on-rdna", sighting
        yield from self._who_ran()

    def _empty_platform(self, platform: PlatformFacts) -> Iterator[tuple[str, Sighting]]:
        for word, runtime in _RUNTIMES.items():
            if word in platform.name.lower():
                yield f"empty-{runtime}-platform", self._at(platform.locate("CL_PLATFORM_NAME").line, platform.name)
        version = platform.text("CL_PLATFORM_VERSION")
        if releases := rocm_releases(version):
            lines = self._at(platform.locate("CL_PLATFORM_VERSION").line, version).lines
            named = releases.earliest if releases.earliest == releases.latest else f"{releases.earliest} or later"
            yield "rocm", Sighting(lines, {"rocm": named, "from": releases.earliest, "to": releases.latest or "99"})

    def is_for_another_command(self, setting: Sighting) -> bool:
        """A variable was set for one command, and the runs that found nothing were other commands'."""
        row = self._post.row_numbered(setting.lines[0].line)
        if not (row and row.voice is Voice.COMMAND and re.match(_FOR_ONE_COMMAND, row.heading)):
            return False
        if re.search(f"{_PROGRAM}|{_OPENS_A_SHELL}", row.heading):
            return False
        firsts = [self._post.row_numbered(report.source.first_line) for report in self.empty if self._command(report)]
        return bool(firsts) and all(first and first.block != row.block for first in firsts)

    def _who_ran(self) -> Iterator[tuple[str, Sighting]]:
        """Two runs tell something only if they differ in one thing."""
        worked = {self._call(report): report for report in self._reports if found_something(report)}
        for report in self.empty:
            call = self._call(report)
            if call.by_root:
                yield "fails-as-root", self._run(report)
            if not call.program or call in worked:
                continue
            if other := worked.get(call._replace(by_root=True)):
                yield "only-root-sees-it", Sighting([*self._run(report).lines, *self._run(other).lines])
            if call.settings and call._replace(settings="") in worked:
                yield "fails-with-a-variable", Sighting(self._run(report).lines, {"setting": call.settings})

    def _call(self, report: ReportFacts) -> _Call:
        command, row = self._command(report), self._post.row_numbered(report.source.first_line)
        if not (row and (program := re.search(_PROGRAM, command))):
            return _Call("", "", by_root=False)
        by_root = re.search(r"\bsudo (?!-u)", command[: program.start()]) or re.search(r"\broot@|#\s?$", row.prompt)
        return _Call(program[0], " ".join(re.findall(_CHOOSES_DEVICES, command)), bool(by_root))

    def _command(self, report: ReportFacts) -> str:
        row = self._post.row_numbered(report.source.first_line)
        return row.heading if row and re.search(_PROGRAM, row.heading) else ""

    def _run(self, report: ReportFacts) -> Sighting:
        """The command, and the first line of its output."""
        first = self._post.row_numbered(report.source.first_line)
        return Sighting([row.quoted() for row in (first and self._post.row_numbered(first.block), first) if row])

    def _at(self, line: int | None, otherwise: str) -> Sighting:
        row = self._post.row_numbered(line)
        return Sighting([row.quoted() if row else Remark(line=line, text=otherwise)])
