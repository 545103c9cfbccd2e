"""Work-items that cooperate: atomics, local memory, barriers and groups."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Described, Expectation, Note, samples
from clparse.live.checks.integers import newest_standard
from clparse.live.harness import Harness
from clparse.model.properties.values import format_size

_COUNT = 1024
# Drivers keep a few bytes of local memory for themselves, and round allocations up.
_LOCAL_SLACK = 256


def atomics32(harness: Harness) -> Iterator[Expectation]:
    values = samples().integers(0, 1 << 20, _COUNT, dtype=np.int32)
    kernel = harness.build("atomics32")
    got = harness.run(kernel, (_COUNT,), np.zeros(4, np.int32), values, group=(harness.group_size(kernel, 64),))
    yield Expectation(
        "add, max, xor and local add",
        got,
        np.array([values.sum(), values.max(), np.bitwise_xor.reduce(values), _COUNT]),
    )


def atomics64(harness: Harness) -> Iterator[Expectation]:
    values = samples().integers(1 << 32, 1 << 50, _COUNT, dtype=np.int64)
    got = harness.run(harness.build("atomics64"), (_COUNT,), np.array([0, (1 << 32) - 5], np.int64), values)
    yield Expectation("add and increment", got, np.array([values.sum(), (1 << 32) - 5 + _COUNT]))


def local_memory(harness: Harness) -> Iterator[Expectation | Note]:
    kernel = harness.build("local_memory")
    own = harness.kernel_info(kernel, "LOCAL_MEM_SIZE")
    words = max((harness.limit("CL_DEVICE_LOCAL_MEM_SIZE") - own - _LOCAL_SLACK) // 4, 1)
    group = harness.group_size(kernel, 64)
    got = harness.run(
        kernel, (group,), np.zeros(words, np.uint32), cl.LocalMemory(words * 4), np.uint32(words), group=(group,)
    )
    yield Expectation("words", got, np.arange(words, dtype=np.uint32)[::-1] * np.uint32(2654435761))
    yield Note(format_size(words * 4))


def barriers(harness: Harness) -> Iterator[Expectation | Note]:
    kernel = harness.build("barriers")
    fitting = harness.limit("CL_DEVICE_LOCAL_MEM_SIZE") // 8
    group = harness.group_size(kernel, min(harness.limit("CL_DEVICE_MAX_WORK_GROUP_SIZE"), max(fitting, 1)))
    values = samples().integers(0, 1000, (4, group), dtype=np.int32)
    got = harness.run(kernel, (values.size,), np.zeros(4, np.int32), values, cl.LocalMemory(group * 4), group=(group,))
    yield Expectation("sums", got, values.sum(axis=1))
    yield Note(f"groups of {group}")


def work_group_size(harness: Harness) -> Iterator[Expectation | Note]:
    kernel = harness.build("work_group_size")
    # The device's figure is only a ceiling for each kernel's own.
    allowed = min(harness.limit("CL_DEVICE_MAX_WORK_GROUP_SIZE"), harness.kernel_info(kernel, "WORK_GROUP_SIZE"))
    if not allowed:
        yield Described("it allows the kernel no work-item", np.array([allowed]), np.array(1))
        return
    width = min(allowed, harness.item_sizes[0])
    height = min(allowed // width, harness.item_sizes[1])
    size = width * height
    got = harness.run(kernel, (width, height), np.zeros((size, 2), np.uint32), group=(width, height))
    yield Expectation("local ids", got[:, 0], np.arange(size))
    yield Expectation("group size", got[:, 1], np.array(size))
    yield Note(f"{size} items")


def global_offset(harness: Harness) -> Iterator[Expectation]:
    offset, dimensions = (5, 7, 9), np.arange(4, dtype=np.uint32)
    got = harness.run(harness.build("global_offset"), (1, 1, 1), np.full(7, 99, np.uint32), dimensions, offset=offset)
    yield Expectation("get_global_offset", got[:3], np.array(offset))
    yield Expectation("get_global_offset of a dimension out of range", got[3:4], np.array(0))
    yield Expectation("get_global_id", got[4:], np.array(offset))


def unused_dimensions(harness: Harness) -> Iterator[Expectation]:
    """Beyond the launch's dimensions, a size is 1 and an id is 0."""
    dimensions = np.array([1, 2, 3], np.uint32)
    got = harness.run(harness.build("unused_dimensions"), (3,), np.full((3, 6), 99, np.uint32), dimensions)
    for row, dimension in zip(got, dimensions, strict=True):
        yield Expectation(f"the sizes of dimension {dimension}", row[:3], np.array(1))
        yield Expectation(f"the ids of dimension {dimension}", row[3:], np.array(0))


def async_copy(harness: Harness) -> Iterator[Expectation]:
    kernel, values = harness.build("async_copy"), samples().integers(0, 1 << 20, 64, dtype=np.int32)
    group = (harness.group_size(kernel, 16),)
    got = harness.run(kernel, group, np.zeros_like(values), values, group=group)
    yield Expectation("words copied to local memory and back", got, values + 1)


def sub_groups(harness: Harness) -> Iterator[Expectation | Note]:
    kernel = harness.build("sub_groups", newest_standard(harness.device))
    group = harness.group_size(kernel, 64)
    values = samples().integers(1, 1000, group, dtype=np.uint32)
    index, size, total = harness.run(kernel, (group,), np.zeros((group, 3), np.uint32), values, group=(group,)).T
    # How items are dealt into sub-groups is the driver's choice; the sums must agree with its own account.
    together = index[:, None] == index[None, :]
    yield Expectation("sizes", size, together.sum(axis=1))
    yield Expectation("sums", total, (together * values).sum(axis=1))
    yield Note(f"sub-groups of {size.max()}")
