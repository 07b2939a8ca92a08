from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.data import between, distinct, extremes, large
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

MUTABLE = ("MutableHashTableV2", "MutableHashTable")
NUMERIC = ("float32", "int32", "float64")
ENTRY_TYPES = {  # by the type of the keys
    "int32": (*NUMERIC, "string"),
    "int64": (*NUMERIC, "int64", "string"),
    "string": (*NUMERIC, "int64", "string", "bool"),
}


def few(rng: Generator, dtype: str, shape: Shape) -> Array:
    return (distinct if dtype == "string" else between(-8, 8))(rng, dtype, shape)


def derive(
    rng: Generator, queries: Array, dtype: str, values: str, op: str, entry_type: str, held: str,
    defaults: str,
) -> dict[str, Any]:  # fmt: skip
    """The table holds about half of what may be asked for, and is the same in every run."""
    require(entry_type in ENTRY_TYPES.get(dtype, ()))
    require(entry_type != "string" or dtype == "int64" or op not in MUTABLE)
    require(held != "repeated" or op in MUTABLE)
    pool = extremes(dtype) if values == "extremes" else None
    if pool is None:
        pool = np.unique((large if values == "large" else few)(rng, dtype, (200,)))
    keys = rng.permutation(pool[::2])
    keys = {"many": keys, "one": keys[:1], "repeated": np.concatenate([keys, keys[:3]])}[held]
    shape = queries.shape if defaults == "each" else ()
    drawn = distinct(rng, entry_type, (len(keys) + 1,))
    default = distinct(rng, entry_type, shape) if shape else drawn[-1]
    return {"keys": keys, "entries": drawn[:-1], "default": default}


OP = Op(
    queries=Tensor(["int64", "int32", "string"], rank=(0, 3), values=few),
    op=OneOf("HashTableV2", "HashTable", *MUTABLE),
    entry_type=Choice("int64", *NUMERIC, "string"),
    held=Choice("many", "one", "repeated"),
    defaults=Choice("one"),
    fill=OneOf("import"),
    derive=derive,
    const=["keys", "entries", "default"],
    outputs=["found", "size"],
    picked=[
        dict(dtype="string"),  # a vocabulary
        dict(dtype="string", shapes="resized"),
        dict(dtype="int32", entry_type="float32"),
        dict(op=MUTABLE[0], defaults="each"),
        dict(op=MUTABLE[1], fill="insert"),
        *(dict(op=MUTABLE[0], fill=fill) for fill in ("update", "import_again", "nothing")),
    ],
    nightly=[
        *(dict(dtype=key, entry_type=t) for key, types in ENTRY_TYPES.items() for t in types),
        dict(dtype="string", op=MUTABLE[0], held="repeated"),
        dict(dtype="string", shape=()),
    ],
    bench=[dict(shape=(1024, 26)), dict(dtype="string", shape=(1024, 26))],
)
