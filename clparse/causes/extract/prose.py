"""Extractors for what people write, and for issue forms. What they find is trusted less than a program's output."""

import re
from collections.abc import Iterator, Sequence

from clparse.causes.extract.complaints import read_complaints
from clparse.causes.extract.hardware import WITHOUT_ATOMICS
from clparse.causes.extract.sentences import Phrase, Sentence, sentences_of
from clparse.causes.extract.software import learn_distribution, learn_kernel, learn_release
from clparse.causes.extract.told_setup import read_told_setup
from clparse.causes.mentions import is_stated
from clparse.causes.post import Post
from clparse.causes.system import Gpu, Release, Runtime, Statement, System, Trust
from clparse.model.hardware.families import Clue, families_in

_RELEASES: dict[Runtime, Phrase] = {
    "rocm": Phrase(
        r"(?i)\brocm\b(?:[ -]?(?:opencl-runtime|version|release|is|v|from|the current|to)\b:?)*[ :/-]?v?(?=[1-7]\b)"
        r"|\brocm(?=[1-7]\.\d)",
        ("rocm",),
    ),
    "intel": Phrase(r"(?<![\d.])(?=[12]\d\.[0-5]\d\.\d{5}\b)", (".",)),
    "nvidia": Phrase(
        r"(?i)\b(?:nvidia[ -])?driver(?: version| branch| is)?[:,]?[ -](?=[3-6]\d\d\b)"
        r"|\b(?=[3-6]\d\d(?:\.[\d.]+|xx)? (?:driver|branch))",
        ("driver", "branch"),
    ),
    "mesa": Phrase(r"(?i)\bmesa(?: version| is)?:? (?=[12]\d\.\d)", ("mesa",)),
}
_KERNEL = Phrase(
    r"(?i)\b(?:kernel|linux)(?: version| is| from| to)?:? v?(?=[3-7]\.\d)|\b(?=[3-7]\.\d{1,2}[\w.+-]* (?:\w+ )?kernel)"
    r"|(?<![\w./-])(?=[3-7]\.\d{1,2}\.\d+-\d+-(?:generic|amd64|pve))",
    ("kernel", "linux", "-generic", "-amd64", "-pve"),
)
_MOVED = r"[\w.+-]+(?: up)? (?:to|->|\u2192) (?:\w+ )?v?(?=\d)"
_WITHIN = {
    "container": Phrase(
        r"(?i)\b(?:in|inside|within|from|under) (?:a |an |the |my |this )?(?:[\w.-]+ ){0,3}?"
        r"(?:docker|podman|lxc|container|distrobox|pod)\b|Virtualization\W{1,6}(?:Docker|LXC|Podman)|Docker Desktop"
        r"|\b(?:docker|podman) run\b[^`]*|Dockerfile|docker[- ]compose"
        r"|--gpus[ =]all|\bkubectl exec|\b(?:k8s|kubernetes) pod"
        r"|\b(?:nvidia/(?:cuda|opencl)|nvcr\.io/[\w/-]+|rocm/[\w.-]+):[\w.]",
        ("docker", "pod", "lxc", "container", "distrobox", "--gpus", "kubectl", "nvidia/", "nvcr.io", "rocm/"),
    ),
    "wsl": Phrase(r"(?i)\b(?:WSL ?[12]?|WLS2)\b|Windows Subsystem for Linux", ("wsl", "wls2", "subsystem")),
    "vm": Phrase(
        r"(?i)\b(?:VirtualBox|VMware|ESXi|Hyper-V|Parallels)\b(?!, \d)"
        r"|\b(?:in|inside|within|on|under|to) (?:an?|my|the|this) (?:[\w.]+ ){0,2}?"
        r"(?:virtual machine|(?-i:VM)|guest)\b",
        ("virtual", "vm", "esxi", "hyper-v", "parallels", "guest"),
    ),
    "sandbox": Phrase(r"(?i)\bflatpak\b|\b(?:the|a|as) snap\b|\bsnap (?:version|package)", ("flatpak", "snap")),
}
_SYSTEMS = {
    "Windows": Phrase(
        r"(?i)\bWin(?:dows)? ?(?:7|8|10|11|Server)\b|Device Manager|\bon Windows\b", ("win", "device manager")
    ),
    "macOS": Phrase(
        r"(?i)\bmacOS\b|\bOS ?X\b|MacBook|\bMac (?:mini|Pro|Studio)|\bM[1-4] (?:Air|Pro|Max)",
        ("mac", "osx", "os x", " air", " pro", " max"),
    ),
    "Android": Phrase(r"(?i)\bAndroid\b|targetSdk|\bAPK\b", ("android", "targetsdk", "apk")),
}
_SLOW_LINK = Phrase(
    r"(?i)\b(?:Thunderbolt ?[12]|TB[12]|PCI-?e(?:xpress)? ?(?:gen ?)?[12](?:\.[01])?(?![\dx.]))\b",
    ("thunderbolt", "tb", "pci"),
)
_OLD_HOST = Phrase(
    WITHOUT_ATOMICS,
    (
        *("fx", "phenom", "opteron", "athlon", "a4-", "a6-", "a8-", "a10-", "family", "rd8", "rd9"),
        *("core", "i3", "i5", "i7", "xeon", "bridge", "pentium", "celeron"),
    ),
)
_COMPONENT = r"(?:roc[mk]|driver|kernel|mesa|runtime|amdgpu|firmware|dkms|hsa|\bneo\b|opencl|\d\.\d)"
_CURES = (
    r"(?:works?|working|fine|fixe[sd]|cure[sd]|solve[sd]|resolve[sd]|helps|go(?:es)? away|went away|brings? it back"
    r"|gone)"
)
_GOES_BACK = r"\b(?:downgrad\w+|(?:roll\w*|go\w*|went|switch\w*) back|rollback|revert\w*|pinning)\b"
_STATEMENTS = {
    Statement.WORKS_AS_ROOT: Phrase(
        r"(?i)\b(?:works?|runs|shows up|appears|is (?:listed|detected|found|shown|there)|fine)(?: [\w']+){0,5}? "
        r"(?:with|as|under|using) .?(?:sudo|root)\b(?! (?:or|nor|either|too))"
        r"|\b(?:sudo \S*(?:clinfo|rocminfo).?|(?:with|as) (?:sudo|root),?(?: it| everything| \w+info)?) "
        r"(?:works|does work|is (?:detected|listed|found|fine)"
        r"|(?:does )?(?:lists?|shows?|finds?|sees?|detects?) (?:the|my|it|both|all)\b(?! same))"
        r"|\bonly (?:works? )?(?:as|for|with) (?:root|sudo)\b|\b(?:needs?|requires?|have to use) (?:sudo|root)\b"
        r"|\b(?:unless|only)\b(?: [\w']+){1,8}? (?:as root|with sudo|use sudo|sudo it)\b",
        ("sudo", "root"),
    ),
    Statement.WORKS_WITH_LIBRARY_PATH: Phrase(
        r"(?i)(?:LD_LIBRARY_PATH|ld\.so\.conf|(?:full|absolute) path).{0,120}?\b"
        r"(?:works|fixe[sd]|is found|are found|finds|shows up|appears|helps)"
        r"|\b(?:works|fixed|solved|workaround)\b.{0,80}?(?:LD_LIBRARY_PATH|ld\.so\.conf|(?:full|absolute) path)",
        ("path", "ld.so"),
    ),
    Statement.OLDER_RELEASE_WORKS: Phrase(
        rf"(?i){_GOES_BACK}(?=.*{_COMPONENT})[^;]{{0,120}}?\b{_CURES}"
        rf"|\b(?:previous|older|old|earlier|last) (?:\w+ )?(?:version|release|driver|kernel|rocm)\S* (?:\S+ ){{0,3}}?"
        r"(?:works|worked|(?:is|was) (?:fine|ok))"
        rf"|\b(?:work(?:s|ed)|was working|ran)(?: \w+){{0,3}}? (?:with|on|in|under) "
        r"(?:rocm|kernel|driver|mesa|linux)[ -]?v?\d"
        rf"|\b(?:rocm|kernel|driver|mesa)[ -]?v?\d[\w.-]* (?:works|worked|was (?:fine|ok|working))|\bis a regression\b"
        r"|\b(?:works|worked|(?:was|is) (?:fine|ok))(?: \w+)? (?:with|on|in|under) v?[1-7]\.\d{1,2}\b"
        r"|\b(?:with|on|in|under) (?:\w+ )?v?[1-7]\.[\d.]+,?(?: \w+){1,2} (?:works|worked|(?:was|is) (?:fine|ok))",
        ("downgrad", "back", "revert", "pinning", "work", "fine", "ok", "ran", "regression"),
    ),
    Statement.AFTER_SUSPEND: Phrase(
        r"(?i)\b(?:after|on|upon|once)(?: \w+){0,3}? (?:suspend|resum|sleep\b|hibernat|wak(?:e|ing))"
        r"|\b(?:wak|wok|resum)\w+(?: \w+){0,3}? from (?:sleep|suspend|standby|hibernat)",
        ("suspend", "resum", "sleep", "hibernat", "wak", "standby"),
    ),
    Statement.GPU_IS_PASSED_THROUGH: Phrase(
        r"(?i)\bpass(?:ed|ing)?[ -]?(?:\w+ ){0,3}?thr(?:ough|u)|\bSR-?IOV|\bvfio", ("thr", "iov", "vfio")
    ),
    Statement.ANOTHER_PROGRAM_LISTS_IT: Phrase(
        r"(?i)\b(?:clinfo|hashcat|GPU-Z|Caps Viewer)\b(?: \S+){0,2}? "
        r"(?:lists|shows|sees|finds|detects|works|has a tick)"
        r"(?! (?:nothing|none|no|0|zero|only|just)\b)",
        ("clinfo", "hashcat", "gpu-z", "caps viewer"),
    ),
    Statement.AWAY_FROM_THE_DESKTOP: Phrase(
        r"(?i)\b(?:over|via|through|from|in an?) ssh\b|\bas a (?:\w+ )?service\b", ("ssh", "service")
    ),
    Statement.AFTER_UNPLUGGING: Phrase(
        r"(?i)\b(?:hot.?)?unplug|\bpull(?:ing)? the eGPU|\b(?:disconnect|detach|unbind)\w* (?:the|my|an?) e?GPU",
        ("unplug", "gpu"),
    ),
    Statement.GPU_IS_UNLISTED: Phrase(
        r"(?i)\bno (?:official )?(?:rocm )?support for"
        r"|(?:not|n't) (?:yet )?(?:officially supported|supported officially"
        r"|on the (?:official )?(?:support\w* )?list)",
        ("support", "list"),
    ),
    Statement.HAS_AMDGPU_PRO: Phrase(r"(?i)amdgpu-pro[ -]1[67]\.\d0", ("amdgpu-pro",)),
    Statement.USES_FAST_MATH: Phrase("(?i)-cl-fast-relaxed-math", ("-math",)),
    Statement.SOLVED: Phrase(
        r"(?i)\b(?:solved|fixed|resolved|cured|that did it|works now|now it works|working now|all good now)\b",
        ("solved", "fixed", "cured", "did it", "now"),
    ),
}


