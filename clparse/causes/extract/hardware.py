"""Extractors for the GPUs, the CPU and the kernel modules."""

import re
from itertools import takewhile

from clparse.causes.post import Post, Row
from clparse.causes.system import DkmsModule, Gpu, Outcome, Run, System, Trust
from clparse.model.hardware.families import PCI_VENDORS

_SLOT = r"(?:[0-9a-f]{4}:)?(?P<slot>[0-9a-f]{2}:[0-9a-f]{2}\.\d)"
_PCI_ID = rf"(?P<id>(?:{'|'.join(PCI_VENDORS)}):[0-9a-f]{{4}})"
_GPU_CLASS = r"(?:(?:VGA compatible|3D|Display) controller|Processing accelerators(?=.{0,12}Advanced Micro))"
_MOST_RUNS = 10
_EMULATED = r"VMware|Red Hat|InnoTek|VirtualBox|Cirrus|Hyper-V|Device 1234|SVGA3D|virgl"
_MODULES = "amdgpu|amdkfd|amdkcl|radeon|nvidia|nvidia_uvm|nouveau|i915|xe|panfrost|panthor"
# From AMD's list of hosts without PCIe atomics: its own before Zen, and Intel's before Haswell.
WITHOUT_ATOMICS = (
    r"(?i)\b(?:FX(?:\(tm\))?[- ]?[4689]\d{3}|Phenom|Opteron|Athlon(?:\(tm\))? (?:II|64|X[24])|A(?:[468]|10)-[5-9]\d{3}"
    r"|Family 1[05]h|RD[89][89]0|(?:990|890|790)FX|Core(?:\(TM\))? ?2 (?:Duo|Quad)|i[357](?: CPU)?[- ][6-9]\d0\b"
    r"|i[357][- ](?:2\d{3}|3\d{3})[A-Z]{0,2}\b"
    r"|Xeon\S* (?:CPU )?(?:[XELW][35]\d{3}\b|E[35]-\d{4}[LW]?(?= 0\b| @)|E3-12\d\dL? ?v2)"
    r"|(?:Sandy|Ivy) ?Bridge(?!-E)|Pentium\S* (?:CPU )?G(?:[68]\d\d|2\d{3})\b"
    r"|Celeron\S* (?:CPU )?G(?:[45]\d\d|16\d\d)\b)"
)


def lspci(post: Post, system: System) -> None:
    """Read `03:00.0 VGA compatible controller: Intel Corporation DG2 [8086:56a0]`, and the module below it."""
    pattern = rf"{_SLOT} {_GPU_CLASS}(?: \[\w{{4}}\])?: (?P<gpu>.+)"
    for row, found in post.printed(pattern, " controller", "processing accelerators"):
        if emulated := re.search(_EMULATED, found["gpu"]):
            system.within["vm"].learn(emulated[0], row)
        # A filter for VGA misses a laptop's second GPU, and a card without outputs.
        if re.fullmatch(r"(?:sudo )?lspci(?: -[nkv]+)* ", row.heading) or re.search(r"(?i)grep.*display", row.heading):
            system.bus.learn("whole", row)
        if gpu := _on_the_bus(found["gpu"], found["slot"], row, system):
            details = list(takewhile(lambda each: not re.match(_SLOT, each.text), post.below(row, 90)))
            _read_module(gpu, [each for each in details if each.block == row.block], system)
    # A filter may have left the module's line alone.
    for row, found in post.printed(rf"(?:driver in use: |\bdriver[=:] ?)({_MODULES})\b", "driver"):
        system.modules[found[1]].learn(True, row)
    for row, found in post.printed(
        rf"{_SLOT} (?:Class )?03(?:00|02|80): (?:Device )?{_PCI_ID}", " 0300: ", " 0302: ", " 0380: "
    ):
        _on_the_bus(found["id"], found["slot"], row, system)


def _on_the_bus(description: str, slot: str, row: Row, system: System) -> Gpu | None:
    vendor = next((name for prefix, name in PCI_VENDORS.items() if f"{prefix}:" in description), "")
    gpu = Gpu.described(description, row, vendor=vendor)
    if not gpu.vendor:
        return None
    gpu = system.add_gpu(gpu)
    gpu.slots.add(slot)
    return gpu


