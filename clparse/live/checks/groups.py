"""Checks of work-items that cooperate: atomics, local memory, barriers and groups."""

from collections.abc import Iterator

import numpy as np
import pyopencl as cl

from clparse.live.checks.expectation import Described, Expectation, Note, Step, seeded_random
from clparse.live.checks.features import language_feature, newest_standard_options
from clparse.live.harness import Harness
from clparse.live.protocol import Part
from clparse.model.properties.values import format_size

_COUNT = 1024
# Drivers keep a few bytes of local memory for themselves, and round allocations up.
_LOCAL_SLACK = 256
_OUT_OF_RANGE = Part("dimension out of range", "edge")


def atomics32(harness: Harness) -> Iterator[Step]:
    """Have all work-items add to, maximise and xor the same words."""
    values = seeded_random().integers(0, 1 << 20, _COUNT, dtype=np.int32)
    kernel = harness.build("atomics32")
    got = harness.run(kernel, (_COUNT,), np.zeros(4, np.int32), values, group=(harness.group_size(kernel, 64),))
    yield Expectation(
        "add, max, xor and local add",
        got,
        np.array([values.sum(), values.max(), np.bitwise_xor.reduce(values), _COUNT]),
    )


def atomics64(harness: Harness) -> Iterator[Step]:
    """Have all work-items add to the same 64-bit words, across the 32-bit boundary."""
    values = seeded_random().integers(1 << 32, 1 << 50, _COUNT, dtype=np.int64)
    got = harness.run(harness.build("atomics64"), (_COUNT,), np.array([0, (1 << 32) - 5], np.int64), values)
    yield Expectation("add and increment", got, np.array([values.sum(), (1 << 32) - 5 + _COUNT]))