def prose(post: Post, system: System) -> None:
    """Read what the sentences of a post tell of failures, and of the machine."""
    if sentences := sentences_of(post, system):
        for read in (
            read_complaints,
            _read_gpus,
            _read_releases,
            _read_surroundings,
            read_told_setup,
            _read_statements,
        ):
            read(sentences, system)


def _read_gpus(sentences: Sequence[Sentence], system: System) -> None:
    """Read the GPUs that are named, and the graphics of a CPU that is."""
    if not (system.failures or system.messages or system.nodes) and any(device.is_gpu for device in system.devices):
        return
    on_the_bus = {gpu.vendor for gpu in system.gpus if gpu.slots and not gpu.is_integrated}
    named = [gpu for clue in ("chips", "names") for gpu in _named_gpus(sentences, clue)]
    cpus: Sequence[Sentence] = [Sentence(system.cpu.value, system.cpu.row)] if system.cpu else sentences
    named += _named_gpus(cpus, "cpus")
    for gpu in sorted(named, key=lambda each: (-each.trust, each.row.number)):
        others = [each for each in system.gpus if each.vendor == gpu.vendor]
        is_outweighed = gpu.vendor in on_the_bus or system.bus or (others and gpu.trust < Trust.TOLD)
        is_same_chip = gpu.is_integrated and any(each.is_integrated and each.family for each in others)
        if any(each.may_be(gpu) for each in others) or not (is_outweighed or is_same_chip):
            system.add_gpu(gpu)


