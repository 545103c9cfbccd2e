"""The child process: one JSON request a line in, JSON messages out. Only here is a driver ever loaded."""

import ctypes
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable
from dataclasses import asdict
from functools import cache, lru_cache
from typing import Any

import pyopencl as cl

from clparse.live import queries
from clparse.live.bench import measure
from clparse.live.checks import CHECKS, is_advertised, validate
from clparse.live.rig import Rig, describe_error
from clparse.model import Device
from clparse.trust.facts import DeviceFacts

_PR_SET_PDEATHSIG = 1
Send = Callable[[dict[str, Any]], None]


@cache
def _platforms() -> list[cl.Platform]:
    try:
        return list(cl.get_platforms())
    except cl.Error as error:
        if error.code == cl.status_code.PLATFORM_NOT_FOUND_KHR:
            return []
        raise


@cache
def _devices(platform: int) -> list[cl.Device]:
    return list(_platforms()[platform].get_devices())


def _facts(request: dict[str, Any]) -> DeviceFacts:
    return DeviceFacts(Device(properties=request["known"]))


@lru_cache(maxsize=1)
def _context(device: cl.Device) -> cl.Context:
    """Kept from check to check: PoCL loads its kernel library again for each new context."""
    return cl.Context([device])


def _answer(request: dict[str, Any], send: Send) -> Any:
    task = request["task"]
    if task == "checks":
        return {name: is_advertised(name, _facts(request)) for name in CHECKS}
    if task == "platforms":
        return len(_platforms())
    if task == "loader":
        return queries.loader_properties()
    if task == "devices":
        return len(_devices(request["platform"]))
    platform = request["platform"]
    if task == "query":
        target = _devices(platform)[request["device"]] if "device" in request else _platforms()[platform]
        for message in queries.ask_all(target, request["known"], request["skip"]):
            send(message)
        return None
    handle = _devices(platform)[request["device"]]
    rig = Rig(_context(handle), _facts(request), request["allocation_cap"])
    if task == "kernel-multiple":
        return rig.kernel_multiple()
    return measure(rig) if task == "bench" else asdict(validate(request["check"], rig))


def main() -> None:
    # Drivers print to stdout too, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    warnings.simplefilter("ignore")

    def send(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=replies)

    send({"ready": True})
    for line in sys.stdin:
        try:
            send({"result": _answer(json.loads(line), send)})
        except cl.Error as error:
            send({"fault": describe_error(error)})


if __name__ == "__main__":
    main()
