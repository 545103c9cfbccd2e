"""Reads this machine's drivers into a report, through child processes."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clparse.live import machine
from clparse.live.device_tests import DeviceTester
from clparse.live.host import hung
from clparse.live.limits import with_timeouts_excused, with_ulimit_excused
from clparse.live.options import USUAL_TIMEOUT, Options
from clparse.live.registry import Registry
from clparse.live.selection import is_selected
from clparse.live.shortages import allow_for_limits, naming_a_ulimit
from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model import Device, Link, Platform, Remark, Report, Source
from clparse.model.properties import describe

# A driver that goes down on this many queries is not asked any more.
_MOST_QUERY_FAULTS = 3
_CATALOGUE_SECONDS = 60


def probe_machine(options: Options, progress: Callable[[str], None] = lambda _: None) -> Report:
    with (
        naming_a_ulimit(),
        TemporaryDirectory(prefix="clparse-", ignore_cleanup_errors=True) as scratch,
        # Listing the checks loads pyopencl, which must not come before a driver, so it gets a worker of its own.
        closing(WorkerProcess(Path(scratch), _CATALOGUE_SECONDS)) as catalogue,
    ):
        survey = _Survey(Path(scratch), options, progress, DeviceTester(options, Path(scratch), progress, catalogue))
        report = allow_for_limits(survey.report(), options.timeout)
    return with_ulimit_excused(with_timeouts_excused(report, USUAL_TIMEOUT))


class _Survey:
    def __init__(
        self, scratch: Path, options: Options, progress: Callable[[str], None], examiner: DeviceTester
    ) -> None:
        self._scratch, self._options, self._progress = scratch, options, progress
        self._examiner, self._attempt, self._faults = examiner, examiner.attempt, examiner.faults
        self._registry = Registry(None)
        self._links: list[Link] = []
        self._platforms: list[Platform] = []
        self._loader: dict[str, str] = {}
        self._platforms_seen = self._devices_seen = 0

    def report(self) -> Report:
        self._progress("examining the set-up")
        environment = machine.environment(self._options.timeout)
        self._links = environment.links or []
        # What has hung once is not waited for again.
        late = {name for link in hung(self._links) for name in (link.subject, link.path)}
        is_counted = self._survey_drivers({}, "the OpenCL drivers", "library" in late)
        # The loader loads every driver at once, so one that crashes hides the rest until they are loaded apart.
        if not is_counted and len(drivers := self._registry.single_drivers(self._scratch)) > 1:
            for name, variables in drivers.items():
                self._survey_drivers(variables, name, name in late)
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
            notes=[*self._registry.caveats(), *self._examiner.notes],
            environment=environment,
        )

    def _survey_drivers(self, variables: dict[str, str], what: str, hangs: bool) -> bool:
        with closing(WorkerProcess(self._scratch, self._options.timeout, variables)) as worker:
            self._progress(f"loading {what}")
            self._registry = Registry(self._attempt(worker, "finding the loader", "loader-path"))
            if hangs:
                self._faults.append(Remark(text=f"loading {what}: no answer in {self._options.timeout:g} s"))
                return False
            count = self._attempt(worker, f"loading {what}", "platforms")
            if count is None:
                return False
            self._loader = self._attempt(worker, "asking the loader", "loader") or self._loader
            for index in range(count):
                self._platform(worker, index)
        return True

    def _platform(self, worker: WorkerProcess, index: int) -> None:
        self._platforms_seen += 1
        platform = Platform(**self._query(worker, "a platform", platform=index), devices=[])
        if not is_selected(self._options.platforms, self._platforms_seen, platform.name):
            return
        count = self._attempt(worker, f"listing the devices of {platform.name}", "devices", platform=index)
        # The workers have a cache folder of their own. Without one that it can write, PoCL offers nothing.
        if count and self._registry.is_empty_for_applications(platform.name, self._links):
            count = 0
        for position in range(count or 0):
            self._devices_seen += 1
            place = {"platform": index, "device": position}
            faults = len(self._faults)
            device = Device(**self._query(worker, f"a device of {platform.name}", **place))
            if is_selected(self._options.devices, self._devices_seen, device.name):
                device = replace(device, complete=len(self._faults) == faults)
                platform.devices.append(self._examiner.examine(worker, device, self._devices_seen, place))
        self._platforms.append(replace(platform, device_count=count))

    def _query(self, worker: WorkerProcess, what: str, **place: int) -> dict[str, Any]:
        self._progress(f"asking {what}")
        properties: dict[str, Any] = {}
        failed: dict[str, str] = {}
        for _ in range(_MOST_QUERY_FAULTS):
            asking = None
            try:
                for message in worker.converse("query", known=properties, skip=list(failed), **place):
                    asking = message.get("asking")
                    if "value" in message:
                        properties[message["name"]] = message["value"]
                    elif "name" in message:
                        failed[message["name"]] = message["error"]
                break
            except DriverFault as fault:
                self._faults.append(Remark(text=f"asking {what} for {asking or 'its properties'}: {fault.detail}"))
                if asking is None:
                    break
                failed[asking] = fault.detail
        # Free memory, temperatures and pointers would make each snapshot of an unchanged machine differ.
        steady = {name: value for name, value in properties.items() if describe(name).better != "ignore"}
        return {"properties": steady, "failed": failed}
