import numpy as np

from common.core.data import FLOATS, INTEGERS
from common.core.facts import Facts
from common.core.tensors import Array, Arrays

_HELD_AS = {"float64": "float32", "bool": "uint8"}
_HELD_AS |= dict.fromkeys(["int64", "uint32", "uint64"], "int32")


def predictions(x: Array, **attrs: str) -> dict[str, Arrays]:
    to = attrs.get("to") or attrs["DstT"]  # the latter for a node of another graph
    if x.dtype.kind == "c":
        return {}
    with np.errstate(all="ignore"):
        if to == "bool":
            return {"size-above-zero": {"y": np.abs(x) > 0}}  # the lowest integer is its own size
        if to == "bfloat16":
            bits = x.astype(np.float32).view(np.uint32)
            return {
                "rounded": {"y": x.astype(to)},
                "truncated": {"y": _upper_half(bits)},
                "odd-rounded": {"y": _upper_half(bits + (bits & 0x10000) // 2)},
            }
        if to in INTEGERS and x.dtype.kind in "iu":
            limits = np.iinfo(to)
            return {"saturated": {"y": np.clip(x.astype(float), limits.min, limits.max).astype(to)}}
        return {"rounded": {"y": x.astype(to)}} if to in FLOATS else {}


def _upper_half(bits: Array) -> Array:
    return np.asarray(bits & 0xFFFF0000, np.uint32).view(np.float32).astype("bfloat16")


def changes_nothing(node: Facts) -> bool:
    """Whether the CPU plugin holds both types in the same way."""
    held = {_HELD_AS.get(dtype, dtype) for tensor in "xy" for dtype in node.trait(tensor, "dtype")}
    return len(held) == 1 and held <= {*FLOATS, *INTEGERS}
