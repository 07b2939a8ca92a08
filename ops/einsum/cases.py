from collections.abc import Callable
from typing import Any

import numpy as np

from common.core.data import COMPLEX, FLOATS
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(
    draw: Callable[[Shape], Array], x: Array, equation: str, batch: Shape | str
) -> dict[str, Any]:
    first, *second = equation.partition("->")[0].split(",")
    before, dots, after = first.partition("...")
    spare = x.ndim - len(before + after)
    require(spare >= 0 if dots else spare == 0)
    labels = [*before, *range(spare), *after]
    # Axes that share a label are cut to the shortest of them.
    sizes = {k: min(n for n, j in zip(x.shape, labels, strict=True) if j == k) for k in labels}
    operands = {"x": np.asarray(x[tuple(slice(sizes[k]) for k in labels)])}
    if second:
        before, dots, after = second[0].partition("...")
        middle = [sizes[k] for k in range(spare) if dots] if isinstance(batch, str) else batch
        head, tail = ([sizes.get(k, 2 + ord(k) % 5) for k in part] for part in (before, after))
        operands["y"] = draw((*head, *middle, *tail))
    return operands


OP = Op(
    x=Tensor((*FLOATS, "int32", "int64", *COMPLEX), rank=(0, 5)),
    equation=OneOf(
        dense="abc,cd->abd",
        batched="bij,bjk->bik",
        heads="abc,cde->abde",
        scores="aecd,abcd->acbe",
        merged="abcd,cde->abe",
        dots="...ij,...jk->...ik",
        inner_dots="i...j,kj->k...i",
        summed_first="abc,cde->db",
        outer="a,b->ba",
        transposed="abc->cab",
        summed="abc->b",
        diagonal="iji->ji",
    ),
    batch=Choice("same"),  # the sizes of the second operand's ellipsis
    derive=derive,
    rounds=True,
    picked=[
        dict(equation="dots", shape=(3, 1, 4, 5), batch=(2,)),
        dict(equation="aAb,bA->Aa", shape=(4, 4, 4)),  # only the case tells two labels apart
    ],
    nightly=[
        *(dict(equation="dots", batch=batch) for batch in [(), (1,), (2, 3), (2, 1)]),
        *(
            dict(equation=equation)
            for equation in [
                "abc,abc->abc",
                "abc,abc->",
                "abc,cba->b",
                "abc,->cba",
                "abc->abc",
                "abc->",
                "iii->i",
                "iij,jkk->ik",
                "...ii->...",
                "a...->...a",
                "...,...->...",
                "abc->abca",
                "123,34->124",
                "...abc->ab",
            ]
        ),
        dict(equation=",->", shape=()),
        dict(equation="i->iii", shape=(3,)),
        dict(equation="diagonal", shape=(3, 4, 3), values="specials"),
        dict(equation="diagonal", shapes="dynamic"),
        dict(equation="dots", shape=(3, 1, 4, 5), batch=(2,), shapes="dynamic"),
        dict(shape=(2, 3, 1001)),
    ],
    bench=[dict(equation="scores", shape=(8, 384, 12, 64)), dict(shape=(8, 384, 768))],
    harmless={"a fault with more than 4 operands": "TensorFlow takes two at most."},
)
