"""Extractors for the operating system, packages, registered drivers, libraries and variables."""

import re

from clparse.causes.post import Kind, Post, Row
from clparse.causes.signatures import names_a_driver
from clparse.causes.system import Fact, Release, Runtime, System, Trust

# By a word that names it or one of its kin: the distribution whose packages it has.
_DISTRIBUTIONS = {
    r"[kxl]?ubuntu|pop!?_?os": "Ubuntu",
    r"debian|proxmox|kali\b|raspbian|armbian": "Debian",
    r"fedora|nobara|bazzite": "Fedora",
    r"arch ?linux|(?-i:Arch)\b(?!\.|:| =)|manjaro|endeavouros|cachyos": "Arch",
    r"opensuse|tumbleweed": "openSUSE",
    r"alpine": "Alpine",
    r"nixos": "NixOS",
}
_CODE_NAMES = {
    r"jammy|mint 21|\b22\.04": "Ubuntu 22.04",
    r"noble|mint 22|\b24\.04": "Ubuntu 24.04",
    r"xenial|\b16\.04": "Ubuntu 16.04",
    r"bionic|\b18\.04": "Ubuntu 18.04",
    r"bookworm|deb12u": "Debian 12",
    r"trixie|deb13u": "Debian 13",
}
_ANY_DISTRIBUTION = f"(?i){'|'.join((*_DISTRIBUTIONS, *_CODE_NAMES))}"
_RELEASE_NUMBERS: dict[Runtime, str] = {
    "rocm": r"[1-7]\.\d{1,2}",
    "intel": r"[12]\d\.\d\d\.\d{5}(?:\.\d+)?(?:-1ubuntu\d+)?",
    "nvidia": r"[3-6]\d\d(?:\.\d+){0,2}",
    "nvidia-module": r"\d{3}\.\d+(?:\.\d+)?",
    "mesa": r"[12]\d\.\d",
}
# The packages whose version is their runtime's release.
_RUNTIME_PACKAGES: dict[str, Runtime] = {
    r"intel-(?:opencl(?:-icd)?|compute-runtime)(?:-bin)?": "intel",
    r"nvidia-(?:driver|utils|dkms|opencl-icd)[\w-]*|libnvidia-compute[\w-]*|opencl-nvidia[\w-]*": "nvidia",
    r"rocm(?:-(?:core|dkms|dev|utils|opencl-runtime|hip-runtime|language-runtime))?|rock-dkms": "rocm",
    r"mesa(?:-opencl-icd|-libOpenCL)?|opencl-(?:rusticl-)?mesa": "mesa",
}
# By vendor: a pattern for the names of its runtime's parts, and words in lower case of which each match holds one.
_SIGNS_OF_A_RUNTIME = {
    "AMD": (
        r"(?i)rocm|amdgpu-dkms|\bROC[kr]\b|\bhsa[_ ]|amdocl|/dev/kfd|kfd kfd",
        ("roc", "hsa", "amdocl", "kfd", "amdgpu-dkms"),
    ),
    "Intel": (
        r"(?i)intel\.icd|igdrcl|intel-opencl|compute[- ]runtime|(?-i:\bNEO)|openvino|Intel's runtime",
        ("intel", "igdrcl", "runtime", "neo", "openvino"),
    ),
    "NVIDIA": (
        r"nvidia(?:\.icd|/cuda)|\bnvidia-(?:opencl|driver|utils|smi|docker|uvm)|opencl-nvidia|libnvidia|NVRM: |NVML"
        r"|--gpus",
        ("nvidia", "nvrm", "nvml", "--gpus"),
    ),
    "Arm": (r"(?i)libmali|mali\.icd|/dev/mali", ("mali",)),
}
_PACKAGE_WORDS = ("opencl", "ocl", "rocm", "rock", "nvidia", "compute", "mesa", "beignet", "amdgpu")
_PACKAGE = (
    r"(?:^(?:i[iU] |local/|Setting up |i\+? \| )?|Installed: )(?P<name>[A-Za-z][\w+-]*?)(?::\w+|\.x86_64|/\S+)?"
    r"(?: \(?| \| package \| |-)(?:\d:)?(?P<version>\d+\.\d[^\s)]*)"
)
_VENDORS_FOLDER = r"(?:/etc|\S*(?:CONDA_PREFIX|envs/|conda)\S*/etc|/run/opengl-driver/etc)/OpenCL(?:/vendors)?"
VARIABLES = (
    r"\w+_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|OCL_ICD_VENDORS|OPENCL_VENDOR_PATH|RUSTICL_ENABLE|ROC_ENABLE_PRE_VEGA"
    r"|NVIDIA_DRIVER_CAPABILITIES"
)
_TRACED = (
    r"lib(?:amdocl64|nvidia-(?:opencl|nvvm|ptxjitcompiler)|igdrcl|igdfcl|igc|igdgmm|amd_comgr|hsa-runtime64|hsakmt"
    r"|tinfo"
    r"|numa|elf|drm_amdgpu|MesaOpenCL|RusticlOpenCL)\.so[\d.]*"
)


