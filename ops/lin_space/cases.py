import numpy as np

from common.core.case import Case
from common.core.data import INDEX_TYPES
from common.core.tensors import Arrays
from common.describe import Broadcast, Choice, Op, Tensor


def derive(count: int, index: str) -> Arrays:
    return {"num": np.array(count, index)}


def fixed(name: str, start: float, stop: float, num: int) -> Case:
    ends = {"start": np.array(start, "float32"), "stop": np.array(stop, "float32")}
    return Case(name, ends | {"num": np.array(num, "int32")}, const=("num",))


OP = Op(
    start=Tensor(("float32", "float64"), shapes=[()]),
    stop=Broadcast(options=["same"]),
    count=Choice(7, 2, 67),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["num"],
    rounds=True,
    picked=[dict(count=1), fixed("falling", 3, -2, 11), fixed("level", 1.5, 1.5, 4)],
    nightly=[
        dict(count=1, const="all"),
        dict(count=1, const="none"),
        dict(count=5000),
        fixed("tiny_stop", 1e6, 1e-3, 5),  # the last element is `stop` itself
    ],
    bench=[dict(count=16000)],
)
