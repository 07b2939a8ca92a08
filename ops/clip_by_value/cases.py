import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, SIGNED, UNSIGNED, between
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, Op, Tensor, require


def eighths(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Near enough to the limits that some lie on each side of them, and some on them."""
    return (
        between(-8, 8)(rng, dtype, shape)
        if dtype not in FLOATS
        else np.asarray(rng.integers(-64, 65, shape) / 8).astype(dtype)
    )


def derive(
    rng: Generator, x: Array, dtype: str, limits: tuple[float, float], tensors: str
) -> Arrays:
    require(dtype in FLOATS or np.isfinite(limits).all())

    def limit(name: str, value: float) -> Array:
        spread = value + (rng.integers(-2, 3, x.shape) if tensors in (name, "both") else 0)
        return np.asarray(np.abs(spread) if dtype in UNSIGNED else spread).astype(dtype)

    return {"low": limit("low", limits[0]), "high": limit("high", limits[1])}


LARGE = np.int32(2**24) + np.arange(6, dtype=np.int32)

OP = Op(
    x=Tensor((*FLOATS, *SIGNED, "uint8", "uint16", *COMPLEX), values=eighths),
    # Where the limits cross, the lower one wins.
    limits=Choice(
        (-1.25, 2.5), (0, 6), (-5, -0.5), equal=(2, 2), crossed=(2, -1), open=(-np.inf, 1.5)
    ),
    tensors=Choice("neither", "low", "high", "both"),  # which limits have the shape of x
    derive=derive,
    const=["low", "high"],
    picked=[dict(limits="crossed", const=const) for const in ("usual", "none")],
    written=[dict(limits=(0, 1), values=values) for values in ("ordinary", "infinities")],
    nightly=[
        dict(dtype="int32", limits="crossed"),
        dict(values="specials", const="none"),
        dict(values="infinities", limits=(-np.inf, np.inf)),
        *(
            Case(
                "int32-large_limits",
                dict(x=LARGE, low=LARGE[1, ...], high=LARGE[3, ...]),
                const=const,
            )
            for const in [(), ("low", "high")]
        ),
    ],
)
