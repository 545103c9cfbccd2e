"""Runs a check again, and writes what it does as statements of C. Each is on disk before it can crash the worker."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation
from clparse.live.checks.running import defects_in, steps_of
from clparse.live.harness import Array, BuildError, Harness
from clparse.live.protocol import BuildUserFile, LaunchUserKernel, Recordable, Refused
from clparse.live.reproducer.c_text import statements
from clparse.live.user_kernels.launch import UnsuitableRun, build_file, launch_run

_MOST_BYTES = 8 << 20  # a CPU's local memory is its second-level cache


def record(harness: Harness, request: Recordable, feature: str | None, steps: Path) -> Refused | None:
    """Repeat a request, and write its calls to `steps`. Return a refusal if they would not show the failure."""
    recording = _RecordingHarness(harness, steps)
    try:
        with np.errstate(all="ignore"):
            if not (failure := _repeat(recording, request, feature)):
                return Refused("it did not fail when it was run again alone")
            recording.expect(failure)
    except (BuildError, cl.Error):
        return None if recording.is_in_a_step else Refused("it fails in a call that clparse cannot write as C")
    except UnsuitableRun:
        return Refused("it was never launched")
    except _NotReplayable as error:
        return Refused(str(error))
    return None


def _repeat(harness: Harness, request: Recordable, feature: str | None) -> Expectation | None:
    """Follow a request as far as the first wrong value of `feature`. A sweep's request has only one case."""
    if isinstance(request, BuildUserFile):
        build_file(harness, request.compilation)
    elif isinstance(request, LaunchUserKernel):
        launch_run(harness, request.compilation, request.run)
    else:
        for step, defect in defects_in(request.check, steps_of(request.check, harness, request.cases)):
            if isinstance(step, Expectation) and defect and (defect.cases or defect.feature == feature):
                return step
    return None


class _NotReplayable(Exception):
    """A check does something that cannot be written as C."""


class _RecordingHarness(Harness):
    """A harness that records each call of a method that has a macro of its name in `steps.c.j2`."""

    def __init__(self, harness: Harness, steps: Path) -> None:
        super().__init__(harness.context, harness.device, harness.allocation_cap)
        self._steps, self._macros = steps, statements()
        self._made: dict[str, Any] = {}
        self.is_in_a_step = False
        self._size_of_done_steps = 0
        for name in vars(Harness).keys() & vars(self._macros).keys():
            if not name.startswith("_"):
                setattr(self, name, self._recorded(getattr(self, name)))

    def expect(self, failure: Expectation) -> None:
        """End the program with a test of the first wrong value."""
        wrong = failure.first_wrong()
        assert wrong
        place = np.unravel_index(wrong.position, failure.got.shape)
        name, offset = self._holder_of(failure.got.ctypes.data + int(np.dot(place, failure.got.strides)))
        self._write(self._macros.expect(failure.what, name, offset, failure.got.dtype, wrong.want, wrong.slack))

    def _recorded(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def recorded(*arguments: Any, **named: Any) -> Any:
            call = inspect.signature(method).bind(*arguments, **named)
            call.apply_defaults()
            name = f"{method.__name__}_{len(self._made) + 1}"
            self._write(getattr(self._macros, method.__name__)(name, *map(self._in_c, call.arguments.values())))
            self.is_in_a_step = True
            self._made[name] = result = method(*arguments, **named)
            self.is_in_a_step, self._size_of_done_steps = False, self._steps.stat().st_size
            return result

        return recorded

    def _in_c(self, value: Any) -> Any:
        """Replace each object that the driver made with the name of its variable. Data stays as it is."""
        if isinstance(value, list | tuple):
            return [self._in_c(each) for each in value]
        if isinstance(value, np.ndarray | np.generic):
            if value.nbytes > _MOST_BYTES:
                raise _NotReplayable("its data is too large to write out")
            return value
        if isinstance(value, cl.LocalMemory):
            return {"local": value.size}
        if value is None or isinstance(value, str | int):
            return value
        for name, made in self._made.items():
            if made is value:
                return {"shared" if isinstance(value, cl.SVM) else "name": name}
        raise _NotReplayable("it makes calls that clparse cannot write as C")

    def _holder_of(self, address: int) -> tuple[str, int]:
        arrays: dict[str, Array] = {name: made for name, made in self._made.items() if isinstance(made, np.ndarray)}
        for name, array in arrays.items():
            if 0 <= address - array.ctypes.data < array.nbytes:
                return name, address - array.ctypes.data
        raise _NotReplayable("its wrong value is computed on the host, not read from the device")

    def _write(self, text: str) -> None:
        # A step that failed, and that the check went on from, is no part of its failure.
        os.truncate(self._steps, self._size_of_done_steps)
        with self._steps.open("a", encoding="ascii") as file:
            file.write(text)
