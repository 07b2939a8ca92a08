"""Building a TensorFlow graph around an op's builder, and running a graph."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.errors import BuildError
from common.core.reference import SCOPE
from common.core.tensors import Array, Arrays, as_tensor, join_runs, split_runs
from common.engines.references.tf_layout import for_cpu_kernels

Builder = Callable[..., Mapping[str, Any]]
Run = Callable[[Arrays, Sequence[str]], Arrays]  # from inputs, to the tensors with these names

TOKENIZER_OPS = ("RaggedTensorToSparse", "RaggedTensorToTensor")  # even with no string in them


def build_graph(
    builder: Builder,
    operands: Arrays,
    attrs: Mapping[str, Any],
    const: Collection[str],
    shapes: str,
    only: str | None = None,
    later: Sequence[Arrays] = (),
) -> tuple[Any, Arrays, list[str]]:
    """The graph, the data for its placeholders in every run, and the names of its outputs.

    OpenVINO has no complex tensors, so they enter and leave as `<name>_real` and `<name>_imag`.
    """
    if strangers := set(const) - operands.keys():
        raise ValueError(f"const names {sorted(strangers)}, but the operands are {list(operands)}")
    runs = [operands, *later]
    inputs: list[Arrays] = [{} for _ in runs]

    def enter(name: str, values: list[Array], constant: bool) -> Any:
        if values[0].dtype.kind == "c":
            real = enter(f"{name}_real", [value.real for value in values], constant)
            return tf.complex(real, enter(f"{name}_imag", [v.imag for v in values], constant))
        dtype = tf.as_dtype(values[0].dtype)
        if constant:
            return tf.constant(values[0], dtype, name=name)
        for fed, value in zip(inputs, values, strict=True):
            fed[f"{name}:0"] = value
        return tf.compat.v1.placeholder(dtype, _declared(shapes, values), name)

    def leave(name: str, tensor: Any) -> list[str]:
        if tensor.dtype.is_complex:
            real = leave(f"{name}_real", tf.math.real(tensor))
            return real + leave(f"{name}_imag", tf.math.imag(tensor))
        if tf.identity(tensor, name).op.name != name:
            raise ValueError(f"an operand and an output are both called {name!r}; rename one")
        return [f"{name}:0"]

    with tf.Graph().as_default() as graph:
        tensors = {n: enter(n, [run[n] for run in runs], n in const) for n in operands}
        with graph.name_scope(SCOPE):
            built = builder(**tensors, **attrs)
        if not isinstance(built, Mapping) or not built:
            raise ValueError("the graph has no output; return a dict of name to tensor")
        if only and only not in built:
            raise ValueError(f"the case keeps only {only!r}, but the outputs are {list(built)}")
        kept = [only] if only else built
        outputs = [leaf for name in kept for leaf in leave(name, built[name])]
    if only:
        graph = _pruned(graph, outputs)
        present = {f"{op.name}:0" for op in graph.get_operations()}
        inputs = [{name: x for name, x in fed.items() if name in present} for fed in inputs]
    return graph, join_runs(inputs), outputs


def run_graph(graph: Any, inputs: Arrays, outputs: list[str], timeout: float = 0) -> Arrays:
    with session(graph, timeout) as run:
        return join_runs([run(fed, outputs) for fed in split_runs(inputs)])


@contextlib.contextmanager
def session(graph: Any, timeout: float = 0) -> Iterator[Run]:
    """With Grappler off, so that the op's own kernel gives the answer.

    Running ops in the caller's thread would be faster, but that thread does not flush denormals.
    """
    config = tf.compat.v1.ConfigProto(
        device_count={"GPU": 0}, operation_timeout_in_ms=int(timeout * 1000)
    )
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0

    def run(inputs: Arrays, outputs: Sequence[str]) -> Arrays:
        try:
            values = opened.run(list(outputs), feeds(inputs))
        except tf.errors.OpError as error:  # the first form of it has no Python stack in its text
            first = error.__context__ if isinstance(error.__context__, tf.errors.OpError) else error
            raise BuildError(f"TensorFlow refuses the case: {first.message}") from None
        return {name: as_tensor(np.asarray(x)) for name, x in zip(outputs, values, strict=True)}

    with tf.compat.v1.Session(graph=for_cpu_kernels(graph), config=config) as opened:
        yield run


def feeds(inputs: Arrays) -> Arrays:
    return {name: x.astype(object) if x.dtype.kind == "S" else x for name, x in inputs.items()}


def serialise(graph: Any, stripped: bool = False) -> bytes:
    graph_def = graph.as_graph_def()
    if stripped:
        from tensorflow.python.framework import meta_graph

        holder = tf.compat.v1.MetaGraphDef(graph_def=graph_def)
        meta_graph.strip_graph_default_valued_attrs(holder)
        graph_def = holder.graph_def
    return bytes(graph_def.SerializeToString(deterministic=True))


def needs_tokenizers(graph: Any) -> bool:
    """For strings, mostly. The messages of assertions do not count."""
    return any(
        op.type in TOKENIZER_OPS or tensor.dtype == tf.string
        for op in graph.get_operations()
        if op.type not in ("Assert", "Const")
        for tensor in (*op.inputs, *op.outputs)
    )


def pipeline_outputs(graph: Any) -> list[str]:
    """What queues and iterators deliver. OpenVINO cuts the graph there, and wants them fed."""
    return [
        tensor.name
        for op in graph.get_operations()
        if op.type.startswith("QueueDequeue") or op.type == "IteratorGetNext"
        for tensor in op.outputs
    ]


def _declared(shapes: str, values: list[Array]) -> list[int | None] | None:
    if shapes == "unranked":
        return None
    by_axis = [set(sizes) for sizes in zip(*(value.shape for value in values), strict=True)]
    return [min(s) if len(s) == 1 and shapes != "dynamic" else None for s in by_axis]


def _pruned(graph: Any, outputs: list[str]) -> Any:
    """OpenVINO would take a node that nothing uses for one more output."""
    from tensorflow.python.framework import graph_util

    names = [name.removesuffix(":0") for name in outputs]
    with tf.Graph().as_default() as pruned:
        tf.import_graph_def(graph_util.extract_sub_graph(graph.as_graph_def(), names), name="")
    return pruned