def learn_kernel(release: str, row: Row, system: System, trust: Trust = Trust.PRINTED) -> None:
    """Take the kernel's release, which also shows Linux and WSL."""
    system.kernel.learn(release, row, trust)
    system.os.learn("Linux", row, min(trust, Trust.TOLD))
    if "microsoft" in release.lower():
        system.within["wsl"].learn("WSL", row, trust)


def learn_distribution(text: str, row: Row, system: System, trust: Trust = Trust.PRINTED) -> None:
    """Take the distribution that a text names, if it names one. A name without a release is trusted less."""
    if not re.search(_ANY_DISTRIBUTION, text):
        return
    for words, name in _DISTRIBUTIONS.items():
        if found := re.search(rf"(?i)\b(?:{words})(?: GNU/Linux| Linux)?[ :]?(\d\d(?:\.(?:04|10))?\b)?", text):
            is_own_release = found[1] and name.lower() in found[0].lower()
            system.os.learn("Linux", row, Trust.PAST)
            if is_own_release:
                system.distribution.learn(f"{name} {found[1]}", row, trust)
                return
            system.distribution.learn(name, row, Trust.IMPLIED)
    for words, name in _CODE_NAMES.items():
        if re.search(words, text, re.IGNORECASE):
            system.distribution.learn(name, row, min(trust, Trust.TOLD))


def learn_release(runtime: Runtime, text: str, row: Row, system: System, trust: Trust = Trust.PRINTED) -> None:
    """Take the first number in a text that has the form of a runtime's releases."""
    if found := re.search(rf"(?<!\d)(?<!\d\.){_RELEASE_NUMBERS[runtime]}", text):
        system.releases[runtime].learn(Release(found[0]), row, trust)


def learn_nvidia_module(banner: str, row: Row, system: System) -> None:
    """Take the version of NVIDIA's loaded module from the line in /proc/driver/nvidia/version."""
    learn_release("nvidia-module", banner, row, system)
    system.runtimes.setdefault("NVIDIA", row)


