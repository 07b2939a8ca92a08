import numpy as np

from common.core.tensors import Array, Arrays
from common.judge.bounds import UNIT_ROUNDOFF

ROUNDINGS = 4 * UNIT_ROUNDOFF["f32"]  # each engine rounds a scale, and then its product


def floors(
    images: Array, size: Array, align_corners: bool = False, half_pixel_centers: bool = False,
    **_: object,
) -> Arrays:  # fmt: skip
    """A position rounds too, which moves its sample towards a neighbour.

    That error grows with the position, and with the difference between the neighbours.
    """
    (rows, row_slip), (columns, column_slip) = (
        _positions(length, int(count), align_corners, half_pixel_centers)
        for length, count in zip(images.shape[1:3], size, strict=True)
    )
    pixels = images.astype(np.float64)
    with np.errstate(all="ignore"):
        exact = _sample(pixels, rows, columns)
        floor = ROUNDINGS * _sample(np.abs(pixels), rows, columns)  # the weights round as well
        for down, across in ((row_slip, 0), (0, column_slip)):
            moved = [_sample(pixels, rows + way * down, columns + way * across) for way in (1, -1)]
            floor += np.abs(moved - exact).max(axis=0)
    return {"resized": np.nan_to_num(floor, posinf=0)}


def _positions(length: int, count: int, corners: bool, centres: bool) -> tuple[Array, Array]:
    """Where the samples lie along one axis, and how far rounding may move each."""
    scale = (length - 1) / (count - 1) if corners and count > 1 else length / count
    shift = 0.5 if centres else 0
    scaled = (np.arange(count) + shift) * scale
    is_power_of_two = np.frexp(scale)[0] == 0.5  # then nothing rounds
    return scaled - shift, (scaled + shift) * (0 if is_power_of_two else ROUNDINGS)


def _sample(pixels: Array, rows: Array, columns: Array) -> Array:
    for axis, positions in ((1, rows), (2, columns)):
        inside = positions.clip(0, pixels.shape[axis] - 1)
        before, after = (pixels.take(end(inside).astype(int), axis) for end in (np.floor, np.ceil))
        weight = (inside % 1).reshape(-1, *[1] * (3 - axis))
        pixels = (1 - weight) * before + weight * after
    return pixels
