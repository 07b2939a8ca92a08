import numpy as np

from common.core.case import Case
from common.core.data import EVERY_TYPE
from common.describe import Broadcast, Choice, OneOf, Op, Tensor

FORMS = ("plain", "true_first", "uneven", "bare")
DATA = {"a": np.array([1, 2], "float32"), "b": np.array([3, 4], "float32")}


def every_way(form: str, only: str | None = None) -> Case:
    """One compiled model takes each branch in turn."""
    names = ["pred", "inner"] if form in ("three_ways", "nested") else ["pred"]
    ways = np.ndindex(*[2] * len(names))
    runs = [DATA | dict(zip(names, map(np.array, np.array(w, bool)), strict=True)) for w in ways]
    return Case(f"every_way-{form}", runs[0], {"form": form}, later=runs[1:], only=only)


LADDER = [DATA | {"pred": np.array(n >= 0), "inner": np.array(n, "int32")} for n in range(-1, 5)]

OP = Op(
    a=Tensor(EVERY_TYPE, rank=(0, 4)),
    b=Broadcast(options=["same"]),
    form=OneOf(*FORMS),
    holds=Choice(True, False),
    derive=lambda holds: {"pred": np.bool_(holds)},
    outputs=["y", "taken"],
    picked=[
        *map(every_way, ("plain", "true_first", "three_ways", "constants")),
        *(every_way(form, only="y") for form in ("cond", "nested")),  # pruned of unread nodes
        dict(form="bare", const="rest"),
        dict(const="rest", only="y"),
        Case("every_way-six_ways", LADDER[0], {"form": "six_ways"}, later=LADDER[1:]),
    ],
)
