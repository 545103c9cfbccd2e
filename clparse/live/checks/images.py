"""Checks of images and samplers."""

from collections.abc import Iterator

import numpy as np

from clparse.live.checks.expectation import Expectation, Note, Step, seeded_random
from clparse.live.harness import Array, Harness, image_format

_SIDE = 16


def _pixels(*shape: int) -> Array:
    return seeded_random().integers(0, 256, (*shape, 4), dtype=np.uint8)


def image_read(harness: Harness) -> Iterator[Step]:
    """Read each pixel's neighbour, through a sampler that clamps."""
    pixels = _pixels(_SIDE, _SIDE)
    image = harness.image(pixels, "READ_ONLY", image_format(pixels))
    got = harness.run(harness.build("image_read"), (_SIDE, _SIDE), np.zeros(pixels.shape, np.uint32), image)
    yield Expectation("pixels one to the right, clamped", got, pixels[:, np.minimum(np.arange(_SIDE) + 1, _SIDE - 1)])


def sampler_argument(harness: Harness) -> Iterator[Step]:
    """Pass a sampler from the host, and read through it."""
    # First without an image, whose faults are another check's.
    kernel, sampler = harness.build("sampler_unused"), harness.sampler(True, "REPEAT", "NEAREST")
    yield Expectation("words written", harness.run(kernel, (4,), np.zeros(4, np.int32), sampler), np.array(1))
    pixels = _pixels(_SIDE, _SIDE)
    image = harness.image(pixels, "READ_ONLY", image_format(pixels))
    got = harness.run(
        harness.build("sampler_argument"), (_SIDE, _SIDE), np.zeros(pixels.shape, np.uint32), image, sampler
    )
    yield Expectation("pixels one to the right, repeating", got, np.roll(pixels, -1, axis=1))


def _written_image(harness: Harness, kernel: str, size: tuple[int, ...]) -> Iterator[Step]:
    pixels = _pixels(*reversed(size))
    image = harness.image(~pixels, "WRITE_ONLY", image_format(pixels))
    harness.launch(harness.build(kernel), size, image, pixels.astype(np.uint32))
    yield Expectation("pixels", harness.read_image(image, pixels), pixels)


def image_write(harness: Harness) -> Iterator[Step]:
    """Write a 2D image, and read it back on the host."""
    return _written_image(harness, "image_write", (_SIDE, _SIDE))


def image_write_3d(harness: Harness) -> Iterator[Step]:
    """Write a 3D image, and read it back on the host."""
    return _written_image(harness, "image_write_3d", (_SIDE, 8, 4))


def image_float(harness: Harness) -> Iterator[Step]:
    """Read and write images of floats, as darktable does."""
    return _images_of_reals(harness, np.dtype(np.float32))


def image_half(harness: Harness) -> Iterator[Step]:
    """Read and write images of halves. That needs no cl_khr_fp16."""
    return _images_of_reals(harness, np.dtype(np.float16))


def _images_of_reals(harness: Harness, dtype: np.dtype[np.floating]) -> Iterator[Step]:
    """Copy an image and double it, which is exact. Four channels are required of every device, and one is optional."""
    kernel, random, tested = harness.build("image_reals"), seeded_random(), []
    for channels in (4, 1):
        # An odd width makes a driver pad the rows.
        shape = (_SIDE, _SIDE + 3, channels)
        pixels = (random.uniform(0.01, 100, shape) * random.choice([-1, 1], shape)).astype(dtype)
        layout = image_format(pixels)
        if channels == 1 and not all(harness.has_format(layout, access) for access in ("READ_ONLY", "WRITE_ONLY")):
            continue
        source, target = harness.image(pixels, "READ_ONLY", layout), harness.image(-pixels, "WRITE_ONLY", layout)
        seen = harness.run(kernel, shape[1::-1], np.zeros((*shape[:2], 4), np.float32), source, target)
        name = f"CL_{layout[0]}"
        yield Expectation(f"{name} pixels read", seen[:, :, :channels], pixels)
        yield Expectation(f"the channels that {name} lacks", seen[:, :, channels:], np.array([0, 0, 0, 1])[channels:])
        yield Expectation(f"{name} pixels written", harness.read_image(target, pixels), 2 * pixels)
        tested.append(name)
    yield Note(" and ".join(tested))
