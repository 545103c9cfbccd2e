"""Failures that come of this machine's limits, and say nothing of the driver."""

import os
import re
import shutil
import sys
from pathlib import Path

from clparse.base.errors import ClparseError

_LITTLE_ROOM = 64 << 20
_NO_MEMORY = r"(?i)OUT_OF_HOST_MEMORY|out of memory|bad_alloc|Cannot allocate memory|ALLOCATION_FAILURE|error -6\b"


def refuse_a_shortage(said: str, scratch: Path) -> None:
    """A driver says the same of a GPU's memory, or by its own fault, so the machine must bear it out."""
    if "Disk quota exceeded" in said or ("No space left" in said and shutil.disk_usage(scratch).free < _LITTLE_ROOM):
        raise ClparseError(f"live mode has no room for the drivers' files in {scratch.parent}; TMPDIR names another")
    if ("File too large" in said or "File size limit" in said) and _is_limited("RLIMIT_FSIZE"):
        raise ClparseError("live mode has no room for the drivers' files under `ulimit -f`; raise that limit")
    if is_memory_limited() and (found := re.search(_NO_MEMORY, said)):
        raise ClparseError(f"live mode ran out of memory ({found[0]}) under `ulimit -v` or `-d`; raise that limit")


def is_memory_limited() -> bool:
    return _is_limited("RLIMIT_AS") or _is_limited("RLIMIT_DATA")


def _is_limited(name: str) -> bool:
    """To less than the machine's memory, beyond which no check goes."""
    if sys.platform == "win32":
        return False
    import resource

    limit = resource.getrlimit(getattr(resource, name))[0]
    return 0 <= limit < os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
