"""Reads this machine's drivers into a report, through child processes."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from clparse.live import machine, protocol
from clparse.live.device_tests import DeviceTester
from clparse.live.host import hung
from clparse.live.limits import with_timeouts_excused, with_ulimit_excused
from clparse.live.options import USUAL_TIMEOUT, Options
from clparse.live.protocol import Place
from clparse.live.registry import Registry
from clparse.live.selection import is_selected
from clparse.live.shortages import allow_for_limits, naming_a_ulimit
from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model import Device, Platform, Queries, Remark, Report, Source
from clparse.model.properties import Value, describe

# A driver that crashes or hangs in this many queries is not asked any more.
_MOST_QUERY_FAULTS = 3


def probe_machine(options: Options, progress: Callable[[str], None] = lambda _: None) -> Report:
    """Return a report of this machine's drivers. `progress` is told what is being done, from any thread."""
    with (
        naming_a_ulimit(),
        TemporaryDirectory(prefix="clparse-", ignore_cleanup_errors=True) as scratch,
        ThreadPoolExecutor(1) as threads,
    ):
        report = allow_for_limits(_Prober(Path(scratch), options, progress, threads).report(), options.timeout)
    return with_ulimit_excused(with_timeouts_excused(report, USUAL_TIMEOUT))


class _Prober:
    """Walks the platforms and their devices, and collects the parts of one report."""

    def __init__(self, scratch: Path, options: Options, progress: Callable[[str], None], threads: Executor) -> None:
        self._scratch, self._options, self._progress = scratch, options, progress
        self._tester = DeviceTester(options, scratch, progress)
        self._attempt, self._faults = self._tester.attempt, self._tester.faults
        # The set-up is examined in other processes, while the first worker starts.
        self._environment = threads.submit(machine.environment, options.timeout)
        self._registry = Registry(None)
        self._platforms: list[Platform] = []
        self._loader: dict[str, str] = {}
        self._platforms_seen = self._devices_seen = 0

    def report(self) -> Report:
        with closing(WorkerProcess(self._scratch, self._options.timeout)) as worker:
            is_counted = self._read_drivers(worker, "the OpenCL drivers")
        environment = self._environment.result()
        # The loader loads every driver at once, so one that crashes hides the rest until they are loaded apart.
        if not is_counted and len(drivers := self._registry.single_drivers(self._scratch)) > 1:
            late = {name for link in hung(environment.links or []) for name in (link.subject, link.path)}
            for name, variables in drivers.items():
                if name in late:  # what has hung once is not waited for again
                    self._faults.append(Remark(text=f"loading {name}: no answer in {self._options.timeout:g} s"))
                    continue
                with closing(WorkerProcess(self._scratch, self._options.timeout, variables)) as worker:
                    self._read_drivers(worker, name)
        shows_all = len(self._platforms) == self._platforms_seen and all(
            platform.device_count == len(platform.devices) for platform in self._platforms
        )
        return Report(
            source=Source(name="live", dialect="live"),
            complete=shows_all and not self._faults,
            platform_count=self._platforms_seen if is_counted else None,
            platforms=self._platforms,
            loader=self._loader,
            aborted=self._faults[-1] if self._faults else None,
            messages=self._faults,
            notes=[*self._registry.caveats(), *self._tester.notes],
            environment=environment,
        )

    def _read_drivers(self, worker: WorkerProcess, what: str) -> bool:
        """Read every platform that a worker sees. Return False if its drivers do not load."""
        self._progress(f"loading {what}")
        self._registry = Registry(self._attempt(worker, "finding the loader", protocol.FindLoader()))
        count = self._attempt(worker, f"loading {what}", protocol.CountPlatforms())
        if count is None:
            return False
        self._loader = self._attempt(worker, "asking the loader", protocol.QueryLoader()) or self._loader
        for index in range(count):
            self._read_platform(worker, index)
        return True

    def _read_platform(self, worker: WorkerProcess, index: int) -> None:
        self._platforms_seen += 1
        answers = self._query(worker, "a platform", Place(index))
        platform = Platform(properties=answers.properties, failed=answers.failed, devices=[])
        if not is_selected(self._options.platforms, self._platforms_seen, platform.name):
            return
        count = self._attempt(worker, f"listing the devices of {platform.name}", protocol.CountDevices(Place(index)))
        # A device of this platform will be tested, so the wait for the set-up's examination can be put to use.
        if count and not (self._options.queries_only or self._options.devices):
            self._attempt(worker, f"waiting after listing the devices of {platform.name}", protocol.ImportPackages())
        # The workers have a cache folder of their own. Without one that it can write, PoCL offers nothing.
        if count and self._registry.is_empty_for_applications(platform.name, self._environment.result().links or []):
            count = 0
        for position in range(count or 0):
            self._devices_seen += 1
            place, faults = Place(index, position), len(self._faults)
            answers = self._query(worker, f"a device of {platform.name}", place)
            device = Device(properties=answers.properties, failed=answers.failed, complete=len(self._faults) == faults)
            if is_selected(self._options.devices, self._devices_seen, device.name):
                platform.devices.append(self._tester.test(worker, device, self._devices_seen, place))
        self._platforms.append(replace(platform, device_count=count))

    def _query(self, worker: WorkerProcess, what: str, place: Place) -> Queries:
        """Ask for every property. After a query that crashes or hangs, a new worker goes on with the rest."""
        self._progress(f"asking {what}")
        properties: dict[str, Value] = {}
        failed: dict[str, str] = {}
        asking: str | None = None

        def collect(message: protocol.Progress) -> None:
            nonlocal asking
            asking = message.name if isinstance(message, protocol.Asking) else None
            if isinstance(message, protocol.Queried):
                properties[message.name] = message.value
            elif isinstance(message, protocol.QueryFailed):
                failed[message.name] = message.error

        for _ in range(_MOST_QUERY_FAULTS):
            asking = None
            try:
                worker.ask(protocol.QueryProperties(place, properties, list(failed)), on_progress=collect)
                break
            except DriverFault as fault:
                self._faults.append(Remark(text=f"asking {what} for {asking or 'its properties'}: {fault.detail}"))
                if asking is None:
                    break
                failed[asking] = fault.detail
        # Free memory, temperatures and pointers would make each snapshot of an unchanged machine differ.
        steady = {name: value for name, value in properties.items() if describe(name).better != "ignore"}
        return Queries(properties=steady, failed=failed)
