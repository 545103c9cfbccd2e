"""Runs cases of one width as one program, and judges what it wrote."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clparse.live.checks.expectation import Expectation, share_of_bits
from clparse.live.harness import Array, Harness
from clparse.live.sweep.allowed import Allowed
from clparse.live.sweep.cases import Case, Operand, cases_of
from clparse.live.sweep.plan import build_options
from clparse.live.sweep.samples import LANES, Samples, samples_of
from clparse.live.sweep.scalars import DOUBLE, HALF, Real, Scalar, is_finite
from clparse.live.sweep.target import target_of
from clparse.model.defects import GRADES, Defect, built_in_of

_EXTENSIONS = {HALF: "cl_khr_fp16", DOUBLE: "cl_khr_fp64"}
_LARGEST_TYPE = 128
_UNWRITTEN = 0xA5
_MOST_LANES_SHOWN = 4
# The time of some compilers grows with the square of a kernel's length.
_LANES_IN_A_KERNEL = 128

Place = tuple[Operand, int]


class _WrongLane(NamedTuple):
    result: int  # 0, or 1 for the one that is stored through a pointer
    lane: int
    miss: int
    allowed: Allowed


class _Layout:
    """Arrays of operands, one after the other in a buffer of bytes."""

    def __init__(self, operands: Sequence[Sequence[Operand]], items: int) -> None:
        self._items, self.size = items, 0
        self.places = [[(operand, self._reserve(operand)) for operand in of_case] for of_case in operands]

    def _reserve(self, operand: Operand) -> int:
        start = self.size
        self.size += -(-self._items * operand.stride * operand.type.bits // 8 // _LARGEST_TYPE) * _LARGEST_TYPE
        return start

    def view(self, buffer: Array, operand: Operand, start: int) -> Array:
        """Return an operand's bit patterns, in a row for each work-item."""
        patterns = buffer[start:].view(f"uint{operand.type.bits}")[: self._items * operand.stride]
        return patterns.reshape(self._items, operand.stride)[:, : operand.width]


def run_cases(check: str, harness: Harness, names: Sequence[str]) -> Iterator[Expectation]:
    """Run a batch of a check's cases, and yield those that gave a wrong result."""
    target = target_of(harness.device)
    cases = [cases_of(check, target)[name] for name in names]
    items = LANES // cases[0].width
    inputs, outputs = _Layout([case.arguments for case in cases], items), _Layout([c.results for c in cases], items)
    statements = list(map(_statement, cases, inputs.places, outputs.places))
    length = _LANES_IN_A_KERNEL // cases[0].width
    kernels = {f"builtins_{start}": statements[start : start + length] for start in range(0, len(cases), length)}
    program = harness.program(_source(cases, kernels), build_options(cases[0], target))
    all_samples, given = [samples_of(case, target) for case in cases], np.zeros(inputs.size, np.uint8)
    for samples, places in zip(all_samples, inputs.places, strict=True):
        for lanes, place in zip(samples.arguments, places, strict=True):
            view = inputs.view(given, *place)
            view[:] = np.array(lanes, view.dtype).reshape(view.shape)
    blank = np.full(outputs.size, _UNWRITTEN, np.uint8)
    buffers = harness.buffer(blank), harness.buffer(given)
    for name in kernels:
        # In groups of one, a CPU driver spends no time on vectorising the kernel.
        harness.launch(harness.kernel(program, name), (items,), *buffers, group=(1,))
    written = harness.read(buffers[0], blank)
    for case, samples, places in zip(cases, all_samples, outputs.places, strict=True):
        if failure := _worst_failure(case, samples, [outputs.view(written, *place) for place in places]):
            yield failure


