import numpy as np
from numpy.random import Generator

from common.core.data import EVERY_TYPE, distinct
from common.core.tensors import Array, Arrays
from common.describe import Broadcast, Choice, OneOf, Op, Tensor, require


def derive(rng: Generator, x: Array, y: Array, mask: str, holds: str, op: str) -> Arrays:
    """SelectV2 broadcasts all three. Select broadcasts nothing, but a vector picks whole rows."""
    if op == "Select":
        require(x.shape == y.shape and mask in ("same", "scalar", "first_axis"))
    require(mask != "first_axis" or (op == "Select" and x.ndim))
    shape = x.shape[:1] if mask == "first_axis" else Broadcast.shape(x.shape, mask)
    mixed = distinct(rng, "bool", shape)
    return {"condition": mixed if holds == "sometimes" else np.full(shape, holds == "always")}


OP = Op(
    x=Tensor(EVERY_TYPE),
    y=Broadcast(),
    mask=Choice(*Broadcast().options, "first_axis"),  # the condition's shape
    holds=Choice("sometimes", "always", "never"),
    op=OneOf("SelectV2", "Select"),
    derive=derive,
    # With equal sizes, a vector along the wrong axis still fits.
    picked=[
        dict(shape=(4, 4), mask="first_axis", op="Select"),
        dict(shape=(4, 4), mask="row"),
        dict(op="Select"),
        dict(shape=(), y="higher", mask="higher"),
        dict(dtype="complex64", shape=(2, 2), mask="first_axis", op="Select"),
        dict(dtype="complex64", shape=(2, 2), mask="row"),
        dict(shape=(7,), y="scalar", mask="scalar", holds="never"),
        dict(shape=(7,), y="scalar", mask="scalar"),
        dict(mask="crossed"),
    ],
    nightly=[
        # A constant condition may remove the op, but not its broadcast.
        *(
            dict(holds=holds, const=["condition"], **shapes)
            for holds in ("always", "never")
            for shapes in (dict(y="scalar"), dict(y="higher"), dict(mask="higher"))
        ),
        dict(mask="first_axis", op="Select", shapes="dynamic"),
        dict(y="scalar", mask="row", const=["y"]),  # as attention masks its scores
    ],
)
