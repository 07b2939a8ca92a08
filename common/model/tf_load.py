"""A SavedModel's signature, or a frozen graph, as TensorFlow runs it untouched."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.saved_model.loader_impl import get_asset_tensors

from common.core.errors import UsageError, suggest
from common.core.port import Port
from common.graph import tf_cut, tf_nodes, tf_regions
from common.graph.tf_flat import Flat
from common.model import tf_safety
from common.model.source import ACCEPTED, SAVED_MODEL

DEFAULT = "serving_default"
_INIT = "__saved_model_init_op"
_OLD_INITS = ("saved_model_main_op", "legacy_init_op")


@dataclass(frozen=True)
class Loaded:
    graph: Any  # a GraphDef of what the outputs and the setup need
    inputs: list[Port]
    outputs: list[Port]
    convertible: Path
    setup: list[tuple[str, dict[str, Any]]] = field(default_factory=list)  # ops and their feeds
    signature: str | None = None
    others: list[str] = field(default_factory=list)


def frozen_graph(path: Path, trust: bool) -> Loaded:
    graph = _parse(path, tf.compat.v1.GraphDef)
    if not graph.node or not all(node.op and node.name for node in graph.node):
        raise UsageError(f"{path} is damaged, or is not a TensorFlow graph. {ACCEPTED}")
    functions = tf_nodes.functions_of(graph)
    tf_safety.check(graph.node, functions, trust)
    if any(node.op in ("VarHandleOp", "VariableV2", "Variable") for node in graph.node):
        raise UsageError(f"{path} has variables, but not their values. Freeze it. {ACCEPTED}")
    consumed = {tf_nodes.owner(tensor) for node in graph.node for tensor in node.input}
    conditional = tf_regions.conditional(tf_nodes.in_order(graph.node))
    outputs = [
        Port(tensor.removesuffix(":0"), tensor, tf.as_dtype(dtype).name, None)
        for node in graph.node
        if node.name not in consumed | conditional and node.op not in ("Const", "Placeholder")
        for tensor, dtype in tf_nodes.results(node, functions).items()
        if tf.as_dtype(dtype).is_numpy_compatible
        and (tensor.endswith(":0") or not node.op.startswith("FusedBatchNorm"))
    ]
    setup = [node.name for node in graph.node if node.op.startswith(tf_regions.TABLE_FILLERS)]
    pruned = _pruned(graph, [*(port.tensor for port in outputs), *setup])
    inputs = [
        _port(node.name, f"{node.name}:0", node.attr["dtype"].type, _declared_shape(node))
        for node in graph.node
        if node.op == "Placeholder" and not node.name.startswith("unused_control_flow_input")
    ]
    return Loaded(pruned, inputs, outputs, path, [(name, {}) for name in setup])


def frozen_part(flat: Flat, path: Path) -> Loaded:
    """Saves a part of a model as a frozen graph."""
    graph = tf_cut.standalone(flat)
    path.write_bytes(graph.SerializeToString())
    inputs = [
        _port(
            name, tensor, flat.dtypes[tensor], _declared_shape(flat.nodes[tf_nodes.owner(tensor)])
        )
        for name, tensor in flat.inputs.items()
    ]
    outputs = [
        _port(name, tensor, flat.dtypes[tensor], None) for name, tensor in flat.outputs.items()
    ]
    return Loaded(graph, inputs, outputs, path)


def saved_model(folder: Path, wanted: str | None, trust: bool, legacy: bool, copy: Path) -> Loaded:
    """`copy` takes the model when OpenVINO must be shown another signature than its default."""
    saved = _parse(folder / SAVED_MODEL, SavedModel)
    serving = [meta for meta in saved.meta_graphs if "serve" in meta.meta_info_def.tags]
    if not saved.meta_graphs:
        raise UsageError(f"{folder / SAVED_MODEL} is damaged: it has no graph. Save it again.")
    meta = (serving or saved.meta_graphs)[0]
    name, others = _choose(folder, meta, wanted)
    signature = meta.signature_def[name]
    inputs, outputs = (
        [_port(key, info.name, info.dtype, info.tensor_shape) for key, info in sorted(side.items())]
        for side in (signature.inputs, signature.outputs)
    )
    setup = _setup(folder, meta)
    nodes = {node.name: node for node in meta.graph_def.node}
    functions = tf_nodes.functions_of(meta.graph_def)
    reached = tf_nodes.needed(nodes, [port.tensor for port in outputs])
    tf_safety.check(reached, functions, trust)
    loading = tf_nodes.needed(nodes, [op for op, _ in setup])
    tf_safety.check(loading, functions, trust, tf_safety.LOADING)
    for each in saved.meta_graphs if legacy else ():
        _check_whole_object(folder, each, trust)
    ends = [*(port.tensor for port in inputs + outputs), *(op for op, _ in setup)]
    graph = _pruned(meta.graph_def, [*ends, *(fed for _, feeds in setup for fed in feeds)])
    if not trust:
        tf_safety.confine(graph, _own_files(folder, setup))
    if name != DEFAULT and others:
        folder = _with_one_signature(folder, saved, meta, name, copy)
    return Loaded(graph, inputs, outputs, folder, setup, name, others)


def _check_whole_object(folder: Path, meta: Any, trust: bool) -> None:
    """Model Optimizer loads it, which can run any of its functions but the one that saves it."""
    nodes = {node.name: node for node in meta.graph_def.node}
    functions = tf_nodes.functions_of(meta.graph_def)
    everything = [*nodes.values(), *(n for f in functions.values() for n in f.node_def)]
    tf_safety.check(everything, functions, trust, tf_safety.LOADING + tf_safety.SAVING)
    methods = [name for name in meta.object_graph_def.concrete_functions if name in functions]
    run = tf_nodes.needed(nodes, [op for op, _ in _setup(folder, meta)])
    run += [tf_nodes.make(name, name) for name in methods]
    tf_safety.check(run, functions, trust, tf_safety.LOADING)


def _own_files(folder: Path, setup: list[tuple[str, dict[str, Any]]]) -> list[bytes]:
    """Of those that loading is fed, since an asset's name may lead out of the folder."""
    fed = [os.fsencode(file) for _, feeds in setup for file in feeds.values()]
    inside = (Path(os.fsdecode(file)) for file in fed)
    return [
        file
        for file, path in zip(fed, inside, strict=True)
        if path.is_relative_to(folder) and ".." not in path.relative_to(folder).parts
    ]


