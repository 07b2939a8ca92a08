from typing import Any

import numpy as np

from common.core.data import EVERY_TYPE
from common.describe import Broadcast, Choice, OneOf, Op, Tensor


def derive(cond: Any, cond_type: str, inner: str) -> dict[str, Any]:
    inner_cond = None if inner == "none" else np.array(inner == "true")
    return {"cond": np.array(cond, cond_type), "inner_cond": inner_cond}


OP = Op(
    a=Tensor(EVERY_TYPE, rank=(1, 4)),
    b=Broadcast(options=["same"]),
    cond=Choice(True, False),
    cond_type=Choice("bool"),
    inner=Choice("none", "true", "false"),  # the condition of a second If, inside `then`
    branches=OneOf("join", "swap", "one_input", "sizes", "constant"),
    op=OneOf("If", "StatelessIf"),
    followed=OneOf(False),  # by another op
    derive=derive,
    outputs=["first", "second"],
    picked=[
        dict(cond=False),
        dict(cond=False, branches="constant"),
        *(dict(cond=cond, const=["cond"], followed=True) for cond in (True, False)),
        dict(inner="false"),
        dict(cond=-2, cond_type="int32"),
        dict(branches="six_tensors"),
    ],
    # A scalar is true unless it is zero or "". Any other tensor is true unless it is empty.
    nightly=[
        *(dict(cond=cond, cond_type="int32") for cond in (0, 256)),
        *(dict(cond=cond, cond_type="float32") for cond in (0.0, 1.0, np.nan)),
        *(dict(cond=cond, cond_type="bytes") for cond in ("", "a")),
        *(dict(cond=cond) for cond in ((), (False,), (False, False))),
        dict(cond=0.25, cond_type="float32", const=["cond"], followed=True),
        dict(inner="false", const="rest", followed=True),
        dict(branches="ranks"),
        dict(cond=False, branches="constant", dtype="string"),
        dict(branches="swap", cond=False, shape=()),
    ],
)
