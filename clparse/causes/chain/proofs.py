"""What shows that a link of a GPU's chain holds, and when that overrules a fault."""

from clparse.causes.catalogue import Stage
from clparse.causes.chain.faults import Fault, Subject
from clparse.causes.post import Row
from clparse.causes.system import Statement

MODULES = {"AMD": ("amdgpu",), "NVIDIA": ("nvidia",), "Intel": ("i915", "xe")}


def proofs(stage: Stage, subject: Subject) -> list[Row]:
    """Return the rows which show that the GPU got past a link."""
    system, gpu = subject.system, subject.gpu
    listed = [run.row for run in gpu.own_offers]
    reached = [*listed, *gpu.agents]
    if stage is Stage.PLATFORM:
        return reached
    if stage is Stage.MODULE:
        own = MODULES.get(gpu.vendor, sum(MODULES.values(), ()))
        loaded = [system.modules[name].row for name in own if system.modules[name].value]
        is_elsewhere = gpu.module and gpu.module.value not in own
        return [*reached, *gpu.started, *([] if is_elsewhere else loaded)]
    if stage is Stage.START:
        return [*reached, *gpu.started]
    if stage is Stage.ACCESS:
        return [row for row in reached if not row.by_root]
    if stage in (Stage.REGISTRATION, Stage.LIBRARY):
        return [*listed, *(platform.row for platform in system.platforms(gpu.vendor))]
    return listed if stage is Stage.RUNTIME else []


def is_overruled(fault: Fault, subject: Subject) -> bool:
    """Return True if the GPU is shown to get past the link that a fault would break, in the same place and time."""
    system, row = subject.system, fault.rows[0]
    shown = proofs(fault.stage, subject)
    # That one program lists the GPU does not clear what is wrong for another.
    if subject.gpu.own_offers and subject.printed_failures and fault.stage >= Stage.ACCESS:
        failed_at = max(run.row.number for run in subject.printed_failures)
        shown = [each for each in shown if each.block == row.block and each.number > failed_at]
    if system.within["container"] and fault.stage in (Stage.PLATFORM, Stage.ACCESS, Stage.REGISTRATION, Stage.LIBRARY):
        # The proof may be the host's.
        shown = [each for each in shown if each.block == row.block or (each.shell and each.shell == row.shell)]
    if not fault.is_shown or system.is_examined:
        return bool(shown)
    if "id" in fault.values:
        # In one boot's log, a card of the same model that starts is another card.
        return any(
            each.number > row.number and each.block != row.block for each in shown if each in subject.gpu.started
        )
    is_solved = Statement.SOLVED in system.statements
    later = [each for each in shown if each.number > row.number and each.shell in (row.shell, "")]
    return any(each.block == row.block or each.is_under_a_command or is_solved for each in later)
