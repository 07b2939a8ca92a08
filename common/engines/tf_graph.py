"""Building a TensorFlow graph around an op's builder, and running a graph."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.errors import BuildError
from common.core.tensors import Array, Arrays, as_tensor

Builder = Callable[..., Mapping[str, Any]]


def build_graph(
    builder: Builder,
    operands: Arrays,
    attrs: Mapping[str, Any],
    const: Collection[str],
    shapes: str,
) -> tuple[Any, Arrays, list[str]]:
    """The graph, the data for its placeholders, and the names of its outputs.

    OpenVINO has no complex tensors, so they enter and leave as `<name>_real` and `<name>_imag`.
    """
    if strangers := set(const) - operands.keys():
        raise ValueError(f"const names {sorted(strangers)}, but the operands are {list(operands)}")
    inputs: Arrays = {}

    def enter(name: str, value: Array, constant: bool) -> Any:
        if value.dtype.kind == "c":
            real = enter(f"{name}_real", value.real, constant)
            return tf.complex(real, enter(f"{name}_imag", value.imag, constant))
        dtype = tf.as_dtype(value.dtype)
        if constant:
            return tf.constant(value, dtype, name=name)
        inputs[f"{name}:0"] = value
        declared = {"static": value.shape, "dynamic": [None] * value.ndim, "unranked": None}
        return tf.compat.v1.placeholder(dtype, declared[shapes], name)

    def leave(name: str, tensor: Any) -> list[str]:
        if tensor.dtype.is_complex:
            real = leave(f"{name}_real", tf.math.real(tensor))
            return real + leave(f"{name}_imag", tf.math.imag(tensor))
        if tf.identity(tensor, name).op.name != name:
            raise ValueError(f"an operand and an output are both called {name!r}; rename one")
        return [f"{name}:0"]

    with tf.Graph().as_default() as graph:
        tensors = {name: enter(name, value, name in const) for name, value in operands.items()}
        with graph.name_scope("op"):  # leaves every plain name free for the outputs
            built = builder(**tensors, **attrs)
        if not isinstance(built, Mapping) or not built:
            raise ValueError("the graph has no output; return a dict of name to tensor")
        outputs = [leaf for name, tensor in built.items() for leaf in leave(name, tensor)]
    return graph, inputs, outputs


def run_graph(graph: Any, inputs: Arrays, outputs: list[str], timeout: float = 0) -> Arrays:
    """With Grappler off, so that the op's own kernel gives the answer."""
    config = tf.compat.v1.ConfigProto(
        device_count={"GPU": 0}, operation_timeout_in_ms=int(timeout * 1000)
    )
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    feeds = {name: x.astype(object) if x.dtype.kind == "S" else x for name, x in inputs.items()}
    with tf.compat.v1.Session(graph=graph, config=config) as session:
        try:
            values = session.run(outputs, feeds)
        except tf.errors.OpError as error:  # the first form of it has no Python stack in its text
            first = error.__context__ if isinstance(error.__context__, tf.errors.OpError) else error
            raise BuildError(f"TensorFlow refuses the case: {first.message}") from None
    return {name: as_tensor(np.asarray(x)) for name, x in zip(outputs, values, strict=True)}


def uses_strings(graph: Any) -> bool:
    """Whether the graph computes on strings. The messages of assertions do not count."""
    return any(
        tensor.dtype == tf.string
        for op in graph.get_operations()
        if op.type not in ("Assert", "Const")
        for tensor in (*op.inputs, *op.outputs)
    )
