from typing import Any

import numpy as np
from numpy import s_

from common.core.case import Case
from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array
from common.describe import Choice, Op, Tensor, require

BOUNDS = ("begin", "end", "strides")
UNUSED = 2  # stands where a mask overrides the bound, so that it shows if it is read
MOST = 2**31 - 1


def bounds(term: Any) -> tuple[int, ...]:
    if isinstance(term, slice):
        ends = (UNUSED if end is None else end for end in (term.start, term.stop))
        return (*ends, term.step or 1)
    return (term, term + 1, 1) if isinstance(term, int) else (UNUSED, UNUSED, 1)


def derive(x: Array, take: tuple[Any, ...], index: str) -> dict[str, Any]:
    """Encodes a NumPy index, whose rules TensorFlow shares."""
    try:
        x[take]
    except IndexError:
        require(False)
    flags = {
        "begin_mask": [isinstance(term, slice) and term.start is None for term in take],
        "end_mask": [isinstance(term, slice) and term.stop is None for term in take],
        "ellipsis_mask": [term is ... for term in take],
        "new_axis_mask": [term is None for term in take],
        "shrink_axis_mask": [isinstance(term, int) for term in take],
    }
    masks = {name: sum(bit << n for n, bit in enumerate(bits)) for name, bits in flags.items()}
    columns = np.array([bounds(term) for term in take], index).reshape(-1, 3).T
    return dict(zip(BOUNDS, columns, strict=True)) | masks


def raw(name: str, *terms: tuple[int, int, int], **masks: int) -> Case:
    """For what no NumPy index says. Each term is a begin, an end and a stride."""
    operands = dict(zip(BOUNDS, np.array(terms, np.int32).T, strict=True))
    x = np.arange(60, dtype=np.float32).reshape(3, 4, 5)
    return Case(name, {"x": x, **operands}, masks, const=BOUNDS)


OP = Op(
    x=Tensor(EVERY_TYPE),
    take=Choice(
        ranges=s_[1:3, :3, 1::2],
        from_the_end=s_[-2:, -3:-1, :-1],
        steps=s_[::2, 1:4:2, ::3],
        backwards=s_[::-1, 3:0:-1, -1:-5:-2],
        backwards_to_first=s_[..., 3::-1],
        backwards_from_last=s_[..., :1:-2],
        out_of_range=s_[-100:100, 1:MOST, -MOST - 1 : 3],
        backwards_out_of_range=s_[100:-100:-1, MOST : -MOST - 1 : -2],
        long_steps=s_[1::100, ::-100],
        leading=s_[1:,],
        row=s_[1,],
        items=s_[-1, :, 2],
        last_item=s_[..., -1],
        element=s_[-2, 0, -1],
        ellipsis_between=s_[1:, ..., :2],
        ellipsis_of_nothing=s_[1, ..., 1:3, ::2],
        new_axes=s_[None, 1:, None, :3],
        new_last_axis=s_[..., None],
        all_masks=s_[None, -1, ..., None, ::-2],
        item_then_new_axis=s_[:, 1, None, 2:],
        crossed=s_[2:1, :],
    ),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=BOUNDS,
    picked=[
        dict(dtype="int32", shape=(4,), take="row"),  # as models read a size from a shape
        dict(shape=(2, 3, 4, 4), take="item_then_new_axis"),
        raw("item_ignores_end", (1, 0, 1), (-2, 4, 1), shrink_axis_mask=3),
        dict(shape=(2, 2, 3, 2, 2, 3, 2), take="ellipsis_between"),
    ],
    nightly=[
        dict(index="int16"),
        *(dict(dtype="complex64", take=take) for take in ("last_item", "new_last_axis")),
        raw("item_with_begin_mask", (1, 2, 1), shrink_axis_mask=1, begin_mask=1, end_mask=1),
        raw("item_with_stride", (1, 3, 2), shrink_axis_mask=1),
        raw("new_axis_beats_item", (1, 2, 1), (1, 3, 1), new_axis_mask=1, shrink_axis_mask=1),
        raw("ellipsis_beats_new_axis", (0, 0, 1), (1, 3, 1), ellipsis_mask=1, new_axis_mask=1),
        raw("ellipsis_beats_item", (0, 0, 1), (1, 3, 1), ellipsis_mask=1, shrink_axis_mask=1),
        raw("spare_range_bits", (1, 2, 1), begin_mask=6, end_mask=14),
        raw("spare_item_bit", (1, 3, 1), shrink_axis_mask=2),
        raw("spare_new_axis_bit", (1, 3, 1), new_axis_mask=4),
        raw("negative_mask", (1, 2, 1), (1, 2, 1), end_mask=-1),
        raw("backwards_from_before_first", (-100, -200, -1)),
        raw("backwards_from_before_first_to_end", (-100, 0, -1), end_mask=1),
        raw("backwards_to_minus_one", (2, -1, -1)),
        raw("backwards_to_after_last", (100, 50, -1)),
        raw("from_after_last", (3, 100, 1)),
        raw("equal_ends", (1, 1, 1), (2, 2, -1)),
        raw("longest_steps", (0, MOST, MOST), (-1, -MOST, -MOST)),
    ],
    written=[
        raw("offset", (1, 3, 1), (1, 4, 2), (2, 5, 1)),
        raw("offset_from_first", (0, 2, 1), (0, 4, 2), (0, 3, 1)),
    ],
    bench=[dict(shape=(8, 384, 768), take="from_the_end"), dict(shape=(8, 384, 768), take="steps")],
)
