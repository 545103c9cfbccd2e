"""Measures arithmetic and memory rates: by the device's timer if it keeps time, and otherwise by the host's clock."""

from typing import Any

import numpy as np
import pyopencl as cl

from clparse.live.checks.timer import AGREEMENT, timer_share
from clparse.live.harness import BuildError, Harness
from clparse.live.protocol import Rates
from clparse.model.hardware.capabilities import has_fp64

_LONG_ENOUGH_SECONDS = 0.05
_REPEATS = 5
# bench_flops.cl: eight chains of four lanes, each a multiply and an add.
_FLOPS_A_ROUND = 8 * 4 * 2


def measure(harness: Harness) -> Rates:
    """Return the device's arithmetic rates and memory bandwidth, or none if the kernels do not build."""
    try:
        bench = _Bench(harness)
        rates = {"fp32 GFLOPS": bench.flops("float", np.float32), "memory GB/s": bench.bandwidth()}
        if has_fp64(harness.device):
            rates["fp64 GFLOPS"] = bench.flops("double", np.float64)
    except BuildError:
        # The validation kernels report it.
        return Rates({})
    return Rates({name: float(f"{rate / 1e9:.4g}") for name, rate in rates.items()}, bench.by_host)


class _Bench:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self.by_host = bool(abs(timer_share(harness)[0] - 1) > AGREEMENT)

    def _seconds(self, kernel: cl.Kernel, items: int, *arguments: Any) -> float:
        self._harness.set_arguments(kernel, arguments)
        share, on_host = self._harness.time(kernel, items)
        return float(on_host if self.by_host or share <= 0 else share * on_host)

    def _fastest(self, kernel: cl.Kernel, items: int, *arguments: Any) -> float:
        return min(self._seconds(kernel, items, *arguments) for _ in range(_REPEATS))

    def flops(self, real: str, kind: type[np.floating]) -> float:
        harness = self._harness
        kernel = harness.build("bench_flops", real=real)
        items = min(harness.limit("CL_DEVICE_MAX_COMPUTE_UNITS"), 1024) * 4096
        out, rounds = harness.buffer(np.zeros(items, kind)), 4
        # The first launch compiles the kernel on some drivers.
        self._seconds(kernel, items, out, np.int32(1))
        # llvmpipe leaves any loop after 65535 rounds, which would inflate its rate.
        while rounds < 1 << 15 and self._seconds(kernel, items, out, np.int32(rounds)) < _LONG_ENOUGH_SECONDS:
            rounds *= 2
        return items * rounds * _FLOPS_A_ROUND / self._fastest(kernel, items, out, np.int32(rounds))

    def bandwidth(self) -> float:
        harness = self._harness
        vectors = (
            max(min(harness.limit("CL_DEVICE_MAX_MEM_ALLOC_SIZE"), harness.allocation_cap) // 2 // 16 // 1024, 1) * 1024
        )
        source, target = (harness.buffer(np.ones((vectors, 4), np.float32)) for _ in range(2))
        return 2 * vectors * 16 / self._fastest(harness.build("bench_copy"), vectors, target, source)
