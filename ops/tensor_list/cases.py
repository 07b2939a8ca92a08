from collections.abc import Callable
from typing import Any

import numpy as np

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

WALKS = ("keras", "last", "forwards", "read_backwards", "write_backwards", "part", "one_place")


def derive(
    draw: Callable[[Shape], Array], x: Array, dtype: str, values: str, use: str, place: str,
    walk: str, element_shape: str, counted: bool,
) -> dict[str, Any]:  # fmt: skip
    indexed = walk == "part" or use not in ("stack", "blank", "loop")
    require(len(x) if indexed or use == "loop" else place == "middle")
    require(use == "loop" or walk == "keras")
    require(use != "loop" or (dtype in ("float32", "int32") and values != "specials"))  # its cell
    require(not counted or (use != "grow" and walk != "last"))
    # With no element to go by, TensorFlow needs every size.
    blank = "blank" in use or not len(x) or (walk == "part" and (place == "first" or len(x) == 1))
    require(element_shape == "computed" or not blank)
    index = {"first": 0, "middle": len(x) // 2, "last": len(x) - 1}[place]
    return {
        "item": None if use in ("get", "stack", "blank", "get_blank") else draw(x.shape[1:]),
        "index": np.int32(index) if indexed else None,
    }


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 4)),
    use=OneOf("set", "get", "stack", "reserve", "overwrite", "loop"),
    place=Choice("middle", "first", "last"),
    walk=OneOf("keras"),
    element_shape=OneOf("static", "open", "unknown", "computed"),
    shape_type=OneOf("int32", "int64"),
    counted=OneOf(False, True),  # whether TensorListStack is told num_elements
    derive=derive,
    picked=[
        *(dict(use="loop", walk=walk) for walk in WALKS),
        dict(use="loop", shapes="resized"),
        dict(use="get", place="last"),
        dict(use="reserve"),
        dict(use="grow"),
    ],
    nightly=[
        *(dict(use="loop", walk=walk, element_shape="open", shapes="dynamic") for walk in WALKS),
        *(dict(use=use, element_shape="computed") for use in ("blank", "get_blank")),
        dict(use="loop", shape=(1, 4, 5)),
        *(dict(use="get", dtype=dtype, shape=(3, 0)) for dtype in ("float32", "bfloat16")),
        dict(use="loop", walk="part", place="first", element_shape="computed"),
    ],
    bench=[dict(use="loop", shape=(100, 32, 256))],
)
