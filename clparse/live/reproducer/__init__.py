"""A failed check as a stand-alone C program, for the driver's bug tracker."""

from pathlib import Path
from typing import Any

from clparse.live.privacy import PrivateNames
from clparse.live.reproducer.c_text import whole_program
from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model.errors import ClparseError


def write_reproducer(
    worker: WorkerProcess, request: dict[str, Any], scratch: Path, file: Path, about: dict[str, str]
) -> str:
    """Has a fresh worker run the check again, and record its steps. Returns why there is no program, or nothing."""
    steps = scratch / "steps.c"
    steps.write_text("")
    worker.close()
    try:
        why_not: str = worker.ask("record", steps=str(steps), **request)
    except DriverFault:
        why_not = "" if steps.stat().st_size else "the driver went down before the check began"
    worker.close()
    if not why_not:
        try:
            file.write_text(
                whole_program(steps.read_text(), file=file.name, **PrivateNames.of_this_machine([]).hide(about))
            )
        except OSError as error:
            raise ClparseError(f"{file}: {error.strerror}") from error
    return why_not
