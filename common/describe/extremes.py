"""Ops that look for the largest or the smallest element. `sign` is 1 or -1 for those."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import REALS, distinct
from common.core.tensors import Array, Shape
from common.describe import Axes, Axis, OneOf, Op, Tensor, require


def extreme_value(sign: int) -> Op:
    """Max or Min, of `x` over `axes`."""
    losing, improving = ("negative", "rising") if sign > 0 else ("positive", "falling")
    lowest = -99 if sign > 0 else 1

    def worse_than_zero(rng: Generator, dtype: str, shape: Shape) -> Array:
        return rng.integers(lowest, lowest + 99, shape).astype(dtype)

    def best_last(rng: Generator, dtype: str, shape: Shape) -> Array:
        return np.sort(distinct(rng, dtype, shape), None)[::sign].reshape(shape)

    worst, rows = -sign * np.inf, np.array(1, np.int32)
    masked = np.array([[worst, worst], [worst, 1]], np.float32)
    one_nan = np.where(np.eye(19), np.nan, 1).astype(np.float32)  # in each place of a row
    return Op(
        # A kernel may start from zero or from the last finite number, or miss the end of a row.
        x=Tensor(REALS, families={losing: worse_than_zero, improving: best_last}),
        axes=Axes(),
        keep_dims=OneOf(False, True),
        picked=[
            dict(shape=(2, 1001), values=improving),
            dict(shape=(2, 7, 7, 19), axes=(1, 2), keep_dims=True, values=losing),
            dict(dtype="int32", values=losing),
            Case("masked_row", {"x": masked, "axes": rows}, const=("axes",)),
        ],
        nightly=[
            dict(shape=(), axes=()),
            dict(shape=(1001, 3), axes=0, values=improving),
            Case("one_nan", {"x": one_nan, "axes": rows}, const=("axes",)),
            dict(shape=(3, 0, 5)),  # of nothing, it is the worst value of the type
            dict(shape=(3, 0, 5), dtype="int32"),
        ],
    )


def extreme_place(sign: int, output_types: Sequence[str]) -> Op:
    """ArgMax or ArgMin, of `x` along `axis`."""

    def derive(x: Array, axis: Array, values: str) -> None:
        require(values != "specials")  # TensorFlow does not say where a NaN ranks
        require(x.shape[axis])

    each_wins_once = sign * (np.eye(67, dtype=np.float32) - 2)
    masked, last = np.full((2, 19), -sign * np.inf, np.float32), np.array(-1, np.int32)
    return Op(
        x=Tensor((*REALS, "bool"), rank=(1, 5)),
        axis=Axis(),  # int16 is listed too, but TensorFlow reads past the end of such an axis
        output_type=OneOf(*output_types),
        derive=derive,
        picked=[
            # Of equal values, the first wins. The last axis has kernels of its own.
            dict(shape=(3, 67), values="ties"),
            dict(shape=(67, 19), values="ties", axis=0),
            dict(values="infinities"),
            Case("each_place", {"x": each_wins_once, "axis": last}, const=("axis",)),
        ],
        nightly=[
            dict(shape=(2, 1001), values="ties"),
            dict(shape=(3, 67), values="ties", shapes="dynamic"),
            dict(shape=(3, 67), values="ties", const="all"),
            dict(shape=(3, 67), values="ties", dtype="int32"),
            dict(shape=(2, 7, 7, 19), values="ties", axis=-1),
            Case("masked", {"x": masked, "axis": last}, const=("axis",)),
        ],
        bench=[dict(shape=(8, 30522)), dict(shape=(1, 256, 256, 21), axis=-1)],
    )