def _named_gpus(within: Sequence[Sentence], clue: Clue) -> Iterator[Gpu]:
    for sentence in within:
        found = list(families_in(sentence.text, clue)) if re.search(r"\d|[A-Z]", sentence.text) else []
        # A list of many is of the targets that some program is built for.
        if len({family for family, _ in found}) >= 4:
            continue
        for family, word in found:
            if trust := sentence.trust_in(word):
                name = f"the graphics of the {word[0]}" if clue == "cpus" else word[0]
                yield Gpu(family.vendor, name, sentence.row, Trust.IMPLIED if clue == "cpus" else trust, family=family)


def _read_releases(sentences: Sequence[Sentence], system: System) -> None:
    """Read the releases of runtimes and of the kernel. In "from 5.4 to 5.7", the second one counts."""
    for sentence in sentences:
        if "or later)" in sentence.text or re.search(r"\+rocm|/whl/", sentence.text):
            continue
        for runtime, phrase in _RELEASES.items():
            for number, trust in _numbers_after(phrase, sentence):
                if runtime == "rocm" and re.fullmatch(r"\d(?:\.x)?\.?", number):
                    system.releases["rocm"].learn(
                        Release(f"{number[0]}.0", f"{number[0]}.99"), sentence.row, Trust.PAST
                    )
                else:
                    learn_release(runtime, number, sentence.row, system, trust)
                if runtime == "intel":
                    system.runtimes.setdefault("Intel", sentence.row)
        for number, trust in _numbers_after(_KERNEL, sentence):
            learn_kernel(number.rstrip("."), sentence.row, system, trust)


