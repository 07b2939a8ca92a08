"""Run as a module, it prints known/signatures.json from the installed TensorFlow.

The table is shipped, so that entries mean the same in every cell and are checked with no engine.
"""

from typing import Any

import msgspec
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from common.known.signatures import Signature


def table() -> str:
    ops = sorted(name for name in dir(tf.raw_ops) if name[0].isupper())
    lines = [f'"{op}":{msgspec.json.encode(_signature(op)).decode()}' for op in ops]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _signature(op: str) -> Signature:
    definition = op_def_registry.get(op)
    return Signature(
        [argument.name for argument in definition.input_arg],
        [argument.name for argument in definition.output_arg],
        {attr.name: _kind(attr) for attr in definition.attr},
    )


def _kind(attr: Any) -> str | list[str]:
    return [text.decode() for text in attr.allowed_values.list.s] or str(attr.type)


if __name__ == "__main__":
    print(table(), end="")
