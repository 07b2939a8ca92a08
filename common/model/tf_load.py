"""A SavedModel's signature, or a frozen graph, as TensorFlow runs it untouched."""

import codecs
import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import text_format  # type: ignore[import-untyped]
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.saved_model.loader_impl import get_asset_tensors

from common.core.errors import UsageError, suggest
from common.core.port import Port
from common.graph import tf_cut, tf_nodes, tf_regions
from common.graph.tf_flat import Flat
from common.model import tf_safety
from common.model.series import RefusedDataError
from common.model.source import ACCEPTED, SAVED_MODEL, checkpoint_files

DEFAULT = "serving_default"
_INIT = "__saved_model_init_op"
_OLD_INITS = ("saved_model_main_op", "legacy_init_op")
_LAST_WITHOUT_SCALARS = 21  # up to this version of a graph, an empty shape meant any shape

Setup = list[tuple[str, dict[str, Any]]]  # ops and their feeds


@dataclass(frozen=True)
class Loaded:
    graph: Any  # a GraphDef of what the outputs and the setup need
    inputs: list[Port]
    outputs: list[Port]
    convertible: Path
    setup: Setup = field(default_factory=list)
    signature: str | None = None
    others: list[str] = field(default_factory=list)

    @property
    def unshaped(self) -> list[str]:
        """The inputs that TensorFlow takes in any shape, and OpenVINO for scalars."""
        old = self.graph.versions.producer <= _LAST_WITHOUT_SCALARS
        empty = {port.tensor for port in placeholders(self.graph.node) if port.shape == ()}
        return [port.name for port in self.inputs if old and port.tensor in empty]


def frozen_graph(path: Path, trust: bool, legacy: bool = False, copy: Path | None = None) -> Loaded:
    """`copy` takes a graph in text form that the converter could not read."""
    graph = parse(path, tf.compat.v1.GraphDef)
    require_graph(path, graph)
    functions = tf_nodes.functions_of(graph)
    tf_safety.check(graph.node, functions, trust)
    if has_variables(graph):
        raise UsageError(f"{path} has variables, but not their values. Freeze it. {ACCEPTED}")
    outputs = last_results(graph.node, functions)
    setup = [node.name for node in graph.node if node.op.startswith(tf_regions.TABLE_FILLERS)]
    pruned = _pruned(graph, [*(port.tensor for port in outputs), *setup])
    if copy and _is_text(path) and (legacy or path.read_bytes().startswith(codecs.BOM_UTF8)):
        (path := copy.with_suffix(".pb")).write_bytes(graph.SerializeToString())
    return Loaded(pruned, placeholders(graph.node), outputs, path, [(name, {}) for name in setup])


def require_graph(path: Path, graph: Any) -> None:
    if not graph.node or not all(node.op and node.name for node in graph.node):
        raise UsageError(f"{path} is damaged, or is not a TensorFlow graph. {ACCEPTED}")


def has_variables(graph: Any) -> bool:
    return any(node.op in ("VarHandleOp", "VariableV2", "Variable") for node in graph.node)


def placeholders(nodes: Sequence[Any]) -> list[Port]:
    return [
        port_of(node.name, f"{node.name}:0", node.attr["dtype"].type, _declared_shape(node))
        for node in nodes
        if node.op == "Placeholder" and not node.name.startswith("unused_control_flow_input")
    ]


def last_results(nodes: Sequence[Any], functions: tf_nodes.Functions) -> list[Port]:
    """Those of the nodes that nothing reads."""
    consumed = {tf_nodes.owner(tensor) for node in nodes for tensor in node.input}
    inner = consumed | tf_regions.conditional(tf_nodes.in_order(nodes))
    return [
        Port(tensor.removesuffix(":0"), tensor, tf.as_dtype(dtype).name, None)
        for node in nodes
        if node.name not in inner and node.op not in ("Const", "Placeholder")
        for tensor, dtype in tf_nodes.results(node, functions).items()
        if tf.as_dtype(dtype).is_numpy_compatible
        and (tensor.endswith(":0") or not node.op.startswith("FusedBatchNorm"))
    ]


def frozen_part(flat: Flat, path: Path) -> Loaded:
    """Saves a part of a model as a frozen graph."""
    graph = tf_cut.standalone(flat)
    path.write_bytes(graph.SerializeToString())
    inputs = [
        port_of(
            name, tensor, flat.dtypes[tensor], _declared_shape(flat.nodes[tf_nodes.owner(tensor)])
        )
        for name, tensor in flat.inputs.items()
    ]
    outputs = [
        port_of(name, tensor, flat.dtypes[tensor], None) for name, tensor in flat.outputs.items()
    ]
    return Loaded(graph, inputs, outputs, path)


def saved_model(folder: Path, wanted: str | None, trust: bool, legacy: bool, copy: Path) -> Loaded:
    """`copy` takes the model when OpenVINO must be shown another signature than its default."""
    saved = parse(folder / SAVED_MODEL, SavedModel)
    if not saved.meta_graphs:
        raise UsageError(f"{folder / SAVED_MODEL} is damaged: it has no graph. Save it again.")
    meta = min(saved.meta_graphs, key=_place_among_tags)
    name, others = choose(folder, meta, wanted)
    links = Path(tempfile.mkdtemp(dir=copy.parent))
    setup = setup_of(meta, folder, link_checkpoint(folder / "variables/variables", links))
    loaded = checked(meta, *ports_of(meta.signature_def[name]), setup, [folder, links], trust)
    for each in saved.meta_graphs if legacy else ():
        _check_whole_object(folder, each, trust)
    if name != DEFAULT and others:
        keep_one_signature(meta, name)
        folder = _saved_again(folder, saved, copy)
    return replace(loaded, convertible=folder, signature=name, others=others)


