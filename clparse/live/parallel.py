"""Shares a device's checks among several workers, one for each core."""

import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Protocol

from clparse.live.protocol import DeviceUnderTest, OpenDevice
from clparse.live.shortages import tight_limit
from clparse.live.worker_process import DriverFault, WorkerProcess

# Each worker holds a compiler and a context, of some hundred megabytes.
_MOST_WORKERS = 8


class Job(Protocol):
    """Work in two stages, so that no worker's crash, load or memory is blamed on a check in another."""

    def try_beside_others(self, worker: WorkerProcess) -> None:
        """Do what can be done while other workers run, and keep only the outcomes that they cannot have caused."""

    def finish_alone(self, worker: WorkerProcess) -> None:
        """Do whatever is left, with the device to itself."""


def worker_count(jobs: int) -> int:
    """Return how many workers to use for so many jobs. Under a tight `ulimit` a second one might exceed it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return 1 if tight_limit() else max(min(cores, jobs, _MOST_WORKERS), 1)


def run_jobs(jobs: Sequence[Job], worker: WorkerProcess, device: DeviceUnderTest, workers: int) -> None:
    """Run both stages of every job, in order. `worker` is one of the `workers`, and the only one that is left open."""
    if workers > 1:
        _run_beside_each_other(deque(jobs), worker, [worker.another() for _ in range(workers - 1)], device)
    for job in jobs:
        job.finish_alone(worker)


def _run_beside_each_other(
    waiting: deque[Job], worker: WorkerProcess, extra_workers: Sequence[WorkerProcess], device: DeviceUnderTest
) -> None:
    def take_jobs(taker: WorkerProcess) -> None:
        try:
            taker.ask(OpenDevice(device), taker.timeout / 4)
        except DriverFault:
            return  # a GPU in exclusive mode admits only one process
        while True:
            try:
                job = waiting.popleft()
            except IndexError:
                return
            job.try_beside_others(taker)

    def take_jobs_and_close(taker: WorkerProcess) -> None:
        with closing(taker):
            take_jobs(taker)

    with ThreadPoolExecutor(len(extra_workers)) as threads:
        try:
            running = [threads.submit(take_jobs_and_close, each) for each in extra_workers]
            take_jobs(worker)
            for future in running:
                future.result()
        finally:
            # After Ctrl-C or an error, this ends the threads too.
            for each in extra_workers:
                each.cancel()
