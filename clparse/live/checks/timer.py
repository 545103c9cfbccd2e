"""The device's timer, against the host's clock."""

from collections.abc import Iterator

import numpy as np

from clparse.live.checks.expectation import Described, Expectation
from clparse.live.rig import Array, Rig

_LONG_ENOUGH_SECONDS = 0.03
_MOST_ROUNDS = 1 << 26
_TRIES = 5


def timer_share(rig: Rig) -> Array:
    """Of a long kernel's time on the host's clock, the share that the device's timer gives it, in the best try."""
    kernel, items = rig.build("spin"), min(rig.limit("CL_DEVICE_MAX_COMPUTE_UNITS"), 256) * 256
    out, rounds = rig.buffer(np.zeros(items, np.uint32)), 1
    while True:
        rig.set_arguments(kernel, [out, np.int32(rounds)])
        # One slow launch may be the compiler's time, or another program's.
        if rounds >= _MOST_ROUNDS or all(rig.time(kernel, items)[1] >= _LONG_ENOUGH_SECONDS for _ in range(3)):
            return min((rig.time(kernel, items)[:1] for _ in range(_TRIES)), key=lambda share: abs(share[0] - 1))
        rounds *= 4


def profiling(rig: Rig) -> Iterator[Expectation]:
    """The host's time includes waiting for the device, so the timer may give far less, and only a little more."""
    share = timer_share(rig)
    what = f"the device's timer gives {share[0]:.2g} of the time on the host's clock"
    yield Described(what, share, np.array(0.7), within=0.6)