def _numbers_after(phrase: Phrase, sentence: Sentence) -> Iterator[tuple[str, Trust]]:
    for found, trust in sentence.stated(phrase):
        rest = sentence.text[found.end() :]
        if moved := re.match(_MOVED, rest):
            rest, trust = rest[moved.end() :], Trust.TOLD
        # The release that cures it is not the one that fails.
        if re.search(_GOES_BACK, sentence.text[: found.end()], re.IGNORECASE) and re.search(rf"\b{_CURES}", rest):
            trust = Trust.PAST
        if number := re.match(r"[\w.+-]+", rest):
            yield number[0], trust


def _read_surroundings(sentences: Sequence[Sentence], system: System) -> None:
    """Read the operating system, the distribution, any container or virtual machine, and a host without atomics."""
    for sentence in sentences:
        if len(sentence.text) < 300:
            learn_distribution(sentence.text, sentence.row, system, Trust.TOLD)
    for sentence in sentences:
        for name, phrase in _SYSTEMS.items():
            for _, trust in sentence.stated(phrase):
                # Many tell that the GPU works under Windows, so any sign of Linux outweighs this.
                if trust is Trust.TOLD:
                    system.os.learn(name, sentence.row, Trust.IMPLIED)
    for sentence in sentences:
        for kind, phrase in _WITHIN.items():
            for found, trust in sentence.stated(phrase):
                is_beside = re.search(r"(?i)\b(?:as well|too|also|another container)\b", sentence.text)
                if trust >= Trust.ASKED and not (is_beside and kind == "container"):
                    system.within[kind].learn(found[0], sentence.row, trust)
    if any(gpu.vendor == "AMD" for gpu in system.gpus):
        for sentence in sentences:
            for phrase in (_SLOW_LINK,) if system.cpu else (_SLOW_LINK, _OLD_HOST):
                for found, trust in sentence.stated(phrase):
                    system.lacks_atomics.learn(found[0], sentence.row, trust)


def _read_statements(sentences: Sequence[Sentence], system: System) -> None:
    """Read the circumstances that point at a cause, such as "it works as root"."""
    if not (system.failures or system.messages or system.nodes):
        return
    for sentence in sentences:
        for statement, phrase in _STATEMENTS.items():
            if found := next(sentence.matches(phrase), None):
                before, after = sentence.text[: found.start()], sentence.text[found.end() :]
                is_denied = statement is not Statement.GPU_IS_UNLISTED and re.search(
                    r"(?i)n't|\b(?:not|no|never|same)\b", found[0]
                )
                is_tried = re.match(r"(?i)\W*if (?!you)", before)
                if not is_denied and is_stated("" if is_tried else before, after):
                    system.statements[statement] = sentence.row
