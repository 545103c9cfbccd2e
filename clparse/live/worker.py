"""The worker process: reads requests from stdin, and answers on stdout. Only here is a driver ever loaded."""

import ctypes
import gc
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from clparse.live import loader, protocol, queries
from clparse.live.host.probe import CallError

_PR_SET_PDEATHSIG = 1
Send = Callable[[protocol.Message], None]


def _handle(place: protocol.Place) -> int:
    """Return a platform's or a device's handle. A worker that replaces a crashed one may find less than that did."""
    try:
        platform = loader.platforms()[place.platform]
        return platform if place.device is None else loader.devices(platform)[place.device]
    except IndexError:
        raise CallError("the driver no longer lists it") from None


def _answer(request: protocol.AnyRequest, send: Send) -> object:
    match request:
        case protocol.FindLoader():
            return loader.library_path()
        case protocol.CountPlatforms():
            return len(loader.platforms())
        case protocol.QueryLoader():
            return queries.loader_properties()
        case protocol.CountDevices():
            return len(loader.devices(_handle(request.place)))
        case protocol.QueryProperties():
            for message in queries.ask_all(_handle(request.place), request):
                send(message)
            return None
        case protocol.ImportPackages():
            _device_tasks(send)
            return None
        case _:
            # The driver first, and only then pyopencl: see loader.py.
            device = _handle(request.device.place)
            return _device_tasks(send)(request, device, send)


@cache
def _device_tasks(send: Send) -> Callable[[protocol.DeviceRequest[Any], int, Send], object]:
    """Import the code that needs pyopencl, outside the driver's time."""
    send(protocol.Importing())
    from clparse.live import worker_tasks

    send(protocol.Ready())
    return worker_tasks.answer


def _describe_bug(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"


def main() -> None:
    """Answer requests until stdin ends or the parent dies."""
    # Drivers print to stdout too, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    warnings.simplefilter("ignore")
    gc.set_threshold(200_000)

    def send(message: protocol.Message) -> None:
        replies.write(protocol.encode(message))
        replies.flush()

    loader.library()
    send(protocol.Ready())
    for line in sys.stdin.buffer:
        try:
            send(protocol.Done(_answer(protocol.decode_request(line), send)))
        except CallError as error:
            send(protocol.DriverError(str(error)))
        except Exception as error:
            send(protocol.Bug(_describe_bug(error)))


if __name__ == "__main__":
    main()
