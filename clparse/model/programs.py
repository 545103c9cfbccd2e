"""What a snapshot keeps of one of the user's own kernel files."""

import hashlib
import re
from dataclasses import dataclass, field

# The ids of their checks start so.
OWN_KERNEL = "kernel:"
# Two of a check's cases. The others are its runs.
BUILD, LIMITS = "build", "limits"


@dataclass(frozen=True, kw_only=True)
class CompilerError:
    """One error of a build log."""

    file: str
    line: int | None = None
    text: str

    def __str__(self) -> str:
        return f"{self.file}: {self.text}" if self.line is None else f"{self.file}:{self.line}: {self.text}"


@dataclass(frozen=True, kw_only=True)
class KernelUse:
    """The largest work-group that a kernel takes, and its bytes of memory."""

    work_group_size: int
    local_memory: int
    private_memory: int


@dataclass(frozen=True, kw_only=True)
class Output:
    """A buffer after a run. `sums` has a weighted sum of each stretch, which may move by scale x tolerance."""

    argument: int
    digest: str
    # Of where the infinities and NaNs are.
    special: str
    sums: list[float]
    scales: list[float]
    tolerance: float
    # A second launch gave the same, or came well within the tolerance.
    repeats: bool
    # The same of its values in rising order. Kept only for a source with atomics, whose order is the driver's choice.
    sorted: "Output | None" = None


@dataclass(frozen=True, kw_only=True)
class Program:
    """What was recorded of one kernel file.

    `source` is a digest of the file and of what it includes. `empty` is what a kernel that does nothing uses.
    """

    file: str
    source: str
    options: str
    unfollowed: str | None = None
    errors: list[CompilerError] = field(default_factory=list)
    kernels: dict[str, KernelUse] = field(default_factory=dict)
    empty: KernelUse | None = None
    runs: dict[str, list[Output]] = field(default_factory=dict)
    # `options` may have placeholders for private names, so they are compared by this.
    options_digest: str | None = None

    def has_the_options_of(self, other: "Program") -> bool:
        """Return True if both were built with the same options."""
        first, second = (each.options_digest or digest_of_options(each.options) for each in (self, other))
        return first == second


def digest_of_options(options: str) -> str:
    """Return a digest of build options. Include paths are left out, since `source` covers the headers they lead to."""
    words = re.sub(r'(?<!\S)-I\s*(?:"[^"]*"|\S+)', "", options).split()
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:16]
