"""Measures arithmetic and memory rates with the device's own timers."""

from typing import Any

import numpy as np
import pyopencl as cl

from clparse.hardware.capabilities import has_fp64
from clparse.live.rig import BuildError, Rig

_LONG_ENOUGH_SECONDS = 0.05
_REPEATS = 5
# bench_flops.cl: eight chains of four lanes, each a multiply and an add.
_FLOPS_A_ROUND = 8 * 4 * 2


def measure(rig: Rig) -> dict[str, float]:
    queue = cl.CommandQueue(rig.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    try:
        rates = {"fp32 GFLOPS": _flops(rig, queue, "float", np.float32), "memory GB/s": _bandwidth(rig, queue)}
        if has_fp64(rig.device):
            rates["fp64 GFLOPS"] = _flops(rig, queue, "double", np.float64)
    except BuildError:
        # The validation kernels report it.
        return {}
    return {name: float(f"{rate / 1e9:.4g}") for name, rate in rates.items() if rate}


def _seconds(queue: cl.CommandQueue, kernel: cl.Kernel, items: int, *arguments: Any) -> float:
    kernel.set_args(*arguments)
    event = cl.enqueue_nd_range_kernel(queue, kernel, (items,), None)
    event.wait()
    return float(event.profile.end - event.profile.start) / 1e9


def _best_rate(work: float, queue: cl.CommandQueue, kernel: cl.Kernel, items: int, *arguments: Any) -> float:
    """Zero where the driver's timer does not run."""
    fastest = min(_seconds(queue, kernel, items, *arguments) for _ in range(_REPEATS))
    return work / fastest if fastest > 0 else 0


def _flops(rig: Rig, queue: cl.CommandQueue, real: str, kind: type[np.floating]) -> float:
    kernel, items = rig.build("bench_flops", real=real), min(rig.limit("CL_DEVICE_MAX_COMPUTE_UNITS"), 1024) * 4096
    out, rounds = rig.buffer(np.zeros(items, kind)), 4
    # The first launch compiles the kernel on some drivers.
    _seconds(queue, kernel, items, out, np.int32(1))
    # llvmpipe leaves any loop after 65535 rounds, which would inflate its rate.
    while rounds < 1 << 15 and 0 < _seconds(queue, kernel, items, out, np.int32(rounds)) < _LONG_ENOUGH_SECONDS:
        rounds *= 2
    return _best_rate(items * rounds * _FLOPS_A_ROUND, queue, kernel, items, out, np.int32(rounds))


def _bandwidth(rig: Rig, queue: cl.CommandQueue) -> float:
    vectors = max(min(rig.limit("CL_DEVICE_MAX_MEM_ALLOC_SIZE"), rig.allocation_cap) // 2 // 16 // 1024, 1) * 1024
    source, target = (rig.buffer(np.ones((vectors, 4), np.float32)) for _ in range(2))
    return _best_rate(2 * vectors * 16, queue, rig.build("bench_copy"), vectors, target, source)
