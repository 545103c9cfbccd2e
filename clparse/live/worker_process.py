"""Keeps a driver in a child process, where it can crash or hang without taking clparse with it."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Literal

from clparse.live.crash_summary import crash_summary
from clparse.live.loader import pyopencl_libraries
from clparse.live.shortages import is_memory_limited, refuse_a_limit, refuse_a_shortage, tight_limit
from clparse.model.errors import ClparseError

# Loading Python, numpy and pyopencl is not the driver's time.
_START_UP_SECONDS = 120
# The tasks that come before any check, each as an error message names it.
_SET_UP = {
    "loader-path": "finding the loader",
    "platforms": "loading the drivers",
    "loader": "asking the loader",
    "devices": "listing the devices",
    "query": "asking for properties",
    "kernel-multiple": "building a test kernel",
    "image-formats": "listing the image formats",
}


class DriverFault(Exception):
    def __init__(self, status: Literal["crash", "timeout"], detail: str) -> None:
        super().__init__(detail)
        self.status, self.detail = status, detail


class WorkerError(ClparseError):
    """clparse's own failure, which says nothing about the driver."""

    def __init__(self, detail: str) -> None:
        super().__init__(f"live mode failed in clparse or its Python packages, not in the driver: {detail}"[:600])


class WorkerProcess:
    """Starts a worker when asked a question, and a new one after each fault. An empty variable is unset."""

    def __init__(self, scratch: Path, timeout: float, variables: Mapping[str, str] | None = None) -> None:
        self._scratch, self.timeout = scratch, timeout
        settings = _pyopencl_settings() | _no_caches(scratch) | dict(variables or {})
        self._environment = {name: value for name, value in (os.environ | settings).items() if settings.get(name) != ""}
        self._chatter, self._heard = scratch, 0
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def ask(self, task: str, seconds: float | None = None, /, **arguments: Any) -> Any:
        *_, last = self.converse(task, seconds, **arguments)
        return last["result"]

    def converse(self, task: str, seconds: float | None = None, /, **arguments: Any) -> Iterator[dict[str, Any]]:
        """The worker's messages about one task, of which the last holds its result."""
        process = self._process or self._start()
        assert process.stdin
        self._heard = self._chatter.stat().st_size
        # If the worker has died, the missing reply says so.
        with contextlib.suppress(OSError):
            process.stdin.write(json.dumps({"task": task, **arguments}).encode() + b"\n")
        seconds = seconds or self.timeout
        deadline = time.monotonic() + seconds
        while True:
            try:
                message = self._receive(deadline)
            except DriverFault as fault:
                if task in _SET_UP:
                    refuse_a_limit(_SET_UP[task], fault.status, seconds)
                raise
            if "preparing" in message:
                self._await_readiness()
                deadline = time.monotonic() + seconds
                continue
            yield message
            if "result" in message:
                return

    def close(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                # The whole group: drivers start compilers and linkers of their own.
                os.killpg(process.pid, signal.SIGKILL)
        # A process stuck inside a kernel driver cannot be killed, and must not hold clparse up.
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(5)
        assert process.stdin
        process.stdin.close()

    def _start(self) -> subprocess.Popen[bytes]:
        with tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as chatter:
            self._chatter, self._heard = Path(chatter.name), 0
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "clparse.live.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=chatter,
                bufsize=0,
                env=self._environment,
                start_new_session=True,
            )
        self._replies = queue.SimpleQueue()
        threading.Thread(target=_forward, args=(process.stdout, self._replies), daemon=True).start()
        self._await_readiness()
        return process

    def _await_readiness(self) -> None:
        """Until then the worker runs Python's imports, and no call to a driver."""
        try:
            self._receive(time.monotonic() + _START_UP_SECONDS)
        except DriverFault as fault:
            if fault.status == "timeout":
                raise WorkerError(f"its imports took over {_START_UP_SECONDS} s") from None
            if limit := tight_limit():
                raise ClparseError(f"live mode cannot start under {limit}; raise that limit") from None
            said = self._chatter.read_text(errors="replace").strip().rpartition("\n")[2]
            raise WorkerError(said or "its process died during its imports") from None

    def _receive(self, deadline: float) -> dict[str, Any]:
        try:
            line = self._replies.get(timeout=max(deadline - time.monotonic(), 0))
        except queue.Empty:
            self.close()
            raise DriverFault("timeout", f"no answer in {self.timeout:g} s") from None
        if not line.endswith(b"\n"):
            raise DriverFault("crash", self._cause_of_death())
        refuse_a_shortage(line.decode(), self._scratch)
        message: dict[str, Any] = json.loads(line)
        if "fault" in message:
            raise DriverFault("crash", message["fault"])
        if "bug" in message:
            raise WorkerError(message["bug"])
        return message

    def _cause_of_death(self) -> str:
        process = self._process
        assert process
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(1)
        self.close()
        status = process.returncode or 0
        cause = f"the driver ended the process with {signal.strsignal(-status) if status < 0 else f'status {status}'}"
        # What it said during earlier tasks is no cause of this one's end.
        said = crash_summary(self._chatter.read_bytes()[self._heard :].decode(errors="replace"))
        refuse_a_shortage(f"{cause} {said}", self._scratch)
        cause += ", perhaps for the memory limit that `ulimit` sets" * is_memory_limited()
        return f"{cause}: {said}" if said else cause


def _forward(stream: IO[bytes], replies: queue.SimpleQueue[bytes]) -> None:
    with stream, open(stream.fileno(), "rb", closefd=False) as lines:
        for line in lines:
            replies.put(line)
    replies.put(b"")


def _pyopencl_settings() -> dict[str, str]:
    libraries = pyopencl_libraries()
    return {
        # pyopencl would add these to every build, and the driver be blamed for their effect.
        "PYOPENCL_BUILD_OPTIONS": "",
        # Its loader looks here too. Its import sets this, but comes after the drivers are loaded.
        "PYOPENCL_HOME": str(libraries.parent) if libraries else "",
    }


def _no_caches(scratch: Path) -> dict[str, str]:
    """A kernel that comes out of a cache would hide a broken compiler."""
    return {
        "XDG_CACHE_HOME": str(scratch),
        "POCL_CACHE_DIR": str(scratch / "pocl"),
        "CUDA_CACHE_DISABLE": "1",
        "MESA_SHADER_CACHE_DISABLE": "true",
        "NEO_CACHE_PERSISTENT": "0",
        "AMD_COMGR_CACHE": "0",
        "PYOPENCL_NO_CACHE": "1",
    }
