"""What listings and traces show to be absent: registered drivers, packages and libraries."""

import re
from collections.abc import Iterator, Sequence

from clparse.causes.cards import Card
from clparse.causes.catalogue import seen
from clparse.causes.post import Post
from clparse.causes.signs import Sighting

SIGNS = (
    *("vendors-folder-empty", "no-icd-for-the-card", "no-runtime-package", "no-render-node"),
    *(
        "library-never-opened",
        "two-llvms",
        "icd-names-no-file",
        "uvm-not-in-lsmod",
        "conda-folder-empty",
        "nvidia-versions-differ",
    ),
)

_LISTS_VENDORS = (
    r"\b(?:ls|ll|tree)\b(?: -\w+)* (?:/etc|\S*(?:CONDA_PREFIX|envs/)\S*/etc)/OpenCL/vendors/?(?:\*(?:\.icd)?)? $"
)
_LISTS_PACKAGES = r"(?i)\b(?:dpkg -l|apt list --installed|pacman -Q|rpm -qa|dnf list)\b.*\bgrep\b.*opencl"
# Words in the name of an .icd file or a package that can serve each maker's GPUs.
_SERVED_BY = {
    "AMD": r"amd|rocm|mesa|rusticl",
    "Intel": r"intel(?!64)|neo|igdrcl|beignet|rusticl",
    "NVIDIA": r"nvidia|cuda",
    "Arm": r"mali|arm|rusticl",
    "Qualcomm": r"adreno|qcom|qualcomm|rusticl|vendor",
}
_ANY_RUNTIME = r"(?i)amd(?!64)|rocm|mesa|rusticl|intel|beignet|nvidia|cuda|mali|pocl|clvk|oclgrind"


def observe(post: Post, wanted: Sequence[Card]) -> Iterator[tuple[str, Sighting]]:
    yield from _vendors_folder(post, wanted)
    for command, output, _ in post.outputs_of(_LISTS_PACKAGES):
        listed = "\n".join(row.text for row in output)
        if "ocl-icd" in listed and not re.search(_ANY_RUNTIME, listed):
            yield "no-runtime-package", Sighting([row.quoted() for row in (command, *output[:2])])
    for command, output, _ in post.outputs_of(r"\b(?:ls|ll)\b(?: -\w+)* /dev/dri/? $"):
        listed = " ".join(row.text for row in output)
        if "card0" in listed and "renderD" not in listed:
            yield (
                "no-render-node",
                Sighting([command.quoted(), *(row.quoted() for row in output if "card0" in row.text)]),
            )
    yield from _nvidia_modules(post)
    yield from _registered_paths(post)
    yield from _traces(post)


def _nvidia_modules(post: Post) -> Iterator[tuple[str, Sighting]]:
    for command, output, _ in post.outputs_of(r"\blsmod\b(?: \| grep(?: -\w+)* .?nv\w*.?)? $"):
        modules = {row.text.split()[0]: row for row in output}
        if "nvidia" in modules and "nvidia_uvm" not in modules:
            yield "uvm-not-in-lsmod", Sighting([command.quoted(), modules["nvidia"].quoted()])
    libraries = seen("nvidia-libraries", post)
    for module in seen("nvidia-module", post)[-1:]:
        if libraries and module.values["loaded"] not in {each.values["installed"] for each in libraries}:
            yield (
                "nvidia-versions-differ",
                Sighting([*module.lines, *libraries[0].lines], {**module.values, **libraries[0].values}),
            )


def _registered_paths(post: Post) -> Iterator[tuple[str, Sighting]]:
    absent = {each.values["library"]: each.lines[0] for each in seen("library-path-absent", post)}
    in_opt = [
        (command, " ".join(row.text for row in rows))
        for command, rows, _ in post.outputs_of(r"\bl[sl](?: -\w+)* /opt/? $")
    ]
    for each in seen("registered-path", post):
        path = each.values["library"]
        release = re.match(r"/opt/(rocm-[\d.]+)/", path)
        lacking = [
            command.quoted() for command, names in in_opt if release and "rocm" in names and release[1] not in names
        ]
        if proof := absent.get(path) or next(iter(lacking), None):
            yield "icd-names-no-file", Sighting([*each.lines, proof], each.values)


def _vendors_folder(post: Post, wanted: Sequence[Card]) -> Iterator[tuple[str, Sighting]]:
    for command, output, is_closed in post.outputs_of(_LISTS_VENDORS):
        named = [row for row in output if re.search(r"\.icd\b(?!')", row.text) and "No such" not in row.text]
        has_total = any(re.match(r"total \d|0 directories, 0 files", row.text) for row in output[:2])
        names = " ".join(name for row in named for name in re.findall(r"[\w.-]+\.icd\b", row.text))
        if not named and ((is_closed and not output) or (has_total and (is_closed or len(output) > 2))):
            yield (
                "vendors-folder-empty" if " /etc" in command.heading else "conda-folder-empty",
                Sighting([row.quoted() for row in (command, *output[:1])]),
            )
        elif named and wanted and not any(re.search(_SERVED_BY[card.vendor], names, re.I) for card in wanted):
            yield "no-icd-for-the-card", Sighting([named[0].quoted(), wanted[0].line], {"card": wanted[0].name})


def _traces(post: Post) -> Iterator[tuple[str, Sighting]]:
    """The dynamic loader tries folder after folder, so a failure counts only if no later try succeeds."""
    tries = seen("library-tried", post)
    opened = {each.values["library"] for each in tries if "error" not in each.values}
    # A search ends in /usr/lib. One that stops before that was cut.
    for each in tries:
        if each.values["library"] not in opened and each.values["folder"] in ("/usr/lib", "/usr/lib64"):
            yield "library-never-opened", each
    by_version = {each.values["llvm"]: each.lines[0] for each in seen("llvm-frame", post)}
    if len(by_version) > 1:
        yield "two-llvms", Sighting(list(by_version.values())[:2])
