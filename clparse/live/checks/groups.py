"""Work-items that cooperate: atomics, local memory, barriers and groups."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Expectation, Note, samples
from clparse.live.checks.integers import advertised_standards, standard_option
from clparse.live.rig import Rig
from clparse.properties.values import format_size

_COUNT = 1024
# Drivers keep a few bytes of local memory for themselves, and round allocations up.
_LOCAL_SLACK = 256


def atomics32(rig: Rig) -> Iterator[Expectation]:
    values = samples().integers(0, 1 << 20, _COUNT, dtype=np.int32)
    kernel = rig.build("atomics32")
    got = rig.run(kernel, (_COUNT,), np.zeros(4, np.int32), values, group=(rig.group_size(kernel, 64),))
    yield Expectation(
        "add, max, xor and local add",
        got,
        np.array([values.sum(), values.max(), np.bitwise_xor.reduce(values), _COUNT]),
    )


def atomics64(rig: Rig) -> Iterator[Expectation]:
    values = samples().integers(1 << 32, 1 << 50, _COUNT, dtype=np.int64)
    got = rig.run(rig.build("atomics64"), (_COUNT,), np.array([0, (1 << 32) - 5], np.int64), values)
    yield Expectation("add and increment", got, np.array([values.sum(), (1 << 32) - 5 + _COUNT]))


def local_memory(rig: Rig) -> Iterator[Expectation | Note]:
    kernel = rig.build("local_memory")
    own = kernel.get_work_group_info(cl.kernel_work_group_info.LOCAL_MEM_SIZE, rig.handle)
    words = max((rig.limit("CL_DEVICE_LOCAL_MEM_SIZE") - own - _LOCAL_SLACK) // 4, 1)
    group = rig.group_size(kernel, 64)
    got = rig.run(
        kernel, (group,), np.zeros(words, np.uint32), cl.LocalMemory(words * 4), np.uint32(words), group=(group,)
    )
    yield Expectation("words", got, np.arange(words, dtype=np.uint32)[::-1] * np.uint32(2654435761))
    yield Note(format_size(words * 4))


def barriers(rig: Rig) -> Iterator[Expectation | Note]:
    kernel = rig.build("barriers")
    fitting = rig.limit("CL_DEVICE_LOCAL_MEM_SIZE") // 8
    group = rig.group_size(kernel, min(rig.limit("CL_DEVICE_MAX_WORK_GROUP_SIZE"), max(fitting, 1)))
    values = samples().integers(0, 1000, (4, group), dtype=np.int32)
    got = rig.run(kernel, (values.size,), np.zeros(4, np.int32), values, cl.LocalMemory(group * 4), group=(group,))
    yield Expectation("sums", got, values.sum(axis=1))
    yield Note(f"groups of {group}")


def work_group_size(rig: Rig) -> Iterator[Expectation | Note]:
    advertised = rig.limit("CL_DEVICE_MAX_WORK_GROUP_SIZE")
    width = min(advertised, rig.item_sizes[0])
    height = min(advertised // width, rig.item_sizes[1])
    size = width * height
    got = rig.run(rig.build("work_group_size"), (width, height), np.zeros((size, 2), np.uint32), group=(width, height))
    yield Expectation("local ids", got[:, 0], np.arange(size))
    yield Expectation("group size", got[:, 1], np.array(size))
    yield Note(f"{size} items")


def sub_groups(rig: Rig) -> Iterator[Expectation | Note]:
    newest = advertised_standards(rig.device)[-1:]
    kernel = rig.build("sub_groups", [standard_option(version) for version in newest])
    group = rig.group_size(kernel, 64)
    values = samples().integers(1, 1000, group, dtype=np.uint32)
    index, size, total = rig.run(kernel, (group,), np.zeros((group, 3), np.uint32), values, group=(group,)).T
    # How items are dealt into sub-groups is the driver's choice; the sums must agree with its own account.
    together = index[:, None] == index[None, :]
    yield Expectation("sizes", size, together.sum(axis=1))
    yield Expectation("sums", total, (together * values).sum(axis=1))
    yield Note(f"sub-groups of {size.max()}")
