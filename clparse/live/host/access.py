"""The one way in which the host is read, so that a folder can stand in for a machine."""

import json
import os
import platform
import re
import signal
import stat
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from clparse.live.host.stderr import stable
from clparse.model import Failure, LinkStatus
from clparse.model.properties.values import counted

_MOST_STDERR = 2000
# The dynamic linker's words.
_NO_MEMORY = r": (?:failed to map|cannot map|[Cc]annot allocate(?! memory in static TLS))"
_PROBE = Path(__file__).with_name("probe.py")


class Node(NamedTuple):
    """A device node, and whether this process can open it."""

    mode: str
    owner: str
    group: str
    error: str  # from opening it


class Answer(NamedTuple):
    """What came of loading a library in a process of its own."""

    error: str = ""  # the dynamic linker's
    death: str = ""
    is_late: bool = False
    path: str = ""
    is_opencl: bool = True
    devices: Mapping[str, int] = {}  # by platform
    versions: Sequence[str] = ()  # of the platforms
    release: str = ""  # a loader's name and version
    stderr: str = ""

    @property
    def failure(self) -> Failure | None:
        """How loading went wrong, where the user's own limits may be the reason."""
        if self.is_late:
            return "timeout"
        if self.death:
            return "crash"
        return "no-memory" if re.search(_NO_MEMORY, self.error) else None

    @property
    def status(self) -> LinkStatus:
        """The status of a library that loads: a warning if it offers no device."""
        return "ok" if any(self.devices.values()) else "warning"

    @property
    def offer(self) -> str:
        """The platforms and their device counts, in words."""
        platforms = (f"{name} ({counted(count, 'device')})" for name, count in self.devices.items())
        return ", ".join(platforms) or "no platform"


@dataclass(frozen=True)
class Host:
    """The machine to examine."""

    root: Path = Path("/")
    variables: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    system: str = field(default_factory=platform.system)
    timeout: float = 20

    def path(self, name: str | Path) -> Path:
        """Return where one of the machine's absolute paths really is."""
        return self.root / os.path.relpath(name, "/")

    def read(self, name: str | Path) -> str | None:
        """Return the start of a file, or None. Line ends stay as they are, as they do for a loader."""
        try:
            return self.path(name).read_bytes()[:4096].decode(errors="replace")
        except OSError:
            return None

    def find(self, folder: str | Path, pattern: str) -> list[Path]:
        """Return the paths in a folder that match a glob pattern."""
        return sorted(Path("/", each.relative_to(self.root)) for each in self.path(folder).glob(pattern))

    def can_write(self, folder: str) -> bool:
        """Return True if the folder is writable, or could be made. It tries, since `os.access` says yes to root."""
        path = self.path(folder)
        existing = next(each for each in (path, *path.parents) if os.path.lexists(each))
        try:
            TemporaryFile(dir=existing).close()
        except OSError:
            return False
        return True

    def node(self, name: str | Path) -> Node | None:
        """Try to open a device node. Return None if there is none."""
        path = self.path(name)
        if not os.path.exists(path):
            return None
        status = path.stat()
        owner, group = "root" if status.st_uid == 0 else str(status.st_uid), _group_name(status.st_gid)
        try:
            os.close(os.open(path, os.O_RDWR))
        except OSError as error:
            return Node(stat.filemode(status.st_mode)[1:], owner, group, error.strerror or "")
        return Node(stat.filemode(status.st_mode)[1:], owner, group, "")

    def groups(self) -> set[str]:
        """Return the groups of this login, which may lag behind the account's."""
        return set(map(_group_name, os.getgroups()))

    def load(self, library: str, kind: str, without: str = "") -> Answer:
        """Load a library as a `kind` of "driver" or "loader", or only find its "file", `without` one variable."""
        variables = {name: value for name, value in self.variables.items() if name != without}
        command = [sys.executable, "-I", "-S", str(_PROBE), kind, library]
        # Files, since a process that the driver forks would hold a pipe open.
        with TemporaryFile() as answer, TemporaryFile() as errors:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=answer, stderr=errors, env=variables)
            try:
                status = process.wait(self.timeout)
            except subprocess.TimeoutExpired:
                # A process stuck inside a kernel driver cannot be killed, so `subprocess.run` would wait for ever.
                process.kill()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                return Answer(is_late=True)
            answer.seek(0)
            # Cut after the varying parts are gone, so that the cut falls in the same place each time.
            errors.seek(max(errors.seek(0, os.SEEK_END) - 10 * _MOST_STDERR, 0))
            stderr = stable(errors.read(10 * _MOST_STDERR).decode(errors="replace"))[-_MOST_STDERR:]
            with suppress(ValueError):
                return Answer(**json.load(answer), stderr=stderr)
        ending = signal.strsignal(-status) if status < 0 else f"status {status}"
        return Answer(death=ending or "a signal", stderr=stderr)


def _group_name(number: int) -> str:
    import grp  # not on Windows

    try:
        return grp.getgrgid(number).gr_name
    except KeyError:
        return str(number)