def _statement(case: Case, arguments: Sequence[Place], results: Sequence[Place]) -> str:
    """Return the line of OpenCL C for a case. It casts pointers, since vload and vstore have faults of their own."""
    given = ", ".join(f"((__global const {operand} *)(in + {start}))[i]" for operand, start in arguments)
    first, *second = (f"((__global {operand} *)(out + {start}))[i]" for operand, start in results)
    if second:
        return f"{{ {case.results[1]} stored; {first} = {case.function}({given}, &stored); {second[0]} = stored; }}"
    return f"{first} = {case.function}({given});"


def _source(cases: Sequence[Case], kernels: dict[str, list[str]]) -> str:
    used = set().union(*(case.types for case in cases))
    lines = [f"#pragma OPENCL EXTENSION {name} : enable" for kind, name in _EXTENSIONS.items() if kind in used]
    for name, statements in kernels.items():
        lines += [f"__kernel void {name}(__global uchar *out, __global const uchar *in)", "{"]
        lines += [*(f"    {statement}" for statement in ["size_t i = get_global_id(0);", *statements]), "}"]
    return "\n".join([*lines, ""])


def _worst_failure(case: Case, samples: Samples, results: Sequence[Array]) -> Expectation | None:
    """Describe the lane that is furthest off, of those with the worst grade."""
    wrong = [
        _WrongLane(number, lane, miss, allowed)
        for number, (operand, got, lanes) in enumerate(zip(case.results, results, samples.allowed, strict=True))
        for lane, (pattern, allowed) in enumerate(zip(got.ravel().tolist(), lanes, strict=True))
        if allowed and (miss := allowed.miss(operand.type.rank(pattern)))
    ]
    if not wrong:
        return None
    number, lane, miss, allowed = min(wrong, key=lambda each: (GRADES.index(each.allowed.grade), -each.miss))
    kind, width = case.results[number]
    item, column = divmod(lane, width)
    element = results[number][item, column : column + 1]
    result = f"{'stores' if number else 'is'} {kind.show(int(element[0]))}"
    if width > 1:
        result += f" in lane {column}"
    judged = sum(bool(each) for lanes in samples.allowed for each in lanes)
    example = (
        f"{case.name} of {_show_arguments(case, samples, item, column)} {result}, "
        f"not {kind.show(allowed.want)} ({allowed.limit}); {len(wrong)} of {judged} wrong"
    )
    defect = Defect(
        feature=built_in_of(case.name),
        grade=allowed.grade,
        kind="result",
        example=example,
        cases=[case.name],
        size=share_of_bits(miss, kind.bits),
    )
    return _expectation(case, defect, kind, element, allowed)


def _show_arguments(case: Case, samples: Samples, item: int, column: int) -> str:
    """Return a lane's arguments as text. A short vector is shown whole, since one lane can spoil another."""
    shown = []
    for operand, lanes in zip(case.arguments, samples.arguments, strict=True):
        vector = [operand.type.show(each) for each in lanes[item * operand.width :][: operand.width]]
        is_whole = 1 < operand.width <= _MOST_LANES_SHOWN
        shown.append(f"({', '.join(vector)})" if is_whole else vector[column % operand.width])
    return ", ".join(shown)


def _expectation(case: Case, defect: Defect, kind: Scalar, element: Array, allowed: Allowed) -> Expectation:
    """Return the test for a reproducer, with a tolerance that is just as strict on the side where the result lies."""
    pattern, slack = int(element[0]), None
    # Two zeros differ only as bits.
    dtype = element.dtype if kind.decode(pattern) == kind.decode(allowed.want) else np.dtype(kind.dtype)
    if isinstance(kind, Real) and allowed.low < allowed.high:
        rank = allowed.low if kind.rank(pattern) < allowed.low else allowed.high
        distance = abs(kind.decode(rank if rank >= 0 else ~rank | kind.sign_bit) - kind.decode(allowed.want))
        slack = float(distance) if is_finite(distance) else None
    want = np.array([allowed.want], element.dtype).view(dtype)
    return Expectation(case.name, element.view(dtype), want, within=slack, defect=defect)
