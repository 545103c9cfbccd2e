"""Failures that come of this machine's limits, and say nothing of the driver."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from clparse.model import Failure, Report
from clparse.model.errors import ClparseError

# A sound driver can take this many seconds to load on a busy machine.
FAIR_TIMEOUT = 20
# Other limits below which a sound driver may fail: its name, the option of `ulimit`, and the least that is ample.
_OTHER_LIMITS = (("RLIMIT_NPROC", "-u", 512), ("RLIMIT_NOFILE", "-n", 64), ("RLIMIT_CPU", "-t", FAIR_TIMEOUT))
_LITTLE_ROOM = 64 << 20
_NO_MEMORY = r"(?i)OUT_OF_HOST_MEMORY|out of memory|bad_alloc|Cannot allocate memory|ALLOCATION_FAILURE|error -6\b"


def refuse_a_shortage(message: str, scratch: Path) -> None:
    """Raise if a driver's message names a lack of disk or memory that this machine's limits bear out."""
    if "Disk quota exceeded" in message or (
        "No space left" in message and shutil.disk_usage(scratch).free < _LITTLE_ROOM
    ):
        raise ClparseError(
            f"live mode has no room for the drivers' files in {scratch.parent}; set TMPDIR to another folder"
        )
    if ("File too large" in message or "File size limit" in message) and _is_limited("RLIMIT_FSIZE"):
        raise ClparseError("live mode has no room for the drivers' files under `ulimit -f`; raise that limit")
    if is_memory_limited() and (found := re.search(_NO_MEMORY, message)):
        raise ClparseError(f"live mode ran out of memory ({found[0]}) under `ulimit -v` or `-d`; raise that limit")


def refuse_a_limit(doing: str, failure: Failure, timeout: float) -> None:
    """Raise if the user's own timeout or `ulimit` may be why a step of the set-up failed."""
    if failure == "timeout":
        if timeout < FAIR_TIMEOUT:
            raise ClparseError(f"{doing} took longer than --timeout {timeout:g}; allow it {FAIR_TIMEOUT} s or more")
    else:
        _refuse_under_a_ulimit(f"{doing} {'crashed' if failure == 'crash' else 'ran out of memory'}")


def allow_for_limits(report: Report, timeout: float) -> Report:
    """Return the report, incomplete if a `ulimit` may have hidden a device. Raise if a limit may have broken it."""
    links = (report.environment and report.environment.links) or []
    drivers = [link for link in links if link.step == "driver"]
    loaders = [link for link in links if link.subject == "library"]
    for link in (*drivers, *loaders):
        if link.failure:
            refuse_a_limit(f"loading {link.path or 'the drivers'}", link.failure, timeout)
    if not (limit := tight_limit()):
        return report
    if any(link.status == "fault" for link in loaders):
        _refuse_under_a_ulimit("not every driver loaded")
    has_empty = any(link.status == "warning" for link in drivers) or any(
        each.device_count == 0 for each in report.platforms
    )
    has_fewer = any(len(link.platforms or ()) > (report.platform_count or 0) for link in loaders)
    if not (has_empty or has_fewer):
        return report
    if not report.devices:
        _refuse_under_a_ulimit("no device was found")
    return replace(
        report,
        complete=False,
        platform_count=None,
        platforms=[replace(each, device_count=each.device_count or None) for each in report.platforms],
        notes=[*report.notes, f"a driver offers no device under {limit}, so the report may be incomplete"],
    )


@contextmanager
def naming_a_ulimit() -> Iterator[None]:
    """Name the limit where clparse itself gets no thread, process, file or memory under one."""
    try:
        yield
    except (RuntimeError, OSError, MemoryError) as error:
        _refuse_under_a_ulimit(f"live mode failed ({str(error) or 'out of memory'})")
        raise


def _refuse_under_a_ulimit(what: str) -> None:
    if limit := tight_limit():
        raise ClparseError(f"{what} under {limit}, which may be the cause; raise that limit")


def tight_limit() -> str:
    """Return a limit under which a sound driver may fail, such as "`ulimit -v`", or an empty string."""
    limits = [("RLIMIT_AS", "-v", None), ("RLIMIT_DATA", "-d", None), *_OTHER_LIMITS]
    return next((f"`ulimit {option}`" for name, option, ample in limits if _is_limited(name, ample)), "")


def is_memory_limited() -> bool:
    """Return True if a `ulimit` allows less memory than the machine has."""
    return _is_limited("RLIMIT_AS") or _is_limited("RLIMIT_DATA")


def _is_limited(name: str, ample: int | None = None) -> bool:
    """Return True if a limit is below `ample`, by default the machine's memory, beyond which no check goes."""
    if sys.platform == "win32":
        return False
    import resource

    limit = resource.getrlimit(getattr(resource, name))[0]
    return 0 <= limit < (ample or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
