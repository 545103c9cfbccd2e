"""The worker's tasks that need pyopencl."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

import pyopencl as cl

from clparse.host.probe import CallError
from clparse.live.bench import measure
from clparse.live.checks import CHECKS, is_advertised, validate
from clparse.live.rig import Rig, describe_error
from clparse.model import Device
from clparse.trust.facts import DeviceFacts


@lru_cache(maxsize=1)
def _context(device: int) -> cl.Context:
    """Kept from check to check: PoCL loads its kernel library again for each new context."""
    return cl.Context([cl.Device.from_int_ptr(device)])


def answer(request: dict[str, Any], device: int | None) -> Any:
    task, facts = request["task"], DeviceFacts(Device(properties=request["known"]))
    if task == "checks":
        return {name: check.thorough for name, check in CHECKS.items()}
    if device is None:
        return {name: is_advertised(name, facts) for name in CHECKS}
    try:
        rig = Rig(_context(device), facts, request["allocation_cap"])
        if task == "kernel-multiple":
            return rig.kernel_multiple()
        return measure(rig) if task == "bench" else asdict(validate(request["check"], rig))
    except cl.Error as error:
        raise CallError(describe_error(error)) from error
