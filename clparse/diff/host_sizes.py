"""Tells a smaller host from a worse driver, for a device that is the host's own processor and memory."""

import re

from clparse.model.facts import DeviceFacts
from clparse.model.hardware.identity import device_type, driver_version, names_no_gpu, runtime

SAME_DRIVER = "set by the host; same driver"

# These run on the CPU, whatever type they report.
_EMULATED = re.compile(r"llvmpipe|FPGA Emulation", re.IGNORECASE)
# AMD's CPU driver adds the processor's instruction sets to its version: "2261.3 (sse2,avx)".
_INSTRUCTION_SETS = re.compile(r"\s*\(sse[^)]*\)")


def runs_on_the_host(old: DeviceFacts, new: DeviceFacts) -> bool:
    """Return whether a pair of devices computes on the host's CPU. One side's log is enough to show it."""
    types = {device_type(old), device_type(new)} - {""}
    if types == {"CPU"} or any(_EMULATED.search(each.name) for each in (old, new)):
        return True
    return not types and any(names_no_gpu(each.name) and "FPGA" not in each.name for each in (old, new))


def is_same_driver(old: DeviceFacts, new: DeviceFacts) -> bool | None:
    """Return whether two devices have one release of one driver, or None if the logs do not show it."""
    runtimes = [runtime(each.platform) for each in (old, new)]
    if all(runtimes) and runtimes[0] != runtimes[1]:
        return False
    before, after = (_INSTRUCTION_SETS.sub("", driver_version(each)) for each in (old, new))
    return before == after if before and after else None
