"""What the walk of a chain works with: a GPU in its system, and the faults that are found."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clparse.causes.catalogue import Case, Stage, Strength, case_named
from clparse.causes.post import Row
from clparse.causes.system import Gpu, Outcome, Run, System, Trust


class Fault(NamedTuple):
    """A case that holds for a GPU, with the rows that show it and the words for its message."""

    case: Case
    rows: Sequence[Row]
    values: Mapping[str, str]
    gpu: Gpu
    strength: Strength

    @property
    def stage(self) -> Stage:
        """The link that it breaks."""
        return self.case.stage

    @property
    def is_shown(self) -> bool:
        """Whether a line shows it outright."""
        return self.strength in (Strength.SHOWN, Strength.CONSEQUENCE)

    def as_a_guess(self) -> "Fault":
        """Return the fault with the least strength."""
        return self._replace(strength=Strength.GUESS)


class Subject(NamedTuple):
    """A GPU whose chain is walked, with the failures that concern it. `is_missed` where a program should list it."""

    system: System
    gpu: Gpu
    failures: Sequence[Run]
    is_missed: bool

    def fault(self, name: str, /, *rows: Row, **values: object) -> Fault:
        """Return a fault of this GPU, by the name of its case."""
        case = case_named(name)
        return Fault(case, rows, {key: str(value) for key, value in values.items()}, self.gpu, case.strength)

    @property
    def uses_rocm(self) -> bool:
        """Whether the GPU is meant to run under ROCm."""
        return self.gpu.vendor == "AMD" and self.system.uses_rocm and self.system.os.value != "Windows"

    @property
    def printed_failures(self) -> list[Run]:
        """The failures that a program printed, as against those that are told."""
        return [run for run in self.failures if run.trust is Trust.PRINTED]

    @property
    def crashes(self) -> list[Run]:
        """The failures that are crashes or hangs."""
        return [run for run in self.failures if run.outcome is Outcome.CRASHED]
