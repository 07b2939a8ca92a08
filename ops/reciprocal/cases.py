from common.core.data import COMPLEX, FLOATS, wide
from common.describe import OneOf, Op, Tensor
from common.describe.unary import plane, sizes

OP = Op(
    x=Tensor(FLOATS + COMPLEX, values=wide, families={"spread": sizes(1e-37, 1e37)}),
    op=OneOf("Reciprocal", "Inv"),  # its older name, which has a translator of its own
    rounds=True,
    picked=[
        dict(op="Inv", shape=(3, 67)),
        *(dict(op=op, dtype="complex64") for op in ("Reciprocal", "Inv")),
    ],
    nightly=[
        *(dict(op="Inv", values=values) for values in ("specials", "extremes", "spread")),
        *(
            plane(name, parts, op=op)
            for op in ("Reciprocal", "Inv")
            for name, parts in dict(huge=[1e25, -3e20, 2], tiny=[1e-25, -3e-24]).items()
        ),
    ],
)
