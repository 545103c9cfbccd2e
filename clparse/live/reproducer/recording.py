"""Runs a check again, and writes what it does as statements of C. Each is on disk before it can crash the worker."""

import inspect
import os
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation, Note
from clparse.live.harness import Array, BuildError, Harness
from clparse.live.reproducer.c_text import statements

_MOST_BYTES = 8 << 20  # a CPU's local memory is its second-level cache


def record(harness: Harness, steps: Path, check: Callable[[Harness], Iterable[Expectation | Note]]) -> str:
    """Returns why the steps would not show a failure, if they would not."""
    recording = _RecordingHarness(harness, steps)
    try:
        with np.errstate(all="ignore"):
            return "" if recording.conclude(check(recording)) else "it did not fail when it was run again alone"
    except (BuildError, cl.Error):
        return "" if recording.is_in_a_step else "it fails in a call that clparse cannot write as C"
    except _NotReplayable as error:
        return str(error)


class _NotReplayable(Exception):
    pass


class _RecordingHarness(Harness):
    """Every method of `Harness` that has a macro of its name in `steps.c.j2` is recorded."""

    def __init__(self, harness: Harness, steps: Path) -> None:
        super().__init__(harness.context, harness.device, harness.allocation_cap)
        self._steps, self._macros = steps, statements()
        self._made: dict[str, Any] = {}
        self.is_in_a_step = False
        self._size_of_done_steps = 0
        for name in vars(Harness).keys() & vars(self._macros).keys():
            if not name.startswith("_"):
                setattr(self, name, self._recorded(getattr(self, name)))

    def conclude(self, outcomes: Iterable[Expectation | Note]) -> bool:
        """Follows a check as far as its first wrong value, if it has one, and has the program test that value."""
        for outcome in outcomes:
            if isinstance(outcome, Expectation) and (wrong := outcome.first_wrong()):
                place = np.unravel_index(wrong.position, outcome.got.shape)
                address = outcome.got.ctypes.data + int(np.dot(place, outcome.got.strides))
                name, offset = self._holder_of(address)
                self._write(self._macros.expect(outcome.what, name, offset, outcome.got.dtype, wrong.want, wrong.slack))
                return True
        return False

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
        """What the driver made goes by its variable's name. Data stays as it is."""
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
        raise _NotReplayable("its wrong value is worked out on the host")

    def _write(self, text: str) -> None:
        # A step that failed, and that the check went on from, is no part of its failure.
        os.truncate(self._steps, self._size_of_done_steps)
        with self._steps.open("a", encoding="ascii") as file:
            file.write(text)
