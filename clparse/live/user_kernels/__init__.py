"""The user's own kernel files, and the runs that they ask for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from clparse.live.user_kernels.arguments import Argument, Sampler
from clparse.model.errors import ClparseError
from clparse.model.file_names import display_name
from clparse.model.programs import OWN_KERNEL


@dataclass(frozen=True, kw_only=True)
class Run:
    """One launch of a kernel, as a policy file describes it."""

    kernel: str
    size: Sequence[int]
    group: Sequence[int] = ()
    arguments: Sequence[Argument | Sampler] = ()
    tolerance: float | None = None

    def __str__(self) -> str:
        """Return all that decides its results, so that it is compared only with the same run."""
        shape = " in groups of ".join("x".join(map(str, each)) for each in (self.size, self.group) if each)
        return f"{self.kernel}({', '.join(map(str, self.arguments))}) over {shape}"


@dataclass(frozen=True, kw_only=True)
class KernelFile:
    """A file or folder of kernels. Paths in `options` start at `base`, and in `extra_options` at the working folder."""

    path: Path
    options: str = ""
    base: Path = Path()
    extra_options: str = ""
    name: str = ""
    runs: Sequence[Run] = ()

    @property
    def all_options(self) -> str:
        """The policy's options, and then the command line's."""
        return " ".join(f"{self.options} {self.extra_options}".split())


@dataclass(frozen=True, kw_only=True)
class Compilation:
    """What the compiler is given. It builds from within `folder`, since drivers disagree on how to quote a path."""

    folder: str
    text: str
    options: str
    digest: str
    headers: tuple[str, ...]
    has_atomics: bool
    unfollowed: str | None  # the operand of an #include whose file the digest may lack


def kernel_files(
    paths: Iterable[str | PathLike[str]], of_policy: Sequence[KernelFile], options: str
) -> list[KernelFile]:
    """Return the files to build: the given paths, or else the policy's."""
    files = [KernelFile(path=Path(path)) for path in paths] or of_policy
    if options and not files:
        raise ClparseError("--build-options needs a kernel of yours, from --kernel or the policy file")
    return [replace(each, extra_options=options) for each in files]


def _files_of(entry: KernelFile) -> list[KernelFile]:
    """Return a folder's `.cl` files, or the file itself."""
    if not entry.path.is_dir():
        return [entry]
    if entry.runs or entry.name:
        raise ClparseError(f"{entry.path}: is a folder, and only a file can have a name or runs")
    if not (paths := sorted(each for each in entry.path.glob("*.cl") if not each.name.startswith("."))):
        raise ClparseError(f"{entry.path}: holds no .cl file")
    return [replace(entry, path=path) for path in paths]


def by_check(entries: Iterable[KernelFile]) -> dict[str, KernelFile]:
    """Return each file by its check's id. That has the file's name, and its folder's too where two share one."""
    listed = [(entry.path, each) for entry in entries for each in _files_of(entry)]
    # An entry for one file takes the place of its folder's.
    singled_out = {each.path.resolve() for path, each in listed if path == each.path and not each.name}
    files = [each for path, each in listed if path == each.path or each.path.resolve() not in singled_out]
    distinct = list({(each.path.resolve(), each.options, each.name, str(each.runs)): each for each in files}.values())
    same_name = Counter(each.path.name for each in distinct if not each.name)
    checks = {}
    for each in distinct:
        folder = f"{each.path.resolve().parent.name}/" if same_name[each.path.name] > 1 else ""
        name = each.name or display_name(folder + each.path.name)
        if OWN_KERNEL + name in checks:
            raise ClparseError(
                f"{each.path}: two checks would be {OWN_KERNEL}{name}; give each a `name` in the policy file"
            )
        checks[OWN_KERNEL + name] = each
    return checks
