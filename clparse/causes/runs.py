"""What the logs in a post show as a whole: which runs failed, which GPUs are offered, and who ran them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clparse.causes.cards import card_of
from clparse.causes.post import Post, Voice
from clparse.causes.signs import Sighting
from clparse.hardware.capabilities import builds_kernels
from clparse.hardware.identity import vendors_in
from clparse.hardware.releases import rocm_releases
from clparse.model import Remark
from clparse.paste.voices import is_crash
from clparse.trust.facts import Known, Machine, PlatformFacts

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


def found_something(machine: Machine) -> bool:
    unshown = map(machine.unshown_on, machine.platforms)
    return bool(machine.devices) or any(isinstance(count, Known) and count.value for count in unshown)


class Runs:
    def __init__(self, post: Post, machines: Sequence[Machine]) -> None:
        self._post, self._machines = post, machines
        self.empty = [machine for machine in machines if machine.found_nothing]
        self.has_crashed = any(
            machine.aborted and is_crash(machine.aborted.text) and machine not in self.empty for machine in machines
        )
        self.is_live = any(machine.is_live for machine in machines)
        self.has_broken_link = any(link.status == "fault" for machine in machines for link in machine.links)
        self.stopped_early = any(machine.aborted and not machine.devices for machine in machines)
        self.empty_makers = {
            maker
            for machine in machines
            for each in filter(machine.is_empty, machine.platforms)
            for maker in vendors_in(each.name)
        }
        self.shows_every_device = any(
            isinstance(each.device_list(), Known) and not (each.scope or each.ignored) for each in machines
        )
        self.has_devices = any(map(found_something, machines))
        self.gpus = [card for machine in machines for device in machine.devices if (card := card_of(device))]

    def observe(self) -> Iterator[tuple[str, Sighting]]:
        for machine in self._machines:
            if not (machine.scope or machine.is_listing):
                yield "clinfo-log", Sighting([])
            is_the_one_that_works = self.empty and machine.platforms and machine not in self.empty
            if is_the_one_that_works and "OverrideGpuAddressSpace=48" in self._command(machine):
                yield "works-with-address-space-override", self._run(machine)
            if machine.platform_list() == Known([]):
                yield "no-platform", self._at(machine.locate().line, "no platform")
            for platform in filter(machine.is_empty, machine.platforms):
                yield from self._empty_platform(platform)
            for device in machine.devices:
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
        firsts = [
            self._post.row_numbered(machine.source.first_line) for machine in self.empty if self._command(machine)
        ]
        return bool(firsts) and all(first and first.block != row.block for first in firsts)

    def _who_ran(self) -> Iterator[tuple[str, Sighting]]:
        """Two runs tell something only if they differ in one thing."""
        worked = {self._call(machine): machine for machine in self._machines if found_something(machine)}
        for machine in self.empty:
            call = self._call(machine)
            if call.by_root:
                yield "fails-as-root", self._run(machine)
            if not call.program or call in worked:
                continue
            if other := worked.get(call._replace(by_root=True)):
                yield "only-root-sees-it", Sighting([*self._run(machine).lines, *self._run(other).lines])
            if call.settings and call._replace(settings="") in worked:
                yield "fails-with-a-variable", Sighting(self._run(machine).lines, {"setting": call.settings})

    def _call(self, machine: Machine) -> _Call:
        command, row = self._command(machine), self._post.row_numbered(machine.source.first_line)
        if not (row and (program := re.search(_PROGRAM, command))):
            return _Call("", "", by_root=False)
        by_root = re.search(r"\bsudo (?!-u)", command[: program.start()]) or re.search(r"\broot@|#\s?$", row.prompt)
        return _Call(program[0], " ".join(re.findall(_CHOOSES_DEVICES, command)), bool(by_root))

    def _command(self, machine: Machine) -> str:
        row = self._post.row_numbered(machine.source.first_line)
        return row.heading if row and re.search(_PROGRAM, row.heading) else ""

    def _run(self, machine: Machine) -> Sighting:
        """The command, and the first line of its output."""
        first = self._post.row_numbered(machine.source.first_line)
        return Sighting([row.quoted() for row in (first and self._post.row_numbered(first.block), first) if row])

    def _at(self, line: int | None, otherwise: str) -> Sighting:
        row = self._post.row_numbered(line)
        return Sighting([row.quoted() if row else Remark(line=line, text=otherwise)])
