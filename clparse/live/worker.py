"""The child process: one JSON request a line in, JSON messages out. Only here is a driver ever loaded."""

import ctypes
import json
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from clparse.live import loader, queries
from clparse.live.host.probe import CallError

_PR_SET_PDEATHSIG = 1
Send = Callable[[dict[str, Any]], None]


def _handle(request: dict[str, Any]) -> int:
    """A worker that replaces a crashed one may find less than the first did."""
    try:
        platform: int = loader.platforms()[request["platform"]]
        handle: int = loader.devices(platform)[request["device"]] if "device" in request else platform
    except IndexError:
        raise CallError("the driver no longer lists it") from None
    return handle


def _answer(request: dict[str, Any], send: Send) -> Any:
    task = request["task"]
    if task == "loader-path":
        return loader.library_path()
    if task == "platforms":
        return len(loader.platforms())
    if task == "loader":
        return queries.loader_properties()
    if task == "devices":
        return len(loader.devices(_handle(request)))
    if task == "query":
        for message in queries.ask_all(_handle(request), "device" not in request, request["known"], request["skip"]):
            send(message)
        return None
    # The driver first, and only then pyopencl: see loader.py.
    device = _handle(request) if "device" in request else None
    send({"preparing": True})
    from clparse.live import worker_tasks

    send({"ready": True})
    return worker_tasks.answer(request, device)


def _describe_bug(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"


def main() -> None:
    # Drivers print to stdout too, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    warnings.simplefilter("ignore")

    def send(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=replies)

    loader.library()
    send({"ready": True})
    for line in sys.stdin:
        try:
            send({"result": _answer(json.loads(line), send)})
        except CallError as error:
            send({"fault": str(error)})
        except Exception as error:
            send({"bug": _describe_bug(error)})


if __name__ == "__main__":
    main()
