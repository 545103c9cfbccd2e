"""What is known of one machine. Every fact has the line that shows it, and what is not shown is unknown."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Generic, Literal, NamedTuple, TypeVar

from clparse.causes.post import NO_ROW, Row
from clparse.causes.signatures import Match
from clparse.model import Link
from clparse.model.facts import ReportFacts
from clparse.model.hardware.families import Family, family_of, pci_id_in
from clparse.model.hardware.identity import vendors_in

T = TypeVar("T")
Version = tuple[int, ...]
Runtime = Literal["rocm", "intel", "nvidia", "nvidia-module", "mesa"]
VENDORS = ("AMD", "Intel", "NVIDIA", "Arm", "Qualcomm")
_OWN_PLATFORMS = {
    "AMD": "AMD Accelerated",
    "NVIDIA": "NVIDIA",
    "Intel": r"Intel\(R\) OpenCL (?:HD )?Graphics",
    "Arm": "ARM",
    "Qualcomm": "QUALCOMM",
}


class Trust(IntEnum):
    """How far a fact is believed. Of two with equal trust, the later one counts."""

    UNKNOWN = 0
    IMPLIED = auto()  # as a CPU's name implies its graphics
    PAST = auto()  # told of a time or a place where things worked
    ASKED = auto()  # named in the reporter's own question
    TOLD = auto()
    PRINTED = auto()


@dataclass
class Fact(Generic[T]):
    """A value with the line that shows it. It is false until something is learnt."""

    value: T
    row: Row = NO_ROW
    trust: Trust = Trust.UNKNOWN

    def __bool__(self) -> bool:
        return self.trust is not Trust.UNKNOWN

    def learn(self, value: T, row: Row, trust: Trust = Trust.PRINTED) -> None:
        """Take a value, unless a more trusted or a later line gave another."""
        if (trust, row.number) >= (self.trust, self.row.number):
            self.value, self.row, self.trust = value, row, trust


def version(text: str) -> Version:
    """Return the numbers of a version, for comparing."""
    return tuple(map(int, re.findall(r"\d{1,9}", text)))


class Release(NamedTuple):
    """A release of a runtime. A build number may fit several, from `name` up to `latest`."""

    name: str = ""
    latest: str = ""

    def is_before(self, other: str) -> bool:
        """Return True if the release is surely older than another, in as many places as that has."""
        return bool(self.name and other) and version(self.latest or self.name)[: len(version(other))] < version(other)

    def is_after(self, other: str) -> bool:
        """Return True if the release is surely newer than another, in as many places as that has."""
        return bool(self.name and other) and version(self.name)[: len(version(other))] > version(other)

    def __str__(self) -> str:
        return self.name if self.latest in ("", self.name) else f"{self.name} or later"


class Outcome(Enum):
    """How a program's run ended. The value is the rule of `check` that reports it."""

    LISTED = ""
    NO_PLATFORM = "no-platforms"
    NO_DEVICE = "no-devices"
    CRASHED = "run-aborted"
    BUILD_FAILED = "kernel-build-failed"
    CALL_FAILED = "call-failed"


class Device(NamedTuple):
    """A device that OpenCL lists. Its `vendor` and `platform` are empty where they are not shown."""

    name: str
    vendor: str
    is_gpu: bool
    line: int | None = None
    platform: str = ""
    is_from_a_stand_in: bool = False  # Mesa or AMD's legacy runtime lists it, which says nothing of the vendor's own


@dataclass(eq=False)
class Run:
    """One run of a program. `vendor` is set where the program can see only that vendor's GPUs."""

    outcome: Outcome
    row: Row
    trust: Trust = Trust.PRINTED
    vendor: str = ""
    summary: str = ""
    devices: list[Device] = field(default_factory=list)
    platforms: dict[str, Fact[bool]] = field(default_factory=dict)  # by name, whether it may have a device
    is_whole: bool = False  # it shows every platform and device
    report: ReportFacts | None = None

    @property
    def found_nothing(self) -> bool:
        """Whether the program found no device, or died before it could say."""
        return self.outcome in (Outcome.NO_PLATFORM, Outcome.NO_DEVICE, Outcome.CRASHED)