def _place_among_tags(meta: Any) -> tuple[bool, ...]:
    """OpenVINO takes the graph that is tagged `serve` alone, or else one with no tag."""
    tags = set(meta.meta_info_def.tags)
    return tags != {"serve"}, bool(tags), "serve" not in tags


def ports_of(signature: Any) -> tuple[list[Port], list[Port]]:
    inputs, outputs = (
        [
            port_of(key, info.name, info.dtype, info.tensor_shape)
            for key, info in sorted(side.items())
        ]
        for side in (signature.inputs, signature.outputs)
    )
    return inputs, outputs


def checked(
    meta: Any, inputs: list[Port], outputs: list[Port], setup: Setup, homes: list[Path], trust: bool
) -> Loaded:
    """Refuses what is not safe to run. Loading may read only what it is fed from the `homes`."""
    nodes = {node.name: node for node in meta.graph_def.node}
    functions = tf_nodes.functions_of(meta.graph_def)
    tf_safety.check(tf_nodes.needed(nodes, [port.tensor for port in outputs]), functions, trust)
    loading = tf_nodes.needed(nodes, [op for op, _ in setup])
    tf_safety.check(loading, functions, trust, tf_safety.LOADING)
    ends = [*(port.tensor for port in inputs + outputs), *(op for op, _ in setup)]
    graph = _pruned(meta.graph_def, [*ends, *(fed for _, feeds in setup for fed in feeds)])
    if not trust:
        tf_safety.confine(graph, [file for home in homes for file in _own_files(home, setup)])
    return Loaded(graph, inputs, outputs, homes[0], setup)


def link_checkpoint(prefix: Path, folder: Path) -> Path | None:
    """Its prefix in the folder. TensorFlow would read brackets in the user's as a pattern."""
    folder.mkdir(exist_ok=True)
    for file in checkpoint_files(prefix):
        (folder / f"checkpoint{file.suffix}").symlink_to(file.absolute())
    return folder / "checkpoint" if (folder / "checkpoint.index").exists() else None


def _check_whole_object(folder: Path, meta: Any, trust: bool) -> None:
    """Model Optimizer loads it, which can run any of its functions but the one that saves it."""
    nodes = {node.name: node for node in meta.graph_def.node}
    functions = tf_nodes.functions_of(meta.graph_def)
    everything = [*nodes.values(), *(n for f in functions.values() for n in f.node_def)]
    tf_safety.check(everything, functions, trust, tf_safety.LOADING + tf_safety.SAVING)
    methods = [name for name in meta.object_graph_def.concrete_functions if name in functions]
    run = tf_nodes.needed(nodes, [op for op, _ in setup_of(meta, folder, folder / "variables")])
    run += [tf_nodes.make(name, name) for name in methods]
    tf_safety.check(run, functions, trust, tf_safety.LOADING)


def _own_files(folder: Path, setup: Setup) -> list[bytes]:
    """Of those that loading is fed, since an asset's name may lead out of the folder."""
    fed = [os.fsencode(file) for _, feeds in setup for file in feeds.values()]
    inside = (Path(os.fsdecode(file)) for file in fed)
    return [
        file
        for file, path in zip(fed, inside, strict=True)
        if path.is_relative_to(folder) and ".." not in path.relative_to(folder).parts
    ]


def choose(folder: Path, meta: Any, wanted: str | None) -> tuple[str, list[str]]:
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


def setup_of(meta: Any, folder: Path, checkpoint: Path | None) -> Setup:
    steps: Setup = []
    assets = get_asset_tensors(str(folder), meta)
    if meta.saver_def.restore_op_name and checkpoint:
        prefix = {meta.saver_def.filename_tensor_name: str(checkpoint)}
        steps.append((meta.saver_def.restore_op_name, prefix | assets))
    inits = [name for key in _OLD_INITS for name in meta.collection_def[key].node_list.value]
    if _INIT in meta.signature_def:
        inits = [meta.signature_def[_INIT].outputs[_INIT].name]
    return steps + [(name, assets) for name in inits]


def keep_one_signature(meta: Any, name: str) -> None:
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


def _saved_again(folder: Path, saved: Any, copy: Path) -> Path:
    copy.mkdir()
    for part in ("variables", "assets"):
        if (folder / part).is_dir():
            shutil.copytree(folder / part, copy / part)
    (copy / SAVED_MODEL).write_bytes(saved.SerializeToString())
    return copy


def _is_text(path: Path) -> bool:
    return path.suffix.lower() == ".pbtxt"


def parse(path: Path, message: Any) -> Any:
    try:
        if _is_text(path):
            return text_format.Parse(path.read_text("utf-8-sig"), message())
        return message.FromString(path.read_bytes())
    except (DecodeError, text_format.ParseError, UnicodeError, RecursionError):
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


def port_of(name: str, tensor: str, dtype: int, shape: Any) -> Port:
    if not tensor or not tf.as_dtype(dtype).is_numpy_compatible:
        raise UsageError(
            f"{name} is a sparse, ragged or opaque tensor. Export a signature of dense ones."
        )
    sizes = None if shape is None or shape.unknown_rank else tuple(d.size for d in shape.dim)
    return Port(name, tf_nodes.with_port(tensor), tf.as_dtype(dtype).name, sizes)


@contextlib.contextmanager
def refusing_data() -> Iterator[None]:
    try:
        yield
    except (tf.errors.OpError, ValueError) as error:
        raise RefusedDataError(gist(error)) from None


def gist(error: Exception) -> str:
    """The first form of TensorFlow's error has no Python stack in its text."""
    while isinstance(error.__context__, tf.errors.OpError):
        error = error.__context__
    return " ".join(getattr(error, "message", str(error)).split())[:400].rstrip(".") + "."