def _read_module(gpu: Gpu, details: list[Row], system: System) -> None:
    """lspci names the module in use before those that could be, so the second line alone shows that none is."""
    for row in details:
        if used := re.match(r"Kernel driver in use: (\S+)", row.text):
            gpu.module.learn(used[1], row)
            return
        if row.text.startswith("Kernel modules:") and not re.search(r"grep(?!.*(?:-\w*A|driver|Kernel))", row.heading):
            gpu.module.learn("none", row)
            return


def lshw(post: Post, system: System) -> None:
    """Read the blocks of `lshw -C display`: `product: Fiji`, and `configuration: driver=amdgpu`."""
    for row, found in post.printed(r"\*-display(?::\d)?( UNCLAIMED)?", "*-display"):
        block = list(takewhile(lambda each: not each.text.startswith("*-"), post.below(row, 14)))
        fields = {each.text.partition(": ")[0]: each for each in reversed(block)}
        if "product" not in fields:
            continue
        vendor = Gpu.described(fields.get("vendor", row).text, row).vendor
        gpu = Gpu.described(fields["product"].text.removeprefix("product: "), fields["product"], vendor=vendor)
        if gpu.vendor:
            gpu, configuration = system.add_gpu(gpu), fields.get("configuration", row)
            gpu.slots = gpu.slots or {fields.get("bus info", row).text[-7:]}
            if found[1]:
                gpu.module.learn("none", row)
            elif module := re.search(r"driver=(\S+)", configuration.text):
                gpu.module.learn(module[1], configuration)


def inxi(post: Post, system: System) -> None:
    """Read `Device-1: NVIDIA TU117 [GeForce GTX 1650] driver: nouveau`."""
    pattern = (
        r"(?P<slot>Device-\d): (?P<gpu>(?:AMD|Advanced Micro|NVIDIA|Intel).*?)(?: vendor:.*?)?"
        r"(?: driver: (?P<module>\S+).*)?$"
    )
    for row, found in post.printed(pattern, "device-"):
        if re.search("Radeon|GeForce|Graphics|Quadro|Arc|RTX", found["gpu"]) and "Audio" not in found["gpu"]:
            gpu = system.add_gpu(Gpu.described(found["gpu"], row))
            gpu.slots = gpu.slots or {found["slot"]}
            if found["module"]:
                gpu.module.learn(found["module"].replace("N/A", "none"), row)


def kernel_log(post: Post, system: System) -> None:
    """Read the kernel's lines about GPUs, such as `kfd kfd: added device 1002:67df`."""
    for row, found in post.printed(rf"pci {_SLOT}: \[{_PCI_ID}\] type 00 class 0x03", "class 0x03"):
        _on_the_bus(found["id"], found["slot"], row, system)
    for row, found in post.printed(r"kernel modesetting \((\w+) 0x1002:0x(\w{4})", "kernel modesetting ("):
        system.add_gpu(Gpu.described(f"{found[1]} [1002:{found[2].lower()}]", row, vendor="AMD"))
    for row, found in post.printed(r"(added|skipped) device (1002:[0-9a-f]{4})", " device 1002:"):
        gpu = system.add_gpu(Gpu.described(f"AMD GPU [{found[2]}]", row))
        if found[1] == "added":
            gpu.started.append(row)
        system.modules["amdgpu"].learn(True, row)
    for row, found in post.printed(
        rf"(?:Initialized|support provided by) ({_MODULES})\b|\] (radeon): \d+M of VRAM",
        "initialized ",
        "of vram",
        "provided by",
    ):
        system.modules[found[1] or found[2]].learn(True, row)
    for row, found in post.printed(rf"NVIDIA GPU \S+ \(PCI ID: {_PCI_ID}", "(pci id: 10de"):
        system.add_gpu(Gpu.described(f"NVIDIA GPU [{found['id']}]", row))
    for row, found in post.printed(r"(?:BOOT_IMAGE=|[Cc]ommand line: |root=UUID=|GRUB_CMDLINE_LINUX\w*=).*", "="):
        system.boot_options.learn(f"{system.boot_options.value} {found[0]}".strip()[-600:], row)
    for row, found in post.printed(r"Hypervisor detected: (VMware)|DMI: .*(VirtualBox|VMware)", "vmware", "virtualbox"):
        system.within["vm"].learn(found[1] or found[2], row, Trust.TOLD)