def operating_system(post: Post, system: System) -> None:
    """Read uname, the kernel's banner and os-release, and the prompts and paths that show where a program ran."""
    release = r"[2-7]\.\d{1,2}\.\d+[\w.+-]*"
    for row, found in post.printed(rf"\bLinux(?: version| \S+| <.*?>)?[ -]({release})", "linux"):
        learn_kernel(found[1], row, system)
    for row, found in post.printed(
        r"^`?([2-7]\.\d{1,2}\.\d+(?:\.\d+)?[-+][\w.+-]*[a-z][\w.+-]*)(?: #\d.*)?$", "-", "+"
    ):
        learn_kernel(found[1], row, system)
    for row, found in post.printed(
        r"^(?:PRETTY_NAME=|VERSION=|Description: |Distro: |OS: )(.+)", "=", "description", "distro", "os:"
    ):
        learn_distribution(found[1], row, system)
    for row in post.rows_with("/jammy", "/noble", "/bookworm", "/trixie", "deb12u", "deb13u", "-arch", "/nix/store"):
        learn_distribution(
            re.sub(r"\d-arch\d", " archlinux ", row.text.replace("/nix/store", " nixos ")), row, system, Trust.PAST
        )
    for pattern, words, name in (
        (
            r"^(?:\(\S+\) )?(?:PS )?[A-Z]:\\|[A-Z]:\\(?:Users|Windows|Program)|\w\.(?:dll|exe)\b",
            (":\\", ".dll", ".exe"),
            "Windows",
        ),
        (
            r"/vendor/lib|com\.termux|\bdlopen failed: library|\badb shell",
            ("/vendor/", "termux", "dlopen failed", "adb "),
            "Android",
        ),
        (r"\.dylib\b|/Users/\w+/|OpenCL\.framework", (".dylib", "/users/", ".framework"), "macOS"),
    ):
        for row in post.rows_with(*words):
            if re.search(pattern, row.text) and "/mnt/c/" not in row.text:
                system.os.learn(name, row, Trust.TOLD)


def surroundings(post: Post, system: System) -> None:
    """Read the prompts, commands and paths that show a container, WSL, a sandbox or conda."""
    for kind, pattern, words in (
        (
            "container",
            r"root@[0-9a-f]{12}:|^(?:Apptainer|Singularity)>|/\.dockerenv",
            ("root@", "tainer>", "ity>", "dockerenv"),
        ),
        (
            "container",
            r"\b(?:docker|podman|kubectl|lxc|apptainer|singularity) (?:compose )?(?:run|exec|shell)\b",
            (" run", " exec", " shell"),
        ),
        ("wsl", r"microsoft-standard|/usr/lib/wsl|/dev/dxg", ("microsoft-", "/wsl", "/dxg")),
        ("sandbox", r"\b(?:flatpak|snap) run\b|\.var/app/|/snap/", ("flatpak", "snap", ".var/app")),
        ("conda", r"(?:\b|ana|mini)conda\d?\b|miniforge|mamba", ("conda", "miniforge", "mamba")),
        ("termux", r"(?i)termux", ("termux",)),
    ):
        for row in post.rows_with(*words):
            if (found := re.search(pattern, row.text)) and (not row.is_prose or kind in ("conda", "termux")):
                system.within[kind].learn(row.heading.strip() if row.kind is Kind.COMMAND else found[0], row)


def packages(post: Post, system: System) -> None:
    """Read installed packages as dpkg, apt, pacman, rpm, dnf and zypper list them, in a line or a block."""
    for row, found in post.printed(_PACKAGE, *_PACKAGE_WORDS):
        is_only_available = "/" in found[0] and "apt" in row.heading and "installed" not in row.text + row.heading
        if not row.is_prose and not is_only_available:
            _learn_package(found["name"], found["version"], row, system)
    for row, found in post.printed(r"^(?:Name ?: |Package: )?([\w+-]*-[\w+-]+):?$", *_PACKAGE_WORDS):
        for below in post.below(row, 8):
            if version := re.match(r"(?:Version ?|Installed): (?:\d:)?(\d\S+)", below.text):
                _learn_package(found[1], version[1], below, system)
                break
    # A package's exact name would show nothing of the others.
    listing = (
        r"(?i)\b(?:dpkg (?:-l|--list)|apt list --installed|pacman -Q|rpm -qa|dnf list).*(?:\bgrep\b.*|\*)(?:opencl|icd)"
        r"|\b(?:pacman -Qs|zypper se(?:arch)? -i) opencl $"
    )
    for command, rows, _ in post.outputs_of(listing):
        if any(row == each.row for each in system.packages.values() for row in rows):
            system.package_search.learn(command.heading.strip(), command)


