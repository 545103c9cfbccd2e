"""Checks the device's timer against the host's clock."""

from collections.abc import Iterator

import numpy as np

from clparse.live.checks.expectation import Described, Step
from clparse.live.harness import Array, Harness

AGREEMENT = 0.2
# A launch may wait for the compiler or for another program, so only long ones can show a timer to be wrong.
_SECONDS_TO_AGREE, _SECONDS_TO_DISAGREE = 0.01, 0.25
_ITEMS = 256
# llvmpipe leaves any loop after 65535 rounds, so further work comes as more items.
_MOST_ROUNDS = 1 << 14


def timer_share(harness: Harness) -> Array:
    """Time a long kernel, and return the device's time as a share of the host's, in the best of three tries."""
    kernel, out = harness.build("spin"), harness.buffer(np.zeros(_ITEMS, np.uint32))
    for work in (4**power for power in range(18)):
        harness.set_arguments(kernel, [out, np.int32(min(work, _MOST_ROUNDS))])
        tries = [harness.time(kernel, _ITEMS * max(work // _MOST_ROUNDS, 1)) for _ in range(3)]
        best, seconds = min(tries, key=lambda each: abs(each[0] - 1))[:1], min(each[1] for each in tries)
        if seconds >= (_SECONDS_TO_AGREE if abs(best[0] - 1) <= AGREEMENT else _SECONDS_TO_DISAGREE):
            break
    return best


def profiling(harness: Harness) -> Iterator[Step]:
    """Compare the clocks. The host's includes waiting, so the device's may give far less, but only a little more."""
    share = timer_share(harness)
    # The share differs from run to run, and a snapshot must not.
    what = f"the device's timer gives {'more' if share[0] > 1 else 'far less'} time than the host's clock"
    yield Described(what, share, np.array(0.7), within=0.6)
