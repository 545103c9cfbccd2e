"""Tells a fault that was cured further down a post from one that still stands."""

import re

from clparse.causes.post import Kind, Post
from clparse.causes.system import Fact, Run, Statement, System, Trust

_CHANGES_THE_MACHINE = (
    r"\b(?:install|usermod|gpasswd|adduser|newgrp|modprobe|reboot|chmod|ldconfig|tee)\b|pacman -S|> ?/etc/"
)


def forget_what_was_cured(post: Post, system: System) -> None:
    """Drop the failures, and the faults shown with them, that stand above a run which shows the cure."""
    failures = [run for run in system.failures if run.trust is Trust.PRINTED]
    if not failures:
        return
    last = failures[-1].row.number
    cure = next((run for run in system.listings if run.row.number > last and _is_a_cure(run, last, post, system)), None)
    if cure is None:
        return
    line = cure.row.number
    system.cured = [run for run in system.failures if run.row.number < line]
    system.runs = [run for run in system.runs if run not in system.cured]
    system.messages = [match for match in system.messages if match.rows[0].number > line]
    for node in system.nodes.values():
        if node.error.row.number < line:
            node.error = Fact("")
    system.missing_libraries.clear()


def _is_a_cure(run: Run, failed_at: int, post: Post, system: System) -> bool:
    """Return True if something was done since the failure, and the GPU that was missing is now listed."""
    gpus = [device for device in run.devices if device.is_gpu]
    # Another runtime or the CPU may only stand in for the one that failed.
    if not gpus and (system.gpus or system.runtimes):
        return False
    if system.uses_rocm and all(device.is_from_a_stand_in for device in gpus):
        return False
    if run.row.by_root and not post.row_at(failed_at).by_root:
        return False
    if (solved := system.statements.get(Statement.SOLVED)) and solved.number > failed_at:
        return True
    between = (row for row in post.rows if failed_at < row.number < run.row.number and row.kind is Kind.COMMAND)
    return any(re.search(_CHANGES_THE_MACHINE, row.heading) for row in between)
