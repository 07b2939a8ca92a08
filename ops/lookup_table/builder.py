from typing import Any

import tensorflow as tf

from common.engines.tf_parts import after


def build(
    queries: tf.Tensor, keys: tf.Tensor, entries: tf.Tensor, default: tf.Tensor,
    op: str = "HashTableV2", fill: str = "import",
) -> dict[str, tf.Tensor]:  # fmt: skip
    table = getattr(tf.raw_ops, op)(key_dtype=keys.dtype, value_dtype=entries.dtype)

    def lookup(verb: str, **arguments: Any) -> Any:
        name = f"LookupTable{verb}{'V2' if op.endswith('V2') else ''}"
        return getattr(tf.raw_ops, name)(table_handle=table, **arguments)

    def put(verb: str, part: slice | None = None) -> Any:
        some = (keys, entries) if part is None else (keys[part], entries[::-1][part])
        return lookup(verb, keys=some[0], values=some[1])

    fills = {
        "import": lambda: put("Import"),
        "insert": lambda: put("Insert"),
        "import_again": lambda: after(put("Import"), put, verb="Import", part=slice(2)),
        "update": lambda: after(put("Import"), put, verb="Insert", part=slice(2)),
        "nothing": tf.no_op,
    }
    with tf.control_dependencies([fills[fill]()]):
        return {
            "found": lookup("Find", keys=queries, default_value=default),
            "size": lookup("Size"),
        }