@dataclass(eq=False)
class Gpu:
    """One model of GPU in the machine, and how far each card of it got."""

    vendor: str
    name: str
    row: Row = NO_ROW
    trust: Trust = Trust.IMPLIED
    pci_id: str = ""
    family: Family | None = None
    slots: set[str] = field(default_factory=set)
    module: Fact[str] = field(default_factory=lambda: Fact(""))  # "none" where no kernel module has it
    started: list[Row] = field(default_factory=list)  # the kernel took it for compute
    agents: list[Row] = field(default_factory=list)  # rocminfo lists it
    offers: list[tuple[Run, Device]] = field(default_factory=list)

    @classmethod
    def described(cls, description: str, row: Row, trust: Trust = Trust.PRINTED, vendor: str = "") -> "Gpu":
        """Return the GPU that a name, a chip or a PCI id describes. Its vendor is empty if that cannot be told."""
        vendor = vendor or next((each for each in vendors_in(description) if each in VENDORS), "")
        family = family_of(vendor, description)
        name = re.sub(r"^(?:Advanced Micro Devices, Inc\. \[AMD(?:/ATI)?\]|\w+ Corporation) ", "", description)
        name = re.sub(r" \((?:rev |prog-if |\w+, LLVM).*", "", name)[:100]
        return cls(family.vendor if family else vendor, name, row, trust, pci_id_in(description), family)

    @property
    def is_integrated(self) -> bool:
        """Whether it is part of the CPU. An Intel GPU of unknown family most likely is."""
        return self.family.integrated if self.family else self.vendor == "Intel"

    @property
    def own_offers(self) -> list[Run]:
        """The runs in which its vendor's runtime lists it."""
        return [run for run, device in self.offers if not device.is_from_a_stand_in]

    def may_be(self, other: "Gpu") -> bool:
        """Return True unless the vendor, the PCI id or the family tells the two apart."""
        if self.pci_id and other.pci_id:
            return (self.vendor, self.pci_id) == (other.vendor, other.pci_id)
        return self.vendor == other.vendor and (self.family == other.family or not (self.family and other.family))


@dataclass
class Node:
    """A device node. `error` is what opening it gave, or "" where it opened."""

    mode: Fact[str] = field(default_factory=lambda: Fact(""))  # as "rw-rw----", with a plus for an access list
    owner: str = ""
    group: str = ""
    error: Fact[str] = field(default_factory=lambda: Fact(""))


class DkmsModule(NamedTuple):
    """A line of `dkms status`."""

    name: str
    version: str
    kernel: str
    state: str
    row: Row


class Statement(Enum):
    """A circumstance that people tell in their own words."""

    WORKS_AS_ROOT = "it works as root"
    WORKS_WITH_LIBRARY_PATH = "it works with a library path"
    OLDER_RELEASE_WORKS = "an older release works"
    AFTER_SUSPEND = "it fails after a suspend"
    AWAY_FROM_THE_DESKTOP = "it runs over ssh or as a service"
    AFTER_UNPLUGGING = "it fails after a GPU is unplugged"
    GPU_IS_UNLISTED = "the GPU is not officially supported"
    GPU_IS_PASSED_THROUGH = "the GPU is passed to a virtual machine"
    ANOTHER_PROGRAM_LISTS_IT = "another program lists the GPU"
    HAS_AMDGPU_PRO = "AMDGPU-PRO is installed"
    USES_FAST_MATH = "kernels are built with -cl-fast-relaxed-math"
    SOLVED = "it was solved"


def _text() -> Fact[str]:
    return Fact("")


