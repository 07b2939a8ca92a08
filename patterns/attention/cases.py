from collections.abc import Callable

import numpy as np

from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import spread


def derive(
    x: Array, scaled: str, scales: str, masks: str | None, draw: Callable[[Shape], Array]
) -> dict[str, Array | None]:
    *batch, length, size = x.shape
    scores, seen = (*batch, length, length), np.tri(length, dtype=bool)
    mask: Array | None = None
    if masks in ("causal", "boolean"):
        mask = seen if masks == "boolean" else np.where(seen, 0, -1e4).astype(x.dtype)
    elif masks:
        mask = draw(spread(scores, masks))
    return {
        "weights": draw((3, size, size)) / size,
        "scale": draw(spread(scores if scaled == "scores" else x.shape, scales)),
        "mask": mask,
    }


FUSED = "ir:ScaledDotProductAttention"

OP = Pattern(
    Rewrite("SDPAFusion", shows=FUSED),
    Rewrite("SDPAFusion", shows=f"{FUSED} !ir:Add", on=dict(masks="causal")),
    Rewrite("TokenizeMHASnippets", shows="Subgraph !Softmax !MatMul", cells="cpu-fp32-new"),
    x=Tensor(("float32",), shapes=[(2, 4, 4, 4), (4, 4)]),
    scaled=OneOf("scores", "queries", "keys"),
    scales=Choice("scalar", "row"),
    masks=Choice(None, "causal", "boolean", "column"),
    axis=OneOf(-1, -2),
    tap=OneOf(False, True),
    derive=derive,
    const=["weights", "scale"],
    rounds=True,
    picked=[
        dict(scales="row", const=["weights"]),
        *(dict(scaled=scaled, scales="row") for scaled in ("queries", "keys")),
    ],
    nightly=[dict(scales="higher"), dict(masks="doubling"), dict(shape=(2, 19, 8), masks="causal")],
    bench=[dict(shape=(1, 12, 128, 64))],
)
