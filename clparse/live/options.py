"""What a live run is asked to do."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from clparse.live.user_kernels import KernelFile
from clparse.model.errors import ClparseError, unknown_name
from clparse.model.programs import OWN_KERNEL

USUAL_TIMEOUT = 60  # seconds; a check that takes longer has hung
LONGEST_TIMEOUT = 2_000_000  # seconds; a wait counts milliseconds in 32 bits


@dataclass(frozen=True, kw_only=True)
class Options:
    validate: bool = True
    thorough: bool = False
    bench: bool = False
    timeout: float = USUAL_TIMEOUT
    platforms: Sequence[str] = ()  # numbers from 1, or parts of names
    devices: Sequence[str] = ()
    only: Sequence[str] = ()  # checks, by the start of their ids
    also: Collection[str] = ()  # thorough checks to run all the same, since a baseline has them
    kernels: Sequence[KernelFile] = ()
    reproducers: Path | None = None
    allocation_cap: int = 256 << 20

    @property
    def is_filtered(self) -> bool:
        return bool(self.platforms or self.devices)

    def chosen(self, is_thorough: Mapping[str, bool], own_kernels: Collection[str]) -> list[str]:
        """Return the ids of the checks to run. The user's own kernels always run, since the user named them.

        `is_thorough` has each of clparse's checks. A prefix that only thorough ones have asks for them.
        """
        usual = [name for name in is_thorough if self.thorough or not is_thorough[name] or name in self.also]
        chosen = set() if self.only else set(usual)
        for prefix in self.only:
            if prefix.startswith(OWN_KERNEL) and not own_kernels:
                raise ClparseError(f"--only {prefix}: no kernel is named, by --kernel or in a policy file")
            named = [[name for name in names if name.startswith(prefix)] for names in (usual, is_thorough, own_kernels)]
            if not any(named):
                raise ClparseError(unknown_name("check", prefix, [*is_thorough, *own_kernels]))
            chosen.update(next(filter(None, named)))
        return [*(name for name in is_thorough if name in chosen and self.validate), *own_kernels]
