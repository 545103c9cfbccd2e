"""Failures that come of this machine's limits, and say nothing of the driver."""

import re
import shutil
import sys
from pathlib import Path

from clparse.base.errors import ClparseError

_OVER_A_LIMIT = r"Disk quota exceeded|File too large|File size limit exceeded"
_DISK_FULL = "No space left on device"
_LITTLE_ROOM = 64 << 20
_NO_MEMORY = r"(?i)OUT_OF_HOST_MEMORY|out of memory|bad_alloc|Cannot allocate memory|ALLOCATION_FAILURE|error -6\b"


def refuse_a_shortage(said: str, scratch: Path) -> None:
    """A driver says the same of a GPU's memory, or by its own fault, so the machine must bear it out."""
    is_full = _DISK_FULL in said and shutil.disk_usage(scratch).free < _LITTLE_ROOM
    if found := re.search(_DISK_FULL if is_full else _OVER_A_LIMIT, said):
        raise ClparseError(f"live mode has no room for the drivers' files ({found[0]}); see to TMPDIR and `ulimit -f`")
    if is_memory_limited() and (found := re.search(_NO_MEMORY, said)):
        raise ClparseError(f"live mode ran out of memory ({found[0]}) under `ulimit -v` or `-d`; raise that limit")


def is_memory_limited() -> bool:
    if sys.platform == "win32":
        return False
    from resource import RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, getrlimit

    return any(getrlimit(each)[0] != RLIM_INFINITY for each in (RLIMIT_AS, RLIMIT_DATA))
