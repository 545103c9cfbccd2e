"""Keeps a driver in a child process, where it can crash or hang without taking clparse with it."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Literal

from clparse.live import protocol
from clparse.live.crash_summary import crash_summary
from clparse.live.loader import pyopencl_libraries
from clparse.live.shortages import is_memory_limited, refuse_a_limit, refuse_a_shortage, tight_limit
from clparse.model.errors import ClparseError

# Loading Python, numpy and pyopencl is not the driver's time.
_START_UP_SECONDS = 120


class DriverFault(Exception):
    """The driver crashed or hung. `summary` is the most useful line that it printed, such as an assertion."""

    def __init__(self, status: Literal["crash", "timeout"], detail: str, summary: str = "") -> None:
        super().__init__(detail)
        self.status, self.detail, self.summary = status, detail, summary


class WorkerError(ClparseError):
    """A failure of clparse itself, which says nothing about the driver."""

    def __init__(self, detail: str) -> None:
        super().__init__(f"live mode failed in clparse or its Python packages, not in the driver: {detail}"[:600])


class WorkerProcess:
    """The parent's handle on a worker. It starts one for the first request, and a new one after each crash or hang.

    `variables` are added to the worker's environment, where an empty one is unset. On Linux a worker dies with the
    thread that started it, so only one thread may make requests.
    """

    def __init__(self, scratch: Path, timeout: float, variables: Mapping[str, str] | None = None) -> None:
        self._scratch, self.timeout, self._variables = scratch, timeout, variables
        settings = _pyopencl_settings() | _no_caches(scratch) | dict(variables or {})
        self._environment = {name: value for name, value in (os.environ | settings).items() if settings.get(name) != ""}
        self._stderr, self._stderr_start = scratch, 0
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_ready = self._is_cancelled = False
        self._lock = threading.Lock()

    def another(self) -> "WorkerProcess":
        """Return a handle on a second worker, which sees the same drivers."""
        return WorkerProcess(self._scratch, self.timeout, self._variables)

    def _start(self) -> subprocess.Popen[bytes]:
        """Start the process unless it runs, and return without waiting for it."""
        with self._lock:
            if self._is_cancelled:
                raise WorkerError("the run was cancelled")
            if self._process:
                return self._process
            with tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as stderr:
                self._stderr, self._stderr_start = Path(stderr.name), 0
                self._process = process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "clparse.live.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    bufsize=0,
                    env=self._environment,
                    start_new_session=True,
                )
        self._lines, self._is_ready = queue.SimpleQueue(), False
        threading.Thread(target=_forward, args=(process.stdout, self._lines), daemon=True).start()
        return process

    def ask(
        self,
        request: protocol.Request[protocol.Answer],
        seconds: float | None = None,
        on_progress: Callable[[protocol.Progress], None] = lambda _: None,
    ) -> protocol.Answer:
        """Send a request and return its answer. Raise `DriverFault` if the driver crashes, or takes over `seconds`."""
        process = self._start()
        assert process.stdin
        if not self._is_ready:
            self._wait_for_imports()
        self._stderr_start = self._stderr.stat().st_size
        # If the worker has died, the missing reply says so.
        with contextlib.suppress(OSError):
            process.stdin.write(protocol.encode(request))
        seconds = seconds or self.timeout
        try:
            return request.read_answer(self._wait_for_answer(seconds, on_progress))
        except DriverFault as fault:
            if request.set_up_step:
                refuse_a_limit(request.set_up_step, fault.status, seconds)
            raise

    def close(self) -> None:
        """Kill the process. The next request starts a new one."""
        with self._lock:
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

    def cancel(self) -> None:
        """Kill the process, and refuse to start another. Any thread may call this."""
        self._is_cancelled = True
        self.close()

    def _wait_for_answer(self, seconds: float, on_progress: Callable[[protocol.Progress], None]) -> object:
        deadline = time.monotonic() + seconds
        while True:
            match message := self._receive(deadline):
                case protocol.Done():
                    return message.answer
                case protocol.DriverError():
                    raise DriverFault("crash", message.text)
                case protocol.Bug():
                    raise WorkerError(message.text)
                case protocol.Importing():
                    self._wait_for_imports()
                    deadline = time.monotonic() + seconds
                case protocol.Ready():
                    pass
                case _:
                    on_progress(message)

    def _wait_for_imports(self) -> None:
        """Wait for `Ready`. Until then the worker calls no driver, so a failure is not the driver's."""
        try:
            message = self._receive(time.monotonic() + _START_UP_SECONDS)
        except DriverFault as fault:
            if fault.status == "timeout":
                raise WorkerError(f"its imports took over {_START_UP_SECONDS} s") from None
            if limit := tight_limit():
                raise ClparseError(f"live mode cannot start under {limit}; raise that limit") from None
            last_line = self._stderr.read_text(errors="replace").strip().rpartition("\n")[2]
            raise WorkerError(last_line or "its process died during its imports") from None
        if isinstance(message, protocol.Bug):
            raise WorkerError(message.text)
        self._is_ready = True

    def _receive(self, deadline: float) -> protocol.AnyMessage:
        try:
            line = self._lines.get(timeout=max(deadline - time.monotonic(), 0))
        except queue.Empty:
            self.close()
            raise DriverFault("timeout", f"no answer in {self.timeout:g} s") from None
        if not line.endswith(b"\n"):
            raise self._crash()
        refuse_a_shortage(line.decode(), self._scratch)
        return protocol.decode_message(line)

    def _crash(self) -> DriverFault:
        """Describe how the process ended."""
        if not (process := self._process):
            raise WorkerError("the run was cancelled")
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(1)
        self.close()
        status = process.returncode or 0
        cause = f"the driver ended the process with {signal.strsignal(-status) if status < 0 else f'status {status}'}"
        # What it printed during earlier requests is no cause of this crash.
        summary = crash_summary(self._stderr.read_bytes()[self._stderr_start :].decode(errors="replace"))
        refuse_a_shortage(f"{cause} {summary}", self._scratch)
        if is_memory_limited():
            cause += ", perhaps for the memory limit that `ulimit` sets"
        return DriverFault("crash", f"{cause}: {summary}" if summary else cause, summary)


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
        # numpy would start a thread for each core, which no check uses.
        "OPENBLAS_NUM_THREADS": "1",
    }


def _no_caches(scratch: Path) -> dict[str, str]:
    """Return the variables that switch off or empty the kernel caches, which would hide a broken compiler."""
    return {
        "XDG_CACHE_HOME": str(scratch),
        "POCL_CACHE_DIR": str(scratch / "pocl"),
        "CUDA_CACHE_DISABLE": "1",
        "MESA_SHADER_CACHE_DISABLE": "true",
        "NEO_CACHE_PERSISTENT": "0",
        "AMD_COMGR_CACHE": "0",
        "PYOPENCL_NO_CACHE": "1",
    }