@dataclass
class System:
    """One machine, as a post, `doctor` or a snapshot shows it."""

    file: str = ""
    has_logs: bool = False
    is_examined: bool = False  # by `doctor` or a live run
    os: Fact[str] = field(default_factory=_text)  # Linux, Windows, macOS or Android
    distribution: Fact[str] = field(default_factory=_text)
    kernel: Fact[str] = field(default_factory=_text)
    boot_options: Fact[str] = field(default_factory=_text)
    cpu: Fact[str] = field(default_factory=_text)
    lacks_atomics: Fact[str] = field(default_factory=_text)  # the CPU, chipset or link that has no PCIe atomics
    # By kind: container, wsl, vm, sandbox, conda or termux.
    within: defaultdict[str, Fact[str]] = field(default_factory=lambda: defaultdict(_text))
    gpus: list[Gpu] = field(default_factory=list)
    bus: Fact[str] = field(default_factory=_text)  # known where every GPU on the PCI bus is shown
    modules: defaultdict[str, Fact[bool]] = field(default_factory=lambda: defaultdict(lambda: Fact(False)))
    dkms: list[DkmsModule] = field(default_factory=list)
    nodes: defaultdict[str, Node] = field(default_factory=lambda: defaultdict(Node))
    groups: Fact[frozenset[str]] = field(default_factory=lambda: Fact(frozenset()))  # of the login
    account_groups: defaultdict[str, Fact[bool]] = field(default_factory=lambda: defaultdict(lambda: Fact(False)))
    packages: defaultdict[str, Fact[str]] = field(default_factory=lambda: defaultdict(_text))
    package_search: Fact[str] = field(default_factory=_text)  # known where every OpenCL package is shown
    runtimes: dict[str, Row] = field(default_factory=dict)  # by vendor, where its own runtime is in use
    uses_rocm: bool = False
    releases: defaultdict[Runtime, Fact[Release]] = field(default_factory=lambda: defaultdict(lambda: Fact(Release())))
    icd_files: defaultdict[str, Fact[str]] = field(default_factory=lambda: defaultdict(_text))  # with their libraries
    icd_folder: Fact[str] = field(default_factory=_text)  # known where every file in it is shown
    loader: Fact[str] = field(default_factory=_text)
    missing_libraries: defaultdict[str, Fact[str]] = field(default_factory=lambda: defaultdict(_text))  # and how seen
    backtrace: list[Fact[str]] = field(default_factory=list)  # the library of each frame
    variables: defaultdict[str, Fact[str]] = field(default_factory=lambda: defaultdict(_text))
    runs: list[Run] = field(default_factory=list)
    cured: list[Run] = field(default_factory=list)  # failures that a later run shows to be over
    messages: list[Match] = field(default_factory=list)
    statements: dict[Statement, Row] = field(default_factory=dict)
    links: list[tuple[Link, Row]] = field(default_factory=list)  # of loaders, drivers, variables and caches
    doubts: list[Fact[str]] = field(default_factory=list)  # what keeps a set-up that seems to work from a pass

    def add_gpu(self, gpu: Gpu) -> Gpu:
        """Add a GPU, or add what is known of it to the one that it may be, and return that."""
        same = [each for each in self.gpus if each.may_be(gpu)]
        known = next((each for each in same if each.family == gpu.family), next(iter(same), None))
        if known is None:
            self.gpus.append(gpu)
            return gpu
        if gpu.family and not known.family and gpu.trust > Trust.IMPLIED:
            known.name, known.row = gpu.name, gpu.row
        known.family, known.pci_id = known.family or gpu.family, known.pci_id or gpu.pci_id
        return known

    def add_listed_gpu(self, gpu: Gpu) -> Gpu:
        """Add a GPU that a runtime lists. Runtimes may call a card by another chip's name, as a variable can ask."""
        unlisted = (each for each in self.gpus if each.slots and not (each.agents or each.offers))
        alike = [each for each in unlisted if (each.vendor, each.is_integrated) == (gpu.vendor, gpu.is_integrated)]
        return alike[0] if alike and not any(each.may_be(gpu) for each in self.gpus) else self.add_gpu(gpu)

    @property
    def failures(self) -> list[Run]:
        """The runs that failed."""
        return [run for run in self.runs if run.outcome is not Outcome.LISTED]

    @property
    def listings(self) -> list[Run]:
        """The runs in which OpenCL has a device."""
        return [run for run in self.runs if run.outcome is Outcome.LISTED]

    @property
    def devices(self) -> list[Device]:
        """Every device that a run shows."""
        return [device for run in self.runs for device in run.devices]

    def platforms(self, name: str) -> list[Fact[bool]]:
        """Return each listing of a platform, or of a vendor's own, with whether it may have a device."""
        start = _OWN_PLATFORMS.get(name, name or "(?!)")
        return [fact for run in self.runs for each, fact in run.platforms.items() if re.match(start, each)]

    @property
    def idle_rusticl(self) -> Row | None:
        """The line that shows rusticl to be there without a device, or to be the only driver for a GPU."""
        is_alone = all(re.search("rusticl|mesa|pocl", name) for name in self.icd_files) and not self.platforms(
            "rusticl"
        )
        registered = self.icd_files.get("rusticl.icd")
        return self.empty_platform("rusticl") or (registered.row if registered and is_alone else None)

    def empty_platform(self, name: str) -> Row | None:
        """Return the line of a platform, or of a vendor's own, that surely has no device."""
        return next((fact.row for fact in self.platforms(name) if not fact.value), None)