def _learn_package(name: str, version: str, row: Row, system: System) -> None:
    if not any(word in name.lower() for word in _PACKAGE_WORDS) or name == "ROCm":
        return
    system.packages[name].learn(version, row)
    for pattern, runtime in _RUNTIME_PACKAGES.items():
        if re.fullmatch(pattern, name):
            learn_release(runtime, version, row, system)
    if "legacy" in name and name.startswith("intel"):
        system.runtimes.setdefault("Intel", row)


def runtimes(post: Post, system: System) -> None:
    """Read which vendors' runtimes are in use, and the releases that their paths and banners show."""
    for vendor, (pattern, words) in _SIGNS_OF_A_RUNTIME.items():
        # hashcat lists every vendor's driver when it finds none.
        rows = (row for row in post.rows_with(*words) if re.search(pattern, row.text) and "or later)" not in row.text)
        if row := next(rows, None):
            system.runtimes.setdefault(vendor, row)
            system.uses_rocm |= vendor == "AMD" and any(word in post.lowered for word in ("rocm", "rock", "hsa", "kfd"))
    in_a_path = (
        r"(?:/opt/rocm-|rocm-rel-|amdgpu-install[_-]|repo\.radeon\.com/rocm/\w+/)(\d\.\d+)|amdocl64_(\d)(\d\d)\d\d_"
    )
    for row, found in post.printed(in_a_path, "rocm-", "amdgpu-install", "repo.radeon", "amdocl64_"):
        trust = Trust.PRINTED if "rocm-rel-" in found[0] and "hsa api" in row.text else Trust.TOLD
        system.releases["rocm"].learn(Release(found[1] or f"{found[2]}.{int(found[3])}"), row, trust)
    for row, found in post.printed(r"NVRM version: (.*)", "nvrm version"):
        learn_nvidia_module(found[1], row, system)
    for row, found in post.printed(r"libnvidia-opencl\.so\.(\d{3}\S+)|NVIDIA-SMI.*Driver Version: (\S+)", "nvidia-"):
        learn_release("nvidia", found[1] or found[2], row, system)
    for module in system.dkms:
        learn_release(
            "nvidia" if module.name == "nvidia" else "rocm",
            re.sub(r"^[5-9]\..*", "", module.version),
            module.row,
            system,
            Trust.PAST,
        )
    for row, found in post.printed(r"OpenGL .*version.* Mesa (\S+)", " mesa "):
        learn_release("mesa", found[1], row, system)


def icd_files(post: Post, system: System) -> None:
    """Read listings of the vendors folder, and the libraries that its files name."""
    absent = (
        rf"(?:cannot access |cat: |grep: |find: |cd: |directory: |found: ).?({_VENDORS_FOLDER})/?(?:\*(?:\.icd)?)?.?"
        r"(?:: No such|$)"
    )
    for row, found in post.printed(rf'{absent}|"(/etc/OpenCL/vendors)/?", O_RD.*ENOENT', "/etc/opencl"):
        system.icd_folder.learn(found[1] or found[2], row)
    for row, found in post.printed(r"([\w.+-]+\.icd)\b(?!.*No such)(?::(\S+\.so[\d.]*))?", ".icd"):
        if not row.is_prose:
            system.icd_files[found[1]].learn(found[2] or "", row)
    for command, rows, is_closed in post.outputs_of(
        rf"\b(?:l[sl]|tree|find|cat|grep|head|tail|more)\b[^|]* {_VENDORS_FOLDER}"
    ):
        _read_vendors_folder(command, [row for row in rows if not row.is_prose], is_closed, system)


def _read_vendors_folder(command: Row, rows: list[Row], is_closed: bool, system: System) -> None:
    whole = re.search(rf"({_VENDORS_FOLDER})(?<=vendors)/?(?:\*(?:\.icd)?)?(?: $|;)", command.heading)
    whole = whole or re.match(r"(?:find|tree|ls -\w*R\w*) (/etc/OpenCL)(?:/vendors)?/?(?: -type f)? $", command.heading)
    libraries = [row for row in rows if re.fullmatch(r"\S+\.so[\d.]*", row.text) and ".icd:" not in row.text]
    named = re.search(r"[\w.-]+\.icd", command.heading)
    for row in libraries:
        system.icd_files[named[0] if named else row.text.rpartition("/")[2]].learn(row.text, row)
    has_files = libraries or any(".icd" in row.text for row in rows)
    has_total = any(re.match(r"total \d|0 directories, 0 files", row.text) for row in rows[:2])
    is_empty = (is_closed and not rows) or (has_total and (is_closed or len(rows) > 2 or rows[0].text == "total 0"))
    if whole and (has_files or is_empty):
        system.icd_folder.learn(whole[1], command)