def _choose(folder: Path, meta: Any, wanted: str | None) -> tuple[str, list[str]]:
    names = sorted(name for name in meta.signature_def if not name.startswith("__saved_model"))
    if not names:
        raise UsageError(
            f"{folder} has no signature. Save it with tf.saved_model.save(..., signatures=...)."
        )
    if wanted is not None:
        fitting = [wanted] if wanted in names else [n for n in names if n.lower() == wanted.lower()]
        if not fitting:
            raise UsageError(f"{folder} has no signature {wanted!r}. {suggest(wanted, names)}")
    else:
        fitting = [DEFAULT] if DEFAULT in names else names
    if len(fitting) > 1:
        raise UsageError(
            f"{folder} has several signatures: {', '.join(fitting)}. Pick one with --signature."
        )
    return fitting[0], [name for name in names if name != fitting[0]]


def _setup(folder: Path, meta: Any) -> list[tuple[str, dict[str, Any]]]:
    steps: list[tuple[str, dict[str, Any]]] = []
    assets = get_asset_tensors(str(folder), meta)
    if meta.saver_def.restore_op_name and (folder / "variables/variables.index").exists():
        checkpoint = {meta.saver_def.filename_tensor_name: str(folder / "variables/variables")}
        steps.append((meta.saver_def.restore_op_name, checkpoint | assets))
    inits = [name for key in _OLD_INITS for name in meta.collection_def[key].node_list.value]
    if _INIT in meta.signature_def:
        inits = [meta.signature_def[_INIT].outputs[_INIT].name]
    return steps + [(name, assets) for name in inits]


def _with_one_signature(folder: Path, saved: Any, meta: Any, name: str, copy: Path) -> Path:
    """OpenVINO converts `serving_default`, and has no option to pick another."""
    chosen = tf_nodes.copy(meta.signature_def[name])
    for key in list(meta.signature_def):
        if key != _INIT:
            del meta.signature_def[key]
    meta.signature_def[DEFAULT].CopyFrom(chosen)
    objects = meta.object_graph_def.nodes  # Model Optimizer reads the signatures from here
    for holder in (o for o in objects if o.user_object.identifier == "signature_map"):
        kept = [child.node_id for child in holder.children if child.local_name == name]
        del holder.children[:]
        for node_id in kept:
            holder.children.add(node_id=node_id, local_name=DEFAULT)
    copy.mkdir()
    for part in ("variables", "assets"):
        if (folder / part).is_dir():
            shutil.copytree(folder / part, copy / part)
    (copy / SAVED_MODEL).write_bytes(saved.SerializeToString())
    return copy


def _parse(path: Path, message: Any) -> Any:
    try:
        return message.FromString(path.read_bytes())
    except DecodeError:
        raise UsageError(
            f"{path} is damaged, or is not TensorFlow's. Save or fetch it again."
        ) from None


def _pruned(graph: Any, ends: list[str]) -> Any:
    nodes = tf_nodes.needed({node.name: node for node in graph.node}, ends)
    pruned = tf_nodes.assemble(nodes, tf_nodes.functions_of(graph), graph.versions)
    for node in pruned.node:  # where it was trained, and beside which nodes, no longer matters
        node.device = ""
        node.attr.pop("_class", None)
    return pruned


def _declared_shape(node: Any) -> Any:
    return node.attr["shape"].shape if "shape" in node.attr else None


def _port(name: str, tensor: str, dtype: int, shape: Any) -> Port:
    if not tensor or not tf.as_dtype(dtype).is_numpy_compatible:
        raise UsageError(
            f"{name} is a sparse, ragged or opaque tensor. Export a signature of dense ones."
        )
    sizes = None if shape is None or shape.unknown_rank else tuple(d.size for d in shape.dim)
    return Port(name, tf_nodes.with_port(tensor), tf.as_dtype(dtype).name, sizes)


def gist(error: Exception) -> str:
    """The first form of TensorFlow's error has no Python stack in its text."""
    while isinstance(error.__context__, tf.errors.OpError):
        error = error.__context__
    return " ".join(getattr(error, "message", str(error)).split())[:400].rstrip(".") + "."
