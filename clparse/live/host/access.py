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
from clparse.model import Failure
from clparse.model.properties.values import counted

_MOST_SAID = 2000
# The dynamic linker's words.
_NO_MEMORY = r": (?:failed to map|cannot map|[Cc]annot allocate(?! memory in static TLS))"
_PROBE = Path(__file__).with_name("probe.py")


class Node(NamedTuple):
    mode: str
    owner: str
    group: str
    error: str  # from opening it


class Answer(NamedTuple):
    """Of a library that was loaded in a process of its own."""

    error: str = ""  # the dynamic linker's
    death: str = ""
    is_late: bool = False
    path: str = ""
    is_opencl: bool = True
    devices: Mapping[str, int] = {}  # by platform
    versions: Sequence[str] = ()  # of the platforms
    release: str = ""  # a loader's name and version
    said: str = ""

    @property
    def failure(self) -> Failure | None:
        if self.is_late:
            return "timeout"
        if self.death:
            return "crash"
        return "no-memory" if re.search(_NO_MEMORY, self.error) else None

    @property
    def offer(self) -> str:
        platforms = (f"{name} ({counted(count, 'device')})" for name, count in self.devices.items())
        return ", ".join(platforms) or "no platform"


@dataclass(frozen=True)
class Host:
    root: Path = Path("/")
    variables: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    system: str = field(default_factory=platform.system)
    timeout: float = 20

    def path(self, name: str | Path) -> Path:
        return self.root / os.path.relpath(name, "/")

    def read(self, name: str | Path) -> str | None:
        """Without translating line ends: a loader does not."""
        try:
            return self.path(name).read_bytes()[:4096].decode(errors="replace")
        except OSError:
            return None

    def find(self, folder: str | Path, pattern: str) -> list[Path]:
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
        path = self.path(name)
        if not os.path.exists(path):
            return None
        status = path.stat()
        owner, group = "root" if status.st_uid == 0 else str(status.st_uid), _group_name(status.st_gid)
        try:
            os.close(os.open(path, os.O_RDWR))
        except OSError as error:
            return Node(f"c{stat.filemode(status.st_mode)[1:]}", owner, group, error.strerror or "")
        return Node(f"c{stat.filemode(status.st_mode)[1:]}", owner, group, "")

    def groups(self) -> set[str]:
        """Of this login, which may lag behind the account's."""
        return set(map(_group_name, os.getgroups()))

    def load(self, library: str, kind: str, without: str = "") -> Answer:
        """`kind` is driver, loader, or file to find it and no more. `without` is a variable to unset."""
        variables = {name: value for name, value in self.variables.items() if name != without}
        command = [sys.executable, "-I", "-S", str(_PROBE), kind, library]
        # Files, since a process that the driver forks would hold a pipe open.
        with TemporaryFile() as answer, TemporaryFile() as chatter:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=answer, stderr=chatter, env=variables)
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
            chatter.seek(max(chatter.seek(0, os.SEEK_END) - 10 * _MOST_SAID, 0))
            said = stable(chatter.read(10 * _MOST_SAID).decode(errors="replace"))[-_MOST_SAID:]
            with suppress(ValueError):
                return Answer(**json.load(answer), said=said)
        ending = signal.strsignal(-status) if status < 0 else f"status {status}"
        return Answer(death=ending or "a signal", said=said)


def _group_name(number: int) -> str:
    import grp  # not on Windows

    try:
        return grp.getgrgid(number).gr_name
    except KeyError:
        return str(number)
