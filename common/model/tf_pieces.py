"""In a worker: TensorFlow's answers about a saved flat graph, and about pieces of it."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import tensorflow as tf

from common.core.arithmetic import Arithmetic
from common.core.reference import Manifest, Reference
from common.core.tensors import Array, Arrays, dtype_name, is_float, load_arrays, save_arrays
from common.core.tolerance import Exact
from common.engines.references.tf_explain import explained
from common.engines.references.tf_source import source_of
from common.graph import tf_cut, tf_jitter, tf_nodes, tf_part, tf_unroll, tf_unswitch
from common.graph.outline import Outline, state_in
from common.graph.tf_flat import Flat, fetch, keep, kept
from common.model import stress
from common.model.protocol import INPUTS, Contents, Cut, Shake, Spread, Subject, Unroll, variant
from common.model.result import TextCut


def shake(request: Shake) -> None:
    subject = request.subject
    inputs = _sample(subject.sample) if subject.nodes is None else piece_of(subject).inputs
    whole = subject.nodes is None  # its shaker serves every sample
    run = _shaker(Subject(subject.graph, "") if whole else subject, request.used)
    for number in request.numbers:
        state = {}
        if request.before and (before := variant(Path(request.before), "run", number)).exists():
            state = state_in(load_arrays(before))
        with contextlib.suppress(tf.errors.OpError):  # a flip can take an index out of range
            save_arrays(variant(Path(request.folder), "run", number), run(inputs | state, number))


def cut(request: Cut) -> Contents | None:
    """None when the piece has no output, or would take large ids for sizes."""
    whole, piece = kept(request.subject.graph), piece_of(request.subject)
    is_large = (request.subject.stress or "").startswith("beyond")
    if not piece.origins or (is_large and _takes_sizes(piece)):
        return None
    expected = piece.flat.run(piece.inputs)
    graph = tf_cut.standalone(piece.flat).SerializeToString()
    manifest = Manifest(
        id="piece",
        op=piece.members[-1].op,
        dtype=next(map(dtype_name, piece.inputs.values()), None),
        tensorflow=tf.__version__,
        tolerances=dict.fromkeys(expected, Exact()),
        strings=request.strings,
        source=source_of(graph, [*piece.inputs, *expected]),
    )
    Reference(manifest, graph, piece.inputs, expected).save(Path(request.folder))
    operands = {**piece.inputs, **piece.flat.weights}.values()
    return Contents(
        nodes=[whole.describe(node) for node in piece.members],
        operands=[f"{dtype_name(value)}{list(value.shape)}" for value in operands],
        weights=_holds_weights(piece.flat),
    )


def explain(subject: Subject, folder: Path) -> None:
    piece = piece_of(subject)
    with tf_nodes.start(tf_cut.standalone(piece.flat)) as session:
        explained(Reference.load(folder), session.graph, all_values(piece)).save(folder)


def all_values(piece: tf_cut.Piece) -> Arrays:
    flat, fed = piece.flat, piece.flat.feeds(piece.inputs)
    return fed | flat.values(flat.dtypes.keys() - flat.uncuttable - fed.keys(), piece.inputs)


def spread(request: Spread) -> None:
    whole, piece = kept(request.subject.graph), piece_of(request.subject)
    answers = load_arrays(Path(request.answers))
    feeds = whole.feeds(_sample(request.subject.sample))
    feeds |= {tensor: answers[name] for name, tensor in piece.origins.items()}
    save_arrays(Path(request.outputs), fetch(whole.session, whole.outputs, feeds))


def unroll(request: Unroll) -> Outline | None:
    whole, inputs = kept(request.subject.graph), _sample(request.subject.sample)
    if whole.nodes[request.node].op in ("Merge", "Exit"):
        opened = tf_unswitch.unswitch(whole, inputs) if request.branch is None else None
    else:
        opened = tf_unroll.unroll(whole, request.node, inputs, request.branch)
    return keep(opened, Path(request.folder)) if opened else None


def find_cut(graph: str, also_before: Collection[str] = ()) -> TextCut | None:
    flat = kept(graph)
    tensors, outputs, outside = tf_part.without_text(flat, also_before)
    if not outputs or not flat.uncuttable.isdisjoint(tensors) or state_in(flat.outputs):
        return None
    labels = {
        label
        for name in outside
        for label in tf_unroll.labels_within(
            flat.nodes[name], flat.labels.get(name, name), flat.functions
        )
    }
    named = [tf_part.name_of(tensor) for tensor in tensors]
    return TextCut(named, outputs if len(outputs) < len(flat.outputs) else [], sorted(labels))


def _sample(folder: str) -> Arrays:
    return load_arrays(Path(folder, INPUTS))


@functools.lru_cache(maxsize=1)
def piece_of(subject: Subject) -> tf_cut.Piece:
    whole = kept(subject.graph)

    def record(tensors: Iterable[str]) -> Arrays:
        inputs = _sample(subject.sample)
        fed, wanted = whole.feeds(inputs), list(tensors)
        values = whole.values([tensor for tensor in wanted if tensor not in fed], inputs) | fed
        return {tensor: values[tensor] for tensor in wanted}

    piece = tf_cut.cut(whole, subject.nodes or (), record)
    if subject.stress:
        held = (abs(int(x)) for x in _constants(piece.flat) if x.ndim == 0 and x.dtype.kind == "i")
        constant = max((number for number in held if number < 2**31 - 2), default=0)
        return replace(piece, inputs=stress.apply(subject.stress, piece.inputs, constant))
    return piece


@functools.lru_cache(maxsize=1)
def _shaker(subject: Subject, used: Arithmetic) -> Callable[[Arrays, int], Arrays]:
    flat = kept(subject.graph) if subject.nodes is None else piece_of(subject).flat
    return tf_jitter.shaker(flat, used)


def _takes_sizes(piece: tf_cut.Piece) -> bool:
    """Whether its outputs grow with its integers, as those of Range and Fill do."""
    shapes = []
    for number in (7, 8):
        small = {n: np.full_like(x, number) for n, x in piece.inputs.items() if x.dtype.kind == "i"}
        try:
            shapes.append([x.shape for x in piece.flat.run(piece.inputs | small).values()])
        except tf.errors.OpError:  # so some of them are indices, or must agree with the data
            return True
    return shapes[0] != shapes[1]


def _holds_weights(flat: Flat) -> bool:
    """Errs towards yes: all but a single number, or a few integers such as a shape."""
    return any(is_float(value) for value in flat.weights.values()) or any(
        value.size > (8 if value.dtype.kind in "iub" else 1) for value in _constants(flat)
    )


def _constants(flat: Flat) -> list[Array]:
    nodes = tf_nodes.with_bodies(flat.graph.node, flat.functions)
    inline = (tf.make_ndarray(node.attr["value"].tensor) for node in nodes if node.op == "Const")
    return [*flat.weights.values(), *inline]