def rocminfo(post: Post, system: System) -> None:
    """Read `ROCk module is loaded`, and each agent's `Name: gfx1030`."""
    for row, _ in post.printed(r"ROCk module (?:version \S+ )?is loaded", "rock module"):
        system.modules["amdgpu"].learn(True, row)
    for row, _ in post.printed("WSL environment detected", "wsl environment"):
        system.within["wsl"].learn("ROCm for WSL", row)
    agents = list(post.printed(r"^Name: (gfx(?!000)\w+)$|^Agent \d+: .*\((gfx\w+)", "gfx"))
    # AMD's clinfo has the same line, after the platform's id.
    if agents and "platform id:" in post.lowered:
        ids = [row.number for row in post.rows_with("platform id:")]
        agents = [(row, found) for row, found in agents if not any(0 < row.number - each <= 2 for each in ids)]
    described = [Gpu.described(found[1] or found[2], row, vendor="AMD") for row, found in agents]
    for gpu in sorted(described, key=lambda each: not any(known.may_be(each) for known in system.gpus)):
        system.add_listed_gpu(gpu).agents.append(gpu.row)
        system.runtimes.setdefault("AMD", gpu.row)
        system.uses_rocm = True
    # A whole run that lists only CPUs has found no GPU.
    starts = [row for row in post.rows_with("hsa agents") if row.text == "HSA Agents"]
    for start in starts[-_MOST_RUNS:]:
        end = next((row.number for row in post.rows_with("*** done ***") if row.number > start.number), 0)
        inside = [row for row in post.rows_with("gfx", "device type: gpu", "...") if start.number < row.number < end]
        if end and not inside:
            system.runs.append(Run(Outcome.NO_DEVICE, start, vendor="AMD", summary="rocminfo lists no GPU"))


def nvidia_smi(post: Post, system: System) -> None:
    """Read `GPU 0: NVIDIA GeForce RTX 3070 (UUID: ...)`, or the table and its `Driver Version`."""
    rows = r"^GPU \d+: (.+?) \(UUID|^\| \d+ ((?:NVIDIA|GeForce|Tesla|Quadro|GRID|TITAN)[^|]+?) O(?:n|ff) \|"
    for row, found in post.printed(rows, "(uuid", " on |", " off |"):
        system.add_gpu(Gpu.described(found[1] or found[2], row, vendor="NVIDIA")).started.append(row)
        system.runtimes.setdefault("NVIDIA", row)
    for row, _ in post.printed(r"NVIDIA-SMI \d.*Driver Version", "nvidia-smi"):
        system.add_gpu(Gpu("NVIDIA", "the NVIDIA GPU", row, Trust.PRINTED)).started.append(row)
        system.runtimes.setdefault("NVIDIA", row)


def opengl(post: Post, system: System) -> None:
    """Read glxinfo's `OpenGL renderer string: AMD Radeon RX 580 Series (polaris10, LLVM 15.0.7)`."""
    for row, found in post.printed(r"OpenGL renderer string: (?!llvmpipe)(.+)", "opengl renderer"):
        if emulated := re.search(_EMULATED, found[1]):
            system.within["vm"].learn(emulated[0], row)
        elif (gpu := Gpu.described(found[1], row)).vendor:
            system.add_gpu(gpu)