def local_memory(harness: Harness) -> Iterator[Step]:
    """Fill nearly all local memory, and read it back from other work-items."""
    kernel = harness.build("local_memory")
    own = harness.kernel_info(kernel, "LOCAL_MEM_SIZE")
    words = max((harness.limit("CL_DEVICE_LOCAL_MEM_SIZE") - own - _LOCAL_SLACK) // 4, 1)
    group = harness.group_size(kernel, 64)
    got = harness.run(
        kernel, (group,), np.zeros(words, np.uint32), cl.LocalMemory(words * 4), np.uint32(words), group=(group,)
    )
    yield Expectation("words", got, np.arange(words, dtype=np.uint32)[::-1] * np.uint32(2654435761))
    yield Note(format_size(words * 4))


def barriers(harness: Harness) -> Iterator[Step]:
    """Sum by a tree of barriers, in the largest work-group that fits."""
    kernel = harness.build("barriers")
    fitting = harness.limit("CL_DEVICE_LOCAL_MEM_SIZE") // 8
    group = harness.group_size(kernel, min(harness.limit("CL_DEVICE_MAX_WORK_GROUP_SIZE"), max(fitting, 1)))
    values = seeded_random().integers(0, 1000, (4, group), dtype=np.int32)
    got = harness.run(kernel, (values.size,), np.zeros(4, np.int32), values, cl.LocalMemory(group * 4), group=(group,))
    yield Expectation("sums", got, values.sum(axis=1))
    yield Note(f"groups of {group}")


def work_group_size(harness: Harness) -> Iterator[Step]:
    """Launch one work-group of the largest size that the driver allows the kernel."""
    kernel = harness.build("work_group_size")
    # The device's figure is only a ceiling for each kernel's own.
    allowed = min(harness.limit("CL_DEVICE_MAX_WORK_GROUP_SIZE"), harness.kernel_info(kernel, "WORK_GROUP_SIZE"))
    if not allowed:
        yield Described("the kernel's CL_KERNEL_WORK_GROUP_SIZE is 0", np.array([allowed]), np.array(1))
        return
    width = min(allowed, harness.item_sizes[0])
    height = min(allowed // width, harness.item_sizes[1])
    size = width * height
    got = harness.run(kernel, (width, height), np.zeros((size, 2), np.uint32), group=(width, height))
    yield Expectation("local ids", got[:, 0], np.arange(size))
    yield Expectation("group size", got[:, 1], np.array(size))
    yield Note(f"{size} items")


def global_offset(harness: Harness) -> Iterator[Step]:
    """Launch in three dimensions, with another offset in each."""
    offset, dimensions = (5, 7, 9), np.arange(4, dtype=np.uint32)
    got = harness.run(harness.build("global_offset"), (1, 1, 1), np.full(7, 99, np.uint32), dimensions, offset=offset)
    yield Expectation("get_global_offset", got[:3], np.array(offset))
    yield Expectation("get_global_id", got[4:], np.array(offset))
    yield _OUT_OF_RANGE
    yield Expectation("get_global_offset of a dimension out of range", got[3:4], np.array(0))


def unused_dimensions(harness: Harness) -> Iterator[Step]:
    """Test that beyond the launch's dimensions a size is 1 and an id is 0."""
    dimensions = np.array([1, 2, 3], np.uint32)
    got = harness.run(harness.build("unused_dimensions"), (3,), np.full((3, 6), 99, np.uint32), dimensions)
    for row, dimension in zip(got, dimensions, strict=True):
        # Kernels often read dimensions 1 and 2 of a smaller launch. No launch has a dimension 3.
        if dimension == 3:
            yield _OUT_OF_RANGE
        yield Expectation(f"the sizes of dimension {dimension}", row[:3], np.array(1))
        yield Expectation(f"the ids of dimension {dimension}", row[3:], np.array(0))


def async_copy(harness: Harness) -> Iterator[Step]:
    """Copy words to local memory, change them, and copy them back."""
    kernel, values = harness.build("async_copy"), seeded_random().integers(0, 1 << 20, 64, dtype=np.int32)
    group = (harness.group_size(kernel, 16),)
    got = harness.run(kernel, group, np.zeros_like(values), values, group=group)
    yield Expectation("words copied to local memory and back", got, values + 1)


def sub_groups(harness: Harness) -> Iterator[Step]:
    """Test that each sub-group's size and sum agree with the ids of its members."""
    kernel = harness.build("sub_groups", newest_standard_options(harness.device))
    group = harness.group_size(kernel, 64)
    values = seeded_random().integers(1, 1000, group, dtype=np.uint32)
    index, size, total = harness.run(kernel, (group,), np.zeros((group, 3), np.uint32), values, group=(group,)).T
    # How items are dealt into sub-groups is the driver's choice; the sums must agree with its own account.
    together = index[:, None] == index[None, :]
    yield Expectation("sizes", size, together.sum(axis=1))
    yield Expectation("sums", total, (together * values).sum(axis=1))
    yield Note(f"sub-groups of {size.max()}")


def c11_atomics(harness: Harness) -> Iterator[Step]:
    """Use relaxed atomics within each work-group, and sequentially consistent ones across all, where those exist."""
    features = ("__opencl_c_atomic_scope_device", "__opencl_c_atomic_order_seq_cst")
    has_device_scope = all(language_feature(name)(harness.device) for name in features)
    options = [*newest_standard_options(harness.device), f"-DHAS_DEVICE_SCOPE={int(has_device_scope)}"]
    kernel = harness.build("c11_atomics", options)
    groups, size = 4, harness.group_size(kernel, 64)
    values = seeded_random().integers(0, 1 << 20, (groups, size), dtype=np.int32)
    got = harness.run(kernel, (values.size,), np.zeros((groups + 1, 5), np.int32), values, group=(size,))
    sums = values.sum(axis=1)
    for column, (what, want) in enumerate(
        {
            "atomic_fetch_add_explicit": sums,
            "atomic_fetch_max_explicit": values.max(axis=1),
            "atomic_fetch_xor_explicit": np.bitwise_xor.reduce(values, axis=1),
            "a sum by atomic_compare_exchange_strong_explicit": sums,
            "a sum in local memory": sums,
        }.items()
    ):
        yield Expectation(what, got[:groups, column], want)
    if has_device_scope:
        yield Expectation("atomic_fetch_add across work-groups", got[groups, :1], np.array(values.sum()))


def collectives(harness: Harness) -> Iterator[Step]:
    """Reduce, scan, broadcast and vote in three work-groups, whose size is no power of two."""
    kernel = harness.build("collectives", newest_standard_options(harness.device))
    size = max(harness.group_size(kernel, 64) * 3 // 4, 1)
    values = seeded_random().integers(1, 1000, (3, size), dtype=np.int32)
    # The votes are on being odd: in the first group all are, and in the second none.
    values[0] |= 1
    values[1] *= 2
    answers = {
        "work_group_reduce_add": values.sum(axis=1, keepdims=True),
        "work_group_reduce_max": values.max(axis=1, keepdims=True),
        "work_group_scan_inclusive_add": values.cumsum(axis=1),
        "work_group_scan_exclusive_add": values.cumsum(axis=1) - values,
        "work_group_broadcast": values[:, -1:],
        "work_group_all": (values % 2).min(axis=1, keepdims=True),
        "work_group_any": (values % 2).max(axis=1, keepdims=True),
    }
    got = harness.run(kernel, (values.size,), np.full((*values.shape, 7), -1, np.int32), values, group=(size,))
    for column, (what, want) in enumerate(answers.items()):
        yield Expectation(what, got[:, :, column], want)


def non_uniform_groups(harness: Harness) -> Iterator[Step]:
    """Launch two whole work-groups and part of a third."""
    kernel = harness.build("non_uniform_groups", newest_standard_options(harness.device))
    size = harness.group_size(kernel, 16)
    rest = size // 3 + 1
    ids = np.arange(2 * size + rest)
    got = harness.run(kernel, ids.shape, np.full((3 * size, 5), -1, np.int32), group=(size,))
    launched = got[: len(ids)]
    yield Expectation("get_local_id", launched[:, 0], ids % size)
    yield Expectation("get_group_id", launched[:, 1], ids // size)
    yield Expectation("get_local_size", launched[:, 2], np.where(ids < 2 * size, size, rest))
    yield Expectation("get_enqueued_local_size", launched[:, 3], np.array(size))
    yield Expectation("get_num_groups", launched[:, 4], np.array(3))
    yield Expectation("what work-items beyond the launch wrote", got[len(ids) :], np.array(-1))