def libraries(post: Post, system: System) -> None:
    """Read the libraries that ldd, ls and strace show to be missing."""
    for row, found in post.printed(r"(\S+) => not found", "=> not found"):
        if found[1].startswith("libOpenCL") or (re.search(r"\bldd\b", row.heading) and names_a_driver(row.heading)):
            system.missing_libraries[found[1]].learn("needed", row)
    absent = (
        r"(?:cannot access|ldd:|cannot open) .?(/[\w./+-]+\.so[\d.]*).?:? \(?No such|^(/\S+\.so[\d.]*): broken symbolic"
    )
    for row, found in post.printed(absent, "no such file", "broken symbolic"):
        system.missing_libraries[found[1] or found[2]].learn("absent", row)
    for command, rows, _ in post.outputs_of(r"\bl[sl](?: -\w+)* /opt/? $"):
        folders = " ".join(row.text for row in rows)
        for library in system.icd_files.values():
            release = re.match(r"/opt/(rocm-[\d.]+)/", library.value)
            if release and "rocm" in folders and release[1] not in folders:
                system.missing_libraries[library.value].learn("absent", command)
    # The dynamic linker tries folder after folder, and its search ends in /usr/lib.
    tries = list(post.printed(rf'open(?:at)?\((?:AT_FDCWD, )?"([^"]*)/({_TRACED})".*= (-1 ENOENT|\d)', "open"))
    opened = {found[2] for _, found in tries if found[3].isdigit()}
    for row, found in tries:
        if found[2] not in opened and (found[1] in ("/usr/lib", "/usr/lib64") or "nvvm" in found[2]):
            system.missing_libraries[found[2]].learn("searched for", row)


def backtrace(post: Post, system: System) -> None:
    """Read the libraries in a debugger's frames, and the one that the kernel or Windows blames for a crash."""
    pattern = (
        r"(?:^|\) |\? )(?:from|at) \S*/(lib[\w+.-]+\.so[\d.]*)$|segfault at .* in (lib[\w+.-]+)"
        r"|[Ff]aulting module name: ([\w.-]+)"
    )
    for row, found in post.printed(pattern, "from /", "segfault at", "faulting module name"):
        # Where the innermost frame names no library, the crash is not known to be in the first one that is named.
        if not system.backtrace and re.match(r"#[1-9]", row.text):
            system.backtrace.append(Fact("", row))
        system.backtrace.append(Fact(found[found.lastindex or 0], row, Trust.PRINTED))


def variables(post: Post, system: System) -> None:
    """Read the variables that are listed, exported or set for a command, and forget those that are unset later."""
    for row in post.rows_with("_devices", "_ordinal", "_vendor", "_enable", "_capabilities"):
        is_searched_for = re.search(r"\b(?:[ef]?grep|rg|sed|echo)\s", row.heading) and row.kind is Kind.COMMAND
        if is_searched_for or (
            row.kind is Kind.OUTPUT and not re.match(rf"(?:declare -x |ENV |- )?(?:{VARIABLES})=", row.text)
        ):
            continue
        for found in re.finditer(rf"\b({VARIABLES})=(\S*)", row.text):
            system.variables[found[1]].learn(found[2].strip("\"'`;"), row)
        for found in re.finditer(rf"\b({VARIABLES})\b", row.heading if row.heading.startswith("unset ") else ""):
            system.variables.pop(found[1], None)


EXTRACTORS = (operating_system, surroundings, packages, runtimes, icd_files, libraries, backtrace, variables)
