"""Checks of the order of commands: events, wait lists and out-of-order queues.

Each holds its first launch back with a user event, so a later one that does not wait for it runs too early.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Described, Expectation, Step, seeded_random
from clparse.live.harness import Array, Harness, kernel_source
from clparse.live.protocol import Part

_WORDS = 256


class _Steps:
    """A buffer, and the value that it must have if the steps that are enqueued on it run in order."""

    def __init__(self, harness: Harness, program: cl.Program) -> None:
        self._harness, self._program = harness, program
        self._want: Array = seeded_random().integers(0, 1 << 16, _WORDS, dtype=np.int32)
        self._buffer, self._count = harness.buffer(self._want), 0
        self._kernels: list[cl.Kernel] = []

    def add(self, queue: cl.CommandQueue, after: Sequence[cl.Event] = (), reuse_kernel: bool = False) -> cl.Event:
        """Enqueue one more step, and return its event. It gets a kernel object of its own, unless told otherwise."""
        if not reuse_kernel:
            self._kernels.append(self._harness.kernel(self._program, "test_step"))
        self._count += 1
        self._want = 3 * self._want + self._count
        self._harness.set_arguments(self._kernels[-1], [self._buffer, np.int32(self._count)])
        return self._harness.start(queue, self._kernels[-1], _WORDS, after)

    def result(self, what: str) -> Expectation:
        """Read the buffer, once all its steps are complete."""
        return Expectation(what, self._harness.read(self._buffer, self._want), self._want)


def events(harness: Harness) -> Iterator[Step]:
    """Pass a buffer back and forth between two queues, by events alone. Then change a waiting kernel."""
    first, second = harness.new_queue(out_of_order=False), harness.new_queue(out_of_order=False)
    program = harness.program(kernel_source("step.cl"))
    steps, gate = _Steps(harness, program), harness.user_event()
    held = last = steps.add(first, [gate])
    for queue in (second, first, second):
        last = steps.add(queue, [last])
    ran_early = harness.is_complete(held)
    harness.complete(gate, [first, second])
    harness.wait([last])
    yield Described("a launch ran before the user event that it waits for", ran_early, np.array(0))
    yield Described("an event is not complete after a later one", harness.is_complete(held), np.array(1))
    yield steps.result("words after four launches on two queues")

    yield Part("arguments of a waiting launch")
    steps, gate = _Steps(harness, program), harness.user_event()
    steps.add(first, [gate])
    last = steps.add(first, reuse_kernel=True)
    harness.complete(gate, [first])
    harness.wait([last])
    yield steps.result("words after a kernel's argument was set again while its launch waited")


def out_of_order(harness: Harness) -> Iterator[Step]:
    """Run two chains of launches in one out-of-order queue, and then one more launch of each after a barrier."""
    queue, program = harness.new_queue(out_of_order=True), harness.program(kernel_source("step.cl"))
    held, free, gate = _Steps(harness, program), _Steps(harness, program), harness.user_event()
    held.add(queue, [held.add(queue, [gate])])
    free.add(queue, [free.add(queue)])
    harness.barrier(queue)
    last = [held.add(queue), free.add(queue)]
    harness.complete(gate, [queue])
    harness.wait(last)
    yield held.result("words of the chain that waited for a user event")
    yield free.result("words of the chain that did not wait")
