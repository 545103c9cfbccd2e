"""What a live run is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clparse.live.user_kernels import KernelFile

USUAL_TIMEOUT = 60  # seconds; a check that takes longer has hung
LONGEST_TIMEOUT = 2_000_000  # seconds; a wait counts milliseconds in 32 bits


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of a live run, once they have been checked."""

    queries_only: bool = False  # no context is made and no kernel built, since only properties are wanted
    validate: bool = True
    thorough: bool = False
    bench: bool = False
    timeout: float = USUAL_TIMEOUT
    platforms: Sequence[str] = ()  # numbers from 1, or parts of names
    devices: Sequence[str] = ()
    only: Sequence[str] = ()  # checks by the start of their ids, or built-in functions
    # A baseline's checks, which run even if they are thorough. Each has the cases that it was limited to, if it was.
    also: Mapping[str, Sequence[str]] = field(default_factory=dict)
    kernels: Sequence[KernelFile] = ()
    reproducers: Path | None = None
    allocation_cap: int = 256 << 20

    @property
    def is_filtered(self) -> bool:
        """Whether only some platforms or devices are chosen."""
        return bool(self.platforms or self.devices)