def cpu(post: Post, system: System) -> None:
    """Read the CPU's name as lscpu, rocminfo, lshw and the kernel print it, and any host bridge without atomics."""
    pattern = (
        r"(?:[Nn]ame ?|CPU0?|product"
        r"|model): ((?:\w+ Gen )?(?:Intel|AMD)\b.*(?:CPU|Core|Ryzen|Processor|APU|N\d\d|Xeon|FX).*)"
    )
    for row, found in post.printed(pattern, ": intel", ": amd", " gen intel"):
        if not re.match(_SLOT, row.text) and not row.text.startswith("Device"):
            system.cpu.learn(found[1][:80], row)
    if system.cpu and (old := re.search(WITHOUT_ATOMICS, system.cpu.value)):
        system.lacks_atomics.learn(old[0], system.cpu.row)
    for row, found in post.printed(r"Host bridge.*", "host bridge"):
        if old := re.search(rf"{WITHOUT_ATOMICS}|(?:2nd|3rd) Gen\w* Core", found[0]):
            system.lacks_atomics.learn(old[0], row)


def pcie_ports(post: Post, system: System) -> None:
    """Read from `lspci -vv` whether a port above an AMD GPU is of PCIe 2.0, or routes no atomics."""
    buses = [
        int(slot[:2], 16) for gpu in system.gpus if gpu.vendor == "AMD" for slot in gpu.slots if re.match(_SLOT, slot)
    ]
    for row, found in post.printed(
        r"Bus: primary=\w\w, secondary=([0-9a-f]{2}), subordinate=([0-9a-f]{2})", "subordinate="
    ):
        if any(int(found[1], 16) <= bus <= int(found[2], 16) for bus in buses):
            for each in takewhile(lambda each: not re.match(_SLOT, each.text), post.below(row, 90)):
                if re.match(r"AtomicOpsCap: Routing- 32bit-|LnkCap:.* Speed (?:2\.5|5)GT/s", each.text):
                    system.lacks_atomics.learn("its PCIe port", each)


def silent_commands(post: Post, system: System) -> None:
    """Read the commands whose empty output says something: a search of dmesg for kfd, and of clinfo for a platform."""
    for command, rows, is_closed in post.outputs_of(r"^(?:sudo )?dmesg ?\| ?grep (?:-i )?.?kfd.? $|clinfo ?\| ?e?grep"):
        if is_closed and not rows and "clinfo" in command.heading:
            system.runs.append(
                Run(Outcome.NO_DEVICE, command, Trust.TOLD, summary="clinfo lacks what was searched for")
            )
        elif is_closed and not rows:
            system.modules["amdkfd"].learn(False, command)


def lsmod(post: Post, system: System) -> None:
    """Read `amdgpu 3194880 1`. A module that a whole listing lacks is not loaded."""
    for command, rows, is_closed in post.outputs_of(r"^(?:sudo )?lsmod(?: ?\| ?e?grep(?: -\w+)* \S+)? $"):
        searched = re.findall(r"\w+", command.heading.partition("grep")[2].rpartition("-i")[2])
        has_table = any(re.match(r"\w+ \d+ \d", row.text) for row in rows)
        if has_table or (is_closed and not rows):
            for module in _MODULES.split("|"):
                if any(word in module for word in searched) or (not searched and len(rows) > 30):
                    system.modules[module].learn(False, command)
            # The module that DKMS builds uses amdkcl, whose line therefore names amdgpu.
            if "amdgpu" in searched and has_table and not any(row.text.startswith("amdkcl") for row in rows):
                system.modules["amdkcl"].learn(False, command)
    for row, found in post.printed(rf"^({_MODULES}) \d+ \d", *_MODULES.split("|")):
        system.modules[found[1]].learn(True, row)


def dkms(post: Post, system: System) -> None:
    """Read `amdgpu/6.8.5-2009582, 6.8.0-44-generic, x86_64: installed`."""
    pattern = r"\b(amdgpu|nvidia)[\w-]*(?:/|, )([^\s,:]+)(?:, ([^\s,]+), \w+)?: (added|built|installed)"
    for row, found in post.printed(pattern, ": added", ": built", ": installed"):
        system.dkms.append(DkmsModule(found[1], found[2], found[3] or "", found[4], row))


EXTRACTORS = (
    lspci,
    lshw,
    inxi,
    kernel_log,
    nvidia_smi,
    opengl,
    rocminfo,
    cpu,
    pcie_ports,
    silent_commands,
    lsmod,
    dkms,
)
