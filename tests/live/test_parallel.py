"""Workers that run side by side, and checks that share a program, change no outcome."""

import threading
from pathlib import Path

import pytest
from support import live, only, run, statuses, write

import clparse
from clparse.live import parallel
from clparse.live.protocol import DeviceUnderTest, OpenDevice, Place, RunCheck
from clparse.live.validation import Validator
from clparse.live.worker_process import DriverFault
from clparse.model import Validation

SHARING = ["compiler", "vectors", "struct-arguments", "byte-stores"]
PROPERTIES = {
    "CL_DEVICE_COMPILER_AVAILABLE": True,
    "CL_DEVICE_VERSION": "OpenCL 1.2",
    "CL_DEVICE_OPENCL_C_VERSION": "OpenCL C 1.2",
    "CL_DEVICE_PROFILE": "FULL_PROFILE",
    "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES": {"CL_QUEUE_PROFILING_ENABLE": True},
}


class FakeWorker:
    """Passes each check, unless `fault` names a status for it, given whether another worker is open."""

    timeout = 60

    def __init__(self, fault, others=None):
        self.fault, self.others, self.is_open = fault, [] if others is None else others, True

    def another(self):
        self.others.append(FakeWorker(self.fault, self.others))
        return self.others[-1]

    def ask(self, request, seconds=None, on_progress=None):
        if isinstance(request, OpenDevice):
            return None
        assert isinstance(request, RunCheck)
        if status := self.fault(request, any(each.is_open for each in self.others)):
            raise DriverFault(status, "it said so")
        return Validation(status="pass", advertised=True)

    def close(self):
        pass

    def cancel(self):
        self.is_open = False


def outcomes(fault, checks):
    device = DeviceUnderTest(Place(0, 0), PROPERTIES, 1 << 20)
    validator = Validator(device, lambda _: None)
    parallel.run_jobs(validator.jobs(checks), FakeWorker(fault), device, workers=3)
    return {name: outcome.status for name, outcome in validator.outcomes.items()}


CHECKS = {"int32": [], "vectors": [], "byte-stores": [], "builtins-integer": ["abs"]}


@pytest.mark.parametrize("status", ["crash", "timeout"])
def test_a_fault_counts_only_if_it_repeats_alone(status):
    assert outcomes(lambda _, has_company: has_company and status, CHECKS) == dict.fromkeys(CHECKS, "pass")
    assert outcomes(lambda *_: status, CHECKS) == dict.fromkeys(CHECKS, status)


def test_the_timer_is_checked_with_no_other_worker_open():
    company = []
    outcomes(lambda request, has_company: company.append((request.check, has_company)), {"profiling": [], "int32": []})
    assert company == [("int32", True), ("profiling", False)]


def test_an_error_in_any_worker_ends_the_run_and_its_threads():
    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        outcomes(lambda *_: 1 / 0, CHECKS)
    assert threading.active_count() == before


def test_a_crash_in_a_shared_program_is_put_to_its_own_check(faulty):
    status, report = live(faulty("crash-on-vectors"), *only(*SHARING))
    assert (status, statuses(report)) == (1, dict.fromkeys(SHARING, "pass") | {"vectors": "crash"})


def test_a_device_that_admits_one_process_passes(faulty):
    status, report = live(faulty("exclusive"), *only("int32", "int64", "abs_diff(int, int)"))
    assert (status, set(statuses(report).values()), report.complete) == (0, {"pass"}, True)


def builds(variables, *arguments):
    counted = Path(write("builds", ""))
    assert run(*arguments, env=variables).returncode == 0
    return len(counted.read_text().splitlines())


def test_only_the_builds_that_the_answer_needs_are_made(faulty):
    counting, own = faulty("count-builds"), ("--kernel", write("k.cl", "kernel void k() {}"))
    assert builds(counting, "show", "--live", "-p", "CL_DEVICE_MAX_COMPUTE_UNITS", *own) == 0
    assert builds(counting, "show", "--live", "-p", "kernel-builds") == 1
    # The test kernel, and one program for all four checks.
    assert builds(counting, "live", *only(*SHARING)) == 2


def test_one_core_gives_the_same_bytes_as_several(pocl, monkeypatch):
    for name, value in pocl.items():
        monkeypatch.setenv(name, value)
    snapshots = []
    for workers in (1, 3):
        monkeypatch.setattr("clparse.live.device_tests.worker_count", lambda _, count=workers: count)
        snapshots.append(clparse.dumps([clparse.probe(only=["fp16", "int32", "unused", "normalize(float)"])]))
    assert snapshots[0] == snapshots[1]
